"""`mlv load`, on CSV and JSON as people save them."""

import json

import pytest
from loading import table

CLEAN = "id,name,amount,day\n1,Zoë €,1234.50,2024-12-31\n2,NA,-0.25,2024-03-04\n3,,7.00,\n"
SEMICOLONS = CLEAN.replace(",", ";")
BODY = CLEAN.partition("\n")[2]
TABLE = (
    "id int, name string, amount decimal(18,2), day date",
    [[1, "Zoë €", "1234.50", "2024-12-31"], [2, "NA", "-0.25", "2024-03-04"], [3, None, "7.00", None]],
)


def with_dates(first, second):
    return CLEAN.replace("2024-12-31", first).replace("2024-03-04", second)


SAVED = {
    "clean": (CLEAN, None),
    "bom": (CLEAN.encode("utf-8-sig"), None),
    "crlf": (CLEAN.replace("\n", "\r\n"), None),
    "cr": (CLEAN.replace("\n", "\r"), None),
    "mixed line ends": (CLEAN.replace("\n", "\r\n", 2), None),
    "quoted": ("".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()), None),
    "empty lines": ("\n" + CLEAN.replace("\n", "\n\n  \n"), None),
    "utf-16": (CLEAN.encode("utf-16"), "UTF-16LE"),
    "utf-16 without a mark": (CLEAN.encode("utf-16-be"), "UTF-16BE"),
    "windows-1252": (CLEAN.encode("cp1252"), "windows-1252"),
    "tabs": (CLEAN.replace(",", "\t"), "tabs"),
    "bars": (CLEAN.replace(",", "|"), "'|'"),
    "decimal commas": (SEMICOLONS.replace(".", ","), "decimal comma"),
    "thousands points": (SEMICOLONS.replace(".", ",").replace("1234", "1.234"), "thousands"),
    "thousands spaces": (SEMICOLONS.replace(".", ",").replace("1234", "1\u202f234"), "thousands"),
    "thousands commas": (CLEAN.replace("1234.50", '"1,234.50"'), "thousands"),
    "sep line": ("sep=;\r\n" + SEMICOLONS, "sep="),
    "title": ("Sales, 2024\nMade by;Ann\n\n" + SEMICOLONS, "header is on line 4"),
    "comments": ("# Sales; as of today, in €, net, final\n#\n\n" + "# more\n" * 150 + CLEAN, "taken for comments"),
    "comments as wide as the table": ("# a, b, c, d\n" + CLEAN, "taken for comments"),
    "comments above semicolons": ("% one, two\n" * 150 + SEMICOLONS, "taken for comments"),
    "padded title": ("Sales,,,\n" + CLEAN, "header is on line 2"),
    "rows of delimiters": (CLEAN.replace("2,NA", ",,,\n2,NA") + ",,,\n", "without any value"),
    "trailing delimiters": (CLEAN.replace("\n", ",\n"), "end the rows"),
    "trailing delimiters below the header": ("id,name,amount,day\n" + BODY.replace("\n", ",\n"), "end the rows"),
    "blanks after delimiters": (CLEAN.replace(",", ", "), "blanks after"),
    "day first": (with_dates("31/12/2024", "04/03/2024"), "day first"),
    "month first": (with_dates("12/31/2024", "3/4/2024"), "month first"),
    "dotted dates": (with_dates("31.12.2024", "04.03.2024"), "day first"),
    "month names": (with_dates("31-Dec-2024", '"March 4, 2024"'), None),
}


@pytest.mark.parametrize("variant", SAVED)
def test_saved_files_give_the_clean_table(mlv, load, variant):
    content, note = SAVED[variant]
    errors = load(content)
    assert table(mlv) == TABLE
    assert note in errors if note else "warning" not in errors


def test_schema_names_a_file_without_a_header(mlv, load):
    assert "no header" in load(BODY, "--schema", "id, name STRING, amount, `day`")
    assert table(mlv) == TABLE
    load(BODY, "--mode", "replace", "--schema", "_c0 BIGINT")
    assert table(mlv) == ("_c0 bigint, _c1 string, _c2 decimal(18,2), _c3 date", TABLE[1])
    assert "looks like a header" in load(CLEAN, "--mode", "replace", "--no-header")
    assert table(mlv)[1][0] == ["id", "name", "amount", "day"]


def test_names_keep_accents_and_the_protocol(mlv, load):
    assert "is named `Prix_unité`" in load("Prix unité,Größe (m),2023,2024\n1,2,3,4\n")
    assert mlv.read_with_delta_rs("dbo.t").to_pylist() == [{"Prix_unité": 1, "Größe__m_": 2, "2023": 3, "2024": 4}]
    protocol = mlv.delta_table("dbo.t").protocol()
    assert (protocol.min_reader_version, protocol.min_writer_version) == (1, 2)


def test_what_only_looks_like_a_number_stays_text(mlv, load):
    values = ["00501", "4111111111111111", "192.168.100.200", "612 345 678", "1,2"]
    errors = load("zip,card,host,phone,ids\n" + ",".join(f'"{value}"' for value in values))
    assert table(mlv)[1] == [values]
    assert errors.count("stays text") == len(values)


@pytest.mark.parametrize(
    ("content", "cause", "option", "rows"),
    [
        ("a\n03/04/2024\n", "line 2: '03/04/2024' in column `a`", ["--date-order", "mdy"], [["2024-03-04"]]),
        ('a\n7\n"1,234"\n', "line 3: '1,234' in column `a`", ["--decimal-mark", "."], [[7], [1234]]),
        ("a;b\n1.234;x\n", "'1.234' in column `a`", ["--decimal-mark", ","], [[1234, "x"]]),
        ('a,b\n1.125,"10,12"\n', "'1.125' in column `a`", ["--decimal-mark", "."], [["1.125", "10,12"]]),
        ("AD,x\nAE,y\nAF,z\n", "may name the columns", ["--no-header"], [["AD", "x"], ["AE", "y"], ["AF", "z"]]),
        ("Sales,,\n\n1,x,2\n", "line 1: this row may name", ["--skip-rows", "1"], [[1, "x", 2]]),
        ("a,b;c\nd,e;f\n", "commas or by semicolons", ["--delimiter", ";"], [["d,e", "f"]]),
        ("a\n東京都\n".encode("sjis"), "line 2: the text is not UTF-8", ["--encoding", "sjis"], [["東京都"]]),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(mlv, load, content, cause, option, rows):
    errors = load(content, status=1)
    assert cause in errors
    assert option[0] in errors
    load(content, *option)
    assert table(mlv)[1] == rows


def test_points_that_could_separate_thousands_are_noted_among_tabs(mlv, load):
    assert "--decimal-mark ','" in load("a\tb\n1.234\tx\n")
    assert table(mlv)[1] == [["1.234", "x"]]


def test_one_column_tells_how_to_read_another(mlv, load):
    load("a;b;c;d\n1,5;1.234;13/04/2024;03/04/2024 1:05 PM\n")
    assert table(mlv)[1] == [["1.5", 1234, "2024-04-13", "2024-04-03 13:05:00"]]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ('Title\r\n\r\na;b\r\n1;"x\r\ny"\r\n2\r\n'.encode("utf-16"), [], "a.csv, line 6: the row has 1 field"),
        ("a,b\r1,2\r3,4,\r", [], "line 3: the row has 3 fields"),
        ("a,b\n1,2,3\n4,5,6\n", [], "line 2: the row has 3 fields"),
        ("a\n1.25\n1.255\n", ["--schema", "a DECIMAL(5,2)"], "line 3: column `a` is DECIMAL(5,2), which cannot hold"),
        ("a\n1\n", ["--schema", "b INT"], "`b`, which no file has"),
        ("1,2,3\n", ["--schema", "a, b"], "the row has 3 fields, but --schema names 2"),
        ('a,b\n1,"x\ny"\n', ["--no-multi-line"], "line 2: a quote opens a field and is not closed on its line"),
        ('{"a": 1}\n\n{"a": 2,}\n', [], "line 3: this is not valid JSON"),
        ('[\n{"a": 1},\n', [], "line 2: the JSON ends too early"),
        ('[{"a": 1},\n 2]', [], "line 2: a row must be a JSON object"),
        ('{"a": 1}\n{"a": 1, "A": 2}', [], "line 2: an object has two keys named `A`"),
        ('{"a": [1]}\n{"a": ["x"]}', ["--schema", "a ARRAY<INT>"], "line 2: column `a` is INT, which cannot hold 'x'"),
    ],
)
def test_bad_row_is_an_error_with_its_line(load, content, options, cause):
    assert cause in load(content, *options, status=1)


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("a||b\n1||x|y\n", ["--delimiter", "||"], [[1, "x|y"]]),
        ("a,b\n1,'x,''y'\n", ["--quote", "'"], [[1, "x,'y"]]),
        ('a,b\n1,"x\n', ["--quote", ""], [[1, '"x']]),
        ('a,b\n1,"x\\"y\\\\"\n', ["--escape", "\\"], [[1, 'x"y\\']]),
        ('a,b\n1,"say \\"hi\\""\n', [], [[1, 'say "hi"']]),
        ('# "it\na,b\n#2,y\n1,#x\n', ["--comment", "#"], [[1, "#x"]]),
        ("a,b\nNA,NA\n1,\n", ["--null-value", "NA"], [[None, None], [1, None]]),
        ("a,b\n x , y \n", ["--ignore-trailing-white-space", "--no-ignore-leading-white-space"], [[" x", " y"]]),
        ("a,b\n1.50,true\n", ["--no-infer-schema"], [["1.50", "true"]]),
        ("x,y\na,b\nc,d\n", ["--skip-rows", "1"], [["c", "d"]]),
        ("a\n03/04/24\n", ["--date-format", "dd/MM/yy"], [["2024-04-03"]]),
        ("a\n20240403\n", ["--date-format", "yyyyMMdd", "--schema", "a DATE"], [["2024-04-03"]]),
        ("a\n3.4.24 08h\n", ["--timestamp-format", "d.M.yy HH'h'", "--time-zone", "CET"], [["2024-04-03 06:00:00"]]),
        (
            'a,b\n1,x\n2\nn/a,y\n3,"z\n4,w,v\n',
            ["--column-name-of-corrupt-record", "bad", "--schema", "a INT"],
            [[1, "x", None], [2, None, "2"], [None, "y", "n/a,y"], [3, None, '3,"z'], [4, "w", "4,w,v"]],
        ),
    ],
)
def test_options(mlv, load, content, options, rows):
    load(content, *options)
    assert table(mlv)[1] == rows


def test_bad_option_is_wrong_usage(load):
    assert "--date-order must be dmy or mdy" in load(CLEAN, "--date-order", "ymd", status=2)


RECORDS = [
    {"id": 1, "at": "2024-05-17T08:30:00+02:00", "tags": ["a"], "home": {"zip code": "01", "floors": [{"n": 1}]}},
    {"id": 9007199254740993, "tags": [], "home": None, "ok": True},
]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2).encode("utf-16"),
        "".join(json.dumps(record) + "\r\n" for record in RECORDS),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
    ids=["array", "indented", "lines", "indented objects"],
)
def test_json_nests(mlv, load, content):
    load(content, name="a.json")
    assert table(mlv) == (
        "id bigint, at timestamp, tags array<string>, home struct<zip_code:string,floors:array<struct<n:int>>>, "
        "ok boolean",
        [[1, "2024-05-17 06:30:00", "[a]", "{01, [{1}]}", None], [9007199254740993, None, "[]", None, True]],
    )


def test_json_loses_nothing(mlv, load):
    errors = load(
        '{"exact": 12345678901234567890.123456789, "mixed": 1.10, "code": "12", "far": 1E300, "by": {"a": 1}}\n'
        '{"exact": 1, "mixed": {"a": ["\\"x"]}, "code": "", "far": 2, "by": {"b": null}}',
        *("--schema", "by MAP<STRING, INT>"),
    )
    assert "`mixed` stays text" in errors
    assert table(mlv)[1] == [
        ["12345678901234567890.123456789", "1.10", "12", 1e300, "{a -> 1}"],
        ["1.000000000", '{"a":["\\"x"]}', "", 2.0, "{b -> null}"],
    ]


@pytest.mark.parametrize("form", ["csv", "json"])
def test_every_row_of_a_large_file_arrives_once(mlv, load, form):
    count = 12_000
    records = [{"id": index, "text": 'a,"b"\n' * 150} for index in range(count - 1)] + [{"id": 0.5, "text": "x"}]
    lines = (f'{record["id"]},"{record["text"].replace('"', '""')}"\n' for record in records)
    load(json.dumps(records) if form == "json" else "id,text\n" + "".join(lines))
    assert mlv.rows("SELECT count(*), count(DISTINCT id), sum(length(text)) FROM t") == [
        [count, count, (count - 1) * 900 + 1]
    ]


@pytest.mark.parametrize("name", ["Address", "StateProvince", "CountryRegion"])
def test_adventureworks_originals_equal_their_clean_copies(mlv, shared, name):
    folder = shared / "data/adventureworks"
    clean = folder / f"{name.lower()}.csv"
    names = clean.read_text(encoding="utf-8").partition("\n")[0]
    mlv.run("load", clean, "--into", "clean")
    mlv.run("load", folder / f"raw/{name}.csv", "--into", "raw", "--schema", names)
    columns = names.replace("rowguid", "translate(rowguid, '{}', '') AS rowguid")
    raw, expected = (mlv.json("sql", f"SELECT {columns} FROM {table} ORDER BY 1") for table in ("raw", "clean"))
    assert raw == expected
