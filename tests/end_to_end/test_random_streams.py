"""Seeded streams of events, out of order and repeated, with kills and rival refreshes, against plain models."""

import itertools
import random
import signal
from collections import Counter

import pytest
from delta_tables import assert_rows, bag
from program import TIMEOUT_SECONDS
from test_delta_survival import run_with_fault

FEED = "STREAM(feed) WITH (skipChangeCommits)"
CHANGES = f"FLOW AUTO CDC FROM {FEED} KEYS (id) {{}} APPLY AS DELETE WHEN gone SEQUENCE BY seq COLUMNS id, city, visits"
TABLES = f"""
CREATE TABLE feed (id INT, seq INT, gone BOOLEAN, city STRING, visits INT);
CREATE STREAMING TABLE taken (CONSTRAINT live EXPECT (NOT gone) ON VIOLATION DROP ROW) AS SELECT * FROM {FEED};
CREATE STREAMING TABLE totals AS SELECT city, count(*) AS n, max(seq) AS last FROM {FEED} GROUP BY city;
CREATE STREAMING TABLE latest {CHANGES.format("")};
CREATE STREAMING TABLE filled {CHANGES.format("IGNORE NULL UPDATES")};
CREATE STREAMING TABLE periods {CHANGES.format("")} STORED AS SCD TYPE 2 TRACK HISTORY ON (city);
CREATE STREAMING TABLE groups FLOW REPLACE USING (id) SEQUENCE BY seq BY NAME SELECT id, seq FROM {FEED};
CREATE STREAMING TABLE again AS SELECT id, seq FROM STREAM(taken);
CREATE MATERIALIZED VIEW residents AS SELECT city, count(*) AS n FROM periods WHERE __END_AT IS NULL GROUP BY city
"""


def values_sql(rows):
    return ", ".join("(" + ", ".join("NULL" if cell is None else repr(cell) for cell in row) + ")" for row in rows)


def make_event(chance, seed):
    """Two upserts of one key and sequence are equal, so that it does not matter which refresh takes each."""
    key, sequence = chance.randrange(12), chance.randrange(25)
    fixed = random.Random(f"{seed} {key} {sequence}")
    return key, sequence, chance.random() < 0.2, fixed.choice(["Oslo", "Rome", None]), fixed.choice([1, 2, None])


def lives_of(events):
    """For each key, its events in order. At one sequence, the deletes come first."""
    ordered = sorted(events, key=lambda event: (event[0], event[1], not event[2]))
    return [list(life) for _, life in itertools.groupby(ordered, key=lambda event: event[0])]


def filled_row(life):
    values = [None, None]
    for _, _, gone, *given in life:
        values = [None if gone else old if new is None else new for old, new in zip(values, given, strict=True)]
    return [life[0][0], *values]


def periods_of(life):
    rows, is_open = [], False
    for key, sequence, gone, city, visits in {event[1]: event for event in life}.values():
        if is_open and not gone and rows[-1][1] == city:
            rows[-1][2] = visits
            continue
        if is_open:
            rows[-1][4] = sequence
        if is_open := not gone:
            rows.append([key, city, visits, sequence, None])
    return rows


def model(events):
    lives = lives_of(events)
    living = [life for life in lives if not life[-1][2]]
    periods = [row for life in lives for row in periods_of(life)]
    cities = Counter(event[3] for event in events)
    return {
        "taken": [event for event in events if not event[2]],
        "again": [event[:2] for event in events if not event[2]],
        "totals": [[city, n, max(event[1] for event in events if event[3] == city)] for city, n in cities.items()],
        "latest": [[life[-1][0], *life[-1][3:]] for life in living],
        "filled": [filled_row(life) for life in living],
        "periods": periods,
        "groups": [event[:2] for life in lives for event in life if event[1] == life[-1][1]],
        "residents": Counter(row[1] for row in periods if row[4] is None).items(),
    }


def disturb(mlv, chance, tables):
    """Nothing here may lose or repeat a row."""
    kind = chance.choice(["kill", "kill", "rivals", "upkeep", "full", "nothing"])
    if kind == "kill":
        killed = run_with_fault(mlv, ["refresh"], kind="kill", step=chance.randrange(30 * len(tables)))
        assert killed.returncode in (0, -signal.SIGKILL), killed.stderr
    elif kind == "rivals":
        for rival in [mlv.start("refresh"), mlv.start("refresh")]:
            errors = rival.communicate(timeout=TIMEOUT_SECONDS)[1]
            assert rival.returncode == 0, errors
    elif kind == "upkeep":
        table = chance.choice(tables)
        mlv.run("refresh")
        mlv.sql(f"""SET spark.databricks.delta.retentionDurationCheck.enabled = false;
            OPTIMIZE {table}; VACUUM {table} RETAIN 0 HOURS""")
    elif kind == "full":
        mlv.run("refresh", "--full")


@pytest.fixture(params=range(3))
def seeds(request, long):
    return range(request.param, 60 if long else 3, 3)


def test_streams_equal_their_models(mlv, seeds):
    for seed in seeds:
        mlv.lake = mlv.lake.with_name(f"lake{seed}")
        chance, events = random.Random(seed), []
        mlv.sql(TABLES)
        for _ in range(10):
            batch = [make_event(chance, seed) for _ in range(chance.randint(1, 12))]
            batch += chance.choices(events + batch, k=chance.randrange(3))
            events += batch
            expiry = chance.choice(["", "", "OPTIMIZE feed", "DELETE FROM feed WHERE seq < 15"])
            mlv.sql(f"INSERT INTO feed VALUES {values_sql(batch)}; {expiry}")
            disturb(mlv, chance, list(model(events)))
            if chance.random() < 0.6:
                mlv.run("refresh", *chance.choice([[], ["--incremental"]]))
                for table, rows in model(events).items():
                    assert bag(mlv.rows(f"SELECT * FROM {table}")) == bag(rows), f"{table}, seed {seed}"
        mlv.run("refresh")
        mlv.run("verify")
        for table, rows in model(events).items():
            assert_rows(mlv, f"dbo.{table}", rows)


SNAPSHOTS = """
CREATE TABLE shops (id INT, city STRING, visits INT);
CREATE TABLE today AS SELECT 0 AS day;
CREATE STREAMING TABLE periods FLOW AUTO CDC FROM SNAPSHOT (SELECT * FROM shops)
WITH VERSION (SELECT day FROM today WHERE NOT EXISTS (SELECT * FROM last_snapshot_version() WHERE version >= day))
KEYS (id) STORED AS SCD TYPE 2 TRACK HISTORY ON (city);
CREATE STREAMING TABLE ever FLOW AUTO CDC FROM SNAPSHOT (SELECT * FROM shops) KEYS (id) IGNORE MISSING KEYS;
CREATE MATERIALIZED VIEW report FROZEN WHERE (id < 0) AS SELECT * FROM shops
"""


def test_snapshots_and_frozen_rows_equal_their_models(mlv, seeds):
    for seed in seeds:
        mlv.lake = mlv.lake.with_name(f"lake{seed}")
        chance, events, ever, report, closed = random.Random(seed), [], {}, [], 0
        mlv.sql(SNAPSHOTS)
        for day in range(1, 9):
            if day > 1 and chance.random() < 0.4:
                closed += 2
                mlv.sql(f"ALTER MATERIALIZED VIEW report SET FROZEN WHERE (id < {closed})")
            keys = chance.sample(range(12), chance.randint(6, 12))
            shops = {key: (key, chance.choice(["Oslo", "Oslo", None]), chance.randrange(2)) for key in keys}
            mlv.sql(f"INSERT OVERWRITE shops VALUES {values_sql(shops.values())}; UPDATE today SET day = {day}")
            disturb(mlv, chance, ["periods", "ever", "report"])
            mlv.run("refresh", *chance.choice([[], ["--incremental"]]) if day > 1 else [])
            events += [(key, day, key not in shops, *shops.get(key, [None] * 3)[1:]) for key in range(12)]
            ever |= shops
            report = [row for row in report if row[0] < closed] + [row for row in shops.values() if row[0] >= closed]
            assert_rows(mlv, "dbo.periods", [row for life in lives_of(events) for row in periods_of(life)])
            assert_rows(mlv, "dbo.ever", ever.values())
            assert_rows(mlv, "dbo.report", report)
        mlv.run("verify")
