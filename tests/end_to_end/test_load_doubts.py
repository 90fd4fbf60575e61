"""Files that could be misread without a sign, and the ordinary files that resemble them."""

import io
import shlex
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from loading import Loader, table
from program import Mlv

SHOPS = "shop,sold,paid\nNorth,4,18.50\nEast,7,22.25\nWest,2,9.00\n"
DAYS = "day,paid\n2024-01-01,5\n2024-01-02,8\n"


@pytest.mark.parametrize(
    ("content", "line", "lines_to_skip", "rows"),
    [
        (SHOPS + "Total,13,49.75\n", 5, 1, 3),
        (SHOPS + "Kopā,13,49.75\n\n,,\n", 5, 1, 3),
        (SHOPS + ",,49.75\n", 5, 1, 3),
        (SHOPS + "Samtals,13,49.76\n", 5, 1, 3),
        (SHOPS + "Grand total:,13,49.75\nAverage,4.33,16.58\nMade by Ann,,\n", 5, 3, 3),
        ("Ort;Betrag\nBonn;1.200,50\nUlm;99,75\nBeisammen;1.300,25\n", 4, 1, 2),
        ("品名,数量\n茶,3\n合計,3\n", 3, 1, 1),
        ("town,n\nBonn,10\nKiel,20\nUlm,40\nAlls,70\n", 5, 1, 3),
        ("id,name,n\n1,x,12\n2,y,5\n3,Total,17\n", 4, 1, 2),
        (DAYS + "Alls,13\n", 4, 1, 2),
        ("in,out\n14,3\n27,9\n8,40\n49,52\n", 5, 1, 3),
        ("item,price\ntea,$5\ncake,$7\nTOTAL,$12\n", 4, 1, 2),
        ("shop,n\na,2\nb,5\nNorth Total,7\nc,9\nSouth Total,9\nTotal,16\n", 7, 1, 5),
    ],
)
def test_totals_are_left_out_or_kept_as_the_user_says(
    mlv: Mlv, load: Loader, content: str, line: int, lines_to_skip: int, rows: int
) -> None:
    errors = load(content, status=1)
    assert f"line {line}: this row seems to hold the totals" in errors
    assert f"--skip-last-rows {lines_to_skip}. To read it as data, give --keep-totals" in errors
    load(content, "--skip-last-rows", str(lines_to_skip), "--keep-totals")
    assert len(table(mlv)[1]) == rows


def test_totals_are_no_part_of_a_type_or_a_sum(mlv: Mlv, load: Loader) -> None:
    load(DAYS + "Total,13\n", "--skip-last-rows", "1")
    assert table(mlv) == ("day date, paid int", [["2024-01-01", 5], ["2024-01-02", 8]])
    load(DAYS + "Total,13\n", "--keep-totals", "--mode", "replace")
    assert table(mlv)[1][2] == ["Total", 13]


def test_totals_in_the_first_row(load: Loader) -> None:
    assert "line 2: this row seems to hold the totals" in load(SHOPS.replace("North", "All,13,49.75\nNorth"), status=1)


@pytest.mark.parametrize("later_rows", [2, 20])
def test_subtotals_are_not_skipped_with_the_rows_below_them(load: Loader, later_rows: int) -> None:
    errors = load(SHOPS + "Subtotal,13,49.75\n" + "South,5,1.00\n" * later_rows, status=1)
    assert "line 5: this row seems to hold the totals" in errors
    assert "--skip-last-rows" not in errors


def test_totals_at_the_end_of_a_large_file(load: Loader) -> None:
    rows = "".join(f"{'x' * 500}{index},{index}.25\n" for index in range(10_000))
    assert "line 10002: this row seems" in load(f"name,paid\n{rows}Viso,49997500.00\n", status=1)


def test_view_of_files_names_its_option_for_totals(mlv: Mlv) -> None:
    (mlv.lake / "Files/in").mkdir(parents=True)
    (mlv.lake / "Files/in/a.csv").write_text(SHOPS + "Total,13,49.75\n")
    create = "CREATE MATERIALIZED LAKE VIEW v USING OneLake_Files OPTIONS (format 'csv', path 'in', header 'true'"
    assert "the option 'skipLastRows' = '1'" in mlv.sql(create + ")", status=1).stderr
    mlv.sql(create + ", skipLastRows '1')")
    assert mlv.rows("SELECT sum(sold) FROM v") == [[13]]


@pytest.mark.parametrize(
    ("content", "cause", "settled"),
    [
        (
            DAYS + "Printed on Monday,\n",
            "line 4: this row seems to be a remark",
            {"--skip-last-rows 1": 2, "--skip-last-rows 0": 3},
        ),
        (SHOPS + "\nSource: our tills,,\n", "line 6: this row seems to be a remark", {"--skip-last-rows 1": 3}),
        (
            'n\tsize\tkind\n1\t"big\tx\n2\tmid\ty\n3\t12"\tz\n',
            "line 2: a quote opens",
            {"--quote ''": 3, "--multi-line": 1},
        ),
        ('n,size\r\n1,"big\r\n2,12"\r\n3,x\r\n', "line 2: a quote opens", {"--quote ''": 3, "--multi-line": 2}),
        ('n,title,year\n1,"Go,Go,1990\n2,Up,1991\n3,12",1992\n', "line 2: a quote opens", {"--multi-line": 1}),
        ('who;city;job\nAnn;Ulm;a\nBo;";b\nCy;";c\n', "line 3: a quote opens", {"--quote ''": 3}),
        ("# Towns, by size\nname,state\nUlm,BW\n", "line 1: this line may be a comment", {"--comment '#'": 1}),
        ("#Unit,mm\n" + DAYS, "line 1: this line may be a comment", {"--comment '#'": 2}),
        ("# name,state\nUlm,Baden\n", "line 1: this line may be a comment", {"--skip-rows 0": 1}),
    ],
)
def test_doubt_names_the_options_that_settle_it(
    mlv: Mlv, load: Loader, content: str, cause: str, settled: dict[str, int]
) -> None:
    errors = load(content, status=1)
    assert cause in errors
    for option, rows in settled.items():
        assert option in errors
        load(content, *shlex.split(option), "--mode", "replace")
        assert len(table(mlv)[1]) == rows


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("id,name,paid\n1,a,10\n2,b,20\n3,,30\n", 3),
        ("name,id,paid\na,1,11\nb,2,22\nc,3,33\n", 3),
        ("id,paid\n1,10\n2,20\n,30\n", 3),
        (DAYS + "2024-01-03,25\n2024-01-04,38\n", 4),
        ("firm,staff\nEni,31\nShell,90\nTotal,101\n", 3),
        ("film,year,stars\nAlien,1979,4\nHeat,1995,5\nTotal Recall,1990,\n", 3),
        ("name,paid\nAnn,4\nBo,9\nCy,\n", 3),
        ('id,address\n1,"12 High Street\nLeeds, UK"\n2,"3 Low Road\nHull,UK"\n', 2),
        ('name,address\nAnn,"12 High Street\nLeeds, UK"\n', 1),
        ('id\tnote\n1\t"one\ntwo"\n2\t"a\tb\nc"\n', 2),
        ("#,name\n1,a\n2,b\n", 2),
        ("# of pets,name\n1,a\n2,b\n", 2),
        ("##format=1\n##made, by, hand\n#site\tdepth\nx\t1\ny\t5\n", 2),
        ("#ffffff,255\n#000000,0\nred,76\n", 3),
    ],
)
def test_ordinary_files_are_not_doubted(mlv: Mlv, load: Loader, content: str, rows: int) -> None:
    load(content)
    assert len(table(mlv)[1]) == rows


def test_comment_does_not_turn_a_row_into_the_header(load: Loader) -> None:
    assert "--comment" in load("# year month\n2020,1\n2020,2\n", "--header", status=1)


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize(
    ("numbers", "column", "values"),
    [
        (["9007199254740995", "2.5e+1"], "bigint", [9007199254740995, 25]),
        (["1234567890.1234567", "0.30000000000000004", "1e-7"], "double", [1234567890.1234567, 0.1 + 0.2, 1e-7]),
        (["0.10000000000000001", "1e-7"], "double", [0.1, 1e-7]),
        (["9007199254740995", "1e+300"], "string", ["9007199254740995", "1e+300"]),
        (["9007199254740995", "NaN"], "string", ["9007199254740995", "NaN"]),
    ],
)
def test_numbers_are_doubles_only_if_no_digit_is_lost(
    mlv: Mlv, load: Loader, form: str, numbers: list[str], column: str, values: list[Any]
) -> None:
    load("\n".join(["a", *numbers] if form == "csv" else [f'{{"a": {number}}}' for number in numbers]))
    assert table(mlv) == (f"a {column}", [[value] for value in values])


@pytest.mark.parametrize(
    ("kind", "number", "rounded"),
    [("DOUBLE", "9007199254740993", "9.007199254740992E15"), ("FLOAT", "16777217", "1.6777216E7")],
)
def test_append_rounds_a_number_only_to_a_given_type(
    mlv: Mlv, load: Loader, kind: str, number: str, rounded: str
) -> None:
    mlv.sql(f"CREATE TABLE t (a {kind})")
    load("a\n0.1\n1.234567\n", "--mode", "append")
    assert f"cannot hold all digits of '{number}'" in load(f"a\n{number}\n", "--mode", "append", status=1)
    load(f"a\n{number}\n", "--mode", "append", "--schema", f"a {kind}")
    assert mlv.rows("SELECT string(a) FROM t ORDER BY a") == [["0.1"], ["1.234567"], [rounded]]


def parquet(**columns: Any) -> bytes:
    pq.write_table(pa.table(columns), sink := io.BytesIO())
    return sink.getvalue()


def test_parquet_nulls_take_the_type_of_other_files(mlv: Mlv, load: Loader, tmp_path: Path) -> None:
    empty = parquet(id=[1], day=[None], tags=[[]], home=[{"zip": None, "floor": 2}], pets=[None], never=[None])
    day = pa.array([0], pa.date32())
    full = parquet(id=[2], day=day, tags=[["x"]], home=[{"zip": "01", "floor": 3}], pets=[[{"n": 1}]], never=[None])
    (tmp_path / "empty.parquet").write_bytes(empty)
    assert "`never` is STRING" in load(full, str(tmp_path / "empty.parquet"), name="full.parquet")
    columns, rows = table(mlv)
    assert columns == (
        "id bigint, day date, tags array<string>, home struct<zip:string,floor:bigint>, "
        "pets array<struct<n:bigint>>, never string"
    )
    assert sorted(rows) == [
        [1, None, "[]", "{null, 2}", None, None],
        [2, "1970-01-01", "[x]", "{01, 3}", "[{1}]", None],
    ]


def test_parquet_nanoseconds_are_cut_only_on_request(mlv: Mlv, load: Loader) -> None:
    assert "cut" not in load(parquet(at=pa.array([2000], pa.timestamp("ns"))), name="a.parquet")
    fine = parquet(at=pa.array([2000, 3001], pa.timestamp("ns")))
    errors = load(fine, "--mode", "replace", name="a.parquet", status=1)
    assert "row 2: column `at` has a time that is finer than a microsecond" in errors
    load(fine, "--mode", "replace", "--schema", "at TIMESTAMP", name="a.parquet")
    assert table(mlv)[1][1] == ["1970-01-01 00:00:00.000003"]
    load(fine, "--mode", "replace", "--schema", "at STRING", name="a.parquet")
    assert table(mlv)[1][1] == ["1970-01-01 00:00:00.000003001"]


@pytest.mark.parametrize("pattern", ["", "**/*.csv"])
def test_linked_folders_are_loaded_once(mlv: Mlv, tmp_path: Path, pattern: str) -> None:
    for index, name in enumerate(["in", "elsewhere"]):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.csv").write_text(f"id\n{index}\n")
    for link, target in [("in/more", "elsewhere"), ("in/again", "elsewhere"), ("elsewhere/back", "in"), ("in/up", "")]:
        (tmp_path / link).symlink_to(tmp_path / target)
    mlv.run("load", tmp_path / "in" / pattern, "--into", "t")
    assert sorted(table(mlv)[1]) == [[0], [1]]


def test_unknown_codec_is_named_and_not_left_out(mlv: Mlv, tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text("id\n1\n")
    (tmp_path / "b.csv.lz4").write_bytes(b"\0\0\0\5\0\0\0\6\x50id\n2\n")
    assert "b.csv.lz4: the file is compressed with lz4" in mlv.run("load", tmp_path, "--into", "t", status=1).stderr
