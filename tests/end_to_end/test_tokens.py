"""Named tokens, their limits to schemas, and TLS."""

import http.client
import re
import socket
import ssl
from contextlib import closing
from pathlib import Path

import pytest
from hive_clients import connect_impyla, connect_impyla_by_http, connect_pyhive, query
from serving import OPERATIONS, ROUTES_OF_SQL, SHOP, TOKEN, make_certificate


def create(mlv, *arguments):
    return mlv.run("token", "create", *arguments).stdout.strip()


def test_a_token_is_created_used_logged_and_revoked(mlv, serve):
    mlv.sql(SHOP)
    server = serve("--sql-port", "0")
    writer, reader = create(mlv, "night_job", "--write"), create(mlv, "analyst")
    assert [(row["name"], row["may"]) for row in mlv.records("token")] == [("analyst", "read"), ("night_job", "write")]
    assert "already" in mlv.run("token", "create", "analyst", status=2).stderr
    assert "cannot be the name" in mlv.run("token", "create", "../lake", status=2).stderr
    connection = connect_pyhive(server, writer)
    query(connection, "INSERT INTO bronze.orders VALUES (987654, 1)")
    server.request("POST", "runs", {}, status=202, token=writer)
    server.request("POST", "runs", {}, status=403, token=reader)
    server.get("views/gold.revenue/rows", token=reader)
    for forged in (reader[:-1], reader.replace("analyst", "night_job"), "mlv_", "mlv_../../x_1"):
        server.request("GET", "lake", status=401, token=forged)

    mlv.run("token", "revoke", "night_job")
    create(mlv, "night_job", "--write")
    server.request("GET", "lake", status=401, token=writer)
    with pytest.raises(Exception, match="MLV_UNAUTHORIZED"):
        query(connection, "SELECT 1")
    done = {
        (line.get("token"), line.get("statements") or line.get("route"), line.get("objects")) for line in server.log()
    }
    assert done >= {
        ("night_job", "INSERT", "bronze.orders"),
        ("night_job", "/api/v1/runs", None),
        ("analyst", "PREVIEW", "gold.revenue"),
    }
    stored = server.log_file.read_text() + "".join(file.read_text() for file in mlv.lake.glob("Files/_mlv/tokens/*"))
    assert not [secret for secret in (writer[-20:], reader[-20:], "987654") if secret in stored]


@pytest.fixture
def dashboard(mlv, serve):
    mlv.sql(f"""{SHOP}; CREATE VIEW gold.largest AS SELECT max(total) AS total FROM bronze.orders;
        CREATE TABLE bronze.salaries (n INT); CREATE FUNCTION bronze.secret() RETURNS INT RETURN 7""")
    (mlv.lake / "Files/in.csv").write_text("a\n1\n")
    return serve("--sql-port", "0"), create(mlv, "dashboard", "--schema", "gold,dbo")


def test_a_token_that_is_limited_to_schemas_reads_those_alone(mlv, dashboard):
    server, token = dashboard
    connection = connect_pyhive(server, token)
    assert query(connection, "SELECT * FROM gold.revenue, gold.largest") == [(30, 20)]
    assert query(connection, "SHOW SCHEMAS") == [("dbo",), ("gold",)] and query(connection, "SHOW TABLES") == []
    assert query(connection, "SELECT DISTINCT table_schema FROM information_schema.columns") == [("gold",)]
    cursor = connect_impyla(server, token).cursor()
    cursor.get_tables()
    assert [row[2] for row in cursor.fetchall()] == ["largest", "revenue"]
    traced = query(connection, "TRACE gold.revenue WHERE true")
    assert [row[1] for row in traced] == ["rows", "remark"] and "silver" not in str(traced)
    folder = mlv.folder("bronze.orders").relative_to(mlv.lake)
    for statement in [
        "SELECT * FROM bronze.orders",
        "SELECT * FROM lake.BRONZE.orders VERSION AS OF 1",
        "SELECT * FROM bronze.missing",
        "SELECT (SELECT max(id) FROM silver.orders) FROM gold.revenue",
        "SELECT * FROM IDENTIFIER('bronze' || '.orders')",
        "SELECT * FROM table_changes('bronze.orders', 0)",
        "SELECT * FROM sys_dq_metrics",
        "SELECT * FROM dbo.sys_runs",
        "SELECT * FROM rejected_rows(gold.revenue)",
        "SELECT * FROM read_files('Files/in.csv')",
        f"SELECT * FROM parquet.`{folder}`",
        f"SELECT * FROM delta.`{folder}`",
        "CREATE TEMPORARY VIEW t AS SELECT * FROM bronze.orders",
        "CREATE TEMPORARY FUNCTION f() RETURNS INT RETURN (SELECT max(id) FROM bronze.orders)",
        "DECLARE VARIABLE v = (SELECT max(id) FROM bronze.orders)",
        "EXECUTE IMMEDIATE 'SELECT * FROM bronze.orders'",
        "DESCRIBE bronze.orders",
        "DESCRIBE HISTORY bronze.orders",
        "SHOW CREATE TABLE silver.orders",
        "SHOW TBLPROPERTIES silver.orders",
        "SHOW TABLES IN bronze",
        "SHOW TABLES DROPPED",
        "SHOW SCHEDULES",
        "SHOW LAKES",
        "TRACE bronze.orders WHERE true",
        "TRACE gold.revenue WHERE true ROWS OF silver.orders",
        "TRACE gold.revenue WHERE EXISTS (TABLE bronze.orders)",
        "TRACE HISTORY gold.revenue WHERE true",
        "TRACE REJECTED gold.revenue WHERE true",
        "USE bronze",
        "REFRESH MATERIALIZED LAKE VIEW gold.revenue",
    ]:
        error = server.sql(statement, status=None, token=token).get("error", {})
        assert error.get("code") == "MLV_NOT_ALLOWED", (statement, error)
    for statement in (
        "SELECT * FROM gold.salaries",
        "SELECT bronze.secret()",
        "DESCRIBE FUNCTION bronze.secret",
        "SELECT uper('a')",
    ):
        assert "bronze" not in server.sql(statement, status=400, token=token)["error"].get("hint", "")
    assert "bronze" in server.sql("SELECT * FROM gold.salaries", status=400)["error"]["hint"]


def test_such_a_token_has_no_route_but_those_of_sql(dashboard):
    server, token = dashboard
    for method, pattern in OPERATIONS:
        if not ROUTES_OF_SQL.search(pattern) and pattern not in ("/health", "/api/v1/openapi.json", "/api/v1/lake"):
            server.request(method, re.sub(r"{\w+}", "x", pattern), status=403, token=token)


def test_tls_serves_both_ports(mlv, serve, tmp_path):
    certificate, options = make_certificate(tmp_path)
    server = serve("--sql-port", "0", *options)
    assert server.url.startswith("https:")
    for connect in (connect_impyla, connect_impyla_by_http):
        assert query(connect(server, use_ssl=True, ca_cert=str(certificate)), "SELECT 1") == [(1,)]
    context = ssl.create_default_context(cafile=certificate)
    with closing(http.client.HTTPSConnection("localhost", server.port, context=context)) as link:
        link.request("GET", "/api/v1/lake", headers={"Authorization": f"Bearer {TOKEN}", "Host": "lake.example.com"})
        assert link.getresponse().status == 200
    with pytest.raises(Exception):  # noqa: B017
        connect_pyhive(server)
    idle = connect_impyla(server, use_ssl=True, ca_cert=str(certificate))
    assert server.stop() == 0 and server.log()
    idle.close()
    assert "not a certificate" in mlv.run("serve", "--tls-cert", certificate, "--tls-key", certificate, status=2).stderr
    assert "--tls-key" in mlv.run("serve", "--tls-cert", certificate, status=2).stderr


def own_address():
    """One of this machine beside loopback, from the kernel's table of local addresses."""
    addresses = re.findall(r"([\d.]+)\n +/32 host LOCAL", Path("/proc/net/fib_trie").read_text())
    return next((address for address in addresses if not address.startswith("127.")), None)


@pytest.mark.skipif(not own_address(), reason="needs an address beside loopback")
@pytest.mark.parametrize(
    ("options", "status"), [([], 403), (["--behind-proxy"], 200), (["--public-url", "https://lake.example.com"], 200)]
)
def test_without_tls_a_token_from_beyond_loopback_needs_the_word_of_the_operator(serve, options, status):
    server = serve("--sql-port", "0", *options)
    source = (own_address(), 0)
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, source_address=source)) as link:
        link.request("GET", "/api/v1/lake", headers={"Authorization": f"Bearer {TOKEN}"})
        reply = link.getresponse()
        assert reply.status == status and (b"MLV_TLS_REQUIRED" in reply.read()) == (status == 403)
    with socket.create_connection(("127.0.0.1", server.sql_port), source_address=source) as link:
        link.sendall(b"\1\0\0\0\5PLAIN\2\0\0\0" + bytes([len(TOKEN) + 2]) + b"\0\0" + TOKEN.encode())
        assert (b"MLV_TLS_REQUIRED" in link.recv(1000)) == (status == 403)
