"""Runs the Python cells of a notebook for `mlv sql`, which runs their SQL in turn. See src/cli/python_kernel.h."""

import io
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

from .. import _views
from .._channel import Channel
from .._errors import LakeError
from .._workers import read_messages

if TYPE_CHECKING:
    import pyarrow as pa

# The number of rows that `display` shows, as in Fabric.
DISPLAYED_ROWS = 1000


class NotebookExit(BaseException):
    """Raised by `notebook.exit`. It is not an Exception, so that user code does not catch it."""


class LineForwarder(io.TextIOBase):
    """A text stream that buffers what is printed, and sends it on in whole lines."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._rest = ""

    def write(self, text: str) -> int:
        lines, end, self._rest = (self._rest + text).rpartition("\n")
        if end:
            self._send(lines)
        return len(text)

    def end_line(self) -> None:
        if self._rest:
            self.write("\n")


class NotebookUtils(ModuleType):
    """A stand-in for the part of `notebookutils` that has a meaning outside Fabric."""

    def __init__(self) -> None:
        super().__init__("notebookutils")
        self.notebook = SimpleNamespace(exit=self._exit)
        self.mssparkutils = self

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"notebookutils.{name} exists only in Fabric; here there is only notebook.exit")

    def _exit(self, value: object = "") -> NoReturn:
        raise NotebookExit(value)


class Kernel:
    def __init__(self, channel: Channel) -> None:
        import fmlv

        from .notebook import open_session

        self._channel = channel
        self._session = open_session(lambda text, _: self._run_sql(text))
        utilities = sys.modules.setdefault("notebookutils", NotebookUtils())
        # A UDF's function is pickled whole only if its module is the main one.
        self._variables: dict[str, Any] = {"__name__": "__main__", "spark": self._session.spark, "fmlv": fmlv}
        self._variables |= {"display": self._display, "notebookutils": utilities, "mssparkutils": utilities}

    def handle(self, request: dict[str, str], file: str) -> None:
        if "prepare" in request:
            self._session.server.prepare_for(request["prepare"])
            return
        exec(compile(request["cell"], file, "exec"), self._variables)
        _views.apply_pending_suites()

    def _run_sql(self, text: str, is_displayed: bool = False) -> "pa.Table":
        import pyarrow as pa

        from .._arrow import parse_batch, parse_schema

        self._channel.send(sql=text, display=is_displayed)
        reply = self._channel.receive() or sys.exit()
        if "code" in reply:
            raise LakeError(reply["code"], reply["message"], reply["hint"] or None)
        schema, batches = pa.schema([]), list[pa.RecordBatch]()
        with Path(reply["rows"]).open("rb") as stream:
            for kind, payload in read_messages(stream):
                if kind == "k":
                    schema, batches = parse_schema(payload), []
                else:
                    batches.append(parse_batch(payload, schema))
        return pa.Table.from_batches(batches, schema)

    def _display(self, value: object, *_: object, **__: object) -> None:
        from pyspark.sql import DataFrame

        if not isinstance(value, DataFrame):
            print(value)
            return
        relation = value.limit(DISPLAYED_ROWS)._plan.to_proto(self._session.spark.client).root
        self._run_sql(self._session.server.translator().translate(relation).query(), is_displayed=True)


def describe_fault(error: BaseException, file: str) -> dict[str, object]:
    """Returns the reply for an error, located at the innermost line of the running cell."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    if isinstance(error, SyntaxError) and error.filename == file:
        lines, error = [error.lineno], LakeError("PARSE_SYNTAX_ERROR", f"Python cannot read this: {error.msg}")
    if not isinstance(error, LakeError):
        error = LakeError("MLV_EXECUTION_ERROR", f"{type(error).__name__}: {error}")
    return {"code": error.code, "message": error.message, "hint": error.hint or "", "line": lines[-1] if lines else 1}


def start_kernel(channel: Channel) -> Kernel:
    # This variable makes SparkSession.builder.getOrCreate() return the existing session.
    os.environ["SPARK_REMOTE"] = "sc://lakeviews.invalid"
    try:
        return Kernel(channel)
    except ImportError as error:
        hint = "Install lakeviews[pyspark], or set MLV_PYTHON to a Python that has it."
        raise LakeError("MLV_EXECUTION_ERROR", f"a notebook's Python needs PySpark: {error}", hint) from error


def main() -> None:
    channel, kernel, count = Channel(), None, 0
    sys.stdout = output = LineForwarder(lambda lines: channel.send(print=lines + "\n"))
    sys.stderr = errors = LineForwarder(lambda lines: channel.send(warn=lines))
    while (request := channel.receive()) is not None:
        reply: dict[str, object] = {}
        file = f"<cell {(count := count + 1)}>"
        try:
            kernel = kernel or start_kernel(channel)
            kernel.handle(request, file)
        except NotebookExit:
            reply = {"exit": True}
        except SystemExit as end:
            reply = describe_fault(end, file) if end.code else {"exit": True}
        except Exception as error:
            reply = describe_fault(error, file)
        output.end_line()
        errors.end_line()
        channel.send(**reply)
