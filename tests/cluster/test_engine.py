"""Views on a real cluster, through Spark Connect and through the master's URL."""

import json
import os
import signal
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import PurePath

import pytest
import test_adventureworks as adventureworks
from increments.scenarios import make_scenario
from program import PROGRAM, ROOT, TIMEOUT_SECONDS, Mlv, environment
from spark_cluster import wait_for

ON_SPARK = "TBLPROPERTIES ('mlv.engine' = 'spark')"
ORDERS = """CREATE TABLE orders TBLPROPERTIES ('delta.enableDeletionVectors' = 'true') AS
  SELECT id, element_at(array('FR', 'a/b=c', NULL), int(id % 3) + 1) AS country, id - 5 AS total FROM range(200)"""
SUMS = "SELECT country, sum(total) AS total FROM orders WHERE total > 0 GROUP BY country"


def bag(rows):
    return Counter(map(json.dumps, rows))


def sorted_frame(mlv, view):
    frame = mlv.read_with_delta_rs(view).to_pandas()
    return frame.sort_values(list(frame.columns), ignore_index=True)


def engine_of(mlv, view):
    """As its newest record has it."""
    folder = f"Tables/{view.replace('.', '/')}/_mlv"
    records = [json.loads(mlv.get(path)) for path in mlv.paths() if PurePath(path).match(f"{folder}/*.json")]
    return max(records, key=lambda record: record["clock"])["engine"]


def leftovers(mlv):
    return [path for path in mlv.paths() if {"_temporary", "_SUCCESS"} & set(PurePath(path).parts)]


def test_the_four_runs_of_adventureworks_give_the_rows_of_the_embedded_engine(mlv, shared, tmp_path):
    mlv.variables |= {"MLV_ENGINE": "spark"}
    # The checks read the lake back, and need not wait for Spark to do it.
    mlv.rows = mlv.embedded.rows
    twin = Mlv(tmp_path / "twin")
    steps = [
        lambda lake: adventureworks.check_first_load(lake, shared / "data/adventureworks"),
        adventureworks.check_nothing_changed,
        adventureworks.check_broken_country,
        lambda lake: adventureworks.check_dropped_cards(lake, compares_rows=lake is twin),
    ]
    for step in steps:
        step(mlv)
        step(twin)
        for view in adventureworks.VIEWS:
            assert engine_of(mlv, view) == "spark"
            assert sorted_frame(mlv, view).equals(sorted_frame(twin, view)), view
    adventureworks.assert_delta_rs_agrees(mlv.embedded)
    assert leftovers(mlv) == []


def sample_of_scenarios():
    """A whole scenario takes Spark some minutes, so by default only the start of one runs."""
    if count := int(os.environ.get("MLV_SPARK_SCENARIOS", "0")):
        return [make_scenario(seed).without_open_results() for seed in range(count)]
    whole = make_scenario(7).without_open_results()
    return [replace(whole, views=whole.views[:4], edits=[edit for edit in whole.edits if edit.step < 2])]


def run_on_spark(cluster, test_file):
    variables = environment(**cluster.variables(), MLV_ENGINE="spark")
    command = [PROGRAM.with_name("sql_file_tests"), test_file]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=4 * TIMEOUT_SECONDS)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("scenario", sample_of_scenarios())
def test_random_increments_equal_the_embedded_engines_recompute(cluster, tmp_path, scenario):
    (tmp_path / "scenario.test").write_text(scenario.script())
    run_on_spark(cluster, tmp_path / "scenario.test")


@pytest.mark.parametrize("name", ["incremental/variants_and_windows", "spark/queries/time_windows"])
def test_variants_and_time_windows_are_the_same_on_spark(cluster, name):
    run_on_spark(cluster, ROOT / f"tests/sql/{name}.test")


def test_spark_gives_a_second_opinion_on_a_views_own_text(mlv):
    mlv.embedded.sql(f"""{ORDERS}; CREATE MATERIALIZED LAKE VIEW sums AS {SUMS};
      CREATE MATERIALIZED LAKE VIEW dated AS SELECT id, current_date() AS day FROM orders""")
    notes = mlv.run("verify", "--engine", "spark").stderr
    assert "dbo.dated needs the clock" in notes
    assert "dbo.sums" not in notes

    # Spark has no QUALIFY, so this shows that it was not given our plan.
    mlv.embedded.sql("CREATE MATERIALIZED LAKE VIEW top AS SELECT id FROM orders QUALIFY rank() OVER (ORDER BY id) = 1")
    assert "PARSE_SYNTAX_ERROR" in mlv.run("verify", "top", "--engine", "spark", status=1).stderr


def test_ties_are_settled_alike_by_an_increment_and_a_recompute(mlv):
    mlv.sql(f"""{ORDERS}; CREATE MATERIALIZED LAKE VIEW tied {ON_SPARK}
        AS SELECT * FROM orders QUALIFY row_number() OVER (PARTITION BY country ORDER BY id % 2) <= 20;
      DELETE FROM orders WHERE id % 4 = 0""")
    assert mlv.refresh("--incremental")["dbo.tied"]["rows_deleted"] > 0
    assert mlv.rows("SELECT count(*), max(id % 4), min(id % 4) FROM tied") == [[60, 3, 1]]
    mlv.run("verify")


def test_frozen_rows_are_kept_on_spark_and_streaming_tables_stay_embedded(mlv):
    mlv.variables |= {"MLV_ENGINE": "spark"}
    mlv.sql("""CREATE TABLE feed AS SELECT 1 AS id, 5 AS seq, 'a' AS city;
        CREATE STREAMING TABLE taken AS SELECT * FROM STREAM(feed) WITH (skipChangeCommits);
        CREATE STREAMING TABLE periods
        FLOW AUTO CDC FROM STREAM(taken) KEYS (id) SEQUENCE BY seq COLUMNS id, city STORED AS SCD TYPE 2;
        CREATE MATERIALIZED VIEW report FROZEN WHERE (seq > 4) AS SELECT seq FROM feed;
        DELETE FROM feed; INSERT INTO feed VALUES (1, 2, 'b')""")
    mlv.run("refresh")
    assert (engine_of(mlv, "dbo.periods"), engine_of(mlv, "dbo.report")) == ("embedded", "spark")
    assert mlv.embedded.rows("SELECT * FROM periods ORDER BY city") == [[1, "a", 5, None], [1, "b", 2, 5]]
    assert mlv.embedded.rows("SELECT * FROM report ORDER BY seq") == [[2], [5]]


def test_the_order_in_which_rows_are_stored_decides_nothing(mlv):
    mlv.sql(f"""CREATE TABLE ties AS SELECT * FROM VALUES (1, 0.00), (1, -0.01) AS t (k, amount);
      CREATE MATERIALIZED LAKE VIEW chosen {ON_SPARK} AS SELECT k, first(amount) AS amount FROM ties GROUP BY k""")
    before = mlv.rows("SELECT * FROM chosen")
    mlv.sql("INSERT OVERWRITE ties VALUES (1, -0.01), (1, 0.00)")
    mlv.refresh("--full")
    assert mlv.rows("SELECT * FROM chosen") == before


def test_an_increment_that_spark_cannot_plan_becomes_a_rebuild(mlv):
    mlv.sql(f"""CREATE TABLE ids AS SELECT * FROM VALUES (2), (3) AS t (id);
      CREATE TABLE numbers AS SELECT * FROM VALUES (1), (2), (3) AS t (k);
      CREATE MATERIALIZED LAKE VIEW covered {ON_SPARK} AS SELECT k FROM numbers n WHERE EXISTS (
        SELECT 1 FROM (SELECT a.id FROM ids a LEFT JOIN ids b ON a.id = b.id) FULL JOIN numbers m ON id = m.k
        WHERE m.k > n.k OR id = n.k);
      INSERT INTO numbers VALUES (7), (9)""")
    assert "the incremental refresh failed: on Spark" in mlv.refresh()["dbo.covered"]["reason"]
    assert mlv.rows("SELECT k FROM covered ORDER BY k") == [[1], [2], [3], [7]]


def test_what_spark_would_read_in_another_way_keeps_its_meaning(mlv):
    query = """SELECT count(*) OVER (ORDER BY date_add(DATE '2026-01-01', int(id)) RANGE INTERVAL 1 DAY PRECEDING),
      sum(float(id + 16777217)) OVER (), approx_count_distinct(id, 0.01) OVER () FROM range(3) ORDER BY id"""
    assert mlv.json("sql", "--engine=spark", query)["rows"] == [[count, 50331654.0, 3] for count in (1, 2, 2)]


def count_connections(cluster):
    applications = cluster.status()["completedapps"] + cluster.status()["activeapps"]
    return [application["name"] for application in applications].count("LakeViews")


def test_engines_mix_in_one_run_over_one_connection_to_the_master(mlv, cluster):
    mlv.sql(f"""{ORDERS};
      CREATE MATERIALIZED LAKE VIEW silver (CONSTRAINT positive CHECK (total > 0) ON MISMATCH DROP)
        PARTITIONED BY (country) {ON_SPARK} AS SELECT * FROM orders;
      CREATE MATERIALIZED LAKE VIEW middle AS SELECT * FROM silver;
      CREATE MATERIALIZED LAKE VIEW gold {ON_SPARK} AS SELECT country, sum(total) AS total FROM middle GROUP BY country;
      DELETE FROM orders WHERE id IN (1, 70, 199); INSERT INTO orders VALUES (300, 'DE', 9), (301, 'DE', -9)""")
    connections = count_connections(cluster)
    views = mlv.refresh("--incremental", "--spark", cluster.master_url)

    assert [view["policy"] for view in views.values()] == ["IncrementalRefresh"] * 3
    assert views["dbo.silver"]["violations"] == {"positive": 1}
    assert [engine_of(mlv, name) for name in views] == ["spark", "embedded", "spark"]
    assert bag(mlv.rows("SELECT * FROM gold")) == bag(mlv.rows(SUMS))
    assert sorted(row["id"] for row in mlv.records("rejects", "silver")) == [0, 2, 3, 4, 5, 301]
    assert Counter(mlv.read_with_delta_rs("dbo.silver")["country"].to_pylist())["a/b=c"] == 63
    assert count_connections(cluster) == connections + 1
    assert leftovers(mlv) == []


def test_a_view_changes_engine_at_the_cost_of_one_rebuild(mlv):
    mlv.sql(f"{ORDERS}; CREATE MATERIALIZED LAKE VIEW sums AS {SUMS}")
    for engine in ("spark", "embedded"):
        policies = []
        for _ in range(2):
            mlv.sql("INSERT INTO orders VALUES (300, 'DE', 9)")
            policies.append(mlv.refresh("--engine", engine)["dbo.sums"]["policy"])
            assert bag(mlv.rows("SELECT * FROM sums")) == bag(mlv.rows(SUMS))
        assert (policies, engine_of(mlv, "dbo.sums")) == (["FullRefresh", "IncrementalRefresh"], engine)


def test_what_the_embedded_engine_lacks_runs_on_spark_with_its_lineage(mlv):
    query = """SELECT id, soundex(country) AS sound, length(collate('seventy', 'UTF8_LCASE')) AS seven
      FROM orders WHERE id IN (0, 300)"""
    refusal = mlv.sql(f"{ORDERS}; CREATE MATERIALIZED LAKE VIEW sounds AS {query}", status=1).stderr
    assert "'mlv.engine' = 'spark'" in refusal
    mlv.sql(f"""CREATE MATERIALIZED LAKE VIEW sounds {ON_SPARK} AS {query};
      CREATE MATERIALIZED LAKE VIEW piped {ON_SPARK}
      AS FROM sounds |> AGGREGATE hll_sketch_estimate(hll_sketch_agg(id)) * 7 AS total""")

    # Neither lineage nor a refresh that has nothing to do needs Spark.
    assert {"dbo.orders", "dbo.piped"} < {row["name"] for row in mlv.embedded.records("lineage", "sounds")}
    assert [gap["view"] for gap in mlv.embedded.json("lineage", "orders.id")["gaps"]] == ["dbo.sounds"]
    assert {view["policy"] for view in mlv.embedded.refresh().values()} == {"NoRefresh"}
    mlv.sql("INSERT INTO orders VALUES (300, 'Robert', 9)")
    assert {view["policy"] for view in mlv.refresh().values()} == {"FullRefresh"}
    assert mlv.rows("SELECT * FROM sounds ORDER BY id") == [[0, "F600", 7], [300, "R163", 7]]
    assert mlv.rows("SELECT * FROM piped") == [[14]]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT no_such_function(id) AS n FROM orders", "UNRESOLVED_ROUTINE"),
        ("SELECT reflect('java.lang.Math', 'abs', id) AS n FROM orders", "on any engine"),
        ("SELECT raise_error('it went wrong') || id AS n FROM orders", "it went wrong"),
        ("SELECT format_string('%d', country) AS n FROM orders", "on Spark, java.util.IllegalFormatConversion"),
    ],
)
def test_a_fault_is_named_and_leaves_nothing(mlv, query, cause):
    errors = mlv.sql(f"{ORDERS}; CREATE MATERIALIZED LAKE VIEW v {ON_SPARK} AS {query}", status=1).stderr
    assert cause in errors and "\tat " not in errors
    assert "dbo.v" not in [row["name"] for row in mlv.records("ls")]
    assert leftovers(mlv) == []


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"MLV_SPARK": "sc://127.0.0.1:1/;token=hush"}, "cannot reach or start Spark at sc://127.0.0.1:1/"),
        ({"MLV_PYTHON": "/no/python"}, "the Spark engine needs Python"),
        ({"MLV_PYTHON": ROOT / ".env/toolchain/bin/python"}, "lakeviews[spark]"),
    ],
)
def test_without_spark_its_views_fail_and_the_others_are_refreshed(mlv, variables, cause):
    mlv.sql(f"""{ORDERS}; CREATE MATERIALIZED LAKE VIEW near AS {SUMS}; CREATE MATERIALIZED LAKE VIEW far AS {SUMS};
      ALTER MATERIALIZED LAKE VIEW far SET {ON_SPARK}; DELETE FROM orders WHERE id = 9""")
    result = mlv.run("refresh", env=variables, status=1)
    assert cause in result.stderr and "hush" not in result.stdout + result.stderr
    assert bag(mlv.rows("SELECT * FROM near")) == bag(mlv.rows(SUMS))


def start_slow_refresh(mlv, cluster, rows):
    """Returns once both executors are at work on it."""
    mlv.sql(f"""CREATE TABLE sizes AS SELECT 0L AS n WHERE false;
      CREATE MATERIALIZED LAKE VIEW slow (CONSTRAINT even CHECK (part % 2 = 0) ON MISMATCH DROP)
      AS SELECT id % 10 AS part, count(DISTINCT sha2(string(id), 256)) AS n
      FROM range({rows}) CROSS JOIN sizes GROUP BY part;
      INSERT INTO sizes VALUES (1)""")
    process = mlv.start("--format=json", "--engine=spark", "refresh")

    def is_at_work():
        assert process.poll() is None, process.communicate()
        return all(executor["activeTasks"] for executor in cluster.executors())

    wait_for(is_at_work, "tasks on both workers")
    return process


def test_cancelling_the_run_cancels_its_jobs(mlv, cluster):
    process = start_slow_refresh(mlv, cluster, 10**11)
    process.send_signal(signal.SIGINT)

    assert json.loads(process.communicate(timeout=TIMEOUT_SECONDS)[0])["status"] == "Cancelled"
    wait_for(lambda: not any(executor["activeTasks"] for executor in cluster.executors()), "the tasks to end")
    assert mlv.rows("SELECT count(*) FROM slow") == [[0]]
    assert leftovers(mlv) == []


def test_killing_a_worker_in_a_refresh_loses_nothing(mlv, cluster):
    process = start_slow_refresh(mlv, cluster, 1_000_000)
    # The oldest, since a lost executor is replaced on a worker that is there, and one that is added later stays idle.
    cluster.kill(cluster.workers.pop(0))
    output, errors = process.communicate(timeout=TIMEOUT_SECONDS)

    assert process.returncode == 0, errors
    assert any(job["numFailedTasks"] for job in cluster.ask_connect_server("jobs?status=succeeded")[:10])
    view = json.loads(output)["views"][0]
    assert (view["rows_processed"], view["rows_dropped"]) == (10, 5)
    assert mlv.rows("SELECT * FROM slow ORDER BY part") == [[part, 100_000] for part in range(0, 10, 2)]
    cluster.add_worker()
    cluster.wait_for_executors()
