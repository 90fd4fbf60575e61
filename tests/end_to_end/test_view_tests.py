"""`mlv test`. Each expectation is shown both to pass and to fail, since a test that cannot fail is the worst fault."""

import csv
import io
import json
import re
import signal
import subprocess
from xml.etree import ElementTree

import pytest
from program import PROGRAM, ROOT, TIMEOUT_SECONDS, environment, run_program

VIEWS = """
CREATE TABLE bronze.orders (id INT NOT NULL, shop INT, amount DECIMAL(10,2), day DATE, note STRING);

CREATE MATERIALIZED LAKE VIEW silver.orders (
  CONSTRAINT has_amount CHECK (amount IS NOT NULL) ON MISMATCH DROP,
  CONSTRAINT not_negative CHECK (amount >= 0 OR amount IS NULL) ON MISMATCH DROP,
  CONSTRAINT plausible CHECK (amount < 1000 OR amount IS NULL) ON MISMATCH WARN,
  CONSTRAINT has_id CHECK (id IS NOT NULL),
  CONSTRAINT one_each UNIQUE (id),
  CONSTRAINT few_lost DROP LIMIT 2 ROWS
) TBLPROPERTIES ('mlv.tags' = 'daily')
AS SELECT * FROM bronze.orders;

CREATE VIEW silver.recent AS SELECT id, shop, amount FROM silver.orders WHERE day > current_date() - 7;

CREATE MATERIALIZED LAKE VIEW gold.sales AS SELECT shop, sum(amount) AS total FROM silver.recent GROUP BY shop;

CREATE MATERIALIZED LAKE VIEW silver.shops AS SELECT id, upper(name) AS name, CAST(size AS INT) AS size FROM raw.shops;

CREATE MATERIALIZED LAKE VIEW gold.shops AS SELECT id, name, size / 2 AS half FROM silver.shops;
"""
ORDERS = "OF silver.orders GIVEN bronze.orders (id, amount)"
SALES = "OF gold.sales AT '2024-01-31 12:00:00'"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.write("mlv.toml", 'lake = "lake"\n')
        self.write("views/shop.sql", VIEWS)

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text, encoding="utf-8")

    def run(self, *arguments, **options):
        return run_program(*arguments, cwd=self.folder, **options)

    def results(self, *arguments, status=0, **options):
        return json.loads(self.run("test", "--format", "json", *arguments, status=status, **options).stdout)

    def names(self, *arguments):
        return sorted(test["name"] for test in self.results(*arguments)["tests"])

    def check(self, *cases):
        """Each case is a test after its name, its status, and texts that its messages must contain."""
        self.write("tests/cases.sql", "".join(f"TEST '{index}' {case[0]};\n" for index, case in enumerate(cases)))
        run = self.results(status=int(any(case[1] != "Passed" for case in cases)))
        assert run["errors"] == []
        tests = sorted(run["tests"], key=lambda test: int(test["name"]))
        for (text, status, *parts), test in zip(cases, tests, strict=True):
            messages = "\n".join(fault["message"] for fault in test["failures"] + test["errors"])
            assert test["status"] == status, f"{text}\n{messages}"
            assert all(part in messages for part in parts), f"{text}\n{messages}"
        return tests


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


def test_rows_are_compared_as_a_bag_in_the_columns_named(project):
    given = f"{ORDERS} VALUES (1, 10), (2, 10), (3, NULL)"
    project.check(
        (f"{given} EXPECT ROWS (amount, ID) VALUES (10.00, 2), (10, 1)", "Passed"),
        (f"{given} EXPECT ROWS (amount) VALUES (10), (10)", "Passed"),
        (f"{given} EXPECT ROWS VALUES (1, NULL, 10, NULL, NULL), (2, NULL, 10, NULL, NULL)", "Passed"),
        (f"{given} EXPECT ROWS SELECT id FROM range(1, 3)", "Passed"),
        (f"{given} EXPECT ROWS (id) (SELECT id + 0 FROM bronze.orders WHERE amount > 0)", "Passed"),
        (f"{ORDERS} NO ROWS EXPECT NO ROWS", "Passed"),
        ("OF silver.orders GIVEN bronze.orders SELECT 7 AS id, 1 AS amount EXPECT ROWS (id) VALUES (7)", "Passed"),
        (f"{given} EXPECT ROWS (amount) VALUES (10)", "Failed", "0 missing, 1 unexpected"),
        (f"{given} EXPECT ROWS (amount) VALUES (10), (10), (10)", "Failed", "1 missing, 0 unexpected"),
        (f"{given} EXPECT ROWS (id, note) VALUES (1, 'NULL'), (2, '')", "Failed", "2 missing, 2 unexpected"),
        (f"{given} EXPECT NO ROWS", "Failed", "2 unexpected"),
        (f"{given} EXPECT ROWS SELECT * FROM silver.orders", "Error", "no GIVEN"),
        (f"{given} EXPECT ROWS (id, amont) VALUES (1, 10)", "Error", "has no column `amont`"),
        (f"{given} EXPECT ROWS SELECT 1", "Error", "has no column `1`"),
        (f"{given} EXPECT ROWS (id, id) VALUES (1, 1)", "Error", "named twice"),
        (f"{given} EXPECT ROWS (id, amount) VALUES (1, 10), (2)", "Error", "1 value for 2 columns"),
        (f"{given} EXPECT ROWS (id) SELECT 1, 2 WHERE false", "Error", "2 values for 1 column"),
        (f"{given} EXPECT ROWS (id BIGINT) VALUES (1), (2)", "Error", "is INT, not BIGINT"),
    )
    assert not (project.folder / "lake").exists()


def test_rules_are_those_of_a_refresh(project):
    dirty = f"{ORDERS} VALUES (1, 5000), (2, NULL), (3, -1)"
    clean = f"{ORDERS} VALUES (1, 5)"
    project.check(
        (f"{ORDERS} VALUES (NULL, NULL) EXPECT FAILURE has_id", "Passed"),
        (f"{ORDERS} VALUES (1, 1), (1, 2) EXPECT FAILURE One_Each", "Passed"),
        (f"{ORDERS} SELECT id, -1 FROM range(3) EXPECT FAILURE few_lost", "Passed"),
        (f"{ORDERS} VALUES (1, 1), (1, 2) EXPECT FAILURE", "Passed"),
        # The rows of the failures above are not among these rejects.
        (f"{dirty} EXPECT REJECTS (id) VALUES (2), (3) EXPECT WARNING plausible EXPECT WARNING", "Passed"),
        (
            f"{dirty} EXPECT REJECTS BY has_amount (id) VALUES (2) EXPECT REJECTS BY not_negative (id) VALUES 3",
            "Passed",
        ),
        (f"{ORDERS} VALUES (1, 1), (1, NULL) EXPECT NO REJECTS BY not_negative EXPECT ROWS (id) VALUES (1)", "Passed"),
        (f"{clean} EXPECT NO REJECTS EXPECT NO WARNINGS", "Passed"),
        (f"{dirty} EXPECT NO REJECTS", "Failed", "2 unexpected"),
        (f"{dirty} EXPECT REJECTS BY has_amount (id) VALUES (3)", "Failed", "by the rule `has_amount`"),
        (f"{dirty} EXPECT NO WARNINGS EXPECT NO ROWS", "Failed", "`plausible` did", "the rows of"),
        (f"{clean} EXPECT WARNING plausible", "Failed", "no rule did"),
        (f"{clean} EXPECT FAILURE", "Failed", "succeeded"),
        (f"{ORDERS} VALUES (1, 1), (1, 2) EXPECT FAILURE has_id", "Failed", "`one_each`"),
        (f"{ORDERS} VALUES (NULL, 1) EXPECT NO ROWS", "Failed", "`has_id`"),
        (f"{ORDERS} VALUES (NULL, 1) EXPECT NO REJECTS", "Failed", "`has_id`"),
        (f"{dirty} EXPECT FAILURE has_amount", "Error", "no rule `has_amount` that fails"),
        (f"{clean} EXPECT NO REJECTS BY has_amont", "Error", "no rule `has_amont`"),
    )


def test_foreign_keys_errors_and_sensitive_views(project):
    project.write(
        "views/more.sql",
        """SET spark.sql.ansi.enabled = true;
        CREATE MATERIALIZED LAKE VIEW shares (
          CONSTRAINT known FOREIGN KEY (shop) REFERENCES raw.shops (id),
          CONSTRAINT small CHECK (share < 50) ON MISMATCH DROP
        ) TBLPROPERTIES ('mlv.sensitive' = 'true') AS SELECT shop, 100 div parts AS share FROM splits""",
    )
    given = "OF shares GIVEN raw.shops (id) VALUES (1) GIVEN splits (shop, parts) VALUES"
    project.check(
        (f"{given} (1, 4), (1, 1) EXPECT ROWS VALUES (1, 25) EXPECT REJECTS VALUES (1, 100)", "Passed"),
        (f"{given} (2, 4) EXPECT FAILURE known", "Passed"),
        (f"{given} (1, 0) EXPECT ERROR divide_by_zero", "Passed"),
        (f"{given} (1, 0) EXPECT FAILURE", "Failed", "DIVIDE_BY_ZERO"),
        (f"{given} (1, 0) EXPECT ERROR CAST_OVERFLOW", "Failed", "DIVIDE_BY_ZERO"),
        (f"{given} (1, 4) EXPECT ERROR DIVIDE_BY_ZERO", "Failed", "succeeded"),
        ("OF shares GIVEN splits (shop, parts) VALUES (1, 4) EXPECT FAILURE", "Error", "no rows for `raw`.`shops`"),
        (
            "OF shares GIVEN raw.shops (id) NO ROWS GIVEN splits (shop) VALUES (1) EXPECT ERROR UNRESOLVED_COLUMN",
            "Error",
        ),
    )


def test_inputs_may_be_at_any_depth_but_all_must_be_given_and_read(project):
    orders = (
        "(id, shop, amount, day) VALUES (1, 7, 2.50, '2024-01-25'), (2, 7, -1, '2024-01-25'), (3, 7, 9, '2024-01-24')"
    )
    project.check(
        (f"{SALES} GIVEN bronze.orders {orders} EXPECT ROWS VALUES (7, 2.50)", "Passed"),
        (f"{SALES} GIVEN silver.orders {orders} EXPECT ROWS VALUES (7, 1.50)", "Passed"),
        (
            f"{SALES} GIVEN silver.recent VALUES (1, 7, 2), (2, 7, 3) EXPECT ROWS (total DECIMAL(20,2)) VALUES 5",
            "Passed",
        ),
        (f"OF silver.recent AT '2024-01-31' GIVEN bronze.orders {orders} EXPECT ROWS (id) VALUES (1)", "Passed"),
        (f"OF silver.recent AT '2024-01-30' GIVEN bronze.orders {orders} EXPECT ROWS (id) VALUES (1)", "Failed"),
        (f"{SALES} GIVEN bronze.orders (amount) VALUES (1) EXPECT FAILURE", "Failed", "upstream view silver.orders"),
        (f"{SALES} EXPECT NO ROWS", "Error", "no rows for `bronze`.`orders`, which `silver`.`orders` reads"),
        (
            f"{SALES} GIVEN bronze.order NO ROWS EXPECT NO ROWS",
            "Error",
            "no rows for",
            "not depend on `bronze`.`order`",
        ),
        (f"{SALES} GIVEN bronze.orders NO ROWS GIVEN silver.orders NO ROWS EXPECT NO ROWS", "Error", "would not read"),
        (f"{SALES} GIVEN bronze.orders NO ROWS GIVEN bronze.orders NO ROWS EXPECT NO ROWS", "Error", "given twice"),
        (f"{SALES} GIVEN gold.sales NO ROWS EXPECT NO ROWS", "Error", "view under test"),
        ("OF gold.sale EXPECT NO ROWS", "Error", "declares no view"),
        ("OF bronze.orders EXPECT NO ROWS", "Error", "declares no view"),
        ("OF silver.recent GIVEN silver.orders NO ROWS EXPECT NO REJECTS", "Error", "plain view"),
    )


def test_inputs_are_found_wherever_a_query_names_them(project):
    project.write(
        "views/more.sql",
        """USE s;
        CREATE MATERIALIZED LAKE VIEW v AS
        WITH a AS (SELECT n FROM a), unused AS (SELECT 1)
        SELECT CASE WHEN n IN (SELECT n FROM b) THEN (SELECT max(n) FROM c) END AS n FROM a
        UNION ALL SELECT n FROM (WITH d AS (SELECT 5 AS n) SELECT n FROM d) WHERE EXISTS (SELECT * FROM d);
        CREATE VIEW loop AS SELECT * FROM again; CREATE VIEW again AS SELECT * FROM loop""",
    )
    given = " ".join(f"GIVEN s.{name} (n) VALUES ({n})" for name, n in zip("abcd", (1, 1, 3, 0), strict=True))
    project.check(
        (f"OF s.v {given} EXPECT ROWS VALUES (3), (5)", "Passed"),
        ("OF s.v EXPECT NO ROWS", "Error", *(f"`s`.`{name}`" for name in "abcd")),
        ("OF s.loop EXPECT NO ROWS", "Error", "depend on itself"),
    )


def test_use_means_the_same_in_views_and_in_tests(project):
    project.write("views/more.sql", "USE lake; CREATE VIEW one AS SELECT 1 AS n")
    project.write("tests/one.sql", "USE lake; TEST 'is one' OF one EXPECT ROWS VALUES (1)")
    assert [test["status"] for test in project.results()["tests"]] == ["Passed"]


def test_types_of_undeclared_inputs_come_from_the_rows(project):
    project.write("views/more.sql", "CREATE VIEW kinds AS SELECT typeof(a) AS a, coalesce(b, 0) + 1 AS b FROM t")
    kinds = "OF kinds GIVEN t (a, b) VALUES"
    shops = "OF gold.shops GIVEN silver.shops"
    project.check(
        (f"{kinds} (1, NULL), (2.5, NULL) EXPECT ROWS SELECT 'decimal(11,1)' AS a, 1 AS b FROM range(2)", "Passed"),
        ("OF kinds GIVEN t (a BIGINT, b) VALUES (1, 2) EXPECT ROWS VALUES ('bigint', 3)", "Passed"),
        (f"{kinds} ('2024-01-01', 1), (DATE '2024-01-02', 1) EXPECT ROWS (a) VALUES 'date', 'date'", "Passed"),
        ("OF kinds GIVEN t (a, b) NO ROWS EXPECT NO ROWS", "Passed"),
        (f"{shops} (id, size) VALUES (1, 5) EXPECT ROWS VALUES (1, NULL, 2.5)", "Passed"),
        (
            "OF gold.shops GIVEN raw.shops (id, name, size) VALUES (1, 'a', '8') EXPECT ROWS VALUES (1, 'A', 4)",
            "Passed",
        ),
        (f"{shops} (id, size) VALUES (1, 5.5) EXPECT NO ROWS", "Error", "INT column `size`"),
        (f"{shops} (id, town) VALUES (1, 'a') EXPECT NO ROWS", "Error", "has no column `town`"),
        ("OF kinds GIVEN t (a) VALUES (1) EXPECT NO ROWS", "Error", "`b`"),
        ("OF kinds GIVEN t VALUES (1, 2) EXPECT NO ROWS", "Error", "which columns"),
        ("OF kinds GIVEN t NO ROWS EXPECT NO ROWS", "Error", "which columns"),
        ("OF kinds GIVEN t (a, b) VALUES (1, 1), ('x', 1) EXPECT NO ROWS", "Error", "cannot hold the STRING 'x'"),
    )


VALUES = [
    ("10.00", "10", "Passed"),
    ("10.00", "10.004", "Error"),
    ("10.00", "'10.00'", "Error"),
    ("1", "1.4", "Error"),
    ("1", "4294967297", "Error"),
    ("1", "true", "Error"),
    ("'1'", "1", "Error"),
    ("'a'", "'a '", "Failed"),
    ("'a'", "'A'", "Failed"),
    ("0", "NULL", "Failed"),
    ("0.1D + 0.2D", "0.3", "Passed"),
    ("12345678901.23D", "12345678901.24", "Failed"),
    ("0D", "1e-300", "Failed"),
    ("double('NaN')", "'NaN'", "Passed"),
    ("1D", "'Infinity'", "Failed"),
    ("float(0.1)", "0.1", "Passed"),
    ("float(16777216)", "16777217", "Error"),
    ("DATE '2024-01-31'", "'2024-01-31'", "Passed"),
    ("DATE '2024-01-31'", "'2024-01-31 12:00:00'", "Error"),
    ("DATE '2024-01-31'", "TIMESTAMP '2024-01-31 12:00:00'", "Error"),
    ("CAST(NULL AS DATE)", "'2024-02-30'", "Error"),
    ("current_timestamp()", "'2000-01-01'", "Passed"),
    ("current_date() - 1", "date_sub(current_date(), 1)", "Passed"),
    ("array(0.1D + 0.2D, NULL)", "array(0.3, NULL)", "Passed"),
    ("array(1, 2)", "array(2, 1)", "Failed"),
    ("array(1, 2)", "array(1, 2.4)", "Error"),
    ("map('a', 1, 'b', 2)", "map('b', 2, 'a', 1)", "Passed"),
    ("map('a', 1, 'b', 2)", "map('b', 1, 'a', 2)", "Failed"),
    ("named_struct('a', 1, 'b', 2)", "named_struct('b', 2, 'a', 1)", "Passed"),
    ("named_struct('a', 1, 'b', 2)", "named_struct('b', 1, 'a', 2)", "Failed"),
    ("named_struct('a', 1, 'b', 2)", "struct(1, 2)", "Passed"),
    ("named_struct('a', 1, 'b', 2)", "named_struct('x', 1, 'y', 2)", "Error"),
    ("X'00FF'", "X'00FE'", "Failed"),
]


def test_an_expected_value_is_never_rounded_to_fit(project):
    views = (f"CREATE MATERIALIZED LAKE VIEW v{n} AS SELECT 0 AS k, {row[0]} AS x" for n, row in enumerate(VALUES))
    project.write("views/more.sql", ";".join(views))
    project.check(*((f"OF v{n} EXPECT ROWS VALUES (0, {row[1]})", row[2]) for n, row in enumerate(VALUES)))


def test_close_doubles_match_one_for_one_in_any_order(project):
    project.write("views/more.sql", "CREATE VIEW same AS SELECT * FROM t")
    given = "OF same GIVEN t (x, y, k) VALUES (0.1D + 0.2D, 1D, 'a'), (0.3D, 2D, 'a') EXPECT ROWS VALUES"
    project.check(
        (f"{given} (0.3, 1, 'a'), (0.1D + 0.2D, 2, 'a')", "Passed"),
        (f"{given} (0.3, 1, 'a'), (0.3, 1, 'a')", "Failed", "1 missing, 1 unexpected"),
        (f"{given} (1, 0.3, 'a'), (0.3, 2, 'a')", "Failed", "1 missing, 1 unexpected"),
        (f"{given} (0.3, 1, 'b'), (-0.3, 2, 'a')", "Failed", "2 missing, 2 unexpected"),
    )


def test_views_of_files_read_no_file(project):
    project.write(
        "views/more.sql",
        """CREATE MATERIALIZED LAKE VIEW landed (id BIGINT, CONSTRAINT has_id CHECK (id > 0) ON MISMATCH DROP)
        USING OneLake_Files OPTIONS ('format' = 'csv', 'path' = 'Files/landed/', 'header' = 'true')
        AS SELECT *, __filepath__ AS source;
        CREATE VIEW labels AS SELECT typeof(id) AS kind, label FROM landed""",
    )
    files = "GIVEN FILES (id, __filepath__, label) VALUES (1, 'a.csv', 'x'), (0, 'b.csv', 'y')"
    project.check(
        (f"OF landed {files} EXPECT ROWS VALUES (1, 'x', 'a.csv') EXPECT REJECTS (source) VALUES ('b.csv')", "Passed"),
        ("OF labels GIVEN landed (id, label) VALUES (1, 'x') EXPECT ROWS VALUES ('bigint', 'x')", "Passed"),
        ("OF landed EXPECT NO ROWS", "Error", "no rows for the files of"),
        ("OF labels EXPECT NO ROWS", "Error", "no rows for `dbo`.`landed`"),
    )


def test_settings_variables_and_lakehouse_names(project):
    project.write("mlv.toml", 'lakehouse = "Shop"\nlake = "${LAKE_OF_SHOP}"\n[variables]\nleast = 5\n')
    project.write("views/more.sql", "CREATE VIEW a.big AS SELECT n, now() AS at FROM shop.a.t WHERE t.n > ${least}")
    project.write(
        "tests/zone.sql",
        """USE a; SET spark.sql.session.timeZone = Europe/Paris;
        test 'in Paris' of big at '2024-01-31 12:00:00' given t (n) values (5), (6)
        expect rows values (6, TIMESTAMP '2024-01-31 11:00:00Z') expect rows (at) values ('2024-01-31 12:00:00')""",
    )
    assert project.names() == ["in Paris"]
    assert project.results("--var", "least=4", status=1)["tests"][0]["status"] == "Failed"
    project.write("mlv.toml", "[variables]\nleast = 5\n")
    project.write("tests/zone.sql", "TEST 'elsewhere' OF a.big EXPECT NO ROWS")
    assert "`lakehouse` or one of the `lakes` in mlv.toml" in project.run("test", status=1).stdout


def test_a_failure_shows_its_line_and_the_cells_that_differ(project):
    project.write(
        "tests/orders.sql",
        """-- The first line.
TEST 'amounts' OF silver.orders
GIVEN bronze.orders (id, amount, note) VALUES (1, 10, 'NULL'), (2, 20, 'a\\u001B'), (4, 40, NULL)
EXPECT ROWS (id, amount, note) VALUES (1, 10, NULL), (2, 20, 'a\\u001B'), (3, 30, '日本');
""",
    )
    result = project.run("test", status=1)
    assert result.stdout.splitlines() == [
        "FAIL  tests/orders.sql:2  amounts",
        "      tests/orders.sql:4: the rows of silver.orders differ: 2 missing, 2 unexpected",
        "                    id  amount  note",
        "        missing     1   10.00   NULL",
        "        unexpected  1   10.00   'NULL'",
        "                                ^^^^^^",
        "        missing     3   30.00   '日本'",
        "        unexpected  4   40.00   NULL",
    ]
    assert "0 passed, 1 failed" in result.stderr
    [failure] = project.results(status=1)["tests"][0]["failures"]
    assert (failure["line"], failure["missing"]) == (4, [[1, "10.00", None], [3, "30.00", "日本"]])
    [row] = csv.DictReader(io.StringIO(project.run("test", "--format", "csv", status=1).stdout))
    assert (row["file"], row["line"], row["status"]) == ("tests/orders.sql", "2", "Failed")


SLIPS = [
    ("TEST orders OF silver.orders", "name in quotes"),
    ("TEST ' ' AS SELECT 1", "name is empty"),
    ("TEST 'a' SELECT 1", "OF and a view, or AS and a query"),
    ("TEST 'a' OF GIVEN t NO ROWS EXPECT NO ROWS", "name of a view"),
    (f"TEST 'a' {ORDERS} VALUES (1, 1)", "expects nothing"),
    (f"TEST 'a' {ORDERS} VALUES (1, 1) EXPCT FAILURE", "the end of the clause"),
    (f"TEST 'a' {ORDERS} EXPECT NO ROWS", "VALUES, a query or NO ROWS"),
    (f"TEST 'a' {ORDERS} NO ROWS EXPECT ROWS", "VALUES, a query or NO ROWS"),
    (f"TEST 'a' {ORDERS} NO ROWS EXPECT ROW (id) VALUES (1)", "ROWS, REJECTS"),
    (f"TEST 'a' {ORDERS} NO ROWS EXPECT FAILURE EXPECT NO ROWS", "both a failure and a result"),
    (f"TEST 'a' {ORDERS} NO ROWS EXPECT NO ROWS GIVEN t NO ROWS", "GIVEN must come before"),
    (f"TEST 'a' {ORDERS} NO ROWS EXPECT ERROR OOPS", "no error has the code"),
    (f"TEST 'a' {ORDERS} NO ROWS EXPECT ROWS (id) VALUES (1) TEST 'b' AS SELECT 1", "does not end"),
    ("EXPECT NO ROWS", "expected TEST"),
    ("DELETE FROM bronze.orders", "not a test"),
    (f"TEST 'sound' {ORDERS} NO ROWS EXPECT NO ROWS", "line 1 has the same name"),
    ("TEST 'never closed", "never closed"),
]


def test_every_slip_is_reported_with_its_line_and_sound_tests_still_run(project):
    lines = [f"TEST 'sound' {ORDERS} NO ROWS EXPECT NO ROWS", *(text for text, _ in SLIPS)]
    project.write("tests/slips.sql", ";\n".join(lines))
    project.write("tests/unset.sql", "SELECT ${nothing}")
    project.write("views/broken.sql", "CREATE VIEW broken AS SELEC 1")
    run = project.results(status=1)

    assert [(test["name"], test["status"]) for test in run["tests"]] == [("sound", "Passed")]
    errors = {(error["file"], error["line"]): error["message"] for error in run["errors"]}
    for line, (text, part) in enumerate(SLIPS, start=2):
        assert part in errors.pop(("tests/slips.sql", line)), text
    assert sorted(errors) == [("tests/unset.sql", 1), ("views/broken.sql", 1)]


def test_errors_point_into_the_file_at_fault(project):
    project.write("views/more.sql", "\n\nCREATE MATERIALIZED LAKE VIEW odd AS SELECT nosuch(id) FROM silver.orders")
    odd, values, clock, time = project.check(
        ("OF odd GIVEN silver.orders NO ROWS EXPECT NO ROWS", "Error"),
        (f"{ORDERS} NO ROWS\nEXPECT ROWS (nope) VALUES (1)\nEXPECT REJECTS (id) VALUES (\n'x')", "Error"),
        ("OF gold.sales AT 'noon' EXPECT NO ROWS", "Error", "not a date"),
        ("OF gold.sales AT '12:00:00' EXPECT NO ROWS", "Error", "not a date"),
    )
    places = [(error["file"], error["line"]) for test in (odd, values, clock, time) for error in test["errors"]]
    assert places == [("views/more.sql", 3), *(("tests/cases.sql", line) for line in (3, 5, 6, 7))]


def fill_lake(project, *arguments):
    schemas = "".join(f"CREATE SCHEMA {name};" for name in ("bronze", "silver", "gold", "raw"))
    rows = "INSERT INTO bronze.orders (id, amount) SELECT id, nullif(id, 0) FROM range(50); "
    shops = "CREATE TABLE raw.shops (id INT, name STRING, size INT);"
    project.run(
        "sql", *arguments, input=schemas + shops + VIEWS + rows + "REFRESH MATERIALIZED LAKE VIEW silver.orders"
    )


def test_data_tests_must_return_nothing_and_write_nothing(project):
    fill_lake(project)
    before = sorted((project.folder / "lake").rglob("*"))
    _, many, *_ = project.check(
        ("AS SELECT * FROM silver.orders WHERE amount IS NULL", "Passed"),
        ("AS SELECT id FROM silver.orders ORDER BY id DESC", "Failed", "returned 49 rows"),
        ("AS SELECT NULL", "Failed", "returned 1 row"),
        ("AS SELECT * FROM rejected_rows(silver.orders)", "Failed", "returned 1 row"),
        ("AS SELECT * FROM silver.nothing", "Error", "no table or view"),
        ("AS SELECT raise_error('stop')", "Error", "stop"),
        # What the lake has of an undeclared table makes no difference to a unit test.
        ("OF silver.shops GIVEN raw.shops (id) VALUES (1) EXPECT NO ROWS", "Error", "`name`"),
    )
    assert many["failures"][0]["unexpected"] == [[id] for id in range(49, 29, -1)]
    assert "and 29 more" in project.run("test", "--data", status=1).stdout
    assert sorted((project.folder / "lake").rglob("*")) == before


def test_data_tests_show_no_value_of_a_sensitive_view(project):
    project.run(
        "sql", "CREATE MATERIALIZED LAKE VIEW pay TBLPROPERTIES ('mlv.sensitive' = 'true') AS SELECT 'hidden' s"
    )
    project.write("tests/pay.sql", "SELECT * FROM pay; SELECT raise_error(s) FROM pay")
    result = project.run("test", "--junit", "out.xml", status=1)
    assert "returned 1 row" in result.stdout
    assert "withheld" in result.stdout
    assert "hidden" not in result.stdout + result.stderr + (project.folder / "out.xml").read_text()


def test_data_tests_follow_the_target(project):
    project.write("mlv.toml", '[targets.prod]\nlake = "prod"\n[targets.dev]\nlake = "dev"\nreads_from = "prod"\n')
    project.write("tests/any.sql", "SELECT * FROM silver.orders")
    fill_lake(project, "--target", "prod")
    assert project.results("--target", "dev", status=1)["tests"][0]["status"] == "Failed"
    project.run("sql", "--target", "dev", "CREATE SCHEMA IF NOT EXISTS silver; CREATE TABLE silver.orders (id INT)")
    assert project.results("--target", "dev")["status"] == "Passed"
    assert project.results("--target", "prod", status=1)["status"] == "Failed"


def test_data_tests_are_skipped_only_in_a_fresh_clone(project):
    project.write("tests/all.sql", f"SELECT * FROM silver.orders; TEST 'unit' {ORDERS} NO ROWS EXPECT NO ROWS")
    assert [test["status"] for test in project.results()["tests"]] == ["Passed", "Skipped"]
    assert "1 skipped" in project.run("test").stderr
    for arguments, env in [(["--data"], {}), (["--lake", "typo"], {}), ([], {"MLV_LAKE": "typo"})]:
        [error] = project.results(*arguments, status=1, env=env)["tests"][-1]["errors"]
        assert error["code"] == "MLV_LAKE_NOT_FOUND"


def test_selectors_and_filters(project):
    fill_lake(project)
    project.write("mlv.toml", 'lake = "lake"\n[areas]\nmoney = ["gold.sales"]\n')
    project.write(
        "tests/unit.sql",
        f"""TEST 'orders' {ORDERS} NO ROWS EXPECT NO ROWS;
        TEST 'recent' OF silver.recent GIVEN bronze.orders NO ROWS EXPECT NO ROWS;
        TEST 'sales' {SALES} GIVEN bronze.orders NO ROWS EXPECT NO ROWS;
        TEST 'shops' OF gold.shops GIVEN silver.shops NO ROWS EXPECT NO ROWS;""",
    )
    project.write("tests/deep/empty.sql", "SELECT * FROM gold.sales; SELECT 1 WHERE EXISTS (TABLE raw.shops)")

    assert project.names("--unit") == ["orders", "recent", "sales", "shops"]
    assert project.names("--data") == project.names("--name", "deep/") == ["empty", "empty (2)"]
    assert project.names("silver.recent") == project.names("--name", "RECENT") == ["recent"]
    assert project.names("+gold.sales") == ["empty", "orders", "recent", "sales"]
    assert project.names("raw.shops+") == ["empty (2)", "shops"]
    assert project.names("gold.*", "--unit") == ["sales", "shops"]
    assert project.names("tag:daily", "area:money") == ["empty", "orders", "sales"]
    for nothing in (["--name", "nothing"], ["gold.nothing"], ["silver.shops"], ["silver.recent", "--data"]):
        assert "MLV_SELECTED_NOT_FOUND" in project.run("test", *nothing, status=1).stderr
    project.run("test", "--unit", "--data", status=2)


def test_junit_has_every_outcome_and_keeps_text_as_text(project):
    name = '<a href="x"> & ]]> é'
    project.write(
        "tests/a&b.sql",
        f"""TEST '{name}' {ORDERS} NO ROWS EXPECT NO ROWS;
        TEST 'fails' {ORDERS} NO ROWS EXPECT ROWS (note) VALUES ('</failure>\\u0001\\uFFFF');
        TEST 'errs' OF nothing EXPECT NO ROWS;
        TEST 'skips' AS SELECT 1;
        TEST unreadable""",
    )
    project.run("test", "--junit", "out.xml", status=1)
    root = ElementTree.parse(project.folder / "out.xml").getroot()
    [suite] = root

    assert suite.get("name") == "tests/a&b.sql"
    for counts in (root, suite):
        assert [counts.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "1", "2", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["error"], ["skipped"], ["error"]]
    assert (suite[0].get("name"), suite[0].get("classname"), suite[1].get("line")) == (name, "silver.orders", "2")
    assert "</failure>" in suite[1][0].text
    assert "cannot write" in project.run("test", "--name", "href", "--junit", "no/out.xml", status=1).stderr


def test_without_tests_or_a_project(project, tmp_path):
    assert "no tests" in project.run("test").stderr
    assert "mlv.toml" in run_program("test", cwd=tmp_path, status=1).stderr


def test_an_interrupt_leaves_no_scratch_files(project, tmp_path):
    project.write("views/more.sql", "CREATE VIEW slow AS SELECT max(hash(id)) FROM range(1000000000000)")
    project.write("tests/a.sql", f"TEST 'quick' {ORDERS} NO ROWS EXPECT NO ROWS; TEST 'slow' OF slow EXPECT NO ROWS")
    (scratch := tmp_path / "scratch").mkdir()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([PROGRAM, "test"], cwd=project.folder, env=environment(TMPDIR=scratch), **pipes) as process:
        assert "quick" in process.stdout.readline()
        assert list(scratch.iterdir())
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
    assert (process.returncode, "MLV_CANCELLED" in errors) == (1, True)
    assert list(scratch.iterdir()) == []


def test_the_manual_s_examples_pass(project):
    views, *tests = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/view-tests.md").read_text(), re.DOTALL)
    project.write("views/shop.sql", views)
    project.write("tests/manual.sql", "\n".join(tests))
    project.run("sql", input="CREATE SCHEMA bronze; CREATE SCHEMA silver; CREATE SCHEMA gold;" + views)
    assert [test["status"] for test in project.results()["tests"]] == ["Passed"] * 5
