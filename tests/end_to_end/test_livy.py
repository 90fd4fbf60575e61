"""Livy's sessions and statements, in the plain form and in Fabric's. test_dbt_adapters.py has a real client."""

import pytest
from serving import ENDLESS, READ_TOKEN, SHOP, TOKEN, wait_for

FABRIC = "/v1/workspaces/w/lakehouses/l/livyapi/versions/2023-12-01"


class Session:
    def __init__(self, server, base="/sessions", token=TOKEN, **body):
        self.server, self.token = server, token
        opened = server.request("POST", base, body, token=token).body
        self.path = f"{base}/{opened['id']}"
        self.statements = self.path + (f"/repls/{opened['replId']}" if "replId" in opened else "") + "/statements"

    def start(self, code):
        reply = self.server.request("POST", self.statements, {"code": code, "kind": "sql"}, token=self.token)
        return f"{self.statements}/{reply.body['id']}"

    def finish(self, path):
        wait_for(lambda: self.server.get(path, token=self.token)["output"])
        return self.server.get(path, token=self.token)

    def run(self, code):
        output = self.finish(self.start(code))["output"]
        return output["data"]["application/json"] if output["status"] == "ok" else output


@pytest.mark.parametrize("base", ["/sessions", FABRIC + "/sessions", FABRIC + "/highConcurrencySessions"])
def test_statements_run_in_order_in_their_session(mlv, serve, base):
    mlv.sql(SHOP)
    server = serve()
    session = Session(server, base, conf={"spark.sql.session.timeZone": "Asia/Tokyo", "spark.executor.cores": 4})
    assert server.get(session.path)["state"].lower() == "idle"
    session.start("USE bronze")
    session.start("INSERT INTO orders VALUES (4, 40)")
    assert session.run("SELECT sum(total), hour(timestamp_seconds(0)) FROM orders")["data"] == [[70, 9]]
    assert session.run("SELECT * FROM missing")["evalue"].startswith("[TABLE_OR_VIEW_NOT_FOUND]")
    assert server.get(session.statements)["total_statements"] == 4
    assert Session(server, base, READ_TOKEN).run("DROP TABLE bronze.orders")["ename"] == "MLV_NOT_ALLOWED"
    server.request("GET", session.path, status=404, token=READ_TOKEN)
    server.request("POST", session.statements, {"code": "1 + 1", "kind": "pyspark"}, status=400)
    server.request("DELETE", session.path, status=200)
    server.request("GET", session.path, status=404)


def test_values_are_json(serve):
    result = Session(serve()).run("""SELECT 1234567890123456789L AS a, 1.50 AS b, double('nan') AS c, X'00ff' AS d,
        TIMESTAMP'2020-01-02 03:04:05.5' AS e, DATE'2020-01-02' AS f,
        map(1, named_struct('x', array('"', NULL))) AS g""")
    assert result["data"] == [
        [1234567890123456789, 1.5, "NaN", "AP8=", "2020-01-02T03:04:05.5Z", "2020-01-02", {"1": {"x": ['"', None]}}]
    ]
    assert [field["type"] for field in result["schema"]["fields"][:2]] == ["long", "decimal(3,2)"]


def test_a_result_is_whole_or_an_error_and_a_statement_can_be_cancelled(serve):
    server = serve("--max-rows", "10", "--max-result", "200KB", "--statement-timeout", "3")
    session = Session(server)
    assert len(session.run("SELECT * FROM range(15000)")["data"]) == 15000
    for rows in (30000, 10**12):
        assert session.run(f"SELECT * FROM range({rows})")["ename"] == "MLV_LIMIT_EXCEEDED"
    endless = session.start(ENDLESS)
    assert server.get(session.path + "/state")["state"] == "busy"
    server.request("POST", endless + "/cancel", status=200)
    assert session.finish(endless)["state"] == "cancelled"
    assert session.run(ENDLESS)["ename"] == "MLV_QUERY_TIMEOUT"
