"""`mlv load`, on files that other programs wrote."""

import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def parquet(tmp_path):
    def write(table):
        pq.write_table(table, tmp_path / "input.parquet")
        return tmp_path / "input.parquet"

    return write


def test_parquet_values_arrive_whole(mlv, parquet):
    table = pa.table(
        {
            "big": pa.array([2**64 - 1], pa.uint64()),
            "exact": pa.array([Decimal("9" * 28 + "." + "9" * 10)], pa.decimal128(38, 10)),
            "nested": [{"big": [1, None], "exact": "é"}],
            "at": pa.array([datetime.datetime(2024, 2, 29, 1, 2, 3, 4, datetime.UTC)], pa.timestamp("us", "UTC")),
        }
    )
    assert "warning" not in mlv.run("load", parquet(table), "--into", "t").stderr
    assert mlv.read_with_delta_rs("dbo.t").to_pylist() == table.to_pylist()


def test_nanoseconds_are_cut_with_a_warning(mlv, parquet):
    file = parquet(pa.table({"at": pa.array([1_123_456_789], pa.timestamp("ns", "UTC"))}))
    assert "column `at` are cut from nanoseconds" in mlv.run("load", file, "--into", "t").stderr
    assert mlv.rows("SELECT * FROM t") == [["1970-01-01 00:00:01.123456"]]


WIDE = pa.decimal256(50, 0)


@pytest.mark.parametrize(
    ("table", "text"),
    [
        (pa.table({"x": pa.array([Decimal("1" * 45)], WIDE)}), "column `x` has decimals of 50 digits"),
        (pa.table({"xs": pa.array([[Decimal(1)]], pa.list_(WIDE))}), "column `xs` has decimals of 50 digits"),
        (pa.table([[{"b": 1}], [1], [2]], names=["s", "a", "A"]), "two columns named `A`"),
        (pa.table({"t": [datetime.time(1, 2)]}), "column `t` has a type that Spark lacks"),
    ],
)
def test_parquet_that_would_be_misread_is_refused(mlv, parquet, table, text):
    errors = mlv.run("load", parquet(table), "--into", "t", status=1).stderr
    assert "input.parquet" in errors
    assert text in errors
    assert not mlv.lake.exists()


def test_replace_keeps_what_was_said_about_the_table(mlv, tmp_path):
    file = tmp_path / "a.csv"
    mlv.sql("""CREATE TABLE t (id INT, kind STRING) PARTITIONED BY (kind) COMMENT 'daily'
               TBLPROPERTIES (delta.enableChangeDataFeed = true)""")
    file.write_text("id,kind,more\n1,a,x\n")
    mlv.run("load", file, "--into", "t", "--mode", "replace")
    metadata = mlv.delta_table("dbo.t").metadata()
    assert (metadata.description, metadata.partition_columns) == ("daily", ["kind"])
    assert metadata.configuration == {"delta.enableChangeDataFeed": "true"}

    file.write_text("id\n2\n")
    assert "no longer partitioned" in mlv.run("load", file, "--into", "t", "--mode", "replace").stderr
    assert mlv.read_with_delta_rs("dbo.t").to_pylist() == [{"id": 2}]


@pytest.mark.parametrize("mode", ["append", "replace"])
def test_view_cannot_be_loaded_into(mlv, parquet, mode):
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT 1 AS id")
    file = parquet(pa.table({"id": [2]}))
    assert "MLV_READ_ONLY" in mlv.run("load", file, "--into", "v", "--mode", mode, status=1).stderr
    assert mlv.rows("SELECT * FROM v") == [[1]]


def test_merging_the_schema_adds_the_columns_of_a_later_file(mlv, parquet):
    mlv.run("load", parquet(pa.table({"id": [1], "name": ["a"]})), "--into", "t")
    later = parquet(pa.table({"ID": [2], "weight": [1.5]}))
    assert "--merge-schema" in mlv.run("load", later, "--into", "t", "--mode", "append", status=1).stderr
    mlv.run("load", later, "--into", "t", "--mode", "append", "--merge-schema")
    assert sorted(mlv.read_with_delta_rs("dbo.t").to_pylist(), key=lambda row: row["id"]) == [
        {"id": 1, "name": "a", "weight": None},
        {"id": 2, "name": None, "weight": 1.5},
    ]


@pytest.mark.parametrize(
    ("first", "later"),
    [("1", "2.75"), ("1.25", "1.999"), ('"2024-01-01"', '"2024-01-02 10:30:00"'), ('{"n": 1}', '{"n": 2.5, "m": 1}')],
)
def test_merging_the_schema_cuts_no_value(mlv, tmp_path, first, later):
    for value, status in ((first, 0), (later, 1)):
        (tmp_path / "a.json").write_text(f'{{"v": {value}}}')
        result = mlv.run(
            "load", tmp_path / "a.json", "--into", "t", "--mode", "append", "--merge-schema", status=status
        )
    assert "cannot hold" in result.stderr


@pytest.mark.parametrize(
    ("kind", "first", "cut", "whole"),
    [
        (pa.int32(), 1, 2.75, 2.0),
        (pa.list_(pa.struct({"n": pa.int32()})), [{"n": 1}], [{"n": 2.5}], [{"n": 2.0, "m": 3}]),
    ],
)
def test_merging_the_schema_cuts_no_value_of_parquet(mlv, parquet, kind, first, cut, whole):
    merge = ("--into", "t", "--mode", "append", "--merge-schema")
    mlv.run("load", parquet(pa.table({"v": pa.array([first], kind)})), *merge)
    assert "cannot hold" in mlv.run("load", parquet(pa.table({"v": [cut]})), *merge, status=1).stderr
    mlv.run("load", parquet(pa.table({"v": [whole]})), *merge)
    assert whole in mlv.read_with_delta_rs("dbo.t")["v"].to_pylist()
