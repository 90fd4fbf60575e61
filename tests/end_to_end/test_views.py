"""What SQL test files cannot reach: the lake's folder, other processes, and signals."""

import json
import shutil
import signal
import time

import pytest
from program import TIMEOUT_SECONDS, Mlv

# `a_slow` takes for ever once `gate` has a row above 0. Its name sorts first, so it starts first.
GATED = """
CREATE TABLE gate AS SELECT 0 AS n;
CREATE MATERIALIZED LAKE VIEW a_slow AS
  SELECT max(a.n * b.n * c.n % 7) AS n FROM gate a, gate b, gate c;
CREATE MATERIALIZED LAKE VIEW below AS SELECT * FROM a_slow;
CREATE MATERIALIZED LAKE VIEW quick AS SELECT count(*) AS n FROM gate;
INSERT INTO gate SELECT id FROM range(1, 100000);
"""


@pytest.fixture
def chain(mlv):
    mlv.sql("""CREATE TABLE t AS SELECT 1 AS id;
               CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM lake.dbo.t;
               CREATE MATERIALIZED LAKE VIEW w AS SELECT id + 1 AS id FROM v""")
    return mlv


def policies(views):
    return {name: view["policy"] for name, view in views.items()}


def wait_for_commit(mlv, table, version):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (mlv.folder(table) / f"_delta_log/{version:020}.json").exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_unchanged_views_read_no_data(chain):
    for table in ["dbo.t", "dbo.v", "dbo.w"]:
        (file,) = chain.folder(table).glob("*.parquet")
        file.unlink()
    assert policies(chain.refresh()) == {"dbo.v": "NoRefresh", "dbo.w": "NoRefresh"}
    assert chain.refresh("--full", status=1)["dbo.v"]["status"] == "Failed"


def test_independent_views_run_at_once_and_an_interrupt_cancels_the_rest(mlv):
    mlv.sql(GATED)
    with mlv.start("refresh", "--full", "--format", "json") as process:
        try:
            wait_for_commit(mlv, "dbo.quick", 1)
            process.send_signal(signal.SIGINT)
            assert process.wait(TIMEOUT_SECONDS) == 1
            run = json.loads(process.stdout.read())
        finally:
            process.kill()

    statuses = [["a_slow", "Cancelled"], ["below", "Cancelled"], ["quick", "Completed"]]
    assert run["status"] == "Cancelled"
    assert (
        mlv.rows(f"SELECT MLVName, Status FROM sys_dq_metrics WHERE RunId = '{run['run_id']}' ORDER BY 1") == statuses
    )
    assert mlv.rows("SELECT * FROM a_slow, quick") == [[0, 100_000]]


def test_next_run_enters_a_killed_one_in_the_ledger(mlv):
    mlv.sql(GATED)
    with mlv.start("refresh", "--full") as process:
        try:
            wait_for_commit(mlv, "dbo.quick", 1)
        finally:
            process.kill()

    assert policies(mlv.refresh("quick")) == {"dbo.quick": "NoRefresh"}
    killed = mlv.records("runs")[1]
    assert (killed["status"], killed["refreshed"], killed["processed"]) == ("Failed", 1, 1)


def test_of_several_refreshes_at_once_one_commits(chain):
    chain.sql("INSERT INTO t VALUES (2)")
    processes = [chain.start("refresh") for _ in range(3)]
    for process in processes:
        _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
        assert process.returncode == 0, errors

    assert [chain.delta_table(view).version() for view in ["dbo.v", "dbo.w"]] == [1, 1]
    assert chain.rows("SELECT * FROM w ORDER BY id") == [[2], [3]]
    assert len(chain.records("runs")) == 2 + 3


def test_copy_of_a_lake_is_whole_and_apart(chain, tmp_path):
    copy = Mlv(shutil.copytree(chain.lake, tmp_path / "Other.Lakehouse"))
    assert policies(copy.refresh()) == {"dbo.v": "NoRefresh", "dbo.w": "NoRefresh"}
    copy.sql("INSERT INTO other.dbo.t VALUES (2)")
    copy.refresh()
    assert (copy.rows("SELECT count(*) FROM w"), chain.rows("SELECT count(*) FROM w")) == ([[2]], [[1]])


def test_setting_names_the_lake(chain):
    (chain.lake / "Files/_mlv/lake.json").write_text('{"name": "Sales"}')
    assert chain.rows("SELECT * FROM workspace.sales.dbo.w") == [[2]]
    assert chain.refresh("--full")["dbo.v"]["status"] == "Completed"
    assert "this lake is `Sales`" in chain.sql("SELECT * FROM other.dbo.w", status=1).stderr


def test_show_create_gives_a_statement_that_makes_the_same_view(mlv):
    mlv.sql("""CREATE TABLE t AS SELECT 1 AS id, 'a' AS `the-kind`;
               CREATE MATERIALIZED LAKE VIEW `my view` (CONSTRAINT `a b` CHECK (id /* key */ > 0) ON MISMATCH DROP)
               (REFRESH_HINT k UNIQUE (id)) PARTITIONED BY (`the-kind`) COMMENT "it's \\\\ odd" TBLPROPERTIES (a.b = 1)
               AS SELECT * -- all
               FROM t""")
    ((statement,),) = mlv.rows("SHOW CREATE MATERIALIZED LAKE VIEW `my view`")
    before = mlv.delta_table("dbo.my view").metadata()
    mlv.sql(f"DROP MATERIALIZED LAKE VIEW `my view`; {statement}")
    after = mlv.delta_table("dbo.my view").metadata()

    assert after.id != before.id
    assert (after.description, after.partition_columns) == ("it's \\ odd", ["the-kind"])
    assert after.configuration == before.configuration


def test_describe_shows_type_details_and_history(chain):
    chain.refresh("v", "--full")
    details = {row[0]: row[1] for row in chain.rows("DESCRIBE EXTENDED v")}
    assert (details["id"], details["Type"]) == ("int", "MATERIALIZED_LAKE_VIEW")
    assert details["Location"] == str(chain.folder("dbo.v"))
    assert "Type: MATERIALIZED_LAKE_VIEW" in chain.rows("SHOW TABLE EXTENDED LIKE 'v'")[0][3]

    (detail,) = chain.records("sql", "DESCRIBE DETAIL v")
    assert (detail["id"], detail["numFiles"]) == (chain.delta_table("dbo.v").metadata().id, 1)
    history = chain.records("sql", "DESCRIBE HISTORY v")
    assert [(row["version"], row["operation"]) for row in history] == [
        (1, "REFRESH"),
        (0, "CREATE MATERIALIZED LAKE VIEW"),
    ]
    assert len(chain.rows("DESCRIBE HISTORY v LIMIT 1")) == 1


def test_timestamp_of_a_commit_gives_its_version(chain):
    chain.sql("INSERT INTO t VALUES (2)")
    instants = [row["timestamp"] for row in chain.records("sql", "DESCRIBE HISTORY t")]
    assert [chain.rows(f"SELECT count(*) FROM t TIMESTAMP AS OF '{at}'") for at in instants] == [[[2]], [[1]]]


def test_view_that_reads_the_date_is_stale_on_the_next_day(mlv):
    # The zone is one where it is about noon, so that the date does not change during the test.
    mlv.sql(f"""SET TIME ZONE '{12 - time.gmtime().tm_hour:+03}:00';
                CREATE MATERIALIZED LAKE VIEW today AS SELECT current_date AS day""")
    assert policies(mlv.refresh()) == {"dbo.today": "NoRefresh"}

    (file,) = (mlv.folder("dbo.today") / "_mlv").iterdir()
    record = json.loads(file.read_text())
    file.write_text(json.dumps(record | {"clock": record["clock"] - 24 * 3600 * 10**6}))
    assert "date" in mlv.json("explain", "today")["reason"]
    assert policies(mlv.refresh()) != {"dbo.today": "NoRefresh"}
    assert policies(mlv.refresh()) == {"dbo.today": "NoRefresh"}


def test_view_without_its_record_is_rebuilt(chain):
    shutil.rmtree(chain.folder("dbo.w") / "_mlv")
    views = chain.refresh()
    assert policies(views) == {"dbo.v": "NoRefresh", "dbo.w": "FullRefresh"}
    assert "record" in views["dbo.w"]["reason"]


def test_view_that_another_program_changed_is_rebuilt(chain):
    chain.delta_table("dbo.w").delete()
    assert "another program" in chain.refresh()["dbo.w"]["reason"]
    assert chain.rows("SELECT * FROM w") == [[2]]


def test_view_of_a_newer_format_is_readable_and_left_alone(chain):
    chain.delta_table("dbo.w").alter.set_table_properties({"mlv.format": "3"}, raise_if_not_exists=False)
    views = chain.refresh("--full", status=1)
    assert (views["dbo.v"]["status"], views["dbo.w"]["error"]["code"]) == ("Completed", "MLV_NEWER_FORMAT")
    assert chain.rows("SELECT * FROM w") == [[2]]
    replaced = chain.sql("CREATE OR REPLACE MATERIALIZED LAKE VIEW w AS SELECT 1 AS a", status=1)
    assert "MLV_NEWER_FORMAT" in replaced.stderr


def test_damaged_table_stops_only_what_reads_it(chain):
    chain.sql("CREATE MATERIALIZED LAKE VIEW apart AS SELECT 1 AS a")
    (chain.folder("dbo.t") / f"_delta_log/{1:020}.json").write_text('{"add": {"pa')
    views = chain.refresh("--full", status=1)
    assert [views[f"dbo.{name}"]["status"] for name in ["v", "w", "apart"]] == ["Failed", "Skipped", "Completed"]
    assert views["dbo.v"]["error"]["code"] == "DELTA_INVALID_LOG"


def test_failed_create_leaves_no_files(chain):
    before = set(chain.folder("dbo.v").rglob("*"))
    for name in ["v", "new"]:
        create = f"CREATE OR REPLACE MATERIALIZED LAKE VIEW {name} (CONSTRAINT k CHECK (id > 0))"
        chain.sql(f"{create} AS SELECT id FROM range(200000)", status=1)
    assert set(chain.folder("dbo.v").rglob("*")) == before
    assert not chain.folder("dbo.new").exists()
