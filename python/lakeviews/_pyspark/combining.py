"""Joins, groups and set operations."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from .._errors import LakeError
from .expressions import Message, Writer, literal_sql
from .frames import Column, Frame, Item, find_column, items_of
from .steps import Steps
from .text import quote, refuse, value_sql

# The keys are the enum values of the Spark Connect protocol.
JOINS = {1: "INNER", 2: "FULL", 3: "LEFT", 4: "RIGHT", 5: "LEFT ANTI", 6: "LEFT SEMI", 7: "CROSS"}
SET_OPERATORS = {1: "INTERSECT", 2: "UNION", 3: "EXCEPT"}


def require_column(columns: list[Column], name: str) -> Column:
    if found := find_column(columns, [name], None):
        return found[0]
    names = ", ".join(quote(column.name) for column in columns if not column.is_hidden)
    raise LakeError("UNRESOLVED_COLUMN", f"there is no column {quote(name)}", f"The columns are {names}.")


def join(
    steps: Steps, left: Frame, right: Frame, writer_over: Callable[[list[Column]], Writer], node: Message
) -> Frame:
    kind = JOINS[node.join_type]
    lefts = [replace(column, side="_left") for column in left.all_columns]
    rights = [replace(column, side="_right") for column in right.all_columns]
    writer = writer_over(lefts + rights)
    writer.sides = {"_left": node.left.common.plan_id, "_right": node.right.common.plan_id}
    keys = [(require_column(lefts, name), require_column(rights, name)) for name in node.using_columns]
    terms = [f"{one.sql} = {other.sql}" for one, other in keys]
    terms += [writer.write(node.join_condition)] if node.HasField("join_condition") else []

    items = [key_of_join(kind, one, other) for one, other in keys]
    for column in lefts + (rights if kind not in ("LEFT ANTI", "LEFT SEMI") else []):
        if not any(item.column == column for item in items):
            items.append(
                Item(column.sql, replace(column, is_hidden=column.is_hidden or any(column in key for key in keys)))
            )
    source = f"{left.step} AS _left {kind} JOIN {right.step} AS _right ON {' AND '.join(terms) or 'true'}"
    return steps.select(items, source, [left, right, *writer.subqueries])


def key_of_join(kind: str, left: Column, right: Column) -> Item:
    if kind == "FULL":
        return Item(f"coalesce({left.sql}, {right.sql})", Column(left.name))
    return Item(right.sql, right) if kind == "RIGHT" else Item(left.sql, left)


def combine(steps: Steps, left: Frame, right: Frame, node: Message) -> Frame:
    lefts, rights = left.select_all(), [column.sql for column in right.columns]
    if node.by_name:
        others = [c for c in right.columns if not any(own.is_called(c.name) for own in left.columns)]
        if others and not node.allow_missing_columns:
            require_column(left.columns, others[0].name)
        lefts += [Item("NULL", Column(column.name)) for column in others]
        rights = [value_by_name(right, column.name, node.allow_missing_columns) for column in left.columns + others]
        refuse_structs_that_differ(steps, left, right)
    operator = SET_OPERATORS[node.set_op_type] + " ALL" * node.is_all
    return steps.select(lefts, f"{left.step} {operator} SELECT {', '.join(rights)} FROM {right.step}", [left, right])


def value_by_name(frame: Frame, name: str, may_be_missing: bool) -> str:
    is_missing = not any(column.is_called(name) for column in frame.columns)
    return "NULL" if is_missing and may_be_missing else require_column(frame.columns, name).sql


def refuse_structs_that_differ(steps: Steps, left: Frame, right: Frame) -> None:
    """Refuses unionByName over different struct types, because SQL would match their fields by position."""
    types = {column.name.lower(): column.dataType.simpleString().lower() for column in steps.schema_of(left)}
    for column in steps.schema_of(right):
        kind = column.dataType.simpleString().lower()
        if "struct<" in kind and types.get(column.name.lower(), kind) not in (kind, "void"):
            refuse(f"unionByName where the structs of {quote(column.name)} differ")


def deduplicate(steps: Steps, frame: Frame, names: list[str]) -> Frame:
    if not names:
        return steps.select(frame.select_all(), frame.step, [frame], "SELECT DISTINCT")
    keys = [require_column(frame.columns, name) for name in names]
    items = [Item(column.sql if column in keys else f"first({column.sql})", column) for column in frame.columns]
    return steps.select(items, f"{frame.step} GROUP BY {', '.join(key.sql for key in keys)}", [frame])


def aggregate(steps: Steps, frame: Frame, writer: Writer, node: Message) -> Frame:
    keys = writer.select_list(node.grouping_expressions)
    if node.group_type == node.GROUP_TYPE_PIVOT:
        return pivot(steps, frame, writer, keys, node)
    results = writer.select_list(node.aggregate_expressions)
    groups = ", ".join(str(position + 1) for position in range(len(keys)))
    # GROUP BY takes a whole number for a position, so a key that is such a constant is written as its own position.
    positions = {key.sql: str(position + 1) for position, key in enumerate(keys) if key.sql.isdigit()}

    def listed(texts: Iterable[str]) -> str:
        return ", ".join(positions.get(text, text) for text in texts)

    if node.group_type == node.GROUP_TYPE_GROUPING_SETS:
        sets = [listed(map(writer.write, members.grouping_set)) for members in node.grouping_sets]
        groups = f"{listed(key.sql for key in keys)} GROUPING SETS (({'), ('.join(sets)}))"
    elif node.group_type != node.GROUP_TYPE_GROUPBY:
        word = "ROLLUP" if node.group_type == node.GROUP_TYPE_ROLLUP else "CUBE"
        groups = f"{word} ({listed(key.sql for key in keys)})"
    # Without a key or a column, the select list may hold no aggregate, and must still give one row.
    clause = f" GROUP BY {groups}" if keys else " HAVING true" * (not writer.used)
    return steps.select(keys + results, frame.step + clause, [frame, *writer.subqueries])


def pivot(steps: Steps, frame: Frame, writer: Writer, keys: list[Item], node: Message) -> Frame:
    if not node.pivot.values:
        refuse("pivot without its list of values", "The view's columns would depend on the rows.")
    names = steps.select(keys, frame.step, [frame]).columns if keys else []
    inputs = [f"{key.sql} AS _key{position}" for position, key in enumerate(keys)]
    inputs.append(f"{writer.write(node.pivot.col)} AS _pivot")
    # SQL's PIVOT groups by every column that its aggregates do not use.
    writer.used.clear()
    results = writer.select_list(node.aggregate_expressions)
    calls = ", ".join(f"{item.sql} AS {quote(item.column.name)}" if item.column else item.sql for item in results)
    values = ", ".join(map(literal_sql, node.pivot.values))

    def query(columns: list[Column]) -> str:
        selected = ", ".join([*inputs, *dict.fromkeys(column.sql for column in columns)])
        return f"SELECT * FROM (SELECT {selected} FROM {frame.step}) PIVOT ({calls} FOR _pivot IN ({values}))"

    # A word in SQL text may only look like a column, as a type or an alias does. The binder leaves those as groups.
    unused = steps.names_of(query(writer.used), [frame])[len(keys) : -len(results) * len(node.pivot.values)]
    wide = steps.of_sql(query([column for column in writer.used if column.stored not in unused]), [frame])
    renamed = [Item(f"_key{position}", column) for position, column in enumerate(names)]
    return steps.select(renamed + items_of(wide.columns[len(keys) :]), wide.step, [wide])


def unpivot(steps: Steps, frame: Frame, writer: Writer, node: Message) -> Frame:
    kept = writer.select_list(node.ids)
    values = writer.select_list(node.values.values)
    if not node.HasField("values"):
        values = items_of(column for column in frame.columns if column not in writer.used)
    named = steps.select(kept + values, frame.step, [frame])
    # An array gives the values their common type.
    rows = [f"struct({value_sql(c.name)} AS name, {c.sql} AS value)" for c in named.columns[len(kept) :]]
    made = [Item("_rows.name", Column(node.variable_column_name)), Item("_rows.value", Column(node.value_column_name))]
    items = [Item(f"{named.step}.{column.sql}", column) for column in named.columns[: len(kept)]] + made
    return steps.select(items, f"{named.step} LATERAL VIEW inline(array({', '.join(rows)})) _rows", [named])
