"""A real PySpark session, whose requests never leave this process."""

import os
import sys
from collections.abc import Callable
from typing import Any

import pyspark
from pyspark.sql import DataFrame
from pyspark.sql.connect.client import ChannelBuilder
from pyspark.sql.connect.session import SparkSession

from .. import pipelines
from .._errors import LakeError
from .._functions import encode_functions
from .._views import Declaration, Flow, View
from . import classic, pydeequ
from .pipeline_statements import PipelineWriter, clauses_sql
from .relations import Translator
from .server import Host, Server
from .text import quote, quote_path, split_name


class Channel:
    """An in-process stand-in for the part of a gRPC channel that the client uses."""

    def __init__(self, server: Server) -> None:
        self._server = server

    def unary_unary(self, path: str, **_: object) -> Callable[..., Any]:
        return lambda request, **_: self._server.answer(path.rpartition("/")[2], request)

    unary_stream = stream_unary = unary_unary

    def close(self) -> None:
        pass


class Builder(ChannelBuilder):  # type: ignore[misc]
    host = classic.HOST

    def __init__(self, server: Server) -> None:
        super().__init__()
        self._server = server

    def toChannel(self) -> Channel:
        return Channel(self._server)


class Session:
    def __init__(self, host: Host) -> None:
        # PySpark sets this variable for any Connect session, and its functions dispatch on it.
        os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
        self.server = Server(host)
        self.spark = SparkSession(Builder(self.server))
        self.spark.client.disable_reattachable_execute()
        SparkSession._default_session = SparkSession._active_session.session = self.spark
        # PySpark's own decorators work only under its own runner of pipelines.
        sys.modules["pyspark.pipelines"] = pyspark.pipelines = pipelines
        for module in ("", ".analyzers", ".checks", ".verification"):
            sys.modules["pydeequ" + module] = pydeequ

    def statement_of(self, declaration: Declaration) -> str:
        """Calls the declaration's function, and returns its CREATE statement."""
        if isinstance(declaration, View):
            return self._view_sql(declaration)
        writer = PipelineWriter(self)
        return writer.flow_sql(declaration) if isinstance(declaration, Flow) else writer.dataset_sql(declaration)

    def query_of(self, name: str, function: Callable[[], object]) -> tuple[str, Translator]:
        self.server.is_declaring = True
        try:
            rows = function()
        finally:
            self.server.is_declaring = False
        if not isinstance(rows, DataFrame):
            raise LakeError(
                "MLV_INVALID_QUERY", f"the function of {name} returns {type(rows).__name__}, not a DataFrame"
            )
        translator = self.server.translator()
        return translator.translate(rows._plan.to_proto(self.spark.client).root).query(), translator

    def _view_sql(self, view: View) -> str:
        query, translator = self.query_of(view.name, view.function)
        checks = [f"CONSTRAINT {quote(c.name)} CHECK ({c.condition}\n) ON MISMATCH {c.action}" for c in view.checks]
        checks += view.suite_constraints
        properties = dict(view.properties)
        if functions := translator.steps.functions_called_in("\n".join([query, *checks])):
            properties["mlv.python"] = encode_functions(functions)
        lines = [create_view_sql(split_name(view.name), view.replace)]
        if checks:
            lines.append(f"({', '.join(checks)})")
        lines += clauses_sql(view.partition_columns, view.comment, properties)
        return "\n".join([*lines, f"AS {query}"])


def create_view_sql(name: list[str], replace: bool) -> str:
    """Returns the start of a materialized view's CREATE statement, up to and including its name."""
    kind = "OR REPLACE MATERIALIZED LAKE VIEW" if replace else "MATERIALIZED LAKE VIEW IF NOT EXISTS"
    return f"CREATE {kind} {quote_path(name)}"
