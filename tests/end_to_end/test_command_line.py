"""What scripts depend on: the shapes of output, exit statuses, and where options and the lake come from."""

import json
import signal
import subprocess

import pytest
from program import PROGRAM, TIMEOUT_SECONDS, run_program

PIPELINE = """
CREATE TABLE sales (id INT, amount INT);
INSERT INTO sales VALUES (1, 10), (2, 20);
CREATE MATERIALIZED LAKE VIEW checked (CONSTRAINT positive CHECK (amount > 0)) AS SELECT * FROM sales;
CREATE MATERIALIZED LAKE VIEW total AS SELECT sum(amount) AS amount FROM checked;
"""
ENDLESS_ROWS = "SELECT id FROM range(1000000000000)"


@pytest.fixture
def pipeline(mlv):
    mlv.sql(PIPELINE)
    return mlv


def test_json_has_a_line_for_each_result_and_sparks_types(mlv):
    script = """
        SELECT 3L AS n, CAST(12.5 AS DECIMAL(20, 2)) AS total;
        CREATE SCHEMA quiet;
        SELECT true AS b, 1.5D AS x, CAST('NaN' AS DOUBLE) AS nan, CAST(NULL AS INT) AS nothing, 'é"\\n' AS s,
               DATE '2024-02-29' AS d, array(1, NULL) AS a;
        SELECT 1 AS one WHERE false"""
    first, second, third = mlv.run("sql", "--format", "json", script).stdout.splitlines()

    assert first == (
        '{"columns":[{"name":"n","type":"bigint"},{"name":"total","type":"decimal(20,2)"}],"rows":[[3,"12.50"]]}'
    )
    assert json.loads(second)["rows"] == [[True, 1.5, "NaN", None, 'é"\n', "2024-02-29", "[1, null]"]]
    assert json.loads(third) == {"columns": [{"name": "one", "type": "int"}], "rows": []}


def test_csv_tells_null_from_the_empty_string(mlv):
    result = mlv.run("--format", "csv", "sql", """SELECT NULL AS a, '' AS b, 'x,"y"' AS `c,d`, 'p\\nq' AS e""")
    assert result.stdout == 'a,b,"c,d",e\n,"","x,""y""","p\nq"\n'


def test_table_aligns_by_display_width_and_spells_out_control_characters(mlv):
    result = mlv.sql("SELECT * FROM VALUES ('日本語', 1), ('e\u0301', 200), ('\x1b', NULL) AS t (word, n) ORDER BY n")
    assert result.stdout.splitlines() == [
        "word       n",
        "------  ----",
        "\\x1B    NULL",
        "日本語     1",
        "e\u0301        200",
    ]


def test_table_keeps_the_lines_of_a_value(mlv):
    assert mlv.sql("SELECT 'a\\nbc' AS text, 1 AS n").stdout.splitlines()[2:] == ["a↵    1", "bc"]
    assert mlv.sql("SELECT 'a\\nbc' AS text").stdout.splitlines()[2:] == ["a", "bc"]


def test_table_longer_than_a_page_has_one_heading_and_every_row(mlv):
    lines = mlv.sql("SELECT id FROM range(25000) ORDER BY id").stdout.split()
    assert lines[2:] == [str(number) for number in range(25000)]


def test_sql_stops_at_the_first_error_and_shows_where_it_is(mlv, tmp_path):
    script = tmp_path / "script.sql"
    script.write_text("SELECT 1 AS first;\nSELECT amont FROM (SELECT 1 AS amount);\nSELECT 3 AS third", "utf-8-sig")
    result = mlv.run("sql", "--format", "csv", "-f", script, status=1)

    assert result.stdout == "first\n1\n"
    for text in ["[UNRESOLVED_COLUMN]", "script.sql", "SELECT amont FROM", "`amount`"]:
        assert text in result.stderr
    assert "\x1b" not in result.stderr


def test_unreadable_scripts_are_named(mlv, tmp_path):
    assert "PATH_NOT_FOUND" in mlv.run("sql", "-f", tmp_path / "missing.sql", status=1).stderr
    assert "Is a directory" in mlv.run("sql", "-f", tmp_path, status=1).stderr


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("utf-16", "\r\n"), ("utf-16-be", "\n")]
)
def test_scripts_saved_in_other_ways_mean_the_same(mlv, tmp_path, encoding, line_end):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    script = tmp_path / "script.sql"
    script.write_text(mark + "%%sql\n-- A comment\nSELECT 'Zoë\n🙂' AS name\n", encoding, newline=line_end)
    assert mlv.json("sql", "-f", script)["rows"] == [["Zoë\n🙂"]]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("CREATE TABLE t (a INT);\nSELECT 'Zoë'".encode("cp1252"), "line 2: the text is not UTF-8"),
        (b"-- Fabric notebook source\nCREATE TABLE t (a INT);\n-- MAGIC %%sql\n", "line 3: this notebook has a cell"),
    ],
)
def test_script_that_would_be_misread_is_refused_before_it_runs(mlv, tmp_path, content, text):
    (tmp_path / "script.sql").write_bytes(content)
    assert text in mlv.run("sql", "-f", tmp_path / "script.sql", status=1).stderr
    assert not mlv.lake.exists()


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ([], "a command is required"),
        (["refesh"], "`refresh`"),
        (["ls", "--colour"], "--colour"),
        (["ls", "extra"], "extra"),
        (["ls", "--format", "xml"], "xml"),
        (["ls", "--threads", "0"], "--threads"),
        (["ls", "--memory-limit", "lots"], "2GB"),
        (["ls", "--lake", ""], "--lake"),
        (["sql", "SELECT 1", "-f", "file.sql"], "excludes"),
        (["load", "file.csv"], "--into"),
        (["load", "file.csv", "--into", "t", "--mode", "merge"], "merge"),
        (["refresh", "--full", "--incremental"], "excludes"),
        (["explain"], "VIEW"),
        (["sql", "views.sql"], "mlv sql -f views.sql"),
    ],
)
def test_wrong_usage_exits_with_2(arguments, text, tmp_path):
    result = run_program(*arguments, status=2, cwd=tmp_path)
    assert result.stdout == ""
    assert text in result.stderr


def test_help_and_version_go_to_standard_output():
    assert run_program("--version").stdout.startswith("mlv 0.")
    assert "mlv load orders.csv" in run_program("--help").stdout
    assert "mlv refresh +gold.sales" in run_program("refresh", "--help").stdout


def test_options_go_before_or_after_the_command(mlv):
    options = ["--format", "csv", "--threads", "1", "--memory-limit", "1.5GB", "--engine", "embedded"]
    assert mlv.run(*options, "sql", "SELECT 1 AS a").stdout == "a\n1\n"
    assert mlv.run("sql", "SELECT 1 AS a", *options).stdout == "a\n1\n"
    assert mlv.run("--format", "json", "sql", "SELECT 1 AS a", *options).stdout == "a\n1\n"


def test_text_may_start_with_a_comment_or_be_a_commands_name(mlv):
    assert mlv.json("sql", "-- a comment\nSELECT 1")["rows"] == [[1]]
    mlv.sql("CREATE MATERIALIZED LAKE VIEW runs AS SELECT 1 AS a")
    assert list(mlv.refresh("runs")) == ["dbo.runs"]


def test_lake_comes_from_the_option_then_the_variable_then_the_project_file(tmp_path):
    def lakes_after_writing(*options, **variables):
        run_program("sql", "CREATE TABLE t (a INT)", *options, cwd=inner, env=variables)
        return {str(folder.parent.relative_to(tmp_path)) for folder in tmp_path.rglob("Tables")}

    inner = tmp_path / "inner"
    inner.mkdir()
    assert lakes_after_writing() == {"inner/lake"}
    (tmp_path / "mlv.toml").write_text('# The project.\nlake = "from_file"\n')
    assert "from_file" in lakes_after_writing()
    assert "inner/from_variable" in lakes_after_writing(MLV_LAKE="from_variable")
    assert "inner/from_option" in lakes_after_writing("--lake", "from_option", MLV_LAKE="from_variable")


@pytest.mark.parametrize("content", ["lake = ", "lake = 3"])
def test_faulty_project_file_is_named(content, tmp_path):
    (tmp_path / "mlv.toml").write_text(content)
    assert "mlv.toml" in run_program("ls", cwd=tmp_path, status=1).stderr


def test_only_commands_that_write_create_the_lake(mlv):
    assert mlv.rows("SELECT 1") == [[1]]
    for command in [["ls"], ["lineage"], ["runs"], ["refresh"], ["explain", "v"]]:
        assert "MLV_LAKE_NOT_FOUND" in mlv.run(*command, status=1).stderr
    assert not mlv.lake.exists()


def test_folder_that_is_no_lake_is_not_refreshed_as_an_empty_one(pipeline):
    assert "MLV_LAKE_NOT_FOUND" in run_program("--lake", pipeline.lake / "Tables", "refresh", status=1).stderr


def test_load_says_what_it_wrote(mlv, tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("id\n1\n2\n")
    result = mlv.run("load", file, "--into", "raw.a")
    assert (result.stdout, result.stderr) == ("loaded 2 rows from 1 file into raw.a\n", "columns: id INT\n")
    file.write_text("id\n3\n4\n")
    assert mlv.records("load", file, "--into", "raw.a", "--mode", "append") == [
        {"table": "raw.a", "files": 1, "rows": 2, "version": 1}
    ]


def test_refresh_prints_one_object_also_when_it_fails(pipeline):
    pipeline.sql("INSERT INTO sales VALUES (3, -1)")
    result = pipeline.run("refresh", "--full", "--format", "json", status=1)
    run = json.loads(result.stdout)
    failed, skipped = run["views"]

    assert list(run) == ["run_id", "status", "duration_ms", "views", "warnings"]
    assert run["status"] == "Failed"
    assert failed | {"reason": "", "duration_ms": 0, "error": None} == {
        "name": "dbo.checked",
        "status": "Failed",
        "policy": "FullRefresh",
        "reason": "",
        "duration_ms": 0,
        "rows_processed": 3,
        "rows_dropped": 0,
        "rows_inserted": 0,
        "rows_deleted": 0,
        "violations": {"positive": 1},
        "files_processed": 0,
        "standing": {"rows": 2, "rows_dropped": 0, "violations": {}},
        "error": None,
        "warnings": [],
    }
    assert failed["error"]["code"] == "MLV_CONSTRAINT_VIOLATION"
    assert failed["error"]["message"] in result.stderr
    assert (skipped["name"], skipped["status"], skipped["policy"]) == ("dbo.total", "Skipped", None)


def test_runs_shows_again_what_refresh_printed(pipeline):
    run = pipeline.json("refresh", "--full")
    assert [view["error"] for view in run["views"]] == [None, None]
    assert pipeline.json("runs", run["run_id"][:13]) == run
    (newest,) = pipeline.records("runs", "--limit", "1")
    assert (newest["run_id"], newest["status"], newest["refreshed"]) == (run["run_id"], "Completed", 2)


def test_explain_and_ls_see_a_change(pipeline):
    assert pipeline.json("explain", "checked")["policy"] == "NoRefresh"
    pipeline.sql("INSERT INTO sales VALUES (3, 30)")

    (source,) = pipeline.json("explain", "checked")["sources"]
    assert (source["name"], source["recorded_version"], source["current_version"]) == ("dbo.sales", 1, 2)
    assert "stale upstream: dbo.checked" in pipeline.run("explain", "total").stdout
    listed = {row["name"]: (row["kind"], row["state"], row["rows"]) for row in pipeline.records("ls")}
    assert listed["dbo.sales"] == ("table", None, 3)
    assert listed["dbo.checked"] == ("materialized view", "stale", 2)


def test_lineage_is_in_dependency_order(pipeline):
    assert [(row["name"], row["reads"]) for row in pipeline.records("lineage")] == [
        ("dbo.sales", ""),
        ("dbo.checked", "dbo.sales"),
        ("dbo.total", "dbo.checked"),
    ]
    assert [row["relation"] for row in pipeline.records("lineage", "checked")] == ["upstream", "self", "downstream"]


def test_lineage_and_ls_pass_through_plain_views(pipeline):
    pipeline.sql("""CREATE VIEW plain AS SELECT * FROM checked;
                    CREATE OR REPLACE MATERIALIZED LAKE VIEW total AS SELECT count(*) AS n FROM plain""")
    assert [(row["name"], row["kind"]) for row in pipeline.records("lineage", "total")] == [
        ("dbo.sales", "table"),
        ("dbo.checked", "materialized view"),
        ("dbo.plain", "view"),
        ("dbo.total", "materialized view"),
    ]
    replaced = pipeline.sql("CREATE OR REPLACE MATERIALIZED LAKE VIEW checked AS SELECT id FROM sales")
    assert "stale until the next refresh: dbo.total" in replaced.stderr
    assert states(pipeline, "checked", "plain", "total") == ["fresh", None, "stale"]

    pipeline.sql("DROP MATERIALIZED LAKE VIEW checked")
    assert states(pipeline, "plain", "total") == ["broken", "broken"]
    assert pipeline.records("lineage", "total")[0]["kind"] == "missing"


def states(mlv, *names):
    listed = {row["name"]: row["state"] for row in mlv.records("ls")}
    return [listed[f"dbo.{name}"] for name in names]


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_results_are_streamed_and_a_closed_pipe_ends_quietly(mlv, format):
    with mlv.start("sql", "--format", format, ENDLESS_ROWS) as process:
        try:
            assert "id" in process.stdout.read(100)
            process.stdout.close()
            assert process.wait(TIMEOUT_SECONDS) == -signal.SIGPIPE
            assert process.stderr.read() == ""
        finally:
            process.kill()


def test_full_disk_is_an_error(mlv):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        result = subprocess.run([PROGRAM, "--lake", mlv.lake, "sql", "SELECT 1"], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert b"No space left" in result.stderr


def test_interrupt_cancels_the_statement(mlv):
    script = f"SELECT 1 AS started; CREATE TABLE t AS SELECT max(id % 7) AS n FROM ({ENDLESS_ROWS})"
    with mlv.start("sql", "--format", "csv", script) as process:
        try:
            assert process.stdout.readline() == "started\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(TIMEOUT_SECONDS) == 1
            assert "MLV_CANCELLED" in process.stderr.read()
        finally:
            process.kill()
    assert "TABLE_OR_VIEW_NOT_FOUND" in mlv.sql("SELECT * FROM t", status=1).stderr
