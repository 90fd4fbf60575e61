"""The relations of a Spark Connect plan as steps of a query."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import pyarrow as pa
from pyspark.sql.connect.plan import LogicalPlan
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import _parse_datatype_json_string

from .._errors import LakeError
from .._functions import Function
from . import combining, missing_values, reading
from .expressions import Message, Writer
from .frames import Column, Frame, Item, items_of, named
from .steps import Describe, Steps
from .temporary_views import TemporaryViews
from .text import names_in, quote, quote_path, refuse, replace_markers, value_sql
from .types import parse_type, type_sql

# These operations change no rows, so they translate to their input.
NO_OP_RELATIONS = {"hint", "repartition", "repartition_by_expression", "collect_metrics", "with_watermark"}
METHODS = {"map_partitions": "mapInPandas or mapInArrow", "group_map": "applyInPandas", "co_group_map": "cogroup"}


@dataclass
class SessionObjects:
    """What a session's code has registered, by name in lower case."""

    temporary_views: TemporaryViews = field(default_factory=TemporaryViews)
    functions: dict[str, Function] = field(default_factory=dict)
    # Each schema that a USE has left, with the number of the first plan that was made afterwards.
    former_schemas: list[tuple[int, str]] = field(default_factory=list)

    def leave_schema(self, schema: str) -> None:
        self.former_schemas.append((LogicalPlan._nextPlanId, schema))

    def former_schema_of(self, plan_id: int) -> str | None:
        """As in classic Spark, a DataFrame keeps the tables that its names meant when it was made."""
        return next((schema for end, schema in self.former_schemas if plan_id < end), None)


class Translator:
    """Translates one plan. Each plan gets a new translator, so that the same code always gives the same SQL."""

    def __init__(self, describe: Describe, objects: SessionObjects, is_ansi: bool) -> None:
        self._is_ansi = is_ansi
        self.steps = Steps(describe, objects.functions)
        self._objects = objects
        self._views = objects.temporary_views
        # The DataFrames that are arguments of spark.sql, by the names that its text has for them.
        self._arguments: dict[str, Message] = {}
        # The plan id of the relation that is being translated.
        self._plan_id = 0
        self._references: dict[int, Message] = {}
        self._frames: dict[int, Frame] = {}

    def translate(self, relation: Message) -> Frame:
        plan_id = relation.common.plan_id
        if relation.common.HasField("plan_id") and plan_id in self._frames:
            return self._frames[plan_id]
        kind = relation.WhichOneof("rel_type")
        node = getattr(relation, kind)
        method = getattr(self, f"_{kind}", None)
        if method is None and kind not in NO_OP_RELATIONS:
            refuse(METHODS.get(kind, f"the DataFrame operation {kind}"))
        outer, self._plan_id = self._plan_id, plan_id
        frame: Frame = method(node) if method else self.translate(node.input)
        self._plan_id = outer
        if not relation.common.HasField("plan_id"):
            return frame
        owned = [c if c.is_hidden else replace(c, owners=c.owners | {plan_id}) for c in frame.all_columns]
        items = frame.items and [Item(item.sql, column) for item, column in zip(frame.items, owned, strict=True)]
        frame = self._frames[plan_id] = replace(frame, all_columns=owned, items=items)
        return frame

    def writer(self, columns: list[Column]) -> Writer:
        return Writer(columns, self.steps.functions, self._find_frame, self._with_views, self._is_ansi)

    def _find_frame(self, plan_id: int) -> Frame:
        return self._frames.get(plan_id) or self.translate(self._references.get(plan_id) or refuse("a subquery here"))

    def _read(self, read: Message) -> Frame:
        parts = reading.table_of(read)
        if parts is None:
            source = reading.files_sql(read)
            columns = self.steps.of_sql(f"SELECT * FROM {source}", []).columns
            return self.steps.select(items_of([*columns, Column("_metadata", "_metadata", distance=1)]), source, [])
        if len(parts) == 1 and (view := self._views.find(parts[0].lower(), self._plan_id)):
            return with_qualifier(self.translate(view), parts)
        if len(parts) == 1 and (schema := self._objects.former_schema_of(self._plan_id)):
            parts = [schema, *parts]
        return with_qualifier(self.steps.of_sql(f"SELECT * FROM {reading.table_sql(read, parts)}", []), parts)

    def _input_of(self, node: Message, expressions: Message) -> Frame:
        """A file's `_metadata` can be selected after other projections have left it out."""
        frame = self.translate(node.input)
        return self.steps.widen(frame) if any(b"_metadata" in e.SerializeToString() for e in expressions) else frame

    def with_arguments(self, query: Message) -> str:
        writer = self.writer([])
        named_values = {name: writer.write(value) for name, value in query.named_arguments.items()}
        return replace_markers(query.query, named_values, [writer.write(value) for value in query.pos_arguments])

    def _sql(self, query: Message) -> Frame:
        return self.steps.of_sql(*self._with_views(self.with_arguments(query).strip().rstrip(";") + "\n"))

    def _with_views(self, text: str) -> tuple[str, list[Frame]]:
        names = names_in(text, called=False)
        found = {name: self._arguments.get(name) or self._views.find(name, self._plan_id) for name in names}
        views = {name: self.translate(relation) for name, relation in found.items() if relation}
        if schema := self._objects.former_schema_of(self._plan_id):
            views = self._tables_among(names, schema) | views
        definitions = [
            f"{quote(name)} AS (SELECT {', '.join(named(c.sql, c.name) for c in view.columns)} FROM {view.step})"
            for name, view in views.items()
        ]
        sql = f"WITH {', '.join(definitions)} SELECT * FROM ({text})" if views else text
        return sql, list(views.values())

    def _tables_among(self, names: list[str], schema: str) -> dict[str, Frame]:
        tables = {}
        for name in names:
            # Most of the names are keywords or columns.
            with suppress(LakeError):
                tables[name] = self.steps.of_sql(f"SELECT * FROM {quote_path([schema, name])}", [])
        return tables

    def _with_relations(self, node: Message) -> Frame:
        for relation in node.references:
            self._references[relation.common.plan_id] = relation
            if node.root.HasField("sql"):
                # PySpark has made up a random name for a DataFrame that is an argument.
                alias, name = relation.subquery_alias.alias, f"_frame{len(self._references)}"
                node.root.sql.query = node.root.sql.query.replace(alias, name)
                self._arguments[name] = relation
        return self.translate(node.root)

    def _local_relation(self, node: Message) -> Frame:
        rows = pa.ipc.open_stream(node.data).read_all() if node.data else pa.table({})
        parse = _parse_datatype_json_string if node.schema.startswith("{") else parse_type
        schema = parse(node.schema) if node.schema else from_arrow_schema(rows.schema, prefer_timestamp_ntz=True)
        casts = [f"CAST({{}} AS {type_sql(column.dataType)})" for column in schema]
        values = list(zip(*(column.to_pylist() for column in rows.columns), strict=True)) or [(None,) * len(casts)]
        texts = [
            ", ".join(cast.replace("{}", value_sql(value), 1) for cast, value in zip(casts, row, strict=True))
            for row in values
        ]
        sql = f"VALUES ({'), ('.join(texts)})" + " LIMIT 0" * (rows.num_rows == 0)
        return self.steps.of_sql(sql, [], [Column(name) for name in schema.names])

    def _range(self, node: Message) -> Frame:
        return self.steps.select([Item("`id`", Column("id"))], f"range({node.start}, {node.end}, {node.step})", [])

    def _subquery_alias(self, node: Message) -> Frame:
        return with_qualifier(self.translate(node.input), [node.alias])

    def _project(self, node: Message) -> Frame:
        frame = self._input_of(node, node.expressions)
        writer = self.writer(frame.all_columns)
        items = writer.select_list(node.expressions)
        return self.steps.project(frame, items, others=writer.subqueries)

    def _with_columns(self, node: Message) -> Frame:
        frame = self._input_of(node, node.aliases)
        writer, items = self.writer(frame.all_columns), frame.select_all()
        for alias in node.aliases:
            new = Item(writer.write(alias.expr), Column(alias.name[0]))
            replaced = [new if item.column and item.column.is_called(alias.name[0]) else item for item in items]
            items = replaced if new in replaced else [*items, new]
        return self.steps.project(frame, items, others=writer.subqueries)

    def _with_columns_renamed(self, node: Message) -> Frame:
        frame = self.translate(node.input)
        columns = frame.columns
        for rename in node.renames:
            columns = [Column(rename.new_col_name, c.stored) if c.is_called(rename.col_name) else c for c in columns]
        return self.steps.project(frame, items_of(columns))

    def _to_df(self, node: Message) -> Frame:
        frame = self.translate(node.input)
        if len(node.column_names) != len(frame.columns):
            raise LakeError(
                "NUM_COLUMNS_MISMATCH", f"toDF has {len(node.column_names)} names for {len(frame.columns)} columns"
            )
        columns = [Column(name, column.stored) for name, column in zip(node.column_names, frame.columns, strict=True)]
        return self.steps.project(frame, items_of(columns))

    def _drop(self, node: Message) -> Frame:
        frame = self.translate(node.input)
        writer = self.writer(frame.all_columns)
        found = [writer.find(column.unresolved_attribute) for column in node.columns]
        kept = [c for c in frame.columns if (c, []) not in found and not any(map(c.is_called, node.column_names))]
        return self.steps.project(frame, items_of(kept))

    def _filter(self, node: Message) -> Frame:
        frame = self.translate(node.input)
        writer = self.writer((wide := self.steps.widen(frame)).all_columns)
        return self._keep_columns(frame, wide, writer, f" WHERE {writer.write(node.condition)}")

    def _sort(self, node: Message) -> Frame:
        frame = self.translate(node.input)
        writer = self.writer((wide := self.steps.widen(frame)).all_columns)
        return self._keep_columns(frame, wide, writer, f" ORDER BY {', '.join(map(writer.order, node.order))}")

    def _keep_columns(self, frame: Frame, wide: Frame, writer: Writer, clause: str) -> Frame:
        source = wide if any(column.distance for column in writer.used) else frame
        return self.steps.project(source, items_of(frame.all_columns), clause, writer.subqueries)

    def _limit(self, node: Message) -> Frame:
        frame = self.translate(node.input)
        return self.steps.project(frame, frame.select_all(), f" LIMIT {node.limit}")

    def _offset(self, node: Message) -> Frame:
        frame = self.translate(node.input)
        return self.steps.project(frame, frame.select_all(), f" OFFSET {node.offset}")

    def _deduplicate(self, node: Message) -> Frame:
        return combining.deduplicate(self.steps, self.translate(node.input), list(node.column_names))

    def _aggregate(self, node: Message) -> Frame:
        frame = self.translate(node.input)
        return combining.aggregate(self.steps, frame, self.writer(frame.all_columns), node)

    def _unpivot(self, node: Message) -> Frame:
        frame = self.translate(node.input)
        return combining.unpivot(self.steps, frame, self.writer(frame.all_columns), node)

    def _join(self, node: Message) -> Frame:
        return combining.join(self.steps, self.translate(node.left), self.translate(node.right), self.writer, node)

    def _set_op(self, node: Message) -> Frame:
        return combining.combine(self.steps, self.translate(node.left_input), self.translate(node.right_input), node)

    def _fill_na(self, node: Message) -> Frame:
        return missing_values.fill(self.steps, self.translate(node.input), node)

    def _drop_na(self, node: Message) -> Frame:
        return missing_values.drop(self.steps, self.translate(node.input), node)

    def _replace(self, node: Message) -> Frame:
        return missing_values.substitute(self.steps, self.translate(node.input), node)


def with_qualifier(frame: Frame, parts: list[str]) -> Frame:
    qualifier = tuple(part.lower() for part in parts)
    columns = [replace(column, qualifier=qualifier) for column in frame.columns]
    return replace(frame, all_columns=columns, items=None)
