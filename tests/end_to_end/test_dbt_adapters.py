"""Stock dbt-spark and dbt-fabricspark run a project on the server. `./dev suite dbt` installs them."""

import json
import os
import select
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from program import TIMEOUT_SECONDS, Mlv, environment, run_program
from serving import TOKEN, make_certificate

pytestmark = pytest.mark.skipif("DBT" not in os.environ, reason="needs dbt; ./dev suite dbt runs this")

# dbt-fabricspark sends its token only to hosts with such a name.
FABRIC_HOST = "lake.fabric.microsoft.com"
ID = "00000000-0000-0000-0000-000000000001"


class Tunnel(socketserver.BaseRequestHandler):
    """An HTTPS proxy that leads to the server on loopback, whatever host it is asked for."""

    def handle(self):
        self.request.recv(65536)
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as server, suppress(ConnectionError):
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while data := (source := select.select([self.request, server], [], [])[0][0]).recv(65536):
                (server if source is self.request else self.request).sendall(data)


def output_of(target, server):
    if target == "thrift":
        return {"type": "spark", "method": "thrift", "host": "127.0.0.1", "port": server.sql_port, "auth": "CUSTOM"} | {
            "user": "dbt",
            "password": TOKEN,
        }
    livy = {"type": "fabricspark", "method": "livy", "spark_config": {"name": "dbt"}, "lakehouse": "lake"}
    if target == "livy":
        return livy | {"livy_mode": "local", "livy_url": f"http://dbt:{TOKEN}@127.0.0.1:{server.port}"}
    return livy | {
        "endpoint": f"https://{FABRIC_HOST}/v1",
        "workspaceid": ID,
        "lakehouseid": ID,
        "authentication": "int_tests",
        "accessToken": TOKEN,
        "high_concurrency": target == "fabric_concurrent",
        # With one session for all threads, `docs generate` would otherwise go on using it after it has deleted it.
        "reuse_session": target == "fabric",
    }


@pytest.fixture
def dbt(request, mlv, serve, tmp_path):
    """Runs a command of dbt in a copy of the project."""
    target, project = request.param, shutil.copytree(Path(__file__).parent / "dbt_library", tmp_path / "library")
    certificate, options = make_certificate(tmp_path, FABRIC_HOST)
    server = serve("--sql-port", "0", *(options if target.startswith("fabric") else []))
    outputs = {target: output_of(target, server) | {"schema": "gold", "threads": 2}}
    (project / "profiles.yml").write_text(json.dumps({"library": {"target": target, "outputs": outputs}}))
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.target_port, proxy.daemon_threads = server.port, True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        variables = {"HTTPS_PROXY": f"http://127.0.0.1:{proxy.server_address[1]}", "REQUESTS_CA_BUNDLE": certificate}

        def run(*arguments, succeeds=True):
            done = subprocess.run(
                [os.environ["DBT"], "--no-use-colors", "--no-version-check", *arguments],
                cwd=project,
                env=environment(HOME=tmp_path, DO_NOT_TRACK=1, **variables),
                capture_output=True,
                text=True,
                timeout=TIMEOUT_SECONDS,
            )
            assert (done.returncode == 0) == succeeds, done.stdout[-1500:] + done.stderr[-1500:]
            return done.stdout

        run.project, run.target = project, target
        yield run
        proxy.shutdown()


def policies(mlv, view):
    query = f"SELECT RefreshPolicy FROM sys_dq_metrics WHERE MLVName = '{view}' ORDER BY RefreshTimestamp"
    return [policy for (policy,) in mlv.rows(query)]


@pytest.mark.parametrize("dbt", ["thrift", "livy", "fabric", "fabric_concurrent"], indirect=True)
def test_a_project_is_seeded_run_tested_snapshotted_and_documented(mlv, dbt):
    for command in ("seed", "run", "snapshot"):
        dbt(command)
    assert "PASS=6" in dbt("test")
    assert mlv.rows("SELECT * FROM gold.fees ORDER BY 1") == [["cooking", 1, "0.25"], ["science", 2, "1.50"]]

    mlv.sql("""INSERT INTO gold.loans VALUES (4, 2, DATE'2024-03-01', 2, NULL);
        UPDATE gold.books SET title = 'Bread' WHERE id = 2""")
    for command in (["run"], ["snapshot"], ["docs", "generate"]):
        dbt(*command)
    assert mlv.rows("SELECT * FROM gold.fees ORDER BY 1") == [["cooking", 2, "2.25"], ["science", 2, "1.50"]]
    assert mlv.rows("SELECT * FROM gold.latest_loans ORDER BY 1") == [[1, "2024-02-01"], [2, "2024-03-01"]]
    assert mlv.rows("SELECT count(*), count(dbt_valid_to) FROM gold.book_history") == [[4, 1]]
    assert mlv.rows("SELECT count(*) FROM gold.loan_log") == [[4]]
    for view in ["fees", "months"] + ["large_fees"] * dbt.target.startswith("fabric"):
        assert [policy for policy in policies(mlv, view) if policy != "NoRefresh"] == [
            "FullRefresh",
            "IncrementalRefresh",
        ]
    catalog = json.loads((dbt.project / "target/catalog.json").read_text())["nodes"]
    assert catalog["model.library.titled_loans"]["metadata"]["type"] == "view"
    assert catalog["model.library.fees"]["columns"]["loans"]["type"] == "bigint"
    assert mlv.rows("DESCRIBE gold.months")[0] == ["month", "date", "Its first day."]

    dbt("run", "--select", "fees", "--vars", "{factor: 2}")
    assert mlv.rows("SELECT sum(fees) FROM gold.fees") == [["7.50"]] and policies(mlv, "fees")[-1] == "FullRefresh"
    if dbt.target == "thrift":
        assert "UNRESOLVED_COLUMN" in dbt("run", "--select", "fees", "--vars", "{factor: nothing}", succeeds=False)
        assert mlv.rows("SELECT sum(fees) FROM gold.fees") == [["7.50"]]


@pytest.mark.parametrize("dbt", ["thrift"], indirect=True)
def test_the_setting_comes_and_goes_and_the_project_can_be_imported(mlv, dbt, tmp_path):
    dbt("seed")
    for materialized, views in [("false", []), ("true", [["gold", "fees"], ["gold", "months"]]), ("false", [])]:
        dbt("run", "--vars", f"{{materialized: {materialized}}}")
        assert mlv.rows("SHOW MATERIALIZED LAKE VIEWS IN gold") == views
    dbt("docs", "generate")
    dbt("compile", "--full-refresh")

    project = tmp_path / "imported"
    assert "the exposure front_desk is passed over" in run_program("import", dbt.project, "--into", project).stderr
    run_program("apply", cwd=project)
    assert "1 passed" in run_program("test", "--unit", cwd=project).stderr
    for table in ("books", "loans", "fees", "months", "latest_loans"):
        query = f"SELECT * FROM gold.{table} ORDER BY 1"
        assert Mlv(project / "lake").rows(query) == mlv.rows(query)
