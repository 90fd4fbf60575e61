"""Queries whose cost would explode under a careless plan, and the limit on what is spilled to disk.

Nothing here is timed. The inputs are so large that the careless plan would not end within a test's patience.
"""

import signal
import time

import pytest
from program import TIMEOUT_SECONDS

PLACES = 400_000
TRIPS = 2000
SAME_ZONE = "a.zone = b.zone"
LEGS = "a.id = t.start AND b.id = t.finish"

# Half of all pairs of places share a zone, so joining the two on it first gives 80 billion rows.
TWICE_JOINED = {
    "in WHERE": f"FROM trip t JOIN place a ON a.id = t.start JOIN place b ON b.id = t.finish WHERE {SAME_ZONE}",
    "written first": f"FROM place a JOIN place b ON {SAME_ZONE} JOIN trip t ON {LEGS}",
    "commas": f"FROM place a, place b, trip t WHERE {SAME_ZONE} AND {LEGS}",
    "left joins": "FROM trip t LEFT JOIN place a ON a.id = t.start LEFT JOIN place b ON b.id = t.finish "
    f"WHERE {SAME_ZONE}",
    "under a left join": "FROM place a CROSS JOIN place b CROSS JOIN trip t LEFT JOIN trip u ON u.id = t.id "
    f"WHERE {SAME_ZONE} AND {LEGS}",
    "outside a subquery": "FROM (SELECT t.id, t.start, t.finish, a.id AS one, b.id AS other, a.zone, b.zone AS next "
    "FROM place a, place b, trip t) t WHERE zone = next AND one = start AND other = finish",
    "inequality": f"FROM place a, place b, trip t WHERE a.zone <= b.zone AND a.zone >= b.zone AND {LEGS}",
    "one frequent value": f"FROM place a JOIN place b ON a.code = b.code JOIN trip t ON {LEGS}",
    "grouped": "FROM (SELECT id, max(zone) AS zone FROM place GROUP BY id) a "
    f"JOIN (SELECT DISTINCT id, zone FROM place) b ON {SAME_ZONE} JOIN trip t ON {LEGS}",
}


def trips(first, last):
    """A trip stays in its zone if its number is even, and every trip starts in the zone that has one code."""
    return f"SELECT id, id * 14 % {PLACES} AS start, id * 33 % {PLACES} AS finish FROM range({first}, {last})"


@pytest.mark.parametrize("name", TWICE_JOINED)
def test_a_dimension_joined_twice_is_not_joined_to_itself_first(mlv, name):
    mlv.sql(f"""
        CREATE TABLE place AS SELECT id, if(id % 2 = 0, 'north', 'south') AS zone,
          if(id % 2 = 0, 'unknown', string(id)) AS code FROM range({PLACES});
        CREATE TABLE trip AS {trips(0, TRIPS)};
        CREATE MATERIALIZED LAKE VIEW v AS SELECT t.id {TWICE_JOINED[name]};
        INSERT INTO trip {trips(TRIPS, TRIPS + 10)}""")
    mlv.refresh()
    assert mlv.rows("SELECT count(*), max(id % 2) FROM v") == [[TRIPS // 2 + 5, 0]]


STEPS = 28
CHAINS = {
    "rewrites a key": "SELECT id, CASE WHEN k < 0 THEN k + 1 ELSE k END AS k FROM {0}",
    "filters too": "SELECT id, greatest(k, k - 1) AS k FROM {0} WHERE k >= 0",
    "repeats an argument": "SELECT id, nullif(k, -1) AS k FROM {0}",
    "groups": "SELECT id, if(k < 0, -k, k) AS k FROM {0} GROUP BY 1, 2",
    "has a window": "SELECT id, max(k) OVER (PARTITION BY id) AS k FROM {0}",
    "splits and unites": "SELECT * FROM {0} WHERE id % 2 = 0 UNION ALL SELECT * FROM {0} WHERE id % 2 = 1",
}


@pytest.mark.parametrize("name", CHAINS)
def test_a_chain_of_common_tables_does_not_double_at_each_step(mlv, name):
    steps = "".join(f", s{step + 1} AS ({CHAINS[name].format(f's{step}')})" for step in range(STEPS))
    mlv.sql(f"""
        CREATE TABLE a AS SELECT id, id AS k FROM range(10); CREATE TABLE b AS SELECT id FROM range(5);
        CREATE MATERIALIZED LAKE VIEW v AS WITH s0 AS (SELECT * FROM a){steps}
        SELECT s.id FROM s{STEPS} s JOIN b ON s.k = b.id WHERE s.k > 2;
        INSERT INTO b VALUES (7); INSERT INTO a VALUES (20, 3)""")
    mlv.refresh("--incremental")
    assert mlv.rows("SELECT id FROM v ORDER BY id") == [[3], [4], [7], [20]]


def test_a_chain_of_plain_views_that_each_read_the_last_twice_is_bound_once(mlv):
    step = CHAINS["splits and unites"]
    views = "".join(f"CREATE VIEW s{n + 1} AS {step.format(f's{n}')};" for n in range(STEPS))
    mlv.sql(f"""CREATE TABLE s0 AS SELECT id FROM range(3); {views}
        CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM s{STEPS}; INSERT INTO s0 VALUES (7)""")
    mlv.refresh("--incremental")
    assert mlv.rows("SELECT id FROM v ORDER BY id") == [[0], [1], [2], [7]]


def test_a_recursion_that_doubles_stops_at_its_limit_of_rows(mlv):
    query = (
        "WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r, range(2) WHERE n < {}) SELECT count(*) FROM r"
    )
    assert mlv.rows(query.format(10)) == [[2**11 - 1]]
    assert "[RECURSION_ROW_LIMIT_EXCEEDED]" in mlv.sql(query.format(90), status=1).stderr


SMALL_MEMORY = ("--memory-limit", "100MB", "--threads", "1")


def spilling_query(rows):
    return f"SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY hash(id), id) AS n FROM range({rows}))"


def test_spilling_stops_at_its_limit(mlv, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    arguments = (*SMALL_MEMORY, "--spill-limit", "20MB", "sql", spilling_query(10**8))
    errors = mlv.run(*arguments, status=1, env={"TMPDIR": scratch}).stderr
    assert "[MLV_LIMIT_EXCEEDED]" in errors
    assert "--spill-limit" in errors
    assert list(scratch.iterdir()) == []


def test_the_next_process_clears_the_spill_of_a_killed_one_and_no_other(mlv, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (theirs := scratch / "mlv-work-of-mine").mkdir()
    arguments = (*SMALL_MEMORY, "--spill-limit", "2GB", "sql", spilling_query(10**10))
    with mlv.start(*arguments, env={"TMPDIR": scratch}) as process:
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not (spilled := list(scratch.glob("*/*"))):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.02)
            process.send_signal(signal.SIGSTOP)
            mlv.sql("SELECT 1", env={"TMPDIR": scratch})
            assert spilled[0].parent.stat().st_mode & 0o777 == 0o700
        finally:
            process.kill()
    assert spilled[0].parent.exists()
    mlv.sql("SELECT 1", env={"TMPDIR": scratch})
    assert list(scratch.iterdir()) == [theirs]


def test_work_that_fits_in_memory_needs_no_temporary_folder(mlv, tmp_path):
    assert mlv.json("sql", "SELECT sum(id) FROM range(5)", env={"TMPDIR": tmp_path / "missing"})["rows"] == [[10]]
