"""Files as Power BI loads them fastest, and the task that refreshes its model."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import groupby

import pyarrow.parquet as parquet
import pytest
from parquet_footers import DATA_PAGE, DICTIONARY_PAGE, PLAIN, encoding_stats

SALES = """
CREATE TABLE sales AS SELECT id, concat('shop ', pmod(hash(id), 50)) AS shop, pmod(hash(id, 1), 3) AS kind,
  concat('item ', id % 50000) AS item, md5(string(id)) AS receipt FROM range(200000)"""
LAID_OUT = "TBLPROPERTIES ('mlv.layout' = 'directLake')"


def files_of(mlv, view):
    return set(mlv.delta_table(f"dbo.{view}").file_uris())


def is_sorted(file, *columns):
    rows = list(zip(*parquet.read_table(file, columns=list(columns)).to_pydict().values(), strict=True))
    return rows == sorted(rows)


def dictionary_columns(file):
    return {name for name, stats in encoding_stats(file)[0].items() if stats[0][0] == DICTIONARY_PAGE}


def test_every_file_counts_its_pages_by_encoding(mlv, tmp_path):
    columns = "id, 'a' AS kind, array(id, 1) AS list, CAST(NULL AS INT) AS nothing, id % 2 = 0 AS flag, id % 2 AS part"
    mlv.sql(f"""
        CREATE TABLE t PARTITIONED BY (part)
        TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.checkpointInterval = 1)
        AS SELECT {columns} FROM range(300000); UPDATE t SET kind = 'b' WHERE id = 1;
        CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t""")
    mlv.run("sql", "SELECT * FROM t LIMIT 5", "--parquet", tmp_path / "rows.parquet")
    files = list(tmp_path.rglob("*.parquet"))
    assert {"_change_data", "_delta_log"} < {part for file in files for part in file.parts}
    for file in files:
        parquet.read_table(file)
        assert all(stats[-1][0] == DATA_PAGE for group in encoding_stats(file) for stats in group.values())
    (file,) = files_of(mlv, "v")
    (group,) = encoding_stats(file)
    assert group["id"] == [(DATA_PAGE, PLAIN, 1)]
    assert [page for page, _, _ in group["kind"]] == [DICTIONARY_PAGE, DATA_PAGE]
    assert mlv.read_with_delta_rs("dbo.v").num_rows == 300000


def test_the_layout_sorts_rows_and_keeps_dictionaries_for_all_but_unique_columns(mlv):
    mlv.sql(f"""{SALES}; CREATE MATERIALIZED LAKE VIEW plain AS SELECT * FROM sales;
        CREATE MATERIALIZED LAKE VIEW v {LAID_OUT} AS SELECT * FROM sales;
        CREATE MATERIALIZED LAKE VIEW clustered CLUSTER BY (item) {LAID_OUT} AS SELECT * FROM sales""")
    (plain,), (file,), (clustered,) = (files_of(mlv, view) for view in ("plain", "v", "clustered"))
    assert dictionary_columns(plain) == {"shop", "kind"}
    assert dictionary_columns(file) == dictionary_columns(clustered) == {"shop", "kind", "item"}
    assert len(list(groupby(parquet.read_table(file)["shop"].to_pylist()))) == 150
    assert is_sorted(file, "kind", "shop") and is_sorted(clustered, "item")
    assert "layout: directLake, sorted by `kind`, `shop`\n" in mlv.run("explain", "v").stdout
    explained = [mlv.json("explain", view) for view in ("clustered", "plain")]
    assert [(one["layout"], one["sorted_by"]) for one in explained] == [("directLake", ["item"]), ("plain", [])]
    mlv.run("verify")


def test_increments_and_compaction_keep_the_layout_and_leave_other_files_alone(mlv):
    mlv.sql(SALES)
    (mlv.lake / "Files/_mlv").mkdir(parents=True, exist_ok=True)
    (mlv.lake / "Files/_mlv/lake.json").write_text('{"layout": "directLake"}')
    mlv.sql("CREATE MATERIALIZED LAKE VIEW v TBLPROPERTIES (delta.enableDeletionVectors = true) AS SELECT * FROM sales")
    first = files_of(mlv, "v")
    mlv.sql("INSERT INTO sales SELECT id + 200000, shop, kind, item, receipt FROM sales WHERE id < 500")
    mlv.sql("DELETE FROM sales WHERE id = 7")
    mlv.refresh("--incremental")
    (added,) = files_of(mlv, "v") - first
    assert first < files_of(mlv, "v") and is_sorted(added, "kind", "shop")
    mlv.sql("OPTIMIZE v")
    (merged,) = files_of(mlv, "v")
    assert is_sorted(merged, "kind", "shop") and "item" in dictionary_columns(merged)
    mlv.run("verify")


def test_rows_are_shared_evenly_among_row_groups_in_each_partition(mlv):
    properties = "TBLPROPERTIES ('mlv.layout' = 'directLake', parquet.block.row.count.limit = 60000)"
    mlv.sql(f"{SALES}; CREATE MATERIALIZED LAKE VIEW v PARTITIONED BY (kind) {properties} AS SELECT * FROM sales")
    for footer in map(parquet.read_metadata, files_of(mlv, "v")):
        assert [round(footer.row_group(index).num_rows / footer.num_rows, 1) for index in range(2)] == [0.5, 0.5]
    mlv.run("verify")


def test_an_unknown_layout_is_refused_and_too_many_row_groups_get_a_warning(mlv):
    create = "CREATE MATERIALIZED LAKE VIEW v TBLPROPERTIES ({}) AS SELECT id % 2 AS n FROM range(2100000)"
    assert "directLake or plain" in mlv.sql(create.format("'mlv.layout' = 'vorder'"), status=1).stderr
    assert "about 1,026 row groups" in mlv.sql(create.format("parquet.block.row.count.limit = 2048")).stderr


WORKSPACE, MODEL, REFRESH = (f"{digit * 8}-0000-4000-8000-{digit * 12}" for digit in "abc")
REFRESHES = f"/v1.0/myorg/groups/{WORKSPACE}/datasets/{MODEL}/refreshes"
TASK = f"""CREATE TASK report READS (v) TBLPROPERTIES (workspace = '{WORKSPACE}', semanticModel = '{MODEL}')
AS COMMAND refresh_semantic_model"""


class PowerBi(BaseHTTPRequestHandler):
    """Follows Microsoft's pages on enhanced refresh."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert (self.path, body["type"]) == (REFRESHES, "full")
        self.server.rows_seen.append(self.server.count_rows())
        self.reply(self.server.statuses.pop(0) if self.server.statuses else 202, {"error": {"message": "No model."}})

    def do_GET(self):
        assert self.path == f"{REFRESHES}/{REFRESH}"
        self.server.polls += 1
        self.reply(*((202, {"status": "Unknown"}) if self.server.polls % 2 else (200, self.server.ending)))

    def reply(self, status, body):
        self.send_response(status if self.headers["Authorization"] == "Bearer secret" else 403)
        self.send_header("Location", f"https://elsewhere.invalid{REFRESHES}/{REFRESH}")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def power_bi(mlv):
    mlv.sql(f"CREATE TABLE t AS SELECT 1 AS n; CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t; {TASK}")
    with HTTPServer(("127.0.0.1", 0), PowerBi) as server:
        server.statuses, server.rows_seen, server.polls, server.ending = [], [], 0, {"status": "Completed"}
        server.count_rows = lambda: mlv.read_with_delta_rs("dbo.v").num_rows
        url = f"http://127.0.0.1:{server.server_port}"
        server.variables = {"MLV_POWER_BI_URL": url, "MLV_POWER_BI_TOKEN_COMMAND": "echo secret"}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_model_is_refreshed_once_its_views_are_published_and_only_if_they_changed(mlv, power_bi):
    for options in ([], ["--atomic"]):
        mlv.sql("INSERT INTO t VALUES (2)")
        mlv.run("refresh", *options, env=power_bi.variables)
    mlv.run("refresh", env=power_bi.variables)
    assert (power_bi.rows_seen, power_bi.polls) == ([2, 3], 4)


def test_a_model_that_is_not_refreshed_fails_its_task(mlv, power_bi):
    def failure(**variables):
        done = mlv.run("refresh", env=power_bi.variables | variables, status=1)
        assert "secret" not in done.stdout + done.stderr
        return done.stderr

    assert "MLV_POWER_BI_TOKEN_COMMAND" in failure(MLV_POWER_BI_TOKEN_COMMAND="")
    assert "status 403" in failure(MLV_POWER_BI_TOKEN_COMMAND="echo wrong")
    power_bi.statuses = [429, 404]
    assert "status 404: No model." in failure()
    power_bi.ending = {"status": "Failed", "messages": [{"message": "The key 7 is repeated."}]}
    assert "The key 7 is repeated." in failure()
    assert "key 7" not in str(mlv.rows("SELECT * FROM sys_dq_metrics"))
    assert "semanticModel" in mlv.sql(TASK.replace("report", "other").replace(MODEL, "../x"), status=1).stderr
