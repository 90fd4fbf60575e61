"""Tables that Spark, Databricks and delta-rs wrote."""

import datetime
import json
import shutil
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from delta_tables import (
    actions,
    assert_rows,
    bag,
    commit_file,
    copy_foreign_tables,
    rows_in_delta_rs,
    write_commit,
)
from deltalake import DeltaTable, write_deltalake
from program import Mlv


@pytest.fixture(scope="module")
def foreign(shared, tmp_path_factory):
    mlv = Mlv(tmp_path_factory.mktemp("foreign") / "lake")
    return mlv, copy_foreign_tables(shared, mlv)


def test_every_table_has_its_expected_version_and_rows(foreign):
    mlv, tables = foreign
    readable = {name: line for name, line in tables.items() if line["row_count"] != "refuse"}
    script = "".join(f"SELECT count(*) FROM {name}; DESCRIBE HISTORY {name} LIMIT 1;" for name in readable)
    answers = [json.loads(line)["rows"][0][0] for line in mlv.run("--format=json", "sql", script).stdout.splitlines()]
    assert len(readable) == 43
    assert dict(zip(readable, zip(answers[::2], answers[1::2], strict=True), strict=True)) == {
        name: (int(line["row_count"]), int(line["latest_version"])) for name, line in readable.items()
    }


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("deltalog_invalid_protocol_version", "reader version 99"),
        ("simple_table_features", "reader version 5"),
        ("versions_not_contiguous", "00000000000000000001.json is missing"),
        ("deltalog_state_reconstruction_without_metadata", "no metaData action"),
        ("deltalog_state_reconstruction_without_protocol", "no protocol action"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(foreign, table, words):
    assert words in foreign[0].sql(f"SELECT * FROM {table}", status=1).stderr


def test_cells_are_those_that_delta_rs_reads(foreign):
    """It reads each table and our copy of it, so no value has to be spelled as text. It refuses preview features."""
    mlv, tables = foreign
    names = [
        name
        for name, line in tables.items()
        if "delta-rs+" in line["established_by"] and "-preview" not in line["features"]
    ]
    for name in names:
        mode = "name" if "names-with-spaces" in tables[name]["features"] else "none"
        mlv.sql(f"CREATE TABLE {name}_copy TBLPROPERTIES (delta.columnMapping.mode = '{mode}') AS SELECT * FROM {name}")
    assert len(names) == 38
    for name in names:
        assert repr(rows_in_delta_rs(mlv, f"{name}_copy")) == repr(rows_in_delta_rs(mlv, name)), name


def test_the_variants_that_spark_wrote_are_read(foreign):
    query = "SELECT DISTINCT v:key::int = id, array_of_variants[2]:key::int = id FROM spark_variant_checkpoint"
    assert foreign[0].rows(query) == [[True, True]]


def test_widened_types_keep_their_values(foreign):
    mlv = foreign[0]
    for table in ("type_widening", "type_widening_nested"):
        columns = mlv.json("sql", f"SELECT * FROM {table}")["columns"]
        widened = ", ".join(f"CAST({column['name']} AS {column['type']})" for column in columns)
        (old_row,) = mlv.rows(f"SELECT {widened} FROM {table} VERSION AS OF 0")
        assert old_row in mlv.rows(f"SELECT * FROM {table}")


def test_time_travel(foreign):
    mlv = foreign[0]
    counts = ", ".join(f"(SELECT count(*) FROM cdf_table_with_dv VERSION AS OF {version})" for version in range(7))
    assert mlv.rows(f"SELECT {counts}") == [[10, 8, 10, 6, 8, 9, 10]]
    assert len(mlv.rows("SELECT * FROM time_travel_schema_changes_b VERSION AS OF 0")[0]) == 1

    # The files were copied a moment ago, so only the in-commit timestamp can lead to version 1.
    millis = actions(mlv.folder("dbo.cdc_ict_table"), "commitInfo", 1)[0]["inCommitTimestamp"]
    time = datetime.datetime.fromtimestamp(millis / 1000, datetime.UTC).isoformat()
    assert bag(mlv.rows(f"SELECT * FROM cdc_ict_table TIMESTAMP AS OF '{time}'")) == bag(
        mlv.rows("SELECT * FROM cdc_ict_table VERSION AS OF 1")
    )


def test_unknown_reader_feature_is_named(mlv):
    mlv.sql("CREATE TABLE t (id INT)")
    features = {"readerFeatures": ["telepathy"], "writerFeatures": ["telepathy"]}
    write_commit(mlv.folder("dbo.t"), 1, {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7} | features})
    assert "reader feature `telepathy`" in mlv.sql("SELECT * FROM t", status=1).stderr


def test_files_are_pruned_by_partition_and_by_statistics(mlv):
    folder = mlv.folder("dbo.t")
    for start, part in ((0, "a"), (10, "a"), (20, "b")):
        rows = pa.table({"id": range(start, start + 10), "p": [part] * 10})
        write_deltalake(folder, rows, mode="append", partition_by=["p"])
    (folder / actions(folder, "add", 1)[0]["path"]).unlink()
    for condition, count in (("p = 'b'", 10), ("id < 10", 10), ("id IN (9, 20)", 2), ("id IS NULL", 0)):
        assert mlv.rows(f"SELECT count(*) FROM t WHERE {condition}") == [[count]]
    mlv.sql("SELECT count(*) FROM t WHERE id <= 10", status=1)


@pytest.mark.parametrize(
    ("footer", "int96", "moved"),
    [
        ({"version": "3.5.1", "legacyDateTime": ""}, False, (True, True)),
        ({"version": "3.5.1", "legacyDateTime": ""}, True, (True, False)),
        ({"version": "3.5.1", "legacyINT96": ""}, True, (False, True)),
        ({"version": "2.4.8"}, True, (True, True)),
        ({"version": "3.5.1"}, True, (False, False)),
    ],
)
def test_early_days_in_sparks_legacy_calendar(mlv, footer, int96, moved):
    """The Julian 1000-01-01 is the Gregorian 1000-01-06."""
    mlv.sql("CREATE TABLE t AS SELECT 0 AS id, array(DATE '1000-01-06') AS days, TIMESTAMP '1000-01-06 12:00' AS at")
    stored = datetime.datetime(1000, 1, 6, 12, tzinfo=datetime.UTC)
    rows = pa.table({"id": pa.array([1], pa.int32()), "days": [[stored.date()]], "at": [stored]})
    path = mlv.folder("dbo.t") / "old.parquet"
    rows = rows.replace_schema_metadata({f"org.apache.spark.{key}": value for key, value in footer.items()})
    pq.write_table(rows, path, use_deprecated_int96_timestamps=int96)
    write_commit(path.parent, 1, {"add": {"path": path.name, "size": path.stat().st_size}})
    day, at = ("1000-01-01" if is_moved else "1000-01-06" for is_moved in moved)
    assert bag(mlv.rows("SELECT * FROM t")) == [
        [0, "[1000-01-06]", "1000-01-06 12:00:00"],
        [1, f"[{day}]", f"{at} 12:00:00"],
    ]


def edit_add(folder, version, **fields):
    lines = [json.loads(line) for line in commit_file(folder, version).read_text().splitlines()]
    write_commit(folder, version, *({"add": line["add"] | fields} if "add" in line else line for line in lines))


def test_d1_d2_timestamp_bounds_are_cut_to_milliseconds(mlv):
    folder = mlv.folder("dbo.t")
    write_deltalake(folder, pa.table({"at": [datetime.datetime(2024, 1, 1, 12, 0, 0, 700, datetime.UTC)]}))
    bound = {"at": "2024-01-01T12:00:00.000Z"}
    edit_add(folder, 0, stats=json.dumps({"numRecords": 1, "minValues": bound, "maxValues": bound}))
    later = "at > TIMESTAMP '2024-01-01 12:00:00.000300'"
    for _ in range(2):
        assert mlv.rows(f"SELECT count(*) FROM t WHERE {later}") == [[1]]
        assert mlv.rows("SELECT * FROM t WHERE at <= TIMESTAMP '2024-01-01 12:00:00'") == []
        DeltaTable(folder).create_checkpoint()
    mlv.sql(f"CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t; DELETE FROM t WHERE {later}")
    mlv.refresh()
    assert_rows(mlv, "dbo.v", [])


def test_d6_decimal_bound_with_an_exponent(mlv):
    folder = mlv.folder("dbo.t")
    write_deltalake(folder, pa.table({"d": pa.array([Decimal(0)], pa.decimal128(14, 12))}))
    edit_add(folder, 0, stats='{"numRecords":1,"minValues":{"d":0E-12},"maxValues":{"d":0E-12},"nullCount":{"d":0}}')
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT d, CAST(d AS DECIMAL(20,12)) AS wide FROM t WHERE d = 0")
    assert rows_in_delta_rs(mlv, "dbo.v") == [[0, 0]]
    stats = actions(mlv.folder("dbo.v"), "add")[0]["stats"]
    assert '"d":0.000000000000' in stats
    assert "E-" not in stats


def test_d9_decimal_partition_with_and_without_its_scale(mlv):
    mlv.sql("CREATE TABLE t (id INT, p DECIMAL(6,3)) PARTITIONED BY (p); INSERT INTO t VALUES (1, 2.5)")
    assert actions(mlv.folder("dbo.t"), "add")[0]["partitionValues"] == {"p": "2.500"}
    assert rows_in_delta_rs(mlv, "dbo.t") == [[1, Decimal("2.5")]]
    edit_add(mlv.folder("dbo.t"), 1, partitionValues={"p": "2.5"})
    assert mlv.rows("SELECT * FROM t WHERE p = 2.5") == [[1, "2.500"]]


def test_d15_filter_does_not_shift_a_deletion_vector(mlv):
    """The file has no statistics either, so the vector's writer must count its rows."""
    folder = mlv.folder("dbo.t")
    mlv.sql("CREATE TABLE t (v BIGINT) TBLPROPERTIES (delta.enableDeletionVectors = true)")
    pq.write_table(pa.table({"v": [1, 2, 3, 4]}), folder / "a.parquet", row_group_size=2)
    size = (folder / "a.parquet").stat().st_size
    add = {"path": "a.parquet", "partitionValues": {}, "size": size, "modificationTime": 0, "dataChange": True}
    write_commit(folder, 1, {"add": add})
    mlv.sql("DELETE FROM t WHERE v = 1")
    assert json.loads(actions(folder, "add")[0]["stats"]) == {"numRecords": 4, "tightBounds": False}
    assert bag(mlv.rows("SELECT v FROM t WHERE v > 2")) == [[3], [4]]
    assert_rows(mlv, "dbo.t", [[2], [3], [4]])


def test_d16_d22_stale_pointer_and_a_schema_that_only_a_checkpoint_has(mlv):
    folder = mlv.folder("dbo.t")
    log = folder / "_delta_log"
    for version in range(22):
        write_deltalake(folder, pa.table({"id": [version]}), mode="append")
        if version in (10, 20):
            DeltaTable(folder).create_checkpoint()
        if version == 10:
            shutil.copy(log / "_last_checkpoint", folder / "stale")
    for version in range(20):
        commit_file(folder, version).unlink()
    for pointer in ((folder / "stale").read_text(), '{"version":99}', "{", None):
        (log / "_last_checkpoint").unlink()
        if pointer:
            (log / "_last_checkpoint").write_text(pointer)
        assert mlv.rows("SELECT count(*), max(id) FROM t") == [[22, 21]]
