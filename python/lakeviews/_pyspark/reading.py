"""Translates what a DataFrame reads to the FROM clause of a query."""

import re

from pyspark.sql.types import _parse_datatype_json_string

from .expressions import Message
from .text import quote, quote_path, refuse, split_name, value_sql
from .types import type_sql


def table_of(read: Message) -> list[str] | None:
    """Returns the parts of the name of the table that is read, or None if files are read."""
    if not read.HasField("data_source"):
        return split_name(read.named_table.unparsed_identifier)
    source = read.data_source
    return table_at(source.paths[0]) if len(source.paths) == 1 and source.format.lower() in ("", "delta") else None


def within_lake(path: str) -> str:
    """Strips the folder at which Fabric mounts the default lakehouse from a path."""
    return re.sub(r"^(file:/*)?/lakehouse/default/", "", path)


def table_at(path: str) -> list[str] | None:
    """Returns the parts of the name of the lake's table at this path, or None if it is not a table's folder."""
    found = re.fullmatch(r"Tables/([^/]+(?:/[^/]+)?)/?", within_lake(path))
    if not found:
        return None
    return found[1].split("/") if "/" in found[1] else ["dbo", found[1]]


def time_travel_sql(option: str, value: str) -> str:
    if option.lower() == "versionasof" and value.isdigit():
        return f"VERSION AS OF {value}"
    return (
        f"TIMESTAMP AS OF {value_sql(value)}" if option.lower() == "timestampasof" else refuse(f"the option {option}")
    )


def table_sql(read: Message, parts: list[str]) -> str:
    options = sorted({**read.named_table.options, **read.data_source.options}.items())
    if not read.is_streaming:
        return " ".join([quote_path(parts), *(time_travel_sql(key, value) for key, value in options)])
    pairs = ", ".join(f"{value_sql(key)} = {value_sql(value)}" for key, value in options)
    return f"STREAM({quote_path(parts)})" + (f" WITH ({pairs})" if pairs else "")


def files_sql(read: Message) -> str:
    source = read.data_source
    kind = source.format.lower() or "parquet"
    options = {key.lower().removeprefix("cloudfiles."): value for key, value in source.options.items()}
    paths = [*source.paths, *([options.pop("path")] if "path" in options else [])]
    if kind not in ("cloudfiles", "csv", "json", "parquet") or len(paths) != 1:
        refuse(f"reading {len(paths)} paths at once" if len(paths) > 1 else f"the source {source.format}")
    if source.schema.startswith("{"):
        fields = _parse_datatype_json_string(source.schema)
        options["schema"] = ", ".join(f"{quote(field.name)} {type_sql(field.dataType)}" for field in fields)
    elif source.schema:
        options["schema"] = source.schema
    # These are the defaults of Auto Loader and of Spark's own readers, where read_files has others.
    defaults = {"infercolumntypes": "false"}
    if kind != "cloudfiles":
        defaults = {"format": kind, "schemaevolutionmode": "none"}
    if kind == "csv":
        defaults |= {"header": "false", "inferschema": "false"}
    arguments = "".join(f", {quote(key)} => {value_sql(value)}" for key, value in sorted((defaults | options).items()))
    return f"{'STREAM ' * read.is_streaming}read_files({value_sql(within_lake(paths[0]))}{arguments})"
