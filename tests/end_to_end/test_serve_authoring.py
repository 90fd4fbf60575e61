"""The routes with which the console takes in files, tries definitions and gives out rows."""

import http.client
from contextlib import closing

import pytest
from serving import GATE, READ_TOKEN, SHOP, TOKEN


def test_an_upload_is_streamed_whole_and_within_its_own_limit(mlv, serve):
    server = serve("--max-upload", "30MB")
    body = b"n\n" + b"1234567\n" * 3_000_000
    assert server.request("PUT", "files/in/a%20b.csv", body, status=201).body["path"] == "Files/in/a b.csv"
    assert (mlv.lake / "Files/in/a b.csv").read_bytes() == body and server.metrics()["mlv_memory_bytes"] < len(body)
    server.request("PUT", "files/in/a%20b.csv", b"n\n1\n", status=409, headers={"If-None-Match": "*"})
    server.request("PUT", "files/in/a%20b.csv", b"n\n1\n", status=200)
    server.request("PUT", "files/in", b"1", status=409)
    assert "--max-upload" in server.refusal(413, "PUT", "files/in/large.csv", body * 2)["hint"]
    with closing(server.connect()) as link:
        link.request("PUT", "/api/v1/files/in/large.csv", iter([body, body]), {"Authorization": f"Bearer {TOKEN}"})
        assert link.getresponse().status == 413
    with closing(server.connect()) as link:
        link.request(
            "PUT", "/api/v1/files/in/cut.csv", b"n\n", {"Authorization": f"Bearer {TOKEN}", "Content-Length": "9"}
        )
    for path in ("_mlv/lake.json", "in/../../Tables/x", "%2e%2e%2fx", "in/.hidden", "a%00b"):
        server.request("PUT", f"files/{path}", b"1", status=400)
    loaded = server.request("POST", "loads", {"paths": ["in"], "mode": "create", "table": "bronze.t"}, status=200).body
    assert loaded["rows"] == 1 and server.stop() == 0
    assert [file.name for file in (mlv.lake / "Files/in").iterdir()] == ["a b.csv"]
    assert not list(mlv.lake.glob("Files/_mlv/mlv-work-*"))


def test_a_draft_counts_each_kind_of_rule_and_writes_nothing(mlv, serve):
    mlv.sql(SHOP)
    rules = [
        ("CHECK (total > 10 -- of them\n)", "DROP"),
        ("UNIQUE (id)", "WARN"),
        ("FOREIGN KEY (id) REFERENCES silver.orders", "WARN"),
        ("CHECK (count(*) > 100)", "FAIL"),
        ("CHECK (missing > 0)", "WARN"),
        ("CHECK (", "WARN"),
    ]
    draft = {"part": "counts", "query": "SELECT * FROM VALUES (1, 5), (2, 20), (2, 30), (9, 40) AS t(id, total)"}
    draft["rules"] = [{"name": "r", "rule": rule, "action": action} for rule, action in rules]
    counts = serve().request("POST", "drafts", draft, status=200, token=READ_TOKEN).body["counts"]
    assert (counts["rows"], counts["rows_kept"]) == (4, 3)
    assert [rule.get("violations") for rule in counts["rules"]] == [1, 2, 1, 1, None, None]


def test_a_download_only_reads_and_is_never_short_unseen(mlv, serve):
    mlv.sql(SHOP)
    server = serve("--max-rows", "10")
    query = """SELECT '=1+1' AS `=a`, '', NULL AS n, -1 AS m, ' @x,"' AS t"""
    exact = server.request("POST", "downloads", {"sql": query, "for_spreadsheet": False}, status=200).body
    assert exact == '=a,"",n,m,t\r\n=1+1,"",,-1," @x,"""\r\n'
    assert (
        server.request("POST", "downloads", {"sql": query}).body
        == '\ufeff\'=a,"",n,m,t\r\n\'=1+1,"",,-1,"\' @x,"""\r\n'
    )
    server.request("POST", "downloads", {"sql": "DELETE FROM bronze.orders"}, status=403)
    late = "SELECT repeat('x', 500), assert_true(id < 30000) FROM range(40000)"
    with pytest.raises((http.client.IncompleteRead, AssertionError)):
        server.request("POST", "downloads", {"sql": late}, status=200)


def test_a_retry_repeats_a_rebuild_and_refuses_a_definition(mlv, serve):
    mlv.sql(f"{SHOP}; {GATE}")
    server = serve()
    cancelled = server.start_run(mode="full")
    server.wait_at_gate()
    server.request("POST", f"runs/{cancelled}/cancel", status=202)
    assert server.finish(cancelled)["status"] == "Cancelled"
    server.open_gate()
    retried = server.finish(server.request("POST", f"runs/{cancelled}/retry", status=202).body["run_id"])
    assert {step["policy"] for step in retried["views"] if step["kind"] == "view"} == {"FullRefresh"}

    server.sql("CREATE OR REPLACE MATERIALIZED LAKE VIEW gold.revenue (CHECK (n < 0)) AS SELECT 1 AS n", status=400)
    (failed,) = server.get("runs?status=Failed")["runs"]
    assert "defines a view" in server.refusal(409, "POST", f"runs/{failed['run_id']}/retry")["message"]
    assert server.nodes()["gold.revenue"]["last_status"] == "Completed"


def test_a_new_schedule_whose_start_is_past_is_said_to_fire_at_once(serve):
    server = serve()
    timing = {"trigger": {"type": "interval", "seconds": 86400 * 1000}, "start": "2020-01-01T00:00:00Z"}
    before = server.get("lineage")["time"]
    first, second, *_ = server.request("POST", "timetable", timing, status=200).body["times"]
    assert first[:19] <= server.get("lineage")["time"][:19] and second > before
