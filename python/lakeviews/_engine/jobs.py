"""Runs or describes one request's SQL over the files that the request names."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.types import StructType

# This option stops Spark from inferring partition columns from folder names.
READ_OPTIONS = {"recursiveFileLookup": "true"}
PATTERN_SIGN = re.compile(r"[][{}*?\\]")
WRITE_OPTIONS = {
    "compression": "snappy",
    # Version 2 of the committer leaves behind the files of a task that died while it committed.
    "mapreduce.fileoutputcommitter.algorithm.version": "1",
    "mapreduce.fileoutputcommitter.marksuccessfuljobs": "true",
}


def parse_schema(text: str) -> "StructType | str":
    from pyspark.sql.types import StructType

    return StructType.fromJson(json.loads(text)) if text.startswith("{") else text


def read_files(session: "SparkSession", view: dict[str, Any]) -> "DataFrame":
    reader = session.read.format(view["format"]).schema(parse_schema(view["schema"])).options(**READ_OPTIONS)
    rows = reader.load([PATTERN_SIGN.sub(r"\\\g<0>", path) for path in view["paths"]])
    names = [f"p{position}" for position in range(len(rows.columns))]
    if view["format"] != "parquet":
        return rows.toDF(*names)
    place = rows.metadataColumn("_metadata")
    return rows.select("*", place["file_name"], place["row_index"]).toDF(*names, "file", "number")


@contextlib.contextmanager
def open_query(session: "SparkSession", request: dict[str, Any]) -> Iterator["DataFrame"]:
    try:
        for view in request["views"]:
            read_files(session, view).createOrReplaceTempView(view["name"])
        yield session.sql(request["sql"])
    finally:
        for view in request["views"]:
            with contextlib.suppress(Exception):
                session.catalog.dropTempView(view["name"])


def write(session: "SparkSession", request: dict[str, Any]) -> str:
    destination = request["destination"]
    with open_query(session, request) as rows:
        typed = rows.to(parse_schema(destination["schema"])) if destination["schema"] else rows
        writer = typed.write.options(**WRITE_OPTIONS, **destination["options"])
        writer.parquet(destination["path"], partitionBy=destination["keys"] or None)
    return ""


def describe(session: "SparkSession", request: dict[str, Any]) -> str:
    with open_query(session, request) as rows:
        return str(rows.schema.json())
