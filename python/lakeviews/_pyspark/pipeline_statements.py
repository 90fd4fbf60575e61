"""The statements of a pipeline's datasets and flows."""

from typing import TYPE_CHECKING, Any

from pyspark.sql import functions
from pyspark.sql.types import StructType

from .._views import Changes, Check, Dataset, Flow
from .server import VIEW_SETTINGS
from .text import quote, quote_all, quote_path, reads_stream, refuse, split_name, value_sql
from .types import type_sql

if TYPE_CHECKING:
    from .session import Session

VIOLATIONS = {"WARN": "", "DROP": " ON VIOLATION DROP ROW", "FAIL": " ON VIOLATION FAIL UPDATE"}


def expectation_sql(check: Check) -> str:
    return f"CONSTRAINT {quote(check.name)} EXPECT ({check.condition}\n){VIOLATIONS[check.action]}"


def columns_sql(schema: object) -> list[str]:
    if not isinstance(schema, StructType):
        return [f"{schema}\n"] if schema else []
    return [
        f"{quote(column.name)} {type_sql(column.dataType)}{' NOT NULL' * (not column.nullable)}"
        + (f" COMMENT {value_sql(column.metadata['comment'])}" if "comment" in column.metadata else "")
        for column in schema
    ]


def settings_sql(settings: dict[str, str]) -> str:
    return "".join(f"SET {key} = {value_sql(value)};\n" for key, value in settings.items() if key in VIEW_SETTINGS)


class PipelineWriter:
    def __init__(self, session: "Session") -> None:
        self._session = session

    def dataset_sql(self, dataset: Dataset) -> str:
        query = self._query(dataset.name, dataset.function) if dataset.function else ""
        kind = dataset.kind
        if kind == "TABLE":
            is_streaming = reads_stream(query) or dataset.replace_where is not None
            kind = "STREAMING TABLE" if is_streaming else "MATERIALIZED VIEW"
        private = "PRIVATE " * (dataset.is_private and kind != "TEMPORARY VIEW")
        lines = [f"CREATE OR REPLACE {private}{kind} {quote_path(split_name(dataset.name))}"]
        if items := columns_sql(dataset.schema) + [expectation_sql(check) for check in dataset.checks]:
            lines.append(f"({', '.join(items)})")
        if dataset.cluster_columns:
            lines.append(f"CLUSTER BY ({quote_all(dataset.cluster_columns)})")
        lines += clauses_sql(dataset.partition_columns, dataset.comment, dataset.properties)
        if dataset.replace_where is not None:
            condition = self._expression(dataset.replace_where, self._session.spark.sql(query))
            lines.append(f"FLOW REPLACE WHERE {condition}\nBY NAME {query}")
        elif query:
            lines.append(f"AS {query}")
        return settings_sql(dataset.settings) + "\n".join(lines)

    def flow_sql(self, flow: Flow) -> str:
        target = f"{'ONCE ' * flow.is_once}INTO {quote_path(split_name(flow.name))}"
        if isinstance(flow.source, Changes):
            action = f"AUTO CDC {target} {self._changes(flow.source)}"
        else:
            action = f"INSERT {target} BY NAME\n{self._query(flow.flow_name, flow.source)}"
        return f"{settings_sql(flow.settings)}CREATE FLOW {quote(flow.flow_name)} AS {action}"

    def _query(self, name: str, function: Any) -> str:
        query, translator = self._session.query_of(name, function)
        if translator.steps.functions_called_in(query):
            refuse("in a pipeline, a function that is written in Python", "An fmlv view can call one.")
        return query

    def _changes(self, changes: Changes) -> str:
        source = quote_path(split_name(changes.source))
        rows = self._session.spark.read.table(changes.source)
        origin = f"SNAPSHOT (SELECT * FROM {source})" if changes.is_of_snapshots else f"STREAM({source})"
        lines = [f"FROM {origin}", f"KEYS {self._names(changes.keys, rows)}"]
        if changes.ignores_nulls:
            lines.append("IGNORE NULL UPDATES" + self._choice(" ON", changes.ignored_nulls, rows))
        for words, value in [
            ("APPLY AS DELETE WHEN", changes.is_delete),
            ("APPLY AS TRUNCATE WHEN", changes.is_truncate),
            ("SEQUENCE BY", changes.sequence),
        ]:
            if value is not None:
                lines.append(f"{words} {self._expression(value, rows)}")
        lines += [self._choice("COLUMNS", changes.columns, rows), f"STORED AS SCD TYPE {changes.scd_type}"]
        return "\n".join(filter(None, [*lines, self._choice("TRACK HISTORY ON", changes.tracked, rows)]))

    def _choice(self, words: str, choice: tuple[list[object], list[object]], rows: Any) -> str:
        taken, left_out = choice
        if taken and left_out:
            refuse("giving both the columns to take and those to leave out")
        return f"{words} {'* EXCEPT ' * bool(left_out)}{self._names(taken or left_out, rows)}" if any(choice) else ""

    def _names(self, columns: list[object], rows: Any) -> str:
        given = [functions.col(column) if isinstance(column, str) else column for column in columns]
        return f"({', '.join(self._expression(column, rows) for column in given)})"

    def _expression(self, value: Any, rows: Any) -> str:
        if isinstance(value, str):
            return value
        client = self._session.spark.client
        translator = self._session.server.translator()
        frame = translator.translate(rows._plan.to_proto(client).root)
        writer = translator.writer(frame.all_columns)
        sql = writer.write(value._expr.to_plan(client))
        return refuse("a subquery here") if writer.subqueries else sql


def clauses_sql(partition_columns: list[str], comment: str, properties: dict[str, str]) -> list[str]:
    lines = [f"PARTITIONED BY ({quote_all(partition_columns)})"] if partition_columns else []
    if comment:
        lines.append(f"COMMENT {value_sql(comment)}")
    if properties:
        pairs = [f"{value_sql(key)} = {value_sql(value)}" for key, value in properties.items()]
        lines.append(f"TBLPROPERTIES ({', '.join(pairs)})")
    return lines
