"""What the server refuses, and what it survives."""

import json
import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest
from serving import ENDLESS, OPERATIONS, READ_TOKEN, ROUTES_OF_SQL, TOKEN, TOKENS, children_of, wait_for

OPEN_ROUTES = {"/health", "/api/v1/openapi.json"}


def test_every_route_checks_its_token(serve):
    server = serve()
    for method, pattern in OPERATIONS:
        if pattern in OPEN_ROUTES:
            continue
        path = re.sub(r"{\w+}", "x", pattern)
        for token in (None, "wrong", TOKEN[:-1], TOKEN + TOKEN):
            challenge = server.request(method, path, status=401, token=token).headers["WWW-Authenticate"]
            assert challenge.split()[0] == ("Basic" if pattern == "/cliservice" else "Bearer")
        if (
            method != "GET"
            and not ROUTES_OF_SQL.search(pattern)
            and pattern not in ("/api/v1/timetable", "/api/v1/drafts")
        ):
            server.request(method, path, status=403, token=READ_TOKEN)
    assert server.get("lake", token=READ_TOKEN)["can_write"] is False


def test_generated_tokens_are_in_the_links_and_no_token_is_in_the_log(serve):
    server = serve(tokens={})
    writes, reads = re.findall(rf"{server.url}/#token=(\w{{48}})\n", server.greeting)
    assert [server.get("lake", token=token)["can_write"] for token in (writes, reads)] == [True, False]
    server.request("GET", f"views/{writes}?token={writes}", status=404, token=reads)
    server.request("POST", f"/{writes}", status=404)
    assert [line["status"] for line in server.log() if line["event"] == "request"] == ["404", "404"]
    assert writes not in server.log_file.read_text()
    assert reads not in server.log_file.read_text()
    assert "token" not in serve().greeting.split("console:")[1]


def test_tokens_do_not_reach_children(serve):
    server = serve()
    with closing(server.connect()) as connection:
        connection.request("POST", "/api/v1/sql", json.dumps({"sql": ENDLESS}), {"Authorization": f"Bearer {TOKEN}"})
        (child,) = wait_for(lambda: children_of(server))
        wait_for(lambda: "worker" in Path(f"/proc/{child}/cmdline").read_text())
        variables = Path(f"/proc/{child}/environ").read_text()
    assert "PATH=" in variables
    assert not any(word in variables for word in [*TOKENS, *TOKENS.values()])
    # Nobody waits for that query any more.
    wait_for(lambda: [line for line in server.log() if line.get("code") == "MLV_CANCELLED"])
    assert children_of(server) == []


def test_other_sites_are_refused(serve):
    server = serve("--public-url", "https://Lake.example.test/")
    for host in (f"localhost:{server.port}", "[::1]:9", "lake.example.test"):
        server.get("lake", headers={"Host": host})
    for origin in (server.url, "https://lake.example.test"):
        server.get("lake", headers={"Origin": origin})
    for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test", ""):
        for path in ("lake", "/"):
            assert server.refusal(403, "GET", path, headers={"Host": host})["code"] == "MLV_UNKNOWN_HOST"
    for origin in ("https://other.test", "null", "http://127.0.0.1:1", "http://lake.example.test"):
        for method in ("POST", "OPTIONS"):
            reply = server.request(method, "sql", {"sql": "SELECT 1"}, status=403, headers={"Origin": origin})
            assert reply.body["error"]["code"] == "MLV_FOREIGN_ORIGIN"
            assert "Access-Control-Allow-Origin" not in reply.headers


def test_a_token_that_reads_cannot_write_through_sql(mlv, shop):
    assert shop.sql("SELECT count(*) FROM bronze.orders", token=READ_TOKEN)["results"][0]["rows"] == [[3]]
    for statement in ("DELETE FROM bronze.orders", "REFRESH MATERIALIZED LAKE VIEW gold.revenue", "CREATE SCHEMA s"):
        assert shop.sql(f"SELECT 1; {statement}", status=403, token=READ_TOKEN)["error"]["code"] == "MLV_NOT_ALLOWED"
    assert mlv.rows("SELECT count(*) FROM bronze.orders") == [[3]]


def test_sql_cannot_read_outside_the_lake(tmp_path, serve):
    (tmp_path / "outside.csv").write_text("private\n")
    server = serve()
    for path in (tmp_path / "outside.csv", "Files/../../outside.csv"):
        sql = f"CREATE MATERIALIZED LAKE VIEW v USING OneLake_Files OPTIONS ('format' = 'csv', 'path' = '{path}')"
        assert server.request("POST", "sql", {"sql": sql}).status in (400, 403)
        files = f"read_files('{path}', format => 'csv')"
        for sql in [
            f"SELECT * FROM {files}",
            f"SELECT * FROM csv.`{path}`",
            f"CREATE VIEW v AS SELECT * FROM {files}",
            f"CREATE MATERIALIZED VIEW v AS SELECT (SELECT count(*) FROM {files}) AS n",
            f"CREATE STREAMING TABLE v AS SELECT * FROM STREAM {files}",
            f"CREATE TEMPORARY VIEW t AS SELECT * FROM {files}; CREATE LIVE TABLE v AS SELECT * FROM t",
            f"CREATE MATERIALIZED VIEW v (CONSTRAINT c CHECK (EXISTS (SELECT * FROM {files}))) AS SELECT 1 AS n",
        ]:
            assert server.request("POST", "sql", {"sql": sql}).status in (400, 403), sql
    assert server.nodes() == {}
    assert server.refusal(400, "GET", "views/a%2Fb/rows")["code"] == "INVALID_SCHEMA_OR_RELATION_NAME"


def test_wrong_requests_are_refused_by_name(serve):
    server = serve("--max-body", "50KB")
    for body, words in [
        (b"{", "not JSON"),
        (b"[]", "object"),
        (b'{"sql": "\xff"}', "not JSON"),
        (b'{"sql":' + b"[" * 40_000, "nested too deeply"),
        ({}, "`sql` is required"),
        ({"sql": 1}, "`sql` must be text"),
        ({"sql": "", "max_rows": -1}, "`max_rows` must be"),
        ({"sql": "", "maxRows": 1}, "no key `maxRows`"),
    ]:
        assert words in server.refusal(400, "POST", "sql", body)["message"]
    assert "50,000" in server.refusal(413, "POST", "sql", {"sql": " " * 60_000})["message"]
    assert "`limit`" in server.refusal(400, "GET", "runs?limit=many")["message"]
    assert server.refusal(404, "GET", "nothing")["code"] == "MLV_ROUTE_NOT_FOUND"
    assert "GET, POST" in server.refusal(405, "DELETE", "runs")["message"]
    server.refusal(404, "GET", "a" * 4000)
    server.refusal(414, "GET", "a" * 5000)


def test_results_are_cut_short_and_later_statements_still_run(serve):
    server = serve("--max-rows", "5", "--max-result", "10KB")
    results = server.sql("SELECT * FROM range(1000000000000); SELECT * FROM range(5)", max_rows=99)["results"]
    assert [(len(result["rows"]), result["truncated"]) for result in results] == [(5, True), (5, False)]
    (result,) = server.sql("SELECT repeat('x', 4000) FROM range(5)")["results"]
    assert (len(result["rows"]), result["truncated"]) == (2, True)


@pytest.mark.parametrize(
    ("options", "sql", "code"),
    [
        (("--query-timeout", "0.5"), ENDLESS, "MLV_QUERY_TIMEOUT"),
        (
            ("--query-memory", "200MB"),
            "SELECT repeat(repeat('x', 1000), 900000 + id) FROM range(9)",
            "MLV_OUT_OF_MEMORY",
        ),
        (("--query-memory", "200MB"), "SELECT size(collect_list(id)) FROM range(1000000000)", "MLV_OUT_OF_MEMORY"),
        ((), "SELECT " + "(" * 100_000 + "1" + ")" * 100_000, "MLV_LIMIT_EXCEEDED"),
    ],
    ids=["endless", "huge value", "huge list", "deep nesting"],
)
def test_a_bad_query_ends_alone(serve, options, sql, code):
    server = serve(*options)
    assert server.sql(sql, status=400)["error"]["code"] == code
    assert server.get("/health") == {"status": "ok"}
    assert children_of(server) == list((server.folder / "spill").iterdir()) == []


def test_too_many_queries_are_told_to_wait_and_a_stop_ends_them_all(serve):
    server = serve("--max-queries", "1", "--threads", "1")
    with ThreadPoolExecutor(55) as pool:
        futures = [pool.submit(server.request, "POST", "sql", {"sql": ENDLESS}) for _ in range(55)]
        try:
            # One query runs and 48 wait, so all have arrived once the other six are refused.
            for refused in islice(as_completed(futures), 6):
                assert (refused.result().status, refused.result().headers["Retry-After"]) == (429, "1")
            assert len(children_of(server)) <= 1
            assert server.get("progress")["runs"] == []
        finally:
            assert server.stop() == 0
    assert [future.result().body["error"]["code"] for future in futures].count("MLV_CANCELLED") == 1


def test_the_console_is_served_with_strict_headers(serve):
    server = serve()
    page = server.request("GET", "/", status=200, token=None)
    assert page.headers.get_content_type() == "text/html"
    assert "default-src 'self';" in page.headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert (page.headers["X-Content-Type-Options"], page.headers["Cache-Control"]) == ("nosniff", "no-cache")
    assert server.get("/views/silver.orders", token=None) == page.body
    script = server.request("GET", re.search(r'src="(/assets/[^"]+\.js)"', page.body)[1], status=200, token=None)
    assert script.headers.get_content_type() == "text/javascript"
    assert "immutable" in script.headers["Cache-Control"]
    server.refusal(404, "GET", "/assets/gone.js")


def test_a_server_that_cannot_start_says_why(mlv, serve):
    assert "in use" in mlv.run("serve", "--port", serve().port, status=1).stderr
    assert "--public-url" in mlv.run("serve", "--port", 0, "--public-url", "lake.example.test", status=2).stderr
    assert "differ" in mlv.run("serve", "--port", 0, status=2, env=dict.fromkeys(TOKENS, "same")).stderr
