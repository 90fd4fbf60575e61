"""`mlv load --mode append` adds the rows of each delivery once."""

import gzip
import json
import os
import re

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from file_views import write


def append(mlv, *arguments, status=0):
    return mlv.run("load", *arguments, "--into", "t", "--mode", "append", status=status)


def stops(mlv, *arguments):
    errors = append(mlv, *arguments, status=1).stderr
    assert "MLV_DATA_AT_RISK" in errors
    return errors


def ids(mlv):
    return [row[0] for row in mlv.rows("SELECT id FROM t ORDER BY id")]


def write_theirs(mlv, mode):
    write_deltalake(mlv.folder("dbo.t"), pa.table({"id": pa.array([9], pa.int32())}), mode=mode)


@pytest.fixture
def loaded(mlv, tmp_path):
    file = tmp_path / "in/a.csv"
    write(file, "id\n1\n2\n")
    append(mlv, file)
    return file


def test_a_file_that_is_compressed_renamed_or_linked_is_skipped(mlv, loaded):
    write(loaded.with_name("a.csv.gz"), gzip.compress(loaded.read_bytes()))
    assert "a.csv.gz, whose content is already loaded" in append(mlv, loaded.with_name("a.csv.gz")).stderr
    loaded.with_name("hard.csv").hardlink_to(loaded)
    loaded.with_name("soft.csv").symlink_to(loaded)
    append(mlv, loaded.parent)
    append(mlv, loaded.rename(loaded.parent.with_name("renamed.csv")))
    assert ids(mlv) == [1, 2]


def test_a_file_that_has_grown_gives_its_new_rows(mlv, loaded):
    write(loaded, "id\n1\n2\n1\n3")
    assert append(mlv, loaded).stdout.startswith("loaded 2 rows")
    write(loaded.parent / "done/a.csv.gz", gzip.compress(b"id\n1\n2\n1\n3\n45"))
    loaded.unlink()
    for _ in range(2):
        append(mlv, loaded.parent)
        assert ids(mlv) == [1, 1, 2, 3, 45]
    write(loaded.parent / "done/a.csv.gz", gzip.compress(b"id\n1\n2\n1\n3\n456"))
    assert "half written" in stops(mlv, loaded.parent)


@pytest.mark.parametrize(
    ("content", "flag", "expected"),
    [
        ("id\n1\n2\n", "--force", [1, 1, 2, 2]),
        ("id\n1\n2\n", "--skip-loaded", [1, 2]),
        ("id\n1\n2\n3\n", "--skip-loaded", [1, 2, 3]),
    ],
)
def test_content_that_comes_again_under_another_name_is_asked_about(mlv, loaded, content, flag, expected):
    write(later := loaded.with_name("b.csv"), content)
    assert flag in stops(mlv, later)
    append(mlv, later, flag)
    assert ids(mlv) == expected


def test_an_equal_file_beside_the_loaded_one_is_another_delivery(mlv, loaded):
    write(loaded.with_name("b.csv"), loaded.read_bytes())
    for _ in range(2):
        append(mlv, loaded.parent)
        assert ids(mlv) == [1, 1, 2, 2]


def test_a_file_without_rows_resembles_no_other(mlv, tmp_path):
    write(tmp_path / "a.csv", "id\n")
    write(tmp_path / "b.csv", "id\n1\n")
    write(tmp_path / "c.csv", "id\n2\n")
    append(mlv, tmp_path / "a.csv", tmp_path / "b.csv")
    append(mlv, tmp_path / "c.csv")
    assert ids(mlv) == [1, 2]


@pytest.mark.parametrize("how", ["overwrite", "delete and append", "overwrite, then clean the log"])
def test_after_another_writers_overwrite_a_loaded_file_is_asked_about(mlv, loaded, how):
    if how == "delete and append":
        mlv.delta_table("dbo.t").delete()
    write_theirs(mlv, "append" if how == "delete and append" else "overwrite")
    if how.endswith("log"):
        mlv.sql("ALTER TABLE t SET TBLPROPERTIES (note = 'later')")
        mlv.delta_table("dbo.t").create_checkpoint()
        for version in (0, 1):
            (mlv.folder("dbo.t") / "_delta_log" / f"{version:020}.json").unlink()
    write(other := loaded.with_name("b.csv"), "id\n3\n")
    append(mlv, other)
    assert "may have been overwritten" in stops(mlv, loaded)
    append(mlv, loaded, "--force")
    append(mlv, loaded, other)
    assert ids(mlv) == [1, 2, 3, 9]


def test_another_writers_edits_leave_a_file_loaded(mlv, loaded):
    write_theirs(mlv, "append")
    mlv.delta_table("dbo.t").delete("id = 1")
    mlv.delta_table("dbo.t").optimize.compact()
    append(mlv, loaded)
    assert ids(mlv) == [2, 9]


def test_marks_outlast_the_retention_of_transactions(mlv, loaded):
    mlv.sql("ALTER TABLE t SET TBLPROPERTIES (delta.setTransactionRetentionDuration = 'interval 0 seconds')")
    write_theirs(mlv, "append")
    mlv.delta_table("dbo.t").create_checkpoint()
    append(mlv, loaded)
    assert ids(mlv) == [1, 2, 9]


def keep_only_the_hash(mlv):
    """Leaves the one mark that the first release wrote."""
    commit = mlv.folder("dbo.t") / "_delta_log" / f"{0:020}.json"
    actions = commit.read_text().splitlines(keepends=True)
    kept = [
        line for line in actions if not json.loads(line).get("txn", {}).get("appId", "").startswith("mlv.rows.load")
    ]
    assert len(kept) == len(actions) - 1
    commit.write_text("".join(kept))
    return commit


def test_a_later_delivery_is_not_taken_for_the_file_of_a_mark_that_has_only_a_hash(mlv, loaded):
    commit = keep_only_the_hash(mlv)
    millis = int(loaded.stat().st_mtime * 1000) + 1
    commit.write_text(re.sub(r'"lastUpdated":\d+', f'"lastUpdated":{millis}', commit.read_text()))
    write(later := loaded.with_name("next_day.csv"), loaded.read_bytes())
    os.utime(later, (millis / 1000 + 5,) * 2)
    assert "has the same content" in stops(mlv, later)
    append(mlv, loaded)
    append(mlv, later, "--force")
    assert ids(mlv) == [1, 1, 2, 2]


def test_a_mark_that_has_only_a_hash_is_enough(mlv, loaded):
    keep_only_the_hash(mlv)
    write(packed := loaded.with_name("b.csv.gz"), gzip.compress(loaded.read_bytes()))
    append(mlv, loaded)
    append(mlv, packed)
    write(loaded, "id\n1\n2\n3\n")
    assert "begins with all the content" in stops(mlv, loaded)
    append(mlv, loaded, "--skip-loaded")
    assert ids(mlv) == [1, 2, 3]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_in_a_wide_encoding_may_grow(mlv, tmp_path, encoding, indent):
    for values in ([1, 2], [1, 2, 3]):
        write(tmp_path / "a.json", json.dumps([{"id": value} for value in values], indent=indent).encode(encoding))
        append(mlv, tmp_path / "a.json")
    assert ids(mlv) == [1, 2, 3]


def test_a_json_array_may_grow_after_a_file_of_nearly_its_size(mlv, tmp_path):
    for name, text in (("a", '[{"id":7}\n]\n'), ("b", '[{"id":10}\n]\n'), ("b", '[{"id":10},{"id":11}\n]\n')):
        write(tmp_path / f"{name}.json", text)
        append(mlv, tmp_path / f"{name}.json")
    assert ids(mlv) == [7, 10, 11]


def test_a_rewritten_file_is_added_with_a_note(mlv, loaded):
    write(loaded, "id\n1\n5\n")
    assert "a.csv changed after being loaded" in append(mlv, loaded).stderr
    assert ids(mlv) == [1, 1, 2, 5]


def test_a_file_may_grow_by_a_row_with_a_new_key(mlv, tmp_path):
    for text in ('{"id": 1}\n', '{"id": 1}\n{"id": 2, "b": 3}\n'):
        write(tmp_path / "a.jsonl", text)
        append(mlv, tmp_path / "a.jsonl", "--merge-schema")
    assert mlv.rows("SELECT * FROM t ORDER BY id") == [[1, None], [2, 3]]


@pytest.mark.parametrize(("indent", "end"), [(None, ""), (None, "\n"), (2, "\r\n")])
def test_a_json_array_that_has_grown_gives_its_new_rows(mlv, tmp_path, indent, end):
    for values in ([1, 2], [1, 2, 1], [1, 2, 1], [1, 2, 1, 3, 4]):
        write(tmp_path / "a.json", json.dumps([{"id": value} for value in values], indent=indent) + end)
        append(mlv, tmp_path / "a.json")
        assert ids(mlv) == sorted(values)
