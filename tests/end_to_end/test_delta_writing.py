"""What we write, as delta-rs reads it and writes on to it."""

import fcntl
import json
import os
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from delta_tables import (
    WITH_FEED,
    WITH_VECTORS,
    actions,
    assert_rows,
    bag,
    commit_file,
    rows_in_delta_rs,
    write_commit,
)
from deltalake import write_deltalake


def changes_in_delta_rs(mlv, table, version):
    feed = pa.table(mlv.delta_table(table).load_cdf(starting_version=version, ending_version=version).read_all())
    return bag(row.values() for row in feed.select(["_change_type", "id", "v"]).to_pylist())


@pytest.mark.parametrize("layout", ["", "PARTITIONED BY (v)"])
@pytest.mark.parametrize("properties", [WITH_FEED, f"{WITH_FEED}, {WITH_VECTORS}"])
def test_change_data_feed(mlv, properties, layout):
    mlv.sql(f"""
        CREATE TABLE t {layout} TBLPROPERTIES ({properties}) AS
        SELECT * FROM VALUES (1, 'a'), (2, 'a'), (3, 'a'), (4, 'x y'), (5, NULL) AS t(id, v);
        DELETE FROM t WHERE id = 1;
        UPDATE t SET v = 'b' WHERE id = 2;
        MERGE INTO t USING (SELECT explode(array(4, 5, 6)) AS id) AS c ON t.id = c.id
        WHEN MATCHED AND c.id = 4 THEN DELETE WHEN MATCHED THEN UPDATE SET v = 'c'
        WHEN NOT MATCHED THEN INSERT (id, v) VALUES (c.id, 'x y');
        OPTIMIZE t;
        DELETE FROM t""")
    assert changes_in_delta_rs(mlv, "dbo.t", 1) == [["delete", 1, "a"]]
    assert changes_in_delta_rs(mlv, "dbo.t", 2) == [["update_postimage", 2, "b"], ["update_preimage", 2, "a"]]
    assert changes_in_delta_rs(mlv, "dbo.t", 3) == [
        ["delete", 4, "x y"],
        ["insert", 6, "x y"],
        ["update_postimage", 5, "c"],
        ["update_preimage", 5, None],
    ]
    assert changes_in_delta_rs(mlv, "dbo.t", mlv.delta_table("dbo.t").version()) == [
        ["delete", 2, "b"],
        ["delete", 3, "a"],
        ["delete", 5, "c"],
        ["delete", 6, "x y"],
    ]


@pytest.mark.parametrize("mode", ["--full", "--incremental"])
def test_change_data_feed_of_a_view_adds_up_to_its_rows(mlv, mode):
    mlv.sql(f"""
        CREATE TABLE t AS SELECT id, 'old' AS v FROM range(3);
        CREATE MATERIALIZED LAKE VIEW v TBLPROPERTIES ({WITH_FEED}) AS SELECT * FROM t;
        UPDATE t SET v = 'new' WHERE id = 1""")
    mlv.refresh(mode)
    rows = []
    for version in (0, 1):
        changes = changes_in_delta_rs(mlv, "dbo.v", version)
        for kind, *row in changes:
            if kind in ("delete", "update_preimage"):
                rows.remove(row)
        rows += [row for kind, *row in changes if kind in ("insert", "update_postimage")]
    assert bag(rows) == [[0, "old"], [1, "new"], [2, "old"]]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM t WHERE id = 15",
        "UPDATE t SET id = -1 WHERE id % 100 = 15",
        "MERGE INTO t USING (SELECT 15 AS id) AS c ON t.id = c.id WHEN MATCHED THEN UPDATE SET id = -1",
    ],
)
def test_only_the_touched_file_is_rewritten(mlv, statement):
    mlv.sql("CREATE TABLE t (id BIGINT)")
    mlv.sql("".join(f"INSERT INTO t SELECT id FROM range({n}, {n + 10});" for n in (0, 10, 20)))
    mlv.sql(statement)
    folder = mlv.folder("dbo.t")
    assert [file["path"] for file in actions(folder, "remove")] == [actions(folder, "add", 2)[0]["path"]]
    assert [row for row in rows_in_delta_rs(mlv, "dbo.t") if row != [-1]] == bag([n] for n in range(30) if n != 15)


def test_deletion_vectors_over_many_rows_and_files(mlv):
    mlv.sql(f"""
        CREATE TABLE t PARTITIONED BY (p) TBLPROPERTIES ({WITH_VECTORS}) AS SELECT id, id % 2 AS p FROM range(300000);
        DELETE FROM t WHERE id % 3 = 0 OR id BETWEEN 1000 AND 200000;
        DELETE FROM t WHERE p = 1 AND id % 1000 > 1""")
    assert len(list(mlv.folder("dbo.t").rglob("part-*.parquet"))) == 2
    kept = [n for n in range(300000) if n % 3 and not 1000 <= n <= 200000 and not (n % 2 and n % 1000 > 1)]
    assert sorted(mlv.read_with_delta_rs("dbo.t")["id"].to_pylist()) == kept
    assert mlv.rows("SELECT count(*), sum(id) FROM t") == [[len(kept), sum(kept)]]


@pytest.mark.parametrize("properties", ["a = 1", WITH_FEED])
def test_delta_rs_writes_between_our_commits(mlv, properties):
    mlv.sql(f"CREATE TABLE t (id BIGINT, v STRING, p STRING) PARTITIONED BY (p) TBLPROPERTIES ({properties})")
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t")
    expected = []
    for n in range(0, 8, 2):
        mlv.sql(f"INSERT INTO t VALUES ({n}, 'ours', 'x y')")
        theirs = pa.table({"id": [n + 1, -1], "v": ["theirs", "doomed"], "p": ["x y", "é=1:2"]})
        write_deltalake(mlv.folder("dbo.t"), theirs, mode="append")
        mlv.delta_table("dbo.t").update(predicate=f"id = {n}", updates={"v": "'by them'"})
        mlv.delta_table("dbo.t").optimize.compact()
        mlv.sql(f"UPDATE t SET v = 'by us' WHERE id = {n + 1}; DELETE FROM t WHERE id = -1")
        mlv.refresh()
        expected += [[n, "by them", "x y"], [n + 1, "by us", "x y"]]
    assert_rows(mlv, "dbo.t", expected)
    assert_rows(mlv, "dbo.v", expected)


@pytest.mark.parametrize("deed", ["append", "delete", "restore"])
def test_view_that_another_program_changed_is_rebuilt(mlv, deed):
    mlv.sql("CREATE TABLE t AS SELECT id FROM range(2); CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t")
    mlv.sql("INSERT INTO t VALUES (2); REFRESH MATERIALIZED LAKE VIEW v")
    view = mlv.delta_table("dbo.v")
    if deed == "append":
        write_deltalake(view, pa.table({"id": [9]}), mode="append")
    elif deed == "delete":
        view.delete("id = 1")
    else:
        view.restore(0)
    result = mlv.refresh()["dbo.v"]
    assert result["policy"] == "FullRefresh"
    assert "another program" in result["reason"]
    assert_rows(mlv, "dbo.v", [[0], [1], [2]])


def test_view_that_another_program_compacted_and_vacuumed_is_left_alone(mlv):
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT id FROM range(3)")
    assert mlv.delta_table("dbo.v").optimize.z_order(["id"])["numFilesRemoved"] == 1
    mlv.delta_table("dbo.v").vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)
    assert mlv.refresh()["dbo.v"]["policy"] == "NoRefresh"


def test_rules_that_another_writer_gave_a_table_are_kept(mlv):
    invariant = json.dumps({"expression": {"expression": "id < 100"}})
    schema = pa.schema(
        [pa.field("id", pa.int64(), metadata={"delta.invariants": invariant}), ("net price", pa.int64())]
    )
    write_deltalake(mlv.folder("dbo.t"), pa.table({"id": [1], "net price": [1]}, schema))
    mlv.delta_table("dbo.t").alter.add_constraint({"positive": "id > 0"})
    assert "the invariant on `id` (id < 100)" in mlv.sql("INSERT INTO t VALUES (100, 1)", status=1).stderr
    assert "constraint `positive`" in mlv.sql("UPDATE t SET id = 0", status=1).stderr
    mlv.sql("INSERT INTO t VALUES (2, 2)")
    assert_rows(mlv, "dbo.t", [[1, 1], [2, 2]])


def test_another_writers_generated_column_is_computed(mlv):
    mlv.sql("CREATE TABLE t AS SELECT id, id * 2 AS twice FROM range(3)")
    metadata = actions(mlv.folder("dbo.t"), "metaData")[0]
    schema = json.loads(metadata["schemaString"])
    schema["fields"][1]["metadata"] = {"delta.generationExpression": "id * 2"}
    protocol = {"minReaderVersion": 1, "minWriterVersion": 4}
    write_commit(
        mlv.folder("dbo.t"), 1, {"protocol": protocol}, {"metaData": metadata | {"schemaString": json.dumps(schema)}}
    )
    mlv.sql("DELETE FROM t WHERE id = 0; UPDATE t SET id = 5 WHERE id = 2; INSERT INTO t (id) VALUES (7)")
    assert_rows(mlv, "dbo.t", [[1, 2], [5, 10], [7, 14]])


@pytest.mark.parametrize("kind", ["TABLE", "MATERIALIZED LAKE VIEW"])
def test_cluster_by_sorts_rows_across_files(mlv, kind):
    mlv.sql(f"""
        CREATE {kind} t CLUSTER BY (k) TBLPROPERTIES (delta.targetFileSize = '100kb')
        AS SELECT id * 7919 % 50000 AS k, id FROM range(50000)""")
    folder = mlv.folder("dbo.t")
    files = [pq.read_table(folder / unquote(file["path"]))["k"].to_pylist() for file in actions(folder, "add")]
    assert len(files) > 2
    assert [k for file in files for k in file] == list(range(50000))
    assert "CLUSTER BY (k)" in mlv.rows(f"SHOW CREATE {kind} t")[0][0]


@pytest.mark.parametrize(
    ("clause", "rows"),
    [
        ("", 2**20),
        ("PARTITIONED BY (p)", 2**20),
        ("CLUSTER BY (k)", 2**20),
        ("TBLPROPERTIES (parquet.block.row.count.limit = 204800)", 204800),
    ],
)
def test_row_groups_of_a_view_suit_direct_lake(mlv, clause, rows):
    query = "SELECT id % 20000 AS k, CAST(id % 7 AS STRING) AS s, 1 AS p FROM range(2500000)"
    mlv.run("--threads=2", "--memory-limit=2GB", "sql", f"CREATE MATERIALIZED LAKE VIEW v {clause} AS {query}")
    (path,) = mlv.folder("dbo.v").rglob("*.parquet")
    group = pq.read_metadata(path).row_group(0)
    assert rows <= group.num_rows < rows * 1.2
    assert group.column(0).has_dictionary_page
    assert group.column(1).has_dictionary_page


def test_d3_d4_d5_statistics_that_every_reader_takes(mlv):
    mlv.sql("""
        CREATE TABLE t AS SELECT TIMESTAMP '2024-01-01 12:00:00.654321' AS at, CAST(x AS DOUBLE) AS x
        FROM VALUES ('1.0'), ('NaN'), ('Infinity'), ('-Infinity') AS t(x)""")
    stats = json.loads(actions(mlv.folder("dbo.t"), "add")[0]["stats"], parse_constant=pytest.fail)
    assert (stats["minValues"], stats["maxValues"]) == (
        {"at": "2024-01-01T12:00:00.654Z"},
        {"at": "2024-01-01T12:00:00.655Z"},
    )
    assert bag(mlv.rows("SELECT x FROM t WHERE x > 5")) == [["Infinity"], ["NaN"]]
    assert sorted(map(str, mlv.read_with_delta_rs("dbo.t")["x"].to_pylist())) == ["-inf", "1.0", "inf", "nan"]


def test_d12_null_partition(mlv):
    mlv.sql("CREATE TABLE t PARTITIONED BY (d) AS SELECT * FROM VALUES (1, NULL), (2, DATE '2024-01-01') AS t(id, d)")
    assert [row[0] for row in rows_in_delta_rs(mlv, "dbo.t")] == [1, 2]
    assert mlv.rows("SELECT id FROM t WHERE d IS NULL") == [[1]]
    mlv.sql("DELETE FROM t WHERE d IS NULL")
    assert mlv.rows("SELECT * FROM t") == [[2, "2024-01-01"]]
    assert [row[0] for row in rows_in_delta_rs(mlv, "dbo.t")] == [2]


def test_d13_d14_d18_vectors_through_deletes_a_checkpoint_and_a_replacement(mlv):
    properties = f"TBLPROPERTIES ({WITH_VECTORS}, delta.checkpointInterval = 2)"
    mlv.sql(f"CREATE TABLE t {properties} AS SELECT id FROM range(1, 5)")
    mlv.sql(f"CREATE MATERIALIZED LAKE VIEW v {properties} AS SELECT * FROM t")
    for doomed in (1, 2):
        mlv.sql(f"DELETE FROM t WHERE id = {doomed}")
        mlv.refresh("--incremental")
    for table in ("dbo.t", "dbo.v"):
        assert actions(mlv.folder(table), "remove")[0]["deletionVector"]["cardinality"] == 1
        for version in (0, 1):
            commit_file(mlv.folder(table), version).unlink()
        assert "deletionVectors" in mlv.delta_table(table).protocol().reader_features
        assert_rows(mlv, table, [[3], [4]])
    mlv.sql("INSERT INTO t VALUES (5)")
    assert mlv.refresh("--incremental")["dbo.v"]["policy"] == "IncrementalRefresh"
    assert_rows(mlv, "dbo.v", [[3], [4], [5]])

    mlv.sql("INSERT OVERWRITE t VALUES (9)")
    mlv.refresh("--full")
    assert_rows(mlv, "dbo.t", [[9]])
    assert_rows(mlv, "dbo.v", [[9]])


def test_d20_checkpoints_are_plain_encoded(mlv):
    mlv.sql("CREATE TABLE t (id INT, p STRING) PARTITIONED BY (p);" + "INSERT INTO t VALUES (1, 'a');" * 10)
    (path,) = mlv.folder("dbo.t").rglob("*.checkpoint.parquet")
    group = pq.read_metadata(path).row_group(0)
    assert {encoding for index in range(group.num_columns) for encoding in group.column(index).encodings} == {"PLAIN"}


def test_d21_timestamp_is_not_timestamp_ntz(mlv):
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT CAST('2024-01-01 12:00:00' AS TIMESTAMP) AS at")
    folder = mlv.folder("dbo.v")
    assert json.loads(actions(folder, "metaData")[0]["schemaString"])["fields"][0]["type"] == "timestamp"
    assert actions(folder, "protocol") == [{"minReaderVersion": 1, "minWriterVersion": 2}]
    assert pq.read_schema(next(folder.glob("*.parquet"))).field("at").type == pa.timestamp("us", "UTC")


def test_a_failed_creation_leaves_the_empty_folders_of_a_writer_at_work(mlv):
    failing = "CREATE TABLE t AS SELECT if(id > 0, raise_error('no'), id) AS id FROM range(2)"
    folders = [mlv.folder("dbo.t") / name for name in ("_staging-rival", "_delta_log", "day=1")]
    for folder in folders:
        folder.mkdir(parents=True)
    lock = os.open(folders[0], os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "USER_RAISED_EXCEPTION" in mlv.sql(failing, status=1).stderr
        assert all(folder.exists() for folder in folders)
    finally:
        os.close(lock)
    mlv.sql(failing, status=1)
    assert not mlv.folder("dbo.t").exists()
