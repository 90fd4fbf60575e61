"""The package `lakeviews`, as the wheel installs it."""

import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import lakeviews
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from IPython.core.interactiveshell import InteractiveShell

VIEWS = """
CREATE MATERIALIZED LAKE VIEW kept (CONSTRAINT positive CHECK (total > 0) ON MISMATCH DROP) AS SELECT * FROM orders;
CREATE MATERIALIZED LAKE VIEW `a, &b` (CONSTRAINT small CHECK (total < 100)) AS SELECT sum(total) AS total FROM kept;
CREATE VIEW both AS SELECT total FROM `a, &b` UNION ALL SELECT total FROM kept"""


@pytest.fixture
def lake(tmp_path):
    return lakeviews.open(tmp_path / "lake")


@pytest.fixture
def shop(lake):
    lake.load([{"id": 1, "total": 10}, {"id": 2, "total": 20}], "orders")
    lake.sql(VIEWS)
    return lake


def test_results_have_their_exact_types_and_values(lake):
    table = lake.sql("""SELECT 1Y AS a, 12345678901234567890.12 AS a, DATE '2024-02-29' AS day, X'00FF' AS bytes,
      TIMESTAMP '2024-01-01 01:00:00.000001+01:00' AS at, TIMESTAMP_NTZ '2024-01-01 01:00:00' AS wall, '' AS text,
      array(named_struct('k', map('x', NULL, 'y', 2))) AS nested, INTERVAL 3 DAYS AS span, -0.0D AS zero""")
    assert table.to_pylist() == [
        {
            "a": 1,
            "a_1": Decimal("12345678901234567890.12"),
            "day": date(2024, 2, 29),
            "bytes": b"\0\xff",
            "at": datetime(2024, 1, 1, 0, 0, 0, 1, UTC),
            "wall": datetime(2024, 1, 1, 1),
            "text": "",
            "nested": [{"k": [("x", None), ("y", 2)]}],
            "span": "INTERVAL '3' DAY",
            "zero": 0.0,
        }
    ]
    assert table.schema.field("a").type == pa.int8()


def test_the_last_result_comes_whole_and_in_order(lake):
    table = lake.sql("SELECT 'first'; SELECT id FROM range(300000) ORDER BY id DESC; CREATE SCHEMA s")
    assert table["id"].to_pylist() == list(reversed(range(300_000)))
    assert lake.sql("SELECT 1 AS n WHERE false").schema.names == ["n"]
    assert lake.sql("DROP SCHEMA s").num_columns == 0


def workers():
    return "".join(file.read_text() for file in Path("/proc/self/task").glob("*/children")).split()


def test_one_process_keeps_the_session_until_the_lake_is_closed(tmp_path):
    others = set(workers())
    with lakeviews.open(tmp_path / "lake") as lake:
        lake.sql("CREATE SCHEMA s; USE s; CREATE TABLE t AS SELECT 1 AS n; CREATE TEMPORARY VIEW v AS SELECT * FROM t")
        (worker,) = set(workers()) - others
        lake.load([{"n": 2}], "s.t", mode="append")
        assert lake.sql("SELECT sum(n) AS n FROM v").to_pylist() == [{"n": 3}]
        assert set(workers()) - others == {worker}
        with pytest.raises(lakeviews.LakeError):
            lake.sql("SET x = 5; SELECT missing")
        assert pickle.loads(pickle.dumps(lake)).sql("SELECT ${x} + max(n) AS n FROM t").to_pylist() == [{"n": 7}]
    assert set(workers()) <= others
    with pytest.raises(lakeviews.LakeError, match="TABLE_OR_VIEW_NOT_FOUND"):
        lake.sql("SELECT * FROM v")


def test_a_stream_gives_rows_before_the_query_ends_and_errors_when_they_come(lake):
    endless = lake.stream("SELECT id FROM range(1000000000000000)")
    assert endless.read_next_batch()["id"][0].as_py() == 0
    assert lake.sql("SELECT 1 AS n").to_pylist() == [{"n": 1}]
    del endless
    failing = lake.stream("SELECT CASE WHEN id = 900000 THEN raise_error('late') ELSE id END FROM range(1000000)")
    with pytest.raises(lakeviews.LakeError, match="late"):
        failing.read_all()
    with pytest.raises(lakeviews.LakeError, match="one query"):
        lake.stream("SELECT 1; SELECT 2").read_all()


def test_nulls_and_nested_values_survive_in_every_batch(lake):
    table = lake.sql("""SELECT IF(id % 3 = 0, NULL, named_struct('even', id % 2 = 0, 'small', CAST(id % 99 AS SMALLINT),
      'half', CAST(id / 2 AS FLOAT), 'less', CAST(-id AS DECIMAL(9, 1)),
      'names', IF(id % 5 = 0, NULL, map(string(id), array(NULL, id))))) AS s FROM range(70000)""")
    table.validate(full=True)
    assert table["s"].to_pylist() == [
        {
            "even": n % 2 == 0,
            "small": n % 99,
            "half": n / 2,
            "less": -n,
            "names": [(str(n), [None, n])] if n % 5 else None,
        }
        if n % 3
        else None
        for n in range(70_000)
    ]


def test_a_load_adds_columns_only_when_asked_to(lake):
    lake.load([{"n": 1}], "t")
    with pytest.raises(lakeviews.LakeError, match="kind"):
        lake.load([{"n": 2, "kind": "b"}], "t", mode="append")
    lake.load([{"n": 2, "kind": "b"}], "t", mode="append", merge_schema=True)
    assert lake.sql("TABLE t ORDER BY n").to_pylist() == [{"n": 1, "kind": None}, {"n": 2, "kind": "b"}]


def test_a_path_is_taken_from_the_present_folder(tmp_path, monkeypatch):
    for folder in (tmp_path, tmp_path / "later"):
        folder.mkdir(exist_ok=True)
        (folder / "a.csv").write_text(f"folder,n\n{folder.name},1\n")
    monkeypatch.chdir(tmp_path)
    with lakeviews.open("lake") as lake:
        monkeypatch.chdir(tmp_path / "later")
        lake.load("a.csv", "t")
        assert lake.sql("SELECT folder FROM t").to_pylist() == [{"folder": "later"}]


def test_threads_keep_what_each_other_did_to_the_session(lake):
    lake.sql("CREATE SCHEMA s; CREATE TEMPORARY VIEW old AS SELECT 1")
    statements = [
        "USE s",
        "DROP VIEW old",
        *(f"CREATE TEMPORARY VIEW v{n} AS SELECT {n}; SET k{n} = {n}" for n in range(6)),
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lake.sql, statements))
    assert lake.sql("SHOW VIEWS")["viewName"].to_pylist() == [f"v{n}" for n in range(6)]
    assert lake.sql("SELECT current_schema() AS s, ${k0} + ${k5} AS n").to_pylist() == [{"s": "s", "n": 5}]


def test_frames_go_in_and_come_out(lake):
    frame = pd.DataFrame(
        {"n": [1, 2, 3], "kind": pd.Categorical(["a", None, "b"]), "at": pd.Timestamp("2024-01-01", tz="UTC")}
    )
    assert lake.load(frame[frame.n != 2], "bronze.t") == 2
    assert lake.load(frame.set_index("n"), "bronze.t", mode="append") == 3
    for _ in range(2):
        with pytest.warns(lakeviews.LakeWarning, match="no column `at`"):
            lake.load(pl.DataFrame({"n": [4], "kind": ["c"]}), "bronze.t", mode="append")
    result = lake.sql("SELECT * FROM bronze.t ORDER BY n")
    assert result.to_pandas()["n"].tolist() == [1, 1, 2, 3, 3, 4, 4]
    assert pl.from_arrow(result)["kind"].to_list() == ["a", "a", None, "b", "b", "c", "c"]
    assert result.schema.names == ["n", "kind", "at"]


def test_a_key_that_the_first_record_lacks_is_not_lost(lake):
    lake.load([{"a": 1}, {"a": 2, "b": "x"}], "t")
    assert lake.sql("SELECT b FROM t ORDER BY a")["b"].to_pylist() == [None, "x"]


def test_a_value_that_a_table_cannot_hold_is_refused(lake):
    with pytest.raises(ValueError, match="lose data"):
        lake.load(pd.DataFrame({"at": [pd.Timestamp("2024-01-01 00:00:00.000000001")]}), "t")


def test_names_and_paths_are_never_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "--full.csv").write_text("n\n1\n")
    lake = lakeviews.open("lake")
    assert lake.load("--full.csv", "t") == 1
    monkeypatch.chdir("/")
    lake.close()
    lake.load([{"n": 1}], "u")
    assert (tmp_path / "lake/Tables/dbo/u").is_dir()
    with pytest.raises(lakeviews.LakeError, match="MLV_SELECTED_NOT_FOUND"):
        lake.refresh("--full")
    with pytest.raises(lakeviews.LakeError, match="--lake is empty"):
        lakeviews.open("").tables()


def test_errors_have_our_codes(lake):
    with pytest.raises(lakeviews.LakeError) as raised:
        lake.sql("SELECT 1;\nselec 2")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.hint) == ("PARSE_SYNTAX_ERROR", "Did you mean `SELECT`?")
    assert "line 2, column 1" in error.message


def test_a_refresh_gives_its_run_and_the_ledger_has_it(shop):
    shop.sql("INSERT INTO orders VALUES (3, 30), (4, -1)")
    with pytest.warns(lakeviews.LakeWarning, match="dropped 1 of 2 rows") as warned:
        run = shop.refresh(mode="incremental")
    assert warned[0].filename == __file__
    kept = run.views["dbo.kept"]
    assert (kept.policy, kept.rows_inserted, kept.violations) == ("IncrementalRefresh", 1, {"positive": 1})
    assert shop.run(run.id[:8]).views["dbo.kept"] == kept
    (latest,) = shop.runs(limit=1).to_pylist()
    assert (latest["run_id"], latest["dropped"], latest["started_utc"].utcoffset().seconds) == (run.id, 1, 0)
    assert shop.metrics()["RunId"].to_pylist()[-2:] == [run.id] * 2
    assert {row["name"]: row["rows"] for row in shop.tables().to_pylist()}["dbo.kept"] == 3


def test_a_failed_refresh_raises_with_its_run(shop):
    shop.sql("INSERT INTO orders VALUES (3, 300)")
    with pytest.raises(lakeviews.RefreshError) as raised:
        shop.refresh(atomic=True)
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.code == "MLV_CONSTRAINT_VIOLATION"
    assert [view.status for view in error.run.views.values()] == ["Skipped", "Failed"]


def test_an_interrupt_cancels_the_run(lake):
    lake.sql("""CREATE TABLE t (n BIGINT);
      CREATE MATERIALIZED LAKE VIEW v AS SELECT max(hash(a.n, b.n, c.n)) AS h FROM t a, t b, t c;
      INSERT INTO t SELECT id FROM range(100000)""")

    def interrupt_once_running():
        while lake.runs()["status"][0].as_py() != "Running":
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_once_running, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        lake.refresh(mode="full")
    assert lake.runs()["status"][0].as_py() == "Cancelled"


def test_lineage_is_data_and_a_picture(shop):
    lineage = shop.lineage()
    assert lineage.nodes["dbo.both"].reads == ("dbo.a, &b", "dbo.kept")
    picture = ElementTree.fromstring(lineage.to_svg())
    assert "dbo.a, &b" in [text.text for text in picture.findall("{*}text")]
    assert len(picture.findall("{*}path")) == 4
    assert "dbo.orders.total" in [node["name"] for node in shop.column_lineage("both", "total")["nodes"]]


def test_a_row_is_traced(shop):
    findings = shop.trace("kept", "true").to_pylist()
    assert (findings[1]["object"], findings[1]["row_count"]) == ("dbo.orders", findings[0]["row_count"])
    assert shop.trace("kept", "true", rows_of="orders").num_rows == findings[1]["row_count"]
    assert "dbo.kept" in shop.trace("orders", "true", "forward")["object"].to_pylist()


def test_the_cell_magic(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell()

    def shown(cell):
        outcome = shell.run_cell(cell)
        outcome.raise_error()
        return shell.display_formatter.format(outcome.result)[0].get("text/html")

    shown("%load_ext lakeviews")
    assert (
        shown(f"%%mlv --lake '{tmp_path}/my lake'\nCREATE TABLE orders AS SELECT id, id + 1 AS total FROM range(3)")
        is None
    )
    assert "<svg" in shown(f"%%mlv --lineage kept\n{VIEWS}")
    assert "<td>&lt;i&gt; {x} $y</td>" in shown("%%mlv\nSELECT '<i> {x} $y' AS text")
    assert "50 of 60 rows" in shown("%%mlv\nSELECT * FROM range(60)")
    shown("%%mlv --into totals\nSELECT * FROM `a, &b`")
    assert shell.user_ns["totals"].to_pylist() == [{"total": 6}]
    assert "dbo.both" in shown("%mlv --lineage")
    with pytest.raises(lakeviews.LakeError, match="--nope"):
        shown("%mlv --nope")


def test_parameters_are_values_and_never_sql(lake):
    text = "it's \\ ${x} :y ? --"
    assert lake.sql("SELECT ? AS a, -? AS b", [text, -1]).to_pylist() == [{"a": text, "b": 1}]
    query = """SELECT '{"n": 2}':n AS part, :n AS n"""
    assert lake.stream(query, {"n": 5}).read_all().to_pylist() == [{"part": "2", "n": 5}]
