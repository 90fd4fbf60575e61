"""A few rows are written and read without DuckDB. Arrow, delta-rs and DuckDB's own writer judge the files."""

import json
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from delta_tables import WITH_VECTORS, actions
from deltalake import write_deltalake

MOMENTS = [
    datetime(1, 1, 1),
    datetime(9999, 12, 31, 23, 59, 59, 999999),
    datetime(1970, 1, 1) - timedelta(microseconds=1),
]
VALUES = {
    pa.bool_(): [True, False],
    pa.int8(): [-128, 127, -1],
    pa.int16(): [-32768, 32767, -1],
    pa.int32(): [-(2**31), 2**31 - 1, 0],
    pa.int64(): [-(2**63), 2**63 - 1, 0],
    pa.float32(): [-0.0, 0.0, 1.5, float("nan")],
    pa.float64(): [-0.0, 0.0, 5e-324, float("-inf"), float("nan")],
    pa.decimal128(4, 1): [Decimal("-999.9"), Decimal("0.1")],
    pa.decimal128(9, 2): [Decimal("-9999999.99"), Decimal("9999999.99")],
    pa.decimal128(18, 0): [Decimal(1 - 10**18), Decimal(10**18 - 1)],
    pa.decimal128(38, 0): [Decimal(1 - 10**38), Decimal(10**38 - 1), Decimal(-1)],
    pa.string(): ["", "é\0'", "z" * 40, "\U0001f600", "Z"],
    pa.binary(): [b"", b"\xff\x00", b"b" * 13],
    pa.date32(): [date(1, 1, 1), date(9999, 12, 31), date(1969, 12, 31)],
    pa.timestamp("us"): MOMENTS,
    pa.timestamp("us", "UTC"): [moment.replace(tzinfo=UTC) for moment in MOMENTS],
}


def random_rows(count):
    chance = random.Random(count)
    columns = {"id": pa.array(range(count), pa.int64()), "nothing": pa.nulls(count, pa.string())}
    for number, (kind, values) in enumerate(VALUES.items()):
        columns[f"c{number}"] = pa.array(chance.choices([*values, None], k=count), kind)
    return pa.table(columns)


def exactly(table):
    """As text, in which -0.0 differs from 0.0 and NaN equals NaN."""
    return [
        repr([cell.isoformat() if isinstance(cell, datetime) else cell for cell in row.values()])
        for row in table.sort_by("id").to_pylist()
    ]


def only_file(mlv, view):
    (file,) = actions(mlv.folder(f"dbo.{view}"), "add")
    return file, mlv.folder(f"dbo.{view}") / file["path"]


def is_small(file):
    return "mlv.plain" in file["tags"]


@pytest.mark.parametrize("count", [1, 7, 8, 9, 504, 505, 2049, 4096])
def test_every_flat_type_is_stored_and_read_back_exactly(mlv, count):
    rows = random_rows(count)
    write_deltalake(mlv.folder("dbo.t"), rows)
    mlv.sql("""CREATE MATERIALIZED LAKE VIEW first AS TABLE t;
        CREATE MATERIALIZED LAKE VIEW sorted CLUSTER BY (id) AS TABLE t""")
    trace = mlv.sql("CREATE MATERIALIZED LAKE VIEW second AS TABLE first", env={"MLV_TRACE": "1"}).stderr
    assert "-- interpreted" in trace and "/dbo/first/" not in trace

    by_duckdb, _ = only_file(mlv, "sorted")
    assert not is_small(by_duckdb)
    for view in ("first", "second"):
        file, path = only_file(mlv, view)
        assert is_small(file)
        assert pq.read_schema(path).types == rows.schema.types
        assert exactly(pq.read_table(path)) == exactly(rows)
        assert json.loads(file["stats"]) == json.loads(by_duckdb["stats"])
    assert mlv.rows("SELECT * FROM second ORDER BY id") == mlv.rows("SELECT * FROM t ORDER BY id")
    assert len(mlv.read_with_delta_rs("dbo.second")) == count


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM t",
        "SELECT id, sha2(string(id), 512) AS hash FROM t WHERE id < 4000",
        "SELECT array(id) AS ids FROM t WHERE id < 3",
    ],
)
def test_many_large_or_nested_rows_are_left_to_duckdb(mlv, query):
    write_deltalake(mlv.folder("dbo.t"), pa.table({"id": range(4097)}))
    mlv.sql(f"CREATE MATERIALIZED LAKE VIEW v AS {query}")
    assert not is_small(only_file(mlv, "v")[0])
    assert sorted(mlv.rows("TABLE v")) == sorted(mlv.rows(query))


def test_deleted_rows_and_later_columns_are_respected(mlv):
    mlv.sql(f"""
        CREATE TABLE t TBLPROPERTIES ({WITH_VECTORS}, delta.columnMapping.mode = 'id') AS
        SELECT * FROM VALUES (1, 'a', 'x'), (2, 'b', 'y'), (3, 'c', 'z') AS t (id, old, kept);
        DELETE FROM t WHERE id = 2;
        CREATE TABLE before AS TABLE t;
        ALTER TABLE t DROP COLUMN old;
        ALTER TABLE t ADD COLUMN old STRING;
        INSERT INTO t VALUES (4, 'w', 'd');
        CREATE TABLE after AS TABLE t""")
    assert mlv.rows("TABLE before ORDER BY id") == [[1, "a", "x"], [3, "c", "z"]]
    assert mlv.rows("TABLE after ORDER BY id") == [[1, "x", None], [3, "z", None], [4, "w", "d"]]


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: bytes(len(data)), lambda data: b""])
def test_a_damaged_file_is_named(mlv, damage):
    mlv.sql("CREATE TABLE t AS VALUES (1), (2); CREATE MATERIALIZED LAKE VIEW v AS TABLE t")
    file, path = only_file(mlv, "t")
    assert is_small(file)
    path.write_bytes(damage(path.read_bytes()))
    assert file["path"] in mlv.run("refresh", "--full", status=1).stderr
    assert mlv.rows("TABLE v ORDER BY 1") == [[1], [2]]
