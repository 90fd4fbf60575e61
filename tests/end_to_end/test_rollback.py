"""`mlv rollback`."""

import shutil

import pytest
from delta_tables import NO_RETENTION_CHECK, assert_rows
from projects import COUNTS, LARGE, SETTINGS, SILVER, TOTALS, Project, read_views, stored_files


def refresh_with(mlv, statement):
    mlv.sql(statement)
    return mlv.json("refresh")["run_id"]


def test_a_refresh_is_taken_back_and_the_next_one_is_right(project):
    mlv, before = project.prod, read_views(project.prod)
    run = refresh_with(mlv, "INSERT INTO bronze.orders VALUES (5, 'a', 1000), (6, 'c', -5)")
    mlv.run("rollback", run[:8])
    assert read_views(mlv) == before
    assert_rows(mlv, "gold.totals", [["a", 30]])
    assert mlv.rows("SELECT id FROM rejected_rows(silver.orders)") == [[4]]
    assert mlv.records("runs")[0]["trigger"] == "rollback"
    mlv.run("verify")
    assert "no change of that run" in mlv.run("rollback", run, status=1).stderr

    refresh_with(mlv, "UPDATE bronze.orders SET amount = 100 WHERE id = 5")
    assert_rows(mlv, "gold.totals", [["a", 130]])
    mlv.run("verify")


def test_an_apply_is_taken_back_whole_and_so_is_the_rollback(project):
    mlv, before = project.prod, read_views(project.prod)
    project.write("mlv.toml", SETTINGS + "[schedules.hourly]\nwhen = 'EVERY 1 HOUR'")
    project.declare(
        silver=SILVER.replace("id,", "id, 1 AS one,"),
        large=LARGE.replace("10", "1"),
        counts=None,
        ones="CREATE MATERIALIZED LAKE VIEW gold.ones AS SELECT one FROM silver.orders",
        plain="CREATE VIEW v AS SELECT 1 AS n",
    )
    run = project.apply("--prune")
    after = read_views(mlv)
    undo = mlv.json("rollback", run)["run_id"]
    assert read_views(mlv) == before
    assert mlv.records("schedule") == []
    mlv.run("verify")

    mlv.run("rollback", undo)
    assert read_views(mlv) == after
    assert project.changes() == {}
    mlv.run("verify")


def test_a_new_description_is_taken_back(project):
    before = read_views(project.prod)
    project.declare(counts=COUNTS.replace(" AS SELECT", " (n COMMENT 'How many') COMMENT 'Orders' AS SELECT"))
    project.run("rollback", project.apply())
    assert read_views(project.prod) == before
    assert project.prod.refresh()["gold.counts"]["policy"] == "NoRefresh"


def test_later_definitions_must_be_taken_back_first(project):
    before = read_views(project.prod)
    runs = []
    for least in (1, 2):
        project.declare(silver=f"{SILVER} WHERE id > {least}")
        runs.append(project.apply())
    files = stored_files(project.prod)
    assert "defined anew" in project.run("rollback", runs[0], status=1).stderr
    assert stored_files(project.prod) == files
    for run in reversed(runs):
        project.run("rollback", run)
    assert read_views(project.prod) == before


def test_a_property_that_was_set_after_a_refresh_stays(project):
    mlv = project.prod
    run = refresh_with(mlv, "DELETE FROM bronze.orders")
    mlv.sql("ALTER MATERIALIZED LAKE VIEW gold.totals SET TBLPROPERTIES ('mlv.owner' = 'sales')")
    mlv.run("rollback", run)
    assert_rows(mlv, "gold.totals", [["a", 30]])
    assert "sales" in mlv.rows("SHOW CREATE TABLE gold.totals")[0][0]


def test_nothing_is_taken_back_once_files_of_one_view_are_gone(project):
    mlv = project.prod
    run = refresh_with(mlv, "UPDATE bronze.orders SET amount = amount + 1")
    mlv.sql(f"{NO_RETENTION_CHECK}; VACUUM gold.totals RETAIN 0 HOURS")
    files = stored_files(mlv)
    assert "`gold`.`totals` cannot be put back" in mlv.run("rollback", run, status=1).stderr
    assert stored_files(mlv) == files


def test_nothing_is_taken_back_while_one_view_is_dropped(project: Project) -> None:
    mlv, before = project.prod, read_views(project.prod)
    run = refresh_with(mlv, "INSERT INTO bronze.orders VALUES (5, 'a', 1000)")
    mlv.sql("DROP MATERIALIZED LAKE VIEW gold.counts")
    files = stored_files(mlv)
    assert "UNDROP" in mlv.run("rollback", run, status=1).stderr
    assert stored_files(mlv) == files
    mlv.sql("UNDROP MATERIALIZED LAKE VIEW gold.counts")
    mlv.run("rollback", run)
    assert read_views(mlv) == before


@pytest.mark.parametrize("obstacle", ["schedule", "removed view"])
def test_nothing_is_taken_back_if_a_schedule_or_a_removed_view_cannot_be(project: Project, obstacle: str) -> None:
    project.write("mlv.toml", SETTINGS + "[schedules.hourly]\nwhen = 'EVERY 1 HOUR'")
    project.declare(silver=SILVER + " WHERE id > 1", counts=None)
    run = project.apply("--prune")
    if obstacle == "schedule":
        project.prod.sql("CREATE OR REPLACE SCHEDULE hourly EVERY 2 HOURS")
    else:
        shutil.rmtree(project.prod.lake / "Files/_mlv/undo" / run / "removed")
    files = stored_files(project.prod)
    assert "cannot be put back" in project.run("rollback", run, status=1).stderr
    assert stored_files(project.prod) == files


def test_a_removed_view_does_not_come_back_over_another(project):
    project.declare(counts=None)
    run = project.apply("--prune")
    project.prod.sql("CREATE TABLE gold.counts AS SELECT 7 AS n")
    assert "has its name now" in project.run("rollback", run, status=1).stderr
    assert project.prod.rows("SELECT * FROM gold.counts") == [[7]]


def test_a_later_reader_that_breaks_is_named(project):
    project.declare(totals=TOTALS.replace("customer,", "customer, 1 AS one,"))
    run = project.apply()
    project.prod.sql("CREATE VIEW gold.ones AS SELECT one FROM gold.totals")
    assert "gold.ones is not valid now" in project.run("rollback", run).stderr


def test_a_view_of_files_loses_nothing_that_it_has_taken(project):
    mlv = project.prod
    project.write("lakes/prod/Files/in/1.csv", "1\n")
    mlv.sql("CREATE MATERIALIZED LAKE VIEW f USING OneLake_Files OPTIONS (format 'csv', path 'in') AS SELECT _c0")
    (mlv.lake / "Files/in/1.csv").unlink()
    project.write("lakes/prod/Files/in/2.csv", "2\n")
    mlv.run("rollback", mlv.json("refresh")["run_id"])
    assert_rows(mlv, "dbo.f", [[1]])
    mlv.refresh()
    assert_rows(mlv, "dbo.f", [[1], [2]])


def test_a_view_with_the_only_copy_of_a_file_is_not_removed(project):
    project.write("lakes/prod/Files/in/1.csv", "1\n")
    project.declare(f="CREATE MATERIALIZED LAKE VIEW f USING OneLake_Files OPTIONS (format 'csv', path 'in')")
    run = project.apply()
    (project.prod.lake / "Files/in/1.csv").unlink()
    assert "MLV_DATA_AT_RISK" in project.run("rollback", run, status=1).stderr
    project.prod.sql("ALTER MATERIALIZED LAKE VIEW f FORGET ALL FILES")
    project.run("rollback", run)
    assert "dbo.f" not in read_views(project.prod)


def test_a_view_of_files_reads_its_files_with_its_earlier_options_again(project):
    mlv = project.prod
    statement = "CREATE MATERIALIZED LAKE VIEW f USING OneLake_Files OPTIONS (format 'csv', path 'in'{}) AS SELECT _c0"
    for number in (1, 2):
        project.write(f"lakes/prod/Files/in/{number}.csv", f"{number}\n")
    project.declare(f=statement.format(""))
    project.run("apply")
    (mlv.lake / "Files/in/1.csv").unlink()
    project.declare(f=statement.format(", nullValue '2'"))
    run = project.apply()
    assert_rows(mlv, "dbo.f", [[1], [None]])
    undo = mlv.json("rollback", run)["run_id"]
    project.write("lakes/prod/Files/in/3.csv", "3\n")
    assert mlv.refresh()["dbo.f"]["reason"] == "its files were last read with other options"
    assert_rows(mlv, "dbo.f", [[1], [2], [3]])
    mlv.run("verify")

    mlv.run("rollback", undo)
    mlv.refresh()
    assert_rows(mlv, "dbo.f", [[1], [None], [3]])


def test_a_view_that_came_back_and_was_then_defined_anew_is_not_removed(project):
    project.declare(counts=None)
    undo = project.json("rollback", project.apply("--prune"))["run_id"]
    project.declare(counts=COUNTS + " WHERE id > 1")
    run = project.apply()
    assert "defined anew" in project.run("rollback", undo, status=1).stderr
    project.run("rollback", run)
    project.run("rollback", undo)
    assert "gold.counts" not in read_views(project.prod)
