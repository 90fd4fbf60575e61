"""What can change under a view besides its sources' rows: their history, their columns and the clock."""

import json
import shutil
import time
from pathlib import Path

import pytest
from delta_tables import DAY_SECONDS, NO_RETENTION_CHECK, assert_rows, commit_file, versions
from program import Mlv
from projects import Project
from test_delta_survival import run_with_fault
from test_incremental import edit_record

YEAR_MICROS = 365 * DAY_SECONDS * 10**6
TABLE_AND_VIEW = "CREATE TABLE t AS SELECT 1 AS id; CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t"


def insert_and_undo_by_backup(owner: Mlv, reader: Mlv) -> None:
    """The reader's views get a row that the owner's table `t` then never had."""
    folder, backup = owner.folder("dbo.t"), owner.lake.parent / "backup"
    shutil.copytree(folder, backup)
    owner.sql("INSERT INTO t VALUES (999)")
    reader.refresh()
    shutil.rmtree(folder)
    shutil.move(backup, folder)


@pytest.mark.parametrize("later", [[2], [2, 3]], ids=["same version", "later version"])
@pytest.mark.parametrize("source", ["own", "shortcut", "attached"])
def test_source_that_is_put_back_from_a_backup_rebuilds(
    mlv: Mlv, tmp_path: Path, source: str, later: list[int]
) -> None:
    owner = mlv if source == "own" else Mlv(tmp_path / "other")
    owner.sql("CREATE TABLE t AS SELECT 1 AS id")
    if source == "shortcut":
        mlv.sql(f"CREATE TABLE t LOCATION '{owner.folder('dbo.t')}'")
    if source == "attached":
        mlv.sql(f"ATTACH LAKE other LOCATION '{owner.lake}'")
    mlv.sql(f"CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM {'other.dbo.t' if source == 'attached' else 't'}")
    insert_and_undo_by_backup(owner, mlv)
    owner.sql("".join(f"INSERT INTO t VALUES ({row});" for row in later))

    verified = mlv.run("verify", status=1)
    assert "backup" in verified.stdout + verified.stderr
    view = mlv.refresh()["dbo.v"]
    assert view["policy"] == "FullRefresh" and "has another version 1" in view["reason"]
    assert_rows(mlv, "dbo.v", [[row] for row in [1, *later]])
    assert mlv.refresh()["dbo.v"]["policy"] == "NoRefresh"


@pytest.mark.parametrize("has_checkpoint", [False, True], ids=["after the refresh", "under a checkpoint"])
def test_commit_that_another_writer_overwrote_rebuilds(mlv: Mlv, tmp_path: Path, has_checkpoint: bool) -> None:
    interval = 1 if has_checkpoint else 10
    mlv.sql(f"""CREATE TABLE t TBLPROPERTIES (delta.checkpointInterval = {interval}) AS SELECT 1 AS id;
                CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t""")
    rival = Mlv(shutil.copytree(mlv.lake, tmp_path / "rival"))
    rival.sql("INSERT INTO t VALUES (2000)")
    mlv.sql("INSERT INTO t VALUES (1000); INSERT INTO t VALUES (3000)")
    if not has_checkpoint:
        mlv.refresh()
    for file in rival.folder("dbo.t").glob("*.parquet"):
        shutil.copy(file, mlv.folder("dbo.t"))
    shutil.copy(commit_file(rival.folder("dbo.t"), 1), commit_file(mlv.folder("dbo.t"), 1))

    view = mlv.refresh()["dbo.v"]
    assert view["policy"] == "FullRefresh" and "overwrit" in view["reason"]
    assert_rows(mlv, "dbo.v", [[1], [1000 if has_checkpoint else 2000], [3000]])


def test_task_runs_again_on_another_history(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT 1 AS id; CREATE TASK look READS (t) AS SELECT * FROM t")
    insert_and_undo_by_backup(mlv, mlv)
    mlv.sql("INSERT INTO t VALUES (2)")
    assert mlv.refresh()["dbo.look"]["reason"] == "it has not run on these rows"


def test_checkpoint_by_another_writer_and_a_copy_of_the_lake_are_the_same_history(mlv: Mlv, tmp_path: Path) -> None:
    mlv.sql("""CREATE TABLE t PARTITIONED BY (kind) AS SELECT 1 AS id, 'a b:é%' AS kind;
               INSERT INTO t VALUES (2, NULL); CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t""")
    mlv.delta_table("dbo.t").create_checkpoint()
    copy = Mlv(shutil.copytree(mlv.lake, tmp_path / "copy"))
    assert copy.refresh()["dbo.v"]["policy"] == "NoRefresh"
    copy.sql("INSERT INTO t VALUES (3, 'c')")
    assert copy.refresh()["dbo.v"]["policy"] == "IncrementalRefresh"


def test_record_without_the_hash_of_a_version_is_built_on(mlv: Mlv) -> None:
    mlv.sql(TABLE_AND_VIEW)
    edit_record(mlv, lambda record: record["sources"][0].pop("versionHash"))
    assert mlv.refresh()["dbo.v"]["policy"] == "NoRefresh"
    mlv.run("verify")
    mlv.sql("INSERT INTO t VALUES (2)")
    assert mlv.refresh()["dbo.v"]["policy"] == "IncrementalRefresh"


@pytest.mark.parametrize("options", [[], ["--full"]])
def test_clock_that_was_a_year_ahead_does_not_stick(mlv: Mlv, options: list[str]) -> None:
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT current_date() AS day")
    edit_record(mlv, lambda record: record.update(clock=record["clock"] + YEAR_MICROS))
    assert mlv.refresh(*options)["dbo.v"]["policy"] == "FullRefresh"
    assert mlv.rows("SELECT current_date() - day < INTERVAL 2 DAYS AND day <= current_date() FROM v") == [[True]]


def test_records_with_ids_from_a_clock_that_was_ahead_are_cleaned_up(mlv: Mlv) -> None:
    mlv.sql(TABLE_AND_VIEW)
    folder = mlv.folder("dbo.v")
    [record] = (folder / "_mlv").iterdir()
    ahead = str(int(time.time()) * 10**6 + YEAR_MICROS)
    commit_file(folder, 0).write_text(commit_file(folder, 0).read_text().replace(record.stem, ahead))
    record.rename(record.with_stem(ahead))
    mlv.sql("INSERT INTO t VALUES (2); REFRESH MATERIALIZED LAKE VIEW v;" * 2)
    mlv.sql(f"{NO_RETENTION_CHECK}; VACUUM v RETAIN 0 HOURS")
    assert [file.stem for file in (folder / "_mlv").iterdir()] == [str(int(ahead) + 2)]
    assert mlv.refresh()["dbo.v"]["policy"] == "NoRefresh"


def test_store_that_fails_after_the_commit_does_not_fail_the_refresh(mlv: Mlv, tmp_path: Path) -> None:
    mlv.sql("""CREATE TABLE t AS SELECT 1 AS id;
               CREATE MATERIALIZED LAKE VIEW v (CONSTRAINT small CHECK (id < 9)) AS SELECT * FROM t;
               INSERT INTO t VALUES (9)""")
    mlv.refresh(status=1)
    mlv.sql("UPDATE t SET id = 2 WHERE id = 9")
    samples = mlv.lake / "Files/_mlv/failures"
    done = run_with_fault(mlv, ["--format=json", "refresh"], folder=samples, kind="read-only", step=0)
    assert done.returncode == 0 and json.loads(done.stdout)["views"][0]["status"] == "Completed"
    assert "could not be deleted" in done.stdout + done.stderr
    assert_rows(mlv, "dbo.v", [[1], [2]])


def test_explain_and_ls_tell_of_a_column_that_would_be_lost(mlv: Mlv) -> None:
    mlv.sql(f"{TABLE_AND_VIEW}; CREATE OR REPLACE TABLE t AS SELECT 1 AS other")
    assert "MLV_SCHEMA_MISMATCH" in mlv.run("explain", "v", status=1).stderr
    assert "broken" in mlv.run("ls").stdout
    mlv.refresh("--atomic", status=1)
    assert versions(mlv.folder("dbo.v")) == [0]


def test_apply_accepts_the_loss_of_a_column_only_for_views_that_it_declares(project: Project) -> None:
    project.declare(starred="CREATE MATERIALIZED LAKE VIEW gold.starred AS SELECT * FROM bronze.orders")
    project.run("apply")
    project.prod.sql("""CREATE MATERIALIZED LAKE VIEW gold.by_hand AS SELECT * FROM gold.starred;
                        CREATE OR REPLACE TABLE bronze.orders AS SELECT 1 id, 'a' customer, 10 amount, 2 fee""")
    project.prod.refresh()
    project.prod.sql("CREATE OR REPLACE TABLE bronze.orders AS SELECT id, customer, amount FROM bronze.orders")
    assert "mlv apply" in project.prod.run("refresh", status=1).stderr

    assert project.changes(status=1) == {"gold.starred": "rebuild", "gold.by_hand": "break"}
    project.prod.sql("DROP MATERIALIZED LAKE VIEW gold.by_hand")
    project.run("apply")
    assert_rows(project.prod, "gold.starred", [[1, "a", 10]])
    assert project.prod.refresh()["gold.starred"]["policy"] == "NoRefresh"
