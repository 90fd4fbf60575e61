"""Input past the limits in docs/loading.md is refused. Those that take seconds to reach need --long."""

import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from loading import Loader
from program import Mlv

MEGABYTE = 1 << 20
COLUMNS = 20_000


def assert_refused(errors: str, cause: str) -> None:
    assert "MLV_LIMIT_EXCEEDED" in errors
    assert cause in errors


def test_endless_line_is_refused_before_it_is_unpacked(load: Loader) -> None:
    # The stream is damaged after 160 MB, which a reader that went on would report instead.
    content = gzip.compress(b"a\n") + gzip.compress(b"x" * (16 * MEGABYTE)) * 10 + b"damage"
    assert_refused(load(content, name="a.csv.gz", status=1), "a row is longer than the limit of 128 MB")


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (b"a,b\n1,2\n3,", "line 3: the row is longer than the limit of 128 MB"),
        (b'{"a": 1}\n{"a": "', "line 2: the object is longer than the limit of 128 MB"),
    ],
    ids=["csv", "json"],
)
def test_long_row(load: Loader, start: bytes, cause: str) -> None:
    assert_refused(load(start + b"x" * (129 * MEGABYTE), status=1), cause)


def test_json_object_of_too_many_values(load: Loader) -> None:
    assert_refused(load(b'{"a": [' + b"0," * 10_000_001, status=1), "more values than the limit of 10,000,000")


def test_long_json_object_is_read(mlv: Mlv, load: Loader) -> None:
    load(json.dumps({"text": '"[\\' * MEGABYTE, "n": 1}) + '{"n": 2}')
    assert mlv.rows("SELECT n, length(text) FROM t ORDER BY n") == [[1, 3 * MEGABYTE], [2, None]]


def test_unpacked_size(load: Loader, long: bool) -> None:
    if not long:
        pytest.skip("writes a gigabyte")
    content = pa.compress(b"1,2\n" * (4 * MEGABYTE), "zstd", asbytes=True) * 1000
    assert_refused(load(content, name="a.csv.zst", status=1), "unpacks to more than the limit of 1 GB plus 250 times")


def test_columns(load: Loader) -> None:
    names = [f"c{index}" for index in range(COLUMNS + 1)]
    assert_refused(load(",".join(names), status=1), "line 1: the row has more fields than the limit of 20,000")
    assert_refused(load("a,b\n1,2\n" + "," * MEGABYTE, status=1), "line 3: the row has more fields")
    assert_refused(load(json.dumps(dict.fromkeys(names, 1)), status=1), "more different keys than the limit of 20,000")
    nested = dict.fromkeys(names[:21], dict.fromkeys(names[:1000], 1))
    assert_refused(load(json.dumps(nested), status=1), "21,000 columns and fields, and the limit is 20,000")


@pytest.mark.parametrize("depth", [51, 100_000])
def test_json_nesting(load: Loader, depth: int) -> None:
    assert_refused(load('{"a":' + "[" * depth + "]" * depth + "}", status=1), "nested deeper than the limit of 50")


def test_parquet_nesting(load: Loader) -> None:
    kind = pa.int32()
    for _ in range(51):
        kind = pa.struct({"a": kind})
    pq.write_table(pa.table({"a": pa.nulls(1, kind)}), sink := io.BytesIO(), store_schema=False)
    assert_refused(load(sink.getvalue(), name="a.parquet", status=1), "nested deeper than the limit of 50")
