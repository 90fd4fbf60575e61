"""Implements `spark.catalog` with SHOW and DESCRIBE. PySpark's client reads each answer's columns by position."""

from collections.abc import Callable
from itertools import dropwhile, takewhile
from typing import Any

import pyarrow as pa
from pyspark.sql.types import StructType

from .._errors import LakeError
from .expressions import Message
from .text import quote, quote_path, refuse, split_name, value_sql
from .types import parse_type
from .writing import StoredTable

CATALOG = "spark_catalog"
# These requests succeed without doing anything, because nothing is cached.
WITHOUT_EFFECT = {
    "cache_table",
    "uncache_table",
    "clear_cache",
    "refresh_table",
    "refresh_by_path",
    "recover_partitions",
}
NOT_FOUND = {"TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND"}

Rows = list[tuple[object, ...]]


def path_of(request: Message) -> list[str]:
    return [*(split_name(request.db_name) if request.db_name else []), *split_name(request.table_name)]


def like_sql(request: Message) -> str:
    return f" LIKE {value_sql(request.pattern)}" if request.pattern else ""


class Catalog:
    def __init__(self, run: Callable[[str], pa.Table], share_views: Callable[[], None]) -> None:
        """`run` runs a statement as `spark.sql` does. `share_views` lets statements see all temporary views."""
        self._run = run
        self._share_views = share_views

    def answer(self, request: Message) -> pa.Table:
        kind = request.WhichOneof("cat_type")
        method = getattr(self, f"_{kind}", None)
        if method is None and kind not in WITHOUT_EFFECT:
            refuse(f"{kind} of spark.catalog")
        rows = method(getattr(request, kind)) if method else []
        return pa.table(
            {f"c{place}": list(values) for place, values in enumerate(zip(*rows, strict=True))} or {"c0": []}
        )

    def find_table(self, parts: list[str]) -> StoredTable | None:
        if (lines := self._describe(parts)) is None:
            return None
        fields = StructType()
        for name, kind, _ in columns_of(lines):
            fields.add(name, parse_type(kind))
        return StoredTable(fields, section_of(lines, "# Partition Information"))

    def _rows(self, statement: str) -> list[tuple[Any, ...]]:
        return list(zip(*(column.to_pylist() for column in self._run(statement).columns), strict=True))

    def _describe(self, parts: list[str]) -> list[tuple[Any, ...]] | None:
        try:
            return self._rows(f"DESCRIBE TABLE {quote_path(parts)}")
        except LakeError as error:
            if error.code in NOT_FOUND:
                return None
            raise

    def _current_catalog(self, _: Message) -> Rows:
        return [(CATALOG,)]

    def _current_database(self, _: Message) -> Rows:
        return self._rows("SELECT current_schema()")

    def _set_current_database(self, request: Message) -> Rows:
        self._run(f"USE {quote_path(split_name(request.db_name))}")
        return []

    def _list_databases(self, request: Message) -> Rows:
        return [(row[0], CATALOG, "", "") for row in self._rows("SHOW SCHEMAS" + like_sql(request))]

    def _database_exists(self, request: Message) -> Rows:
        return [((split_name(request.db_name)[-1].lower(),) in self._rows("SHOW SCHEMAS"),)]

    def _table_exists(self, request: Message) -> Rows:
        return [(self._describe(path_of(request)) is not None,)]

    def _list_tables(self, request: Message) -> Rows:
        self._share_views()
        rest = (f" IN {quote_path(split_name(request.db_name))}" if request.db_name else "") + like_sql(request)
        views = {row[1] for row in self._rows("SHOW VIEWS" + rest)}
        return [
            (name, None, [], None, "TEMPORARY", True)
            if is_temporary
            else (name, CATALOG, [schema], None, "VIEW" if name in views else "MANAGED", False)
            for schema, name, is_temporary, *_ in self._rows("SHOW TABLES" + rest)
        ]

    def _list_columns(self, request: Message) -> Rows:
        lines = self._rows(f"DESCRIBE TABLE {quote_path(path_of(request))}")
        partitions = section_of(lines, "# Partition Information")
        clusters = section_of(lines, "# Clustering Information")
        return [
            (name, comment, kind, True, name in partitions, False, name in clusters)
            for name, kind, comment in columns_of(lines)
        ]

    def _is_cached(self, _: Message) -> Rows:
        return [(False,)]

    def _drop_temp_view(self, request: Message) -> Rows:
        self._share_views()
        found = any(row[1] == request.view_name.lower() and row[2] for row in self._rows("SHOW TABLES"))
        if found:
            self._run(f"DROP VIEW {quote(request.view_name)}")
        return [(found,)]


def columns_of(lines: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """The lines of DESCRIBE up to its next heading, which has no type."""
    return list(takewhile(lambda line: line[1], lines))


def section_of(lines: list[tuple[Any, ...]], heading: str) -> list[str]:
    """The columns that DESCRIBE lists under a heading and its line of titles."""
    rest = list(dropwhile(lambda line: line[0] != heading, lines))
    return [line[0] for line in columns_of(rest[2:])]
