"""Which files `mlv load` takes, and that it takes each once."""

import bz2
import gzip
import io
import lzma
import os
import pty
import signal
import subprocess
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from program import PROGRAM, TIMEOUT_SECONDS, environment


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        file = tmp_path / "in" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return write_file


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


def ids(mlv):
    return [row[0] for row in mlv.rows("SELECT id FROM t ORDER BY id")]


def append(mlv, *arguments):
    return mlv.run("load", *arguments, "--into", "t", "--mode", "append")


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


COMPRESSORS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_compressed_streams_are_read_whole_or_refused(mlv, write, scratch, extension):
    compress = COMPRESSORS[extension]
    content = compress(b"id\n") + compress("".join(f"{index}\n" for index in range(100_000)).encode())
    cut = write(f"a.csv.{extension}", content[:-3])
    errors = mlv.run("load", cut, "--into", "t", status=1, env={"TMPDIR": scratch}).stderr
    assert f"a.csv.{extension}: the compressed file is damaged or cut short" in errors
    mlv.run("load", write(f"a.csv.{extension}", content).parent, "--into", "t", env={"TMPDIR": scratch})
    assert ids(mlv) == list(range(100_000))
    assert not list(scratch.iterdir())


def test_gzip_checksum_is_verified(mlv, write):
    content = gzip.compress(b"id\n1\n", compresslevel=0).replace(b"id\n1", b"id\n2")
    assert "damaged" in mlv.run("load", write("a.gz", content), "--into", "t", status=1).stderr


def test_zip_gives_its_data_files(mlv, write):
    members = {"a.csv": "id\n1\n", "x/b.csv.gz": gzip.compress(b"id\n2\n"), "README.md": "#", "__MACOSX/._a.csv": "\0"}
    assert "Left out README.md" in mlv.run("load", write("a.zip", zipped(members)), "--into", "t").stderr
    assert ids(mlv) == [1, 2]
    for members, cause in [
        ({"a.csv": "id\n1\n2,3\n"}, "b.zip/a.csv, line 3"),
        ({"[Content_Types].xml": ""}, "workbook"),
    ]:
        assert cause in mlv.run("load", write("b.zip", zipped(members)), "--into", "u", status=1).stderr


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("", [1, 2, 3, 4]), ("*.csv", [1]), ("**/*.csv", [1, 2, 3]), ("202[34]/?.{csv,tsv}", [2, 4]), ("20*", [2, 3, 4])],
)
def test_folders_and_globs(mlv, write, tmp_path, pattern, expected):
    for index, name in enumerate(["a.csv", "2024/b.csv", "2024/05/c.csv", "2023/d.tsv", "_x/e.csv", "f.csv.part"], 1):
        write(name, f"id\n{index}\n")
    mlv.run("load", tmp_path / "in" / pattern, "--into", "t")
    assert ids(mlv) == expected


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet"])
def test_many_small_files_in_any_column_order(mlv, write, tmp_path, form):
    count = 1200
    for index in range(count):
        name = f"{index}.{form}"
        if form == "parquet":
            columns = ["id", "n"] if index % 2 else ["n", "id"]
            pq.write_table(pa.table({"id": [index], "n": [1]}).select(columns), write(name, ""))
        elif form == "csv":
            write(name, f"id;n\n{index};1\n" if index % 2 else f"n;id\n1;{index}\n")
        else:
            write(name, f'{{"id": {index}, "n": 1}}')
    assert len(mlv.run("load", tmp_path / "in", "--into", "t").stderr.splitlines()) <= 2
    assert ids(mlv) == list(range(count))
    assert "and 1,199 other files" in append(mlv, tmp_path / "in").stderr


def test_append_skips_content_that_is_loaded(mlv, write):
    first = write("a.csv", "id,name\n1,x\n")
    mlv.run("load", first, "--into", "t")
    result = append(mlv, first.rename(first.with_name("renamed.csv")))
    assert "renamed.csv, whose content is already loaded" in result.stderr
    assert result.stdout == "loaded 0 rows from 0 files into dbo.t\n"
    assert mlv.delta_table("dbo.t").version() == 0

    changed = write("a.csv", "NAME,id\ny,2\n")
    append(mlv, changed, write("b.csv", "id\n3\n"))
    append(mlv, changed, "--force")
    assert mlv.rows("SELECT * FROM t ORDER BY id") == [[1, "x"], [2, "y"], [2, "y"], [3, None]]


def test_loaded_files_are_remembered_past_a_checkpoint(mlv, write):
    file = write("a.csv", "id\n1\n")
    append(mlv, file)
    mlv.sql("INSERT INTO t VALUES (2)")
    mlv.delta_table("dbo.t").create_checkpoint()
    (mlv.folder("dbo.t") / "_delta_log" / f"{0:020}.json").unlink()
    append(mlv, file)
    assert ids(mlv) == [1, 2]


@pytest.mark.parametrize(
    "statement",
    ["TRUNCATE TABLE t", "DELETE FROM t", "INSERT OVERWRITE t SELECT 1 WHERE false", "RESTORE t TO VERSION AS OF 0"],
)
def test_files_are_forgotten_with_their_rows(mlv, write, statement):
    files = [write("a.csv", "id\n1\n"), write("b.csv", "id\n2\n")]
    for file in files:
        append(mlv, file)
    mlv.sql(statement)
    for file in files:
        append(mlv, file)
    assert ids(mlv) == [1, 2]


def test_replace_forgets_files_and_restore_recalls_them(mlv, write):
    first, second = write("a.csv", "id\n1\n"), write("b.csv", "id\n2\n")
    append(mlv, first)
    mlv.run("load", second, "--into", "t", "--mode", "replace")
    assert "a.csv" not in append(mlv, first, second).stderr
    assert ids(mlv) == [1, 2]
    mlv.sql("TRUNCATE TABLE t; RESTORE t TO VERSION AS OF 0")
    assert "a.csv" in append(mlv, first, second).stderr
    assert ids(mlv) == [1, 2]


def test_rival_loads_add_each_file_once(mlv, write):
    for first in (0, 2):
        files = [write(f"{index}.csv", f"id\n{index}\n") for index in (first, first + 1)]
        rivals = [mlv.start("load", file, "--into", "t", "--mode", "append") for file in files * 3]
        for rival in rivals:
            errors = rival.communicate(timeout=TIMEOUT_SECONDS)[1]
            assert rival.returncode == 0, errors
    assert ids(mlv) == [0, 1, 2, 3]


def test_append_keeps_the_tables_types(mlv, write):
    append(mlv, write("a.csv", "id\n1\n"))
    code = write("b.csv", "id\n007\n")
    for options, cause in [([], "line 2: column `id` is INT"), (["--schema", "id BIGINT"], "the table has it as INT")]:
        assert cause in mlv.run("load", code, "--into", "t", "--mode", "append", *options, status=1).stderr
    append(mlv, code, "--schema", "id INT")
    assert ids(mlv) == [1, 7]


def test_schema_converts_parquet_only_without_loss(mlv, write):
    file = write("a.parquet", "")
    pq.write_table(pa.table({"id": [1.0, None], "price": ["1.5", "2.25"]}), file)
    errors = mlv.run("load", file, "--into", "t", "--schema", "price DECIMAL(5,1)", status=1).stderr
    assert "a.parquet, row 2: column `price`" in errors
    mlv.run(
        "load",
        write("b.parquet.gz", gzip.compress(file.read_bytes())),
        "--into",
        "t",
        "--schema",
        "id INT, price DECIMAL(5,2)",
    )
    assert mlv.rows("SELECT * FROM t") == [[1, "1.50"], [None, "2.25"]]


def test_terminal_shows_progress_and_interrupt_leaves_nothing(mlv, write, scratch):
    file = write("a.csv.gz", gzip.compress(b"id,n\n") + gzip.compress(b"1,2\n" * 1_000_000) * 50)
    screen, terminal = pty.openpty()
    command = [PROGRAM, "--lake", mlv.lake, "load", file, "--into", "t"]
    with subprocess.Popen(command, stderr=terminal, env=environment(TMPDIR=scratch)) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 1000)
        assert list(scratch.iterdir())
        process.send_signal(signal.SIGINT)
        while b"MLV_CANCELLED" not in shown:
            shown += os.read(screen, 1000)
        assert process.wait(TIMEOUT_SECONDS) == 1
    os.close(screen)
    assert not list(scratch.iterdir())
    assert not mlv.folder("dbo.t").exists()


def test_hidden_folders_of_a_zip_are_left_out(mlv, write):
    members = {"./z/a.csv": "id\n1\n", "z/.ipynb_checkpoints/a.csv": "id\n1\n", "_temporary/0/b.csv": "id\n2\n"}
    assert "hidden folder" in mlv.run("load", write("a.zip", zipped(members)), "--into", "t").stderr
    assert ids(mlv) == [1]
