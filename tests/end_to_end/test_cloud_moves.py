"""Renames and drops in a cloud: interrupted copies, late requests, and OneLake's shortcuts."""

import threading
from pathlib import Path

import pytest
from cloud_lakes import CloudMlv
from cloud_servers import CloudServer
from delta_tables import NO_RETENTION_CHECK, assert_rows
from faulty_proxy import Exchange, Handler, Proxy, answer, first, forward

TABLE = "CREATE TABLE t AS SELECT 1 AS n; INSERT INTO t VALUES (2);"


def is_copy_of_data(exchange: Exchange) -> bool:
    return exchange.method == "PUT" and "/u/part-" in exchange.path


def test_an_empty_copy_is_made_again_when_a_rename_is_finished(proxied: CloudMlv) -> None:
    def leave_empty_file(handler: Handler, exchange: Exchange) -> None:
        proxied.put(exchange.path.split("/lake/")[1], b"")
        answer(403)(handler, exchange)

    proxied.sql(TABLE)
    proxied.proxy.choose = first(10**6, is_copy_of_data, leave_empty_file)
    assert "finishes this statement" in proxied.sql("ALTER TABLE t RENAME TO u", status=1).stderr
    assert set(proxied.sizes("dbo.u").values()) == {0}
    proxied.proxy.heal()
    proxied.sql("INSERT INTO u VALUES (3)")
    assert_rows(proxied, "dbo.u", [[1], [2], [3]])
    assert proxied.sizes("dbo.t") == {}


def test_a_drop_without_rights_does_not_stop_other_writers(proxied: CloudMlv) -> None:
    proxied.sql(TABLE)
    proxied.proxy.choose = first(10**6, lambda sent: sent.method != "GET" and "/t/" in sent.path, answer(403))
    for statement in ("DROP TABLE t", "DROP TABLE t PURGE"):
        assert "denied" in proxied.sql(statement, status=1).stderr
        proxied.sql("CREATE OR REPLACE TABLE other (n INT)")
    assert_rows(proxied, "dbo.t", [[1], [2]])


def test_a_pending_copy_is_waited_for(azurite: CloudServer, tmp_path: Path) -> None:
    def answer_pending(handler: Handler, exchange: Exchange) -> None:
        status, headers, body = handler.ask_server(exchange)
        handler.reply(status, headers | {"x-ms-copy-status": "pending"}, body)

    with Proxy(azurite) as proxy:
        mlv = CloudMlv(azurite, tmp_path, proxy)
        mlv.sql(TABLE)
        proxy.choose = first(10**6, is_copy_of_data, answer_pending)
        mlv.sql("ALTER TABLE t RENAME TO u")
        assert ["x-ms-copy-source" in sent.headers for sent in proxy.take() if is_copy_of_data(sent)] == [True] * 2
        assert_rows(mlv, "dbo.u", [[1], [2]])


def test_the_notice_of_a_lost_machine_keeps_only_the_log(remote: CloudMlv) -> None:
    notice = "_notice.commit.2.0123456789abcdef-1.id"
    remote.sql(TABLE)
    remote.put(f"Tables/dbo/t/{notice}", b"")
    remote.sql("DROP TABLE t")
    assert {name.split("/")[0] for name in remote.sizes("dbo.t")} == {"_delta_log", notice}
    assert notice in remote.sql("UNDROP TABLE t", status=1).stderr

    remote.sql("CREATE TABLE t AS SELECT 'new' AS s")
    assert_rows(remote, "dbo.t", [["new"]])
    assert len(remote.rows("DESCRIBE HISTORY t")) == 1
    assert "was dropped" in remote.sql("RESTORE t VERSION AS OF 1", status=1).stderr

    remote.cloud.delete(remote.bucket, f"lake/Tables/dbo/t/{notice}")
    remote.sql("DROP TABLE t PURGE; UNDROP TABLE t")
    assert_rows(remote, "dbo.t", [[1], [2]])


def test_a_commit_that_arrives_after_its_writer_has_ended_changes_nothing(proxied: CloudMlv, long: bool) -> None:
    if not long:
        pytest.skip("waits for the client's time limit; needs --long")
    released, arrived = threading.Event(), threading.Event()

    def arrive_late(handler: Handler, exchange: Exchange) -> None:
        released.wait()
        handler.ask_server(exchange)
        arrived.set()

    proxied.sql(TABLE)
    proxied.proxy.choose = first(1, lambda exchange: exchange.is_commit, arrive_late)
    try:
        proxied.sql("INSERT INTO t VALUES (3); ALTER TABLE t RENAME TO u")
        proxied.sql("CREATE TABLE t AS SELECT 10 AS n; INSERT INTO t VALUES (11)")
    finally:
        released.set()
    arrived.wait()
    assert_rows(proxied, "dbo.u", [[1], [2], [3]])
    assert_rows(proxied, "dbo.t", [[10], [11]])


@pytest.mark.parametrize("shortcut", ["Tables/prod", "Tables/prod/t"])
def test_nothing_is_deleted_through_a_shortcut(azurite: CloudServer, tmp_path: Path, shortcut: str) -> None:
    """OneLake shows a shortcut as a folder with the target's files, and tells it apart only by one header."""
    mark = answer(200, {"x-ms-resource-type": "directory", "x-ms-onelake-shortcut-path": "true"})
    with Proxy(azurite) as proxy:
        mlv = CloudMlv(azurite, tmp_path, proxy)
        mlv.sql("""CREATE SCHEMA prod; CREATE TABLE own (n INT); CREATE TABLE prod.t AS SELECT 1 AS n;
            INSERT OVERWRITE prod.t VALUES (2)""")
        proxy.choose = lambda sent: mark if sent.method == "HEAD" and sent.path.endswith(shortcut) else forward
        before = mlv.sizes("prod.t")
        for statement in [
            "DROP TABLE prod.t",
            "DROP TABLE prod.t PURGE",
            "DROP SCHEMA prod CASCADE",
            "ALTER TABLE prod.t RENAME TO dbo.t",
            f"{NO_RETENTION_CHECK}; VACUUM prod.t RETAIN 0 HOURS",
        ]:
            assert f"{shortcut} is a OneLake shortcut" in mlv.sql(statement, status=1).stderr
        assert mlv.sizes("prod.t") == before

        mlv.sql("""ALTER TABLE prod.t SET TBLPROPERTIES (delta.checkpointInterval = 1,
            delta.logRetentionDuration = '0 days'); INSERT INTO prod.t VALUES (3); DROP TABLE own""")
        assert mlv.sizes("prod.t").keys() > before.keys()
