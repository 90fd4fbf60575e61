"""The rarer things that other writers put in a Delta log, or ask of ours."""

import datetime
import json
import shutil
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import pytest
from delta_tables import WITH_FEED, WITH_VECTORS, actions, age, assert_rows, commit_file, versions, write_commit
from program import Mlv

PROTECTED_BEFORE = "delta.requireCheckpointProtectionBeforeVersion"


def rewrite_metadata(folder: Path, *other_actions: Any, **changes: Any) -> None:
    """Commits the first metadata again, with changes."""
    metadata = actions(folder, "metaData", 0)[0] | changes
    write_commit(folder, versions(folder)[-1] + 1, {"metaData": metadata}, *other_actions)


def checkpoint_actions(folder: Path, version: int, kind: str) -> list[Any]:
    rows = pq.read_table(folder / f"_delta_log/{version:020}.checkpoint.parquet")[kind].to_pylist()
    return [row for row in rows if row]


@pytest.mark.parametrize("mapping", ["none", "name"])
def test_user_defined_type_is_read_as_stored_and_kept(mlv: Mlv, mapping: str) -> None:
    mlv.sql("CREATE TABLE t AS SELECT 1 AS id, named_struct('x', 2) AS at, array(named_struct('x', 3)) AS path")
    folder = mlv.folder("dbo.t")
    schema = json.loads(actions(folder, "metaData")[0]["schemaString"])
    point = {"type": "udt", "class": "example.Point", "sqlType": schema["fields"][1]["type"]}
    schema["fields"][1]["type"] = schema["fields"][2]["type"]["elementType"] = point
    rewrite_metadata(folder, schemaString=json.dumps(schema))
    mlv.sql(f"""
        ALTER TABLE t SET TBLPROPERTIES (delta.checkpointInterval = 3, delta.columnMapping.mode = '{mapping}');
        INSERT INTO t VALUES (2, named_struct('x', 4), NULL);
        CREATE TABLE copied AS SELECT * FROM t""")
    assert mlv.rows("SELECT id, at.x, path[0].x FROM t ORDER BY id") == [[1, 2, 3], [2, 4, None]]
    for metadata in actions(folder, "metaData", 2) + checkpoint_actions(folder, 3, "metaData"):
        fields = json.loads(metadata["schemaString"])["fields"]
        assert fields[1]["type"] == fields[2]["type"]["elementType"] == point
        assert "mlv" not in metadata["schemaString"]
    assert "delta." not in actions(mlv.folder("dbo.copied"), "metaData")[0]["schemaString"]


def test_schema_of_absurd_depth_is_an_error(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t (id INT)")
    deep = '{"type":"array","elementType":' * 100_000 + '"long"' + "}" * 100_000
    rewrite_metadata(mlv.folder("dbo.t"), schemaString=f'{{"type":"struct","fields":[{{"name":"a","type":{deep}}}]}}')
    assert "the schema is malformed" in mlv.sql("SELECT * FROM t", status=1).stderr


def test_mapping_mode_counts_only_with_its_feature(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT 1 AS id")
    rewrite_metadata(mlv.folder("dbo.t"), configuration={"delta.columnMapping.mode": "name"})
    mlv.sql("INSERT INTO t VALUES (2); ALTER TABLE t SET TBLPROPERTIES (a = 'b')")
    assert_rows(mlv, "dbo.t", [[1], [2]])
    assert mlv.delta_table("dbo.t").protocol().min_reader_version == 1

    mlv.sql("CREATE TABLE u TBLPROPERTIES (delta.columnMapping.mode = 'name') AS SELECT 1 AS id")
    write_commit(mlv.folder("dbo.u"), 1, {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}})
    assert "its protocol lacks the feature" in mlv.sql("SELECT * FROM u", status=1).stderr


def test_uniform_is_refused_and_can_be_unset(mlv: Mlv) -> None:
    key = "delta.universalFormat.enabledFormats"
    assert "UniForm" in mlv.sql(f"CREATE TABLE t (id INT) TBLPROPERTIES ('{key}' = 'iceberg')", status=1).stderr
    mlv.sql("CREATE TABLE t (id INT)")
    rewrite_metadata(mlv.folder("dbo.t"), configuration={key: "iceberg"})
    mlv.sql(f"ALTER TABLE t UNSET TBLPROPERTIES ('{key}')")
    assert actions(mlv.folder("dbo.t"), "metaData")[0]["configuration"] == {}


@pytest.mark.parametrize("with_json", [True, False])
def test_checkpoint_has_statistics_as_a_struct(mlv: Mlv, with_json: bool) -> None:
    mlv.sql(f"""
        CREATE TABLE t (id INT, price DECIMAL(5,2), name STRING, tags ARRAY<INT>, day DATE) PARTITIONED BY (day)
        TBLPROPERTIES (delta.checkpoint.writeStatsAsStruct = true, delta.checkpoint.writeStatsAsJson = {with_json},
                       delta.checkpointInterval = 2, {WITH_VECTORS});
        INSERT INTO t SELECT id, id + 0.25, nullif(string(id), '3'), NULL, DATE '2024-05-17' FROM range(1, 10);
        DELETE FROM t WHERE id = 1""")
    folder = mlv.folder("dbo.t")
    (add,) = checkpoint_actions(folder, 2, "add")
    assert (add["stats"] is not None) == with_json
    assert add["partitionValues_parsed"] == {"day": datetime.date(2024, 5, 17)}
    statistics = add["stats_parsed"]
    assert (statistics["numRecords"], statistics["tightBounds"], statistics["nullCount"]["name"]) == (9, False, 1)
    assert statistics["minValues"] == {"id": 1, "price": Decimal("1.25"), "name": "1"}
    assert statistics["maxValues"] == {"id": 9, "price": Decimal("9.25"), "name": "9"}
    for path in (commit_file(folder, 0), commit_file(folder, 1), folder / "_delta_log/_mlv_checkpoint"):
        path.unlink()
    assert mlv.rows("SELECT count(*), min(id) FROM t") == [[8, 2]]
    assert sorted(mlv.read_with_delta_rs("dbo.t")["id"].to_pylist()) == list(range(2, 10))


def test_protected_part_of_the_log_goes_all_at_once(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t (id INT)")
    folder = mlv.folder("dbo.t")
    protocol = {"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": ["checkpointProtection"]}
    rewrite_metadata(
        folder, {"protocol": protocol}, configuration={PROTECTED_BEFORE: "4", "delta.checkpointInterval": "2"}
    )
    mlv.sql("INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)")
    age(folder, 40)
    mlv.sql("INSERT INTO t VALUES (4); INSERT INTO t VALUES (5)")
    assert versions(folder)[0] == 0
    for statement in (
        "RESTORE t TO VERSION AS OF 0",
        "CREATE OR REPLACE TABLE t TBLPROPERTIES (a = 1) AS SELECT 7 AS id",
    ):
        mlv.sql(statement)
        assert actions(folder, "metaData")[0]["configuration"][PROTECTED_BEFORE] == "4"
    age(folder, 40)
    mlv.sql("INSERT INTO t VALUES (8)")
    assert versions(folder)[0] == 4
    assert mlv.rows("SELECT * FROM t ORDER BY id") == [[7], [8]]


def test_empty_commit_has_no_actions_unless_it_may_have_lost_some(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT 1 AS id; CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t")
    folder = mlv.folder("dbo.t")
    commit_file(folder, 1).touch()
    mlv.sql("INSERT INTO t VALUES (2)")
    mlv.refresh()
    assert_rows(mlv, "dbo.t", [[1], [2]])
    assert_rows(mlv, "dbo.v", [[1], [2]])
    commit_file(folder, 2).write_text("")
    assert "2.json is empty, and the table has files" in mlv.sql("SELECT * FROM t", status=1).stderr
    commit_file(folder, 2).write_text("{}")
    assert mlv.rows("SELECT * FROM t") == [[1]]


def test_checkpoint_that_cannot_be_written_is_a_warning(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t (id INT) TBLPROPERTIES (delta.checkpointInterval = 1)")
    (mlv.folder("dbo.t") / f"_delta_log/{1:020}.checkpoint.parquet/obstacle").mkdir(parents=True)
    assert "checkpoint of dbo.t could not be written" in mlv.sql("INSERT INTO t VALUES (1)").stderr
    assert "checkpoint" not in mlv.sql("INSERT INTO t VALUES (2)").stderr
    assert mlv.rows("SELECT sum(id) FROM t") == [[3]]


def test_view_is_warned_of_when_it_passes_the_files_that_direct_lake_reads(mlv: Mlv) -> None:
    created = mlv.sql("""
        CREATE TABLE t AS SELECT id, 1 AS n FROM range(1000);
        CREATE MATERIALIZED LAKE VIEW v PARTITIONED BY (id) AS SELECT * FROM t;
        INSERT INTO t VALUES (1000, 1)""")
    assert "Direct Lake" not in created.stderr
    assert "dbo.v has 1,001 files" in mlv.run("refresh").stderr


def test_physical_names_of_a_table_without_mapping_do_not_count_when_it_is_turned_on(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT 1 AS id")
    folder = mlv.folder("dbo.t")
    schema = json.loads(actions(folder, "metaData")[0]["schemaString"])
    schema["fields"][0]["metadata"] = {"delta.columnMapping.id": 1, "delta.columnMapping.physicalName": "col-1"}
    rewrite_metadata(folder, schemaString=json.dumps(schema))
    mlv.sql("ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name')")
    assert mlv.rows("SELECT * FROM t") == [[1]]


@pytest.mark.parametrize(
    "declared",
    [
        "struct<z:char(3)>",
        "struct<z:char(3),a:string>",
        "struct<gone:map<char(2),decimal(5,2)>,a:string,z:char(3)>",
        "struct<a:string,renamed:char(3)>",
    ],
)
def test_lengths_find_their_fields_after_spark_has_changed_a_struct(mlv: Mlv, declared: str) -> None:
    mlv.sql("CREATE TABLE t AS SELECT named_struct('a', 'a', 'z', 'z') AS c")
    folder = mlv.folder("dbo.t")
    schema = json.loads(actions(folder, "metaData")[0]["schemaString"])
    schema["fields"][0]["metadata"] = {"__CHAR_VARCHAR_TYPE_STRING": declared}
    rewrite_metadata(folder, schemaString=json.dumps(schema))
    assert mlv.rows("SELECT c.a, c.z FROM t") == [["a", "z  "]]


def test_restore_brings_back_the_columns_of_liquid_clustering(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t (a INT) TBLPROPERTIES (delta.feature.domainMetadata = 'supported')")
    folder = mlv.folder("dbo.t")
    domain = {"domain": "delta.clustering", "configuration": '{"clusteringColumns":[["a"]]}', "removed": False}
    write_commit(folder, 1, {"domainMetadata": domain})
    mlv.sql("ALTER TABLE t ADD COLUMN b INT; ALTER TABLE t CLUSTER BY (b); RESTORE t VERSION AS OF 1")
    [restored] = actions(folder, "domainMetadata")
    assert json.loads(restored["configuration"])["clusteringColumns"] == [["a"]]


def test_feed_has_no_rows_for_a_merge_that_only_copied_them(mlv: Mlv) -> None:
    mlv.sql(f"CREATE TABLE t TBLPROPERTIES ({WITH_FEED}) AS SELECT 1 AS id")
    folder = mlv.folder("dbo.t")
    [file] = actions(folder, "add")
    shutil.copy(folder / file["path"], folder / "copy.parquet")
    metrics = {f"numTargetRows{verb}": "0" for verb in ["Inserted", "Updated", "Deleted"]}
    info = {"operation": "MERGE", "operationMetrics": metrics}
    write_commit(folder, 1, {"commitInfo": info}, {"remove": file}, {"add": file | {"path": "copy.parquet"}})
    assert mlv.rows("SELECT id, _change_type, _commit_version FROM table_changes('t', 0)") == [[1, "insert", 0]]


def test_feed_gives_the_rows_that_a_replacement_removed_only_with_their_own_values(mlv: Mlv) -> None:
    def replace(values: str, clause: str = "") -> str:
        return f"CREATE OR REPLACE TABLE t {clause} TBLPROPERTIES ({WITH_FEED}) AS SELECT {values};"

    mlv.sql(replace("1 AS n, 'x' AS p") + replace("1.7D AS n, 2 AS other, 'y' AS p"))
    assert mlv.rows("SELECT n, p FROM table_changes('t', 1) WHERE _change_type = 'delete'") == [[1, "x"]]
    mlv.sql(replace("5 AS n, 'z' AS p") + replace("5 AS n, 'z' AS p", "PARTITIONED BY (p)"))
    for version in [2, 3]:
        assert "changed between" in mlv.sql(f"SELECT * FROM table_changes('t', {version}, {version})", status=1).stderr


def test_list_of_columns_with_statistics_follows_renames_and_drops(mlv: Mlv) -> None:
    mlv.sql("""
        CREATE TABLE t (a INT, ab INT, b INT, s STRUCT<a: INT>)
        TBLPROPERTIES (delta.columnMapping.mode = 'name', delta.dataSkippingStatsColumns = 'A,ab, `b`,s.a');
        ALTER TABLE t RENAME COLUMN a TO `x y`; ALTER TABLE t DROP COLUMN b; ALTER TABLE t RENAME COLUMN s TO r""")
    [metadata] = actions(mlv.folder("dbo.t"), "metaData")
    assert metadata["configuration"]["delta.dataSkippingStatsColumns"] == "`x y`,ab,r.a"
