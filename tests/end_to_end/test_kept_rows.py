"""The rows that a view of files has taken are data: only FORGET discards them."""

import json
import os
import shutil

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from file_views import CSV, create, forget, ids, mode, refresh, stops, types, write


@pytest.fixture
def cleared(mlv, folder):
    """A view with the ids 1 and 2, of which only the second is still in a file. Gives the view's folder."""
    write(folder / "a.csv", "id,code\n1,1.5\n")
    write(folder / "b.csv", "id,code\n2,2\n")
    create(mlv)
    (folder / "a.csv").unlink()
    return mlv.folder("dbo.v")


def delete(view, *patterns):
    for pattern in patterns:
        files = list(view.glob(pattern))
        assert files, pattern
        for file in files:
            file.unlink()


def test_full_and_replace_read_what_is_there_and_keep_the_rest(mlv, cleared):
    assert refresh(mlv, "--full")["files_processed"] == 1
    assert ids(mlv) == [1, 2]
    assert "rows of Files/in/a.csv stay" in create(mlv, "AS SELECT id WHERE id > 1").stderr
    assert ids(mlv) == [2]
    create(mlv, options=CSV + ", 'nullValue' = '2'")
    assert mlv.rows("SELECT id FROM v ORDER BY __filepath__") == [[1], [None]]
    mlv.run("verify")


def test_another_path_adds_to_the_rows_and_recognises_moved_files(mlv, folder, cleared):
    folder.rename(folder.with_name("landing"))
    write(folder.with_name("landing") / "c.csv", "id\n3\n")
    create(mlv, path="landing/")
    assert ids(mlv) == [1, 2, 3]


def test_declared_types_convert_the_kept_rows_or_refuse(mlv, cleared):
    errors = create(mlv, before="(code INT)", status=1).stderr
    assert "MLV_DATA_AT_RISK" in errors
    assert "FORGET FILES 'Files/in/a.csv'" in errors
    create(mlv, before="(id SMALLINT, code STRING)")
    assert mlv.rows("SELECT id, code FROM v ORDER BY id") == [[1, "1.5"], [2, "2"]]
    assert "MLV_DATA_AT_RISK" in create(mlv, before="(code INT)", status=1).stderr
    create(mlv, before="(id BIGINT, code DECIMAL(4,2))")
    assert mlv.rows("SELECT id, code FROM v ORDER BY id") == [[1, "1.50"], [2, "2.00"]]


@pytest.mark.parametrize("options", ["'format' = 'csv'", CSV + ", 'delimiter' = ';'"])
def test_options_that_give_other_columns_need_the_old_rows_forgotten(mlv, cleared, options):
    assert "FORGET ALL FILES" in create(mlv, options=options, status=1).stderr
    forget(mlv, "ALL FILES")
    create(mlv, options=options)
    assert "id" not in types(mlv)


def test_a_rewritten_file_stops_a_full_refresh_too(mlv, folder, cleared):
    write(folder / "b.csv", "id,code\n7,7\n")
    assert "FORGET FILES 'Files/in/b.csv'" in stops(mlv, "--full")
    assert "MLV_DATA_AT_RISK" in create(mlv, status=1).stderr
    assert "next refresh takes Files/in/b.csv anew" in forget(mlv, "FILES 'Files/in/b.csv'").stderr
    assert ids(mlv) == [1]
    assert refresh(mlv)["policy"] == "IncrementalRefresh"
    assert ids(mlv) == [1, 7]


@pytest.mark.parametrize("new_mode", ["MIRROR", "FULL"])
def test_another_mode_waits_until_the_missing_files_are_forgotten(mlv, folder, cleared, new_mode):
    assert "MLV_DATA_AT_RISK" in create(mlv, mode(new_mode), status=1).stderr
    mlv.sql(f"ALTER MATERIALIZED LAKE VIEW v SET {mode(new_mode)}")
    assert "only copy of the rows of Files/in/a.csv" in stops(mlv)
    assert ids(mlv) == [1, 2]
    forget(mlv, "MISSING FILES")
    refresh(mlv)
    assert ids(mlv) == [2]
    (folder / "b.csv").unlink()
    refresh(mlv)
    assert ids(mlv) == []


def test_a_view_of_tables_cannot_take_the_place_of_the_only_copy(mlv, cleared):
    statement = "CREATE OR REPLACE MATERIALIZED LAKE VIEW v AS SELECT 9 AS id"
    assert "MLV_DATA_AT_RISK" in mlv.sql(statement, status=1).stderr
    forget(mlv, "MISSING FILES")
    mlv.sql(statement)
    assert ids(mlv) == [9]


def test_append_only_on_a_single_file_means_what_it_says(mlv, folder):
    write(folder / "a.csv", "id\n1\n")
    create(mlv, mode("APPEND_ONLY"), path="in/a.csv")
    write(folder / "a.csv", "id\n1\n2\n")
    refresh(mlv)
    write(folder / "a.csv", "id\n3\n")
    assert "changed after being taken" in stops(mlv)
    assert ids(mlv) == [1, 2]


def write_newer_format(view):
    for file in view.glob("_mlv/*.json"):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 2}))


def cut_manifest_short(view):
    (file,) = view.glob("_mlv_taken/manifest-*")
    file.write_text(file.read_text()[:50])


MISHAPS = {
    "record": lambda view: delete(view, "_mlv/*.json"),
    "list": lambda view: delete(view, "_mlv_taken/files-*", "_mlv_taken/hashes.json"),
    "record and list": lambda view: delete(view, "_mlv/*.json", "_mlv_taken/files-*"),
    "manifest": cut_manifest_short,
    "format": write_newer_format,
    "commit": lambda view: write_deltalake(
        view, pa.table({"id": pa.array([9], pa.int32())}), mode="overwrite", schema_mode="merge"
    ),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_view_recovers_from_damage_to_part_of_its_bookkeeping(mlv, folder, cleared, mishap):
    MISHAPS[mishap](cleared)
    refresh(mlv)
    write(folder / "c.csv", "id,code\n3,3\n")
    assert refresh(mlv)["policy"] == "IncrementalRefresh"
    assert ids(mlv) == [1, 2, 3]


def test_a_view_recovers_again_after_a_recovery_that_rewrote_its_copy(mlv, cleared):
    for _ in range(2):
        delete(cleared, "_mlv/*.json")
        refresh(mlv, "--full")
    assert ids(mlv) == [1, 2]


def test_without_any_bookkeeping_a_view_stops_and_its_copy_stays(mlv, cleared):
    delete(cleared, "_mlv*/*.json")
    copy = list(cleared.glob("_mlv_taken/*"))
    for file in copy:
        os.utime(file, (0, 0))
    for arguments in [(), ("--full",)]:
        assert "FORGET ALL FILES" in stops(mlv, *arguments)
    assert "MLV_DATA_AT_RISK" in create(mlv, status=1).stderr
    assert "MLV_DATA_AT_RISK" in forget(mlv, "MISSING FILES", status=1).stderr
    assert ids(mlv) == [1, 2]
    assert list(cleared.glob("_mlv_taken/*")) == copy

    forget(mlv, "ALL FILES")
    assert ids(mlv) == [2]
    assert refresh(mlv)["policy"] == "NoRefresh"


def test_a_lost_copy_is_made_again_only_from_all_of_its_files(mlv, folder, cleared):
    delete(cleared, "_mlv_taken/*.parquet")
    assert "Files/in/a.csv cannot be read again" in stops(mlv)
    forget(mlv, "MISSING FILES")
    assert ids(mlv) == [2]
    delete(cleared, "_mlv_taken/*.parquet")
    assert refresh(mlv)["policy"] == "FullRefresh"
    assert ids(mlv) == [2]


def test_a_list_of_paths_and_hashes_alone_is_enough(mlv, folder):
    for number, name in enumerate(["gone", "moved", "kept"]):
        write(folder / f"{name}.csv", f"id\n{number}\n")
    create(mlv)
    (folder / "gone.csv").unlink()
    (folder / "moved.csv").rename(folder / "renamed.csv")
    refresh(mlv)
    delete(mlv.folder("dbo.v"), "_mlv_taken/manifest-*")
    (listing,) = mlv.folder("dbo.v").glob("_mlv_taken/files-*")
    listing.write_text(json.dumps([entry[:4] for entry in json.loads(listing.read_text())]))

    mlv.sql(f"ALTER MATERIALIZED LAKE VIEW v SET {mode('MIRROR')}")
    assert "Files/in/gone.csv, which it took" in stops(mlv)
    mlv.sql(f"ALTER MATERIALIZED LAKE VIEW v SET {mode('APPEND_ONLY')}")
    assert refresh(mlv)["policy"] == "NoRefresh"
    assert ids(mlv) == [0, 1, 2]


def test_forget_takes_paths_and_patterns_and_reaches_dependants(mlv, folder):
    for number, name in enumerate(["a[1]", "b", "2024/c", "2024/x/d", "e"]):
        write(folder / f"{name}.csv", f"id\n{number}\n")
    create(mlv)
    mlv.sql("CREATE MATERIALIZED LAKE VIEW total AS SELECT sum(id) AS n FROM v")
    shutil.rmtree(folder)
    assert "no file that matches 'Files/b.csv'" in forget(mlv, "FILES 'in/e.csv', 'b.csv'", status=1).stderr
    forget(mlv, "FILES 'in/a[1].csv', 'Files/in/2024/', 'in/[b]*'")
    assert ids(mlv) == [4]
    assert "PATH_NOT_FOUND" in forget(mlv, "MISSING FILES", status=1).stderr
    folder.mkdir()
    mlv.refresh()
    assert mlv.rows("SELECT * FROM total") == [[4]]
    assert "reads no files" in mlv.sql("ALTER MATERIALIZED LAKE VIEW total FORGET ALL FILES", status=1).stderr
