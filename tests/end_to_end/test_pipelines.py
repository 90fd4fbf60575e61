"""Streaming tables and frozen rows in projects, and the import of pipelines."""

import json
import shutil

import pytest
from delta_tables import assert_rows, bag
from program import PROGRAM, ROOT, Mlv, run_program
from projects import Project

FEED = "CREATE TABLE feed (id INT, seq INT, city STRING)"
TAKEN = "CREATE OR REFRESH STREAMING TABLE taken AS SELECT {} FROM STREAM(feed) WITH (skipChangeCommits)"
PERIODS = """CREATE OR REFRESH STREAMING TABLE periods;
APPLY CHANGES INTO LIVE.periods FROM STREAM(LIVE.taken)
KEYS (id) SEQUENCE BY seq COLUMNS id, city STORED AS SCD TYPE {}"""


@pytest.fixture
def pipeline(tmp_path):
    """Its source has forgotten the rows that its tables have."""
    project = Project(tmp_path / "project")
    project.write("mlv.toml", "lake = 'lakes/prod'")
    project.declare(feed=FEED, taken=TAKEN.format("*"), periods=PERIODS.format(2))
    project.run("apply")
    project.prod.sql("INSERT INTO feed VALUES (1, 1, 'Oslo'), (1, 2, 'Rome')")
    project.run("refresh")
    project.prod.sql("DELETE FROM feed")
    return project


def test_the_example_does_what_its_readme_says(tmp_path):
    project = Project(
        shutil.copytree(ROOT / "examples/pipeline", tmp_path / "pipeline", ignore=shutil.ignore_patterns("lake"))
    )
    lake = Mlv(project.folder / "lake")
    shutil.copytree(project.folder / "landing", lake.lake / "Files/landing")
    project.run("apply")
    closed = [[2024, "Oslo", "10.00"], [2024, "Rome", "25.50"]]
    sales = "SELECT year, city, string(total) FROM gold.sales ORDER BY year, city"
    assert lake.rows(sales) == [*closed, [2025, "Oslo", "40.00"]]
    shutil.rmtree(lake.lake / "Files/landing")
    shutil.copytree(project.folder / "later", lake.lake / "Files/landing")
    project.run("refresh")
    assert lake.rows(sales) == [*closed, [2025, "Kyiv", "40.00"], [2025, "Lima", "7.25"]]
    assert lake.rows("SELECT count(*) FROM silver.customers") == [[4]]
    assert project.changes() == {}
    project.run("verify")
    assert "2 passed" in project.run("test").stderr


def test_a_changed_definition_keeps_the_history(pipeline):
    pipeline.declare(taken=TAKEN.format("*, upper(city) AS loud"), periods=PERIODS.format(1))
    assert pipeline.changes() == {"dbo.taken": "alter", "dbo.periods": "alter"}
    pipeline.prod.sql("INSERT INTO feed VALUES (2, 1, 'Lima')")
    pipeline.run("apply")
    assert_rows(pipeline.prod, "dbo.taken", [[1, 1, "Oslo", None], [1, 2, "Rome", None], [2, 1, "Lima", "LIMA"]])
    assert_rows(pipeline.prod, "dbo.periods", [[1, "Rome"], [2, "Lima"]])
    pipeline.declare(periods=PERIODS.format(2))
    pipeline.run("apply")
    assert_rows(pipeline.prod, "dbo.periods", [[1, "Oslo", 1, 2], [1, "Rome", 2, None], [2, "Lima", 1, None]])
    assert pipeline.changes() == {}


def test_a_rollback_takes_no_row_away(pipeline):
    pipeline.prod.sql("INSERT INTO feed VALUES (1, 3, 'Lima')")
    run = pipeline.json("refresh")["run_id"]
    pipeline.prod.sql("DELETE FROM feed")
    pipeline.run("rollback", run, status=None)
    pipeline.run("refresh")
    assert len(pipeline.prod.rows("SELECT * FROM taken")) == len(pipeline.prod.rows("SELECT * FROM periods")) == 3


def test_a_view_cannot_take_the_place_of_a_history_unasked(pipeline):
    pipeline.declare(taken="CREATE MATERIALIZED VIEW taken AS SELECT * FROM feed")
    assert "MLV_DATA_AT_RISK" in pipeline.run("plan", status=1).stderr
    pipeline.run("apply", status=1)
    assert len(pipeline.prod.rows("SELECT * FROM taken")) == 2


def test_pruning_leaves_a_history_alone(pipeline):
    pipeline.declare(periods=None)
    assert "stays because it has history" in pipeline.run("apply", "--prune").stderr
    assert len(pipeline.prod.rows("SELECT * FROM periods")) == 2


def test_a_streaming_table_is_called_so(pipeline):
    pipeline.declare(more="USE CATALOG prod; CREATE STREAMING TABLE more AS SELECT * FROM STREAM(taken)")
    assert "streaming table dbo.more" in pipeline.run("plan").stdout
    assert {row["name"]: row["kind"] for row in pipeline.prod.records("ls")}["dbo.taken"] == "streaming table"


def test_rows_that_the_clock_freezes_stay(mlv):
    def refresh(days_ahead, *options):
        clock = {"LD_PRELOAD": PROGRAM.with_name("libshifted_clock.so"), "DAYS_AHEAD": days_ahead}
        mlv.run("refresh", *options, env=clock)
        return [row[0] for row in mlv.rows("SELECT n FROM v ORDER BY day")]

    mlv.sql("""CREATE TABLE t AS SELECT current_date() + int(id) * 10 - 5 AS day, 0 AS n FROM range(3);
        CREATE MATERIALIZED VIEW v FROZEN WHERE (day < current_date()) AS SELECT * FROM t; UPDATE t SET n = 1""")
    assert refresh(0) == [0, 1, 1]
    mlv.sql("UPDATE t SET n = 2")
    assert refresh(10, "--incremental") == [0, 1, 2]
    mlv.sql("DELETE FROM t")
    assert refresh(10, "--full") == [0, 1]


def test_plan_holds_a_query_to_its_declared_columns(pipeline):
    pipeline.declare(typed="CREATE MATERIALIZED VIEW typed (id INT, city DATE) AS SELECT id, array(city) FROM taken")
    assert "city" in pipeline.run("plan", status=1).stderr.splitlines()[0]


def test_lineage_and_tests_see_through_flows(pipeline):
    assert "dbo.feed" in pipeline.run("lineage", "dbo.periods").stdout
    assert "dbo.feed.city" in pipeline.run("lineage", "dbo.periods", "--column", "city").stdout
    pipeline.write(
        "tests/periods.sql",
        """TEST 'a late event ends at the next' OF periods GIVEN feed VALUES (7, 5, 'b'), (7, 1, 'a')
        EXPECT ROWS VALUES (7, 'a', 1, 5), (7, 'b', 5, NULL)""",
    )
    assert "1 passed" in pipeline.run("test").stderr


def test_a_lake_with_flows_imports_as_its_project(pipeline, tmp_path):
    run_program("import", pipeline.prod.lake, "--into", tmp_path / "copy")
    assert Project(tmp_path / "copy").changes() == {}
    assert "Fabric has no streaming tables" in pipeline.run("export").stderr


def test_the_server_shows_a_streaming_table(mlv, serve):
    mlv.sql(f"{FEED}; {TAKEN.format('*')}; {PERIODS.format(2)}")
    reply = serve().request("GET", "/api/v1/views/dbo.periods")
    assert "AUTO CDC" in json.dumps(reply.body)


def test_a_cloud_keeps_a_history(remote):
    remote.sql(f"{FEED}; {TAKEN.format('*')}; {PERIODS.format(2)}")
    for sequence in [2, 1]:
        remote.sql(f"DELETE FROM feed; INSERT INTO feed VALUES (1, {sequence}, 'city {sequence}')")
        remote.run("refresh")
    remote.run("refresh", "--full")
    assert bag(remote.rows("SELECT * FROM periods")) == [[1, "city 1", 1, 2], [1, "city 2", 2, None]]


NOTEBOOK = """-- Databricks notebook source
-- MAGIC %md
-- MAGIC # Cities; it's a heading

-- COMMAND ----------

CREATE OR REFRESH STREAMING LIVE TABLE taken AS SELECT * FROM STREAM(${source})

-- COMMAND ----------

SELECT * FROM taken

-- COMMAND ----------

CREATE LIVE TABLE counted AS SELECT count(*) AS n FROM LIVE.recent
"""


def test_a_folder_of_pipeline_sources_is_copied(tmp_path):
    sources = Project(tmp_path / "sources")
    sources.write("dlt/cities.sql", NOTEBOOK)
    sources.write("recent.sql", "CREATE TEMPORARY VIEW recent AS SELECT * FROM taken WHERE seq > 1")
    cells = [
        {"cell_type": "code", "source": [text]} for text in ["%md no code", "CREATE LIVE TABLE one AS SELECT 1 AS n"]
    ]
    sources.write(
        "more.ipynb", json.dumps({"nbformat": 4, "cells": cells, "metadata": {"language_info": {"name": "sql"}}})
    )
    project = Project(tmp_path / "project")
    warnings = run_program("import", sources.folder, "--into", project.folder).stderr
    assert "cities.sql, line 11: passed over SELECT" in warnings
    lake = Mlv(project.folder / "lake")
    lake.sql(f"{FEED}; INSERT INTO feed VALUES (1, 1, 'Oslo'), (1, 2, 'Rome')")
    project.run("apply", "--var", "source=feed")
    assert lake.rows("SELECT * FROM counted UNION ALL SELECT * FROM one") == [[1], [1]]


SPEC = """name: cities
storage: file:///somewhere
database: atlas
libraries:
  - glob:
      include: transformations/**
configuration:
  least: 2
  spark.sql.session.timeZone: Asia/Tokyo
"""


def test_a_spec_gives_the_schema_the_settings_and_the_variables(tmp_path):
    sources = Project(tmp_path / "sources")
    sources.write("spark-pipeline.yml", SPEC)
    sources.write(
        "transformations/a.sql", "CREATE MATERIALIZED VIEW a AS SELECT ${least} AS n, hour(timestamp_seconds(0)) AS h"
    )
    sources.write("other/b.sql", "CREATE MATERIALIZED VIEW b AS SELECT 1 AS n")
    project = Project(tmp_path / "project")
    run_program("import", sources.folder, "--into", project.folder)
    assert project.changes() == {"atlas.a": "add"}
    project.run("apply")
    assert Mlv(project.folder / "lake").rows("SELECT * FROM atlas.a") == [[2, 9]]
    project.declare(c="CREATE MATERIALIZED VIEW c AS SELECT n / 0 AS n FROM a")
    assert "DIVIDE_BY_ZERO" in project.run("apply", status=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("database", "databse", "line 3: there is no key `databse`"),
        ("transformations/**", "a/*.sql", "line 5: there is no file"),
        ("transformations/**", "../**", "outside"),
        ("least: 2", "least: [2", "line "),
        (SPEC, "", "line 1"),
    ],
)
def test_a_fault_in_a_spec_has_its_line(tmp_path, old, new, cause):
    sources = Project(tmp_path / "sources")
    sources.write("spark-pipeline.yml", SPEC.replace(old, new))
    assert cause in run_program("import", sources.folder, "--into", tmp_path / "project", status=1).stderr
    assert not (tmp_path / "project").exists()
