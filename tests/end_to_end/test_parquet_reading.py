"""Parquet files on which DuckDB's reader, left to itself, gives wrong rows or fails."""

import datetime
import json
import struct
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from delta_tables import actions, bag, commit_file, versions, write_commit
from deltalake import write_deltalake
from program import Mlv

Json = dict[str, Any]


def parquet(rows: pa.Table, **options: Any) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink, store_schema=False, **options)
    return bytes(sink.getvalue())


def with_footer_edited(data: bytes, old: bytes, new: bytes) -> bytes:
    start = len(data) - 8 - struct.unpack("<I", data[-8:-4])[0]
    assert old in data[start:], "this pyarrow writes another footer"
    footer = data[start:-8].replace(old, new)
    return data[:start] + footer + struct.pack("<I", len(footer)) + b"PAR1"


def with_signed_bounds(column: pa.Array, right: tuple[bytes, bytes], signed: tuple[bytes, bytes]) -> bytes:
    """A file whose footer has only the deprecated bounds, which old writers found by comparing signed bytes."""
    low, high, signed_low, signed_high = (bytes([len(bound)]) + bound for bound in right + signed)
    data = parquet(pa.table({"x": column}))
    modern = b"\x36\x00\x28" + high + b"\x18" + low + b"\x11\x11\x00"
    if modern not in data:
        modern = b"\x18" + high + b"\x18" + low + b"\x16" + modern[1:]
    return with_footer_edited(data, modern, b"\x18" + signed_high + b"\x18" + signed_low + b"\x16\x00\x00")


def field(name: str, kind: str | Json, number: int | None = None) -> Json:
    """With a number, it is mapped to that id and to the physical name p<number>."""
    mapping = {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": f"p{number}"}
    return {"name": name, "type": kind, "nullable": True, "metadata": mapping if number else {}}


def struct_of(*fields: Json) -> Json:
    return {"type": "struct", "fields": list(fields)}


def array_of(element: Json) -> Json:
    return {"type": "array", "elementType": element, "containsNull": True}


def map_to(value: Json) -> Json:
    return {"type": "map", "keyType": "string", "valueType": value, "valueContainsNull": True}


def write_table(mlv: Mlv, fields: list[Json], *files: bytes, mapping: str = "none") -> None:
    """Makes dbo.t as another writer would, with no statistics in its log."""
    folder = mlv.folder("dbo.t")
    features = ["columnMapping", "timestampNtz", "typeWidening"]
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features}
    metadata = {
        "id": "t",
        "format": {"provider": "parquet"},
        "schemaString": json.dumps(struct_of(*fields)),
        "partitionColumns": [],
        "configuration": {"delta.columnMapping.mode": mapping, "delta.columnMapping.maxColumnId": "99"},
    }
    adds = [{"add": {"path": f"{number}.parquet", "size": len(data)}} for number, data in enumerate(files)]
    write_commit(folder, 0, {"protocol": protocol}, {"metaData": metadata}, *adds)
    for number, data in enumerate(files):
        (folder / f"{number}.parquet").write_bytes(data)


def results(mlv: Mlv, *queries: str) -> list[list[list[Any]]]:
    """The rows of each query, from one process."""
    lines = mlv.run("--format=json", "sql", input=";".join(queries)).stdout.splitlines()
    return [bag(json.loads(line)["rows"]) for line in lines]


DAYS = [datetime.date(2024, 1, day) for day in (1, 2, 3)]
# The narrow values of ids 1 to 3, the type that they were widened to, and a constant between the first two.
WIDENINGS = {
    "int to double": (pa.array([1, 2, 3], pa.int32()), "double", "1.6"),
    "int to decimal": (pa.array([1, 2, 3], pa.int32()), "decimal(12,2)", "1.6"),
    "decimal": (pa.array(map(Decimal, ["1.24", "1.25", "1.26"]), pa.decimal128(5, 2)), "decimal(10,4)", "1.246"),
    "float to double": (pa.array([1.0, 1.1, 1.2], pa.float32()), "double", "1.1"),
    "date": (pa.array(DAYS), "timestamp_ntz", "TIMESTAMP_NTZ '2024-01-01 12:00:00'"),
}


@pytest.mark.parametrize("name", WIDENINGS)
def test_filters_on_a_widened_column(mlv: Mlv, name: str) -> None:
    values, wider, between = WIDENINGS[name]
    rows = pa.table({"id": [1, 2, 3], "x": values, "s": pa.StructArray.from_arrays([values], ["x"])})
    write_table(mlv, [field("id", "long"), field("x", wider), field("s", struct_of(field("x", wider)))], parquet(rows))
    wanted = {">": [[2], [3]], ">=": [[2], [3]], "<": [[1]], "<=": [[1]], "=": [], "<>": [[1], [2], [3]]}
    for column in ("x", "s.x"):
        queries = [f"SELECT id FROM t WHERE {column} {operator} {between}" for operator in wanted]
        assert results(mlv, *queries) == list(wanted.values())
    constant = f"(SELECT CAST({between} AS {wider}) AS c)"
    assert mlv.rows(f"SELECT id FROM t JOIN {constant} ON x = c") == []
    mlv.sql(f"""MERGE INTO t USING {constant} AS source ON x = c WHEN MATCHED THEN DELETE;
                UPDATE t SET id = -1 WHERE x = {between}; DELETE FROM t WHERE x <= {between}""")
    assert bag(mlv.rows("SELECT id FROM t")) == [[2], [3]]


def test_filter_on_our_own_file_after_another_writer_widened_its_column(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT * FROM VALUES (1), (2), (3) t(qty)")
    folder = mlv.folder("dbo.t")
    [metadata] = actions(folder, "metaData")
    widened = metadata | {"schemaString": metadata["schemaString"].replace("integer", "double")}
    write_commit(folder, 1, {"metaData": widened})
    assert mlv.rows("SELECT count(*) FROM t WHERE qty > 1.5") == [[2]]


def test_filter_on_a_column_of_files_that_a_later_file_widened(mlv: Mlv) -> None:
    (folder := mlv.lake / "Files/in").mkdir(parents=True)
    (folder / "a.csv").write_text("id,qty\n1,1\n2,2\n")
    mlv.sql("""CREATE MATERIALIZED LAKE VIEW v USING OneLake_Files OPTIONS (format 'csv', path 'in', header 'true')
               AS SELECT id WHERE qty > 1.5""")
    (folder / "b.csv").write_text("id,qty\n3,4.5\n")
    mlv.refresh()
    assert bag(mlv.rows("SELECT id FROM v")) == [[2], [3]]


def test_filters_reach_the_reader_of_our_own_files(mlv: Mlv) -> None:
    """There they skip row groups. A checkpoint must not lose what tells such files from others."""
    mlv.sql("""CREATE TABLE t (name STRING, price DECIMAL(5,2)) TBLPROPERTIES (delta.checkpointInterval = 1);
               INSERT INTO t VALUES ('a', 1); CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t""")
    assert "c0 AS p0, c1 AS p1" in mlv.run("explain", "v", "--sql").stdout


def test_filter_on_a_field_of_a_struct_that_was_added(mlv: Mlv) -> None:
    mlv.sql("""CREATE TABLE t AS SELECT 1 AS id; ALTER TABLE t ADD COLUMNS (s STRUCT<a: INT>);
               INSERT INTO t VALUES (2, named_struct('a', 5))""")
    assert results(mlv, "SELECT id FROM t WHERE s.a > 1", "SELECT id FROM t WHERE s.a IS NULL") == [[[2]], [[1]]]


def test_old_bounds_of_text(mlv: Mlv) -> None:
    names = pa.array(["Zug", "Zürich", "Zwolle"])
    data = with_signed_bounds(names, (b"Zug", "Zürich".encode()), ("Zürich".encode(), b"Zwolle"))
    write_table(mlv, [field("x", "string")], data)
    conditions = {"= 'Zug'": [["Zug"]], "< 'Zv'": [["Zug"]], "LIKE 'Zu%'": [["Zug"]], "> 'Zx'": [["Zürich"]]}
    assert results(mlv, *(f"SELECT x FROM t WHERE x {test}" for test in conditions)) == list(conditions.values())


def test_old_bounds_of_decimals(mlv: Mlv, tmp_path: Path) -> None:
    """As a signed byte, the 0xC8 of 200 is below 1."""
    numbers = pa.array(map(Decimal, [1, 300, 200]), pa.decimal128(9, 0))
    one, two_hundred, three_hundred = (number.to_bytes(4) for number in (1, 200, 300))
    data = with_signed_bounds(numbers, (one, three_hundred), (two_hundred, three_hundred))
    write_table(mlv, [field("x", "decimal(9,0)")], data)
    queries = (f"SELECT x FROM t WHERE x = CAST({number} AS DECIMAL(9,0))" for number in (1, 200))
    assert results(mlv, *queries) == [[["1"]], [["200"]]]

    (tmp_path / "old.parquet").write_bytes(data)
    mlv.sql("CREATE TABLE sorted (x DECIMAL(9,0)) CLUSTER BY (x)")
    mlv.run("load", tmp_path / "old.parquet", "--into", "sorted", "--mode", "append")
    assert mlv.rows("SELECT * FROM sorted") == [["1"], ["200"], ["300"]]


def test_names_in_another_letter_case_beyond_ascii(mlv: Mlv) -> None:
    def file(number: int, state: str, year: str) -> bytes:
        nested = {year: number}
        pairs = pa.array([[("k", nested)]], pa.map_(pa.string(), pa.struct([(year, pa.int64())])))
        return parquet(pa.table({state: [number], "s": [nested], "l": [[nested]], "m": pairs}))

    nested = struct_of(field("År", "long"))
    fields = [field("État", "long"), field("s", nested), field("l", array_of(nested)), field("m", map_to(nested))]
    write_table(mlv, fields, file(1, "état", "år"), file(2, "État", "År"), file(3, "éTAT", "ÅR"))
    select = "SELECT `État`, s.`År`, l[0].`År`, m['k'].`År` FROM t"
    assert bag(mlv.rows(select)) == [[1] * 4, [2] * 4, [3] * 4]
    assert bag(mlv.rows(f"DELETE FROM t WHERE `État` = 3; {select}")) == [[1] * 4, [2] * 4]


def with_id(name: str, kind: pa.DataType, number: int) -> pa.Field:
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(number)})


def test_nested_fields_are_found_by_id(mlv: Mlv) -> None:
    """The file's names say nothing, or mislead. A column without an id comes first."""
    pair = pa.struct([with_id("p3", pa.int64(), 2), with_id("p2", pa.int64(), 3), with_id("p4", pa.int64(), 50)])
    items = pa.list_(pa.struct([with_id("other", pa.string(), 6)]))
    schema = pa.schema([pa.field("extra", pa.int64()), with_id("a", pair, 1), with_id("b", items, 5)])
    rows = pa.table([[0], [{"p3": 20, "p2": 30, "p4": 40}], [[{"other": "six"}, None]]], schema=schema)
    numbers = struct_of(field("two", "long", 2), field("three", "long", 3), field("four", "long", 4))
    fields = [field("s", numbers, 1), field("l", array_of(struct_of(field("six", "string", 6))), 5)]
    write_table(mlv, fields, parquet(rows), mapping="id")
    assert mlv.rows("SELECT s.two, s.three, s.four, l[0].six, l[1] IS NULL FROM t") == [[20, 30, None, "six", True]]


def test_file_without_ids_in_a_table_that_maps_by_id_is_refused(mlv: Mlv) -> None:
    write_table(mlv, [field("x", "long", 1)], parquet(pa.table({"p1": [1]})), mapping="id")
    assert "0.parquet has no field ids" in mlv.sql("SELECT * FROM t", status=1).stderr


@pytest.mark.parametrize("mapping", ["name", "id"])
def test_struct_whose_fields_were_all_replaced(mlv: Mlv, mapping: str) -> None:
    schema = pa.schema([with_id("p1", pa.struct([with_id("p2", pa.list_(pa.int64()), 2)]), 1)])
    rows = pa.table([[{"p2": [7]}, None]], schema=schema)
    write_table(mlv, [field("s", struct_of(field("new", "date", 3)), 1)], parquet(rows), mapping=mapping)
    assert bag(mlv.rows("SELECT s IS NULL, s.new FROM t")) == [[False, None], [True, None]]


def test_legacy_calendar_in_the_zone_of_its_writer(mlv: Mlv) -> None:
    """What Spark stores in Berlin, and what it reads back in UTC."""
    times = {
        "1582-10-14 23:30:00": "1582-10-14 23:36:32",
        "1850-06-01 11:00:00": "1850-06-01 11:06:32",
        "1920-05-31 23:00:00": "1920-05-31 23:00:00",
    }
    rows = pa.table({"at": [datetime.datetime.fromisoformat(f"{stored}Z") for stored in times]})
    footer = {"org.apache.spark.legacyDateTime": "", "org.apache.spark.timeZone": "Europe/Berlin"}
    sink = pa.BufferOutputStream()
    pq.write_table(rows.replace_schema_metadata(footer), sink)
    write_table(mlv, [field("at", "timestamp")], bytes(sink.getvalue()))
    assert mlv.rows("SELECT * FROM t") == [[read] for read in times.values()]


def test_partition_times_without_a_zone(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t PARTITIONED BY (at) AS SELECT 1 AS id, TIMESTAMP '2024-01-01 06:00:00' AS at")
    commit = commit_file(mlv.folder("dbo.t"), 0)
    commit.write_text(commit.read_text().replace("2024-01-01T06:00:00.000000Z", "2024-01-01 06:00:00"))
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT at FROM t")
    in_chicago = "SET TIME ZONE 'America/Chicago';"
    for statement in (
        "SELECT * FROM t",
        "DELETE FROM t",
        "OPTIMIZE t",
        "CREATE MATERIALIZED VIEW w AS SELECT * FROM t",
    ):
        assert "mlv.partitionTimeZone" in mlv.sql(in_chicago + statement, status=1).stderr

    mlv.sql(f"{in_chicago} ALTER TABLE t SET TBLPROPERTIES (mlv.partitionTimeZone = 'America/Chicago')")
    assert mlv.rows(f"{in_chicago} SELECT id FROM t WHERE at = TIMESTAMP '2024-01-01 06:00:00'") == [[1]]
    assert mlv.refresh()["dbo.v"]["policy"] == "FullRefresh"
    assert mlv.rows("SELECT * FROM v") == [["2024-01-01 12:00:00"]]


def test_partition_times_of_delta_rs_are_in_utc(mlv: Mlv) -> None:
    rows = pa.table({"id": [1], "at": [datetime.datetime(2024, 1, 1, 6, tzinfo=datetime.UTC)]})
    write_deltalake(mlv.folder("dbo.t"), rows, partition_by=["at"])
    assert mlv.rows("SET TIME ZONE 'America/Chicago'; SELECT at FROM t") == [["2024-01-01 00:00:00"]]


def test_hadoop_lz4_is_refused_by_name(mlv: Mlv, tmp_path: Path) -> None:
    """Spark's lz4 is the codec 5. After a column's path, the footer has twice the codec's number."""
    data = with_footer_edited(parquet(pa.table({"x": [1]}), compression="lz4"), b"\x01x\x15\x0e", b"\x01x\x15\x0a")
    write_table(mlv, [field("x", "long")], data)
    (tmp_path / "spark.parquet").write_bytes(data)
    for command in (["sql", "SELECT * FROM t"], ["load", tmp_path / "spark.parquet", "--into", "loaded"]):
        message = mlv.run(*command, status=1).stderr
        assert "UNSUPPORTED_FEATURE" in message and "LZ4" in message and ".parquet" in message
    assert versions(mlv.folder("dbo.loaded")) == []


def test_error_late_in_a_streamed_result_keeps_its_code(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t AS SELECT id FROM range(3000000)")
    query = "SET spark.sql.ansi.enabled = true; SELECT 1 div (id - 2000000) FROM t WHERE id % 8 = 0"
    assert "[DIVIDE_BY_ZERO]" in mlv.run("--format=csv", "--threads=2", "sql", query, status=1).stderr
