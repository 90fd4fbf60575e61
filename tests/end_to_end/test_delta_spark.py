"""Real Spark with Delta reads what we write, and writes between our commits. `./dev interop` runs these."""

import pytest
from delta_tables import (
    NO_RETENTION_CHECK,
    WITH_FEED,
    WITH_VECTORS,
    age,
    copy_foreign_tables,
    versions,
)
from real_spark import Spark
from spark.client import open_session

pytestmark = pytest.mark.spark


def test_cells_of_other_writers_tables(mlv, shared):
    for name, line in copy_foreign_tables(shared, mlv).items():
        # The compacted log files of one table are faulty, and Spark trusts them.
        for path in mlv.folder(name).glob("_delta_log/*.compacted.json"):
            path.unlink()
        if line["row_count"] != "refuse":
            # A session for each, so that other callers of the one server get their turns.
            with open_session() as session:
                rows = Spark(session, mlv).agreed_rows(name.removeprefix("dbo."))
            assert len(rows) == int(line["row_count"])


VALUES = {
    "BOOLEAN": ["true", "false"],
    "TINYINT": ["-128", "127"],
    "BIGINT": ["-9223372036854775807", "1"],
    "DECIMAL(6,3)": ["2.5", "-1"],
    "DECIMAL(38,18)": ["'12345678901234567890.123456789012345678'", "1"],
    "FLOAT": ["1.1", "'NaN'"],
    "DOUBLE": ["'-Infinity'", "1e-300"],
    "STRING": ["'é=1:2 %20+/'", "repeat('z', 50)"],
    "BINARY": ["'ab'", "'c'"],
    "DATE": ["'0001-01-01'", "'9999-12-31'"],
    "TIMESTAMP": ["'1969-12-31 23:59:59.999999'", "'2024-01-01 12:00:00.654321'"],
    "TIMESTAMP_NTZ": ["'1500-01-01 00:00:00.000001'", "'2024-01-01 12:00:00'"],
    "SMALLINT": ["-32768", "32767"],
    "INT": ["-2147483647", "0"],
    "DECIMAL(18,2)": ["'-9999999999999999.99'", "0.01"],
    "DECIMAL(19,0)": ["'-9999999999999999999'", "-1"],
}


@pytest.mark.parametrize("layout", ["", "CLUSTER BY (id)", "PARTITIONED BY ({})"])
def test_d3_d4_every_type_is_read_and_found_by_a_filter(mlv, spark, layout):
    """DuckDB writes the files of a clustered or partitioned view, however small it is."""
    names = [f"c{index}" for index in range(len(VALUES))]
    rows = [[f"CAST({values[row]} AS {kind})" for kind, values in VALUES.items()] for row in (0, 1)]
    values = ", ".join(f"(1, {', '.join(row)})" for row in rows)
    layout = layout.format(", ".join(names))
    query = f"SELECT * FROM VALUES {values} AS t(id, {', '.join(names)})"
    mlv.sql(f"CREATE MATERIALIZED LAKE VIEW v {layout} AS {query}")
    assert len(spark.agreed_rows("v")) == 2
    for row in rows:
        same = " AND ".join(f"{name} = {cell}" for name, cell in zip(names, row, strict=True))
        assert spark.rows(f"SELECT id FROM {{v}} WHERE {same}") == [["1"]]
    assert spark.rows("SELECT c5 FROM {v} WHERE c5 > 5") == [["NaN"]]


# A # stands for the tens of the ids.
EDITS = [
    """INSERT INTO {t} VALUES (#0, 'n/a', NULL), (#1, 'x y', array(named_struct('a', 1))), (#2, 'x y', NULL),
    (#3, NULL, NULL), (#4, 'é=1:2', NULL), (#5, 'x y', NULL)""",
    "DELETE FROM {t} WHERE id % 10 = 2",
    "UPDATE {t} SET s = array(named_struct('a', id)) WHERE id % 10 IN (0, 5) AND s IS NULL",
    """MERGE INTO {t} AS t USING (SELECT explode(array(#1, #3, #6)) AS id) AS c ON t.id = c.id
    WHEN MATCHED AND t.p IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET p = 'moved'
    WHEN NOT MATCHED THEN INSERT (id, p) VALUES (c.id, 'x y')""",
    "OPTIMIZE {t}",
]


@pytest.mark.parametrize(
    ("creator", "properties"),
    [
        ("mlv", WITH_FEED),
        ("mlv", f"{WITH_FEED}, {WITH_VECTORS}, delta.columnMapping.mode = 'id'"),
        (
            "spark",
            f"{WITH_FEED}, {WITH_VECTORS}, delta.columnMapping.mode = 'name', delta.checkpointPolicy = 'v2', "
            "delta.enableInCommitTimestamps = true",
        ),
    ],
)
def test_d7_taking_turns_gives_the_rows_and_feed_that_either_gives_alone(mlv, spark, creator, properties):
    """Each statement is run once by Spark and once by us on `t`, and both times by us on `alone`."""
    create = f"""(id INT, p STRING, s ARRAY<STRUCT<a: INT>>) USING delta PARTITIONED BY (p)
        TBLPROPERTIES ({properties}, delta.checkpointInterval = 3)"""
    mlv.sql(f"CREATE TABLE alone {create}")
    if creator == "mlv":
        mlv.sql(f"CREATE TABLE t {create}")
    else:
        spark.run(f"CREATE TABLE {{t}} {create}")
    for turn, edit in enumerate([edit.replace("#", tens) for tens in "12" for edit in EDITS]):
        mlv.sql(edit.format(t="alone"))
        if turn % 2:
            spark.run(edit)
        else:
            mlv.sql(edit.format(t="t"))
    assert len(spark.agreed_rows("t")) == 10
    assert spark.agreed_rows("t") == spark.agreed_rows("alone")
    feed = "SELECT _change_type, id, p, s FROM table_changes_by_path('{}', 0)"
    assert spark.rows(feed.format(mlv.folder("dbo.t"))) == spark.rows(feed.format(mlv.folder("dbo.alone")))


def test_d8_spark_optimizes_and_vacuums_a_view(mlv, spark):
    mlv.sql("""
        CREATE TABLE t AS SELECT id, IF(id < 2, 'x y', 'z') AS p FROM range(3);
        CREATE MATERIALIZED LAKE VIEW v PARTITIONED BY (p) AS SELECT * FROM t""")
    # Spark would list the folder in 10,000 tasks.
    spark.run("SET spark.sql.sources.parallelPartitionDiscovery.parallelism = 1")
    spark.run(f"OPTIMIZE {{v}} ZORDER BY (id); {NO_RETENTION_CHECK}; VACUUM {{v}} RETAIN 0 HOURS")
    assert mlv.refresh()["dbo.v"]["policy"] == "NoRefresh"
    mlv.sql("DELETE FROM t WHERE p = 'x y'; REFRESH MATERIALIZED LAKE VIEW v")
    assert spark.agreed_rows("v") == [["2", "z"]]
    assert mlv.read_with_delta_rs("dbo.v").num_rows == 1

    spark.run("RESTORE TABLE {v} TO VERSION AS OF 1")
    assert "another program" in mlv.refresh()["dbo.v"]["reason"]
    assert spark.agreed_rows("v") == [["2", "z"]]


def test_d10_columns_that_spark_renamed_dropped_and_widened(mlv, spark):
    spark.run("""
        CREATE TABLE {t} (p STRING, v INT, old INT, s STRUCT<a: INT, b: INT>) USING delta PARTITIONED BY (p)
        TBLPROPERTIES (delta.columnMapping.mode = 'name', delta.enableTypeWidening = true);
        INSERT INTO {t} VALUES ('a', 1, 7, named_struct('a', 1, 'b', 2));
        ALTER TABLE {t} RENAME COLUMN p TO q;
        ALTER TABLE {t} DROP COLUMNS (old, s.a);
        ALTER TABLE {t} ADD COLUMNS (old INT, s.a INT);
        ALTER TABLE {t} ALTER COLUMN v TYPE BIGINT;
        ALTER TABLE {t} ADD CONSTRAINT positive CHECK (v > 0)""")
    assert mlv.rows("SELECT * FROM t WHERE q = 'a'") == [["a", 1, "{2, null}", None]]
    assert "`positive`" in mlv.sql("INSERT INTO t (q, v) VALUES ('b', 0)", status=1).stderr
    mlv.sql("ALTER TABLE t ADD COLUMNS (`x y` INT)")
    mlv.sql("INSERT INTO t VALUES ('b', 5000000000, named_struct('b', 3, 'a', 4), 5, 6)")
    assert spark.agreed_rows("t") == [["a", "1", "{2, null}", None, None], ["b", "5000000000", "{3, 4}", "5", "6"]]


def test_writing_after_spark_dropped_a_feature(mlv, spark):
    spark.run(f"""
        CREATE TABLE {{t}} (id INT) USING delta TBLPROPERTIES ({WITH_VECTORS});
        INSERT INTO {{t}} VALUES (1);
        ALTER TABLE {{t}} DROP FEATURE deletionVectors""")
    mlv.sql("INSERT INTO t VALUES (2)")
    assert spark.agreed_rows("t") == [["1"], ["2"]]


def test_spark_filters_by_the_struct_of_statistics_in_our_checkpoint(mlv, spark):
    mlv.sql("""
        CREATE TABLE t (id INT, at TIMESTAMP, s STRUCT<a: STRING>, p INT) PARTITIONED BY (p) TBLPROPERTIES (
          delta.checkpoint.writeStatsAsStruct = true, delta.checkpoint.writeStatsAsJson = false,
          delta.checkpointInterval = 1);
        INSERT INTO t SELECT id, timestamp_micros(id), named_struct('a', string(id)), id % 2 FROM range(4)""")
    assert spark.rows("SELECT id FROM {t} WHERE id > 1 AND at > timestamp_micros(2) AND s.a = '3' AND p = 1") == [["3"]]
    assert len(spark.agreed_rows("t")) == 4


def test_early_days_that_spark_wrote_in_its_legacy_calendar(mlv, spark):
    spark.run("""
        SET spark.sql.parquet.datetimeRebaseModeInWrite = LEGACY;
        CREATE TABLE {t} USING delta AS SELECT d, CAST(d AS TIMESTAMP) + INTERVAL 5 HOURS AS at, array(d) AS days FROM (
          SELECT date_add(make_date(year, 2, 27), day) AS d
          FROM (SELECT explode(array(1, 4, 100, 200, 300, 400, 1500, 1582, 1583, 2024)) AS year)
          CROSS JOIN (SELECT explode(array(-57, 0, 1, 2, 3, 219, 230)) AS day))""")
    assert ["0001-01-01", "0001-01-01 05:00:00", "[0001-01-01]"] in spark.agreed_rows("t")


def test_spark_reads_a_table_that_we_restored_vacuumed_and_cleaned_up(mlv, spark):
    mlv.sql(f"""
        CREATE TABLE t TBLPROPERTIES ({WITH_VECTORS}, delta.checkpointInterval = 2) AS SELECT id FROM range(4);
        DELETE FROM t WHERE id = 0; DELETE FROM t WHERE id = 1; RESTORE t VERSION AS OF 1""")
    age(mlv.lake, days=31)
    mlv.sql(f"INSERT INTO t VALUES (4); {NO_RETENTION_CHECK}; VACUUM t RETAIN 0 HOURS")
    assert versions(mlv.folder("dbo.t")) == [2, 3, 4]
    assert spark.agreed_rows("t") == [["1"], ["2"], ["3"], ["4"]]
    assert spark.rows("SELECT count(*), min(id) FROM {t}") == [["4", "1"]]
    assert len(spark.run("DESCRIBE HISTORY {t}").rows) == 3


@pytest.mark.parametrize("feature", [WITH_VECTORS, WITH_FEED])
def test_changes_by_spark_are_applied_incrementally(mlv, spark, feature):
    mlv.sql(f"""
        CREATE TABLE t TBLPROPERTIES ({feature}, delta.columnMapping.mode = 'name')
        AS SELECT id, id % 3 AS g, 'x' AS unused FROM range(20);
        CREATE MATERIALIZED LAKE VIEW v AS SELECT g, sum(id) AS total FROM t GROUP BY g""")
    for change in [
        "UPDATE {t} SET g = 7 WHERE id < 3",
        "MERGE INTO {t} t USING (SELECT 5 AS id) s ON t.id = s.id WHEN MATCHED THEN DELETE",
        "RESTORE TABLE {t} TO VERSION AS OF 1",
        "OPTIMIZE {t}; ALTER TABLE {t} DROP COLUMN unused; INSERT INTO {t} VALUES (50, 1)",
    ]:
        for statement in change.split(";"):
            spark.run(statement)
        assert mlv.refresh("--incremental")["dbo.v"]["policy"] == "IncrementalRefresh"
        assert spark.agreed_rows("v") == spark.rows("SELECT g, sum(id) FROM {t} GROUP BY g")
