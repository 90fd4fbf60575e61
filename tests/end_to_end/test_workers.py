"""The processes that `mlv serve` keeps, their sessions, and the ledger's batches of routine runs."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
from deltalake import write_deltalake
from serving import READ_TOKEN, SHOP, Server, children_of, wait_for

LAG = "ALTER MATERIALIZED LAKE VIEW gold.revenue SET TBLPROPERTIES ('mlv.targetLag' = '{}');"
# So seldom that only news of a commit can start a run.
NEVER_POLLS = ("--poll", "100000")
ENDLESS = "SELECT max(hash(a.id, b.id)) FROM range(100000000) a, range(100000000) b"


def has_ended(process):
    """The first thread may show as ended while others are still going."""
    try:
        status = Path(f"/proc/{process}/status").read_text()
        return "State:\tZ" in status and "Threads:\t1\n" in status
    except (FileNotFoundError, ProcessLookupError):
        return True


def finished_runs(server):
    return [line["run_id"] for line in server.log() if line["event"] == "run_finished"]


def start_keeping_lag(mlv, start, lag="1 second", **options):
    mlv.sql(SHOP + LAG.format(lag))
    server = start(*NEVER_POLLS, **options)
    wait_for(lambda: server.metrics()["mlv_fires_schedules"])
    return server


def add_order(mlv, server):
    before = len(finished_runs(server))
    mlv.sql("INSERT INTO bronze.orders VALUES (9, 1)")
    wait_for(lambda: len(finished_runs(server)) > before)


def test_one_worker_does_run_after_run_and_sees_what_others_did_meanwhile(mlv, shop):
    shop.refresh()
    (worker,) = children_of(shop)
    mlv.sql("DROP TABLE bronze.orders; CREATE TABLE bronze.orders AS SELECT 1 AS id, 7 AS total")
    (mlv.lake / "Files/_mlv/lake.json").write_text('{"name": "renamed"}')
    run = shop.refresh()
    assert (run["status"], children_of(shop)) == ("Completed", [worker])
    assert mlv.rows("SELECT * FROM gold.revenue") == [[7]]
    assert mlv.rows(f"SELECT min(Namespace) FROM sys_dq_metrics WHERE RunId = '{run['run_id']}'") == [["renamed.gold"]]

    os.kill(int(worker), signal.SIGKILL)
    wait_for(lambda: has_ended(worker))
    assert shop.refresh()["status"] == "Completed"
    (successor,) = children_of(shop)
    assert shop.stop() == 0
    assert has_ended(successor)
    assert list((shop.folder / "spill").iterdir()) == []


def test_a_query_does_not_outlive_a_server_that_is_killed(mlv):
    mlv.sql(SHOP)
    server = Server(mlv)
    try:
        server.sql("SELECT 1")
        (worker,) = children_of(server)
        with ThreadPoolExecutor() as pool:
            pool.submit(server.request, "POST", "sql", {"sql": f"CREATE SCHEMA begun; {ENDLESS}"})
            wait_for((mlv.lake / "Tables/begun").exists)
            server.stop(signal.SIGKILL)
        wait_for(lambda: has_ended(worker))
    finally:
        server.stop(signal.SIGKILL)


def test_a_session_outlasts_its_worker_and_touches_no_other(mlv, serve):
    mlv.sql(SHOP)
    server = serve("--query-timeout", "2")
    session = server.request("POST", "sessions", status=201).body["id"]
    server.sql(
        """USE bronze; SET TIME ZONE 'Asia/Tokyo'; SET least = 15;
           CREATE TEMPORARY VIEW large AS SELECT * FROM orders WHERE total > ${least}; SELECT missing""",
        status=400,
        session=session,
    )
    assert server.sql(ENDLESS, status=400, session=session)["error"]["code"] == "MLV_QUERY_TIMEOUT"
    asked = "SELECT id, hour(TIMESTAMP '2024-01-01 00:00:00Z'), (SELECT count(*) FROM orders) FROM large"
    assert server.sql(asked, session=session)["results"][0]["rows"] == [[2, 9, 3]]
    assert server.sql("SELECT * FROM large", status=400)["error"]["code"] == "TABLE_OR_VIEW_NOT_FOUND"

    request = {"sql": "SELECT 1", "session": session}
    assert server.refusal(404, "POST", "sql", request, token=READ_TOKEN)["code"] == "MLV_SESSION_NOT_FOUND"
    server.request("DELETE", f"sessions/{session}", status=204)
    assert server.refusal(404, "POST", "sql", request)["code"] == "MLV_SESSION_NOT_FOUND"


def test_a_session_that_reads_cannot_write_and_sessions_are_limited(shop):
    sessions = [shop.request("POST", "sessions", status=201, token=READ_TOKEN).body["id"] for _ in range(200)]
    refused = shop.sql("DELETE FROM bronze.orders", status=403, token=READ_TOKEN, session=sessions[0])
    assert refused["error"]["code"] == "MLV_NOT_ALLOWED"
    assert shop.refusal(429, "POST", "sessions", token=READ_TOKEN)["code"] == "MLV_BUSY"
    shop.request("POST", "sessions", status=201)


def test_a_commit_of_another_writer_starts_a_run_without_a_poll(mlv, serve):
    server = start_keeping_lag(mlv, serve, "1 hour")
    rows = pa.table({"id": [4], "total": [5]}, pa.schema([("id", pa.int32()), ("total", pa.int32())]))
    write_deltalake(mlv.folder("bronze.orders"), rows, mode="append")
    (run_id,) = wait_for(lambda: finished_runs(server))
    assert mlv.rows("SELECT * FROM gold.revenue") == [[35]]
    assert server.get(f"runs/{run_id}")["trigger"] == "lag"


def test_in_a_cloud_an_idle_server_asks_only_for_the_next_entry(proxied, tmp_path):
    proxied.sql(SHOP + LAG.format("1 second"))
    server = Server(proxied, *NEVER_POLLS, folder=tmp_path, variables=proxied.variables)
    try:
        entry = "/bronze/orders/_delta_log/00000000000000000002.json"
        wait_for(lambda: any(exchange.path.endswith(entry) for exchange in proxied.proxy.take()))
        wait_for(lambda: sum(exchange.path.endswith(entry) for exchange in proxied.proxy.exchanges) >= 3)
        assert all(asked.path.endswith(entry) or "scheduler.lock" in asked.target for asked in proxied.proxy.take())
        add_order(proxied, server)
        assert proxied.rows("SELECT * FROM gold.revenue") == [[31]]
    finally:
        assert server.stop() == 0


def test_routine_runs_reach_the_ledger_in_a_batch_and_a_crash_loses_none(mlv):
    server = start_keeping_lag(mlv, lambda *arguments: Server(mlv, *arguments))
    journal = mlv.lake / "Files/_mlv/journal"
    try:
        # The worker empties the journal every few seconds, and each order adds to it.
        wait_for(lambda: add_order(mlv, server) or len(list(journal.glob("*.run"))) >= 3)
        for child in children_of(server):
            os.kill(int(child), signal.SIGKILL)
    finally:
        server.stop(signal.SIGKILL)
    entries = {file: file.read_bytes() for file in journal.glob("*.run")}
    version = mlv.delta_table("dbo.sys_runs").version()
    listed = [run["run_id"] for run in mlv.records("runs", "--limit", "1000") if run["trigger"] == "lag"]
    assert (listed[::-1], list(journal.iterdir())) == (finished_runs(server), [])
    assert mlv.delta_table("dbo.sys_runs").version() <= version + 1

    # This is what a crash just after the ledger's commits leaves.
    for file, content in (entries | {journal / "entering": b"yes", journal / "0_torn.run": b"{"}).items():
        file.write_bytes(content)
    mlv.run("runs")
    counts = "SELECT count(*) FROM sys_dq_metrics JOIN sys_runs USING (RunId) WHERE Trigger = 'lag'"
    assert mlv.rows(counts) == [[2 * len(listed)]]


def test_only_old_routine_runs_expire(mlv, serve):
    mlv.sql(SHOP)
    (mlv.lake / "Files/_mlv/lake.json").write_text(json.dumps({"lagRunDays": 10}))
    old = {"expired": ("lag", "Completed", 12), "failed": ("lag", "Failed", 12), "recent": ("lag", "Completed", 9)}
    old["asked"] = ("refresh", "Completed", 400)
    for table, time in [("dbo.sys_runs", "StartTimestamp"), ("dbo.sys_dq_metrics", "RefreshTimestamp")]:
        model = mlv.read_with_delta_rs(table)
        rows = [
            model.to_pylist()[0]
            | {"RunId": run, "Trigger": trigger, "Status": status, time: datetime.now(UTC) - timedelta(days)}
            for run, (trigger, status, days) in old.items()
        ]
        write_deltalake(mlv.folder(table), pa.Table.from_pylist(rows, model.schema), mode="append")
    mlv.sql(LAG.format("1 second"))
    server = serve(*NEVER_POLLS)
    add_order(mlv, server)
    assert server.stop() == 0
    for table in ("sys_runs", "sys_dq_metrics"):
        left = mlv.rows(f"SELECT RunId FROM {table} WHERE length(RunId) < 10 ORDER BY 1")
        assert left == [["asked"], ["failed"], ["recent"]]
        assert mlv.rows(f"SELECT count(DISTINCT RunId) FROM {table} WHERE length(RunId) > 10") == [[3]]
