"""Connects real clients of HiveServer2 to a server."""

from contextlib import closing

from impala import dbapi as impyla
from pyhive import hive
from serving import TOKEN


def connect_pyhive(server, token=TOKEN, **options):
    return hive.connect("127.0.0.1", server.sql_port, username="anyone", password=token, auth="CUSTOM", **options)


def connect_pyhive_by_http(server, token=TOKEN, **options):
    options = {"scheme": "http"} | options
    return hive.connect("127.0.0.1", server.port, username="anyone", password=token, auth="BASIC", **options)


def connect_impyla(server, token=TOKEN, **options):
    options = {"port": server.sql_port} | options
    return impyla.connect("127.0.0.1", user="anyone", password=token, auth_mechanism="PLAIN", **options)


def connect_impyla_by_http(server, token=TOKEN, **options):
    return connect_impyla(server, token, port=server.port, use_http_transport=True, http_path="cliservice", **options)


CLIENTS = [connect_pyhive, connect_pyhive_by_http, connect_impyla, connect_impyla_by_http]


def query(connection, text):
    """In a cursor of its own, which for impyla is also a session of its own."""
    with closing(connection.cursor()) as cursor:
        cursor.execute(text)
        return cursor.fetchall()


# What Spark's Thrift server gives to PyHive: an expression, its type and its value. test_jdbc.py checks this.
TYPED_VALUES = [
    ("true", "BOOLEAN_TYPE", True),
    ("-128Y", "TINYINT_TYPE", -128),
    ("32767S", "SMALLINT_TYPE", 32767),
    ("-2147483648", "INT_TYPE", -2147483648),
    ("1234567890123456789L", "BIGINT_TYPE", 1234567890123456789),
    ("0.1F", "FLOAT_TYPE", 0.1),
    ("CAST('-inf' AS FLOAT)", "FLOAT_TYPE", float("-inf")),
    ("1e-300", "DOUBLE_TYPE", 1e-300),
    ("12345678901234567890.123456789012345670", "DECIMAL_TYPE", "12345678901234567890.123456789012345670"),
    ("CAST(0.00000001 AS DECIMAL(10, 9))", "DECIMAL_TYPE", "0.000000010"),
    ("'Zürich \U0001f3d4'", "STRING_TYPE", "Zürich \U0001f3d4"),
    ("''", "STRING_TYPE", ""),
    ("X'00ff'", "BINARY_TYPE", b"\x00\xff"),
    ("DATE'0001-01-01'", "DATE_TYPE", "0001-01-01"),
    ("TIMESTAMP'2024-02-29 23:59:59.00025'", "TIMESTAMP_TYPE", "2024-02-29 23:59:59.00025"),
    ("TIMESTAMP_NTZ'2024-02-29 01:00:00'", "TIMESTAMP_TYPE", "2024-02-29 01:00:00"),
    ("INTERVAL '-1-2' YEAR TO MONTH", "INTERVAL_YEAR_MONTH_TYPE", "-1-2"),
    ("INTERVAL '-1 02:03:04.5' DAY TO SECOND", "INTERVAL_DAY_TIME_TYPE", "-1 02:03:04.500000000"),
    ("make_interval(1, 2, 0, 3)", "STRING_TYPE", "1 years 2 months 3 days"),
    ("array('a', NULL)", "ARRAY_TYPE", '["a",null]'),
    ("array(X'61')", "ARRAY_TYPE", "[a]"),
    ("map('b', 1.50, 'a', NULL)", "MAP_TYPE", '{"a":null,"b":1.50}'),
    ("named_struct('d', DATE'2020-01-02', 'l', array(1e10))", "STRUCT_TYPE", '{"d":2020-01-02,"l":[1.0E10]}'),
    ("NULL", "NULL_TYPE", None),
    ("CAST(NULL AS INT)", "INT_TYPE", None),
]


def read_typed_values(connection):
    """In the shape of TYPED_VALUES, before PyHive makes Python's objects of any text."""
    with closing(connection.cursor()) as cursor:
        cursor.execute("SELECT " + ", ".join(f"{value[0]} AS c{place}" for place, value in enumerate(TYPED_VALUES)))
        request = hive.ttypes.TFetchResultsReq(cursor._operationHandle, maxRows=10)
        columns = connection.client.FetchResults(request).results.columns
        values = [hive._unwrap_column(column)[0] for column in columns]
        return [
            (given[0], kind[1], value)
            for given, kind, value in zip(TYPED_VALUES, cursor.description, values, strict=True)
        ]
