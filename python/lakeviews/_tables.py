"""Conversions to and from Arrow. pyarrow is imported on first use, so that the `mlv` command starts quickly."""

from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa


def read_listing(listing: dict[str, Any]) -> "pa.Table":
    """Converts the JSON output of a command such as `mlv ls`, whose times are in UTC, to a table."""
    import pyarrow as pa

    types = {"bigint": pa.int64(), "boolean": pa.bool_(), "timestamp": pa.timestamp("us", "UTC")}
    columns = {}
    for position, column in enumerate(listing["columns"]):
        values = [row[position] for row in listing["rows"]]
        if column["type"] == "timestamp":
            values = [text and datetime.fromisoformat(text).replace(tzinfo=timezone.utc) for text in values]
        columns[column["name"]] = pa.array(values, types.get(column["type"], pa.string()))
    return pa.table(columns)


def write_frame(frame: object, file: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as parquet

    if type(frame).__module__.partition(".")[0] == "pandas":
        # An index without a name only numbers the rows.
        has_names = any(name is not None for name in getattr(frame, "index").names)  # noqa: B009
        table = pa.Table.from_pandas(frame, preserve_index=has_names)
    elif isinstance(frame, list):
        # Table.from_pylist would keep only the keys of the first row.
        table = pa.table({key: [row.get(key) for row in frame] for key in {key: None for row in frame for key in row}})
    else:
        table = pa.table(frame)
    # Spark's timestamps have microseconds. A finer value is an error, and not rounded.
    parquet.write_table(table, file, coerce_timestamps="us")
