"""HiveServer2's protocol, through PyHive, SQLAlchemy and impyla."""

import random
import socket
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime
from decimal import Decimal

import pytest
import sqlalchemy
from hive_clients import (
    CLIENTS,
    TYPED_VALUES,
    connect_impyla,
    connect_pyhive,
    connect_pyhive_by_http,
    query,
    read_typed_values,
)
from pyhive import hive
from serving import ENDLESS, READ_TOKEN, SHOP, TOKEN, wait_for
from TCLIService import TCLIService, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TMemoryBuffer

State = ttypes.TOperationState


@pytest.fixture
def server(mlv, serve):
    mlv.sql(SHOP)
    return serve("--sql-port", "0")


@pytest.mark.parametrize("connect", CLIENTS)
def test_a_client_keeps_a_session_writes_and_hears_of_errors(server, connect):
    with closing(connect(server)) as connection, closing(connection.cursor()) as cursor:
        cursor.execute("USE bronze")
        cursor.execute("SET TIME ZONE 'Asia/Tokyo'")
        cursor.execute("INSERT INTO orders VALUES (4, 40)")
        cursor.execute("CREATE TEMPORARY VIEW large AS SELECT * FROM orders WHERE total > 10")
        with pytest.raises(Exception, match=r"\[TABLE_OR_VIEW_NOT_FOUND\].*line 1, column 15"):
            cursor.execute("SELECT * FROM small")
        cursor.execute("SELECT count(*) AS n, sum(total) * 1.5, timestamp_seconds(0) FROM large;")
        assert cursor.description[0][0] == "n"
        assert cursor.fetchall() == [(2, Decimal("90.0"), datetime(1970, 1, 1, 9))]
        assert query(connection, "SELECT * FROM gold.revenue WHERE false") == []


@pytest.mark.parametrize("connect", CLIENTS)
def test_the_token_is_the_password(server, connect):
    with pytest.raises(Exception):  # noqa: B017
        query(connect(server, "wrong"), "SELECT 1")
    with closing(connect(server, READ_TOKEN)) as connection:
        assert query(connection, "SELECT * FROM gold.revenue") == [(30,)]
        with pytest.raises(Exception, match="MLV_NOT_ALLOWED"):
            query(connection, "DELETE FROM bronze.orders")
    assert "MLV_UNAUTHORIZED" in server.log_file.read_text()


def test_every_type_is_as_spark_sends_it(server):
    assert read_typed_values(connect_pyhive(server)) == TYPED_VALUES
    cursor = connect_impyla(server).cursor()
    cursor.execute("SELECT CAST(1 AS DECIMAL(12, 3)), parse_json('{\"a\": 1}')")
    assert cursor.description[0][4:6] == (12, 3) and cursor.fetchall() == [(Decimal("1.000"), '{"a":1}')]


def test_settings_come_with_the_session_or_with_one_statement(server):
    connection = connect_pyhive(
        server, database="gold", configuration={"set:hiveconf:spark.sql.session.timeZone": "Asia/Tokyo"}
    )
    assert query(connection, "SELECT hour(timestamp_seconds(0)), revenue FROM revenue") == [(9, 30)]
    cursor = connect_impyla(server).cursor()
    for settings, hour in [({"spark.sql.session.timeZone": "Europe/Paris"}, 1), (None, 0)]:
        cursor.execute("SELECT hour(timestamp_seconds(0))", configuration=settings)
        assert cursor.fetchall() == [(hour,)]
    with pytest.raises(hive.OperationalError, match="Nowhere"):
        connect_pyhive(server, configuration={"spark.sql.session.timeZone": "Nowhere"})


def test_sqlalchemy_reflects_tables(server):
    engine = sqlalchemy.create_engine(f"hive://anyone:{TOKEN}@127.0.0.1:{server.sql_port}/silver?auth=CUSTOM")
    inspector = sqlalchemy.inspect(engine)
    assert inspector.get_schema_names() == ["bronze", "dbo", "gold", "silver"]
    assert inspector.has_table("revenue", "gold") and not inspector.has_table("costs", "gold")
    orders = sqlalchemy.Table("orders", sqlalchemy.MetaData(), autoload_with=engine)
    assert [(column.name, str(column.type)) for column in orders.columns] == [("id", "INTEGER"), ("total", "INTEGER")]
    with engine.connect() as connection:
        assert connection.execute(orders.select().where(orders.c.total > 10)).all() == [(2, 20)]


def listed(connection, method, **patterns):
    """The rows of a call for metadata, as dictionaries."""
    cursor = connection.cursor()
    cursor.execute("SELECT 1")
    request = getattr(ttypes, f"T{method}Req")(connection.sessionHandle, **patterns)
    cursor._operationHandle = getattr(connection.client, method)(request).operationHandle
    return [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor.fetchall()]


def test_metadata_calls_take_patterns(mlv, server):
    mlv.sql(
        "CREATE TABLE gold.a_b (n DECIMAL(9, 2) NOT NULL COMMENT 'amount', s STRING); CREATE TABLE gold.axb (n INT)"
    )
    connection = connect_pyhive(server)

    def tables(**patterns):
        return [(row["TABLE_NAME"], row["TABLE_TYPE"]) for row in listed(connection, "GetTables", **patterns)]

    assert [row["TABLE_SCHEM"] for row in listed(connection, "GetSchemas", schemaName="%L%")] == ["gold", "silver"]
    assert tables(schemaName="silver") == [("orders", "TABLE"), ("totals", "VIEW")]
    assert tables(tableTypes=["VIEW"]) == [("totals", "VIEW")]
    assert tables(tableName="a_b") == [("a_b", "TABLE"), ("axb", "TABLE")]
    assert tables(tableName=r"a\_b") == [("a_b", "TABLE")] and tables(tableName="[a]%") == []
    (column,) = listed(connection, "GetColumns", tableName=r"a\_b", columnName="N")
    keys = ["TYPE_NAME", "DATA_TYPE", "COLUMN_SIZE", "DECIMAL_DIGITS", "IS_NULLABLE", "REMARKS", "ORDINAL_POSITION"]
    assert [column[key] for key in keys] == ["DECIMAL(9,2)", 3, 9, 2, "NO", "amount", 1]
    assert [row["FUNCTION_NAME"] for row in listed(connection, "GetFunctions", functionName="upp%")] == ["upper"]
    assert {"TABLE_TYPE": "VIEW"} in listed(connection, "GetTableTypes")
    assert "BIGINT" in [row["TYPE_NAME"] for row in listed(connection, "GetTypeInfo")]
    assert listed(connection, "GetCatalogs") == listed(connection, "GetPrimaryKeys", tableName="a_b") == []


@pytest.mark.parametrize("create", ["CREATE OR REPLACE MATERIALIZED LAKE VIEW", "CREATE OR REPLACE TABLE"])
def test_a_cancelled_statement_is_reported_as_done_exactly_if_it_has_committed(mlv, serve, create):
    mlv.sql(f"CREATE TABLE t AS SELECT id FROM range(50000); {create} v AS SELECT id, -1 AS turn FROM t")
    connection = connect_pyhive(serve("--sql-port", "0"))
    cursor = connection.cursor()
    ends = (State.FINISHED_STATE, State.CANCELED_STATE)
    # Each turn waits longer, until several statements have ended before their cancellation.
    turn = finished = 0
    while finished < 5:
        query(connection, "SELECT 1")
        cursor.execute(f"{create} v AS SELECT id, {turn} AS turn FROM t", async_=True)
        time.sleep(0.002 * 1.15**turn)
        cursor.cancel()
        wait_for(lambda: cursor.poll().operationState in ends)
        has_committed = query(connection, "SELECT max(turn) FROM v") == [(turn,)]
        assert (cursor.poll().operationState == State.FINISHED_STATE) == has_committed
        turn, finished = turn + 1, finished + has_committed


def test_a_statement_runs_in_the_background_until_it_is_cancelled_or_timed_out(mlv, serve):
    server = serve("--sql-port", "0", "--max-queries", "1")
    connection = connect_pyhive(server)
    running, waiting = connection.cursor(), connection.cursor()
    running.execute(f"CREATE SCHEMA started; {ENDLESS}", async_=True)
    # Otherwise the second statement may get the one worker first.
    wait_for((mlv.lake / "Tables/started").exists)
    waiting.execute("CREATE TABLE t AS SELECT 1 AS n", async_=True)
    for cursor in (waiting, running):
        cursor.cancel()
        assert cursor.poll().operationState == State.CANCELED_STATE
    assert query(connection, "SHOW TABLES") == []
    request = ttypes.TExecuteStatementReq(connection.sessionHandle, ENDLESS, queryTimeout=1)
    assert connection.client.ExecuteStatement(request).status.sqlState == "HYT00"
    waiting.execute("CREATE TABLE t AS SELECT 1 AS n", async_=True)
    wait_for(lambda: waiting.poll().operationState == State.FINISHED_STATE)
    assert waiting.fetch_logs() == ["created table dbo.t with 1 row"]


def test_a_connection_that_drops_takes_its_statements_along(mlv, server):
    connection = connect_pyhive(server)
    connection.cursor().execute(f"CREATE TABLE started (n INT); {ENDLESS}", async_=True)
    wait_for(mlv.folder("dbo.started").exists)
    connection._transport.close()
    wait_for(lambda: "MLV_CANCELLED" in server.log_file.read_text())


def test_large_results_come_in_pages_and_open_ones_hold_up_nobody(serve):
    server = serve("--sql-port", "0", "--max-queries", "1", "--max-rows", "10", "--max-result", "1KB")
    connection = connect_impyla(server)
    cursors = [connection.cursor() for _ in range(3)]
    for cursor in cursors:
        cursor.execute("SELECT id, repeat('x', 200) FROM range(100000000000)")
        assert len(cursor.fetchmany(5)) == 5
    rows = query(connection, "SELECT id, if(id % 3 = 0, NULL, repeat('x', id % 50)) FROM range(200000) ORDER BY id")
    assert rows == [(number, "x" * (number % 50) if number % 3 else None) for number in range(200000)]
    assert server.metrics()["mlv_memory_bytes"] < 200e6
    assert server.stop() == 0


def test_a_failure_after_the_first_pages_is_no_short_result(server):
    late = "SELECT id, repeat('x', 500), assert_true(id < 30000) FROM range(40000)"
    for connect in (connect_pyhive, connect_impyla):
        with pytest.raises(Exception, match="USER_RAISED_EXCEPTION"):
            query(connect(server), late)


def test_twenty_sessions_see_only_whole_versions_during_refreshes(mlv, serve):
    mlv.sql("""CREATE TABLE moves AS SELECT id AS account, 0L AS amount FROM range(50);
        CREATE MATERIALIZED LAKE VIEW balances AS SELECT account, sum(amount) AS balance FROM moves GROUP BY account""")
    server = serve("--sql-port", "0")
    done = threading.Event()

    def read(number):
        seen = set()
        with closing(CLIENTS[number % len(CLIENTS)](server, READ_TOKEN)) as connection:
            while not done.is_set():
                seen.add(query(connection, "SELECT count(*), sum(balance), sum(abs(balance)) FROM balances")[0])
        return seen

    with ThreadPoolExecutor(20) as pool:
        readers = [pool.submit(read, number) for number in range(20)]
        try:
            for step in range(1, 9):
                mlv.sql(f"INSERT INTO moves VALUES ({step}, 1), ({50 - step}, -1)")
                assert server.refresh(mode="full" if step % 4 == 0 else "automatic")["status"] == "Completed"
        finally:
            done.set()
        seen = set().union(*(reader.result() for reader in readers))
    assert len(seen) > 1 and seen <= {(50, 0, 2 * step) for step in range(9)}


def message(method, request):
    buffer = TMemoryBuffer()
    getattr(TCLIService.Client(TBinaryProtocol(buffer)), f"send_{method}")(request)
    return buffer.getvalue()


def frame(payload, step=None):
    return bytes([step] if step else []) + struct.pack(">I", len(payload)) + payload


def exchange(server, sent):
    with socket.create_connection(("127.0.0.1", server.sql_port)) as link:
        link.sendall(sent)
        link.shutdown(socket.SHUT_WR)
        received = b""
        with suppress(ConnectionResetError):
            while more := link.recv(65536):
                received += more
        return received


def test_malformed_and_oversized_messages_are_refused(server):
    sign_in = frame(b"PLAIN", 1) + frame(b"\0anyone\0" + TOKEN.encode(), 2)
    opening = message("OpenSession", ttypes.TOpenSessionReq(configuration={"a": "b"}))
    assert b"only SASL PLAIN" in exchange(server, b"\x80")
    assert b"only SASL PLAIN" in exchange(server, frame(b"GSSAPI", 1))
    assert b"MLV_BODY_TOO_LARGE" in exchange(server, sign_in + b"\xff\xff\xff\xff")
    claims_much = opening.replace(b"\x0b\x0b\x00\x00\x00\x01", b"\x0b\x0b\x7f\xff\xff\xff")
    for bad in (b"", b"SELECT 1", opening[:-4], claims_much, opening[:26] + b"\x0c\x00\x09" * 5000):
        assert b"MLV_INVALID_REQUEST" in exchange(server, sign_in + frame(bad))
        assert server.refusal(400, "POST", "/cliservice", bad)["code"] == "MLV_INVALID_REQUEST"
    assert server.refusal(413, "POST", "/cliservice", b" " * 1_000_001)["code"] == "MLV_BODY_TOO_LARGE"
    with pytest.raises(TApplicationException, match="--max-body"):
        connect_pyhive(server).cursor().execute("SELECT 1" + " " * 5_000_000)

    connection = connect_pyhive_by_http(server)
    execution = message(
        "ExecuteStatement", ttypes.TExecuteStatementReq(connection.sessionHandle, "SELECT 1", {"a": "b"})
    )
    chance = random.Random(1)
    for _ in range(300):
        damaged = bytearray(chance.choice([opening, execution]))
        damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        assert len(exchange(server, sign_in + frame(bytes(damaged)))) > len(frame(b"", 5))
    assert query(connection, "SELECT 1") == [(1,)]


def test_a_session_belongs_to_its_token(server):
    writer, reader = connect_pyhive(server), connect_pyhive(server, READ_TOKEN)
    reply = reader.client.ExecuteStatement(ttypes.TExecuteStatementReq(writer.sessionHandle, "SELECT 1"))
    assert "MLV_SESSION_NOT_FOUND" in reply.status.errorMessage
