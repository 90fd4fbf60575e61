"""Builds the steps (CTEs) of one query."""

import re
from collections.abc import Callable
from dataclasses import replace

from pyspark.sql.types import StructType, _parse_datatype_json_string

from .._functions import Function
from .frames import OUTER_ROW, Column, Frame, Item, items_of, named, with_stored_names
from .text import names_in, quote_all, replace_calls
from .types import type_sql

# Returns the schema of a query.
Describe = Callable[[str], StructType]


def with_own_names(name: str, inputs: list[Frame]) -> str:
    """Returns a name that the binder made of the inputs' stored names, with their own names in place of those."""
    for column in (column for frame in inputs for column in frame.all_columns if column.stored != column.name):
        name = column.name.join(re.split(rf"{re.escape(column.stored)}(?!\d)", name))
    return name


class Steps:
    def __init__(self, describe: Describe, registered: dict[str, Function]) -> None:
        self._describe = describe
        self._registered = registered
        self._count = 0
        # The UDFs that DataFrame code calls directly, as opposed to those registered for SQL.
        self.functions: dict[str, Function] = {}

    def functions_called_in(self, sql: str) -> list[Function]:
        known = self._registered | self.functions
        return [known[name] for name in names_in(sql, called=True) if name in known]

    def describe(self, sql: str) -> StructType:
        """Returns a query's schema. The binder knows no UDFs, so a typed NULL replaces each call."""
        types = {f.name: type_sql(_parse_datatype_json_string(f.result_type)) for f in self.functions_called_in(sql)}
        return self._describe(replace_calls(sql, {name: f"CAST(NULL AS {kind})" for name, kind in types.items()}))

    def schema_of(self, frame: Frame) -> StructType:
        return self.describe(frame.query())

    def new_step(self) -> str:
        self._count += 1
        return f"_step{self._count}"

    def names_of(self, sql: str, inputs: list[Frame]) -> list[str]:
        """Returns the names of the columns that the next step would have with this query."""
        return list(self.describe(Frame(f"_step{self._count + 1}", sql, [], inputs).query("*")).names)

    def of_sql(self, sql: str, inputs: list[Frame], columns: list[Column] | None = None) -> Frame:
        """Makes a step from any query. Without `columns`, the binder is asked for their names."""
        names = None if columns else self.names_of(sql, inputs)
        step = self.new_step()
        columns = with_stored_names(columns or [Column(with_own_names(name, inputs)) for name in names or []])
        stored = [column.stored for column in columns]
        return Frame(
            step, sql if stored == names else f"SELECT * FROM ({sql}) AS t({quote_all(stored)})", columns, inputs
        )

    def select(self, items: list[Item], source: str, inputs: list[Frame], keyword: str = "SELECT") -> Frame:
        """Makes a step from a select list. `source` is all the text that follows FROM."""
        if any(f"{OUTER_ROW}." in sql for sql in [source, *(item.sql for item in items)]):
            source = source.replace(inputs[0].step, f"{inputs[0].step} AS {OUTER_ROW}", 1)
        known = [item.column for item in items if item.column]
        if len(known) < len(items):
            return self._select_unnamed(items, source, inputs)
        columns = with_stored_names(known)
        texts = [named(item.sql, column.stored) for item, column in zip(items, columns, strict=True)]
        return Frame(self.new_step(), f"{keyword} {', '.join(texts)} FROM {source}", columns, inputs)

    def project(self, frame: Frame, items: list[Item], rest: str = "", others: list[Frame] | None = None) -> Frame:
        """Makes a projection or filter, and records its items so that `widen` can restore dropped columns."""
        result = self.select(items, frame.step + rest, [frame, *(others or [])])
        if len(result.all_columns) != len(items) or not all(item.column for item in items):
            return result
        return replace(result, items=items, rest=rest)

    def widen(self, frame: Frame) -> Frame:
        """Returns a frame with the same rows, plus the columns that earlier projections dropped."""
        if frame.items is None:
            return frame
        below = self.widen(frame.inputs[0])
        kept = {item.sql for item in frame.items}
        lost = [replace(c, distance=c.distance + 1) for c in below.all_columns if c.sql not in kept]
        items = frame.items + items_of(lost)
        return self.select(items, below.step + frame.rest, [below, *frame.inputs[1:]])

    def _select_unnamed(self, items: list[Item], source: str, inputs: list[Frame]) -> Frame:
        texts = [named(item.sql, item.column.name) if item.column else item.sql for item in items]
        sql = f"SELECT {', '.join(texts)} FROM {source}"
        frame = self.of_sql(sql, inputs)
        # A generator or a star may give several columns, so the items are matched with them from both ends.
        unnamed = [position for position, item in enumerate(items) if not item.column]
        extra = len(frame.all_columns) - len(items)
        columns = list(frame.all_columns)
        for position, item in enumerate(items):
            if item.column and (extra == 0 or not unnamed[0] < position < unnamed[-1]):
                place = position + extra * (position > unnamed[-1])
                columns[place] = replace(item.column, stored=columns[place].stored)
        return replace(frame, all_columns=columns)
