"""What OneLake is known or feared to do, played by a proxy in front of Azurite; and `mlv doctor`."""

import re

import pytest
from cloud_lakes import CloudMlv
from cloud_servers import Azurite
from faulty_proxy import Proxy, answer, forward, strip_conditions

VIEWS = """CREATE TABLE t AS SELECT 1 AS n; CREATE MATERIALIZED LAKE VIEW v AS SELECT n FROM t;
CREATE MATERIALIZED LAKE VIEW w AS SELECT sum(n) AS total FROM v"""


def as_onelake(exchange):
    """It lists only whole folders, spells names as they are stored, and guards its virtual folder."""
    if exchange.method != "GET" and exchange.method != "HEAD" and "/metadata/" in exchange.path:
        return answer(403)
    if not exchange.is_listing:
        return forward

    def respell(handler, exchange):
        status, headers, body = handler.ask_server(exchange)
        if not exchange.query.get("prefix", "/").endswith("/"):
            body = re.sub(rb"<Blobs>.*</Blobs>", b"<Blobs/>", body, flags=re.DOTALL)
        handler.reply(status, headers, body.replace(b"<Name>sales.lakehouse", b"<Name>Sales.Lakehouse"))

    return respell


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Azurite(tmp_path_factory.mktemp("onelake"), account="onelake") as azurite:
        yield azurite


@pytest.fixture
def lakehouse(server, tmp_path):
    with Proxy(server) as proxy:
        proxy.choose = as_onelake
        mlv = CloudMlv(server, tmp_path, proxy)
        mlv.lake = f"abfss://{mlv.bucket}@onelake.dfs.fabric.microsoft.com/sales.lakehouse"
        mlv.variables["AZURE_STORAGE_SAS_TOKEN"] = server.shared_access_signature("rwdlac")
        yield mlv


def keys_in(mlv, folder):
    prefix = f"sales.lakehouse/{folder}/"
    return {key.removeprefix(prefix) for key in mlv.cloud.sizes(mlv.bucket, prefix)}


def test_views_are_kept_without_partial_listings_and_the_virtual_folder_is_left_alone(lakehouse):
    lakehouse.sql(VIEWS)
    lakehouse.cloud.put(lakehouse.bucket, "sales.lakehouse/Tables/dbo/v/metadata/1.metadata.json", b"{}")
    lakehouse.sql("INSERT INTO t VALUES (2); DELETE FROM t WHERE n = 1")
    lakehouse.refresh("--incremental")
    assert lakehouse.rows("SELECT * FROM Sales.dbo.W") == [[2]]
    assert [lakehouse.json("explain", view)["layout"] for view in "vw"] == ["plain", "directLake"]
    lakehouse.sql("SET spark.databricks.delta.retentionDurationCheck.enabled = false; VACUUM v RETAIN 0 HOURS")
    lakehouse.sql("ALTER MATERIALIZED LAKE VIEW v RENAME TO u; CREATE TABLE v AS SELECT 5 AS n; DROP TABLE v")
    assert keys_in(lakehouse, "Tables/dbo/v") == {"metadata/1.metadata.json"}
    assert not [key for key in keys_in(lakehouse, "Tables/dbo/u") if "metadata" in key]
    assert not [exchange for exchange in lakehouse.proxy.take() if exchange.status == 403]


def test_a_lakehouse_without_schemas_gets_its_tables_where_fabric_shows_them(lakehouse):
    marker = lakehouse.cloud.headers_of_put | {"x-ms-meta-hdi_isfolder": "true"}
    lakehouse.cloud.expect("PUT", lakehouse.cloud.path_of(lakehouse.bucket, "sales.lakehouse/Tables"), b"", marker)
    lakehouse.sql(VIEWS + "; INSERT INTO sales.t VALUES (2)")
    lakehouse.refresh("--incremental")
    assert lakehouse.rows("SELECT * FROM w") == [[3]]
    assert {key.split("/")[0] for key in keys_in(lakehouse, "Tables")} == {
        "t",
        "v",
        "w",
        "sys_dq_metrics",
        "sys_runs",
    }


def test_the_doctor_passes_a_sound_store_and_leaves_nothing(lakehouse, mlv):
    for lake in (lakehouse, mlv):
        assert {finding["result"] for finding in lake.records("doctor")} == {"ok"}
    assert not keys_in(lakehouse, "Files") and not mlv.lake.exists()


def test_the_doctor_names_what_a_store_gets_wrong_and_no_secret(lakehouse):
    def forgets_new_files(exchange):
        return (
            answer(200, body=b'<EnumerationResults ContainerName="x"><Blobs/></EnumerationResults>')
            if exchange.is_listing
            else forward
        )

    for fault, cause in [
        (lambda _: strip_conditions, "condition"),
        (forgets_new_files, "listing"),
        (lambda exchange: answer(403) if exchange.method == "PUT" else forward, "403"),
    ]:
        lakehouse.proxy.choose = fault
        done = lakehouse.run("doctor", status=1)
        assert re.search(f"FAILED .*{cause}", done.stdout) and "is not safe" in done.stderr
        assert "sig=" not in done.stdout + done.stderr
    lakehouse.proxy.choose = lambda _: answer(403)
    assert "access is denied" in lakehouse.run("doctor", status=1).stderr
