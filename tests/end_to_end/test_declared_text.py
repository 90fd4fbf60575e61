"""CHAR, VARCHAR and collated columns, which Spark records in the metadata of a table's fields."""

import json
from pathlib import Path

import pyarrow as pa
import pytest
from delta_tables import actions, rows_in_delta_rs
from deltalake import write_deltalake
from program import Mlv

LENGTHS = "__CHAR_VARCHAR_TYPE_STRING"


def write_annotated(mlv: Mlv, texts: list[str], metadata: dict[str, object]) -> None:
    """Makes the table `t` with the columns `id` and `name`, as another writer would."""
    write_deltalake(mlv.folder("dbo.t"), pa.table({"id": range(len(texts)), "name": texts}))
    commit = mlv.folder("dbo.t") / "_delta_log" / f"{0:020}.json"
    entries = [json.loads(line) for line in commit.read_text().splitlines()]
    [table] = [entry["metaData"] for entry in entries if "metaData" in entry]
    schema = json.loads(table["schemaString"])
    schema["fields"][1]["metadata"] = metadata
    table["schemaString"] = json.dumps(schema)
    commit.write_text("".join(json.dumps(entry) + "\n" for entry in entries))


def test_char_of_another_writer_is_padded_and_limited(mlv: Mlv, tmp_path: Path) -> None:
    write_annotated(mlv, ["a", "a  "], {LENGTHS: "char(3)"})
    assert mlv.rows("SELECT length(name) FROM t WHERE name = 'a'") == [[3], [3]]
    file = tmp_path / "more.csv"
    file.write_text("id,name\n2,long\n")
    refused = mlv.run("load", file, "--into", "t", "--mode", "append", status=1)
    assert "[DELTA_EXCEED_CHAR_VARCHAR_LIMIT]" in refused.stderr
    file.write_text("id,name\n2,b\n")
    mlv.run("load", file, "--into", "t", "--mode", "append")
    mlv.sql("DELETE FROM t WHERE name = 'a'")
    assert rows_in_delta_rs(mlv, "dbo.t") == [[2, "b  "]]


def test_lengths_are_recorded_as_spark_records_them(mlv: Mlv) -> None:
    mlv.sql("CREATE TABLE t (a VARCHAR(3), b MAP<STRING, STRUCT<c: CHAR(2)>>, d STRING)")
    fields = json.loads(actions(mlv.folder("dbo.t"), "metaData")[0]["schemaString"])["fields"]
    assert [field["metadata"].get(LENGTHS) for field in fields] == ["varchar(3)", "map<string,struct<c:char(2)>>", None]
    assert fields[0]["type"] == "string"


def test_collated_column_is_read_but_not_compared(mlv: Mlv) -> None:
    write_annotated(mlv, ["Ann", "ANN"], {"__COLLATIONS": {"name": "spark.UTF8_LCASE"}})
    assert mlv.rows("SELECT * FROM t WHERE name IS NOT NULL ORDER BY id") == [[0, "Ann"], [1, "ANN"]]
    assert mlv.rows("SELECT count(name), count(DISTINCT lower(CAST(name AS STRING))) FROM t") == [[2, 1]]
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT CAST(name AS STRING) AS name FROM t")
    for statement in [
        "SELECT id FROM t WHERE name = 'ann'",
        "SELECT count(DISTINCT name) FROM t",
        "SELECT DISTINCT * FROM (SELECT name FROM t)",
        "SELECT name FROM t GROUP BY 1",
        "SELECT * FROM t ORDER BY ALL",
        "SELECT 'ann' UNION SELECT name FROM t",
        "SELECT 'ann' IN (SELECT name FROM t)",
        "SELECT rank() OVER (ORDER BY name) FROM t",
        "SELECT 1 FROM t JOIN v USING (name)",
        "DELETE FROM t WHERE name LIKE 'a%'",
        "CREATE MATERIALIZED LAKE VIEW w AS SELECT * FROM t",
    ]:
        assert "the column `name`, which has a collation" in mlv.sql(statement, status=1).stderr, statement


@pytest.mark.parametrize("collations", [{}, {"name": "spark.UTF8_BINARY"}])
def test_collation_by_bytes_is_no_obstacle(mlv: Mlv, collations: dict[str, str]) -> None:
    write_annotated(mlv, ["Ann", "ANN"], {"__COLLATIONS": collations})
    assert mlv.rows("SELECT id FROM t WHERE name = 'Ann'") == [[0]]
