"""What DROP keeps and deletes, and which folders CREATE takes."""

import shutil
import signal
import time
from pathlib import Path

import pytest
from delta_tables import DAY_SECONDS, NO_RETENTION_CHECK, actions, age, assert_rows, files_under, write_commit
from program import PROGRAM, Mlv

WAYS_TO_CREATE = [
    "CREATE TABLE t (n INT)",
    "CREATE OR REPLACE TABLE t AS SELECT 1 AS n",
    "CREATE MATERIALIZED LAKE VIEW t AS SELECT 1 AS n",
    "CREATE MATERIALIZED LAKE VIEW t USING OneLake_Files OPTIONS (format 'csv', path 'in') AS SELECT _c0",
    "ALTER TABLE other RENAME TO t",
]


def dropped_files(mlv: Mlv) -> set[Path]:
    return set(files_under(mlv.lake / "Files/_mlv/dropped"))


def expire_drops(mlv: Mlv) -> None:
    for folder in list((mlv.lake / "Files/_mlv/dropped").iterdir()):
        dropped, _, rest = folder.name.split("_")
        folder.rename(folder.with_name(f"{dropped}_{dropped}_{rest}"))


def write_input(mlv: Mlv) -> Path:
    file: Path = mlv.lake / "Files/in/1.csv"
    file.parent.mkdir(parents=True)
    file.write_text("1\n")
    return file


def test_a_view_of_files_comes_back_with_the_rows_of_files_that_are_gone(mlv: Mlv) -> None:
    file = write_input(mlv)
    mlv.sql(WAYS_TO_CREATE[3])
    file.unlink()
    mlv.sql("DROP MATERIALIZED LAKE VIEW t")
    assert not mlv.folder("dbo.t").exists()
    file.with_name("2.csv").write_text("2\n")
    mlv.sql("UNDROP MATERIALIZED LAKE VIEW t")
    assert mlv.refresh()["dbo.t"]["policy"] == "IncrementalRefresh"
    assert_rows(mlv, "dbo.t", [[1], [2]])
    assert list((mlv.lake / "Files/_mlv/dropped").iterdir()) == []


def test_an_earlier_table_of_a_name_comes_back_by_its_id(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT 1 AS n; DROP TABLE t; CREATE TABLE t AS SELECT 2 AS n; DROP TABLE t")
    later, earlier = mlv.records("sql", "SHOW TABLES DROPPED")
    assert (later["schemaName"], later["tableName"], later["tableType"]) == ("dbo", "t", "MANAGED")
    assert mlv.records("sql", "SHOW TABLES DROPPED IN dbo LIMIT 1") == [later]
    assert mlv.rows("SHOW TABLES DROPPED IN other") == []
    mlv.sql(f"UNDROP TABLE WITH ID '{earlier['tableId']}'")
    assert_rows(mlv, "dbo.t", [[1]])


@pytest.mark.parametrize("upkeep", ["VACUUM other", "DROP TABLE other PURGE", "INSERT INTO other VALUES (1);" * 10])
def test_later_upkeep_deletes_only_what_has_expired(mlv: Mlv, upkeep: str) -> None:
    mlv.sql("CREATE TABLE other (n INT); CREATE TABLE old AS SELECT 1 AS n; DROP TABLE old")
    expire_drops(mlv)
    assert "SHOW TABLES DROPPED" in mlv.sql("UNDROP TABLE old", status=1).stderr
    assert dropped_files(mlv)
    mlv.sql(upkeep)
    assert dropped_files(mlv) == set()
    mlv.sql("CREATE OR REPLACE TABLE other (n INT); CREATE TABLE new AS SELECT 2 AS n; DROP TABLE new")
    mlv.sql(upkeep + "; UNDROP TABLE new")
    assert_rows(mlv, "dbo.new", [[2]])


def test_purge_leaves_no_file(mlv: Mlv) -> None:
    mlv.sql("""CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 1 AS n; CREATE TABLE t AS SELECT 1 AS n;
        CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t; DROP TABLE t CASCADE PURGE; DROP SCHEMA s CASCADE PURGE""")
    assert [path for path in mlv.lake.rglob("*.parquet") if "/sys_" not in str(path)] == []


def test_a_damaged_table_comes_back_as_it_was(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT 1 AS n")
    (mlv.folder("dbo.t") / f"_delta_log/{1:020}.json").write_text("{")
    before = files_under(mlv.folder("dbo.t"))
    mlv.sql("DROP TABLE t; UNDROP TABLE t")
    assert files_under(mlv.folder("dbo.t")) == before


@pytest.mark.parametrize("name", ["part-0.parquet", "year=2024/notes.txt", "_hidden", "_delta_log/notes.txt"])
def test_a_folder_of_other_files_is_refused(mlv: Mlv, name: str) -> None:
    file = write_input(mlv)
    mlv.sql("CREATE TABLE other (n INT); CREATE TABLE t (n INT); DROP TABLE t")
    theirs = mlv.folder("dbo.t") / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("theirs")
    commands = [["sql", statement] for statement in [*WAYS_TO_CREATE, "UNDROP TABLE t"]]
    for command in [*commands, ["load", file, "--into", "t"]]:
        message = mlv.run(*command, status=1).stderr
        assert "NON_EMPTY_LOCATION" in message
        assert name in message
    assert files_under(mlv.folder("dbo.t")) == {Path(name)}


def test_the_files_of_a_table_whose_log_is_lost_are_not_taken_for_leavings(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT 1 AS n")
    shutil.rmtree(mlv.folder("dbo.t") / "_delta_log")
    assert "NON_EMPTY_LOCATION" in mlv.sql("CREATE TABLE t (n INT)", status=1).stderr


def test_the_leavings_of_a_killed_create_are_not_in_the_way(mlv: Mlv, tmp_path: Path) -> None:
    write_input(mlv)
    mlv.sql("CREATE TABLE other (n INT)")
    create = "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id AS p FROM range(2)"

    def create_in_copy(name: str, **fault: object) -> tuple[Mlv, int]:
        copy = Mlv(shutil.copytree(mlv.lake, tmp_path / name))
        variables = {"LD_PRELOAD": PROGRAM.with_name("libfile_faults.so"), "FAULT_FOLDER": copy.lake} | fault
        return copy, copy.sql(create, status=None, env=variables).returncode

    create_in_copy("traced", FAULT_TRACE=tmp_path / "trace")
    steps = (tmp_path / "trace").read_text().splitlines()
    commit = next(at for at, step in enumerate(steps) if step.endswith("0.json"))
    for number, statement in enumerate(WAYS_TO_CREATE):
        copy, status = create_in_copy(str(number), FAULT_KIND="kill", FAULT_STEP=commit - 1)
        assert status == -signal.SIGKILL
        assert list(copy.folder("dbo.t").glob("p=*/*.parquet"))
        copy.sql(statement)
        assert not (copy.folder("dbo.t") / "_mlv_creating").exists()


def test_nothing_is_deleted_through_a_linked_schema(mlv: Mlv, tmp_path: Path) -> None:
    prod = Mlv(tmp_path / "prod")
    prod.sql("CREATE TABLE t AS SELECT 1 AS n; INSERT OVERWRITE t VALUES (2)")
    mlv.sql("CREATE TABLE own (n INT)")
    (mlv.lake / "Tables/prod").symlink_to(prod.lake / "Tables/dbo")
    before = files_under(prod.lake)
    for statement in [
        "DROP TABLE prod.t PURGE",
        "DROP SCHEMA prod CASCADE",
        "ALTER TABLE prod.t RENAME TO dbo.t",
        "ALTER TABLE own RENAME TO prod.own",
        f"{NO_RETENTION_CHECK}; VACUUM prod.t RETAIN 0 HOURS",
    ]:
        assert "is a symbolic link" in mlv.sql(statement, status=1).stderr
    assert files_under(prod.lake) == before


def test_a_removal_that_a_wrong_clock_dated_a_year_ahead_still_expires(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT 1 AS n")
    folder = mlv.folder("dbo.t")
    path = actions(folder, "add")[0]["path"]
    next_year = int(time.time() + 365 * DAY_SECONDS) * 1000
    write_commit(folder, 1, {"remove": {"path": path, "deletionTimestamp": next_year, "dataChange": True}})
    mlv.sql("VACUUM t")
    assert (folder / path).exists()
    age(folder, days=8)
    mlv.sql("VACUUM t")
    assert not (folder / path).exists()


def test_a_failed_replacement_of_a_linked_table_keeps_the_link(mlv: Mlv, tmp_path: Path) -> None:
    prod = Mlv(tmp_path / "prod")
    prod.sql("CREATE TABLE t AS SELECT 1 AS n")
    mlv.sql("CREATE TABLE own AS SELECT 'x' AS n")
    mlv.folder("dbo.t").symlink_to(prod.folder("dbo.t"))
    replace = "CREATE OR REPLACE TABLE t TBLPROPERTIES (mlv.materialized = true) AS SELECT {} AS n FROM own"
    for value in ["missing", "int(raise_error(n))"]:
        mlv.sql(replace.format(value), status=1)
        assert mlv.folder("dbo.t").is_symlink()
        assert mlv.rows("SELECT * FROM t") == [[1]]
    mlv.sql(replace.format(2))
    assert mlv.rows("SELECT * FROM t") == [[2]]
    assert prod.rows("SELECT * FROM t") == [[1]]
