"""The requests that a lake in a cloud makes, and what becomes of it when they fail."""

import threading
from collections import Counter

import pytest
from cloud_lakes import CloudMlv
from cloud_servers import free_port
from delta_tables import assert_rows
from faulty_proxy import PASSING_FAULTS, answer, at_random, drop_reply, first, forward, shorten_pages, strip_conditions

PIPELINE = """
CREATE TABLE t (id BIGINT, touches BIGINT);
CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t;
CREATE MATERIALIZED LAKE VIEW total AS SELECT count(*) AS n, sum(touches) AS touches FROM v;
"""
IMPATIENT = {"MLV_STORAGE_PATIENCE": 1}


def of_table(table):
    return lambda exchange: exchange.is_commit and f"/{table}/" in exchange.path


def test_passing_faults_lose_and_double_nothing(proxied, long):
    rounds = 25 if long else 3
    proxied.proxy.choose = at_random(0.2, seed=1)
    proxied.sql(PIPELINE)
    for n in range(rounds):
        proxied.sql(f"INSERT INTO t VALUES ({n}, 0); UPDATE t SET touches = touches + 1")
        assert {view["policy"] for view in proxied.refresh("--incremental").values()} == {"IncrementalRefresh"}
    proxied.sql("ALTER MATERIALIZED LAKE VIEW total RENAME TO sums")

    assert {exchange.fault for exchange in proxied.proxy.take()} == {forward, *PASSING_FAULTS}
    assert_rows(proxied, "dbo.v", [[n, rounds - n] for n in range(rounds)])
    assert_rows(proxied, "dbo.sums", [[rounds, rounds * (rounds + 1) // 2]])
    assert proxied.delta_table("dbo.t").version() == 2 * rounds
    assert proxied.rows("SELECT count(*) FROM sys_dq_metrics") == [[2 * (rounds + 1)]]


def test_each_fault_of_a_commit_leaves_one_commit(proxied):
    proxied.sql("CREATE TABLE t (n INT)")
    for n, fault in enumerate(PASSING_FAULTS):
        proxied.proxy.choose = first(1, of_table("t"), fault)
        proxied.proxy.take()
        proxied.sql(f"INSERT INTO t VALUES ({n})")
        assert fault in {exchange.fault for exchange in proxied.proxy.take()}
    assert_rows(proxied, "dbo.t", [[n] for n in range(len(PASSING_FAULTS))])


def test_a_commit_whose_outcome_is_unknown_says_so_and_keeps_its_files(proxied):
    def go_silent_at_the_commit(exchange):
        if not of_table("t")(exchange):
            return forward
        proxied.proxy.choose = lambda _: answer(503)
        return drop_reply

    proxied.sql("CREATE TABLE t (n INT)")
    proxied.proxy.choose = go_silent_at_the_commit
    assert "The commit may have been written" in proxied.sql("INSERT INTO t VALUES (1)", env=IMPATIENT, status=1).stderr
    proxied.proxy.heal()
    assert_rows(proxied, "dbo.t", [[1]])


def test_a_lasting_fault_names_the_file_and_the_next_refresh_is_right(proxied):
    proxied.sql(PIPELINE + "INSERT INTO t VALUES (1, 5)")
    for status, cause in [(503, "busy"), (403, "denied"), (404, "404")]:
        proxied.proxy.choose = first(10**6, lambda exchange: "/t/part-" in exchange.path, answer(status))
        message = proxied.run("refresh", env=IMPATIENT, status=1).stderr
        assert f"{proxied.folder('dbo.t')}/part-" in message
        assert cause in message
    proxied.proxy.heal()
    proxied.refresh("--incremental")
    assert_rows(proxied, "dbo.total", [[1, 5]])


@pytest.mark.parametrize("body", [b"", b"<html><body>Sign in to use this network.</body></html>"])
def test_another_kind_of_server_is_not_taken_for_an_empty_lake(proxied, body):
    proxied.proxy.choose = lambda _: answer(200, body=body)
    assert "MLV_STORAGE_ERROR" in proxied.sql("CREATE TABLE t (n INT)", env=IMPATIENT, status=1).stderr
    assert {exchange.method for exchange in proxied.proxy.take()} == {"GET"}


def test_a_missing_bucket_and_a_closed_port_are_named(remote):
    absent = CloudMlv(remote.cloud, remote.local, bucket="absent")
    assert "does not exist" in absent.sql("CREATE TABLE t (n INT)", status=1).stderr
    message = remote.run("ls", env=remote.cloud.variables(free_port()) | IMPATIENT, status=1).stderr
    assert "no answer from the store" in message
    assert remote.lake in message


def test_a_store_that_ignores_conditions_is_only_read(proxied):
    proxied.sql(PIPELINE + "INSERT INTO t VALUES (1, 5)")
    before = proxied.sizes()
    proxied.proxy.choose = lambda _: strip_conditions
    for arguments in (["sql", "INSERT INTO t VALUES (2, 5)"], ["refresh"], ["sql", "DROP TABLE t"]):
        assert "ignores conditional writes" in proxied.run(*arguments, status=1).stderr
    assert proxied.rows("SELECT * FROM t") == [[1, 5]]
    assert proxied.sizes() == before


def test_listings_come_in_pages(proxied):
    proxied.proxy.choose = shorten_pages(2)
    names = ["a", "a-b", "a0", "a_b", "ab"]
    proxied.sql("".join(f"CREATE TABLE `{name}` (n INT);" for name in names))
    proxied.sql("".join(f"INSERT INTO a VALUES ({n});" for n in range(12)))
    assert sorted(row[1] for row in proxied.rows("SHOW TABLES")) == names
    assert_rows(proxied, "dbo.a", [[n] for n in range(12)])
    assert any({"marker", "continuation-token"} & exchange.query.keys() for exchange in proxied.proxy.take())
    proxied.sql("DROP TABLE a")
    assert proxied.sizes("dbo.a") == {}


def test_a_large_file_goes_up_in_parts_and_is_read_in_ranges(proxied, report):
    def is_part(exchange):
        return exchange.method == "PUT" and bool({"partNumber", "blockid"} & exchange.query.keys())

    def is_finish(exchange):
        return exchange.query.get("comp") == "blocklist" or (exchange.method == "POST" and "uploadId" in exchange.query)

    spoil_part, spoil_finish = first(1, is_part, drop_reply), first(1, is_finish, drop_reply)
    proxied.proxy.choose = lambda exchange: spoil_part(exchange) if is_part(exchange) else spoil_finish(exchange)
    columns = ", ".join(f"xxhash64(id, {n}) AS c{n}" for n in range(4))
    proxied.sql(f"CREATE TABLE t AS SELECT id, {columns} FROM range(1500000)")
    size = max(proxied.sizes("dbo.t").values())
    exchanges = proxied.proxy.take()
    assert sum(map(is_part, exchanges)) > size / 2**24 > 2
    assert sum(exchange.fault is drop_reply for exchange in exchanges) == 2

    rows = proxied.rows("SELECT c1 = xxhash64(id, 1) FROM t WHERE id = 700000")
    read = sum(exchange.reply_size for exchange in proxied.proxy.take())
    report(f"{proxied.cloud.name}: one row read {read / 1e6:.1f} MB of a file of {size / 1e6:.1f} MB")
    assert (rows, read < size / 20) == ([[True]], True)
    assert proxied.read_with_delta_rs("dbo.t")["id"].sort().to_pylist() == list(range(1500000))


def test_small_files_are_fetched_side_by_side_and_only_once(proxied):
    def is_data(exchange):
        return "/t/" in exchange.path and exchange.path.endswith(".parquet")

    def wait_for_others(handler, exchange):
        together.wait()
        forward(handler, exchange)

    proxied.sql("CREATE TABLE t PARTITIONED BY (p) AS SELECT id AS p, id AS n FROM range(8)")
    together = threading.Barrier(8, timeout=60)
    proxied.proxy.choose = first(8, lambda exchange: exchange.method == "GET" and is_data(exchange), wait_for_others)
    total = ("sql", "--threads", "1", "SELECT sum(n) FROM t")
    assert (proxied.json(*total)["rows"], together.broken) == ([[28]], False)

    proxied.proxy.take()
    assert proxied.json(*total)["rows"] == [[28]]
    assert not any(map(is_data, proxied.proxy.take()))

    copies = [file for file in (proxied.local / "cache").rglob("*") if file.is_file() and b"PAR1" in file.read_bytes()]
    copies = [file for file in copies if "indexes" in str(file)]
    copies[0].write_bytes(copies[0].read_bytes().replace(b"\0", b"\1", 1))
    copies[1].write_bytes(b"")
    assert proxied.json(*total)["rows"] == [[28]]
    assert sum(map(is_data, proxied.proxy.take())) == 2
    proxied.sql("DROP TABLE t PURGE")
    assert not any(file.exists() for file in copies)


def test_files_go_up_while_later_ones_are_written_and_go_again_if_the_write_fails(proxied):
    def write(last, status):
        value = f"CASE WHEN id = {last} THEN raise_error('the last row') ELSE xxhash64(id) END"
        proxied.run("--threads", "1", "sql", f"INSERT INTO t SELECT {value} FROM range(3000000)", status=status)
        return [asked for asked in proxied.proxy.take() if asked.method == "PUT" and "/t/part-" in asked.path]

    proxied.sql("CREATE TABLE t (n BIGINT) TBLPROPERTIES (delta.targetFileSize = 1048576)")
    assert write(last=2999999, status=1)
    assert [path for path in proxied.sizes("dbo.t") if path.startswith("part-")] == []
    uploads = write(last=-1, status=0)
    assert len(uploads) == len(proxied.delta_table("dbo.t").file_uris()) > 1
    assert proxied.read_with_delta_rs("dbo.t").num_rows == 3000000


def test_a_refresh_with_nothing_to_do_asks_once_for_each_table(proxied, report):
    def count_requests(views):
        direct.sql("".join(f"CREATE MATERIALIZED LAKE VIEW gold.v{n} AS SELECT * FROM t;" for n in views))
        proxied.refresh()
        proxied.proxy.take()
        assert {view["policy"] for view in proxied.refresh().values()} == {"NoRefresh"}
        # MinIO may break the connection after it refuses a condition, and the next request is then sent twice.
        targets = [exchange.target for exchange in proxied.proxy.take() if exchange.status]
        # Every second, a run reports its progress and looks for a request to stop.
        return Counter("sys_" in target for target in targets if ".progress" not in target and ".cancel" not in target)

    direct = CloudMlv(proxied.cloud, proxied.local, bucket=proxied.bucket)
    direct.sql("CREATE SCHEMA gold; CREATE TABLE t AS SELECT 1 AS n")
    few, many = count_requests(range(5)), count_requests(range(5, 25))
    report(
        f"{proxied.cloud.name}: apart from progress, 5 views take {few.total()} requests, and 25 take {many.total()}"
    )
    # The ledger's share depends on how near it is to a checkpoint.
    assert many[False] - few[False] == 20
    # Eight are for the notices of the ledger's two commits.
    assert many.total() <= 25 + 64
