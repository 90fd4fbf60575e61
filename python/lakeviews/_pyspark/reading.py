"""What a DataFrame reads, as the FROM clause of a query."""

import re

from pyspark.sql.types import _parse_datatype_json_string

from .expressions import Message
from .text import quote, quote_path, refuse, split_name, value_sql
from .types import type_sql


def table_of(read: Message) -> list[str] | None:
    """The parts of the table's name, unless it reads files."""
    if not read.HasField("data_source"):
        return split_name(read.named_table.unparsed_identifier)
    source = read.data_source
    path = re.fullmatch(r"Tables/([^/]+(?:/[^/]+)?)/?", source.paths[0]) if len(source.paths) == 1 else None
    return path[1].split("/") if path and source.format == "delta" else None


def table_sql(read: Message, parts: list[str]) -> str:
    options = sorted({**read.named_table.options, **read.data_source.options}.items())
    if not read.is_streaming:
        return refuse("a table that is read with options") if options else quote_path(parts)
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
    return f"{'STREAM ' * read.is_streaming}read_files({value_sql(paths[0])}{arguments})"
