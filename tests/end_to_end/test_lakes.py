"""Lakes that read each other."""

import shutil
from itertools import pairwise

import pytest
from program import Mlv
from projects import Project
from serving import SHOP, wait_for

TOTAL = "CREATE MATERIALIZED LAKE VIEW total AS SELECT sum(total) AS total FROM sales.silver.orders"
OWN = "CREATE TABLE t AS SELECT 1 AS n; CREATE MATERIALIZED LAKE VIEW own AS SELECT * FROM t"
NEW_ORDER = "INSERT INTO bronze.orders VALUES (4, 5)"


def attach(name, other, access=""):
    return f"ATTACH LAKE {name} LOCATION '{other.lake}' {access};"


def files_of(mlv):
    return {path: path.read_bytes() for path in mlv.lake.rglob("*") if path.is_file()}


def states_of(mlv):
    return {row["name"]: row["state"] for row in mlv.records("ls")}


def outcomes(views):
    return {name: view["policy"] if view["status"] == "Completed" else view["status"] for name, view in views.items()}


def refuse(mlv, statement, code):
    error = mlv.sql(statement, status=1).stderr
    assert code in error, error
    return error


@pytest.fixture
def sales(tmp_path):
    """Its folder does not have the name under which it is attached."""
    other = Mlv(tmp_path / "shop")
    other.sql(SHOP)
    return other


def test_names_of_three_and_four_parts(mlv, sales):
    mlv.sql(attach("Sales", sales) + "CREATE SCHEMA silver; CREATE TABLE silver.orders AS SELECT 1000 AS total")
    assert mlv.rows("SHOW LAKES") == [["sales", str(sales.lake), "READ ONLY", None]]
    assert mlv.rows("SELECT sum(sales.silver.orders.total) FROM SALES.silver.orders") == [[30]]
    assert mlv.rows("SELECT sum(total) FROM `any space`.sales.silver.orders") == [[30]]
    assert mlv.rows("SELECT sum(total) FROM lake.silver.orders") == [[1000]]
    assert mlv.rows("SELECT sum(total) FROM sales.silver.totals") == [[30]]
    assert mlv.rows("SELECT count(*) FROM sales.bronze.orders VERSION AS OF 0") == [[0]]
    assert mlv.rows("SELECT id FROM rejected_rows(sales.silver.orders)") == [[3]]
    assert [row[0] for row in mlv.rows("DESCRIBE sales.silver.totals")] == ["total"]
    assert mlv.rows("SHOW MATERIALIZED LAKE VIEWS IN sales.gold") == [["gold", "revenue"]]
    assert "`sales`.`gold`.`revenue`" in refuse(mlv, "SELECT * FROM sales.dbo.revenue", "TABLE_OR_VIEW_NOT_FOUND")


def test_a_workspace_tells_lakes_of_one_name_apart(mlv, sales):
    mlv.sql(attach("emea.lake", sales) + "CREATE SCHEMA bronze; CREATE TABLE bronze.orders AS SELECT 7 AS total")
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT sum(total) AS total FROM emea.lake.bronze.orders")
    assert mlv.rows("SELECT * FROM v") == [[30]]
    assert mlv.rows("SELECT total FROM here.lake.bronze.orders") == [[7]]
    assert outcomes(mlv.refresh("emea.lake.bronze.orders+")) == {"dbo.v": "NoRefresh"}
    assert "dbo.v" in mlv.sql("DETACH LAKE emea.lake").stderr
    assert mlv.refresh(status=1)["dbo.v"]["error"]["code"] == "MLV_LAKE_NOT_FOUND"


def test_a_copy_can_attach_its_original_under_the_old_name(sales, tmp_path):
    sales.sql("CREATE VIEW counted AS SELECT count(*) AS n FROM shop.bronze.orders")
    copy = Mlv(shutil.copytree(sales.lake, tmp_path / "copy"))
    copy.sql(attach("shop", sales) + NEW_ORDER)
    assert copy.rows("SELECT n, (SELECT count(*) FROM shop.bronze.orders) FROM counted") == [[4, 3]]


def test_bad_attachments_are_refused(mlv, sales, tmp_path):
    mlv.sql(OWN + ";" + attach("sales", sales))
    (tmp_path / "link").symlink_to(sales.lake)
    assert "attached as `sales`" in refuse(mlv, attach("again", Mlv(tmp_path / "link")), "INVALID_PARAMETER")
    assert "itself" in refuse(mlv, attach("me", mlv), "INVALID_PARAMETER")
    assert "name of this lake" in refuse(mlv, attach("lake", sales), "error")
    assert "already attached" in refuse(mlv, attach("sales", sales), "error")
    refuse(mlv, attach("nothing", Mlv(tmp_path / "nothing")), "MLV_LAKE_NOT_FOUND")
    refuse(mlv, "DETACH LAKE nothing", "MLV_LAKE_NOT_FOUND")
    mlv.sql("DETACH LAKE IF EXISTS nothing;" + attach("IF NOT EXISTS sales", mlv))
    assert [row[:2] for row in mlv.rows("SHOW LAKES")] == [["sales", str(sales.lake)]]
    (mlv.lake / "Files/_mlv/lakes.json").write_text('{"format": 2}')
    refuse(mlv, "SELECT * FROM sales.bronze.orders", "MLV_NEWER_FORMAT")
    assert outcomes(mlv.refresh()) == {"dbo.own": "NoRefresh"}


def test_nothing_writes_to_a_read_only_lake(mlv, sales, tmp_path):
    sales.sql(NEW_ORDER)
    before = files_of(sales)
    mlv.sql(attach("sales", sales) + TOTAL)
    for statement in [
        "INSERT INTO sales.bronze.orders VALUES (9, 9)",
        "DELETE FROM sales.bronze.orders",
        "CREATE TABLE sales.bronze.more (n INT)",
        "DROP TABLE sales.bronze.orders",
        "DROP SCHEMA sales.bronze CASCADE",
        "ALTER MATERIALIZED LAKE VIEW total RENAME TO sales.gold.total",
        "REFRESH MATERIALIZED LAKE VIEW sales.silver.orders",
        "OPTIMIZE sales.bronze.orders",
        "VACUUM sales.bronze.orders",
    ]:
        refuse(mlv, statement, "MLV_READ_ONLY")
    (tmp_path / "more.csv").write_text("id,total\n8,8\n")
    load = mlv.run("load", tmp_path / "more.csv", "--into", "sales.bronze.orders", "--mode", "append", status=1)
    assert "MLV_READ_ONLY" in load.stderr
    assert "MLV_READ_ONLY" in mlv.run("refresh", "sales.silver.orders", "--upstream-lakes", status=1).stderr
    assert "not part of this refresh: sales.silver.orders" in mlv.run("refresh", "--upstream-lakes").stderr
    assert files_of(sales) == before


def test_a_writable_lake_takes_rows_and_refreshes(mlv, sales):
    mlv.sql(attach("sales", sales, "READ WRITE") + OWN)
    mlv.sql("""
        INSERT INTO sales.bronze.orders SELECT 4, n FROM t;
        UPDATE sales.bronze.orders SET total = 11 WHERE id = 1;
        MERGE INTO sales.bronze.orders o USING t ON o.id = t.n + 1 WHEN MATCHED THEN DELETE;
        REFRESH MATERIALIZED LAKE VIEW sales.silver.orders""")
    assert sales.rows("SELECT * FROM silver.orders ORDER BY id") == [[1, 11], [4, 1]]
    refuse(mlv, "INSERT INTO sales.silver.orders VALUES (1, 1)", "MLV_READ_ONLY")


def test_increments_and_staleness_cross_lakes(mlv, sales):
    mlv.sql(f"""{attach("sales", sales)} {TOTAL};
        CREATE MATERIALIZED LAKE VIEW joined AS
        SELECT o.id, t.total FROM sales.bronze.orders o JOIN sales.silver.totals t USING (total)""")
    assert set(outcomes(mlv.refresh()).values()) == {"NoRefresh"}
    sales.sql(NEW_ORDER + "; DELETE FROM bronze.orders WHERE id = 1")
    assert states_of(mlv)["dbo.total"] == states_of(mlv)["sales.silver.orders"] == "stale"
    assert "stale upstream: sales.silver.orders" in mlv.run("explain", "total").stdout
    assert "sales.bronze.orders" in mlv.run("explain", "sales.silver.orders").stdout
    sales.refresh()
    mlv.run("verify")
    assert set(outcomes(mlv.refresh("--incremental")).values()) == {"IncrementalRefresh"}
    assert mlv.rows("SELECT * FROM total") == [[25]]
    assert mlv.rows("SELECT * FROM joined ORDER BY id") == [[2, 20], [4, 5]]
    assert states_of(mlv)["dbo.total"] == "fresh"
    mlv.run("verify")


def test_a_copy_with_another_history_is_no_increment(mlv, sales, tmp_path):
    copy = Mlv(shutil.copytree(sales.lake, tmp_path / "copy"))
    sales.sql(NEW_ORDER)
    copy.sql("INSERT INTO bronze.orders VALUES (4, 500)")
    mlv.sql(attach("sales", sales) + TOTAL.replace("silver", "bronze"))
    mlv.sql("DETACH LAKE sales;" + attach("sales", copy))
    assert "another location" in mlv.refresh()["dbo.total"]["reason"]
    assert mlv.rows("SELECT * FROM total") == [[530]]


def test_lineage_crosses_lakes(mlv, sales):
    mlv.sql(attach("sales", sales) + TOTAL.replace("silver.orders", "silver.totals"))
    path = ["sales.bronze.orders", "sales.silver.orders", "sales.silver.totals", "dbo.total"]
    assert [row["name"] for row in mlv.records("lineage", "total")] == path
    for start in ["dbo.total.total", "sales.bronze.orders.total"]:
        edges = mlv.json("lineage", start, "--direct")["edges"]
        assert [(edge["source"], edge["target"]) for edge in edges] == [
            (f"{source}.total", f"{target}.total") for source, target in pairwise(path)
        ]
    assert list(mlv.refresh("sales.silver.*+")) == ["dbo.total"]
    assert list(mlv.refresh("+total")) == ["dbo.total"]


def test_one_run_has_a_part_in_each_ledger(mlv, sales):
    mlv.sql(attach("sales", sales, "READ WRITE") + TOTAL + ";" + OWN)
    sales.sql(NEW_ORDER)
    assert outcomes(mlv.refresh("total")) == {"dbo.total": "NoRefresh"}
    run = mlv.json("refresh", "total", "--upstream-lakes", "--incremental")
    assert [view["name"] for view in run["views"]] == ["sales.silver.orders", "dbo.total"]
    assert mlv.rows("SELECT * FROM total") == [[35]]
    entered = f"SELECT Namespace, MLVName, RefreshPolicy FROM sys_dq_metrics WHERE RunId = '{run['run_id']}'"
    assert mlv.rows(entered) == [["lake.dbo", "total", "IncrementalRefresh"]]
    assert sales.rows(entered) == [["shop.silver", "orders", "IncrementalRefresh"]]
    assert outcomes(sales.refresh()) == {"silver.orders": "NoRefresh", "gold.revenue": "IncrementalRefresh"}

    sales.sql("INSERT INTO bronze.orders VALUES (NULL, 1)")
    assert outcomes(mlv.refresh("--upstream-lakes", status=1)) == {
        "sales.silver.orders": "Failed",
        "dbo.total": "Skipped",
        "dbo.own": "NoRefresh",
    }
    assert [lake.records("runs")[0]["status"] for lake in (mlv, sales)] == ["Failed", "Failed"]
    mlv.run("refresh", "--upstream-lakes", "--atomic", status=2)


@pytest.mark.parametrize("access", ["READ WRITE", "READ ONLY"])
def test_a_lake_that_is_reached_in_two_ways(mlv, sales, tmp_path, access):
    for name in ["left", "right"]:
        between = Mlv(tmp_path / name)
        between.sql(attach("sales", sales, access) + TOTAL + "; CREATE VIEW raw AS SELECT * FROM sales.bronze.orders")
        mlv.sql(attach(f"{name}_lake", between, "READ WRITE"))
    mlv.sql("""CREATE MATERIALIZED LAKE VIEW sums AS SELECT * FROM left_lake.dbo.total
        UNION ALL SELECT * FROM right_lake.dbo.total UNION ALL SELECT sum(total) FROM left_lake.dbo.raw""")
    sales.sql(NEW_ORDER)
    assert states_of(mlv)["left_lake:sales.silver.orders"] == "stale"
    refuse(mlv, "SELECT * FROM `left_lake:sales`.bronze.orders", "MLV_LAKE_NOT_FOUND")
    run = mlv.json("refresh", "--upstream-lakes", "--incremental")
    entered = sales.rows(f"SELECT MLVName FROM sys_dq_metrics WHERE RunId = '{run['run_id']}'")
    expected = ([["orders"]], [[35]] * 3) if access == "READ WRITE" else ([], [[30], [30], [35]])
    assert (entered, mlv.rows("SELECT * FROM sums ORDER BY 1")) == expected


def test_lakes_may_read_each_other_but_not_in_a_cycle(mlv, sales, tmp_path):
    mlv.sql(attach("sales", sales, "READ WRITE") + TOTAL)
    (tmp_path / "link").symlink_to(mlv.lake)
    sales.sql(attach("reports", Mlv(tmp_path / "link")))
    sales.sql("CREATE MATERIALIZED LAKE VIEW doubled AS SELECT 2 * total AS total FROM reports.dbo.total")
    mlv.sql("CREATE MATERIALIZED LAKE VIEW back AS SELECT * FROM sales.dbo.doubled")
    sales.sql(NEW_ORDER)
    assert list(mlv.refresh("--upstream-lakes")) == [
        "sales.silver.orders",
        "dbo.total",
        "sales.dbo.doubled",
        "dbo.back",
    ]
    assert mlv.rows("SELECT * FROM back") == [[70]]

    cycle = "CREATE OR REPLACE MATERIALIZED LAKE VIEW silver.orders AS SELECT * FROM reports.dbo.total"
    assert "silver.orders -> reports.dbo.total -> silver.orders" in refuse(sales, cycle, "MLV_CYCLE")
    mlv.sql("DETACH LAKE sales")
    sales.sql(cycle)
    refuse(mlv, attach("sales", sales), "MLV_CYCLE")
    assert mlv.rows("SHOW LAKES") == []


def test_cascade_stays_in_its_lake(mlv, sales):
    mlv.sql(attach("sales", sales) + OWN)
    sales.sql(attach("reports", mlv) + "CREATE MATERIALIZED LAKE VIEW own AS SELECT * FROM reports.dbo.t")
    mlv.sql("CREATE MATERIALIZED LAKE VIEW back AS SELECT * FROM sales.dbo.own; DROP TABLE t CASCADE")
    assert mlv.rows("SELECT * FROM back JOIN sales.dbo.own USING (n)") == [[1]]


def test_an_unreachable_lake_fails_only_its_readers(mlv, sales, tmp_path):
    mlv.sql(attach("sales", sales, "READ WRITE") + TOTAL + ";" + OWN + "; INSERT INTO t VALUES (2)")
    sales.sql(NEW_ORDER)
    sales.lake.rename(tmp_path / "away")
    views = mlv.refresh("--upstream-lakes", "--incremental", status=1)
    assert outcomes(views) == {"dbo.total": "Failed", "dbo.own": "IncrementalRefresh"}
    assert views["dbo.total"]["error"] == {
        "code": "MLV_STORAGE_ERROR",
        "message": f"the attached lake `sales` cannot be reached: there is no lake at {sales.lake}",
    }
    for statement in ["SHOW TABLES IN sales.dbo", "DESCRIBE sales.bronze.orders", "DELETE FROM sales.bronze.orders"]:
        refuse(mlv, statement, "cannot be reached")
    assert "cannot be reached" in mlv.rows("SHOW LAKES")[0][3]
    assert states_of(mlv)["dbo.total"] == states_of(mlv)["sales.silver.orders"] == "broken"
    assert mlv.rows("SELECT * FROM total") == [[30]]
    assert not sales.lake.exists()
    (tmp_path / "away").rename(sales.lake)
    assert outcomes(mlv.refresh("--upstream-lakes", "--incremental"))["dbo.total"] == "IncrementalRefresh"


def test_the_server_uses_attachments_and_makes_none(mlv, sales, serve, tmp_path):
    mlv.sql(attach("sales", sales) + TOTAL)
    server = serve()
    nodes = {node["name"]: node for node in server.get("/api/v1/lineage")["nodes"]}
    assert (nodes["sales.silver.orders"]["lake"], nodes["dbo.total"]["lake"]) == ("sales", None)
    assert server.get("/api/v1/views/sales.silver.orders")["dependants"] == ["dbo.total"]
    assert len(server.get("/api/v1/views/sales.silver.orders/rows")["rows"]) == 2
    assert len(server.get("/api/v1/views/sales.silver.orders/history")["refreshes"]) == 1
    outside = [attach("more", sales), "DETACH LAKE sales", f"CREATE TABLE s LOCATION '{sales.folder('bronze.orders')}'"]
    for number, statement in enumerate(outside):
        assert server.refusal(403, "POST", "sql", {"sql": statement})["code"] == "MLV_NOT_ALLOWED"
        mlv.sql(f'CREATE TASK task{number} AS "{statement}"')
        assert mlv.refresh(f"task{number}", status=1)[f"dbo.task{number}"]["error"]["code"] == "MLV_NOT_ALLOWED"


@pytest.mark.parametrize(
    "keeper",
    [
        "CREATE SCHEDULE follow ON CHANGE QUIET 1 SECOND",
        "ALTER MATERIALIZED LAKE VIEW total SET TBLPROPERTIES ('mlv.targetLag' = '1 second')",
    ],
)
def test_schedules_follow_another_lake(mlv, sales, serve, keeper):
    mlv.sql(attach("sales", sales) + TOTAL + ";" + keeper)
    serve("--poll", "0.1")
    for total in (35, 40):
        sales.sql(NEW_ORDER + "; REFRESH MATERIALIZED LAKE VIEW silver.orders")
        assert wait_for(lambda total=total: mlv.rows("SELECT * FROM total") == [[total]])


def test_a_project_attaches_lakes_for_each_target(sales, tmp_path):
    project = Project(tmp_path / "reports")
    project.write(
        "mlv.toml",
        """default_target = "prod"
        [targets.prod]
        lake = "lakes/prod"
        lakes.sales = { location = "../shop", writable = true }
        [targets.dev]
        lake = "lakes/dev"
        reads_from = "prod"
        """,
    )
    project.declare(total=TOTAL, raw=f"CREATE TABLE raw LOCATION '{sales.folder('bronze.orders')}'")
    project.declare(counted="CREATE MATERIALIZED LAKE VIEW counted AS SELECT count(id) AS n FROM raw")
    project.write(
        "tests/total.sql",
        """TEST 'adds' OF total GIVEN sales.silver.orders (total INT) VALUES (1), (2) EXPECT ROWS VALUES (3);
        TEST 'counts' OF counted GIVEN raw (id INT) VALUES (1) EXPECT ROWS VALUES (1);
        TEST 'agrees' AS SELECT * FROM total EXCEPT SELECT * FROM sales.gold.revenue""",
    )
    project.run("test", "--unit")
    assert project.changes() == {"dbo.total": "add", "dbo.raw": "add", "dbo.counted": "add"}
    assert not project.prod.lake.exists()
    project.apply()
    assert project.changes() == {}
    project.run("test")
    assert project.prod.rows("SHOW LAKES") == [["sales", str(sales.lake), "READ WRITE", None]]
    assert project.prod.rows("SELECT * FROM counted") == [[3]]

    project.declare(total=TOTAL + " WHERE id = 1")
    project.apply("--target", "dev")
    assert project.dev.rows("SELECT * FROM total") == [[10]]
    assert project.dev.rows("SHOW LAKES")[0][2] == "READ ONLY"
    refuse(project.dev, "DELETE FROM sales.bronze.orders", "MLV_READ_ONLY")

    sales.sql(attach("reports", project.prod) + "CREATE MATERIALIZED LAKE VIEW echo AS SELECT * FROM reports.dbo.total")
    project.declare(total="CREATE MATERIALIZED LAKE VIEW total AS SELECT * FROM sales.dbo.echo")
    assert [error["code"] for error in project.json("plan", status=1)["errors"]] == ["MLV_CYCLE"]


def test_a_lake_and_a_shortcut_in_the_cloud(proxied, mlv, report):
    """The lake on the disk needs the same variables as the one in the bucket."""
    cloud = {"env": proxied.environment({})}
    tables = [f"t{number}" for number in range(6)]
    proxied.sql(SHOP + "".join(f"CREATE TABLE bronze.{table} AS SELECT 1 AS n;" for table in tables))
    mlv.sql(
        f"""{attach("sales", proxied, "READ WRITE")} {TOTAL}; {OWN};
        CREATE TABLE raw LOCATION '{proxied.folder("bronze.orders")}';
        CREATE MATERIALIZED LAKE VIEW counted AS SELECT count(*) AS n FROM raw""",
        **cloud,
    )
    proxied.sql(NEW_ORDER)
    mlv.run("refresh", "--upstream-lakes", "--incremental", **cloud)
    assert mlv.rows("SELECT * FROM total, counted") == [[35, 4]]
    assert proxied.records("runs")[0]["run_id"] == mlv.records("runs")[0]["run_id"]

    def idle_requests():
        mlv.run("refresh", **cloud)
        proxied.proxy.take()
        mlv.run("refresh", **cloud)
        return len(proxied.proxy.take())

    before = idle_requests()
    union = " UNION ALL ".join(f"SELECT * FROM sales.bronze.{table}" for table in tables)
    mlv.sql(f"CREATE MATERIALIZED LAKE VIEW more AS {union}", **cloud)
    after = idle_requests()
    report(f"an idle refresh makes {before} requests, and {after} with {len(tables)} more tables")
    assert after - before <= len(tables)
    mlv.sql("SELECT * FROM own; REFRESH MATERIALIZED LAKE VIEW own", **cloud)
    assert proxied.proxy.take() == []


def test_tables_of_one_name_in_two_lakes_keep_their_own_partial_results(mlv, tmp_path):
    east, west = Mlv(tmp_path / "east"), Mlv(tmp_path / "west")
    for lake in (east, west):
        lake.sql("CREATE TABLE sales AS SELECT 0 AS k, 1L AS v FROM range(120000)")
    sums = "(SELECT k, sum(v) AS {0} FROM {0}.dbo.sales GROUP BY k)".format
    view = f"CREATE MATERIALIZED LAKE VIEW totals AS SELECT * FROM {sums('east')} e JOIN {sums('west')} w USING (k)"
    mlv.sql(attach("east", east) + attach("west", west) + view)
    for lake, value in ((west, 5), (east, 100)):
        lake.sql(f"INSERT INTO sales VALUES (1, {value})")
        mlv.refresh("--incremental")
    assert mlv.rows("SELECT * FROM totals WHERE k = 1") == [[1, 100, 5]]
