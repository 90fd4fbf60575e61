"""Kills, failing disks, damaged files and rival writers. With --long every step is tried, and otherwise a sample."""

import contextlib
import json
import random
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pytest
from delta_tables import (
    NO_RETENTION_CHECK,
    WITH_FEED,
    WITH_VECTORS,
    actions,
    assert_rows,
    bag,
    commit_file,
    files_under,
    rows_in_delta_rs,
)
from deltalake import write_deltalake
from deltalake.exceptions import CommitFailedError
from program import PROGRAM, TIMEOUT_SECONDS, Mlv

SEED = 20240517

# The view checkpoints and cleans up at every commit, so that those steps are tried too.
PIPELINE = f"""
CREATE TABLE t PARTITIONED BY (p) TBLPROPERTIES ({WITH_VECTORS}, {WITH_FEED}) AS SELECT id, id % 2 AS p FROM range(6);
CREATE MATERIALIZED LAKE VIEW v PARTITIONED BY (p) TBLPROPERTIES (
  delta.checkpointInterval = 1, delta.logRetentionDuration = '0 days', delta.deletedFileRetentionDuration = '0 days'
) AS SELECT * FROM t;
CREATE MATERIALIZED LAKE VIEW w AS SELECT p, count(*) AS n FROM v GROUP BY p;
CREATE MATERIALIZED LAKE VIEW f (CHECK (id > 0) ON MISMATCH DROP)
USING OneLake_Files OPTIONS (format 'csv', path 'in') TBLPROPERTIES (refresh_mode 'MIRROR') AS SELECT _c0 AS id;
INSERT INTO t VALUES (6, 0), (7, 2);
DELETE FROM t WHERE id = 1"""

# Running any of these twice gives the same tables as running it once. A rename is run again only if it did not happen.
JOBS = {
    "refresh": ["refresh"],
    "replace": ["sql", "CREATE OR REPLACE MATERIALIZED LAKE VIEW v AS SELECT id + 100 AS id, p, 'new' AS s FROM t"],
    "create": ["sql", "CREATE MATERIALIZED LAKE VIEW IF NOT EXISTS x AS SELECT id FROM t"],
    "rename": ["sql", "ALTER MATERIALIZED LAKE VIEW w RENAME TO x"],
    "drop": ["sql", "DROP MATERIALIZED LAKE VIEW IF EXISTS w"],
    "merge": [
        "sql",
        """MERGE INTO t USING (SELECT explode(array(2, 9)) AS id, 5 AS p) AS c ON t.id = c.id
        WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""",
    ],
    "optimize": ["sql", f"OPTIMIZE t; {NO_RETENTION_CHECK}; VACUUM t RETAIN 0 HOURS"],
}


def set_up_pipeline(mlv):
    """Leaves every view with work to do."""
    folder = mlv.lake / "Files/in"
    folder.mkdir(parents=True)
    (folder / "kept.csv").write_text("1\n-1\n")
    (folder / "deleted.csv").write_text("2\n-2\n")
    mlv.sql(PIPELINE)
    (folder / "deleted.csv").unlink()
    (folder / "new.csv").write_text("3\n-3\n")


def read_lake(mlv):
    """The rows of each table and view but the ledger."""
    names = [row[1] for row in mlv.rows("SHOW TABLES") if not row[1].startswith("sys_")]
    results = mlv.run("--format=json", "sql", "".join(f"SELECT * FROM {name};" for name in names)).stdout.splitlines()
    return {name: bag(json.loads(result)["rows"]) for name, result in zip(names, results, strict=True)}


def run_with_fault(mlv, arguments, **fault):
    variables = {f"FAULT_{name.upper()}": value for name, value in fault.items()}
    library = PROGRAM.with_name("libfile_faults.so")
    assert library.exists(), "build the target file_faults"
    return mlv.run(*arguments, status=None, env={"LD_PRELOAD": library, "FAULT_FOLDER": mlv.lake} | variables)


class Trial:
    """A job on the pipeline, with the lake's rows before and after it, and the steps of an undisturbed run."""

    def __init__(self, name, pipeline, folder):
        self.name, self.pipeline, self.folder = name, pipeline, folder
        mlv = self.fresh_lake()
        self.before = read_lake(mlv)
        assert run_with_fault(mlv, JOBS[name], trace=folder / "trace").returncode == 0
        self.after = read_lake(mlv)
        self.steps = [line.split("\t") for line in (folder / "trace").read_text().splitlines()]

    def fresh_lake(self):
        shutil.rmtree(self.folder / "lake", ignore_errors=True)
        return Mlv(shutil.copytree(self.pipeline, self.folder / "lake"))

    def chosen_steps(self, long, sample):
        steps = range(len(self.steps))
        return steps if long else sorted(random.Random(SEED).sample(steps, min(sample, len(steps))))

    def check_and_finish(self, mlv):
        """Each table is old or new, and one more run does the rest."""
        now = read_lake(mlv)
        for name in self.before | self.after | now:
            assert now.get(name) in (self.before.get(name), self.after.get(name)), name
        if self.name == "rename":
            assert now in (self.before, self.after)
            # Any write finishes a rename that has begun.
            mlv.sql("CREATE SCHEMA IF NOT EXISTS dbo")
        for name, rows in read_lake(mlv).items() if self.name == "rename" else now.items():
            assert rows_in_delta_rs(mlv, f"dbo.{name}") == rows
        if self.name != "rename" or mlv.folder("dbo.w").exists():
            mlv.run(*JOBS[self.name])
        assert read_lake(mlv) == self.after
        assert bag(mlv.rows("SELECT -id FROM rejected_rows(f)")) == self.after["f"]
        tables = {path.name for path in mlv.folder("dbo.t").parent.iterdir()}
        assert tables == {*self.after, "sys_runs", "sys_dq_metrics"}
        # The ledger's next write is that of the next refresh.
        assert not list(mlv.lake.glob("Tables/dbo/[!s]*/**/_staging-*"))
        assert mlv.rows("SELECT RunId FROM sys_runs GROUP BY RunId HAVING count(*) > 1") == []


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    mlv = Mlv(tmp_path_factory.mktemp("pipeline") / "lake")
    set_up_pipeline(mlv)
    return mlv.lake


@pytest.fixture(params=JOBS)
def trial(request, pipeline, tmp_path):
    return Trial(request.param, pipeline, tmp_path)


def test_kill_at_each_step(trial, long, report):
    killed = 0
    for step in trial.chosen_steps(long, sample=7):
        print("step", step, *trial.steps[step])
        mlv = trial.fresh_lake()
        # Threads make the number of steps vary a little, so the last few may never come.
        killed += run_with_fault(mlv, JOBS[trial.name], kind="kill", step=step).returncode == -signal.SIGKILL
        trial.check_and_finish(mlv)
    assert killed >= min(5, len(trial.steps))
    if long:
        report(f"{trial.name}: killed at {killed} steps")


def test_disk_fills_at_each_step(trial, long):
    for step in trial.chosen_steps(long, sample=3):
        print("step", step, *trial.steps[step])
        mlv = trial.fresh_lake()
        result = run_with_fault(mlv, JOBS[trial.name], kind="full", step=step)
        assert result.returncode in (0, 1)
        if result.returncode == 1:
            assert "No space left on device" in result.stdout + result.stderr
            assert str(mlv.lake) in result.stdout + result.stderr
        trial.check_and_finish(mlv)


def test_read_only_lake_is_read_and_not_changed(trial):
    mlv = trial.fresh_lake()
    result = run_with_fault(mlv, JOBS[trial.name], kind="read-only", step=0)
    assert result.returncode == 1
    assert "Read-only file system" in result.stdout + result.stderr
    assert str(mlv.lake) in result.stdout + result.stderr
    assert files_under(mlv.lake) == files_under(trial.pipeline)
    assert run_with_fault(mlv, ["sql", "SELECT * FROM w"], kind="read-only", step=0).returncode == 0


def test_full_disk_leaves_no_uncommitted_file(pipeline, tmp_path):
    trial = Trial("merge", pipeline, tmp_path)
    step = next(index for index, (call, path, _) in enumerate(trial.steps) if call == "write" and "_delta_log" in path)
    mlv = trial.fresh_lake()
    assert run_with_fault(mlv, JOBS["merge"], kind="full", step=step).returncode == 1
    assert files_under(mlv.lake) == files_under(pipeline)


def test_error_after_the_commit_says_so_and_keeps_its_files(pipeline, tmp_path):
    trial = Trial("merge", pipeline, tmp_path)
    commit = next(index for index, (_, _, target) in enumerate(trial.steps) if target.endswith(".json"))
    mlv = trial.fresh_lake()
    assert "may have been written" in run_with_fault(mlv, JOBS["merge"], kind="full", step=commit + 1).stderr
    assert read_lake(mlv) == trial.after


@pytest.mark.parametrize("job", ["refresh", "merge"])
def test_files_are_on_disk_before_the_commit_that_names_them(pipeline, tmp_path, job):
    """A file is synced before it gets its name, and its folder after that and before the table's commit."""
    synced, unsynced_folders, commits = set(), set(), 0
    for call, path, target in Trial(job, pipeline, tmp_path).steps:
        if call == "write":
            synced.discard(path)
        elif call == "sync":
            synced.add(path)
            unsynced_folders.discard(Path(path))
        elif call == "mkdir" and "_staging-" not in path:
            unsynced_folders.add(Path(path).parent)
        elif call == "rename" and "_staging-" not in target:
            assert path in synced, target
            if Path(target).match("_delta_log/*.json"):
                commits += 1
                assert not [folder for folder in unsynced_folders if folder.is_relative_to(Path(target).parents[1])]
            unsynced_folders.add(Path(target).parent)
    assert commits >= 1
    assert not [folder for folder in unsynced_folders if "Tables" in folder.parts]


def test_kill_at_random_moments(mlv, long):
    """One lake goes through all the kills, so each run starts from what the last one left."""
    set_up_pipeline(mlv)
    chance = random.Random(SEED)
    killed, next_id = 0, 100
    started = time.perf_counter()
    mlv.refresh()
    usual_seconds = time.perf_counter() - started
    while killed < (200 if long else 12):
        next_id += 1
        mlv.sql(f"INSERT INTO t VALUES ({next_id}, {next_id % 3}); DELETE FROM t WHERE id = {next_id - 5}")
        before = read_lake(mlv)
        with mlv.start("refresh") as process:
            try:
                assert process.wait(chance.uniform(0, usual_seconds)) == 0
            except subprocess.TimeoutExpired:
                process.kill()
                killed += 1
        now = read_lake(mlv)
        counts = bag([p, sum(row[1] == p for row in now["v"])] for p in {row[1] for row in now["v"]})
        assert now["v"] in (before["v"], before["t"])
        assert now["w"] in (before["w"], counts)
    mlv.refresh()
    assert_rows(mlv, "dbo.v", mlv.rows("SELECT * FROM t"))
    assert_rows(mlv, "dbo.w", mlv.rows("SELECT p, count(*) FROM t GROUP BY p"))
    assert mlv.rows("SELECT RunId FROM sys_dq_metrics GROUP BY RunId, MLVName HAVING count(*) > 1") == []


@pytest.mark.parametrize("damage", ["missing", "empty", "truncated", "overwritten"])
@pytest.mark.parametrize("victim", ["data", "vector", "commit"])
def test_damaged_file_is_named_and_nothing_is_lost(pipeline, tmp_path, victim, damage):
    mlv = Mlv(shutil.copytree(pipeline, tmp_path / "lake"))
    folder = mlv.folder("dbo.t")
    path = {
        "data": folder / unquote(actions(folder, "add", 1)[0]["path"]),
        "vector": next(folder.glob("deletion_vector_*")),
        "commit": commit_file(folder, 1),
    }[victim]
    before, content = read_lake(mlv), path.read_bytes()
    path.unlink()
    if damage != "missing":
        damaged = {
            "empty": b"",
            "truncated": content[:-9],
            "overwritten": content[:4].ljust(len(content) - 8, b"\xff") + content[-8:],
        }
        path.write_bytes(damaged[damage])

    assert path.name in mlv.sql("SELECT * FROM t", status=1).stderr
    assert path.name in mlv.sql("UPDATE t SET id = -id", status=1).stderr
    assert path.name in mlv.refresh("t+", status=1)["dbo.v"]["error"]["message"]
    path.write_bytes(content)
    assert read_lake(mlv) == before
    mlv.refresh()
    assert_rows(mlv, "dbo.v", before["t"])


def test_eight_writers_beside_delta_rs(mlv, long):
    rounds = 25 if long else 3
    mlv.sql("""
        CREATE TABLE t (id BIGINT, touches BIGINT);
        CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t;
        CREATE MATERIALIZED LAKE VIEW total AS SELECT count(*) AS n, sum(touches) AS touches FROM v""")

    def write_with_mlv(worker):
        for n in range(worker * rounds, (worker + 1) * rounds):
            merge = f"MERGE INTO t USING (SELECT {n} AS id) AS c ON t.id = c.id WHEN MATCHED THEN UPDATE SET"
            edit = f"{merge} touches = touches + 1" if n % 2 else f"UPDATE t SET touches = touches + 1 WHERE id = {n}"
            mlv.sql(f"INSERT INTO t VALUES ({n}, 0); {edit}; {'OPTIMIZE t' if n % 3 == 0 else ''}")
            mlv.refresh()

    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write_with_mlv, worker) for worker in range(8)]
        count = 8 * rounds
        while not all(writer.done() for writer in writers):
            # delta-rs gives up an append when another writer has removed a file meanwhile.
            with contextlib.suppress(CommitFailedError):
                write_deltalake(mlv.folder("dbo.t"), pa.table({"id": [count], "touches": [1]}), mode="append")
                count += 1
            time.sleep(0.1)
        for writer in writers:
            writer.result()
    assert count > 8 * rounds
    mlv.refresh()
    for table in ("dbo.t", "dbo.v"):
        assert_rows(mlv, table, [[n, 1] for n in range(count)])
    assert_rows(mlv, "dbo.total", [[count, count]])
    assert mlv.rows("SELECT count(*), count(DISTINCT RunId) FROM sys_runs") == [[8 * rounds + 3] * 2]


def test_interrupt_cancels_a_refresh_and_removes_its_files(mlv, long, report):
    mlv.sql("""
        CREATE TABLE t AS SELECT 0 AS id;
        CREATE MATERIALIZED LAKE VIEW v AS SELECT t.id + r.id AS id FROM t CROSS JOIN range(10000) AS r;
        INSERT INTO t SELECT id FROM range(5000000)""")
    folder = mlv.folder("dbo.v")
    before = set(folder.rglob("*"))
    with mlv.start("refresh", "--format=json") as process:
        try:
            while not any(path.stat().st_size > 4 for path in folder.glob("_staging-*/**/*.parquet")):
                assert process.poll() is None
                time.sleep(0.01)
            started = time.perf_counter()
            process.send_signal(signal.SIGINT)
            output, _ = process.communicate(timeout=TIMEOUT_SECONDS)
        finally:
            process.kill()
    if long:
        report(f"Ctrl-C ended a refresh in {(time.perf_counter() - started) * 1000:.0f} ms")
    assert (process.returncode, json.loads(output)["status"]) == (1, "Cancelled")
    assert set(folder.rglob("*")) == before
    assert mlv.rows("SELECT Status FROM sys_runs ORDER BY StartTimestamp DESC LIMIT 1") == [["Cancelled"]]
