"""Stands in for a Spark Connect server, within this process."""

import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

import pyarrow as pa
from pyspark.sql.connect import proto
from pyspark.sql.connect.types import pyspark_types_to_proto_types
from pyspark.sql.types import StructType, _parse_datatype_json_string

from .._errors import LakeError
from . import writing
from .catalog import Catalog
from .expressions import Message, function_of
from .frames import Frame
from .relations import SessionObjects, Translator
from .text import first_word, is_query, names_in, quote, refuse, value_sql, views_changed_by
from .types import parse_type, type_sql

ANSI = "spark.sql.ansi.enabled"
# These settings change what a query means, so a view stores them. The values are the defaults.
VIEW_SETTINGS = {ANSI: "false", "spark.sql.session.timeZone": "UTC"}
# The lake takes some of these settings, and warns of others. Spark's remaining ones describe a cluster, or are secrets.
LAKE_PREFIXES = ("spark.sql.", "spark.databricks.delta.")
# PySpark's client reads these settings from its server.
CLIENT_SETTINGS = {
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    "spark.sql.execution.pyspark.binaryAsBytes": "true",
    "spark.sql.execution.arrow.useLargeVarTypes": "false",
    "spark.sql.session.localRelationCacheThreshold": str(2**40),
    "spark.sql.session.localRelationChunkSizeRows": str(2**40),
    "spark.sql.session.localRelationChunkSizeBytes": str(2**40),
    "spark.sql.session.localRelationBatchOfChunksSizeBytes": str(2**40),
    "spark.connect.session.planCompression.threshold": "-1",
    "spark.connect.session.planCompression.defaultAlgorithm": "NONE",
}


class Host(Protocol):
    """Where SQL runs: a lake, or a project that is being read. `preamble` has the session's USE and SET statements."""

    def describe(self, preamble: str, query: str) -> list[tuple[str, str]]:
        """Returns the name and the type of each column of the query."""

    def run(self, preamble: str, statement: str) -> pa.Table: ...

    def configure(self, statement: str) -> None:
        """Takes a USE, SET or RESET. A host with a session of its own runs it, and then has no use for `preamble`."""


@dataclass
class State:
    """The settings, current schema, temporary views and UDFs of a session."""

    settings: dict[str, str] = field(default_factory=lambda: CLIENT_SETTINGS | VIEW_SETTINGS)
    # The settings that a project gives each of its files, so that even Spark's default must be set to apply.
    inherited: frozenset[str] = frozenset()
    use: str = ""
    objects: SessionObjects = field(default_factory=SessionObjects)

    def preamble(self) -> str:
        changed = [
            key for key, default in VIEW_SETTINGS.items() if self.settings[key] != default or key in self.inherited
        ]
        return self.use + "".join(f"SET {key} = {value_sql(self.settings[key])};\n" for key in changed)


class Server:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.state = State()
        # True while a view's function runs. It may not read rows, since their values would be frozen into the view.
        self.is_declaring = False
        self.catalog = Catalog(self._run, lambda: self._share_views(list(self.state.objects.temporary_views.current())))

    def translator(self) -> Translator:
        known: dict[str, StructType] = {}

        def describe(query: str) -> StructType:
            if query not in known:
                known[query] = StructType()
                for name, kind in self.host.describe(self.state.preamble(), query):
                    known[query].add(name, parse_type(kind))
            return known[query]

        return Translator(describe, self.state.objects, self.state.settings[ANSI].lower() == "true")

    def answer(self, method: str, request: Message) -> Message:
        match method:
            case "Config":
                return proto.ConfigResponse(session_id=request.session_id, pairs=self._configure(request.operation))
            case "AnalyzePlan":
                return proto.AnalyzePlanResponse(session_id=request.session_id, **self._analyse(request))
            case "ExecutePlan":
                return (
                    proto.ExecutePlanResponse(session_id=request.session_id, **part)
                    for part in self._execute(request.plan)
                )
            case "ReleaseSession":
                return proto.ReleaseSessionResponse(session_id=request.session_id)
        refuse(f"the request {method}")

    def _configure(self, operation: Message) -> list[Message]:
        for pair in operation.set.pairs:
            self._set(pair.key, pair.value)
        for key in operation.unset.keys:
            self._unset(key)
        defaults = dict.fromkeys([*operation.get.keys, *operation.get_option.keys])
        defaults |= {p.key: p.value if p.HasField("value") else None for p in operation.get_with_default.pairs}
        return [
            proto.KeyValue(key=key, value=self.state.settings.get(key, default)) for key, default in defaults.items()
        ]

    def _set(self, key: str, value: str) -> None:
        if key.startswith(LAKE_PREFIXES) or not key.startswith("spark."):
            self.host.configure(f"SET {quote(key)} = {quote(value).replace('${', '$${')}")
        self.state.settings[key] = value

    def _unset(self, key: str) -> None:
        if key.startswith(LAKE_PREFIXES) or not key.startswith("spark."):
            self.host.configure(f"RESET {quote(key)}")
        self.state.settings.pop(key, None)
        self.state.settings = State().settings | self.state.settings

    def _schema_of(self, relation: Message) -> StructType:
        translator = self.translator()
        return translator.steps.schema_of(translator.translate(relation))

    def _analyse(self, request: Message) -> dict[str, object]:
        kind = request.WhichOneof("analyze")
        asked = getattr(request, kind)
        match kind:
            case "schema":
                return {kind: {"schema": pyspark_types_to_proto_types(self._schema_of(asked.plan.root))}}
            case "tree_string":
                return {kind: {kind: self._schema_of(asked.plan.root).treeString()}}
            case "explain":
                return {kind: {"explain_string": self.translator().translate(asked.plan.root).query()}}
            case "ddl_parse":
                return {kind: {"parsed": pyspark_types_to_proto_types(parse_type(asked.ddl_string))}}
            case "json_to_ddl":
                return {kind: {"ddl_string": type_sql(_parse_datatype_json_string(asked.json_string))}}
            case "persist" | "unpersist" | "is_streaming" | "is_local":
                return {kind: {}}
        refuse(f"asking for {kind}")

    def _execute(self, plan: Message) -> Iterator[dict[str, object]]:
        if plan.HasField("command"):
            yield from self._execute_command(plan.command)
            return
        if self.is_declaring:
            refuse(
                "reading rows in a view's function, as collect() and count() do,",
                "The view would keep today's values. Join with them instead.",
            )
        if plan.root.HasField("catalog"):
            rows = self.catalog.answer(plan.root.catalog)
        elif plan.root.HasField("show_string"):
            rows = pa.table({"show_string": [self._show(plan.root.show_string)]})
        else:
            translator = self.translator()
            frame = translator.translate(plan.root)
            yield {"schema": pyspark_types_to_proto_types(translator.steps.schema_of(frame))}
            rows = self._rows_of(frame, "{}").rename_columns([column.name for column in frame.columns])
        yield {"arrow_batch": {"row_count": rows.num_rows, "data": serialise(rows)}}

    def _rows_of(self, frame: Frame, form: str, rest: str = "") -> pa.Table:
        items = [f"{form.format(column.sql)} AS c{position}" for position, column in enumerate(frame.columns)]
        return self.host.run(self.state.preamble(), frame.query(", ".join(items)) + rest)

    def _show(self, request: Message) -> str:
        frame = self.translator().translate(request.input)
        rows = self._rows_of(frame, "coalesce(string({}), 'NULL')", f" LIMIT {request.num_rows}")
        most = request.truncate
        columns = [
            [
                cell if not 3 < most < len(cell) else cell[: most - 3] + "..."
                for cell in [column.name, *cells.to_pylist()]
            ]
            for column, cells in zip(frame.columns, rows.columns, strict=True)
        ]
        padded = [[cell.rjust(max(3, *map(len, cells))) for cell in cells] for cells in columns]
        head, *body = ["|" + "|".join(row) + "|" for row in zip(*padded, strict=True)]
        rule = "+" + "+".join("-" * len(cells[0]) for cells in padded) + "+"
        return "\n".join([rule, head, rule, *body, rule, ""])

    def _execute_command(self, command: Message) -> Iterator[dict[str, object]]:
        match kind := command.WhichOneof("command_type"):
            case "register_function":
                name = command.register_function.function_name.lower()
                self.state.objects.functions[name] = function_of(command.register_function, name)
            case "create_dataframe_view":
                view = command.create_dataframe_view
                self.state.objects.temporary_views.register(view.name.lower(), view.input)
            case "write_operation":
                self._write(writing.read_write(command.write_operation), command.write_operation.input)
            case "write_operation_v2":
                self._write(writing.read_write_to(command.write_operation_v2), command.write_operation_v2.input)
            case "sql_command":
                relation = command.sql_command.input
                text = (relation.with_relations.root if relation.HasField("with_relations") else relation).sql.query
                if not is_query(text):
                    if relation.HasField("with_relations"):
                        refuse("a DataFrame as the argument of a statement", "Register it as a temporary view.")
                    text = self.translator().with_arguments(relation.sql)
                    yield {"sql_command_result": {"relation": {"local_relation": {"data": serialise(self._run(text))}}}}
            case "ml_command":
                pass
            case _:
                refuse(f"the command {kind}")

    def _write(self, write: writing.Write, relation: Message) -> None:
        translator = self.translator()
        frame = translator.translate(relation)
        if translator.steps.functions_called_in(frame.query()):
            refuse("writing rows that a UDF computes", "Declare them as a view, which then runs on Spark.")
        # A write means the table, even where a temporary view has its name.
        if len(write.table) == 1:
            write = replace(write, table=[self._run("SELECT current_schema()")[0][0].as_py(), *write.table])
        stored, columns = self.catalog.find_table(write.table), translator.steps.schema_of(frame)
        run = functools.partial(self.host.run, self.state.preamble())
        writing.execute(write, frame.query(), columns, stored, self.state.settings, run)

    def prepare_for(self, sql: str) -> None:
        """Prepares for SQL that the host runs untranslated, which may read, replace or drop a DataFrame's view."""
        views, names = self.state.objects.temporary_views, names_in(sql, called=False)
        if "use" in names:
            self._note_schema()
        self._share_views(names)
        for name in views_changed_by(sql) & views.current().keys():
            views.register(name, None)
            del views.shared[name]

    def _note_schema(self) -> None:
        # A project runs no query. Its DataFrames are made in functions, which are called after their file's USE.
        with suppress(LakeError):
            self.state.objects.leave_schema(self.host.run("", "SELECT current_schema()")[0][0].as_py())

    def _share_views(self, names: list[str]) -> None:
        views = self.state.objects.temporary_views
        for name, relation in views.current().items():
            if name not in names or views.shared.get(name) is relation:
                continue
            query = self.translator().translate(relation).query()
            self.host.run(self.state.preamble(), f"CREATE OR REPLACE TEMPORARY VIEW {quote(name)} AS {query}")
            views.shared[name] = relation

    def _run(self, statement: str) -> pa.Table:
        if first_word(statement) == "USE":
            self._note_schema()
            self.host.configure(statement)
            self.state.use = statement.strip().rstrip(";") + "\n;\n"
        elif setting := re.fullmatch(r"\s*SET\s+([\w.]+)\s*=\s*'?(.*?)'?\s*;?\s*", statement, re.IGNORECASE):
            self._set(setting[1], setting[2])
        elif reset := re.fullmatch(r"\s*RESET\s+([\w.]+)\s*;?\s*", statement, re.IGNORECASE):
            self._unset(reset[1])
        elif self.is_declaring:
            refuse("this statement", "A view's function may only query, and settings go through spark.conf.set.")
        else:
            self.prepare_for(statement)
            if (rows := self.host.run(self.state.preamble(), statement)).num_columns:
                return rows
        return pa.table({"result": pa.array([], pa.string())})


def serialise(rows: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as stream:
        # The client learns the columns from a batch, even an empty one.
        stream.write_table(rows) if rows.num_rows else stream.write_batch(pa.RecordBatch.from_pylist([], rows.schema))
    return bytes(sink.getvalue())
