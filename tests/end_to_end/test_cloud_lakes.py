"""What works on a folder works on a URL, in MinIO and in Azurite."""

import gzip
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
from cloud_lakes import CloudMlv
from delta_tables import NO_RETENTION_CHECK, WITH_VECTORS, assert_rows, bag
from program import PROGRAM, TIMEOUT_SECONDS, Mlv, environment
from projects import COUNTS, LARGE, ORDERS, ROWS, SILVER, TOTALS, Project, read_views
from serving import SHOP, TOKENS, Server, wait_for

ODD_VALUES = ["a b", "x+y", "50%", "%2F", "a/b", "k=v", "é#?&", "..", "it's", "trailing.", None]


def test_the_contract_of_a_store(remote):
    result = subprocess.run(
        [PROGRAM.parent / "storage_tests", "--gtest_filter=StoreContract.*/server"],
        env=environment(MLV_TEST_STORE=remote.lake, **remote.variables),
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "[       OK ]" in result.stdout


def test_increments_over_deletion_vectors_odd_partitions_and_checkpoints(remote):
    rows = [[n, ODD_VALUES[n % len(ODD_VALUES)]] for n in range(88)]
    values = ", ".join(f"({n}, NULL)" if part is None else f'({n}, "{part}")' for n, part in rows)
    layout = f"PARTITIONED BY (part) TBLPROPERTIES ({WITH_VECTORS}, delta.checkpointInterval = 2)"
    remote.sql(f"""
        CREATE TABLE t (id INT, part STRING) {layout}; INSERT INTO t VALUES {values};
        CREATE MATERIALIZED LAKE VIEW v {layout} AS SELECT * FROM t""")
    for gone in (0, 11):
        remote.sql(f"DELETE FROM t WHERE id BETWEEN {gone} AND {gone + 10}; INSERT INTO t VALUES ({100 + gone}, '50%')")
        view = remote.refresh("--incremental")["dbo.v"]
        assert (view["policy"], view["rows_processed"]) == ("IncrementalRefresh", 1)

    expected = [*rows[22:], [100, "50%"], [111, "50%"]]
    for table in ("dbo.t", "dbo.v"):
        files = remote.sizes(table)
        assert any(name.endswith(".bin") for name in files)
        # Without its first commit, only a checkpoint describes the table.
        remote.cloud.delete(remote.bucket, f"lake/Tables/{table.replace('.', '/')}/_delta_log/{0:020}.json")
        assert_rows(remote, table, expected)
    assert bag(remote.json("sql", "FROM v SELECT *", env={"MLV_CACHE_DIR": None})["rows"]) == bag(expected)


def test_sources_that_delta_rs_writes(remote):
    table = pa.table({"id": range(len(ODD_VALUES)), "part": ODD_VALUES})
    remote.write_with_delta_rs("dbo.t", table, partition_by=["part"])
    remote.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT part, sum(id) AS total FROM t GROUP BY part")
    remote.write_with_delta_rs("dbo.t", table, mode="append")
    remote.delta_table("dbo.t").delete("id = 0")
    remote.delta_table("dbo.t").create_checkpoint()

    assert remote.refresh("--incremental")["dbo.v"]["policy"] == "IncrementalRefresh"
    assert_rows(remote, "dbo.v", [[part, 2 * n] for n, part in enumerate(ODD_VALUES) if n > 0])


def test_a_table_that_is_made_anew_is_not_read_from_the_cache(remote, tmp_path):
    elsewhere = CloudMlv(remote.cloud, tmp_path / "elsewhere", bucket=remote.bucket)
    remote.sql("CREATE TABLE t AS SELECT 1 AS n; CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t")
    remote.refresh()
    elsewhere.sql("DROP TABLE t; CREATE TABLE t AS SELECT 2 AS n")
    assert remote.refresh()["dbo.v"]["policy"] == "FullRefresh"
    assert_rows(remote, "dbo.v", [[2]])


def test_writers_at_once_lose_nothing(remote, long):
    workers, rounds = (8, 6) if long else (4, 2)
    remote.sql("""
        CREATE TABLE t (id BIGINT, touches BIGINT);
        CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t;
        CREATE MATERIALIZED LAKE VIEW total AS SELECT count(*) AS n, sum(touches) AS touches FROM v""")

    def write(worker):
        for n in range(worker * rounds, (worker + 1) * rounds):
            remote.sql(f"INSERT INTO t VALUES ({n}, 0); UPDATE t SET touches = touches + 1 WHERE id = {n}")
            remote.refresh()

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(write, range(workers)))
    count = workers * rounds
    assert_rows(remote, "dbo.v", [[n, 1] for n in range(count)])
    assert_rows(remote, "dbo.total", [[count, count]])
    assert remote.rows("SELECT count(*), count(DISTINCT RunId) FROM sys_runs") == [[count + 2] * 2]


def test_files_are_loaded_from_urls(remote, tmp_path):
    pq.write_table(pa.table({"n": [7]}), tmp_path / "n.parquet")
    remote.put("Files/in/a b+c%20.csv", b"n\n1\n")
    remote.put("Files/in/deep/2.csv.gz", gzip.compress(b"n\n2\n"))
    remote.put("Files/in/_draft.csv", b"n\n4\n")
    remote.put("Files/n.parquet", (tmp_path / "n.parquet").read_bytes())
    remote.put("Files/bad.csv", b"n,m\n1,2\n1,2,3\n")
    local = Mlv(tmp_path / "local")
    for name, path, rows in [("folder", "in/", [[1], [2]]), ("some", "in/a*", [[1]]), ("one", "n.parquet", [[7]])]:
        local.run("load", f"{remote.lake}/Files/{path}", "--into", name, env=remote.variables)
        assert_rows(local, f"dbo.{name}", rows)
    for name in ("absent.csv", "bad.csv"):
        url = f"{remote.lake}/Files/{name}"
        assert url in remote.run("load", url, "--into", "t", status=1).stderr


def test_a_view_of_files_follows_a_bucket(remote, tmp_path):
    local = Mlv(tmp_path / "local")
    create = """CREATE MATERIALIZED LAKE VIEW v USING OneLake_Files OPTIONS (format 'csv', header 'true', path '{}')
        TBLPROPERTIES (refresh_mode = 'MIRROR') AS SELECT n"""
    for n in (1, 2, 3):
        remote.put(f"Files/in/{n}.csv", f"n\n{n}\n".encode())
    remote.sql(create.format("Files/in/"))
    local.sql(create.format(f"{remote.lake}/Files/in/"), env=remote.variables)
    remote.cloud.delete(remote.bucket, "lake/Files/in/1.csv")
    # Of the same size, and perhaps in the same second.
    remote.put("Files/in/2.csv", b"n\n5\n")
    remote.put("Files/in/new/4.csv", b"n\n4\n")

    for mlv in (remote, local):
        runs = [mlv.json("refresh", env=remote.variables)["views"][0]["policy"] for _ in range(2)]
        assert runs == ["IncrementalRefresh", "NoRefresh"]
        assert_rows(mlv, "dbo.v", [[3], [4], [5]])


def test_rename_vacuum_and_drop(remote):
    remote.sql("""
        CREATE SCHEMA other; CREATE TABLE t (n INT) PARTITIONED BY (part STRING); CREATE TABLE t2 AS SELECT 9 AS n;
        INSERT INTO t VALUES (1, 'a'); INSERT OVERWRITE t VALUES (2, 'b');
        CREATE MATERIALIZED LAKE VIEW v AS SELECT n FROM t;
        ALTER MATERIALIZED LAKE VIEW v RENAME TO w; INSERT INTO t VALUES (3, 'b')""")
    assert remote.sizes("dbo.v") == {}
    assert remote.refresh("--incremental")["dbo.w"]["policy"] == "IncrementalRefresh"
    assert_rows(remote, "dbo.w", [[2], [3]])

    remote.sql(f"{NO_RETENTION_CHECK}; VACUUM t RETAIN 0 HOURS")
    assert [name.split("/")[0] for name in remote.sizes("dbo.t") if name.startswith("part=")] == ["part=b"] * 2
    assert_rows(remote, "dbo.t", [[2, "b"], [3, "b"]])

    assert remote.rows("SHOW SCHEMAS") == [["dbo"], ["other"]]
    remote.sql("DROP MATERIALIZED LAKE VIEW w PURGE; DROP TABLE t; DROP SCHEMA other")
    assert remote.sizes("dbo.t") == remote.sizes("dbo.w") == {}
    assert remote.rows("SHOW SCHEMAS") == [["dbo"]]
    assert_rows(remote, "dbo.t2", [[9]])

    remote.sql("UNDROP TABLE t")
    assert_rows(remote, "dbo.t", [[2, "b"], [3, "b"]])
    assert [name for name in remote.sizes() if "/dropped/" in name] == []


def test_a_project_is_applied_tried_in_dev_and_rolled_back(remote, tmp_path):
    project, env = Project(tmp_path / "shop"), remote.variables
    targets = f"[targets.prod]\nlake = '{remote.lake}'\n[targets.dev]\nlake = 'dev'\nreads_from = 'prod'"
    project.write("mlv.toml", f"default_target = 'prod'\n{targets}")
    project.declare(totals=TOTALS, orders=ORDERS, silver=SILVER, large=LARGE, counts=COUNTS)
    project.apply(env=env)
    remote.sql(ROWS)
    remote.refresh()
    before = read_views(remote)

    project.declare(large=LARGE.replace("10", "1"), counts=None)
    project.apply("--target", "dev", env=env)
    assert project.json("diff", "--target", "dev", "gold.totals", env=env)["views"][0]["rows_added"] == 1
    run = project.apply("--prune", env=env)
    assert_rows(remote, "gold.totals", [["a", 30], ["b", 5]])
    assert remote.sizes("gold.counts") == {}
    remote.run("rollback", run)
    assert read_views(remote) == before
    remote.run("verify")


def test_the_server_keeps_a_schedule(remote):
    remote.sql(SHOP + "CREATE SCHEDULE landed FOR '+gold.revenue' ON CHANGE QUIET 1 SECOND")
    server = Server(remote, "--poll", "0.5", tokens=TOKENS | remote.variables, folder=remote.local)
    try:
        remote.delta_table("bronze.orders").delete("id = 1")
        wait_for(lambda: remote.read_with_delta_rs("gold.revenue").to_pylist() == [{"revenue": 20}])
        assert server.sql("SELECT * FROM gold.revenue")["results"][0]["rows"] == [[20]]
        assert server.refresh()["status"] == "Completed"
        assert "gold.revenue" in server.nodes()
    finally:
        assert server.stop() == 0
    assert "schedule" in {run["trigger"] for run in remote.records("runs")}
