"""Represents a DataFrame as one step (a CTE) of a query, and resolves names to its columns."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from .._errors import LakeError
from .text import quote, quote_path

# The alias of a step's input, for a column whose bare name a subquery or a lambda could take for its own.
OUTER_ROW = "_outer_row"


@dataclass(frozen=True)
class Column:
    name: str
    # The column's name in the CTE, where names must be unique.
    stored: str = ""
    qualifier: tuple[str, ...] = ()
    # The plan ids of the DataFrames that have this very column, for `df["name"]`.
    owners: frozenset[int] = frozenset()
    # True for the redundant key of a USING join, which only a qualified name or `df["name"]` can reach.
    is_hidden: bool = False
    # How many projections ago the column was dropped, or 0. Filters and sorts can still use a dropped column.
    distance: int = 0
    # The alias of the column's side, while a join is being translated.
    side: str = ""

    @property
    def sql(self) -> str:
        return f"{self.side}.{quote(self.stored)}" if self.side else quote(self.stored)

    @property
    def is_visible(self) -> bool:
        return not self.is_hidden and not self.distance

    def is_called(self, name: str) -> bool:
        return self.name.lower() == name.lower()

    def is_within(self, qualifier: list[str]) -> bool:
        return not qualifier or list(self.qualifier[-len(qualifier) :]) == [part.lower() for part in qualifier]


@dataclass(frozen=True)
class Item:
    """An item of a select list. `column` is None if only the binder can tell which columns the item gives."""

    sql: str
    column: Column | None


@dataclass(frozen=True)
class Frame:
    """A translated DataFrame: a CTE named `step`, whose query `sql` reads the CTEs of `inputs`."""

    step: str
    sql: str
    all_columns: list[Column]
    inputs: list["Frame"] = field(default_factory=list)
    # If the step only projects or filters its first input: its select list, and the clauses after FROM.
    items: list[Item] | None = None
    rest: str = ""

    @property
    def columns(self) -> list[Column]:
        return [column for column in self.all_columns if column.is_visible]

    def select_all(self) -> list[Item]:
        return items_of(self.columns)

    def query(self, select: str = "") -> str:
        """Returns a complete query with all the CTEs that it needs. By default it selects the visible columns."""
        steps: dict[str, str] = {}
        waiting = [self]
        while waiting:
            frame = waiting.pop()
            if frame.step not in steps:
                steps[frame.step] = frame.sql
                waiting += frame.inputs
        # A step is made after its inputs, so it has a higher number.
        ordered = sorted(steps.items(), key=lambda step: (len(step[0]), step[0]))
        select = select or ", ".join(named(column.sql, column.name) for column in self.columns)
        return (
            "WITH " + ",\n".join(f"{step} AS ({sql})" for step, sql in ordered) + f"\nSELECT {select} FROM {self.step}"
        )


def items_of(columns: Iterable[Column]) -> list[Item]:
    return [Item(column.sql, column) for column in columns]


def named(sql: str, name: str) -> str:
    return sql if sql == quote(name) else f"{sql} AS {quote(name)}"


def with_stored_names(columns: list[Column]) -> list[Column]:
    """Gives each column a unique stored name. A visible column keeps its own name if that is unambiguous."""
    uses = Counter(column.name.lower() for column in columns if column.is_visible)

    def stored_name(position: int, column: Column) -> str:
        is_plain = uses[column.name.lower()] == 1 and column.is_visible
        return column.name if is_plain else f"{column.name}#{position}"

    return [replace(column, stored=stored_name(position, column), side="") for position, column in enumerate(columns)]


def find_column(columns: list[Column], parts: list[str], owner: int | None) -> tuple[Column, list[str]] | None:
    """Resolves a dotted name to a column and the path of struct fields within it, or returns None."""
    for distance in sorted({column.distance for column in columns}):
        for count in reversed(range(len(parts))):
            found = [
                column
                for column in columns
                if column.distance == distance
                and column.is_called(parts[count])
                and column.is_within(parts[:count])
                and (owner in column.owners if owner is not None else count > 0 or not column.is_hidden)
            ]
            found = [column for column in found if not column.is_hidden] or found
            if len(found) > 1:
                raise LakeError(
                    "AMBIGUOUS_REFERENCE",
                    f"{quote_path(parts)} could be any of {len(found)} columns",
                    'Give the DataFrames aliases, and write col("alias.name").',
                )
            if found:
                return found[0], parts[count + 1 :]
    return None
