"""OpenLineage's events, held to the models of its Python client."""

import importlib
import json
import pkgutil
import signal
import socket
import subprocess
import sys
import types
import typing
from datetime import datetime
from enum import Enum

import attrs
import pytest
from cloud_lakes import CloudMlv
from openlineage.client import generated
from openlineage.client.event_v2 import RunEvent
from openlineage.client.generated import base
from program import run_program
from serving import GATE, SHOP, TOKENS, wait_for
from webhooks import Receiver

# By the URL of their schema.
FACETS = {
    model._get_schema(): model
    for module in pkgutil.iter_modules(generated.__path__)
    for model in vars(importlib.import_module(f"openlineage.client.generated.{module.name}")).values()
    if isinstance(model, type) and issubclass(model, base.BaseFacet)
}
DESCRIBED = """
CREATE MATERIALIZED LAKE VIEW gold.large (doubled COMMENT 'Twice the total', CONSTRAINT small CHECK (doubled < 30)
  ON MISMATCH WARN) COMMENT 'Large orders'
TBLPROPERTIES ('mlv.owner' = 'Finance', 'mlv.tags' = 'daily, money')
AS SELECT 2 * total AS doubled FROM silver.totals WHERE total > 5
"""


def build(kind, value):
    """Makes the client's model, which refuses unknown and missing keys, and checks every value's type."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return build(arguments[0], value)
    if origin is list:
        assert isinstance(value, list)
        return [build(arguments[0], item) for item in value]
    if origin is dict:
        return {key: build(arguments[1], item) for key, item in value.items()}
    if kind is typing.Any:
        return value
    if issubclass(kind, Enum):
        return kind(value)
    if not attrs.has(kind):
        assert type(value) is kind
        return value
    if issubclass(kind, base.BaseFacet):
        if value["_schemaURL"] == base.RunFacet._get_schema():
            return base.RunFacet(producer=value["_producer"])
        # The specification has assertions only for inputs. A view's rules judge the output, so they stand there.
        assert issubclass(FACETS[value["_schemaURL"]], kind) or "assertions" in value
        kind = FACETS[value["_schemaURL"]]
    hints = typing.get_type_hints(kind, localns=vars(sys.modules[kind.__module__]))
    return kind(**{key.lstrip("_"): build(hints[key], item) for key, item in value.items() if "schemaURL" not in key})


def check(events):
    """Every event is valid, and every run starts once and then ends once."""
    runs = {}
    for event in events:
        assert event["schemaURL"] == build(RunEvent, event).schemaURL
        runs.setdefault(event["run"]["runId"], []).append(event)
    for start, end in runs.values():
        assert start["eventType"] == "START" != end["eventType"]
        assert start["job"]["name"] == end["job"]["name"]
        assert datetime.fromisoformat(start["eventTime"]) < datetime.fromisoformat(end["eventTime"])
        if parent := end["run"]["facets"].get("parent"):
            assert runs[parent["run"]["runId"]][0]["job"]["name"] == parent["job"]["name"]
    return {end["job"]["name"]: end for _, end in runs.values()}


def endings(jobs):
    return {name: event["eventType"] for name, event in jobs.items()}


class EventFile:
    def __init__(self, path):
        self.path = path
        self.env = {"MLV_OPENLINEAGE": path}

    def take(self):
        """The last event of each job since the last call."""
        events = [json.loads(line) for line in self.path.read_text().splitlines()]
        self.path.unlink()
        return check(events)


@pytest.fixture
def log(mlv, tmp_path):
    mlv.sql(SHOP)
    return EventFile(tmp_path / "events/all.jsonl")


@pytest.fixture
def receiver():
    receiver = Receiver()
    yield receiver
    receiver.close()


def test_a_new_view_is_described_in_full(mlv, log):
    mlv.sql(DESCRIBED, env=log.env)
    jobs = log.take()
    assert endings(jobs) == {"create": "COMPLETE", "gold.large": "COMPLETE"}
    event = jobs["gold.large"]
    source = {"namespace": "file", "name": str(mlv.folder("silver.orders"))}
    (read,), (written,) = event["inputs"], event["outputs"]
    assert (read["name"], read["facets"]["version"]["datasetVersion"]) == (source["name"], "0")
    assert written["name"] == str(mlv.folder("gold.large"))
    assert written["outputFacets"]["outputStatistics"]["rowCount"] == 2
    facets = written["facets"]
    assert facets["schema"]["fields"] == [{"name": "doubled", "type": "int", "description": "Twice the total"}]
    total = source | {"field": "total"}
    assert facets["columnLineage"]["fields"] == {
        "doubled": {"inputFields": [total | {"transformations": [{"type": "DIRECT", "subtype": "TRANSFORMATION"}]}]}
    }
    assert facets["columnLineage"]["dataset"] == [
        total | {"transformations": [{"type": "INDIRECT", "subtype": "FILTER"}]}
    ]
    (rule,) = facets["dataQualityAssertions"]["assertions"]
    assert (rule["name"], rule["success"], rule["actual"], rule["severity"]) == ("small", False, "1", "warn")
    assert facets["dataQualityMetrics"]["rowCount"] == 2
    assert facets["symlinks"]["identifiers"][0]["name"] == "gold.large"
    assert event["job"]["facets"]["sql"]["query"].startswith("SELECT 2 * total")
    for described in (facets, event["job"]["facets"]):
        assert described["documentation"]["description"] == "Large orders"
        assert described["ownership"]["owners"] == [{"name": "Finance"}]
        tags = {tag["key"]: tag["value"] for tag in described["tags"]["tags"]}
        assert tags == {"daily": "true", "money": "true"}


def test_an_increment_tells_its_own_rows_and_the_quality_of_the_whole_view(mlv, log):
    mlv.sql("INSERT INTO bronze.orders VALUES (4, 40)")
    run = mlv.json("refresh", "--incremental", env=log.env | {"MLV_OPENLINEAGE_NAMESPACE": "shop"})
    jobs = log.take()
    assert (jobs["refresh"]["run"]["runId"], jobs["refresh"]["job"]["namespace"]) == (run["run_id"], "shop")
    (written,) = jobs["silver.orders"]["outputs"]
    assert written["outputFacets"]["outputStatistics"]["rowCount"] == 1
    assert written["facets"]["dataQualityMetrics"]["rowCount"] == 3
    assert [rule["actual"] for rule in written["facets"]["dataQualityAssertions"]["assertions"]] == ["1", "0"]

    mlv.sql("REFRESH MATERIALIZED LAKE VIEW silver.orders", env=log.env)
    event = log.take()["silver.orders"]
    assert event["run"]["facets"]["lakeviews_refresh"]["policy"] == "NoRefresh"
    assert event["outputs"][0]["outputFacets"]["outputStatistics"]["rowCount"] == 0


def test_a_failure_fails_its_view_and_aborts_those_downstream(mlv, log):
    mlv.sql("ALTER MATERIALIZED LAKE VIEW silver.orders SET TBLPROPERTIES ('mlv.sensitive' = true)")
    mlv.sql("INSERT INTO bronze.orders VALUES (NULL, 987654321)")
    mlv.run("refresh", env=log.env, status=1)
    jobs = log.take()
    assert endings(jobs) == {"refresh": "FAIL", "silver.orders": "FAIL", "gold.revenue": "ABORT"}
    failed = jobs["silver.orders"]
    assert "MLV_CONSTRAINT_VIOLATION" in failed["run"]["facets"]["errorMessage"]["message"]
    assert "has_id" in [rule["name"] for rule in failed["outputs"][0]["facets"]["dataQualityAssertions"]["assertions"]]
    assert "outputFacets" not in failed["outputs"][0]
    assert "987654321" not in json.dumps(jobs)


def test_a_replacement_that_fails_does_not_pass_for_the_old_query(mlv, log):
    create = "CREATE OR REPLACE MATERIALIZED LAKE VIEW gold.revenue"
    mlv.sql(f"{create} (CONSTRAINT no CHECK (a < 0)) AS SELECT 1 AS a", env=log.env, status=1)
    event = log.take()["gold.revenue"]
    assert (event["eventType"], event["inputs"], "sql" in event["job"]["facets"]) == ("FAIL", [], False)
    mlv.sql(f"{create} AS SELECT int(raise_error('no')) AS a", env=log.env, status=1)
    assert endings(log.take()) == {"create": "ABORT", "gold.revenue": "ABORT"}


def test_tasks_and_folders_are_part_of_it(mlv, log):
    (mlv.lake / "Files/in").mkdir(parents=True)
    (mlv.lake / "Files/in/a.csv").write_text("id,total\n7,70\n")
    mlv.sql("""
        CREATE MATERIALIZED LAKE VIEW landed
        USING OneLake_Files OPTIONS ('path' = 'Files/in/', 'format' = 'csv', 'header' = 'true');
        CREATE TASK bronze.copy READS (dbo.landed) WRITES (bronze.orders)
        AS INSERT INTO bronze.orders SELECT id, total FROM dbo.landed""")
    mlv.run("refresh", env=log.env)
    jobs = log.take()
    assert jobs["dbo.landed"]["inputs"] == [{"namespace": "file", "name": str(mlv.lake / "Files/in")}]
    task = jobs["bronze.copy"]
    assert task["job"]["facets"]["jobType"]["jobType"] == "TASK"
    datasets = [dataset["name"] for dataset in task["inputs"] + task["outputs"]]
    assert datasets == [str(mlv.folder("dbo.landed")), str(mlv.folder("bronze.orders"))]


def test_the_project_names_the_destination_unless_the_environment_does(log, tmp_path):
    (tmp_path / "mlv.toml").write_text('lake = "lake"\nopenlineage = "events/all.jsonl"\n')
    run_program("refresh", cwd=tmp_path, env={"MLV_OPENLINEAGE": ""})
    assert not log.path.exists()
    run_program("refresh", cwd=tmp_path / "lake")
    assert set(log.take()) == {"refresh", "silver.orders", "gold.revenue"}
    assert "kafka://" in run_program("refresh", cwd=tmp_path, env={"MLV_OPENLINEAGE": "kafka://x"}, status=2).stderr


def test_an_endpoint_gets_the_events_with_the_key(mlv, log, receiver):
    assert (
        "warning" not in mlv.run("refresh", env={"MLV_OPENLINEAGE": receiver.url, "MLV_OPENLINEAGE_KEY": "k3y"}).stderr
    )
    assert len(check(receiver.take("/api/v1/lineage"))) == 3
    assert receiver.credentials == {"Bearer k3y"}
    mlv.run("refresh", env={"MLV_OPENLINEAGE": receiver.url + "/own/path?a=b"})
    assert len(check(receiver.take("/own/path?a=b"))) == 3


def test_a_destination_that_fails_warns_and_is_not_tried_for_each_event(mlv, log, receiver, tmp_path):
    receiver.refusals = [503, 503]
    twice = "REFRESH MATERIALIZED LAKE VIEW gold.revenue FULL;" * 2
    errors = mlv.sql(twice, env={"MLV_OPENLINEAGE": receiver.url + "/secret", "MLV_OPENLINEAGE_KEY": "secret"}).stderr
    assert errors.count("4 events lost: it answered with status 503") == 2 and "secret" not in errors
    assert (receiver.refusals, receiver.messages) == ([503], [])

    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert "6 events lost: Timeout" in mlv.run("refresh", env={"MLV_OPENLINEAGE": url}).stderr
    assert "6 events lost: Is a directory" in mlv.run("refresh", env={"MLV_OPENLINEAGE": tmp_path}).stderr


def test_the_server_tells_of_its_runs_its_schedules_and_its_sql(mlv, log, serve):
    mlv.run("schedule", "add", "nightly", "--when", "daily at '03:00'")
    server = serve(tokens=TOKENS | log.env)
    run = server.refresh()
    wait_for(lambda: any(line["event"] == "run_finished" for line in server.log()))
    assert log.take()["api"]["run"]["runId"] == run["run_id"]
    server.sql(DESCRIBED)
    assert set(log.take()) == {"create", "gold.large"}
    server.request("POST", "schedules/nightly/run", status=202)
    wait_for(lambda: sum(line["event"] == "run_finished" for line in server.log()) == 2)
    assert endings(log.take())["schedule:nightly"] == "COMPLETE"


def test_the_server_logs_lost_events(log, serve, tmp_path):
    server = serve(tokens=TOKENS | {"MLV_OPENLINEAGE": tmp_path})
    assert server.refresh()["status"] == "Completed"
    (line,) = wait_for(lambda: [line for line in server.log() if line["event"] == "run_warning"])
    assert "6 events lost" in line["warning"]


@pytest.mark.parametrize(("number", "ending"), [(signal.SIGINT, "ABORT"), (signal.SIGKILL, "FAIL")])
def test_a_run_that_is_stopped_or_killed_gets_its_end(mlv, log, tmp_path, number, ending):
    mlv.sql(GATE)
    gate = f"gate=until [ -e '{tmp_path}/open' ]; do sleep 0.05; done"
    process = mlv.start("--allow-command", gate, "refresh", "bronze.gate", env=log.env)
    try:
        wait_for(lambda: log.path.exists() and "bronze.gate" in log.path.read_text())
        wait_for(lambda: list(mlv.lake.glob("Files/_mlv/runs/*.progress")))
        process.send_signal(number)
        process.communicate()
    finally:
        (tmp_path / "open").touch()
    mlv.run("runs", env=log.env)
    assert endings(log.take()) == {"refresh": ending, "bronze.gate": ending}


def test_apply_and_rollback_are_told_with_the_git_commit(mlv, log, tmp_path, serve):
    (tmp_path / "mlv.toml").write_text('lake = "lake"\nopenlineage = "events/all.jsonl"\n')
    (tmp_path / "views").mkdir()
    (tmp_path / "views/large.sql").write_text(DESCRIBED)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in ("init", "add mlv.toml views", "commit -m first", "rev-parse HEAD"):
        commit = subprocess.check_output(git + step.split(), cwd=tmp_path, text=True).strip()
    run_program("apply", cwd=tmp_path)
    jobs = log.take()
    assert jobs["apply"]["run"]["facets"]["lakeviews_run"]["gitCommit"] == commit
    facets = jobs["gold.large"]["outputs"][0]["facets"]
    assert {tag["key"]: tag["value"] for tag in facets["tags"]["tags"]}["mlv.commit"] == commit
    assert (facets["dataQualityMetrics"]["rowCount"], list(facets["columnLineage"]["fields"])) == (2, ["doubled"])
    assert serve().get("views/gold.large")["commit"] == commit

    (tmp_path / "views/large.sql").write_text(DESCRIBED.replace("2 *", "3 *"))
    (tmp_path / "views/bad.sql").write_text(
        "CREATE MATERIALIZED LAKE VIEW gold.bad (CONSTRAINT no CHECK (doubled < 0)) AS SELECT * FROM gold.large"
    )
    run_program("apply", cwd=tmp_path, status=1)
    assert endings(log.take()) == {"apply": "FAIL", "gold.large": "ABORT", "gold.bad": "FAIL"}

    (tmp_path / "views/bad.sql").unlink()
    run_program("apply", cwd=tmp_path)
    run_program("rollback", log.take()["apply"]["run"]["runId"], cwd=tmp_path)
    jobs = log.take()
    assert endings(jobs) == {"rollback": "COMPLETE", "gold.large": "COMPLETE"}
    assert jobs["gold.large"]["job"]["facets"]["sql"]["query"].startswith("SELECT 2 * total")


def test_a_dataset_in_a_bucket_is_named_as_the_specification_has_it(minio, tmp_path):
    mlv, file = CloudMlv(minio, tmp_path), tmp_path / "events.jsonl"
    mlv.sql("CREATE TABLE t AS SELECT 1 AS n; CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM t")
    mlv.run("refresh", "--full", env={"MLV_OPENLINEAGE": file})
    inputs = [dataset for line in file.read_text().splitlines() for dataset in json.loads(line).get("inputs", [])]
    assert {(dataset["namespace"], dataset["name"]) for dataset in inputs} == {
        (f"s3://{mlv.bucket}", "lake/Tables/dbo/t")
    }
