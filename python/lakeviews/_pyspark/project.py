"""Runs a project's Python files for `mlv`, and then translates each declared view to SQL on request."""

import builtins
import os
import sys
import traceback
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING

from .. import _views, pipelines
from .._channel import Channel
from .._errors import LakeError

if TYPE_CHECKING:
    import pyarrow as pa

    from .server import State


class NotTranslatedYet(BaseException):
    """The view reads another that is not translated yet. It is not an Exception, so user code does not catch it."""


class ProjectReader:
    def __init__(self, channel: Channel, variables: dict[str, str]) -> None:
        from .session import Session

        self._channel = channel
        self._file = ""
        self._session = Session(self)
        self._session.server.state.settings |= variables
        self._session.server.state.inherited = frozenset(variables)
        self._first_state = self._session.server.state
        # Each declaration, with its file and the session's state at the point where it was made.
        self.views: list[tuple[_views.Declaration, str, State]] = []
        self.statements: list[dict[str, str]] = []
        _views.receivers.append(self._note)
        builtins.spark = self._session.spark  # type: ignore[attr-defined]
        sys.modules["dlt"] = pipelines

    def describe(self, preamble: str, query: str) -> list[tuple[str, str]]:
        self._channel.send(describe=preamble + query)
        reply = self._channel.receive() or sys.exit()
        if "not_yet" in reply:
            raise NotTranslatedYet
        if "code" in reply:
            raise LakeError(reply["code"], reply["message"], reply["hint"] or None)
        return [(name, kind) for name, kind in reply["columns"]]

    def run(self, preamble: str, statement: str) -> "pa.Table":
        import pyarrow as pa

        from .text import first_word

        if first_word(statement) != "CREATE":
            raise LakeError("MLV_INVALID_PROJECT", "a project's Python only declares: it reads and changes no rows")
        self.statements.append({"file": self._file, "sql": preamble + statement})
        return pa.table({})

    def configure(self, statement: str) -> None:
        """Does nothing, since each declaration gets the USE and SET statements in its preamble."""

    def read_file(self, file: str) -> None:
        self._file = file
        self._session.server.state = deepcopy(self._first_state)
        # The file is compiled under its relative path, so that pickled UDFs do not depend on where the project is.
        exec(compile(Path(file).read_bytes(), file, "exec"), {"__name__": "__main__", "__file__": file})
        _views.apply_pending_suites()

    def translate(self, position: int) -> str:
        view, _, state = self.views[position]
        self._session.server.state = deepcopy(state)
        statement = self._session.statement_of(view)
        return self._session.server.state.preamble() + statement

    def _note_suite(self, suite: _views.Suite) -> None:
        from .suites import constraints_of, metrics_view_sql

        if constraints := constraints_of(suite, self._session):
            named = [view for view, _, _ in self.views if view.name.lower() == suite.name.lower()]
            if not named or not isinstance(named[0], _views.View):
                message = f"the suite of {suite.name} must follow that view's function in Python"
                raise LakeError("MLV_INVALID_PROJECT", message, f"A view in SQL takes: ({', '.join(constraints)})")
            named[0].suite_constraints.extend(constraints)
        if statement := metrics_view_sql(suite, self._session):
            self.run(self._session.server.state.preamble(), statement)

    def _note(self, view: _views.Declaration | _views.Suite) -> None:
        # Skip declarations from an imported view file. They are collected when that file is run itself.
        if view.file != self._file and Path(view.file).is_relative_to(Path("views").resolve()):
            return
        if isinstance(view, _views.Suite):
            self._note_suite(view)
        else:
            self.views.append((view, self._file, deepcopy(self._session.server.state)))


def describe_fault(error: BaseException, file: str, line: int = 1) -> dict[str, object]:
    """Returns the reply for an error, located at the innermost line of the project's own code."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    for name, number in places:
        if Path(name).is_file() and is_own(Path(name)):
            file, line = str(Path(name).resolve().relative_to(Path.cwd())), number or 1
    if isinstance(error, NotTranslatedYet):
        error = LakeError("MLV_INVALID_PROJECT", "outside a view's function, the columns of a table are not known yet")
    if not isinstance(error, LakeError):
        error = LakeError("MLV_INVALID_PROJECT", f"{type(error).__name__}: {error}")
    return {"code": error.code, "message": error.message, "hint": error.hint or "", "file": file, "line": line}


def is_own(file: Path) -> bool:
    place = file.resolve()
    return (
        place.is_relative_to(Path.cwd())
        and "site-packages" not in place.parts
        and not place.is_relative_to(Path(__file__).resolve().parents[2])
    )


def share_modules(folders: list[Path]) -> None:
    """Makes the project's modules importable, and has UDFs pickle them by value, since Spark's workers lack them."""
    from pyspark.cloudpickle import cloudpickle

    sys.dont_write_bytecode = True
    sys.path += map(str, folders)
    names = {path.stem for folder in folders for path in folder.iterdir() if path.suffix == ".py" or path.is_dir()}
    cloudpickle._PICKLE_BY_VALUE_MODULES.update(names - sys.modules.keys())


def main() -> None:
    channel = Channel()
    request = channel.receive() or sys.exit()
    os.chdir(request["folder"])
    # This variable makes SparkSession.builder.getOrCreate() return the existing session.
    os.environ["SPARK_REMOTE"] = "sc://lakeviews.invalid"
    try:
        reader = ProjectReader(channel, request["variables"])
    except ImportError as error:
        fault = LakeError(
            "MLV_INVALID_PROJECT",
            f"a PySpark view needs PySpark: {error}",
            "Install lakeviews[pyspark], or set MLV_PYTHON to a Python that has it.",
        )
        channel.send(views=[], statements=[], faults=[describe_fault(fault, request["files"][0])])
        return
    folders = [*(Path(file).parent for file in request["files"]), Path("views"), Path()]
    share_modules([folder.resolve() for folder in dict.fromkeys(folders)])
    faults = []
    for file in request["files"]:
        try:
            reader.read_file(file)
        except (Exception, NotTranslatedYet, SystemExit) as error:
            faults.append(describe_fault(error, file))
    views = [
        {"name": view.name, "file": file, "line": view.line, "preamble": state.preamble()}
        for view, file, state in reader.views
    ]
    channel.send(views=views, statements=reader.statements, faults=faults)
    while (asked := channel.receive()) is not None:
        view, file, _ = reader.views[asked["translate"]]
        try:
            channel.send(sql=reader.translate(asked["translate"]))
        except NotTranslatedYet:
            channel.send(not_yet=True)
        except Exception as error:
            channel.send(**describe_fault(error, file, view.line))
