import json
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

from ._errors import RefreshError
from ._fabric import locate
from ._lineage import Lineage, parse_lineage
from ._pyspark.text import Parameters, quote_path, split_name, with_parameters
from ._runs import Run, parse_run
from ._session import Session
from ._tables import read_listing, write_frame
from ._views import apply_pending_suites
from ._workers import Workers

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import SparkSession


class Lake:
    """A connection to a lake, made by `open`. It keeps a worker process and a SQL session. Threads may share it."""

    def __init__(self, options: list[str]) -> None:
        self._options = options
        # A later change of folder must not change which lake this is.
        self._workers = Workers([*options, "--format=json"], Path.cwd())
        self._python_workers = Workers([*options, "--allow-python"], Path.cwd())
        self._session = Session()

    def __enter__(self) -> "Lake":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the process and the session. A later call starts new ones."""
        self._workers.close()
        self._python_workers.close()
        self._session = Session()

    def __repr__(self) -> str:
        return f"<Lake {' '.join(option for option in self._options if not option.startswith(('--var=', 'sc://')))}>"

    def sql(self, text: str, parameters: Parameters | None = None) -> "pa.Table":
        """Runs statements, stopping at the first error. Gives the rows of the last that returns any. With `parameters`
        for the markers `?` or `:name`, the text is one statement."""
        apply_pending_suites()
        return self._session.read_last(self._workers, with_parameters(text, parameters))

    def stream(self, query: str, parameters: Parameters | None = None) -> "pa.RecordBatchReader":
        """Streams the rows of one query as they are computed, so that they need not all fit in memory."""
        apply_pending_suites()
        return self._session.stream(self._workers, with_parameters(query, parameters))

    def spark(self) -> "SparkSession":
        """A PySpark session on this lake, with no JVM. From now on, the decorators of `fmlv` create their
        views here."""
        from ._pyspark.notebook import open_session

        session = Session()

        def run(text: str, allows_python: bool) -> "pa.Table":
            return session.read_last(self._python_workers if allows_python else self._workers, text)

        return open_session(run).spark

    def load(
        self,
        data: object,
        table: str,
        *,
        mode: Literal["create", "append", "replace"] = "create",
        merge_schema: bool = False,
    ) -> int:
        """Writes a data frame (pandas, Polars, Arrow, or what `pyarrow.table` takes) or a list of dictionaries to a
        table; or the files that a path or URL names, as `mlv load` does. Gives the number of rows."""
        flags = ["--merge-schema"] * merge_schema
        if isinstance(data, str | os.PathLike):
            # The worker stays in the folder in which the lake was opened.
            place = os.fspath(data)
            return self._load(place if "://" in place else str(Path.cwd() / place), table, mode, *flags)
        with TemporaryDirectory(prefix="mlv-") as folder:
            file = Path(folder, "frame.parquet")
            write_frame(data, file)
            # `mlv load` skips a file that it has loaded before, but a caller may well append the same frame twice.
            return self._load(str(file), table, mode, *flags, *(["--force"] if mode == "append" else []))

    def refresh(
        self,
        *selectors: str,
        mode: Literal["automatic", "full", "incremental"] = "automatic",
        atomic: bool = False,
    ) -> Run:
        """Brings views up to date; by default all. Raises RefreshError if any fails."""
        flags = [f"--{mode}"] * (mode != "automatic") + ["--atomic"] * atomic
        run = parse_run(self._json("refresh", *flags, "--", *selectors, may_fail=True))
        if run.status != "Completed":
            raise RefreshError(run)
        return run

    def tables(self) -> "pa.Table":
        """The tables and views, with their size and freshness, as `mlv ls` lists them."""
        return read_listing(self._json("ls"))

    def doctor(self) -> "pa.Table":
        """Runs the checks of `mlv doctor` on the lake's storage. Each result should be "ok"."""
        return read_listing(self._json("doctor", may_fail=True))

    def lineage(self, name: str | None = None) -> Lineage:
        """Returns the dependency graph of the whole lake, or the part upstream and downstream of one table or view."""
        listing = self._json("lineage", *([] if name is None else ["--", name]))
        if "rows" not in listing:
            raise ValueError(f"{name} is a column; use column_lineage")
        return parse_lineage(read_listing(listing).to_pylist())

    def column_lineage(self, table: str, column: str) -> dict[str, Any]:
        """The JSON of `mlv lineage` for one column."""
        return self._json("lineage", f"--column={column}", "--", table)

    def trace(
        self,
        name: str,
        where: str,
        kind: Literal["sources", "forward", "history", "rejected"] = "sources",
        *,
        limit: int = 10,
        rows_of: str | None = None,
    ) -> "pa.Table":
        """The findings of `mlv trace`, or with `rows_of` all the traced rows of that table or view."""
        word = {"sources": "", "forward": "FORWARD", "history": "HISTORY", "rejected": "REJECTED"}[kind]
        end = f"LIMIT {limit:d}" if rows_of is None else f"ROWS OF {quote_path(split_name(rows_of))}"
        return self.sql(f"TRACE {word} {quote_path(split_name(name))} WHERE ({where}\n) {end}")

    def runs(self, limit: int = 20) -> "pa.Table":
        """Lists the most recent runs, newest first."""
        return read_listing(self._json("runs", f"--limit={limit}"))

    def run(self, id: str) -> Run:
        """Returns the run with this id, or with an id that starts so."""
        return parse_run(self._json("runs", "--", id))

    def metrics(self) -> "pa.Table":
        """The ledger: a row for each view in each run, oldest first."""
        # The ledger is called sys_mlv_dq_metrics in a lake where Fabric keeps a sys_dq_metrics of its own.
        is_beside = self._sql("SHOW TABLES IN dbo LIKE 'sys_mlv_dq_metrics'").num_rows > 0
        return self._sql(f"SELECT * FROM dbo.sys_{'mlv_' if is_beside else ''}dq_metrics ORDER BY RefreshTimestamp")

    def _sql(self, text: str) -> "pa.Table":
        """Runs the package's own statements, which the user's session must not affect."""
        return Session().read_last(self._workers, text)

    def _load(self, path: str, table: str, mode: str, *flags: str) -> int:
        listing = self._json("load", f"--into={table}", f"--mode={mode}", *flags, "--", path)
        return int(read_listing(listing)["rows"][0].as_py())

    def _json(self, *arguments: str, may_fail: bool = False) -> dict[str, Any]:
        """Runs a command and returns its JSON. With `may_fail`, a failure raises only if it printed no report."""
        apply_pending_suites()
        outcome = self._workers.run_command(list(arguments))
        if not (may_fail and outcome.output):
            outcome.check()
        return dict(json.loads(outcome.output))


def open(
    location: "str | os.PathLike[str] | None" = None,
    *,
    target: str | None = None,
    variables: Mapping[str, str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    engine: Literal["embedded", "spark"] | None = None,
    spark: str | None = None,
    allow_python: bool = False,
) -> Lake:
    """Opens a lake by its path or URL, or by a target of the nearest mlv.toml. With neither, it opens the lake that
    `mlv` would choose, or in a Fabric notebook the attached lakehouse. The first write creates the lake."""
    named = {
        "lake": locate(None if location is None else os.fspath(location), target),
        "target": target,
        "threads": threads,
        "memory-limit": memory_limit,
        "engine": engine,
        "spark": spark,
    }
    # Each value is a separate argument, so that `mlv` sees an empty value and refuses it.
    options = [part for key, value in named.items() if value is not None for part in (f"--{key}", str(value))]
    options += ["--allow-python"] * allow_python
    return Lake(options + [f"--var={name}={value}" for name, value in (variables or {}).items()])
