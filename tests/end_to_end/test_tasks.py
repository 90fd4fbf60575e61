"""Steps of the graph that are not views, and running again what failed."""

import json
import signal
from pathlib import Path

from program import PROGRAM, Mlv
from serving import GATE, SHOP, by_name, wait_for


def allow(**commands):
    return [part for name, command in commands.items() for part in ("--allow-command", f"{name}={command}")]


def statuses(views):
    return {name: view["status"] for name, view in views.items()}


def test_a_loader_runs_before_the_views_and_a_publisher_after_them(mlv, tmp_path):
    (tmp_path / "new.csv").write_text("id,total\n4,400\n")
    mlv.sql(SHOP)
    mlv.sql("""CREATE TASK bronze.loader WRITES (bronze.orders) AS COMMAND load;
               CREATE TASK gold.publisher READS (gold.revenue) AS COMMAND publish""")
    commands = allow(
        load=f"'{PROGRAM}' load '{tmp_path}/new.csv' --into bronze.orders --mode append",
        publish=f"(echo $MLV_TASK; '{PROGRAM}' --format csv sql 'SELECT * FROM gold.revenue') >> '{tmp_path}/out'",
    )
    assert list(mlv.refresh(*commands)) == ["bronze.loader", "silver.orders", "gold.revenue", "gold.publisher"]
    assert (tmp_path / "out").read_text() == "gold.publisher\nrevenue\n430\n"

    # The file is not loaded twice, so there is nothing to publish.
    assert mlv.refresh(*commands)["gold.publisher"]["policy"] == "NoRefresh"
    assert (tmp_path / "out").read_text().count("430") == 1
    assert list(mlv.refresh("silver.orders")) == ["silver.orders"]
    assert list(mlv.refresh("+silver.orders", *commands)) == ["bronze.loader", "silver.orders"]


def test_a_publisher_runs_again_when_only_the_columns_change(mlv: Mlv) -> None:
    mlv.sql("""CREATE TABLE t (a INT) TBLPROPERTIES ('delta.columnMapping.mode' = 'name'); INSERT INTO t VALUES (1);
               CREATE TASK publisher READS (t) AS SELECT * FROM t""")
    mlv.refresh()
    mlv.sql("ALTER TABLE t RENAME COLUMN a TO b")
    assert [mlv.refresh()["dbo.publisher"]["policy"] for _ in range(2)] == [None, "NoRefresh"]


def test_a_task_of_statements_feeds_views_in_the_same_run(mlv):
    mlv.sql(SHOP)
    mlv.sql("""CREATE TASK bronze.stock WRITES (bronze.orders) AS
               'DELETE FROM bronze.orders WHERE id = 9; INSERT INTO bronze.orders VALUES (9, 5)'""")
    mlv.refresh()
    assert mlv.rows("SELECT * FROM gold.revenue") == [[35]]
    assert mlv.rows("SELECT count(*) FROM sys_dq_metrics WHERE IsTask") == [[1]]
    assert "stock" in mlv.run("lineage", "gold.revenue").stdout
    mlv.run("verify")
    assert "stock" not in mlv.run("report").stdout


def test_a_task_fills_the_folder_of_a_view_of_files(mlv):
    folder = mlv.lake / "Files/in"
    folder.mkdir(parents=True)
    (folder / "1.csv").write_text("n\n1\n")
    mlv.sql("""CREATE MATERIALIZED LAKE VIEW landed USING OneLake_Files
               OPTIONS (format 'csv', path 'in', header 'true');
               CREATE TASK fetcher WRITES ('in') AS COMMAND fetch""")
    mlv.refresh("+dbo.landed", *allow(fetch='printf "n\\n2\\n" > "$MLV_LAKE/Files/in/2.csv"'))
    assert mlv.rows("SELECT sum(n) FROM landed") == [[3]]


def test_a_command_runs_only_where_the_operator_allows_it(mlv):
    mlv.sql(SHOP + "CREATE TASK bronze.loader WRITES (bronze.orders) AS COMMAND load")
    views = mlv.refresh(status=1)
    assert views["bronze.loader"]["error"]["code"] == "MLV_NOT_ALLOWED"
    assert views["gold.revenue"]["status"] == "Skipped"
    mlv.run("refresh", env={"MLV_COMMAND_LOAD": "true"})


def test_a_retry_runs_what_failed_or_was_skipped(mlv):
    mlv.sql(SHOP + "CREATE TASK bronze.loader WRITES (bronze.orders) AS COMMAND load")
    mlv.sql("CREATE MATERIALIZED LAKE VIEW apart AS SELECT 1 AS n")
    failed = mlv.json("refresh", *allow(load="echo no route to the shop >&2; exit 3"), status=1)
    assert "status 3: no route to the shop" in by_name(failed["views"])["bronze.loader"]["error"]["message"]

    retry = mlv.json("runs", failed["run_id"][:8], "--retry", *allow(load="true"))
    assert statuses(by_name(retry["views"])) == dict.fromkeys(
        ["bronze.loader", "silver.orders", "gold.revenue"], "Completed"
    )
    assert mlv.records("runs")[0]["trigger"] == "retry"
    assert "nothing to retry" in mlv.run("runs", retry["run_id"], "--retry", status=1).stderr


def start_at_gate(mlv, tmp_path):
    mlv.sql(SHOP + GATE)
    process = mlv.start("--format", "json", "refresh", *allow(gate=f"echo $$ > '{tmp_path}/pid'; exec sleep 900"))
    pid_file = tmp_path / "pid"
    return process, int(wait_for(lambda: pid_file.exists() and pid_file.read_text()))


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_cancelling_a_run_ends_its_command(mlv, tmp_path):
    process, command = start_at_gate(mlv, tmp_path)
    running = mlv.records("runs")[0]
    assert running["status"] == "Running"
    mlv.run("runs", running["run_id"], "--cancel")
    assert json.loads(process.communicate()[0])["status"] == "Cancelled"
    assert not is_alive(command)


def test_a_run_whose_process_died_is_failed_and_can_be_retried(mlv, tmp_path):
    process, command = start_at_gate(mlv, tmp_path)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    wait_for(lambda: not is_alive(command))
    dead = mlv.records("runs")[0]
    assert dead["status"] == "Failed"
    retry = mlv.json("runs", dead["run_id"], "--retry", *allow(gate="true"))
    assert list(by_name(retry["views"])) == ["bronze.gate", "silver.orders", "gold.revenue"]
