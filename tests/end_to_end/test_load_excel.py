"""Workbooks as openpyxl and XlsxWriter save them."""

import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest
import xlsxwriter

ROWS = [
    ["day", "at", "hour", "zip", "amount", "paid", "note"],
    [date(2024, 2, 29), datetime(2024, 2, 29, 23, 59, 58), time(8, 30), "00123", 0.1 + 0.2, True, 'a, "b"\nç'],
    [date(1999, 12, 31), datetime(2000, 1, 1), time(0, 0, 5), "99999", "(300.00)", False, None],
]
EXPECTED = [
    ["2024-02-29", "2024-02-29 23:59:58", "08:30:00", "00123", "0.30", True, 'a, "b"\nç'],
    ["1999-12-31", "2000-01-01 00:00:00", "00:00:05", "99999", "-300.00", False, None],
]


def save(path, *sheets, epoch=None):
    """Each sheet is its name and its rows."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.epoch = epoch or book.epoch
    for name, rows in sheets:
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
    return path


def load(mlv, path, *options):
    mlv.run("load", path, "--into", "t", "--mode", "replace", *options)
    return mlv.rows("SELECT * FROM t")


@pytest.mark.parametrize("epoch", [None, datetime(1904, 1, 1)])
@pytest.mark.parametrize(
    "title",
    [[], [["Accounts"]], [[], ["Accounts"], ["Printed on", date(2024, 1, 1)], []], [[None, None, "Centred"], []]],
)
def test_values_keep_their_kinds_below_any_title(mlv, tmp_path, title, epoch):
    assert load(mlv, save(tmp_path / "a.xlsx", ("Empty", []), ("Data", title + ROWS), epoch=epoch)) == EXPECTED
    assert [row[:2] for row in mlv.rows("DESCRIBE t")[:2]] == [["day", "date"], ["at", "timestamp"]]


def test_formulas_formats_and_inline_texts_of_another_writer(mlv, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"constant_memory": True}) as book:
        sheet, padded = book.add_worksheet(), book.add_format({"num_format": "00000"})
        money = book.add_format({"num_format": '#,##0 "days";[Red](#,##0)'})
        sheet.write_row(2, 1, ["code", "amount", "joined", "odd"])
        for row in range(3, 20003):
            sheet.write_number(row, 1, row, padded)
            sheet.write_formula(row, 2, "=1+1", money, -1.234)
            sheet.write_formula(row, 3, '="a"&"b"', None, "ab")
            sheet.write_string(row, 4, "</row>\r_x0041_")
    rows = load(mlv, tmp_path / "a.xlsx")
    assert len(rows) == 20000 and min(rows) == ["00003", "-1.234", "ab", "</row>\r_x0041_"]


def test_what_is_in_doubt_or_damaged_is_named(mlv, tmp_path):
    def refusal(path, *options):
        return mlv.run("load", path, "--into", "u", *options, status=1).stderr

    book = save(tmp_path / "a.xlsx", ("First half", ROWS), ("Second", [["n"], [1]]))
    assert "--sheet 'First half' or --sheet Second" in refusal(book)
    assert "no sheet 'Third'" in refusal(book, "--sheet", "Third")
    assert load(mlv, book, "--sheet", "second") == [[1]]
    assert "A2 has never been computed" in refusal(save(tmp_path / "b.xlsx", ("S", [["n"], ["=1+1"]])))
    totals = [["Report"], [], ["item", "n"], ["a", 1], ["b", 2], ["c", 4], ["Total", 7]]
    assert "line 7" in refusal(save(tmp_path / "c.xlsx", ("S", totals)))
    with zipfile.ZipFile(tmp_path / "c.xlsx") as whole, zipfile.ZipFile(tmp_path / "d.xlsx", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -150 if "sheet1" in name else None])
    assert "damaged" in refusal(tmp_path / "d.xlsx")
    (tmp_path / "e.xlsx").write_text("a,b\n1,2\n")
    assert "not a workbook" in refusal(tmp_path / "e.xlsx")


@pytest.mark.parametrize("rows", [[[None, "n"], ["a", 1]], [["a", None], ["b", 1], ["c", 2]], [["a"], ["b"], ["c"]]])
def test_a_short_first_row_is_no_title(mlv, tmp_path, rows):
    assert "Passed" not in mlv.run("load", save(tmp_path / "a.xlsx", ("S", rows)), "--into", "t", status=None).stderr


def test_each_sheet_and_each_added_row_is_loaded_once(mlv, tmp_path):
    for sheet, january in (("Jan", [1]), ("Feb", [1]), ("Jan", [1]), ("Jan", [1, 3]), ("Feb", [1, 3])):
        book = save(tmp_path / "a.xlsx", ("Jan", [["n"], *([n] for n in january)]), ("Feb", [["n"], [2]]))
        mlv.run("load", book, "--into", "t", "--mode", "append", "--skip-loaded", "--sheet", sheet)
    assert mlv.rows("SELECT n FROM t ORDER BY n") == [[1], [2], [3]]


def test_a_view_takes_the_workbooks_of_a_folder(mlv):
    save(mlv.lake / "Files/in/a.xlsx", ("S", [["Title"], [], *ROWS]))
    (mlv.lake / "Files/in/~$a.xlsx").write_text("a lock of Excel")
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v USING OneLake_Files OPTIONS (format = 'excel', path = 'Files/in/')")
    save(mlv.lake / "Files/in/b.xlsx", ("S", ROWS[:2]))
    assert mlv.refresh()["dbo.v"]["files_processed"] == 1
    assert mlv.rows("SELECT count(*), sum(amount) FROM v") == [[3, "-299.40"]]


@pytest.mark.parametrize(
    "rows",
    [
        [["ann", ""], ["bob", "rome"], ["cy", "oslo"]],
        [["ann", "bern", ""], [], ["bob", "rome", "x"], ["cy", "oslo", "y"]],
        [["People", ""], [], ["name", "city"], ["cy", "oslo"]],
        [["name", "city"], ["cy", "oslo"]],
    ],
)
def test_a_sheet_of_text_is_loaded_or_refused_as_its_csv_is(mlv, tmp_path, rows):
    save(tmp_path / "a.xlsx", ("S", [[cell or None for cell in row] for row in rows]))
    (tmp_path / "a.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    is_clear = rows[-2] == ["name", "city"]
    for kind in ("csv", "xlsx"):
        result = mlv.run("load", tmp_path / f"a.{kind}", "--into", kind, status=0 if is_clear else 1)
        assert mlv.rows(f"SELECT name FROM {kind}") == [["cy"]] if is_clear else "--no-header" in result.stderr


def test_a_view_asks_whether_a_sheet_of_text_has_a_header(mlv):
    save(mlv.lake / "Files/in/a.xlsx", ("S", [["ann", "oslo"], ["bob", "rome"], ["cy", "bern"]]))
    define = "CREATE MATERIALIZED LAKE VIEW v USING OneLake_Files OPTIONS (format = 'excel', path = 'Files/in/'{})"
    assert "header" in mlv.sql(define.format(""), status=1).stderr
    mlv.sql(define.format(", header = 'false'"))
    assert mlv.rows("SELECT count(*) FROM v") == [[3]]


def test_a_view_reads_workbooks_in_from(mlv):
    save(mlv.lake / "Files/in/a.xlsx", ("S", ROWS))
    mlv.sql("CREATE MATERIALIZED VIEW v AS SELECT zip FROM read_files('Files/in', format => 'excel')")
    save(mlv.lake / "Files/in/b.xlsx", ("S", ROWS[:2]))
    mlv.run("refresh")
    assert mlv.rows("SELECT zip FROM v ORDER BY zip") == [["00123"], ["00123"], ["99999"]]


def test_parentheses_make_an_amount_negative_but_not_a_bare_number(mlv, tmp_path):
    (tmp_path / "a.csv").write_text('amount,note\n"(1,200.50)",(1)\n3.25,(2)\n')
    assert load(mlv, tmp_path / "a.csv") == [["-1200.50", "(1)"], ["3.25", "(2)"]]


def test_sheets_with_equal_rows_are_not_taken_for_each_other(mlv, tmp_path):
    def append(sheet, status=0):
        return mlv.run("load", tmp_path / "a.xlsx", "--into", "t", "--mode", "append", "--sheet", sheet, status=status)

    rows = [["n"], [1], [2], [5], [9]]
    save(tmp_path / "a.xlsx", ("Jan", rows[:3]), ("Feb", rows[:4]), ("Mar", rows[:4]))
    for sheet in ("Jan", "Feb", "Mar", "jan", "Feb"):
        append(sheet)
    assert mlv.rows("SELECT count(*) FROM t") == [[8]]
    save(tmp_path / "a.xlsx", ("Jan", rows), ("Feb", rows[:4]), ("Renamed", rows[:4]))
    assert "MLV_DATA_AT_RISK" in append("Renamed", status=1).stderr
    append("Jan")
    append("Feb")
    assert mlv.rows("SELECT count(*) FROM t") == [[10]]


@pytest.mark.parametrize("noted", [5, 6])
def test_a_side_note_below_an_empty_row_makes_no_title_of_the_rows_above(mlv, tmp_path, noted):
    rows = [["name", "n"], ["a", 1], ["b", 2], ["c", 5], [], ["d", 7], ["e", 11], ["f", 4]]
    rows[noted].append("check this")
    assert [row[1] for row in load(mlv, save(tmp_path / "a.xlsx", ("S", rows)))] == [1, 2, 5, 7, 11, 4]


def test_a_format_neither_makes_hours_of_a_date_nor_depends_on_how_a_number_is_stored(mlv, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["at", "short", "long", "zip"])
        cells = [(45429.25, "h:mm"), (1.5, "h:mm"), (500, "[h]:mm"), (501.0, "00000")]
        for column, (value, shown) in enumerate(cells):
            sheet.write_formula(1, column, "=1", book.add_format({"num_format": shown}), value)
    assert load(mlv, tmp_path / "a.xlsx") == [["2024-05-17 06:00:00", "36:00:00", "12000:00:00", "00501"]]
