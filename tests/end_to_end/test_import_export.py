"""`mlv import` of notebooks and lakes, and `mlv export`."""

import json
import tomllib

import pytest
from notebooks import line_of, python, sql, write_notebook
from program import Mlv, run_program

ORDERS = """CREATE SCHEMA IF NOT EXISTS bronze;
CREATE TABLE bronze.orders (id INT, total DECIMAL(8,2), placed TIMESTAMP);
INSERT INTO bronze.orders VALUES (1, 5, TIMESTAMP '2026-01-01 23:30:00Z'), (2, -1, NULL);"""

# The names sort against the order of reading, and the texts are awkward for each form of notebook.
VIEWS = r"""CREATE SCHEMA IF NOT EXISTS silver; CREATE SCHEMA IF NOT EXISTS `gold zone`;
SET TIME ZONE 'Asia/Tokyo'; SET spark.sql.ansi.enabled = true; USE bronze;
CREATE MATERIALIZED LAKE VIEW silver.z_orders (
  id COMMENT 'The {{ order }}\'s "number"',
  CONSTRAINT positive CHECK (total > 0) ON MISMATCH DROP, UNIQUE (id) ON MISMATCH WARN, REFRESH_HINT k UNIQUE (id)
) PARTITIONED BY (day) COMMENT 'Zoë\'s\norders' TBLPROPERTIES ('mlv.tags' = 'a, b', delta.enableChangeDataFeed = true)
AS SELECT id, total, to_date(placed) AS day FROM orders;
RESET; USE dbo;
CREATE VIEW silver.m_plain (number) AS SELECT id FROM silver.z_orders;
CREATE MATERIALIZED LAKE VIEW `gold zone`.a_texts CLUSTER BY (number) AS SELECT number, '$${x} $$${y}
-- CELL ********************
-- MAGIC %%sql

# META ' AS text -- a comment
FROM silver.m_plain;
CREATE TASK silver.b_copy READS (silver.z_orders) WRITES (bronze.copy, 'Files/out') AS 'SELECT \'a\'; SELECT 2';
CREATE TASK silver.a_tell READS (silver.b_copy) COMMENT 'Tells' AS COMMAND tell;
"""


def files_of(project):
    return {str(file.relative_to(project)): file.read_text() for file in project.glob("views/**/*.sql")}


def import_into(project, *arguments, **options):
    return run_program("import", "--into", project, *arguments, **options)


def write_project(folder, views, config='name = "shop"\nlakehouse = "Sales"\n'):
    (folder / "views").mkdir(parents=True)
    (folder / "mlv.toml").write_text(config)
    (folder / "views/all.sql").write_text(views)
    return folder


def new_lake(folder):
    lake = Mlv(folder)
    lake.sql(ORDERS)
    return lake


def described(lake):
    """All that VIEWS leaves in a lake. Standard error has the settings of each view."""
    script = "SHOW TASKS; SELECT * FROM silver.z_orders; SELECT * FROM `gold zone`.a_texts;"
    for name in ["silver.z_orders", "silver.m_plain", "`gold zone`.a_texts"]:
        script += f"SHOW CREATE TABLE {name};"
    run = lake.run("--format", "json", "sql", script)
    return run.stdout, run.stderr


@pytest.fixture
def original(tmp_path):
    lake = new_lake(tmp_path / "original")
    lake.sql(VIEWS)
    return lake


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


def test_notebook_becomes_a_file_for_each_view(tmp_path, project):
    notebook = write_notebook(
        tmp_path / "Views.Notebook",
        sql(ORDERS),
        sql(
            "DROP MATERIALIZED LAKE VIEW IF EXISTS Silver.Paid;\n-- Paid ones\n"
            "create materialized lake view if not exists Sales.Silver.Paid AS SELECT id FROM Sales.bronze.orders"
        ),
        python("""spark.sql("USE silver")\nspark.sql("CREATE VIEW label AS SELECT '$${a}' AS a, '\\r' AS b")"""),
        sql("REFRESH MATERIALIZED LAKE VIEW paid; DROP TABLE old; GRANT ALL ON paid TO everyone"),
    )
    warnings = import_into(project, notebook).stderr
    assert files_of(project) == {
        "views/bronze/orders.sql": (
            "CREATE TABLE IF NOT EXISTS bronze.orders (id INT, total DECIMAL(8,2), placed TIMESTAMP);\n"
        ),
        "views/silver/paid.sql": (
            "-- Paid ones\nCREATE MATERIALIZED LAKE VIEW silver.paid AS SELECT id FROM Sales.bronze.orders;\n"
        ),
        "views/silver/label.sql": "USE silver;\nCREATE VIEW silver.label AS SELECT '$${a}' AS a, '\\r' AS b;\n",
    }
    config = tomllib.loads((project / "mlv.toml").read_text())
    assert config == {"name": "project", "lakehouse": "Sales", "lake": "lake"}
    line = line_of(notebook / "notebook-content.py", "INSERT")
    assert f"line {line}: passed over INSERT INTO bronze.orders VALUES ...\n" in warnings
    for text in ["REFRESH MATERIALIZED LAKE VIEW paid", "the DROP of silver.old", "GRANT ALL"]:
        assert "passed over " + text in warnings
    assert "DROP of silver.paid" not in warnings


def test_import_fills_in_the_notebooks_settings(tmp_path, project):
    view = sql("SET least = 5; CREATE VIEW v AS SELECT ${least} AS a, '${kind}' AS b")
    refused = write_notebook(tmp_path / "unset.ipynb", view)
    assert "the variable `kind` has no value" in import_into(project, refused, status=1).stderr
    import_into(project, write_notebook(tmp_path / "n.ipynb", python('spark.conf.set("kind", "new one")'), view))
    assert files_of(project) == {"views/dbo/v.sql": "CREATE VIEW dbo.v AS SELECT 5 AS a, 'new one' AS b;\n"}


def test_import_keeps_what_running_the_notebook_would_leave(tmp_path, project):
    statements = [
        "CREATE MATERIALIZED LAKE VIEW IF NOT EXISTS first AS SELECT 1 AS a",
        "CREATE MATERIALIZED LAKE VIEW IF NOT EXISTS first AS SELECT 2 AS a",
        "CREATE MATERIALIZED LAKE VIEW last AS SELECT 3 AS a",
        "CREATE OR REPLACE MATERIALIZED LAKE VIEW last AS SELECT 4 AS a",
        "CREATE MATERIALIZED LAKE VIEW gone AS SELECT 5 AS a",
        "DROP MATERIALIZED LAKE VIEW gone",
        "CREATE MATERIALIZED LAKE VIEW before AS SELECT 6 AS a",
        "ALTER MATERIALIZED LAKE VIEW before RENAME TO after",
    ]
    warnings = import_into(project, write_notebook(tmp_path / "n.ipynb", *map(sql, statements))).stderr
    assert files_of(project) == {
        f"views/dbo/{name}.sql": f"CREATE MATERIALIZED LAKE VIEW dbo.{name} AS SELECT {number} AS a;\n"
        for name, number in [("first", 1), ("last", 4), ("after", 6)]
    }
    assert warnings.count("passed over") == 3


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("CREATE MATERIALIZED LAKE VIEW bad AS SELECT a, FROM t", "cell 3, line 1, column 48"),
        ("DROP TABLE bad\nCREATE MATERIALIZED LAKE VIEW bad AS SELECT 1 AS a", "end the one before it"),
        ("CREATE MATERIALIZED LAKE VIEW Other.dbo.bad AS SELECT 1 AS a", "`Other` is another lakehouse"),
        ("CREATE MATERIALIZED LAKE VIEW `../bad` AS SELECT 1 AS a", "cannot be the name"),
        ("USE Other.silver; CREATE VIEW bad AS SELECT 1 AS a", "passed over the rest of the notebook"),
        ("SELECT 'open; CREATE VIEW bad AS SELECT 1 AS a", "never closed"),
    ],
)
def test_view_that_cannot_be_imported_is_an_error_and_the_others_are_written(tmp_path, project, code, message):
    notebook = write_notebook(tmp_path / "n.ipynb", sql("CREATE VIEW good AS SELECT 1 AS a"), sql(code))
    assert message in import_into(project, notebook, status=1).stderr
    assert list(files_of(project)) == ["views/dbo/good.sql"]


def test_folder_gives_its_notebooks_and_no_view_on_which_they_disagree(tmp_path, project):
    workspace = tmp_path / "workspace"
    write_notebook(workspace / "A.Notebook", sql("CREATE VIEW same AS SELECT 1 AS a; CREATE VIEW v AS SELECT 1 AS a"))
    write_notebook(workspace / "b/b.ipynb", sql("create view SAME as\nselect 1 as a; CREATE VIEW v AS SELECT 2 AS a"))
    write_notebook(workspace / "c.sql", sql("CREATE VIEW t_sql AS SELECT 1 AS a"), kernel="sqldatawarehouse")
    write_notebook(workspace / ".ipynb_checkpoints/b.ipynb", sql("CREATE VIEW stale AS SELECT 1 AS a"))
    (workspace / "scripts/Tables").mkdir(parents=True)
    (workspace / "scripts/Tables/plain.sql").write_text("CREATE VIEW plain AS SELECT 1 AS a")
    write_project(workspace / "other", "CREATE VIEW other AS SELECT ${a} AS a")
    messages = import_into(project, workspace, status=1).stderr
    assert set(files_of(project)) == {"views/dbo/same.sql", "views/dbo/plain.sql"}
    assert "views/dbo/v.sql is left out" in messages and "passed over a notebook of T-SQL" in messages


def test_each_default_lakehouse_means_the_lake_of_the_project(tmp_path, project):
    write_project(project, "", 'lakehouse = "silver"\n')
    code = "CREATE SCHEMA silver; USE silver; CREATE VIEW v AS SELECT gold.t.a, 'FROM Gold.a.b' FROM W.Gold.gold.t"
    warnings = import_into(project, write_notebook(tmp_path / "n.py", sql(code), lakehouse="Gold")).stderr
    assert files_of(project)["views/silver/v.sql"] == (
        "USE silver.silver;\nCREATE VIEW silver.v AS SELECT gold.t.a, 'FROM Gold.a.b' FROM gold.t;\n"
    )
    assert "`Gold` and `silver` become one lake" in warnings
    assert (project / "mlv.toml").read_text() == 'lakehouse = "silver"\n'


def test_different_file_is_replaced_only_when_asked(tmp_path, project):
    first = sql("CREATE VIEW b AS SELECT 1 AS a")
    notebook = write_notebook(tmp_path / "n.py", first)
    import_into(project, notebook)
    assert "unchanged" in run_program("import", notebook, cwd=project / "views").stdout
    (project / "views/dbo/b.sql").write_text("-- mine")
    write_notebook(notebook, first, sql("CREATE VIEW a AS SELECT 1 AS a"))
    assert "another text in views/dbo/b.sql" in import_into(project, notebook, status=1).stderr
    assert files_of(project) == {"views/dbo/b.sql": "-- mine"}
    import_into(project, notebook, "--force")
    assert files_of(project) == {
        f"views/dbo/{name}.sql": f"CREATE VIEW dbo.{name} AS SELECT 1 AS a;\n" for name in "ab"
    }


def test_nothing_to_import_makes_no_project(tmp_path, project):
    assert "cannot read" in import_into(project, tmp_path / "absent.ipynb", status=1).stderr
    assert (
        "no view to import" in import_into(project, write_notebook(tmp_path / "n.py", sql("SELECT 1")), status=1).stderr
    )
    assert "there is no lake" in import_into(project, "--lake", tmp_path / "absent", status=1).stderr
    assert not project.exists()


def test_plan_after_import_of_a_lake_has_nothing_to_rebuild(tmp_path, original, project):
    (original.lake / "Files/in").mkdir(parents=True)
    (original.lake / "Files/in/a.csv").write_text("a\n1\n")
    more = """CREATE MATERIALIZED LAKE VIEW mapped TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
        AS SELECT id AS `an id` FROM Sales.bronze.orders;
        CREATE MATERIALIZED LAKE VIEW files (a BIGINT)
        USING OneLake_Files OPTIONS ('format' = 'csv', 'path' = 'Files/in', 'header' = 'true');
        CREATE SCHEDULE `each night` FOR ('silver.*') DAILY AT '03:00' TIME ZONE 'Europe/Oslo' FULL"""
    original.run("sql", "-f", write_notebook(tmp_path / "n.py", sql(more)))
    schedules = original.rows("SHOW SCHEDULES")
    assert import_into(project, "--lake", original.lake).stderr == ""

    def plan():
        return json.loads(run_program("plan", "--format", "json", cwd=project).stdout)["changes"]

    views = {change["name"]: change["action"] for change in plan() if "view" in change["kind"]}
    assert len(views) == 5 and set(views.values()) == {"describe"}
    run_program("apply", cwd=project)
    assert plan() == []
    assert {view["policy"] for view in original.refresh("dbo.*", "+`gold zone`.a_texts").values()} == {"NoRefresh"}
    assert original.rows("SHOW SCHEDULES")[0][:5] == schedules[0][:5]

    import_into(tmp_path / "again", original.lake)
    run_program("plan", "--exit-code", cwd=tmp_path / "again")


@pytest.mark.parametrize("name", ["out.sql", "out.py", "out.ipynb", "Out.Notebook"])
def test_views_survive_import_of_a_lake_and_export_and_import_again(tmp_path, original, project, name):
    import_into(project, original.lake)
    notebook = tmp_path / name
    run_program("export", notebook, cwd=project)
    copy = new_lake(tmp_path / "copy")
    copy.run("sql", "-f", notebook)
    assert described(copy) == described(original)
    assert copy.rows("SELECT day FROM silver.z_orders") == [["2026-01-02"]]

    import_into(tmp_path / "again", notebook)
    assert files_of(tmp_path / "again") == files_of(project)


def test_export_fills_in_variables_and_writes_the_spelling_of_fabric(tmp_path, project):
    views = """CREATE OR REFRESH MATERIALIZED VIEW gold.a COMMENT 'Few'
        (CONSTRAINT c EXPECT (id > 0) ON VIOLATION DROP ROW)
        AS SELECT id FROM Sales.bronze.z WHERE id < ${most};
        CREATE OR REPLACE TABLE bronze.z (id INT);"""
    run = run_program("export", "--as", "ipynb", "--strict", "--var", "most=9", cwd=write_project(project, views))
    notebook = json.loads(run.stdout)
    assert ["".join(cell["source"]) for cell in notebook["cells"][1:]] == [
        "%%sql\nCREATE SCHEMA IF NOT EXISTS bronze;\nCREATE SCHEMA IF NOT EXISTS gold;",
        "%%sql\nCREATE TABLE IF NOT EXISTS bronze.z (id INT);",
        "%%sql\nCREATE OR REPLACE MATERIALIZED LAKE VIEW gold.a (\n  CONSTRAINT c CHECK (id > 0) ON MISMATCH DROP\n)\n"
        "COMMENT 'Few'\nAS SELECT id FROM Sales.bronze.z WHERE id < 9;",
    ]
    assert notebook["metadata"]["dependencies"]["lakehouse"] == {"default_lakehouse_name": "Sales"}
    assert run.stderr == ""
    assert not (project / "lake").exists()


def test_export_names_each_thing_that_fabric_would_not_accept(project):
    lines = {
        "CREATE TABLE t (a INT, b INT); CREATE VIEW plain AS SELECT * FROM t;": None,
        "CREATE MATERIALIZED LAKE VIEW v (": "plain view dbo.plain",
        "CONSTRAINT fine CHECK (a > 0) ON MISMATCH DROP,": None,
        "CHECK (a > 1) ON MISMATCH WARN,": "no ON MISMATCH WARN",
        "CHECK (b > 1),": "sees only the view's own columns",
        "CHECK (count(*) > 1),": "no check on the whole view",
        "CHECK (a < year(current_date())),": "reads the clock",
        "UNIQUE (a),": "no UNIQUE",
        "FOREIGN KEY (a) REFERENCES t,": "no FOREIGN KEY",
        "DROP LIMIT 1 ROWS,": "no DROP LIMIT",
        "a COMMENT 'A',": "no comments",
        "REFRESH_HINT k UNIQUE (a))": "a hint needs SET",
        "CLUSTER BY (a)": "no CLUSTER BY",
        "TBLPROPERTIES ('mlv.sensitive' = 'true', 'mine' = '1')": "mlv.sensitive has no effect",
        "AS SELECT a, '$${x}' AS c FROM plain": "a setting to fill in",
        "QUALIFY row_number() OVER (ORDER BY a) = 1;": "no QUALIFY",
        "CREATE TASK work AS COMMAND work;": "no tasks",
        "SET TIME ZONE 'Asia/Tokyo'; CREATE MATERIALIZED LAKE VIEW f": "time zone",
        "USING OneLake_Files OPTIONS ('format' = 'json',": "only CSV and Parquet",
        "'path' = 'Files/in/',": "abfss://",
        "'dateOrder' = 'dmy');": "no option 'dateOrder'",
    }
    write_project(project, "\n".join(lines), '[schedules.nightly]\nwhen = "every 1 hour"\n')
    (project / "lake/Files/in").mkdir(parents=True)
    (project / "lake/Files/in/a.json").write_text('{"a": 1}')
    *warnings, schedule, error = run_program("export", "out.py", "--strict", cwd=project, status=1).stderr.splitlines()
    expected = {number: text for number, text in enumerate(lines.values(), 1) if text}
    assert len(warnings) == len(expected)
    for number, text in expected.items():
        assert any(f"views/all.sql, line {number}: " in warning and text in warning for warning in warnings), text
    assert "the schedule nightly" in schedule and "nothing was written" in error
    assert not (project / "out.py").exists()


def test_export_replaces_only_its_own_notebook_unasked_and_keeps_it_attached(tmp_path, project):
    write_project(project, "CREATE VIEW v AS SELECT 1 AS a")
    notebook = write_notebook(tmp_path / "Views.Notebook", sql("SELECT 'mine'"))
    content = notebook / "notebook-content.py"
    assert "no export wrote it" in run_program("export", notebook, cwd=project, status=1).stderr
    assert "mine" in content.read_text()
    run_program("export", notebook, "--force", cwd=project)
    platform = (notebook / ".platform").read_text()
    assert json.loads(platform)["metadata"] == {"type": "Notebook", "displayName": "Views"}
    run_program("export", f"{notebook}/", cwd=project)
    assert '"default_lakehouse": "1-2-3"' in content.read_text() and "VIEW dbo.v" in content.read_text()
    assert (notebook / ".platform").read_text() == platform


def test_project_with_an_error_is_not_exported(project):
    write_project(project, "CREATE VIEW v AS\nSELECT * FROM absent")
    assert "views/all.sql, line 2" in run_program("export", "out.sql", cwd=project, status=1).stderr
    assert not (project / "out.sql").exists()
    assert "does not say what to write" in run_program("export", "out.txt", cwd=project, status=2).stderr
