"""The routes under /api/v1."""

import re
import signal
from urllib.parse import quote

from serving import DOCUMENT, GATE, OPERATIONS, READ_TOKEN, by_name, wait_for

BAD_ORDER = "INSERT INTO bronze.orders VALUES (NULL, 5)"


def statuses(run):
    return {view["name"]: view["status"] for view in run["views"]}


def test_the_documented_routes_are_those_that_are_served(serve):
    server = serve()
    assert server.get("openapi.json", token=None) == DOCUMENT
    served = re.findall(r'mlv_http_request_seconds_total{method="(\w+)",route="(.+?)"}', server.get("/metrics"))
    assert set(served) == set(OPERATIONS)


def test_a_new_lake_is_created_and_empty(mlv, serve):
    server = serve()
    assert server.get("/health", token=None) == {"status": "ok"}
    lake = server.get("lake")
    assert (lake["name"], lake["can_write"]) == ("lake", True)
    assert mlv.run("--version").stdout.split() == ["mlv", lake["version"]]
    assert server.get("lineage")["nodes"] == server.get("views")["views"] == server.get("schedules")["schedules"] == []
    assert server.get("runs") == {"runs": [], "next": None}
    assert server.get("quality")["report"]["views"] == server.get("progress")["runs"] == []


def test_lineage_has_every_kind_of_node(mlv, shop):
    (mlv.lake / "Files/in").mkdir()
    (mlv.lake / "Files/in/a.csv").write_text("1\n")
    shop.sql(f"""{GATE};
        CREATE MATERIALIZED LAKE VIEW bronze.raw USING OneLake_Files OPTIONS ('format' = 'csv', 'path' = 'Files/in');
        CREATE TABLE gone (a INT); CREATE MATERIALIZED LAKE VIEW orphan AS SELECT * FROM gone; DROP TABLE gone;
        INSERT INTO bronze.orders VALUES (4, 40)""")
    nodes = shop.nodes()
    assert {node["kind"] for node in nodes.values()} == set(DOCUMENT["components"]["schemas"]["Kind"]["enum"])
    expected = {"sources": ["bronze.orders"], "area": "sales", "tags": ["daily"], "freshness": "stale"}
    expected |= {"last_status": "Completed", "rows": 2, "rows_dropped": 1, "comment": "Clean <b>orders</b>"}
    assert expected.items() <= nodes["silver.orders"].items()
    assert "silver.orders" in nodes["gold.revenue"]["reason"]
    assert nodes["dbo.orphan"]["freshness"] == "broken"
    for name, node in nodes.items():
        assert shop.get(f"views/{quote(name, safe='')}")["kind"] == node["kind"]
    assert shop.get("views/bronze.gate")["command"] == "gate"


def test_lineage_shows_overdue_sources_and_what_others_change(mlv, shop):
    assert shop.nodes()["gold.revenue"]["overdue_sources"] == []
    mlv.sql("ALTER TABLE bronze.orders SET TBLPROPERTIES ('mlv.maxAge' = '1 second')")
    wait_for(lambda: shop.nodes()["bronze.orders"]["overdue"])
    assert shop.nodes()["gold.revenue"]["overdue_sources"] == ["bronze.orders"]
    assert shop.metrics()['mlv_source_overdue{source="bronze.orders"}'] == 1


def test_a_view_in_detail(mlv, shop):
    assert list(by_name(shop.get("views")["views"])) == ["gold.revenue", "silver.orders"]
    assert list(by_name(shop.get("views?selector=area:sales")["views"])) == ["silver.orders"]
    view = shop.get("views/silver.orders")
    assert [[view["sql"]]] == mlv.rows("SHOW CREATE MATERIALIZED LAKE VIEW silver.orders")
    assert view["columns"] == [{"name": "id", "type": "int"}, {"name": "total", "type": "int"}]
    assert [(rule["action"], rule["violations"]) for rule in view["rules"]] == [("DROP", 1), ("FAIL", 0)]
    assert view["properties"] == {"mlv.area": "sales", "mlv.tags": "daily"}
    assert view["dependants"] == ["silver.totals"]

    mlv.sql("INSERT INTO bronze.orders VALUES (4, 40)")
    assert shop.get("views/silver.orders/explain") == mlv.json("explain", "silver.orders")
    run = shop.refresh()
    history = shop.get("views/silver.orders/history")["refreshes"]
    assert [entry["rows_inserted"] for entry in history] == [1, 2]
    assert shop.get("views/silver.orders/history?limit=1")["refreshes"] == history[:1]
    assert history[0]["run_id"] == run["run_id"]
    for route in ("", "/explain", "/history", "/rows", "/rejects"):
        assert "NOT_FOUND" in shop.refusal(404, "GET", f"views/silver.order{route}")["code"]


def test_rows_and_rejected_rows(mlv, shop):
    assert shop.get("views/gold.revenue/rows") == mlv.json("sql", "TABLE gold.revenue") | {"truncated": False}
    preview = shop.get("views/bronze.orders/rows?limit=2")
    assert (len(preview["rows"]), preview["truncated"]) == (2, True)
    rejects = shop.get("views/silver.orders/rejects", token=READ_TOKEN)
    assert "silver" in rejects.pop("query")
    assert rejects == mlv.json("rejects", "silver.orders") | {"total": 1, "failed": 0, "truncated": False}
    assert shop.get("views/silver.orders/rejects?rule=has_id")["total"] == 0
    assert "has_total" in shop.refusal(400, "GET", "views/silver.orders/rejects?rule=it's")["hint"]


def test_views_are_created_replaced_and_dropped(mlv, shop):
    view = {"name": "gold.big", "query": "SELECT * FROM bronze.orders -- all", "comment": "it's \\ <i>"}
    view |= {"rules": [{"name": "a `b", "rule": "CHECK (total > 10)", "action": "DROP"}]}
    view |= {"properties": {"it's": "x'"}, "partition_columns": ["id"]}
    created = shop.request("POST", "views", view, status=201).body
    assert (created["rows"], created["rows_dropped"], created["rules"][0]["name"]) == (1, 2, "a `b")
    assert all(created[key] == view[key] for key in ("comment", "properties", "partition_columns"))
    assert shop.refusal(409, "POST", "views", view)["code"] == "TABLE_OR_VIEW_ALREADY_EXISTS"

    assert shop.request("PUT", "views/gold.big", {"query": "SELECT 7 AS n"}, status=200).body["rules"] == []
    error = shop.refusal(400, "PUT", "views/gold.big", {"query": "SELECT id,\n  totl FROM bronze.orders"})
    assert (error["code"], error["line"], error["column"], error["width"]) == ("UNRESOLVED_COLUMN", 2, 3, 4)
    assert mlv.rows("SELECT * FROM gold.big") == [[7]]

    shop.request("DELETE", "views/gold.big", status=204)
    assert "gold.big" not in shop.nodes()
    shop.refusal(404, "DELETE", "views/gold.big")


def test_the_parts_of_a_view_cannot_smuggle_statements(shop):
    drop = "SELECT 1 AS n; DROP TABLE bronze.orders"
    rule = {"name": "r", "rule": f"CHECK (true)) AS {drop}; /*"}
    for view in ({"query": drop}, {"query": "SELECT 1 AS n", "rules": [rule]}):
        assert shop.refusal(400, "PUT", "views/v", view)["code"] == "PARSE_SYNTAX_ERROR"
    assert "dbo.v" not in shop.nodes()
    assert shop.nodes()["bronze.orders"]["kind"] == "table"


def test_sql_gives_each_result_as_the_command_line_does(mlv, shop):
    query = "SELECT 1.50 AS d, 1e10 AS f, NULL AS n, '<a>\\n' AS s, array(1) AS a, double('NaN') AS x, true AS b"
    answer = shop.sql(f"USE bronze; INSERT INTO orders VALUES (9, 9);\n(SELECT count(*) FROM orders); {query};")
    assert answer["results"][-2]["rows"] == [[4]]
    assert answer["results"][-1] == mlv.json("sql", query) | {"truncated": False}
    assert any(message["level"] == "note" and "1 row" in message["text"] for message in answer["messages"])


def test_an_error_in_sql_has_its_place_and_keeps_earlier_results(shop):
    answer = shop.sql("SELECT 1;\nSELECT 'é'; SELECT totl FROM bronze.orders; SELECT 3", status=400)
    assert [result["rows"] for result in answer["results"]] == [[[1]], [["é"]]]
    error = answer["error"]
    assert (error["code"], error["line"], error["column"], error["width"]) == ("UNRESOLVED_COLUMN", 2, 20, 4)
    assert "total" in error["hint"]
    assert shop.sql("SELECT 1;\n\nSELEC 2", status=400)["error"]["line"] == 3
    assert shop.sql("SELECT * FROM nothing", status=400)["error"]["column"] == 15


def test_a_failed_run_is_shown_and_retried(shop):
    shop.sql(BAD_ORDER)
    run = shop.refresh()
    assert (run["status"], run["trigger"]) == ("Failed", "api")
    assert statuses(run) == {"silver.orders": "Failed", "gold.revenue": "Skipped"}
    orders, revenue = run["views"]
    assert (orders["error"]["code"], orders["violations"]) == ("MLV_CONSTRAINT_VIOLATION", {"has_id": 1})
    assert (revenue["sources"], revenue["after"]) == (["silver.totals"], ["silver.orders"])
    assert shop.get(f"runs/{run['run_id'][:8]}") == run
    assert (shop.nodes()["silver.orders"]["last_status"], shop.nodes()["silver.orders"]["rows_dropped"]) == (
        "Failed",
        1,
    )
    assert shop.refusal(409, "POST", f"runs/{run['run_id']}/cancel")["code"] == "MLV_RUN_ENDED"

    shop.sql("DELETE FROM bronze.orders WHERE id IS NULL")
    retried = shop.finish(shop.request("POST", f"runs/{run['run_id']}/retry", status=202).body["run_id"])
    assert (retried["status"], retried["trigger"]) == ("Completed", "retry")
    shop.refusal(409, "POST", f"runs/{retried['run_id']}/retry")
    shop.refusal(404, "GET", "runs/nothing")
    wait_for(lambda: shop.metrics().get('mlv_runs_total{trigger="api",status="Failed"}') == 1)


def test_runs_take_selectors_and_modes_and_come_in_pages(mlv, shop):
    run = shop.refresh(selectors=["gold.*"], mode="full")
    assert [(view["name"], view["policy"]) for view in run["views"]] == [("gold.revenue", "FullRefresh")]
    assert shop.refusal(400, "POST", "runs", {"selectors": ["gold.no"]})["code"] == "MLV_SELECTED_NOT_FOUND"
    mlv.refresh()
    first = shop.get("runs?limit=3")
    rest = shop.get(f"runs?limit=3&before={first['next']}")
    assert [run["trigger"] for run in first["runs"] + rest["runs"]] == ["refresh", "api", "create", "create"]
    assert rest["next"] is None


def test_runs_are_seen_while_they_wait_and_run(shop):
    shop.sql(GATE)
    first = shop.start_run()
    assert shop.wait_at_gate()["run_id"] == first
    revision = shop.get("progress")["revision"]
    second = shop.start_run(selectors=["silver.orders"])
    assert [(run["run_id"], run["status"]) for run in shop.get("runs")["runs"][:2]] == [
        (second, "Queued"),
        (first, "Running"),
    ]
    running = shop.get(f"runs/{first}")
    assert statuses(running) == {"bronze.gate": "Running", "silver.orders": "Waiting", "gold.revenue": "Waiting"}
    assert [(view["kind"], view["after"]) for view in running["views"][:1]] == [("task", [])]
    shop.refusal(409, "POST", f"runs/{first}/retry")

    shop.request("POST", f"runs/{second}/cancel", status=202)
    assert shop.finish(second)["status"] == "Cancelled"
    shop.open_gate()
    assert shop.finish(first)["status"] == "Completed"
    progress = shop.get("progress")
    assert progress["runs"] == []
    assert progress["revision"] != revision


def test_a_run_of_the_command_line_is_seen_and_cancelled(mlv, shop):
    shop.sql(GATE)
    with mlv.start("--allow-command", shop.gate, "refresh") as process:
        try:
            run = shop.wait_at_gate()
            assert run["trigger"] == "refresh"
            shop.request("POST", f"runs/{run['run_id']}/cancel", status=202)
            assert shop.finish(run["run_id"])["status"] == "Cancelled"
        finally:
            shop.open_gate()
    assert process.returncode == 1


def test_quality_is_the_report_with_callouts(mlv, shop):
    for _ in range(3):
        mlv.refresh("gold.revenue", "--full")
    mlv.sql(BAD_ORDER)
    for _ in range(3):
        mlv.refresh(status=1)
    quality = shop.get("quality?since=2020-01-01&until=2200-01-01")
    assert quality["report"] == mlv.json("report", "--since", "2020-01-01", "--until", "2200-01-01")
    assert [(callout["kind"], callout["view"]) for callout in quality["callouts"]] == [
        ("repeated_failure", "silver.orders"),
        ("always_rebuilds", "gold.revenue"),
    ]
    assert len(shop.get("quality?selector=gold.*")["callouts"]) == 1
    shop.refusal(400, "GET", "quality?since=soon")


def test_a_task_is_in_the_report_and_called_out_when_it_keeps_failing(mlv, shop):
    mlv.sql("""CREATE TASK bronze.loads WRITES (bronze.orders) AS INSERT INTO bronze.orders SELECT 1, 1 WHERE false;
        CREATE TASK bronze.fails AS SELECT raise_error('no file')""")
    for _ in range(4):
        mlv.refresh(status=1)
    quality = shop.get("quality?selector=bronze.*")
    assert {view["name"]: view["exists"] for view in quality["report"]["views"]} == {
        "bronze.fails": True,
        "bronze.loads": True,
    }
    assert quality["report"]["summary"]["views_failing"] == 1
    assert [(each["kind"], each["view"]) for each in quality["callouts"]] == [("repeated_failure", "bronze.fails")]


def test_schedules_are_stored_run_and_deleted(shop):
    request = {"selectors": ["area:sales"], "trigger": {"type": "daily", "times": ["03:00"]}, "full": True}
    request |= {"start": "2200-01-01T00:00:00Z", "time_zone": "Asia/Tokyo"}
    stored = shop.request("PUT", "schedules/Nightly", request, status=200).body
    assert (stored["name"], stored["next"], stored["last_run"]) == ("nightly", "2200-01-01T18:00:00Z", None)
    assert shop.get("schedules")["schedules"] == [stored] == [shop.get("schedules/nightly")]
    shop.refusal(409, "PUT", "schedules/nightly", request, headers={"If-None-Match": "*"})

    run = shop.finish(shop.request("POST", "schedules/nightly/run", status=202).body["run_id"])
    assert (run["schedule"], [view["policy"] for view in run["views"]]) == ("nightly", ["FullRefresh"])
    assert wait_for(lambda: shop.get("schedules/nightly")["last_run"])["run_id"] == run["run_id"]

    paused = shop.request("PUT", "schedules/nightly", stored | {"enabled": False}, status=200).body
    assert (paused["id"], paused["next"]) == (stored["id"], None)
    shop.request("DELETE", "schedules/nightly", status=204)
    shop.refusal(404, "GET", "schedules/nightly")


def test_a_schedule_is_previewed_without_being_stored(serve):
    server = serve()
    request = {"trigger": {"type": "cron", "expression": "0 6 1 * *"}, "start": "2200-01-15T00:00:00Z"}
    times = server.request("POST", "timetable", request, status=200, token=READ_TOKEN).body["times"]
    assert times == [f"2200-0{month}-01T06:00:00Z" for month in range(2, 7)]
    bad = {"trigger": {"type": "cron", "expression": "61 * * * *"}}
    assert server.refusal(400, "POST", "timetable", bad)["code"] == "MLV_INVALID_SCHEDULE"
    assert server.get("schedules")["schedules"] == []


def test_a_schedule_fires(shop):
    shop.request("PUT", "schedules/often", {"trigger": {"type": "interval", "seconds": 1}}, status=200)
    shop.sql("INSERT INTO bronze.orders VALUES (4, 70)")
    wait_for(lambda: shop.get("views/gold.revenue/rows")["rows"] == [[100]])
    assert shop.get("runs")["runs"][0]["schedule"] == "often"


def test_sigterm_cancels_the_run_and_stops_cleanly(mlv, shop, serve):
    shop.sql(GATE)
    run_id = shop.start_run()
    shop.wait_at_gate()
    assert shop.stop() == 0
    assert mlv.json("runs", run_id)["status"] == "Cancelled"
    events = [line["event"] for line in shop.log()]
    assert (events[0], events[-1]) == ("server_started", "server_stopped")
    assert serve().stop(signal.SIGINT) == 0
