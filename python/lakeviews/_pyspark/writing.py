"""`DataFrame.write` and `writeTo` as statements, with the meaning that Delta gives their modes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from pyspark.sql import types
from pyspark.sql.connect import proto

from .._errors import LakeError
from .expressions import Message
from .reading import table_at
from .text import quote, quote_all, quote_path, refuse, split_name, value_sql
from .types import type_sql

OVERWRITE_MODE = "spark.sql.sources.partitionOverwriteMode"
MERGES_SCHEMA = "spark.databricks.delta.schema.autoMerge.enabled"
# Other unknown options only tune Spark's file layout or belong to other formats. Delta ignores them, as we do.
REFUSED_OPTIONS = {"txnappid", "txnversion", "path", "replaceusing", "replaceon"}
INTEGERS = [types.ByteType(), types.ShortType(), types.IntegerType(), types.LongType()]

# Unlike "overwrite", "replace" also replaces the schema.
Mode = Literal["create", "ignore", "append", "overwrite", "replace"]


@dataclass(frozen=True)
class Write:
    table: list[str]
    mode: Mode
    # The writer's options. Keys are in lower case, except for `delta.*`, which become table properties.
    options: dict[str, str]
    partition_columns: list[str]
    cluster_columns: list[str]
    properties: dict[str, str] = field(default_factory=dict)
    needs_table: bool = False
    is_by_position: bool = False
    is_by_path: bool = False


@dataclass(frozen=True)
class StoredTable:
    columns: types.StructType
    partition_columns: list[str]


def options_of(operation: Message, kind: str) -> dict[str, str]:
    # The lake has only Delta tables, which is also what Fabric writes by default.
    if kind.lower() not in ("", "delta"):
        refuse(f"writing {kind}", "Write a Delta table with saveAsTable, or export rows with toArrow or toPandas.")
    options = {key if key.startswith("delta.") else key.lower(): value for key, value in operation.options.items()}
    for key in REFUSED_OPTIONS & options.keys():
        refuse(f"writing with the option {key}")
    return options


def read_write(operation: Message) -> Write:
    modes = proto.WriteOperation
    named: dict[int, Mode] = {
        modes.SAVE_MODE_APPEND: "append",
        modes.SAVE_MODE_OVERWRITE: "overwrite",
        modes.SAVE_MODE_IGNORE: "ignore",
    }
    options, mode = options_of(operation, operation.source), named.get(operation.mode, "create")
    table = split_name(operation.table.table_name) if operation.HasField("table") else table_at(operation.path)
    if table is None or operation.HasField("bucket_by"):
        refuse("bucketBy" if table else "writing to a path outside the lake's Tables", "Use saveAsTable.")
    inserts = operation.table.save_method == modes.SaveTable.TABLE_SAVE_METHOD_INSERT_INTO
    if inserts and mode != "overwrite":
        mode = "append"
    elif not inserts and mode == "overwrite" and options.get("overwriteschema", "").lower() == "true":
        mode = "replace"
    columns = list(operation.partitioning_columns), list(operation.clustering_columns)
    return Write(
        table,
        mode,
        options,
        *columns,
        needs_table=inserts,
        is_by_position=inserts,
        is_by_path=operation.HasField("path"),
    )


def read_write_to(operation: Message) -> Write:
    options = options_of(operation, operation.provider)
    kind = proto.WriteOperationV2.Mode.Name(operation.mode).removeprefix("MODE_").lower()
    if kind == "overwrite":
        refuse("writeTo(...).overwrite", "Use the option replaceWhere of DataFrame.write.")
    if kind == "overwrite_partitions":
        options["partitionoverwritemode"] = "dynamic"
    renamed: dict[str, Mode] = {"overwrite_partitions": "overwrite", "create_or_replace": "replace"}
    mode = renamed.get(kind, kind)
    names = [column.unresolved_attribute.unparsed_identifier for column in operation.partitioning_columns]
    if not all(names):
        refuse("partitioning by an expression")
    table, properties = split_name(operation.table_name), dict(operation.table_properties)
    needs_table = not kind.startswith("create")
    return Write(table, mode, options, names, list(operation.clustering_columns), properties, needs_table)


def create_sql(write: Write, query: str) -> str:
    verb = {"ignore": "TABLE IF NOT EXISTS", "replace": "OR REPLACE TABLE"}.get(write.mode, "TABLE")
    properties = write.properties | {key: value for key, value in write.options.items() if key.startswith("delta.")}
    pairs = ", ".join(f"{value_sql(key)} = {value_sql(value)}" for key, value in properties.items())
    clauses = {
        "PARTITIONED BY": quote_all(write.partition_columns),
        "CLUSTER BY": quote_all(write.cluster_columns),
        "TBLPROPERTIES": pairs,
    }
    rest = "".join(f" {keywords} ({items})" for keywords, items in clauses.items() if items)
    return f"CREATE {verb} {quote_path(write.table)}{rest} AS {query}"


def fits(given: types.DataType, stored: types.DataType) -> bool:
    """Whether Delta accepts a DataFrame's type for a stored column. INSERT would cast much more, such as 1.5 to 1."""
    if given in INTEGERS and stored in INTEGERS:
        return INTEGERS.index(given) <= INTEGERS.index(stored)
    return isinstance(given, types.NullType) or type_sql(given).lower() == type_sql(stored).lower()


def new_columns(write: Write, given: types.StructType, stored: StoredTable, may_add: bool) -> list[types.StructField]:
    known = {column.name.lower(): column.dataType for column in stored.columns}
    name, hint = quote_path(write.table), 'Cast it, or overwrite with option("overwriteSchema", "true").'
    # Only an append to a table's name casts as INSERT does.
    for column in given if write.is_by_path or write.mode != "append" else ():
        if not fits(column.dataType, kind := known.get(column.name.lower(), column.dataType)):
            types_differ = f"is {column.dataType.simpleString()}, and {kind.simpleString()} in {name}"
            raise LakeError("DELTA_FAILED_TO_MERGE_FIELDS", f"the column {quote(column.name)} {types_differ}", hint)
    partitions = [column.lower() for column in write.partition_columns]
    if partitions and partitions != [column.lower() for column in stored.partition_columns]:
        raise LakeError("DELTA_METADATA_MISMATCH", f"{name} is not partitioned by {quote_all(write.partition_columns)}")
    added = [column for column in given if column.name.lower() not in known]
    if added and not may_add:
        lacking = quote_all([column.name for column in added])
        raise LakeError("DELTA_METADATA_MISMATCH", f"{name} lacks {lacking}", 'Add option("mergeSchema", "true").')
    return added


def insert_sql(write: Write, query: str) -> str:
    target = quote_path(write.table) + " BY NAME" * (not write.is_by_position)
    if write.mode == "overwrite" and (condition := write.options.get("replacewhere")):
        return f"INSERT INTO {target} REPLACE WHERE ({condition}\n) {query}"
    return f"INSERT {'INTO' if write.mode == 'append' else 'OVERWRITE'} {target} {query}"


def execute(
    write: Write,
    query: str,
    given: types.StructType,
    stored: StoredTable | None,
    settings: Mapping[str, str],
    run: Callable[[str], object],
) -> None:
    """Runs the statements of a write. `given` is the query's schema, and `stored` is the table if it exists."""
    if stored is None and write.needs_table:
        raise LakeError("TABLE_OR_VIEW_NOT_FOUND", f"there is no table {quote_path(write.table)}")
    usual = settings.get(OVERWRITE_MODE, "static")
    chosen = write.options.get("partitionoverwritemode", "static" if "replacewhere" in write.options else usual)
    keeps_rows = "replacewhere" in write.options or (
        chosen.lower() == "dynamic" and stored and stored.partition_columns
    )
    if write.mode == "replace" and stored and keeps_rows:
        refuse("overwriting the schema while some rows stay", 'Use option("mergeSchema", "true").')
    if stored is None or write.mode not in ("append", "overwrite"):
        run(create_sql(write, query))
        return
    may_add = write.options.get("mergeschema", settings.get(MERGES_SCHEMA, "")).lower() == "true"
    added = [] if write.is_by_position else new_columns(write, given, stored, may_add)
    if added:
        columns = ", ".join(f"{quote(column.name)} {type_sql(column.dataType)}" for column in added)
        run(f"ALTER TABLE {quote_path(write.table)} ADD COLUMNS ({columns})")
    insert = insert_sql(write, query)
    if "partitionoverwritemode" not in write.options:
        run(insert)
        return
    run(f"SET {OVERWRITE_MODE} = {quote(chosen)}")
    try:
        run(insert)
    finally:
        run(f"SET {OVERWRITE_MODE} = {quote(usual)}")
