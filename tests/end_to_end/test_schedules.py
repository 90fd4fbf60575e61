"""The scheduler in real servers. tests/unit/schedule has what needs a clock of its own."""

import json
import os
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cloud_lakes import CloudMlv
from cloud_servers import CloudServer
from program import Mlv
from serving import GATE, SHOP, Server, by_name, wait_for

QUICK = ("--poll", "0.1", "--retry-delay", "0.1")
LAG = "ALTER MATERIALIZED LAKE VIEW {} SET TBLPROPERTIES ('mlv.targetLag' = '1 second');"


def revenue(mlv):
    return mlv.rows("SELECT * FROM gold.revenue")[0][0]


def runs_of(mlv, *triggers):
    """Those that have ended, oldest first."""
    runs = reversed(mlv.records("runs", "--limit", "1000"))
    return [run for run in runs if run["trigger"] in triggers and run["status"] != "Running"]


def test_schedules_are_managed_from_the_command_line(mlv):
    mlv.sql(SHOP)
    mlv.run("schedule", "add", "A b", "area:sales", "--when", "daily at '03:00'", "--time-zone", "Tokyo Standard Time")
    (schedule,) = mlv.records("schedule")
    assert (schedule["name"], schedule["selectors"], schedule["next_run"][11:]) == ("a b", "area:sales", "18:00:00")
    mlv.run("schedule", "pause", "a b")
    assert mlv.records("schedule", "list")[0]["next_run"] is None
    mlv.run("schedule", "add", "x", "--when", "every 1 hour; drop table bronze.orders", status=1)
    mlv.run("schedule", "remove", "a b")
    assert mlv.records("schedule") == []
    assert "no schedule" in mlv.run("schedule", "resume", "a b", status=1).stderr


def test_a_change_by_another_program_sets_off_a_run(mlv, serve):
    mlv.sql(SHOP + "CREATE SCHEDULE landed FOR '+gold.revenue' ON CHANGE QUIET 1 SECOND")
    serve(*QUICK)
    wait_for(lambda: runs_of(mlv, "schedule"))
    mlv.delta_table("bronze.orders").delete("id = 1")
    wait_for(lambda: len(runs_of(mlv, "schedule")) == 2)
    assert revenue(mlv) == 20
    assert runs_of(mlv, "schedule")[1]["schedule"] == "landed"


def test_a_new_file_sets_off_a_run(mlv, serve):
    folder = mlv.lake / "Files/in"
    folder.mkdir(parents=True)
    (folder / "1.csv").write_text("n\n1\n")
    mlv.sql("CREATE MATERIALIZED LAKE VIEW landed USING OneLake_Files OPTIONS (format 'csv', path 'in', header 'true')")
    mlv.run("schedule", "add", "landed", "Files/in/+", "--when", "on change quiet 1 second")
    serve(*QUICK)
    wait_for(lambda: runs_of(mlv, "schedule"))
    (folder / "2.csv").write_text("n\n2\n")
    wait_for(lambda: mlv.rows("SELECT sum(n) FROM landed") == [[3]])


def test_a_target_lag_keeps_a_view_and_its_ancestors_fresh(mlv, serve):
    mlv.sql(SHOP + "ALTER MATERIALIZED LAKE VIEW gold.revenue SET TBLPROPERTIES ('mlv.targetLag' = '1 second')")
    serve(*QUICK)
    mlv.sql("INSERT INTO bronze.orders VALUES (4, 5)")
    assert wait_for(lambda: runs_of(mlv, "lag"))[0]["refreshed"] == 2
    assert revenue(mlv) == 35


def test_a_task_that_fails_in_passing_is_retried_with_the_views_behind_it(mlv, serve, tmp_path):
    mlv.sql(SHOP + "CREATE TASK bronze.loader WRITES (bronze.orders) AS COMMAND load")
    mlv.sql("INSERT INTO bronze.orders VALUES (4, 5)")
    server = serve(*QUICK, "--allow-command", f"load=! mkdir '{tmp_path}/tried'")
    assert server.refresh()["status"] == "Failed"
    assert wait_for(lambda: runs_of(mlv, "retry"))[0]["status"] == "Completed"
    assert revenue(mlv) == 35


def test_a_run_whose_process_is_killed_fails_and_is_retried(mlv, serve):
    mlv.sql(SHOP + GATE)
    server = serve(*QUICK)
    run_id = server.start_run()
    server.wait_at_gate()
    children = "".join(file.read_text() for file in Path(f"/proc/{server.process.pid}/task").glob("*/children"))
    os.kill(int(children), signal.SIGKILL)
    run = server.finish(run_id)
    assert run["status"] == "Failed"
    assert by_name(run["views"])["bronze.gate"]["error"]["code"] == "MLV_RUN_INTERRUPTED"
    server.open_gate()
    assert wait_for(lambda: runs_of(mlv, "retry"))[0]["status"] == "Completed"


def test_of_two_servers_one_fires_and_the_other_takes_over_its_run(mlv, serve):
    mlv.sql(SHOP + GATE)
    first = Server(mlv, *QUICK)
    try:
        wait_for(lambda: first.metrics()["mlv_fires_schedules"])
        second = serve(*QUICK)
        mlv.sql("CREATE SCHEDULE once EVERY 1000 WEEKS STARTING '2020-01-01'")
        second.wait_at_gate()
        assert (second.metrics()["mlv_fires_schedules"], second.metrics()["mlv_runs_pending"]) == (0, 0)
    finally:
        first.stop(signal.SIGKILL)
    second.open_gate()
    wait_for(lambda: mlv.records("schedule")[0]["last_status"] == "Completed")
    assert [run["status"] for run in runs_of(mlv, "schedule")].count("Completed") == 1


def wait_for_polls(mlv: Mlv) -> None:
    """Returns once the scheduler has polled the lake again, and has run what it found due."""
    name = f"probe{len(mlv.records('schedule'))}"
    mlv.sql(f"CREATE TASK {name} AS SELECT 1; CREATE SCHEDULE {name} FOR '{name}' ON CHANGE QUIET 1 SECOND")
    wait_for(lambda: by_name(mlv.records("schedule"))[name]["last_status"])


def test_a_change_sets_off_one_run_after_the_clock_was_set_back(mlv: Mlv, serve: Callable[..., Server]) -> None:
    mlv.sql(SHOP + "CREATE SCHEDULE landed FOR '+gold.revenue' ON CHANGE QUIET 0 SECONDS")
    folder = mlv.lake / "Files/_mlv/schedules"
    state = {"id": json.loads((folder / "landed.json").read_text())["id"], "sources": "earlier", "pending": []}
    (folder / "landed.state").write_text(json.dumps(state | {"done": int((time.time() + 1800) * 1e6)}))
    serve(*QUICK)
    wait_for_polls(mlv)
    assert [run["schedule"] for run in runs_of(mlv, "schedule")].count("landed") == 1


def test_a_retry_leaves_out_what_a_lasting_failure_holds_back_too(
    mlv: Mlv, serve: Callable[..., Server], tmp_path: Path
) -> None:
    mlv.sql("""CREATE TABLE fetched (n INT); CREATE TABLE t (n INT);
        CREATE TASK loader WRITES (fetched) AS COMMAND load;
        CREATE MATERIALIZED LAKE VIEW copied AS SELECT * FROM fetched;
        CREATE TASK slow WRITES (t) AS COMMAND pause;
        CREATE MATERIALIZED LAKE VIEW checked (CHECK (n > 0) ON MISMATCH FAIL) AS SELECT * FROM t;
        CREATE MATERIALIZED LAKE VIEW joined AS SELECT * FROM copied JOIN checked USING (n);
        CREATE TASK publisher READS (joined) AS SELECT 1; INSERT INTO t VALUES (0)""")
    commands = ("--allow-command", f"load=! mkdir '{tmp_path}/tried'", "--allow-command", "pause=sleep 0.5")
    server = serve(*QUICK, *commands)
    server.start_run()
    retry = server.finish(wait_for(lambda: runs_of(mlv, "retry"))[0]["run_id"])
    assert list(by_name(retry["views"])) == ["dbo.loader", "dbo.copied"]


def test_a_target_lag_is_kept_again_once_the_view_that_failed_is_mended(mlv: Mlv, serve: Callable[..., Server]) -> None:
    mlv.sql(SHOP + LAG.format("gold.revenue"))
    before = set(mlv.folder("bronze.orders").glob("*.parquet"))
    mlv.sql("INSERT INTO bronze.orders VALUES (4, 5)")
    (file,) = set(mlv.folder("bronze.orders").glob("*.parquet")) - before
    content = file.read_bytes()
    file.write_bytes(b"x" * len(content))
    serve(*QUICK)
    assert wait_for(lambda: runs_of(mlv, "lag"))[0]["status"] == "Failed"
    file.write_bytes(content)
    wait_for_polls(mlv)
    assert len(runs_of(mlv, "lag", "retry")) == 1
    mlv.refresh("silver.orders")
    wait_for(lambda: revenue(mlv) == 35)


def test_a_target_lag_is_kept_when_another_view_of_its_waiting_run_is_dropped(
    mlv: Mlv, serve: Callable[..., Server]
) -> None:
    mlv.sql(f"""{SHOP}; CREATE MATERIALIZED LAKE VIEW gold.other AS SELECT * FROM silver.orders;
        CREATE TASK bronze.gate READS (gold.revenue) AS COMMAND gate""")
    mlv.sql(LAG.format("gold.other") + LAG.format("gold.revenue"))
    server = serve(*QUICK)
    server.start_run()
    server.wait_at_gate()
    mlv.sql("INSERT INTO bronze.orders VALUES (4, 5)")
    wait_for(lambda: any({"gold.other", "gold.revenue"} <= run["steps"].keys() for run in waiting_runs(server)))
    mlv.sql("DROP MATERIALIZED LAKE VIEW gold.other")
    server.open_gate()
    wait_for(lambda: revenue(mlv) == 35)


def waiting_runs(server: Server) -> list[dict[str, Any]]:
    return [run for run in server.get("progress")["runs"] if run["status"] == "Queued"]


def test_a_server_that_loses_its_lock_fires_nothing_until_it_has_the_lock_again(
    minio: CloudServer, tmp_path: Path
) -> None:
    mlv, lock = CloudMlv(minio, tmp_path), "Files/_mlv/scheduler.lock"
    mlv.sql("CREATE TASK only AS SELECT 1")
    server = Server(mlv, *QUICK, folder=tmp_path, variables=mlv.environment({}))
    try:
        wait_for(lambda: server.get("lake")["fires_schedules"])
        mlv.put(lock, b"another-machine claim")
        wait_for(lambda: not server.get("lake")["fires_schedules"])
        mlv.sql("CREATE SCHEDULE once EVERY 1000 WEEKS STARTING '2020-01-01'")
        assert server.refresh()["status"] == "Completed"
        assert runs_of(mlv, "schedule") == []
        mlv.put(lock, b"")
        assert [run["status"] for run in wait_for(lambda: runs_of(mlv, "schedule"))] == ["Completed"]
    finally:
        assert server.stop() == 0
