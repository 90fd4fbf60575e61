"""Views that read a folder: USING OneLake_Files."""

import gzip
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from file_views import CSV, create, ids, mode, refresh, types, write
from program import Mlv


def test_fabrics_statement_reads_a_folder_and_takes_only_new_files(mlv, folder):
    write(folder / "a.csv", "id,name\n1,one\n")
    write(folder / "2026/may b.csv.gz", gzip.compress(b"name,id\ntwo,2\n"))
    for ignored in ["_SUCCESS", ".hidden.csv", "_temporary/c.csv", "notes.md"]:
        write(folder / ignored, "not data")
    url = "abfss://Sales@onelake.dfs.fabric.microsoft.com/lake.Lakehouse/Files/in/"
    created = create(mlv, "TBLPROPERTIES ('schema_mode' = 'DYNAMIC', 'refresh_mode' = 'APPEND_ONLY')", path=url)
    assert "Files/in/notes.md" in created.stderr
    assert mlv.rows("SELECT id, name, __filepath__ FROM v ORDER BY id") == [
        [1, "one", "Files/in/a.csv"],
        [2, "two", "Files/in/2026/may b.csv.gz"],
    ]
    assert refresh(mlv)["policy"] == "NoRefresh"

    write(folder / "2026/c.csv", "id,name\n3,three\n")
    (folder / "a.csv").unlink()
    assert mlv.json("explain", "v")["reason"] == "Files/in/ has 1 new file"
    view = refresh(mlv)
    assert (view["policy"], view["files_processed"], view["rows_inserted"]) == ("IncrementalRefresh", 1, 1)
    assert sorted(mlv.read_with_delta_rs("dbo.v")["id"].to_pylist()) == [1, 2, 3]
    mlv.run("verify")


def test_the_folder_is_a_node_of_the_lineage(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    create(mlv)
    mlv.sql("CREATE MATERIALIZED LAKE VIEW gold AS SELECT sum(id) AS total FROM v")
    nodes = [(node["name"], node["kind"], node["reads"]) for node in mlv.records("lineage", "Files/in")]
    assert nodes[:2] == [("Files/in/", "folder", ""), ("dbo.v", "materialized view", "Files/in/")]
    write(folder / "b.csv", "id\n2\n")
    assert [entry["state"] for entry in mlv.records("ls") if entry["state"]] == ["stale", "stale"]
    assert list(mlv.refresh("Files/in/+")) == ["dbo.v", "dbo.gold"]
    assert mlv.rows("SELECT * FROM gold") == [[3]]


def test_mirror_follows_added_changed_and_deleted_files_through_an_aggregate(mlv, folder):
    for name, rows in {"a": "x,1\ny,2", "b": "x,10", "c": "z,100"}.items():
        write(folder / f"{name}.csv", f"k,n\n{rows}\n")
    create(
        mlv, mode("MIRROR") + " AS SELECT k, sum(n) AS n, count(DISTINCT __filepath__) AS files WHERE n > 0 GROUP BY k"
    )
    write(folder / "a.csv", "k,n\nx,3\ny,-2\n")
    (folder / "c.csv").unlink()
    write(folder / "d.csv", "k,n\nw,7\n")
    view = refresh(mlv, "--incremental")
    assert view["reason"] == "Files/in/ has 1 new file, 1 changed file, 1 deleted file"
    assert mlv.rows("SELECT * FROM v ORDER BY k") == [["w", 7, 1], ["x", 13, 2]]
    mlv.run("verify")

    for file in folder.iterdir():
        file.unlink()
    refresh(mlv)
    assert mlv.rows("SELECT * FROM v") == []


@pytest.mark.parametrize(("path", "properties"), [("in/", mode("FULL")), ("in/a.csv", "")])
def test_full_mode_and_a_single_file_are_read_again_when_anything_changes(mlv, folder, path, properties):
    write(folder / "a.csv", "id\n1\n")
    create(mlv, properties, path=path)
    assert refresh(mlv)["policy"] == "NoRefresh"
    write(folder / "a.csv", "id\n2\n")
    assert refresh(mlv)["policy"] == "FullRefresh"
    assert ids(mlv) == [2]


def test_a_file_changed_in_place_is_noticed_even_with_its_size_and_time_kept(mlv, folder):
    file = folder / "a.csv"
    write(file, "id\n1\n")
    create(mlv)
    refresh(mlv)
    before = file.stat()
    write(file, "id\n2\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Files/in/a.csv changed after being taken" in refresh(mlv, status=1)["error"]["message"]

    mlv.sql(f"ALTER TABLE v SET {mode('IGNORE', 'mlv.changedFiles')}")
    assert "keeps the rows that it took" in mlv.run("refresh").stderr
    assert ids(mlv) == [1]
    mlv.sql(f"ALTER TABLE v SET {mode('REPLACE', 'mlv.changedFiles')}")
    refresh(mlv)
    assert ids(mlv) == [2]


def test_a_file_that_grew_was_touched_or_was_moved_gives_no_row_twice(mlv, folder, tmp_path):
    write(folder / "a.csv", "id\n1\n2")
    create(mlv)
    write(folder / "a.csv", "id\n1\n23\n4\n")
    refresh(mlv)
    assert ids(mlv) == [1, 4, 23]

    os.utime(folder / "a.csv", (0, 0))
    assert refresh(mlv)["policy"] == "NoRefresh"
    (folder / "done").mkdir()
    (folder / "a.csv").rename(folder / "done/a.csv")
    assert refresh(mlv)["policy"] == "NoRefresh"

    copy = Mlv(shutil.copytree(mlv.lake, tmp_path / "copy"))
    assert refresh(copy)["policy"] == "NoRefresh"
    assert ids(copy) == [1, 4, 23]


@pytest.mark.parametrize("changed_files", ["FAIL", "REPLACE", "IGNORE"])
def test_the_name_of_a_moved_file_is_free_for_the_next_delivery(mlv, folder, changed_files):
    write(folder / "a.csv", "id\n1\n")
    create(mlv, mode(changed_files, "mlv.changedFiles"))
    for number in (2, 3):
        (folder / "a.csv").rename(folder / f"done-{number - 1}.csv")
        refresh(mlv)
        write(folder / "a.csv", f"id\n{number}\n")
        assert refresh(mlv)["reason"] == "Files/in/ has 1 new file, 1 file taken before under another name"
    assert mlv.rows("SELECT * FROM v ORDER BY id") == [
        [1, "Files/in/done-1.csv"],
        [2, "Files/in/done-2.csv"],
        [3, "Files/in/a.csv"],
    ]
    assert refresh(mlv)["policy"] == "NoRefresh"


@pytest.mark.parametrize(("changed_files", "rows"), [("REPLACE", [2, 3, 4]), ("IGNORE", [1, 2, 3])])
def test_rotated_files_are_taken_once_until_one_is_overwritten(mlv, folder, changed_files, rows):
    def rotate(number):
        for older, newer in [("2.csv", "1.csv"), ("1.csv", "0.csv")]:
            if (folder / newer).exists():
                (folder / newer).replace(folder / older)
        write(folder / "0.csv", f"id\n{number}\n")

    rotate(1)
    create(mlv, mode(changed_files, "mlv.changedFiles"))
    for number in (2, 3):
        rotate(number)
        refresh(mlv)
    assert ids(mlv) == [1, 2, 3]
    rotate(4)
    refresh(mlv)
    assert ids(mlv) == rows


def test_a_file_that_is_gone_accounts_for_one_with_its_content_and_says_so_once(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    create(mlv)
    (folder / "a.csv").rename(folder / "b.csv")
    assert "Skipped Files/in/b.csv" in mlv.run("refresh").stderr
    write(folder / "c.csv", "id\n1\n")
    assert "Skipped" not in mlv.run("refresh").stderr
    for arguments in [(), ("--full",)]:
        refresh(mlv, *arguments)
        assert mlv.rows("SELECT * FROM v ORDER BY 2") == [[1, "Files/in/a.csv"], [1, "Files/in/c.csv"]]


@pytest.mark.parametrize(("option", "instant"), [("", "11:00"), (", 'timeZone' = 'Asia/Tokyo'", "03:00")])
def test_times_are_in_the_zone_of_the_option_or_else_of_the_statement(mlv, folder, option, instant):
    write(folder / "a.csv", "at\n2024-01-01 12:00\n")
    using = f"USING OneLake_Files OPTIONS ({CSV}, 'path' = 'in/'{option})"
    mlv.sql(f"SET TIME ZONE 'Europe/Paris'; CREATE MATERIALIZED LAKE VIEW v {using}")
    write(folder / "b.csv", "at\n2024-01-01 12:00\n")
    refresh(mlv)
    assert mlv.rows("SELECT at FROM v") == [[f"2024-01-01 {instant}:00"]] * 2


@pytest.mark.parametrize(
    ("extension", "content", "column"),
    [("csv", "at\nWHEN\n", "at"), ("json", '{"log": {"at": ["WHEN"]}}', "log.at[0]")],
)
def test_a_date_that_widens_starts_in_the_zone_of_the_times(mlv, folder, extension, content, column):
    write(folder / f"a.{extension}", content.replace("WHEN", "2024-01-02"))
    create(mlv, options=f"'format' = '{extension}', 'header' = 'true', 'timeZone' = 'Asia/Tokyo'")
    write(folder / f"b.{extension}", content.replace("WHEN", "2024-01-02 00:00:00"))
    for arguments in [(), ("--full",)]:
        refresh(mlv, *arguments)
        assert mlv.rows(f"SELECT {column} FROM v") == [["2024-01-01 15:00:00"]] * 2


@pytest.mark.parametrize("schema_mode", ["DYNAMIC", "FIXED"])
@pytest.mark.parametrize("rows", ["2,b\n", "2,b\n3,c\n"])
def test_a_file_that_lacks_its_header_does_not_lose_a_row(mlv, folder, schema_mode, rows):
    write(folder / "a.csv", "id,name\n1,a\n")
    create(mlv, mode(schema_mode, "schema_mode"))
    write(folder / "b.csv", rows)
    assert "Files/in/b.csv" in refresh(mlv, status=1)["error"]["message"]
    write(folder / "b.csv", "id,name\n" + rows)
    assert refresh(mlv)["rows_inserted"] == rows.count("\n")


@pytest.mark.parametrize("schema_mode", ["DYNAMIC", "FIXED"])
def test_a_column_gets_its_type_from_its_first_values(mlv, folder, schema_mode):
    write(folder / "a.csv", "id,amount\n1,\n")
    create(mlv, mode(schema_mode, "schema_mode"))
    (folder / "a.csv").unlink()
    write(folder / "b.csv", "id,amount\n2,\n")
    assert refresh(mlv)["policy"] == "IncrementalRefresh"
    write(folder / "c.csv", "id,amount\n3,9\n4,100\n")
    refresh(mlv)
    assert mlv.rows("SELECT count(*), max(amount) FROM v") == [[4, 100]]


def test_every_part_of_json_gets_its_type_from_its_first_values(mlv, folder):
    write(folder / "a.json", '{"id": 1, "user": null, "tags": [], "items": [{"name": "x", "n": null}, null]}')
    create(mlv, options="'format' = 'json'")
    write(folder / "b.json", '{"id": 2, "user": {"age": 30}, "tags": [{"k": 7}], "items": [{"n": 5, "more": 6}]}')
    refresh(mlv)
    assert mlv.rows("SELECT id, user.age, tags[0].k, items[0].n, string(items) FROM v ORDER BY id") == [
        [1, None, None, None, "[{x, null, null}, null]"],
        [2, 30, 7, 5, "[{null, 5, 6}]"],
    ]


@pytest.mark.parametrize("refresh_mode", ["APPEND_ONLY", "MIRROR"])
@pytest.mark.parametrize(("cut", "beside"), [("id,da", False), ("id,day\n2,2024-0", False), ("id,day\n2,2024-0", True)])
def test_a_half_written_first_file_fixes_no_type(mlv, folder, refresh_mode, cut, beside):
    if beside:
        write(folder / "a.csv", "id,day\n1,2024-01-01\n")
    write(folder / "b.csv", cut)
    create(mlv, mode(refresh_mode))
    write(folder / "b.csv", "id,day\n2,2024-02-02\n")
    refresh(mlv)
    assert types(mlv) == {"id": "int", "day": "date", "__filepath__": "string"}
    assert ids(mlv) == ([1, 2] if beside else [2])


@pytest.mark.parametrize(
    ("extension", "first", "second"),
    [("csv", "id,amount\n1,10\n", "id,eur\n2,500\n"), ("json", '{"id":1,"amount":10}', '{"id":2,"eur":500}')],
)
def test_a_column_in_use_that_seems_renamed_stops_the_refresh(mlv, folder, extension, first, second):
    options = f"'format' = '{extension}', 'header' = 'true'"
    write(folder / f"a.{extension}", first)
    create(mlv, options=options)
    mlv.sql(
        "CREATE VIEW every AS SELECT * FROM v; CREATE MATERIALIZED LAKE VIEW total AS SELECT sum(amount) n FROM every"
    )
    write(folder / f"b.{extension}", second)
    error = refresh(mlv, status=1)["error"]
    assert error["code"] == "MLV_SCHEMA_MISMATCH"
    assert "lacks the column `amount`, which `dbo`.`total` uses, and is the first to have `eur`" in error["message"]
    assert "seems renamed" in create(mlv, "AS SELECT id, amount AS eur", options=options, status=1).stderr

    create(mlv, "AS SELECT id, coalesce(amount, eur) AS amount", options=options)
    mlv.refresh()
    assert mlv.rows("SELECT * FROM total") == [[510]]


def test_a_declared_column_is_not_taken_for_a_renamed_one(mlv, folder):
    write(folder / "a.csv", "id,amount\n1,10\n")
    write(folder / "b.csv", "id,note\n2,x\n")
    assert "seems renamed" in create(mlv, "AS SELECT sum(amount) AS n", status=1).stderr
    assert "`amount` is missing from Files/in/b.csv" in create(mlv, "AS SELECT sum(amount) n", "(note STRING)").stderr


def test_a_column_that_a_file_lacks_is_named(mlv, folder):
    write(folder / "a.csv", "id,name,note\n1,a,b\n")
    create(mlv)
    write(folder / "b.csv", "id,name,note\n2,,\n")
    assert "missing" not in mlv.run("refresh").stderr
    write(folder / "c.csv", "id\n3\n")
    assert "`name`, `note` are missing from Files/in/c.csv" in mlv.run("refresh").stderr


def test_a_file_of_another_format_is_named_when_it_lands(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    write(folder / "README.md", "")
    create(mlv)
    write(folder / "b.xlsx", "x")
    assert "Left out Files/in/b.xlsx," in mlv.run("refresh").stderr
    assert "Left out" not in mlv.run("refresh").stderr


@pytest.mark.parametrize("path", ["in/", "in/*/*.csv"])
def test_a_link_to_a_missing_folder_is_an_error_and_not_an_empty_one(mlv, folder, tmp_path, path):
    write(tmp_path / "disk/a.csv", "id\n1\n")
    (folder / "shortcut").symlink_to(tmp_path / "disk")
    create(mlv, mode("MIRROR"), path=path)
    shutil.rmtree(tmp_path / "disk")
    assert "Files/in/shortcut is a link to nothing" in refresh(mlv, status=1)["error"]["message"]
    assert ids(mlv) == [1]


def test_a_dynamic_schema_gains_columns_and_widens_without_losing_the_rows_of_deleted_files(mlv, folder):
    write(folder / "a.csv", "id,amount,note\n1,1.5,old\n")
    create(mlv)
    (folder / "a.csv").unlink()
    write(folder / "b.csv", "id,amount,extra\n5000000000,2.125,new\n")
    view = refresh(mlv)
    assert view["policy"] == "FullRefresh"
    assert "`extra` is new" in view["reason"]
    assert mlv.rows("SELECT * EXCEPT (__filepath__) FROM v ORDER BY id") == [
        [1, "1.500", "old", None],
        [5000000000, "2.125", None, "new"],
    ]


@pytest.mark.parametrize("drift", ["id,name,more\n2,b,c\n", "id\n2\n", "id,name\n2.5,b\n"])
def test_a_fixed_schema_refuses_drift(mlv, folder, drift):
    write(folder / "a.csv", "id,name\n1,a\n")
    create(mlv, mode("FIXED", "schema_mode"))
    write(folder / "b.csv", drift)
    for arguments in [(), ("--full",)]:
        assert "Files/in/b.csv" in refresh(mlv, *arguments, status=1)["error"]["message"]
    assert ids(mlv) == [1]


def test_files_that_disagree_cannot_start_a_fixed_schema(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    write(folder / "b.csv", "id,name\n1,a\n")
    assert "Files/in/b.csv" in create(mlv, mode("FIXED", "schema_mode"), status=1).stderr
    assert not mlv.folder("dbo.v").exists()


def test_a_bad_file_is_not_taken_until_it_is_mended(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    create(mlv, before="(CONSTRAINT small CHECK (id < 10), CHECK (id > 0) ON MISMATCH DROP)")
    write(folder / "b.csv", "id\n2\n-2\n")
    write(folder / "c.csv", "id\n3\nn/a\n")
    assert "Files/in/c.csv, line 3" in refresh(mlv, status=1)["error"]["message"]
    write(folder / "c.csv", "id\n3\n30\n")
    assert refresh(mlv, status=1)["violations"] == {"small": 1, "check_2": 1}
    assert mlv.rows("SELECT id, __filepath__ FROM rejected_rows(v)") == [[30, "Files/in/c.csv"]]
    assert ids(mlv) == [1]

    write(folder / "c.csv", "id\n3\n")
    assert refresh(mlv)["files_processed"] == 2
    assert ids(mlv) == [1, 2, 3]
    assert mlv.rows("SELECT id, __filepath__ FROM rejected_rows(v)") == [[-2, "Files/in/b.csv"]]


def test_a_sensitive_view_names_the_line_and_not_the_value(mlv, folder):
    write(folder / "a.csv", "id,code\n1,007007\n")
    assert "007007" not in create(mlv, mode("true", "mlv.sensitive")).stderr
    write(folder / "b.csv", "id,code\nsecret,1\n")
    message = refresh(mlv, status=1)["error"]["message"]
    assert "Files/in/b.csv, line 2" in message
    assert "secret" not in message


def test_declared_types_let_a_view_start_from_an_empty_folder(mlv, folder):
    assert "declare the columns" in create(mlv, status=1).stderr
    create(mlv, "AS SELECT *", before="(id BIGINT, price DECIMAL(6,2), CHECK (price > 0))")
    write(folder / "a.csv", "price,id\n1.5,1\n")
    assert refresh(mlv)["policy"] == "IncrementalRefresh"
    assert types(mlv) == {"id": "bigint", "price": "decimal(6,2)"}

    statement = mlv.rows("SHOW CREATE MATERIALIZED LAKE VIEW v")[0][0]
    mlv.sql(f"DROP MATERIALIZED LAKE VIEW v; {statement}")
    assert mlv.rows("SELECT * FROM v") == [[1, "1.50"]]


@pytest.mark.parametrize(
    ("options", "content", "rows"),
    [
        ("", "a,1\nb,2\n", [["a", 1], ["b", 2]]),
        (", 'sep' = '|', 'inferSchema' = 'false'", "a,b|1\n", [["a,b", "1"]]),
        (""", 'delimiter' = '\\t', 'quote' = "'", 'escape' = '\\\\'""", "'it\\'s\t'\t1\n", [["it's\t", 1]]),
        (", 'multiLine' = 'true'", '"a\nb",1\n', [["a\nb", 1]]),
        (", 'nullValue' = 'NA', 'comment' = '#'", "# made today\nNA,1\nb,NA\n", [[None, 1], ["b", None]]),
        (", 'encoding' = 'ISO-8859-2'", "Łódź,1\n".encode("iso-8859-2"), [["Łódź", 1]]),
        (", 'dateFormat' = 'MM/dd/yyyy'", "03/04/2024,1\n", [["2024-03-04", 1]]),
        (", 'timestampFormat' = 'dd.MM.yyyy HH:mm'", "03.04.2024 08:30,1\n", [["2024-04-03 08:30:00", 1]]),
        (", 'ignoreLeadingWhiteSpace' = 'true', 'ignoreTrailingWhiteSpace' = 'true'", " a , 1 \n", [["a", 1]]),
        (
            ", 'schema' = 'a STRING, b INT', 'columnNameOfCorruptRecord' = 'raw'",
            "a,1\nb,x\n",
            [["a", 1, None], ["b", None, "b,x"]],
        ),
    ],
)
def test_sparks_csv_options(mlv, folder, options, content, rows):
    write(folder / "a.csv", content)
    create(mlv, "AS SELECT *", options=f"'format' = 'csv'{options}")
    assert sorted(mlv.rows("SELECT * FROM v"), key=str) == sorted(rows, key=str)
    write(folder / "b.csv", content)
    assert refresh(mlv, "--incremental")["rows_inserted"] == len(rows)


def test_what_earlier_files_settled_holds_for_a_later_ambiguous_one(mlv, folder):
    write(folder / "a.csv", "day\n31/12/2024\n")
    create(mlv)
    write(folder / "b.csv", "day\n03/04/2025\n")
    refresh(mlv)
    assert mlv.rows("SELECT max(day) FROM v") == [["2025-04-03"]]


def test_json_gains_nested_fields(mlv, folder):
    write(folder / "a.json", '[{"id": 1, "user": {"name": "Ann"}}]')
    create(mlv, options="'format' = 'json'")
    write(folder / "b.jsonl", '{"id": 2, "user": {"age": 30, "name": "Bo"}}\n')
    refresh(mlv)
    assert mlv.rows("SELECT id, user.name, user.age FROM v ORDER BY id") == [[1, "Ann", None], [2, "Bo", 30]]


def test_parquet_by_a_pattern_outside_the_lake(mlv, tmp_path):
    for name, value in {"x1/a.parquet": 1, "x2/deep/b.parquet": 2, "y/c.parquet": 3}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        pq.write_table(pa.table({"id": [value]}), tmp_path / name)
    create(mlv, options="'format' = 'parquet'", path=f"{tmp_path}/x*")
    assert ids(mlv) == [1, 2]
    create(mlv, options="'format' = 'parquet'", path=f"{tmp_path}/**/[bc].parquet")
    assert ids(mlv) == [1, 2, 3]
    mlv.sql(f"ALTER MATERIALIZED LAKE VIEW v FORGET FILES '{tmp_path}/x1'")
    assert ids(mlv) == [2, 3]


def test_a_missing_folder_is_an_error_and_not_an_empty_one(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    create(mlv, mode("MIRROR"))
    shutil.rmtree(folder)
    assert refresh(mlv, status=1)["error"]["code"] == "PATH_NOT_FOUND"
    assert ids(mlv) == [1]


@pytest.mark.parametrize("lost", ["_mlv", "_mlv_taken"])
def test_a_mirror_that_has_lost_its_state_reads_its_files_again(mlv, folder, lost):
    write(folder / "a.csv", "id\n1\n")
    create(mlv, mode("MIRROR"))
    shutil.rmtree(mlv.folder("dbo.v") / lost)
    write(folder / "b.csv", "id\n2\n")
    assert refresh(mlv)["policy"] == "FullRefresh"
    assert ids(mlv) == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ({"path": "../elsewhere"}, "has '..' in it"),
        ({"path": "nowhere/"}, "there is no folder or file Files/nowhere"),
        ({"path": "abfss://w@onelake.dfs.fabric.microsoft.com/lake.Lakehouse/Tables/in/"}, "not under Files/"),
        ({"path": "gs://bucket/in/"}, "gs://, which is not supported"),
        ({"options": "'header' = 'true'"}, "needs the option 'format'"),
        ({"options": "'format' = 'csv', 'headr' = 'true'"}, "header"),
        ({"after": mode("APPEND")}, "refresh_mode must be one of APPEND_ONLY, FULL, MIRROR"),
        ({"after": "AS SELECT * FROM t"}, "one SELECT without FROM"),
        ({"after": "AS SELECT idd"}, "Did you mean `id`?"),
    ],
)
def test_a_wrong_statement_names_its_fault_and_leaves_nothing(mlv, folder, arguments, text):
    write(folder / "a.csv", "id\n1\n")
    assert text in create(mlv, **arguments, status=1).stderr
    assert not mlv.folder("dbo.v").exists()


def test_many_small_refreshes_and_rivals_take_each_file_once(mlv, folder):
    write(folder / "0.csv", "id\n0\n")
    create(mlv, mode("MIRROR"))

    def deliver(number):
        write(folder / f"_{number}", f"id\n{number}\n")
        (folder / f"_{number}").rename(folder / f"{number}.csv")
        mlv.run("refresh")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(deliver, range(1, 46)))
    for number in range(1, 6):
        deliver(45 + number)
    (folder / "7.csv").unlink()
    refresh(mlv, "--incremental")
    assert ids(mlv) == [number for number in range(51) if number != 7]
    assert len(list((mlv.folder("dbo.v") / "_mlv_taken").glob("*.parquet"))) <= 34
