"""Translates fillna, dropna and replace, whose effects depend on the types of the columns."""

from pyspark.sql import types

from .combining import require_column
from .expressions import Message, literal_sql
from .frames import Column, Frame, Item
from .steps import Steps
from .text import split_name
from .types import type_sql


def chosen_types(steps: Steps, frame: Frame, names: list[str]) -> dict[Column, types.DataType]:
    """Returns the types of the named columns, or of all columns if `names` is empty."""
    known = dict(zip(frame.columns, (field.dataType for field in steps.schema_of(frame)), strict=True))
    chosen = [require_column(frame.columns, ".".join(split_name(name))) for name in names]
    return {column: known[column] for column in chosen or known}


def suits(literal: Message, kind: types.DataType) -> bool:
    family = {"string": types.StringType, "boolean": types.BooleanType}.get(literal.WhichOneof("literal_type"))
    return isinstance(kind, family or types.NumericType)


def without_nan(column: Column, kind: types.DataType) -> str:
    return f"nanvl({column.sql}, NULL)" if isinstance(kind, types.FloatType | types.DoubleType) else column.sql


def with_changes(steps: Steps, frame: Frame, changes: dict[Column, str]) -> Frame:
    items = [Item(changes[c], Column(c.name)) if c in changes else Item(c.sql, c) for c in frame.columns]
    return steps.project(frame, items)


def fill(steps: Steps, frame: Frame, node: Message) -> Frame:
    changes = {}
    for position, (column, kind) in enumerate(chosen_types(steps, frame, list(node.cols)).items()):
        value = node.values[min(position, len(node.values) - 1)]
        if len(node.values) > 1 or suits(value, kind):
            known = f"CAST({without_nan(column, kind)} AS {type_sql(kind)})"
            changes[column] = f"coalesce({known}, CAST({literal_sql(value)} AS {type_sql(kind)}))"
    return with_changes(steps, frame, changes)


def drop(steps: Steps, frame: Frame, node: Message) -> Frame:
    chosen = chosen_types(steps, frame, list(node.cols))
    tests = [f"{without_nan(column, kind)} IS NOT NULL" for column, kind in chosen.items()]
    condition = " AND ".join(tests)
    if node.HasField("min_non_nulls"):
        condition = f"{' + '.join(f'int({test})' for test in tests)} >= {node.min_non_nulls}"
    return steps.project(frame, frame.select_all(), f" WHERE {condition}")


def substitute(steps: Steps, frame: Frame, node: Message) -> Frame:
    changes = {}
    for column, kind in chosen_types(steps, frame, list(node.cols)).items():
        branches = [
            f"WHEN {literal_sql(pair.old_value)} THEN CAST({literal_sql(pair.new_value)} AS {type_sql(kind)})"
            for pair in node.replacements
            if suits(pair.old_value, kind)
        ]
        if branches:
            changes[column] = f"CASE {column.sql} {' '.join(branches)} ELSE {column.sql} END"
    return with_changes(steps, frame, changes)
