"""Incremental refresh across processes and beside other writers; explain and verify. I13 and so on are known faults."""

import json
import shutil
import signal
import time

import pyarrow as pa
import pytest
from delta_tables import NO_RETENTION_CHECK, WITH_VECTORS, actions, assert_rows, files_under, versions, write_commit
from deltalake import write_deltalake
from program import TIMEOUT_SECONDS, Mlv
from pyarrow import parquet
from test_delta_survival import run_with_fault

KEEPS_STATE = "TBLPROPERTIES (mlv.refresh = 'incremental')"


@pytest.fixture(params=["false", "true"], ids=["rewrites", "vectors"])
def defaults(request):
    return f"SET spark.databricks.delta.properties.defaults.enableDeletionVectors = {request.param};"


def increment(mlv, name="dbo.v"):
    view = mlv.refresh("--incremental")[name]
    assert view["policy"] == "IncrementalRefresh"
    return view


def edit_record(mlv, edit):
    file = max((mlv.folder("dbo.v") / "_mlv").glob("*.json"))
    record = json.loads(file.read_text())
    edit(record)
    file.write_text(json.dumps(record))


def alter_in_place(mlv, table, column, values):
    """Replaces a column in the table's one file, of which the log knows nothing."""
    [file] = mlv.folder(table).glob("*.parquet")
    rows = parquet.read_table(file)
    position = rows.column_names.index(column)
    parquet.write_table(rows.set_column(position, column, pa.array(values, rows.schema[position].type)), file)


@pytest.mark.parametrize("feed", ["false", "true"])
def test_changes_by_delta_rs(mlv, feed):
    folder = mlv.folder("dbo.t")
    write_deltalake(
        folder, pa.table({"id": [1, 2, 3], "g": [1, 1, 2]}), configuration={"delta.enableChangeDataFeed": feed}
    )
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT g, sum(id) AS total FROM t GROUP BY g")

    def merge():
        merger = mlv.delta_table("dbo.t").merge(pa.table({"id": [2, 9], "g": [5, 5]}), "t.id = s.id", "s", "t")
        merger.when_matched_update_all().when_not_matched_insert_all().execute()

    def widen():
        write_deltalake(folder, pa.table({"id": [8], "g": [8], "new": ["x"]}), mode="append", schema_mode="merge")
        mlv.delta_table("dbo.t").optimize.compact()

    for change, expected in [
        (lambda: write_deltalake(folder, pa.table({"id": [4], "g": [2]}), mode="append"), [[1, 3], [2, 7]]),
        (lambda: mlv.delta_table("dbo.t").update({"g": "2"}, predicate="id = 1"), [[1, 2], [2, 8]]),
        (lambda: mlv.delta_table("dbo.t").delete("id = 3"), [[1, 2], [2, 5]]),
        (merge, [[2, 5], [5, 11]]),
        (lambda: write_deltalake(folder, pa.table({"id": [7], "g": [7]}), mode="overwrite"), [[7, 7]]),
        (lambda: mlv.delta_table("dbo.t").restore(1), [[1, 3], [2, 7]]),
        (widen, [[1, 3], [2, 7], [8, 8]]),
    ]:
        change()
        increment(mlv)
        assert_rows(mlv, "dbo.v", expected)


@pytest.mark.parametrize("properties", ["", KEEPS_STATE])
def test_i13_of_refreshes_that_race_one_applies_the_change(mlv, defaults, properties):
    mlv.sql(
        f"{defaults} CREATE TABLE t AS SELECT 1 AS v; "
        f"CREATE MATERIALIZED LAKE VIEW v {properties} AS SELECT sum(v) s FROM t"
    )
    for total in (3, 5, 7):
        mlv.sql("INSERT INTO t VALUES (2)")
        rivals = [mlv.start("refresh", "--incremental", "--format=json") for _ in range(3)]
        views = [json.loads(rival.communicate(timeout=TIMEOUT_SECONDS)[0])["views"][0] for rival in rivals]
        assert [view["error"] for view in views] == [None] * 3
        assert sorted(view["policy"] for view in views) == ["IncrementalRefresh", "NoRefresh", "NoRefresh"]
        assert_rows(mlv, "dbo.v", [[total]])


def test_i14_a_mapped_source_drops_a_column(mlv, defaults):
    mlv.sql(f"""{defaults}
        CREATE TABLE t TBLPROPERTIES (delta.columnMapping.mode = 'name') AS SELECT 1 AS a, 2 AS b, 3 AS c;
        CREATE MATERIALIZED LAKE VIEW v AS SELECT a, c FROM t""")
    [metadata] = actions(mlv.folder("dbo.t"), "metaData", 0)
    schema = json.loads(metadata["schemaString"])
    del schema["fields"][1]
    write_commit(mlv.folder("dbo.t"), 1, {"metaData": metadata | {"schemaString": json.dumps(schema)}})
    mlv.sql("INSERT INTO t VALUES (4, 6)")
    increment(mlv)
    assert_rows(mlv, "dbo.v", [[1, 3], [4, 6]])


def test_i17_each_process_goes_on_where_the_last_stopped(mlv, defaults):
    mlv.sql(f"{defaults} CREATE TABLE t AS SELECT 1 AS v; CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t")
    for last in (2, 3, 4):
        mlv.sql(f"INSERT INTO t VALUES ({last})")
        assert increment(mlv)["rows_processed"] == 1
        assert_rows(mlv, "dbo.v", [[value] for value in range(1, last + 1)])


@pytest.mark.parametrize(
    ("key", "value", "reason"), [("format", 0, "another format"), ("engineVersion", "0", "another version")]
)
def test_i18_state_of_another_version_means_one_explained_rebuild(mlv, key, value, reason):
    mlv.sql(
        "CREATE TABLE t AS SELECT 1 AS v; CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t; INSERT INTO t VALUES (2)"
    )
    edit_record(mlv, lambda record: record.update({key: value}))
    view = mlv.refresh()["dbo.v"]
    assert (view["policy"], reason in view["reason"]) == ("FullRefresh", True)
    mlv.sql("INSERT INTO t VALUES (3)")
    increment(mlv)
    assert_rows(mlv, "dbo.v", [[1], [2], [3]])


def test_i20_a_kill_between_any_two_writes_loses_no_change(mlv, defaults, tmp_path):
    mlv.sql(f"""{defaults} CREATE TABLE t AS SELECT 1 AS v;
        CREATE MATERIALIZED LAKE VIEW v {KEEPS_STATE} AS SELECT avg(v) AS mean FROM t; INSERT INTO t VALUES (3)""")
    run_with_fault(Mlv(shutil.copytree(mlv.lake, tmp_path / "traced/lake")), ["refresh"], trace=tmp_path / "trace")
    steps = [number for number, line in enumerate((tmp_path / "trace").read_text().splitlines()) if "/dbo/v" in line]
    assert len(steps) > 10
    for step in steps:
        copy = Mlv(shutil.copytree(mlv.lake, tmp_path / f"{step}/lake"))
        assert run_with_fault(copy, ["refresh"], kind="kill", step=step).returncode == -signal.SIGKILL
        assert copy.rows("INSERT INTO t VALUES (8); REFRESH MATERIALIZED LAKE VIEW v; SELECT * FROM v") == [[4.0]]


def test_i25_rows_that_arrive_during_a_refresh_are_added_once(mlv, defaults):
    # The first view takes a while, and the second waits for it with its source already pinned.
    mlv.sql(f"""{defaults} CREATE TABLE t AS SELECT 1 AS v;
        CREATE MATERIALIZED LAKE VIEW slow AS SELECT v FROM t, range(20000000) WHERE xxhash64(id, v) = 0;
        CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t UNION ALL SELECT * FROM slow; INSERT INTO t VALUES (2)""")
    refresh = mlv.start("refresh", "--incremental")
    while refresh.poll() is None and not list(mlv.folder("dbo.slow").glob("_staging-*")):
        time.sleep(0.002)
    refresh.send_signal(signal.SIGSTOP)
    mlv.sql("INSERT INTO t VALUES (3)")
    refresh.send_signal(signal.SIGCONT)
    refresh.communicate(timeout=TIMEOUT_SECONDS)
    assert mlv.rows("SELECT * FROM v ORDER BY 1") == [[1], [2]]
    assert increment(mlv)["rows_processed"] == 1
    assert_rows(mlv, "dbo.v", [[1], [2], [3]])


def test_a_view_of_the_date_is_incremental_until_the_date_moves(mlv):
    # In this zone it is now around noon.
    zone = f"{12 - time.gmtime().tm_hour:+03}:00"
    mlv.sql(f"""SET spark.sql.session.timeZone = {zone}; CREATE TABLE t AS SELECT DATE '2001-01-01' AS day;
        CREATE MATERIALIZED LAKE VIEW v AS SELECT day < current_date AS past FROM t; INSERT INTO t SELECT * FROM t""")
    increment(mlv)
    assert mlv.refresh()["dbo.v"]["policy"] == "NoRefresh"
    edit_record(mlv, lambda record: record.update(clock=record["clock"] - 86_400_000_000))
    view = mlv.refresh()["dbo.v"]
    assert (view["policy"], view["reason"]) == ("FullRefresh", "it reads the current date, which has moved")


def test_a_change_that_alters_no_row_writes_no_data(mlv):
    mlv.sql("""CREATE TABLE t AS SELECT 1 AS a, 1 AS b; CREATE MATERIALIZED LAKE VIEW v AS SELECT a FROM t;
        CREATE MATERIALIZED LAKE VIEW w AS SELECT * FROM v; UPDATE t SET b = 2""")
    assert [view["policy"] for view in mlv.refresh().values()] == ["IncrementalRefresh", "NoRefresh"]
    assert len(list(mlv.folder("dbo.v").glob("*.parquet"))) == 1
    assert actions(mlv.folder("dbo.v"), "add", 1) == []
    assert [view["policy"] for view in mlv.refresh().values()] == ["NoRefresh", "NoRefresh"]


def test_a_row_that_should_go_and_is_not_there_commits_nothing_or_rebuilds_loudly(mlv):
    mlv.sql("CREATE TABLE t AS SELECT * FROM range(3); CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t")
    alter_in_place(mlv, "dbo.v", "id", [0, 0, 2])
    mlv.sql("UPDATE t SET id = 5 WHERE id = 1")
    before = files_under(mlv.folder("dbo.v"))
    assert mlv.refresh("--incremental", status=1)["dbo.v"]["error"]["code"] == "MLV_NOT_INCREMENTAL"
    assert files_under(mlv.folder("dbo.v")) == before
    assert "warning: dbo.v needed a rebuild" in mlv.run("refresh").stderr
    assert_rows(mlv, "dbo.v", [[0], [2], [5]])


def test_a_source_vacuumed_by_another_program_means_an_explained_rebuild(mlv):
    mlv.sql("CREATE TABLE t AS SELECT * FROM range(3); CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t")
    mlv.sql(f"DELETE FROM t WHERE id = 0; {NO_RETENTION_CHECK}; VACUUM t RETAIN 0 HOURS")
    assert mlv.json("explain", "v")["policy"] == "IncrementalRefresh"
    mlv.delta_table("dbo.t").vacuum(0, dry_run=False, enforce_retention_duration=False)
    view = mlv.refresh()["dbo.v"]
    assert (view["policy"], "VACUUM" in view["reason"]) == ("FullRefresh", True)
    assert_rows(mlv, "dbo.v", [[1], [2]])


@pytest.mark.parametrize(
    "query",
    [
        "SELECT f.id, d.n FROM facts f JOIN big d ON d.id = f.id",
        "SELECT f.id, d.n + e.n AS n FROM facts f LEFT JOIN big d ON d.id = f.id LEFT JOIN big e ON e.id = f.other",
        "SELECT id, (SELECT sum(n) FROM big WHERE big.id = facts.id) AS n FROM facts",
        "SELECT id FROM facts WHERE EXISTS (SELECT 1 FROM big WHERE big.id = facts.id AND n > 0)",
    ],
)
def test_files_between_the_changed_keys_are_not_read(mlv, query):
    parts = (f"INSERT INTO big SELECT id, 1 FROM range({start}, {start + 100_000});" for start in (0, 100_000, 200_000))
    mlv.sql(f"""CREATE TABLE big (id BIGINT, n INT); {"".join(parts)}
        CREATE TABLE facts (id BIGINT, other BIGINT);
        CREATE MATERIALIZED LAKE VIEW v AS {query};
        INSERT INTO facts SELECT id, id + 1 FROM range(300) UNION ALL SELECT id, id - 1 FROM range(299000, 299300)""")
    [middle] = (
        file for file in mlv.folder("dbo.big").glob("*.parquet") if parquet.read_table(file)["id"][0].as_py() == 100_000
    )
    hidden = middle.rename(middle.with_suffix(".hidden"))
    assert increment(mlv)["rows_inserted"] == 600
    hidden.rename(middle)
    mlv.run("verify")


def test_partial_results_are_replaced_and_may_be_deleted(mlv):
    mlv.sql(f"CREATE TABLE t AS SELECT 1 AS v; CREATE MATERIALIZED LAKE VIEW v {KEEPS_STATE} AS SELECT sum(v) s FROM t")
    states = mlv.folder("dbo.v") / "_mlv_state"
    mlv.sql("INSERT INTO t VALUES (2)")
    increment(mlv)
    assert len(list(states.iterdir())) == 1
    shutil.rmtree(states)
    mlv.sql("INSERT INTO t VALUES (3)")
    increment(mlv)
    assert_rows(mlv, "dbo.v", [[6]])


def test_rewriting_many_rows_for_few_suggests_deletion_vectors(mlv):
    mlv.sql(f"""CREATE TABLE t TBLPROPERTIES ({WITH_VECTORS}) AS SELECT id, id AS twin FROM range(1200000);
        CREATE MATERIALIZED LAKE VIEW v TBLPROPERTIES (delta.enableDeletionVectors = false) AS SELECT * FROM t;
        DELETE FROM t WHERE id = 5""")
    advice = mlv.run("refresh").stderr
    mlv.sql(advice[advice.index("ALTER TABLE") :].splitlines()[0] + "; UPDATE t SET twin = 0 WHERE id IN (6, 1100000)")
    assert "warning" not in mlv.run("refresh").stderr
    assert all("deletionVector" in add for add in actions(mlv.folder("dbo.v"), "add", 3) if add["size"] > 10_000)
    mlv.run("verify")


def test_explain_gives_the_policy_the_pending_changes_and_the_sql_and_changes_nothing(mlv):
    mlv.sql("""CREATE TABLE a AS SELECT 1 AS k; CREATE TABLE b AS SELECT 1 AS k, 2 AS x;
        CREATE MATERIALIZED LAKE VIEW v AS
        SELECT k, x FROM a LEFT JOIN (SELECT k, max(x) x FROM b GROUP BY k) USING (k);
        INSERT INTO b VALUES (1, 3), (2, 4)""")
    explanation = mlv.json("explain", "v", "--sql")
    assert (explanation["policy"], explanation["reason"]) == ("IncrementalRefresh", "dbo.b gained 2 rows")
    assert [source["description"] for source in explanation["sources"]] == ["unchanged", "gained 2 rows"]
    assert "SEMI JOIN" in explanation["sql"]
    assert versions(mlv.folder("dbo.v")) == [0]


def test_verify_follows_a_source_that_was_compacted_and_vacuumed(mlv):
    mlv.sql("CREATE TABLE t AS SELECT 1 AS n; INSERT INTO t VALUES (2); CREATE MATERIALIZED LAKE VIEW v AS TABLE t")
    source = mlv.delta_table("dbo.t")
    source.optimize.compact()
    assert len(source.vacuum(0, dry_run=False, enforce_retention_duration=False)) == 2
    assert mlv.json("verify")["views"][0]["result"] == "Equal"
    mlv.sql("INSERT INTO t VALUES (3)")
    assert "no longer has the files of version 1" in str(mlv.json("verify", status=1))


def test_verify_compares_at_the_recorded_versions_and_shows_the_rows_that_differ(mlv):
    mlv.sql("""CREATE TABLE t AS SELECT id, id / 3 AS third FROM range(1, 4);
        CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t; CREATE MATERIALIZED LAKE VIEW dice AS SELECT rand() AS r;
        DELETE FROM t""")
    assert [view["result"] for view in mlv.json("verify")["views"]] == ["Skipped", "Equal"]
    alter_in_place(mlv, "dbo.v", "third", [1 / 3 + 1e-14, 0.5, 1.0])
    [view] = mlv.json("verify", "v", status=1)["views"]
    assert (view["result"], view["rows_missing"], view["rows_extra"]) == ("Different", 1, 1)
    assert (view["missing"], view["extra"]) == ([{"id": "2", "third": str(2 / 3)}], [{"id": "2", "third": "0.5"}])
    assert ["extra", "2", "0.5"] in [line.split() for line in mlv.run("verify", status=1).stdout.splitlines()]
    mlv.sql("DROP TABLE t; CREATE TABLE t (id BIGINT, third DOUBLE)")
    assert mlv.json("verify", "v", status=1)["views"][0]["result"] == "Failed"
