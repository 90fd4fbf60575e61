"""What makes everyday changes cheap: the true change, deletion vectors for large views, indexes and the clock."""

import json
import random
import re
import shutil
import signal
import time

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from program import PROGRAM
from projects import Project
from test_incremental import edit_record

DAY_MICROS = 86_400_000_000
LARGE = "SELECT id FROM range(1000000)"


def overwrite(mlv, **columns):
    write_deltalake(mlv.folder("dbo.t"), pa.table(columns), mode="overwrite")


def policies(mlv):
    return [view["policy"] for view in mlv.refresh().values()]


def test_a_reload_of_the_same_rows_is_no_refresh_and_is_compared_once(mlv):
    rows = {"id": [1, 2, 2, None], "x": [0.0, float("nan"), float("nan"), None], "tags": [["a"], [], [], None]}
    overwrite(mlv, **rows)
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t; CREATE MATERIALIZED LAKE VIEW w AS SELECT id FROM v")
    overwrite(mlv, **{name: values[::-1] for name, values in rows.items()})
    assert mlv.json("explain", "v")["reason"] == "its sources were rewritten with the same rows"
    assert policies(mlv) == ["NoRefresh", "NoRefresh"]
    assert mlv.json("explain", "v")["reason"] == "no source has changed"
    mlv.sql("INSERT INTO t VALUES (3, 1, array())")
    assert policies(mlv) == ["IncrementalRefresh", "IncrementalRefresh"]
    mlv.run("verify")


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        ([("a", "b", 0.0), ("a", "b", 0.0), ("", None, -0.0)], "had 1 row updated"),
        ([("a", "b", 0.0), ("ab", "", 0.0), ("", None, 0.0)], "had 1 row updated"),
        ([("a", "b", 0.0), ("a", "b", 0.0), (None, "", 0.0)], "had 1 row updated"),
        ([("", None, 0.0), ("a", "b", 0.0)], "lost 1 row"),
        ([("a", "b", 0.0), ("", None, 0.0), ("", None, 0.0), ("", None, 0.0)], "gained 2 rows and lost 1"),
    ],
)
def test_a_reload_is_narrowed_to_the_rows_that_differ(mlv, after, reason):
    def reload(rows):
        overwrite(mlv, **dict(zip("abx", map(list, zip(*rows, strict=True)), strict=True)))

    reload([("a", "b", 0.0), ("a", "b", 0.0), ("", None, 0.0)])
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT a, b, string(x) AS x FROM t")
    reload(after)
    assert mlv.refresh()["dbo.v"]["reason"] == f"dbo.t {reason}"
    assert sorted(map(str, mlv.rows("SELECT * FROM v"))) == sorted(str([a, b, str(x)]) for a, b, x in after)


def test_a_large_reload_is_an_increment_although_an_unread_column_changes_in_every_row(mlv):
    ids = list(range(300_000))
    overwrite(mlv, id=ids, loaded=[1] * len(ids))
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v AS SELECT id FROM t")
    random.Random(1).shuffle(ids)
    overwrite(mlv, id=[-1, *ids[1:]], loaded=[2] * len(ids))
    view = mlv.refresh()["dbo.v"]
    assert (view["policy"], view["rows_inserted"], view["rows_deleted"]) == ("IncrementalRefresh", 1, 1)
    mlv.run("verify")


def test_a_column_that_differs_in_every_row_is_not_compared_for_each_view(mlv):
    ids = list(range(150_000))
    others = {f"c{index}": ids for index in range(8)}
    overwrite(mlv, loaded=[1] * len(ids), **others)
    mlv.sql(";".join(f"CREATE MATERIALIZED LAKE VIEW v_{name} AS SELECT loaded, {name} FROM t" for name in others))
    mlv.sql("CREATE MATERIALIZED LAKE VIEW w AS SELECT c0, c7 FROM t")
    old = largest_file(mlv, "dbo.t")
    overwrite(mlv, loaded=[2] * len(ids), **others)
    run = mlv.run("refresh", "--format", "json", env={"MLV_TRACE": "1"})
    assert [view["policy"] for view in json.loads(run.stdout)["views"]].count("NoRefresh") == 1
    assert run.stderr.count(old.name) <= 6
    mlv.run("verify")


def has_vectors(mlv, view):
    return mlv.delta_table(view).metadata().configuration.get("delta.enableDeletionVectors") == "true"


def test_only_a_view_that_is_created_large_gets_deletion_vectors(mlv):
    assert "gets deletion vectors" in mlv.sql(f"CREATE MATERIALIZED LAKE VIEW large AS {LARGE}").stderr
    mlv.sql(f"""
        CREATE OR REPLACE MATERIALIZED LAKE VIEW large AS {LARGE} WHERE id < 5;
        CREATE MATERIALIZED LAKE VIEW grown AS SELECT 1L AS id;
        CREATE OR REPLACE MATERIALIZED LAKE VIEW grown AS {LARGE};
        CREATE MATERIALIZED LAKE VIEW refused TBLPROPERTIES (delta.enableDeletionVectors = false) AS {LARGE};
        CREATE TABLE t AS {LARGE}""")
    (mlv.lake / "Files/_mlv/lake.json").write_text(json.dumps({"deletionVectors": False}))
    mlv.sql(f"CREATE MATERIALIZED LAKE VIEW forbidden AS {LARGE}")
    assert has_vectors(mlv, "dbo.large")
    for name in ["grown", "refused", "t", "forbidden"]:
        assert mlv.delta_table(f"dbo.{name}").protocol().min_reader_version == 1


def test_a_project_does_not_take_those_vectors_for_a_difference(project: Project):
    view = project.folder / "views/numbers.sql"
    view.write_text(f"CREATE MATERIALIZED LAKE VIEW dbo.numbers AS {LARGE}")
    project.run("apply", "--target", "prod")
    assert "numbers" not in project.run("plan", "--target", "prod").stdout
    view.write_text(f"CREATE MATERIALIZED LAKE VIEW dbo.numbers COMMENT 'many' AS {LARGE}")
    assert "Vectors" not in project.run("plan", "--target", "prod").stdout


class Scattered:
    """A view that looks up scattered keys in one large file, with a cache of its own."""

    def __init__(self, mlv, cache):
        self.mlv, self.cache, self.env, self.rounds = mlv, cache, {"MLV_CACHE_DIR": str(cache)}, 0
        mlv.sql("""
            CREATE TABLE t TBLPROPERTIES (delta.enableDeletionVectors = true) AS
              SELECT md5(string(id)) AS code, id, CAST(id / 7 AS DECIMAL(30, 2)) AS price FROM range(250000);
            CREATE TABLE wanted (code STRING);
            CREATE MATERIALIZED LAKE VIEW v AS SELECT id, price FROM wanted JOIN t USING (code)""")

    def want_more(self):
        self.rounds += 1
        self.mlv.sql(f"INSERT INTO wanted SELECT md5(string(id)) FROM range({self.rounds}, 250000, 1000)")

    def step(self):
        self.want_more()
        [view] = self.mlv.json("refresh", env=self.env)["views"]
        assert view["policy"] == "IncrementalRefresh"
        self.mlv.run("verify")
        return view["rows_inserted"]

    def indexes(self):
        return [(index["table"], index["key"]) for index in self.mlv.json("explain", "v", env=self.env)["indexes"]]

    def files(self):
        return [path for path in self.cache.rglob("*") if path.is_file() and not path.suffix]


@pytest.fixture
def scattered(mlv, tmp_path):
    lake = Scattered(mlv, tmp_path / "cache")
    assert [lake.step() for _ in range(3)] == [250] * 3
    assert lake.indexes() == []
    return lake


def test_an_index_is_built_once_scans_have_cost_as_much_and_then_replaces_them(scattered):
    mlv = scattered.mlv
    scattered.step()
    assert scattered.indexes() == [("dbo.t", "code")]
    assert (scattered.cache / "indexes-1").stat().st_mode & 0o077 == 0
    mlv.sql("DELETE FROM t WHERE id = 1005")
    assert scattered.step() == 249

    scattered.want_more()
    trace = mlv.run("refresh", env=scattered.env | {"MLV_TRACE": "1"}).stderr
    assert not any(file.name in trace for file in mlv.folder("dbo.t").glob("*.parquet"))
    mlv.run("verify")
    mlv.sql("DROP TABLE t PURGE", env=scattered.env)
    assert scattered.files() == []


def test_a_damaged_index_costs_only_time(scattered):
    scattered.step()
    [index] = scattered.files()
    whole = index.read_bytes()
    for damaged in [whole[:-1], whole[:1000] + bytes(len(whole) - 2000) + whole[-1000:], whole[::-1]]:
        index.write_bytes(damaged)
        assert scattered.step() == 250


def test_a_kill_while_an_index_is_built_costs_only_time(scattered):
    scattered.want_more()
    with scattered.mlv.start("refresh", env=scattered.env) as process:
        while process.poll() is None and not any(scattered.cache.rglob("*.draft")):
            time.sleep(0.001)
        process.send_signal(signal.SIGKILL)
    for _ in range(4):
        scattered.step()
    assert scattered.indexes() == [("dbo.t", "code")]


def test_vacuum_deletes_the_indexes_of_files_that_are_gone(scattered):
    scattered.step()
    scattered.mlv.sql("INSERT OVERWRITE t SELECT * FROM t LIMIT 1; VACUUM t", env=scattered.env)
    assert scattered.files() == []


def test_vacuum_leaves_the_index_of_kept_events(mlv, tmp_path):
    env = {"MLV_CACHE_DIR": tmp_path / "cache"}
    mlv.sql("""CREATE TABLE feed AS SELECT id, 0 AS seq FROM range(150000);
        CREATE STREAMING TABLE t FLOW AUTO CDC FROM STREAM(feed) KEYS (id) SEQUENCE BY seq""")
    for turn in range(1, 6):
        mlv.sql(f"INSERT INTO feed SELECT id * 500, {turn} FROM range(300); REFRESH STREAMING TABLE t", env=env)

    def indexes():
        return [path for path in tmp_path.glob("cache/*/*_mlv_history/*") if not path.suffix]

    before = indexes()
    mlv.sql("VACUUM t", env=env)
    assert indexes() == before != []
    for file in mlv.folder("dbo.t").glob("_mlv_history/*"):
        file.unlink()
    mlv.sql("VACUUM t", env=env)
    assert indexes() == []


def test_a_window_of_days_reads_only_the_files_of_the_days_that_enter_and_leave(mlv):
    mlv.sql("""
        CREATE TABLE t (age INT, day DATE);
        CREATE MATERIALIZED LAKE VIEW v AS
          SELECT age FROM t WHERE day > current_date() - 3 AND day <= current_date()""")
    files = {}
    for age in [1, 2, 9]:
        mlv.sql(f"INSERT INTO t VALUES ({age}, current_date() - {age})")
        [files[age]] = set(mlv.folder("dbo.t").glob("*.parquet")) - set(files.values())
    mlv.refresh()
    # A day ago, the view had the same rows.
    edit_record(mlv, lambda record: record.update(clock=record["clock"] - DAY_MICROS))
    result = mlv.run("--format", "json", "refresh", env={"MLV_TRACE": "1"})
    [view] = json.loads(result.stdout)["views"]
    assert (view["policy"], view["reason"]) == ("IncrementalRefresh", "it filters by the clock, which has moved")
    assert not any(file.name in result.stderr for file in files.values())
    assert sorted(mlv.rows("SELECT * FROM v")) == [[1], [2]]


def traced_refresh(mlv, env=None):
    """The view's result, and the statements that the refresh ran."""
    result = mlv.run("--format", "json", "refresh", env={"MLV_TRACE": "1"} | (env or {}))
    [view] = json.loads(result.stdout)["views"]
    mlv.run("verify")
    return view, result.stderr


def largest_file(mlv, table):
    return max(
        mlv.folder(table).glob("*.parquet"), key=lambda path: (path.stat().st_size // 100_000, path.stat().st_mtime)
    )


def test_our_own_rewrite_of_a_file_is_not_read_to_find_what_changed(mlv):
    mlv.sql("""
        CREATE TABLE t AS SELECT id, md5(string(id)) AS code FROM range(400000);
        CREATE MATERIALIZED LAKE VIEW v AS SELECT count(*) AS n, sum(length(code)) AS letters FROM t;
        UPDATE t SET code = 'short' WHERE id = 7""")
    copy = largest_file(mlv, "dbo.t")
    view, trace = traced_refresh(mlv)
    assert view["reason"] == "dbo.t had 1 row updated"
    assert copy.name not in trace
    assert mlv.read_with_delta_rs("dbo.t").num_rows == 400_000


@pytest.mark.parametrize("writer", ["delta-rs", "mlv"])
def test_an_index_follows_a_table_whose_file_is_rewritten_each_time(mlv, tmp_path, writer):
    env = {"MLV_CACHE_DIR": str(tmp_path / "cache")}
    mlv.sql("""
        CREATE TABLE t AS SELECT id, md5(string(id % 50000)) AS code FROM range(150000);
        CREATE MATERIALIZED LAKE VIEW v AS SELECT code, percentile(id, 0.5) AS middle FROM t GROUP BY code""")
    scans_of_groups = []
    for number in range(6):
        # Each round takes another row of the same groups, so a lookup must know of the earlier rounds.
        condition = f"id % 50000 < 9 AND id % 7 = {number}"
        if writer == "delta-rs":
            mlv.delta_table("dbo.t").delete(condition)
        else:
            mlv.sql(f"DELETE FROM t WHERE {condition}")
        view, trace = traced_refresh(mlv, env)
        assert view["policy"] == "IncrementalRefresh"
        scans_of_groups.append(any(re.search(r"/dbo/t/part-.* IN \(CAST", line) for line in trace.splitlines()))
    assert (scans_of_groups[0], scans_of_groups[-1]) == (True, False)
    mlv.sql("VACUUM t", env=env)
    assert not list((tmp_path / "cache").rglob("*rewrite*"))


def test_a_kill_at_any_step_of_following_a_rewrite_costs_only_time(mlv, tmp_path):
    env = {"MLV_CACHE_DIR": str(tmp_path / "cache")}
    faults = {"LD_PRELOAD": PROGRAM.with_name("libfile_faults.so"), "FAULT_FOLDER": tmp_path / "cache"}
    mlv.sql("""
        CREATE TABLE t AS SELECT id, id % 50000 AS code FROM range(150000);
        CREATE MATERIALIZED LAKE VIEW v AS SELECT code, percentile(id, 0.5) AS middle FROM t
          WHERE code < 99 GROUP BY code""")
    kills = 0
    for step in range(7):
        mlv.sql(f"UPDATE t SET id = id + {step} WHERE code < 9 AND id % 3 = {step % 3}")
        status = mlv.run("refresh", status=None, env=env | faults | {"FAULT_KIND": "kill", "FAULT_STEP": step % 3})
        kills += status.returncode == -signal.SIGKILL
        assert traced_refresh(mlv, env)[0]["policy"] != "FullRefresh"
    assert kills >= 4


@pytest.mark.parametrize(
    "query",
    [
        "SELECT md5(string(id)) AS code, count(*) AS n, max(amount) AS most FROM t GROUP BY 1",
        "SELECT shop, count(DISTINCT id % 99991) AS buyers, sum(amount) AS total FROM t GROUP BY shop",
        "SELECT id, sum(amount) OVER (PARTITION BY shop ORDER BY id) AS total FROM t",
        "SELECT id, row_number() OVER (ORDER BY id) AS n FROM t",
    ],
)
def test_state_is_made_when_first_needed_and_then_spares_reading_the_source(mlv, query):
    mlv.sql(f"""
        CREATE TABLE t AS SELECT id, id % 3 AS shop, CAST(id % 100 AS DECIMAL(9, 2)) AS amount FROM range(250000);
        CREATE MATERIALIZED LAKE VIEW v AS {query}""")
    bulk, state = largest_file(mlv, "dbo.t"), mlv.folder("dbo.v") / "_mlv_state"
    assert not state.exists()
    sizes = []
    for first in [250_000, 250_010, 250_020]:
        mlv.sql(f"INSERT INTO t SELECT id, id % 3, 1.5 FROM range({first}, {first + 10})")
        earlier = set(state.glob("*"))
        view, trace = traced_refresh(mlv)
        assert view["policy"] == "IncrementalRefresh"
        sizes.append(sum(path.stat().st_size for path in set(state.glob("*")) - earlier))
    assert bulk.name not in trace
    assert sizes[-1] < 5000, "the state is appended to, and not written again"

    shutil.rmtree(state)
    mlv.sql("DELETE FROM t WHERE id = 250021")
    assert traced_refresh(mlv)[0]["policy"] == "IncrementalRefresh"
    assert any(state.glob("*.parquet"))


def test_a_foreign_key_looks_up_the_parents_of_new_rows_in_an_index(mlv, tmp_path):
    env = {"MLV_CACHE_DIR": str(tmp_path / "cache")}
    mlv.sql("""
        CREATE TABLE parents AS SELECT md5(string(id)) AS code FROM range(250000);
        CREATE TABLE t (code STRING);
        CREATE MATERIALIZED LAKE VIEW v (CONSTRAINT known FOREIGN KEY (code) REFERENCES parents (code))
          AS SELECT code FROM t""")
    for number in range(5):
        mlv.sql(f"INSERT INTO t SELECT md5(string(id)) FROM range({number}, 250000, 9000)")
        _, trace = traced_refresh(mlv, env)
    assert largest_file(mlv, "dbo.parents").name not in trace
    mlv.sql("INSERT INTO t VALUES ('unknown')")
    assert "lacks the key of 1 row" in mlv.run("--format", "json", "refresh", env=env, status=1).stdout


def test_a_rollup_is_merged_from_the_partial_results_of_its_finest_groups(mlv):
    mlv.sql("""
        CREATE TABLE t AS SELECT id, id % 3 AS shop, id % 7 AS day FROM range(250000);
        CREATE MATERIALIZED LAKE VIEW v AS
          SELECT shop, day, grouping(day) AS is_total, avg(id) AS mean, max(id) AS last
          FROM t GROUP BY ROLLUP (shop, day)""")
    bulk = largest_file(mlv, "dbo.t")
    mlv.sql("INSERT INTO t VALUES (300000, 1, NULL)")
    view, trace = traced_refresh(mlv)
    assert (view["policy"], view["rows_inserted"], view["rows_deleted"]) == ("IncrementalRefresh", 3, 2)
    assert bulk.name not in trace
