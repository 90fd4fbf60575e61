"""`mlv sql -f` on Fabric's notebooks."""

import ast
import json

import pytest
from notebooks import STARS, line_of, python, sql, write_notebook

FORMS = ["notebook-content.py", "notebook-content.sql", "views.ipynb", "Views.Notebook"]


def results(run):
    return [json.loads(line)["rows"] for line in run.stdout.split("\n")[:-1]]


def run_python(mlv, tmp_path, code):
    """The results of a cell and of a last one that selects 'end', and the warnings."""
    notebook = write_notebook(tmp_path / "n.py", python(code), sql("SELECT 'end'"))
    run = mlv.run("--format", "json", "sql", "--skip-code", "-f", notebook)
    return [rows[0][0] for rows in results(run)], run.stderr


@pytest.mark.parametrize("form", FORMS)
def test_cells_run_in_one_session_where_the_default_lakehouse_is_the_lake(mlv, tmp_path, form):
    notebook = write_notebook(
        tmp_path / form,
        sql("CREATE SCHEMA silver; CREATE TABLE Sales.dbo.t (a INT);\n\nINSERT INTO t VALUES (1), (2) -- no semicolon"),
        python('spark.sql("USE silver")'),
        sql("DROP TABLE dbo.t", frozen=True),
        sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT sum(a) AS s, 'x\n\n y ' AS text FROM `My Space`.sales.dbo.t"),
    )
    warnings = [line for line in mlv.run("sql", "-f", notebook).stderr.splitlines() if line.startswith("warning")]
    assert len(warnings) == 1 and warnings[0].endswith("passed over a frozen cell")
    mlv.sql("INSERT INTO t VALUES (4)")
    mlv.refresh()
    assert mlv.rows("SELECT * FROM silver.v") == [[7, "x\n\n y "]]


@pytest.mark.parametrize(
    "literal",
    [
        r"""'SELECT "it\'s"' """,
        r'''"SELECT 'a\\\\b\tc'"''',
        r'''r"SELECT 'a\\b\n'"''',
        '''"""SELECT\n'a "quoted" # word\n  '"""''',
        "'''SELECT \"one \\\nline\"'''",
        '''"SELECT " 'concat("a", '  # (a comment's quote\n  U"'b')"''',
        """(("SELECT "\n "'in parentheses'")),""",
        '''f"SELECT '{{no field}}'"''',
        r'''Rf"SELECT '\\{{'"''',
        r'''"SELECT '\x41\101\u00e9\U0001F642\N{DEGREE SIGN}é\r'"''',
        r'''f"SELECT '\N{DEGREE SIGN}'"''',
    ],
)
def test_string_means_what_it_does_to_python(mlv, tmp_path, literal):
    argument = ast.parse(f"call({literal})", mode="eval").body.args[0]
    text = eval(compile(ast.Expression(argument), "literal", "eval"))
    expected = mlv.json("sql", text)["rows"][0][0]
    assert run_python(mlv, tmp_path, f"display(spark.sql({literal}))") == ([expected, "end"], "")


@pytest.mark.parametrize(
    ("code", "warning"),
    [
        ('spark.sql(f"SELECT {x}")', "would have to compute"),
        ('spark.sql("SELECT 1" f" + {x}")', "would have to compute"),
        ('spark.sql("SELECT 1" + rest)', "would have to compute"),
        ('spark.sql("SELECT 1 -- %s" % x)', "would have to compute"),
        ("""spark.sql("SELECT '{}'".format(x))""", "would have to compute"),
        ("""spark.sql("SELECT '{x}'", x=1)""", "would have to compute"),
        ('spark.sql(("SELECT 1").replace("1", "2"))', "would have to compute"),
        ('query = "SELECT 1"\nspark.sql(query)', "would have to compute"),
        ('spark.sql(b"SELECT 1")', "would have to compute"),
        ('spark.conf.set("spark.sql.session.timeZone", zone)', "spark.conf.set whose text"),
        ('if reset:\n    spark.sql("SELECT 1")', "within a block"),
        ('if reset: x = 1; spark.sql("SELECT 1")', "within a block"),
        ('def reset():\n\n\tspark.sql(\n"SELECT 1")', "within a block"),
        ('spark.sql("SELECT 1") if reset else None', "within a block"),
        ('[spark.sql("SELECT 1") for _ in names]', "within a block"),
        ('other.spark.sql("SELECT 1")', "the cell's Python code"),
        ("""print('spark.sql("SELECT 1")')  # spark.sql("SELECT 2")""", "the cell's Python code"),
        ('x = "open\nspark.sql("SELECT 1")', "never closed"),
        ("%run Other's notebook", "`%run Other's notebook`"),
        ('%%spark\nspark.sql("SELECT 1")', "a %%spark cell"),
        ('@fmlv.materialized_lake_view(name="v")\ndef v():\n    return df', "a view that is written in PySpark"),
    ],
)
def test_what_is_not_certain_is_passed_over_and_listed(mlv, tmp_path, code, warning):
    values, warnings = run_python(mlv, tmp_path, code)
    assert values == ["end"]
    assert warning in warnings


def test_calls_run_in_order_with_their_settings_until_the_exit(mlv, tmp_path):
    code = """
import os
spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo"); spark.conf.set('spark.sql.ansi.enabled', False)
for name in names:
    print(name)
df = spark \\
    .sql(sqlQuery="SELECT hour(timestamp_seconds(0))")
spark.sql("SELECT 2").show()
notebookutils.notebook.exit("done")
spark.sql("SELECT 3")"""
    values, warnings = run_python(mlv, tmp_path, code)
    assert values == [9, 2]
    assert f"line {line_of(tmp_path / 'n.py', 'for name')}: passed over the cell's Python code" in warnings
    assert "passed over a cell after the notebook's exit" in warnings


@pytest.mark.parametrize("form", FORMS[:2])
@pytest.mark.parametrize(
    "cell",
    [sql("SELECT 1;\nSELECT\n  amont"), python('x = 1\nspark.sql("SELECT \'\\n\\u00e9\', "\n  "1,\\tamont")')],
)
def test_error_points_at_the_line_of_the_file(mlv, tmp_path, form, cell):
    notebook = write_notebook(tmp_path / form, sql("SELECT 0"), cell)
    number = line_of(notebook, "amont")
    line = notebook.read_text().split("\n")[number - 1]
    place = f"at {notebook}, line {number}, column {line.index('amont') + 1}:\n    {line}\n"
    assert place + " " * (4 + line.index("amont")) + "^^^^^\n" in mlv.run("sql", "-f", notebook, status=1).stderr


def test_error_in_a_jupyter_notebook_names_the_cell(mlv, tmp_path):
    notebook = write_notebook(tmp_path / "n.ipynb", sql("SELECT 0"), python("%%sql\r\nSELECT 1,\r\nFROM t"))
    assert "n.ipynb, cell 3, line 3, column 1" in mlv.run("sql", "-f", notebook, status=1).stderr


def test_language_of_a_jupyter_notebook_holds_for_cells_without_one(mlv):
    cells = [{"cell_type": "code", "source": "SELECT 1"}, {"cell_type": "code", "source": "%%pyspark\nx = 1"}]
    text = json.dumps({"cells": cells, "metadata": {"microsoft": {"language": "sparksql"}}})
    assert mlv.json("sql", "--skip-code", input=text)["rows"] == [[1]]
    assert "--allow-python" in mlv.run("sql", input=text, status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_notebook_saved_on_windows_means_the_same(mlv, tmp_path, encoding):
    notebook = write_notebook(tmp_path / "n.py", sql("SELECT 'Zoë\n🙂'"))
    notebook.write_text(notebook.read_text(), encoding, newline="\r\n")
    assert mlv.json("sql", "-f", notebook)["rows"] == [["Zoë\n🙂"]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("n.ipynb", '{"cells": [', "n.ipynb is not valid JSON: parse error at line 1"),
        ("n.ipynb", "[]", "it has no list of cells"),
        ("n.py", "x = 1", "has no SQL that can be run"),
        ("n.py", f"# Fabric notebook source\n# METADATA {STARS}\n# META {{", "n.py, line 3 is not valid JSON"),
        ("n.py", f"# CELL {STARS}\n# MAGIC %%sql\nSELECT 1", "line 2: this notebook has a cell that is only partly"),
    ],
)
def test_faulty_notebook_is_refused(mlv, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    assert message in mlv.run("sql", "-f", tmp_path / name, status=1).stderr


def test_notebook_of_a_warehouse_is_refused(mlv, tmp_path):
    notebook = write_notebook(tmp_path / "n.sql", sql("CREATE TABLE t (a INT)"), kernel="sqldatawarehouse")
    assert "T-SQL" in mlv.run("sql", "-f", notebook, status=1).stderr
    assert not mlv.lake.exists()
