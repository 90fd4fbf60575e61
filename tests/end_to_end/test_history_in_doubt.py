"""Where another view would be rebuilt, one with history stops until a statement settles the matter."""

import shutil
import signal

import pytest
from delta_tables import assert_rows
from program import Mlv
from test_delta_survival import run_with_fault

FEED = "STREAM(feed) WITH (skipChangeCommits)"


@pytest.fixture
def lake(mlv):
    """The source has forgotten its first two rows, and has a third that is not taken yet."""
    mlv.sql(f"""CREATE TABLE feed AS SELECT int(id) AS id FROM range(1, 3);
        CREATE STREAMING TABLE taken AS SELECT * FROM {FEED};
        CREATE STREAMING TABLE latest FLOW AUTO CDC FROM {FEED} KEYS (id) SEQUENCE BY id;
        CREATE MATERIALIZED VIEW report FROZEN WHERE (id < 3) AS SELECT * FROM feed;
        DELETE FROM feed; INSERT INTO feed VALUES (3)""")
    return mlv


def stops(mlv, table):
    errors = mlv.run("refresh", "--full", table, status=1).stderr
    assert "MLV_DATA_AT_RISK" in errors
    return errors


@pytest.mark.parametrize(("kind", "table"), [("STREAMING TABLE", "taken"), ("MATERIALIZED LAKE VIEW", "report")])
def test_rows_that_another_program_changed_must_be_accepted(lake, kind, table):
    lake.delta_table(f"dbo.{table}").delete("id = 1")
    statement = f"ALTER {kind} dbo.{table} ACCEPT ROWS"
    assert statement in stops(lake, table)
    lake.sql(statement)
    lake.run("refresh")
    assert_rows(lake, f"dbo.{table}", [[2], [3]])


def test_a_table_with_kept_events_is_mended_from_them(lake):
    lake.delta_table("dbo.latest").delete("id = 1")
    lake.run("refresh")
    assert_rows(lake, "dbo.latest", [[1], [2], [3]])


def test_without_its_record_a_stream_must_be_told_where_to_go_on(lake):
    shutil.rmtree(lake.folder("dbo.taken") / "_mlv")
    assert "RESTART FROM NOW" in stops(lake, "taken")
    lake.sql("ALTER STREAMING TABLE taken RESTART FROM BEGINNING")
    lake.run("refresh")
    assert_rows(lake, "dbo.taken", [[1], [2], [3]])


def test_without_its_events_a_table_keeps_its_rows_until_it_forgets_them(lake):
    shutil.rmtree(lake.folder("dbo.latest") / "_mlv_history")
    assert "FORGET HISTORY" in stops(lake, "latest")
    assert_rows(lake, "dbo.latest", [[1], [2]])
    lake.sql("ALTER STREAMING TABLE latest FORGET HISTORY")
    assert_rows(lake, "dbo.latest", [[3]])


@pytest.mark.parametrize("table", ["taken", "latest"])
def test_a_kill_between_any_two_writes_takes_each_row_once(lake, table, tmp_path):
    traced = Mlv(shutil.copytree(lake.lake, tmp_path / "traced/lake"))
    run_with_fault(traced, ["refresh", table], trace=tmp_path / "trace")
    lines = (tmp_path / "trace").read_text().splitlines()
    steps = [number for number, line in enumerate(lines) if f"/dbo/{table}" in line]
    assert len(steps) > 5
    for step in steps:
        copy = Mlv(shutil.copytree(lake.lake, tmp_path / f"{step}/lake"))
        assert run_with_fault(copy, ["refresh", table], kind="kill", step=step).returncode == -signal.SIGKILL
        script = f"INSERT INTO feed VALUES (4); REFRESH STREAMING TABLE {table}; SELECT * FROM {table} ORDER BY id"
        assert copy.rows(script) == [[1], [2], [3], [4]], lines[step]
