"""beeline with Hive's JDBC driver, and Spark's own Thrift server beside ours. Both come with PySpark."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from hive_clients import TYPED_VALUES, read_typed_values
from program import TIMEOUT_SECONDS
from pyhive import hive
from serving import SHOP, TOKEN, make_certificate

from bench.peers.spark_thrift import spark_thrift_server

pytestmark = pytest.mark.spark


def beeline(folder, url, *lines, password=TOKEN):
    python = Path(os.environ["MLV_SPARK_PYTHON"])
    (folder / "script.sql").write_text("\n".join(lines) + "\n")
    command = [python.with_name("beeline"), "-u", f"jdbc:hive2://127.0.0.1:{url}", "-n", "anyone", "-p", password]
    return subprocess.run(
        [*command, "--outputformat=csv2", "--silent=true", "--force=true", "-f", folder / "script.sql"],
        env=os.environ | {"PYSPARK_PYTHON": str(python), "HOME": str(folder), "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
    )


@pytest.mark.parametrize("has_tls", [False, True])
@pytest.mark.parametrize("transport", ["binary", "http"])
def test_beeline_queries_writes_and_browses(mlv, serve, tmp_path, transport, has_tls):
    mlv.sql(SHOP)
    certificate, options = make_certificate(tmp_path)
    server = serve("--sql-port", "0", *(options if has_tls else []))
    url = (
        f"{server.sql_port}/gold"
        if transport == "binary"
        else f"{server.port}/gold;transportMode=http;httpPath=cliservice"
    )
    if has_tls:
        trust = ["-keystore", tmp_path / "trust", "-storepass", "secret", "-file", certificate, "-noprompt"]
        subprocess.run([f"{os.environ['JAVA_HOME']}/bin/keytool", "-importcert", *trust], check=True)
        url += f";ssl=true;sslTrustStore={tmp_path}/trust;trustStorePassword=secret"
    done = beeline(
        tmp_path,
        url,
        "INSERT INTO bronze.orders VALUES (4, 12);",
        "REFRESH MATERIALIZED LAKE VIEW silver.orders;",
        "SELECT missing FROM revenue;",
        "SELECT sum(total) AS total, revenue FROM silver.orders, revenue GROUP BY ALL;",
        "SELECT * FROM range(2500);",
        "!tables",
        "!columns revenue",
        "!dbinfo",
    )
    for text in [
        "IncrementalRefresh",
        "42,30",
        "\n2499\n",
        "silver,totals,VIEW",
        "gold,revenue,revenue,-5,BIGINT",
        "Spark SQL",
    ]:
        assert text in done.stdout, done.stderr
    assert "[UNRESOLVED_COLUMN" in done.stderr
    assert "LEAKED" not in beeline(tmp_path, url, "SELECT upper('leaked');", password="wrong").stdout


def without_prompts(output):
    """beeline shows "null" for its prompt when it has no terminal."""
    return re.sub(r"^(null *)+", "", output, flags=re.MULTILINE).split()


def test_values_are_those_of_the_thrift_server_of_spark(serve, tmp_path):
    server = serve("--sql-port", "0")
    with spark_thrift_server(tmp_path / "spark") as port:
        assert read_typed_values(hive.connect("127.0.0.1", port)) == TYPED_VALUES
        statements = [f"SELECT {expression} AS v;" for expression, _, _ in TYPED_VALUES]
        theirs, ours = (beeline(tmp_path, each, *statements).stdout for each in (port, server.sql_port))
    assert "1234567890123456789" in theirs and without_prompts(ours) == without_prompts(theirs)
