"""A PySpark session on an open lake, where a decorator creates its view at once."""

from collections.abc import Callable

import pyarrow as pa

from .. import _views
from .session import Session
from .suites import attach_suite

# Runs a script in a lasting SQL session. The flag says whether the script may run stored Python UDFs.
RunSql = Callable[[str, bool], pa.Table]


class LakeHost:
    def __init__(self, run_sql: RunSql) -> None:
        self._run_sql = run_sql

    def describe(self, preamble: str, query: str) -> list[tuple[str, str]]:
        columns = self.run(preamble, f"DESCRIBE QUERY {query}").to_pylist()
        return [(column["col_name"], column["data_type"]) for column in columns]

    def run(self, preamble: str, statement: str) -> pa.Table:
        _views.apply_pending_suites()
        return self._run_sql(statement, False)

    def configure(self, statement: str) -> None:
        self._run_sql(statement, False)


def open_session(run_sql: RunSql) -> Session:
    session = Session(LakeHost(run_sql))

    def create(declaration: _views.Declaration | _views.Suite) -> None:
        if isinstance(declaration, _views.Suite):
            attach_suite(declaration, session, lambda statement: run_sql(statement, False))
            return
        statement = session.statement_of(declaration)
        if isinstance(declaration, _views.Dataset) and declaration.function:
            vars(declaration.function)["_mlv_is_created"] = True
        # The only Python that this statement can run is the caller's own.
        run_sql(statement, True)

    _views.receivers.append(create)
    return session
