"""Tables as Databricks makes them: we write between Spark's commits, and Spark goes on. `./dev interop` runs these."""

import json

import pytest
from delta_tables import WITH_FEED, WITH_VECTORS

pytestmark = pytest.mark.spark

TRACKED = "delta.enableRowTracking = true"


def row_ids(spark):
    """The id of each row and the version that last changed it, by the row's key."""
    rows = spark.rows("SELECT id, _metadata.row_id, _metadata.row_commit_version FROM {t}")
    assert len({row[1] for row in rows}) == len(rows)
    return {int(key): (row_id, int(version)) for key, row_id, version in rows}


@pytest.mark.parametrize("more", [WITH_FEED, f"{WITH_VECTORS}, delta.columnMapping.mode = 'name'"])
def test_rows_keep_their_ids_through_our_changes(mlv, spark, more):
    spark.run(f"""
        CREATE TABLE {{t}} (id INT, n INT) USING delta TBLPROPERTIES ({TRACKED}, {more}, delta.checkpointInterval = 2);
        INSERT INTO {{t}} SELECT id, 0 FROM range(0, 6, 1, 1)""")
    first = row_ids(spark)
    mlv.sql("""
        UPDATE t SET n = 1 WHERE id = 1;
        DELETE FROM t WHERE id = 2;
        MERGE INTO t USING (SELECT explode(array(3, 7)) AS id) s ON t.id = s.id
          WHEN MATCHED THEN UPDATE SET n = 2 WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 3);
        INSERT INTO t VALUES (8, 4);
        OPTIMIZE t""")
    second = row_ids(spark)
    assert [second[key] for key in (0, 4, 5)] == [first[key] for key in (0, 4, 5)]
    assert (second[1], second[3]) == ((first[1][0], 2), (first[3][0], 4))
    assert (second[7][1], second[8][1]) == (4, 5)

    spark.run("INSERT INTO {t} VALUES (9, 5); OPTIMIZE {t}")
    assert second.items() < row_ids(spark).items()
    assert len(spark.agreed_rows("t")) == 8


def test_tracking_that_we_turn_on_covers_earlier_rows(mlv, spark):
    mlv.sql(f"""
        CREATE TABLE t AS SELECT id FROM range(3); INSERT INTO t VALUES (3);
        ALTER TABLE t SET TBLPROPERTIES ({TRACKED}); INSERT INTO t VALUES (4)""")
    spark.run("INSERT INTO {t} VALUES (5)")
    assert sorted(row_ids(spark)) == list(range(6))


def test_spark_optimizes_a_liquid_clustered_table_after_us(mlv, spark):
    spark.run("CREATE TABLE {t} (id INT, k INT) USING delta CLUSTER BY (k); INSERT INTO {t} VALUES (1, 9), (2, 8)")
    mlv.sql("INSERT INTO t VALUES (3, 7); UPDATE t SET k = 1 WHERE id = 1; INSERT INTO t VALUES (4, 6); OPTIMIZE t")
    spark.run("INSERT INTO {t} VALUES (5, 5); OPTIMIZE {t}")
    detail = spark.run("DESCRIBE DETAIL {t}")
    assert detail.rows[0][detail.names.index("clusteringColumns")] == "[k]"
    assert spark.agreed_rows("t") == [["1", "1"], ["2", "8"], ["3", "7"], ["4", "6"], ["5", "5"]]


@pytest.mark.parametrize("creator", ["mlv", "spark"])
def test_variants_pass_both_ways(mlv, spark, creator):
    create = "(id INT, v VARIANT, s STRUCT<items: ARRAY<VARIANT>>) USING delta"
    if creator == "mlv":
        mlv.sql(f"CREATE TABLE t {create}")
    else:
        spark.run(f"CREATE TABLE {{t}} {create}")
    text = json.dumps({"b": [1, 2.5, None], "a": "é" * 70}).replace("{", "{{").replace("}", "}}")
    insert = (
        f"INSERT INTO {{t}} VALUES (#1, parse_json('{text}'), struct(array(parse_json('1'), NULL))), (#2, NULL, NULL)"
    )
    spark.run(insert.replace("#", "1"))
    mlv.sql(insert.replace("#", "2").format(t="t"))
    mlv.sql(
        "UPDATE t SET id = 13 WHERE id = 11; CREATE MATERIALIZED LAKE VIEW parts AS SELECT id, v:b[1] AS part FROM t"
    )
    assert len(spark.agreed_rows("t")) == 4
    assert spark.agreed_rows("parts") == [["12", None], ["13", "2.5"], ["21", "2.5"], ["22", None]]


def test_spark_goes_on_with_our_computed_columns(mlv, spark):
    mlv.sql("""
        CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5), n INT,
          twice INT GENERATED ALWAYS AS (n * 2), state STRING DEFAULT 'new');
        INSERT INTO t (n) VALUES (1), (2)""")
    spark.run("INSERT INTO {t} (n) VALUES (3)")
    mlv.sql("INSERT INTO t (n) VALUES (4)")
    assert spark.agreed_rows("t", "n, twice, state") == [[str(n), str(n * 2), "new"] for n in range(1, 5)]
    assert spark.rows("SELECT count(DISTINCT id), min(id), max(id % 5) FROM {t}") == [["4", "10", "0"]]


def test_spark_reads_the_columns_that_we_changed(mlv, spark):
    mlv.sql("""
        CREATE TABLE t (p STRING, v INT, old INT, s STRUCT<a: INT, b: INT>) PARTITIONED BY (p);
        INSERT INTO t VALUES ('a', 1, 7, named_struct('a', 1, 'b', 2));
        ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name', delta.enableTypeWidening = true);
        ALTER TABLE t RENAME COLUMN p TO q; ALTER TABLE t DROP COLUMNS (old, s.a);
        ALTER TABLE t ADD COLUMNS (old INT, s.a INT);
        ALTER TABLE t ALTER COLUMN v TYPE BIGINT; ALTER TABLE t ADD CONSTRAINT positive CHECK (v > 0)""")
    spark.run("INSERT INTO {t} VALUES ('b', 5000000000, named_struct('b', 3, 'a', 4), 5)")
    assert spark.agreed_rows("t") == [["a", "1", "{2, null}", None], ["b", "5000000000", "{3, 4}", "5"]]
    assert "positive" in str(spark.session.run(f"INSERT INTO {spark['t']} (q, v) VALUES ('c', 0)"))
