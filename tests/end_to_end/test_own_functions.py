"""Functions in SQL, in projects and beyond one command."""

import pytest
from program import run_program
from projects import Project

NET = "CREATE FUNCTION net(total INT) RETURNS INT RETURN total - {}"


@pytest.fixture
def shop(tmp_path):
    project = Project(tmp_path / "project")
    project.write("mlv.toml", "lake = 'lakes/prod'")
    project.declare(
        a="CREATE MATERIALIZED VIEW a AS SELECT id, net(total) AS net FROM known(0)",
        known="CREATE FUNCTION known(least INT) RETURNS TABLE RETURN SELECT * FROM orders WHERE id > least",
        net=NET.format(1),
        orders="CREATE TABLE orders (id INT, total INT)",
    )
    project.run("apply")
    project.prod.sql("INSERT INTO orders VALUES (1, 10)")
    project.run("refresh")
    return project


def test_a_changed_function_rebuilds_its_callers_and_is_rolled_back(shop):
    assert shop.changes() == {}
    shop.declare(net=NET.format(2))
    assert shop.changes() == {"dbo.net()": "alter", "dbo.a": "rebuild"}
    run = shop.apply()
    assert shop.prod.rows("SELECT net, net(0) FROM a") == [[8, -2]]
    shop.run("rollback", run)
    assert shop.prod.rows("SELECT net, net(0) FROM a") == [[9, -1]]


def test_lineage_and_tests_go_through_functions(shop):
    assert "dbo.orders.total" in shop.run("lineage", "dbo.a", "--column", "net").stdout
    assert "dbo.net()" in shop.run("lineage", "dbo.a").stdout
    shop.write(
        "tests/a.sql",
        """TEST 'net' OF a GIVEN orders VALUES (0, 1), (5, 3) EXPECT ROWS VALUES (5, 2);
        SELECT * FROM a WHERE net <> net(10)""",
    )
    assert "2 passed" in shop.run("test").stderr


def test_functions_are_imported_and_exported(shop, tmp_path):
    run_program("import", shop.prod.lake, "--into", tmp_path / "copy")
    assert Project(tmp_path / "copy").changes() == {}
    (tmp_path / "notebook.sql").write_text(shop.run("export").stdout)
    run_program("import", tmp_path / "notebook.sql", "--into", tmp_path / "again")
    # Only the name of the project that owns them differs.
    assert set(Project(tmp_path / "again").changes("--lake", shop.prod.lake).values()) == {"describe"}


def test_a_streaming_table_calls_functions(shop):
    shop.prod.sql("""CREATE STREAMING TABLE s AS SELECT net(total) AS net FROM STREAM(orders);
        CREATE OR REPLACE FUNCTION net(total INT) RETURN 0; INSERT INTO orders VALUES (2, 20)""")
    shop.run("refresh")
    assert shop.prod.rows("SELECT net FROM s ORDER BY net") == [[0], [9]]


def test_calls_that_double_at_each_level_are_refused(mlv):
    levels = [
        f"CREATE FUNCTION f{n + 1}() RETURNS TABLE RETURN SELECT * FROM f{n}() UNION SELECT * FROM f{n}()"
        for n in range(20)
    ]
    script = "; ".join(["CREATE FUNCTION f0() RETURNS TABLE RETURN SELECT 1 AS n", *levels])
    assert "MLV_LIMIT_EXCEEDED" in mlv.sql(script, status=1).stderr
