"""Checks that results have the right rows, by their count and the sum of their hashes."""

import csv

from .duckdb_shell import duckdb, scan
from .lake import Lake
from .process import expect
from .workloads import View


class SameRows:
    """Compares any program's results with a lake's views, as DuckDB reads both."""

    def __init__(self, lake: Lake, views: list[View]) -> None:
        relations = {view.name: scan(lake.files(view.name)) for view in views}
        # DuckDB's SQL gives a DOUBLE where Spark's gives a DECIMAL, so all results are cast to the views' types.
        cast = """format('CAST("{}" AS {})', column_name, column_type)"""
        lists = duckdb(*(f"SELECT string_agg({cast}, ', ') FROM (DESCRIBE FROM {rows})" for rows in relations.values()))
        self.columns = {name: row[0] for name, row in zip(relations, csv.reader(lists), strict=True)}
        self.expected = self._sums(relations, [])

    def _sums(self, relations: dict[str, str], set_up: list[str]) -> list[str]:
        queries = (f"SELECT count(*), sum(hash({self.columns[name]})) FROM {rows}" for name, rows in relations.items())
        return duckdb("SET TimeZone = 'UTC'", *set_up, *queries)

    def check(self, relations: dict[str, str], *set_up: str) -> None:
        """`relations` has DuckDB's SQL for the rows of each view."""
        for name, actual, wanted in zip(self.columns, self._sums(relations, list(set_up)), self.expected, strict=True):
            expect(f"the count and hash of the rows of {name}", actual, wanted)


class Recomputed:
    """Compares views with their queries, in lakes whose sources are the same. mlv reads both: DuckDB's shell cannot
    apply deletion vectors."""

    def __init__(self, views: list[View]) -> None:
        self.views = views
        self.expected: list[object] = []

    def _sums(self, lake: Lake, relations: list[str]) -> list[object]:
        return list(lake.sql(*(f"SELECT count(*), sum(CAST(hash(*) AS BIGINT)) FROM {rows}" for rows in relations)))

    def check(self, lake: Lake) -> None:
        self.expected = self.expected or self._sums(lake, [f"({view.plain_query})" for view in self.views])
        stored = self._sums(lake, [view.name for view in self.views])
        for view, actual, wanted in zip(self.views, stored, self.expected, strict=True):
            expect(f"the count and hash of the rows of {view.name}", actual, wanted)
