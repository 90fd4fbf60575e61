"""`mlv apply`, and development targets."""

import shutil

import pytest
from delta_tables import assert_rows
from projects import COUNTS, LARGE, ORDERS, SETTINGS, SILVER, TOTALS, read_views, stored_files
from serving import Server

FILES = """CREATE MATERIALIZED LAKE VIEW bronze.landed {}
USING OneLake_Files OPTIONS (format 'csv', path 'in', header 'true') AS SELECT n"""
AUTOMATION = """
[areas]
sales = ["+gold.totals"]
[schedules.nightly]
when = "DAILY AT '03:00'"
select = "area:sales"
atomic = true
"""


def policies(run):
    return {view["name"]: view["policy"] for view in run["views"]}


def assert_settled(project, mlv, *target):
    """Nothing is left to apply or to refresh, and every view equals its query."""
    assert project.changes(*target) == {}
    assert {view["policy"] for view in mlv.refresh().values()} == {"NoRefresh"}
    mlv.run("verify")


def test_a_change_rebuilds_the_view_and_what_reads_it_and_nothing_else(project):
    project.prod.sql("CREATE MATERIALIZED LAKE VIEW gold.by_hand AS SELECT max(total) AS most FROM gold.totals")
    project.declare(silver=SILVER.replace("customer, amount", "customer, amount * 2 AS amount"))
    assert list(policies(project.json("apply")["run"])) == ["silver.orders", "gold.totals", "gold.by_hand"]
    assert_rows(project.prod, "gold.totals", [["a", 60], ["b", 10]])
    assert_rows(project.prod, "gold.by_hand", [[60]])
    assert_settled(project, project.prod)
    project.prod.sql("INSERT INTO bronze.orders VALUES (5, 'c', 50)")
    assert project.prod.refresh("--incremental")["gold.by_hand"]["policy"] == "IncrementalRefresh"
    assert_rows(project.prod, "gold.by_hand", [[100]])


def test_a_changed_plain_view_rebuilds_its_readers_even_if_they_refuse_rebuilds(project):
    project.declare(totals=TOTALS.replace("\nAS", " TBLPROPERTIES ('mlv.refresh' = 'incremental') AS"))
    project.run("apply")
    project.declare(large=LARGE.replace("10", "1"))
    project.run("apply")
    assert_rows(project.prod, "gold.totals", [["a", 30], ["b", 5]])
    assert_settled(project, project.prod)


def test_comments_layout_and_descriptions_rebuild_nothing(project):
    data = set(project.prod.lake.glob("Tables/[sg]*/**/*.parquet"))
    described = SILVER.replace("(CONSTRAINT", "(amount COMMENT 'In euros', CONSTRAINT")
    clauses = "COMMENT 'Clean' TBLPROPERTIES ('mlv.owner' = 'sales', 'mlv.tags' = 'daily') AS -- why\n  select"
    project.declare(silver=described.replace("AS SELECT", clauses), large=LARGE.replace(" WHERE", "\n/* big */ where"))
    assert project.changes() == {"silver.orders": "describe", "silver.large": "describe"}
    assert policies(project.json("apply")["run"]) == {"silver.orders": "NoRefresh"}
    statement = project.prod.rows("SHOW CREATE TABLE silver.orders")[0][0]
    assert all(text in statement for text in ["In euros", "Clean", "sales", "daily"])
    project.prod.sql(
        statement.replace("silver.orders", "silver.again", 1) + "; DROP MATERIALIZED LAKE VIEW silver.again"
    )
    assert_settled(project, project.prod)
    assert set(project.prod.lake.glob("Tables/[sg]*/**/*.parquet")) == data
    assert project.prod.rows("SELECT id FROM rejected_rows(silver.orders)") == [[4]]


def test_a_view_that_fails_leaves_the_lake_as_it_was(project):
    before = stored_files(project.prod)
    project.declare(
        silver=SILVER + " WHERE id > 1",
        large=LARGE + " AND id > 0",
        fresh="CREATE TABLE extra.t (n INT); CREATE MATERIALIZED LAKE VIEW extra.v AS SELECT * FROM silver.orders",
        totals=TOTALS.replace("\nAS", " (CONSTRAINT big CHECK (total > 25)) AS"),
        counts=None,
    )
    project.write("mlv.toml", SETTINGS + AUTOMATION)
    run = project.json("apply", "--prune", status=1)["run"]
    assert {view["name"]: view["error"]["code"] for view in run["views"]} == {
        "silver.orders": "MLV_NOT_PUBLISHED",
        "extra.v": "MLV_NOT_PUBLISHED",
        "gold.totals": "MLV_CONSTRAINT_VIOLATION",
    }
    assert stored_files(project.prod) == before
    assert not (project.prod.lake / "Tables/extra").exists()
    assert project.prod.rows("SELECT DISTINCT IsRefusedEdit FROM sys_dq_metrics WHERE Status = 'Failed'") == [[True]]
    assert "mlv apply" in project.run("runs", run["run_id"], "--retry", status=1).stderr


@pytest.mark.parametrize(
    ("views", "expected"),
    [
        ("{view} AS SELECT m.Name AS v FROM (SELECT map('Name', 'one', 'NAME', 'other') AS m)", "other"),
        ("{view} AS SELECT `to_json`(struct(1 AS Name)) AS v", '{"NAME":1}'),
        ("CREATE VIEW p AS SELECT 1 AS Name; {view} AS SELECT to_json(struct(*)) AS v FROM p", '{"NAME":1}'),
        (
            "CREATE VIEW p AS SELECT struct(1 AS Name) AS s; CREATE VIEW q AS SELECT to_json(s) AS v FROM p;"
            "{view} AS SELECT * FROM q",
            '{"NAME":1}',
        ),
    ],
)
def test_letter_case_that_reaches_the_rows_is_no_mere_layout(project, views, expected):
    text = views.format(view="CREATE MATERIALIZED LAKE VIEW gold.spelled")
    project.declare(spelled=text)
    project.run("apply")
    project.declare(spelled=text.replace("Name", "NAME").replace("'NAME', 'one'", "'Name', 'one'"))
    project.run("apply")
    assert_rows(project.prod, "gold.spelled", [[expected]])
    assert_settled(project, project.prod)


def test_a_view_that_is_kept_follows_what_it_reads_and_must_not_break(project):
    project.declare(totals=None, large=None, silver=SILVER + " WHERE id > 1")
    project.run("apply")
    assert_rows(project.prod, "gold.totals", [["a", 20]])
    project.declare(silver=SILVER.replace("customer, ", ""))
    assert "Remove it with --prune" in project.run("apply", status=1).stderr
    project.run("apply", "--prune")
    assert_settled(project, project.prod)


def test_removing_needs_prune_and_spares_what_the_project_never_declared(project):
    project.prod.sql("CREATE MATERIALIZED LAKE VIEW gold.by_hand AS SELECT 1 AS n")
    project.declare(totals=None, large=None)
    assert project.changes() == {"gold.totals": "remove", "silver.large": "remove"}
    assert "--prune" in project.run("apply").stderr
    assert {"gold.totals", "silver.large"} < set(read_views(project.prod))
    project.run("apply", "--prune")
    assert set(read_views(project.prod)) == {"silver.orders", "gold.counts", "gold.by_hand"}
    project.declare(orders=None)
    assert project.changes() == {}


def test_a_view_that_something_else_reads_is_not_removed(project):
    project.prod.sql("CREATE VIEW gold.by_hand AS SELECT * FROM gold.counts")
    project.declare(counts=None)
    assert "gold`.`by_hand`, which the project does not declare" in project.run("apply", "--prune", status=1).stderr
    assert "gold.counts is kept" in project.run("apply").stderr


def test_a_view_made_by_hand_is_taken_over_without_a_rebuild(project):
    statement = "CREATE MATERIALIZED LAKE VIEW gold.ids AS SELECT id FROM bronze.orders"
    project.prod.sql(statement)
    project.declare(ids=statement)
    assert policies(project.json("apply")["run"]) == {"gold.ids": "NoRefresh"}
    project.declare(ids=None)
    assert project.changes() == {"gold.ids": "remove"}


def test_a_table_that_exists_is_never_changed(project):
    project.declare(orders=ORDERS.replace("amount INT", "amount BIGINT"))
    assert "amount INT -> BIGINT" in project.run("apply").stderr
    assert project.prod.rows("SELECT count(*), typeof(min(amount)) FROM bronze.orders") == [[4, "int"]]


def test_a_view_of_files_keeps_the_rows_of_files_that_are_gone(project):
    project.write("lakes/prod/Files/in/1.csv", "n\n1\n-1\n")
    project.declare(landed=FILES.format(""))
    project.run("apply")
    (project.prod.lake / "Files/in/1.csv").unlink()
    project.declare(landed=FILES.format("(CHECK (n > 0) ON MISMATCH DROP)"))
    project.run("apply")
    assert_rows(project.prod, "bronze.landed", [[1]])
    assert_settled(project, project.prod)


def test_other_options_keep_the_rows_of_files_that_are_gone_except_in_a_development_target(project):
    for number in (1, 2):
        project.write(f"lakes/prod/Files/in/{number}.csv", f"n\n{number}\n")
    project.declare(landed=FILES.format(""))
    project.run("apply")
    (project.prod.lake / "Files/in/1.csv").unlink()
    project.declare(landed=FILES.format("").replace("header", "nullValue '2', header"))
    files = stored_files(project.prod)
    assert project.json("plan")["warnings"] == []
    assert "Files/in/1.csv" in project.json("plan", "--target", "dev")["warnings"][0]
    assert stored_files(project.prod) == files
    project.run("apply")
    assert_rows(project.prod, "bronze.landed", [[1], [None]])
    assert_settled(project, project.prod)


def test_areas_schedules_and_tasks_are_applied_and_pruned(project):
    project.write("mlv.toml", SETTINGS + AUTOMATION)
    project.declare(task="CREATE TASK gold.publish READS (gold.totals) AS COMMAND publish")
    project.run("apply")
    assert project.changes() == {}
    assert set(project.prod.refresh("area:sales")) == {"silver.orders", "gold.totals"}
    assert project.prod.records("schedule")[0]["trigger"] == "DAILY AT '03:00' ATOMIC"
    assert project.prod.rows("SHOW TASKS")[0][0] == "gold.publish"
    project.prod.run("schedule", "add", "by_hand", "--when", "every 1 hour")
    project.write("mlv.toml", SETTINGS)
    project.declare(task=None)
    project.run("apply", "--prune")
    assert [schedule["name"] for schedule in project.prod.records("schedule")] == ["by_hand"]
    assert project.prod.rows("SHOW TASKS") == []


def test_a_development_target_builds_only_what_changed_over_the_data_of_its_base(project):
    before = stored_files(project.prod)
    project.write("mlv.toml", SETTINGS + AUTOMATION)
    project.declare(large=LARGE.replace("10", "1"), task="CREATE TASK gold.go AS COMMAND go", counts="-- n\n" + COUNTS)
    assert project.changes("--target", "dev") == {"silver.large": "alter", "gold.totals": "rebuild"}
    project.run("apply", "--target", "dev")
    assert [path.name for path in project.dev.lake.glob("Tables/[bsg]*/*")] == ["totals"]
    assert_rows(project.dev, "gold.totals", [["a", 30], ["b", 5]])
    assert project.dev.rows("SELECT * FROM gold.counts") == [[4]]
    assert project.dev.rows("SHOW SCHEDULES") == project.dev.rows("SHOW TASKS") == []
    assert_settled(project, project.dev, "--target", "dev")
    for statement in [
        "DELETE FROM bronze.orders",
        "INSERT INTO bronze.orders VALUES (9, 'z', 9)",
        "DROP TABLE bronze.orders",
        "OPTIMIZE bronze.orders",
        "VACUUM bronze.orders",
        "ALTER TABLE bronze.orders SET TBLPROPERTIES (a = 1)",
        "ALTER TABLE bronze.orders RENAME TO bronze.mine",
        "REFRESH MATERIALIZED LAKE VIEW silver.orders FULL",
        "DROP MATERIALIZED LAKE VIEW gold.counts",
    ]:
        assert "can only be queried" in project.run("sql", "--target", "dev", statement, status=1).stderr
    assert stored_files(project.prod) == before

    project.prod.sql("INSERT INTO bronze.orders VALUES (5, 'c', 1); REFRESH MATERIALIZED LAKE VIEW silver.orders")
    assert project.dev.refresh()["gold.totals"]["policy"] == "IncrementalRefresh"
    assert_rows(project.dev, "gold.totals", [["a", 30], ["b", 5], ["c", 1]])


def test_a_development_target_builds_what_reads_its_own_copy_of_a_table(project):
    project.run(
        "sql", "--target", "dev", f"CREATE SCHEMA bronze; {ORDERS}; INSERT INTO bronze.orders VALUES (1, 'z', 99)"
    )
    project.run("apply", "--target", "dev")
    assert_rows(project.dev, "gold.totals", [["z", 99]])
    assert_rows(project.prod, "gold.totals", [["a", 30]])


def test_a_development_target_reads_the_files_of_its_base(project):
    project.write("lakes/prod/Files/in/1.csv", "n\n1\n-1\n")
    project.declare(landed=FILES.format(""))
    project.run("apply")
    project.declare(landed=FILES.format("(CHECK (n > 0) ON MISMATCH DROP)"))
    before = stored_files(project.prod)
    project.run("apply", "--target", "dev")
    assert_rows(project.dev, "bronze.landed", [[1]])
    assert_settled(project, project.dev, "--target", "dev")
    assert stored_files(project.prod) == before


def test_a_development_target_rebuilds_through_a_plain_view_of_its_base(project):
    project.declare(totals=TOTALS.replace("sum(", "max("))
    project.run("apply", "--target", "dev")
    project.declare(silver=SILVER + " WHERE id = 1")
    assert project.changes("--target", "dev") == {"silver.orders": "alter", "gold.totals": "rebuild"}
    project.run("apply", "--target", "dev")
    assert_rows(project.dev, "gold.totals", [["a", 10]])


def test_a_development_target_describes_what_it_reads_from_its_base(project):
    for statement in [
        "SELECT id FROM rejected_rows(silver.orders)",
        "DESCRIBE silver.orders",
        "DESCRIBE HISTORY bronze.orders",
        "SHOW CREATE TABLE bronze.orders",
        "SHOW CREATE MATERIALIZED LAKE VIEW gold.totals",
    ]:
        assert project.json("sql", "--target", "dev", statement)["rows"] == project.prod.rows(statement) != []


def test_a_development_target_may_have_a_table_where_its_base_has_a_view(project):
    project.declare(counts="CREATE TABLE gold.counts (n INT)")
    project.run("apply", "--target", "dev")
    assert project.dev.rows("SELECT * FROM gold.counts") == []


def test_a_development_lake_does_not_pass_for_a_whole_one(project):
    project.run("apply", "--target", "dev")
    project.write("mlv.toml", SETTINGS.replace('reads_from = "prod"', ""))
    assert "has no reads_from, but its lake was built over" in project.run("apply", "--target", "dev", status=1).stderr


def test_the_environment_cannot_turn_a_development_target_on_its_base(project):
    before = stored_files(project.prod)
    both = {"MLV_TARGET": "dev", "MLV_LAKE": project.prod.lake}
    for command in (["apply"], ["sql", "DELETE FROM bronze.orders"]):
        assert "only reads from" in project.run(*command, env=both, status=2).stderr
    assert stored_files(project.prod) == before


def test_naming_the_lake_of_a_target_chooses_it_for_every_command(project):
    query = ["sql", "SELECT * FROM gold.counts"]
    assert "`mlv apply` starts" in project.run("ls", "--lake", "lakes/dev", status=1).stderr
    assert project.json("--lake", "lakes/dev", *query)["rows"] == [[4]]
    project.write("mlv.toml", "[faulty")
    assert project.json("--lake", "lakes/prod", *query)["rows"] == [[4]]


def test_a_server_of_a_development_target_reads_its_base_and_writes_nothing_there(project, monkeypatch):
    before = stored_files(project.prod)
    project.run("sql", "--target", "dev", "CREATE MATERIALIZED LAKE VIEW ids AS SELECT id FROM bronze.orders")
    project.run("sql", "--target", "dev", "CREATE TASK wipe AS DELETE FROM bronze.orders")
    monkeypatch.chdir(project.folder)
    server = Server(project.dev)
    try:
        views = server.refresh()["views"]
        assert {view["name"]: view["status"] for view in views} == {"dbo.ids": "Completed", "dbo.wipe": "Failed"}
        assert server.sql("SELECT * FROM gold.counts")["results"][-1]["rows"] == [[4]]
        assert "can only be queried" in str(server.sql("DELETE FROM bronze.orders", status=None))
        server.refusal(404, "DELETE", "views/gold.counts")
    finally:
        server.stop()
    assert stored_files(project.prod) == before


def test_a_project_with_an_error_creates_no_lake(project):
    shutil.rmtree(project.prod.lake)
    project.declare(counts="CREATE VIEW v AS SELECT nope")
    project.run("apply", status=1)
    assert not project.prod.lake.exists()
