"""The ledger's place beside the tables of other programs, and the warnings that it keeps."""

import json
from datetime import UTC, datetime

import pyarrow as pa
from deltalake import write_deltalake
from serving import SHOP, by_name, wait_for

FABRICS_ROW = pa.table(
    {name: ["x"] for name in ("Namespace", "MLVName", "RefreshPolicy")}
    | {"RefreshTimestamp": [datetime.now(UTC)], "Message": ["x"]}
    | {name: [1] for name in ("TotalRowsProcessed", "TotalRowsDropped", "TotalViolations")}
    | {"ViolationsPerConstraint": ["{}"]}
)


def test_the_ledger_goes_beside_tables_that_are_not_ours(mlv, serve):
    write_deltalake(mlv.folder("dbo.sys_dq_metrics"), FABRICS_ROW)
    write_deltalake(mlv.folder("dbo.sys_runs"), pa.table({"RunId": ["of another tool"]}))
    mlv.sql(f"{SHOP}; INSERT INTO bronze.orders VALUES (NULL, 1)")
    server = serve()
    run = server.refresh()

    assert by_name(run["views"])["silver.orders"]["error"]["code"] == "MLV_CONSTRAINT_VIOLATION"
    assert [mlv.delta_table(f"dbo.{name}").version() for name in ("sys_dq_metrics", "sys_runs")] == [0, 0]
    assert mlv.rows("SELECT count(*) FROM sys_mlv_dq_metrics JOIN sys_mlv_runs USING (RunId)") == [[4]]
    assert len(server.get("views/silver.orders/history")["refreshes"]) == 2
    assert server.metrics()['mlv_view_failed{view="silver.orders"}'] == 1
    assert mlv.json("report")["summary"]["runs"] == 3

    mlv.sql("DROP TABLE sys_dq_metrics; DROP TABLE sys_runs")
    mlv.refresh(status=1)
    assert (len(mlv.records("runs")), mlv.json("report")["summary"]["runs"]) == (4, 4)


def test_a_table_that_the_first_release_took_over_from_fabric_keeps_its_history(mlv):
    mlv.sql(SHOP)
    ours = mlv.read_with_delta_rs("dbo.sys_dq_metrics").drop_columns("Warnings")
    mlv.sql("DROP TABLE sys_dq_metrics")
    write_deltalake(mlv.folder("dbo.sys_dq_metrics"), FABRICS_ROW)
    write_deltalake(mlv.folder("dbo.sys_dq_metrics"), ours, mode="append", schema_mode="merge")

    assert mlv.json("report")["summary"]["runs"] == 2
    mlv.refresh()
    assert mlv.json("report")["summary"]["runs"] == 3
    assert mlv.rows("SELECT count(*), count(RunId) FROM sys_dq_metrics") == [[5, 4]]


def test_warnings_reach_the_ledger_the_api_and_the_log(mlv, shop):
    mlv.sql("INSERT INTO bronze.orders VALUES (4, NULL)")
    stale = "stale upstream, and not part of this refresh: silver.orders"
    dropped = "silver.orders dropped 1 of 1 row (has_total: 1)"
    first, second = shop.refresh(selectors=["gold.revenue"]), shop.refresh()

    assert (first["warnings"], second["warnings"]) == ([stale], [])
    assert by_name(second["views"])["silver.orders"]["warnings"] == [dropped]
    assert shop.get("views/silver.orders/history")["refreshes"][0]["warnings"] == [dropped]
    assert [run["total_warnings"] for run in shop.get("runs")["runs"][:2]] == [1, 1]
    wait_for(lambda: [line["warning"] for line in shop.log() if line["event"] == "run_warning"] == [stale, dropped])

    ((stored,),) = mlv.rows(f"SELECT Warnings FROM sys_runs WHERE RunId = '{first['run_id']}'")
    assert json.loads(stored) == [stale]
    assert f"warning: {dropped}" in mlv.run("runs", second["run_id"]).stderr
