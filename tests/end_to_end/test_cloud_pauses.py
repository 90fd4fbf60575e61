"""A command is held up at one of its requests and loses its locks, others work on, and then it goes on.

With --long each request takes its turn. Otherwise it is the one that decides most, and one drawn by a seed.
"""

import itertools
import random
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from cloud_lakes import CloudMlv
from cloud_servers import Azurite, CloudServer
from delta_tables import NO_RETENTION_CHECK, assert_rows, rows_in_delta_rs
from faulty_proxy import Exchange, Pause, Proxy
from program import TIMEOUT_SECONDS
from projects import Project, read_views

SEED = 20240517
# Azurite slows down with each blob that it has ever held, and its garbage collection then blocks it for minutes.
TRIALS_PER_SERVER_START = 10
TABLE = "CREATE TABLE t AS SELECT 1 AS n; INSERT INTO t VALUES (2);"
NEW_TABLE = "CREATE TABLE t AS SELECT 10 AS n; INSERT INTO t VALUES (11);"
ANY_WRITE = "CREATE SCHEMA IF NOT EXISTS dbo;"


def vacuum(table: str) -> str:
    return f"{NO_RETENTION_CHECK}; VACUUM {table} RETAIN 0 HOURS;"


def read_tables(mlv: CloudMlv) -> dict[str, list[int]]:
    """The numbers in each table, which delta-rs must read alike."""
    names = [row[1] for row in mlv.rows("SHOW TABLES") if not row[1].startswith("sys_")]
    tables = {name: sorted(row[0] for row in mlv.rows(f"SELECT * FROM {name}")) for name in names}
    for name, numbers in tables.items():
        assert sorted(row[0] for row in rows_in_delta_rs(mlv, f"dbo.{name}")) == numbers
    return tables


def succeeds(mlv: CloudMlv, *arguments: str) -> bool:
    return bool(mlv.run(*arguments, status=None).returncode == 0)


class Scenario:
    """`mlv` reaches the lake directly, and is never held up."""

    start = TABLE
    statement = ""

    def set_up(self, mlv: CloudMlv) -> None:
        mlv.sql(self.start)

    def begin(self, slow: CloudMlv) -> subprocess.Popen[str]:
        return slow.start("sql", self.statement)

    def is_decisive(self, exchange: Exchange) -> bool:
        return exchange.is_commit

    def meanwhile(self, mlv: CloudMlv) -> None:
        raise NotImplementedError

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        """`had_lock` says whether the command had got as far as its first lock before it was held up."""
        raise NotImplementedError


class InsertBesideRename(Scenario):
    statement = "INSERT INTO t VALUES (3)"

    def meanwhile(self, mlv: CloudMlv) -> None:
        mlv.sql("ALTER TABLE t RENAME TO u;" + NEW_TABLE)

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        outcomes = [{"u": [1, 2, 3], "t": [10, 11]}, {"u": [1, 2], "t": [3, 10, 11]}]
        assert read_tables(mlv) in outcomes + ([] if has_succeeded else [{"u": [1, 2], "t": [10, 11]}])


class InsertBesideLogCleanUp(InsertBesideRename):
    start = (
        TABLE + "ALTER TABLE t SET TBLPROPERTIES (delta.checkpointInterval = 1, delta.logRetentionDuration = '0 days')"
    )

    def meanwhile(self, mlv: CloudMlv) -> None:
        mlv.sql("INSERT INTO t VALUES (10); INSERT INTO t VALUES (11);" + vacuum("t"))

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        assert read_tables(mlv)["t"] in [[1, 2, 3, 10, 11]] + ([] if has_succeeded else [[1, 2, 10, 11]])


class CreateBesideCreateAndDrop(Scenario):
    start = ANY_WRITE
    statement = "CREATE TABLE t AS SELECT 1 AS n"

    def meanwhile(self, mlv: CloudMlv) -> None:
        mlv.sql("CREATE OR REPLACE TABLE t AS SELECT 5 AS n; DROP TABLE t PURGE;" + NEW_TABLE)

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        assert read_tables(mlv) == {"t": [10, 11]}


class PurgeBesideCreate(Scenario):
    statement = "DROP TABLE t PURGE"

    def is_decisive(self, exchange: Exchange) -> bool:
        return exchange.method == "DELETE" and "/_delta_log/0" in exchange.path

    def meanwhile(self, mlv: CloudMlv) -> None:
        mlv.sql("DROP TABLE IF EXISTS t;" + NEW_TABLE)

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        # A DROP that is held up before it has read the table simply comes after the others.
        assert read_tables(mlv) in [{"t": [10, 11]}] + ([] if had_lock else [{}])


class DropBesideCreate(PurgeBesideCreate):
    statement = "DROP TABLE t"

    def is_decisive(self, exchange: Exchange) -> bool:
        return exchange.method == "PUT" and exchange.path.endswith("/publish.json")

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        super().check(mlv, has_succeeded, had_lock)
        first = mlv.records("sql", "SHOW TABLES DROPPED")[-1]["tableId"]
        mlv.sql(f"DROP TABLE IF EXISTS t PURGE; UNDROP TABLE WITH ID '{first}'")
        assert read_tables(mlv) == {"t": [1, 2]}


class DropViewBesideCreate(Scenario):
    start = "CREATE VIEW v AS SELECT 1 AS n"
    statement = "DROP VIEW v"

    def is_decisive(self, exchange: Exchange) -> bool:
        return exchange.method != "GET" and exchange.path.endswith("/v.json")

    def meanwhile(self, mlv: CloudMlv) -> None:
        mlv.sql("CREATE OR REPLACE VIEW v AS SELECT 2 AS n")

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        if had_lock or mlv.rows("SHOW VIEWS"):
            assert mlv.rows("SELECT * FROM v") == [[2]]


class RenameBesideWrites(Scenario):
    statement = "ALTER TABLE t RENAME TO u"

    def is_decisive(self, exchange: Exchange) -> bool:
        return exchange.is_commit and "/t/" in exchange.path

    def meanwhile(self, mlv: CloudMlv) -> None:
        self.was_renamed = [row[1] for row in mlv.rows(ANY_WRITE + "SHOW TABLES")] == ["u"]
        mlv.sql("INSERT INTO u VALUES (3);" + NEW_TABLE if self.was_renamed else "INSERT INTO t VALUES (3)")

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        assert has_succeeded
        assert read_tables(mlv) == {"u": [1, 2, 3]} | ({"t": [10, 11]} if self.was_renamed else {})


class UndropBesideCreate(Scenario):
    start = TABLE + "DROP TABLE t"
    statement = "UNDROP TABLE t"

    def meanwhile(self, mlv: CloudMlv) -> None:
        mlv.sql("CREATE TABLE IF NOT EXISTS t AS SELECT 10 AS n; INSERT INTO t VALUES (11)")

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        expected = ({"t": [1, 2, 11]}, 0) if has_succeeded else ({"t": [10, 11]}, 1)
        assert (read_tables(mlv), len(mlv.rows("SHOW TABLES DROPPED"))) == expected


class RestoreBesideVacuum(Scenario):
    start = TABLE + "INSERT OVERWRITE t VALUES (3)"
    statement = "RESTORE t VERSION AS OF 1"

    def meanwhile(self, mlv: CloudMlv) -> None:
        mlv.sql(vacuum("t"))

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        assert read_tables(mlv) == {"t": [1, 2] if has_succeeded else [3]}


class VacuumBesideRestore(RestoreBesideVacuum):
    statement = vacuum("t")

    def is_decisive(self, exchange: Exchange) -> bool:
        return exchange.method == "DELETE" and "/part-" in exchange.path

    def meanwhile(self, mlv: CloudMlv) -> None:
        self.was_restored = succeeds(mlv, "sql", RestoreBesideVacuum.statement)

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        assert has_succeeded
        assert read_tables(mlv) == {"t": [1, 2] if self.was_restored else [3]}


class RollbackBesideVacuum(Scenario):
    start = """CREATE TABLE t AS SELECT 1 AS n;
        CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t; CREATE MATERIALIZED LAKE VIEW w AS SELECT * FROM t;
        INSERT OVERWRITE t VALUES (2)"""

    def set_up(self, mlv: CloudMlv) -> None:
        super().set_up(mlv)
        self.run = mlv.json("refresh")["run_id"]

    def begin(self, slow: CloudMlv) -> subprocess.Popen[str]:
        return slow.start("rollback", self.run)

    def is_decisive(self, exchange: Exchange) -> bool:
        return exchange.method == "PUT" and exchange.path.endswith("/publish.json")

    def meanwhile(self, mlv: CloudMlv) -> None:
        mlv.sql(vacuum("w"))

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        rows = [1] if has_succeeded else [2]
        assert read_tables(mlv) == {"t": [2], "v": rows, "w": rows}


class ApplyBesideApply(RollbackBesideVacuum):
    def set_up(self, mlv: CloudMlv) -> None:
        mlv.run("apply", cwd=self.declare(mlv, 1))

    def declare(self, mlv: CloudMlv, number: int) -> Path:
        """Each of these projects has the views v and plain, and one of its own."""
        project = Project(mlv.local / f"project-{number}")
        project.write("mlv.toml", "name = 'numbers'")
        project.declare(
            v=f"CREATE MATERIALIZED LAKE VIEW v AS SELECT {number} AS n",
            plain=f"CREATE VIEW plain AS SELECT {number} AS n",
            own=f"CREATE MATERIALIZED LAKE VIEW own{number} AS SELECT {number} AS n",
        )
        return project.folder

    def begin(self, slow: CloudMlv) -> subprocess.Popen[str]:
        return slow.start("apply", "--prune", cwd=self.declare(slow, 2))

    def is_decisive(self, exchange: Exchange) -> bool:
        return exchange.method == "PUT" and exchange.path.endswith("/plain.json")

    def meanwhile(self, mlv: CloudMlv) -> None:
        mlv.run("apply", "--prune", cwd=self.declare(mlv, 3))

    def check(self, mlv: CloudMlv, has_succeeded: bool, had_lock: bool) -> None:
        views = {name: rows for name, (_, rows) in read_views(mlv).items()}
        number = views["dbo.v"][0][0]
        assert number == 3 or has_succeeded
        assert views == {name: [[number]] for name in ("dbo.v", "dbo.plain", f"dbo.own{number}")}
        assert_rows(mlv, "dbo.v", [[number]])


SCENARIOS = [
    InsertBesideRename,
    InsertBesideLogCleanUp,
    CreateBesideCreateAndDrop,
    PurgeBesideCreate,
    DropBesideCreate,
    DropViewBesideCreate,
    RenameBesideWrites,
    UndropBesideCreate,
    RestoreBesideVacuum,
    VacuumBesideRestore,
    RollbackBesideVacuum,
    ApplyBesideApply,
]


class Trials:
    """Each trial starts from a copy of one lake."""

    def __init__(self, scenario: Scenario, cloud: CloudServer, folder: Path) -> None:
        self.scenario, self.cloud, self.folder = scenario, cloud, folder
        original = CloudMlv(cloud, folder)
        scenario.set_up(original)
        self.files = {path: original.get(path) for path in original.sizes()}

    def run(self, condition: Callable[[Exchange], bool]) -> int | None:
        """Gives the number of requests that the command made, or None if it ended before it was held up."""
        mlv, pause = CloudMlv(self.cloud, self.folder), Pause(condition)
        for path, content in self.files.items():
            mlv.put(path, content)
        with Proxy(self.cloud) as proxy:
            proxy.choose = pause
            with self.scenario.begin(CloudMlv(self.cloud, self.folder / "slow", proxy, mlv.bucket)) as process:
                try:
                    while not pause.reached.wait(0.01):
                        if process.poll() is not None:
                            assert process.returncode == 0, process.communicate()
                            return None
                    had_lock = self.take_locks_away(mlv, proxy)
                    self.scenario.meanwhile(mlv)
                    pause.released.set()
                    print(*process.communicate(timeout=TIMEOUT_SECONDS))
                finally:
                    pause.released.set()
                    process.kill()
        assert process.returncode in (0, 1)
        self.scenario.check(mlv, process.returncode == 0, had_lock)
        return len(proxy.exchanges)

    def take_locks_away(self, mlv: CloudMlv, proxy: Proxy) -> bool:
        """An empty lease is free, as is one that has expired. Says whether the command had asked for any."""
        for path in mlv.sizes():
            if ".lock" in path:
                mlv.put(path, b"")
        return any(".lock" in exchange.path for exchange in proxy.exchanges)


def request_number(number: int) -> Callable[[Exchange], bool]:
    count = itertools.count()

    def condition(exchange: Exchange) -> bool:
        is_it = next(count) == number
        if is_it:
            print("held up at", number, exchange.method, exchange.target)
        return is_it

    return condition


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_pause_at_any_request_loses_nothing(
    scenario: type[Scenario], cloud: CloudServer, tmp_path: Path, long: bool, report: Callable[[str], None]
) -> None:
    trials = Trials(scenario(), cloud, tmp_path)
    requests = trials.run(trials.scenario.is_decisive)
    assert requests
    if not long:
        trials.run(request_number(random.Random(f"{SEED} {scenario.__name__} {cloud.name}").randrange(requests)))
        return
    for paused in itertools.count():
        if paused % TRIALS_PER_SERVER_START == 0 and isinstance(cloud, Azurite):
            cloud.restart()
        if trials.run(request_number(paused)) is None:
            break
    report(f"{scenario.__name__} on {cloud.name}: held up at each of {paused} requests")
