"""read_files and its kin, in queries, views and streaming tables."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from delta_tables import assert_rows, bag
from file_views import create, ids, mode, write

FILES = "read_files('Files/in', format => 'csv')"


def columns(mlv, query):
    return {column["name"]: column["type"] for column in mlv.json("sql", query)["columns"]}


def files_of(mlv, table):
    return {row[0].removeprefix("Files/in/"): row[1] for row in mlv.rows(f"SHOW FILES IN {table}")}


@pytest.mark.parametrize(
    "source",
    [
        FILES,
        "read_files('Files/in')",
        "read_files('dbfs:/in/*.csv', header => true, `sep` => ',')",
        "read_files('Files/in', format => 'csv', header => true, schema => 'id INT, name STRING')",
    ],
)
def test_a_query_reads_files(mlv, folder, source):
    write(folder / "a.csv", "id,name\n1,Ann\n")
    write(folder / "b.csv", "name,id\nBo,2\n")
    assert mlv.rows(f"SELECT id, name FROM {source} ORDER BY id") == [[1, "Ann"], [2, "Bo"]]


def test_a_path_after_a_format_is_read_as_spark_does(mlv, folder):
    write(folder / "a.csv", "id,name\n1,Ann\n")
    write(folder / "a.json", '{"id": 1}')
    pq.write_table(pa.table({"id": [2]}), folder / "a.parquet")
    assert columns(mlv, "SELECT * FROM csv.`Files/in/a.csv`") == {"_c0": "string", "_c1": "string"}
    assert mlv.rows("SELECT * FROM csv.`Files/in/a.csv`") == [["id", "name"], ["1", "Ann"]]
    assert mlv.rows(
        "SELECT * FROM json.`Files/in/a.json` UNION ALL SELECT * FROM parquet.`Files/in/a.parquet` ORDER BY 1"
    ) == [[1], [2]]


def test_types_are_those_that_a_query_for_spark_expects(mlv, folder):
    write(
        folder / "a.csv",
        'n,price,day,local,amount,precise\n1,2.50,2024-01-02,01/02/2024,"1.234,50",0.12345678901234567891\n',
    )
    write(folder / "a.json", '{"n": 1, "price": 2.5, "day": "2024-01-02", "local": "01-02-2024 10:00:00"}')
    assert list(columns(mlv, "SELECT * FROM read_files('Files/in/a.csv')").values())[:-1] == [
        "int",
        "double",
        "date",
        "string",
        "string",
        "decimal(32,20)",
    ]
    assert list(columns(mlv, "SELECT * FROM read_files('Files/in/a.json')").values())[:-1] == [
        "bigint",
        "double",
        "string",
        "string",
    ]
    asked = "SELECT local FROM read_files('Files/in/a.csv', dateFormat => 'MM/dd/yyyy')"
    assert mlv.rows(asked) == [["2024-01-02"]]


def test_folders_give_columns_and_metadata_names_the_file(mlv, folder):
    write(folder / "year=2024/city=S%C3%A3o Paulo/a.csv", "id\n1\n")
    write(folder / "year=2025/city=__HIVE_DEFAULT_PARTITION__/b.csv", "id\n22\n")
    assert list(columns(mlv, f"SELECT * FROM {FILES}")) == ["id", "year", "city", "_rescued_data"]
    assert mlv.rows(f"SELECT input_file_name() FROM {FILES} WHERE id = 22")[0][0].endswith("/b.csv")
    assert mlv.rows(f"SELECT id, year, city, _metadata.file_name, _metadata.file_size FROM {FILES} ORDER BY id") == [
        [1, 2024, "São Paulo", "a.csv", 5],
        [22, 2025, None, "b.csv", 6],
    ]


@pytest.mark.parametrize(
    ("own", "label", "expected"),
    [("2023", "2024", [2023, 2024]), ("FY23", "2024", ["FY23", "2024"]), ("1.50", "x", ["1.50", "x"])],
)
def test_a_file_outside_the_folders_of_a_column_keeps_its_own_value(mlv, folder, own, label, expected):
    write(folder / "a.csv", f"id,year\n1,{own}\n")
    write(folder / f"year={label}/b.csv", "id,year\n2,7\n")
    assert [row[0] for row in mlv.rows(f"SELECT year FROM {FILES} ORDER BY id")] == expected


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "id,more\n1,\nx,y\n"), ("a.json", '{"id": 1}\n{"id": "x", "more": "y"}')]
)
def test_what_fits_no_column_is_rescued(mlv, folder, name, content):
    write(folder / name, content)
    options = "schema => 'id INT', rescuedDataColumn => 'rest'" + (", header => true" if "csv" in name else "")
    rows = mlv.rows(f"SELECT id, rest FROM read_files('Files/in', {options}) ORDER BY id")
    assert [row[0] for row in rows] == [None, 1]
    rescued = json.loads(rows[0][1])
    assert (rescued["id"], rescued["more"], rows[1][1]) == ("x", "y", None)


def test_a_view_mirrors_its_files_and_joins_them(mlv, folder):
    write(folder / "a.csv", "id,amount\n1,5\n")
    mlv.sql(f"""CREATE TABLE names AS SELECT 1 AS id, 'Ann' AS name;
        CREATE MATERIALIZED VIEW v AS
        SELECT name, sum(amount) AS total FROM {FILES} JOIN names USING (id) GROUP BY name""")
    write(folder / "b.csv", "id,amount\n1,7\n")
    assert mlv.refresh("--incremental")["dbo.v"]["policy"] == "IncrementalRefresh"
    assert_rows(mlv, "dbo.v", [["Ann", 12]])
    (folder / "a.csv").unlink()
    mlv.run("refresh")
    assert_rows(mlv, "dbo.v", [["Ann", 7]])
    assert mlv.refresh()["dbo.v"]["policy"] == "NoRefresh"


@pytest.mark.parametrize(
    ("kind", "first", "later"),
    [
        ("csv", "id,zip\n1,12345\n", "id,zip\n2,01234\n3,AB1\n"),
        ("json", '{"id":1,"zip":12345}', '{"id":2,"zip":"AB1"}'),
    ],
)
def test_a_view_infers_types_anew_for_a_value_that_does_not_fit(mlv, folder, kind, first, later):
    query = "SELECT id, zip FROM read_files('Files/in')"
    write(folder / f"a.{kind}", first)
    mlv.sql(f"CREATE MATERIALIZED VIEW v AS {query}")
    write(folder / f"b.{kind}", later)
    mlv.run("refresh")
    assert_rows(mlv, "dbo.v", mlv.rows(query))
    mlv.run("verify")
    (folder / f"b.{kind}").unlink()
    mlv.run("refresh", "--full")
    assert_rows(mlv, "dbo.v", [[1, 12345]])


def test_a_value_that_does_not_fit_a_hint_is_rescued_incrementally(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    mlv.sql("CREATE MATERIALIZED VIEW v AS SELECT id FROM read_files('Files/in', schemaHints => 'id INT')")
    write(folder / "b.csv", "id\nx\n")
    assert mlv.refresh("--incremental")["dbo.v"]["policy"] == "IncrementalRefresh"
    assert_rows(mlv, "dbo.v", [[1], [None]])


@pytest.mark.parametrize(
    "source", [f"STREAM {FILES}", "cloud_files('Files/in', 'csv', map('cloudFiles.inferColumnTypes', 'true'))"]
)
def test_a_stream_takes_each_file_once_and_outlives_it(mlv, folder, source):
    write(folder / "a.csv", "id\n1\n")
    mlv.sql(f"CREATE STREAMING TABLE t AS SELECT * EXCEPT (_rescued_data) FROM {source}")
    (folder / "a.csv").unlink()
    write(folder / "b.csv", "id,name\n2,Bo\n")
    for options in [[], [], ["--full"]]:
        mlv.run("refresh", *options)
        assert_rows(mlv, "dbo.t", [[1, None], [2, "Bo"]])
    assert files_of(mlv, "t") == {"a.csv": "gone", "b.csv": "taken"}
    mlv.run("verify")


def test_a_bad_file_holds_all_back_unless_it_may_be_set_aside(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    mlv.sql(f"""CREATE STREAMING TABLE strict AS SELECT id FROM STREAM {FILES};
        CREATE STREAMING TABLE t TBLPROPERTIES ('mlv.badFiles' = 'SET_ASIDE') AS SELECT id FROM STREAM {FILES}""")
    write(folder / "b.csv", 'id\n"2\n')
    write(folder / "c.csv", "id\n3\n")
    run = mlv.run("refresh", status=1)
    assert "b.csv" in run.stderr
    assert_rows(mlv, "dbo.strict", [[1]])
    assert_rows(mlv, "dbo.t", [[1], [3]])
    assert files_of(mlv, "t") == {"a.csv": "taken", "b.csv": "set aside", "c.csv": "taken"}
    write(folder / "b.csv", 'id\n"2"\n')
    mlv.run("refresh")
    assert bag(mlv.rows("SELECT * FROM strict")) == bag(mlv.rows("SELECT * FROM t")) == [[1], [2], [3]]
    assert set(files_of(mlv, "t").values()) == {"taken"}


@pytest.mark.parametrize(("bad", "meanwhile"), [("a.csv", [1, 2]), ("a.csv.1", [1])])
def test_a_bad_file_of_a_rotation_neither_repeats_nor_loses_rows(mlv, folder, bad, meanwhile):
    write(folder / "a.csv", "id\n1\n")
    create(mlv, mode("SET_ASIDE", "mlv.badFiles"))
    (folder / "a.csv").rename(folder / "a.csv.1")
    for fault, expected in [("x\n", meanwhile), ("x\n", meanwhile), ("", [1, 2, 3])]:
        for name, text in {"a.csv.1": "id\n1\n2\n", "a.csv": "id\n3\n"}.items():
            write(folder / name, text + (fault if name == bad else ""))
        mlv.run("refresh")
        assert ids(mlv) == expected


def test_a_mirror_keeps_the_rows_of_an_archive_that_is_set_aside(mlv, folder):
    write(folder / "a.csv.gz", gzip.compress(b"id\n1\n"))
    write(folder / "b.csv", "id\n5\n")
    mlv.sql("CREATE MATERIALIZED VIEW v AS SELECT id FROM read_files('Files/in', ignoreCorruptFiles => true)")
    write(folder / "a.csv.gz", gzip.compress(b"id\n2\n")[:15])
    for options in [[], ["--full"]]:
        mlv.run("refresh", *options)
        assert ids(mlv) == [1, 5]
    write(folder / "a.csv.gz", gzip.compress(b"id\n2\n"))
    mlv.run("refresh")
    assert ids(mlv) == [2, 5]


def test_a_json_array_in_utf_16_that_grows_gives_only_its_new_rows(mlv, folder):
    write(folder / "a.json", '[{"id": 1}]'.encode("utf-16"))
    mlv.sql("CREATE STREAMING TABLE t AS SELECT id FROM STREAM read_files('Files/in', format => 'json')")
    write(folder / "a.json", '[{"id": 1}, {"id": 2}]'.encode("utf-16"))
    mlv.run("refresh")
    assert_rows(mlv, "dbo.t", [[1], [2]])


def test_a_file_that_grows_gives_only_its_new_rows(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    mlv.sql(f"CREATE STREAMING TABLE t AS SELECT id FROM STREAM {FILES}")
    write(folder / "a.csv", "id\n1\n2\n")
    mlv.run("refresh")
    assert_rows(mlv, "dbo.t", [[1], [2]])


@pytest.mark.parametrize(
    ("first", "more", "options", "expected"),
    [
        ("1,2024-01-01\n", "2,2024-01-02 10:00:00\n", "", [1, 2]),
        ("1,NA\n", "2,b\n", ", nullValue => 'NA'", [1, 2]),
        ("1,2024-01-01\n2,2024-0", "1-02\n", "", [1, 2, 2]),
        ("1,2024-01-01\n2,2024-0", "1-02\n", ", schemaEvolutionMode => 'none'", [1, 2, 2]),
    ],
)
def test_a_file_that_grows_repeats_no_whole_line_that_is_now_read_otherwise(
    mlv, folder, first, more, options, expected
):
    define = """SET TIME ZONE 'Europe/Berlin';
        CREATE OR REFRESH STREAMING TABLE t AS SELECT id FROM STREAM read_files('Files/in'{})"""
    write(folder / "a.csv", "id,v\n" + first)
    mlv.sql(define.format(""))
    write(folder / "a.csv", "id,v\n" + first + more)
    mlv.sql(define.format(options))
    mlv.run("refresh")
    assert_rows(mlv, "dbo.t", [[value] for value in expected])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("read_files('Files/nowhere', format => 'csv')", "nowhere"),
        ("read_files('Files/in', format => 'xml')", "xml"),
        ("read_files('Files/in', haeder => true)", "haeder"),
        ("read_kafka(bootstrapServers => 'x', subscribe => 'y')", "read_kafka"),
    ],
)
def test_what_cannot_be_read_is_named(mlv, folder, source, cause):
    write(folder / "a.csv", "id\n1\n")
    assert cause in mlv.sql(f"SELECT * FROM {source}", status=1).stderr.splitlines()[0]
