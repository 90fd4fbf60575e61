"""Publishing all views or none: atomic refreshes, kills, full disks and rival writers."""

import json
import random
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from delta_tables import assert_rows
from program import PROGRAM
from projects import LARGE, SETTINGS, SILVER, TOTALS, Project, read_views, stored_files
from serving import Server, by_name, wait_for

SEED = 20240517
GUARDED = TOTALS.replace("\nAS", " (CONSTRAINT small CHECK (total < 100)) AS")


def outcomes(views):
    return {name: view["error"]["code"] if view["error"] else view["policy"] for name, view in views.items()}


def test_an_atomic_refresh_publishes_all_or_none_and_so_does_its_retry(project):
    mlv = project.prod
    project.declare(totals=GUARDED)
    project.run("apply")
    mlv.sql("INSERT INTO bronze.orders VALUES (5, 'a', 1000)")
    before = stored_files(mlv)
    failed = mlv.json("refresh", "--atomic", status=1)
    assert outcomes(by_name(failed["views"])) == {
        "gold.counts": "MLV_NOT_PUBLISHED",
        "silver.orders": "MLV_NOT_PUBLISHED",
        "gold.totals": "MLV_CONSTRAINT_VIOLATION",
    }
    mlv.run("runs", failed["run_id"], "--retry", status=1)
    assert stored_files(mlv) == before

    mlv.sql("UPDATE bronze.orders SET amount = 50 WHERE id = 5")
    assert set(outcomes(mlv.refresh("--atomic", "--incremental")).values()) == {"IncrementalRefresh"}
    assert_rows(mlv, "gold.totals", [["a", 80]])
    assert set(outcomes(mlv.refresh()).values()) == {"NoRefresh"}
    mlv.run("verify")


def test_tasks_come_before_and_after_the_publication(project):
    mlv = project.prod
    mlv.sql("""CREATE TABLE seen (total BIGINT);
      CREATE TASK load WRITES (bronze.orders) AS 'INSERT INTO bronze.orders VALUES (5, "a", 50)';
      CREATE TASK tell READS (gold.totals) WRITES (seen) AS 'INSERT INTO seen SELECT total FROM gold.totals'""")
    project.declare(totals=GUARDED)
    project.run("apply")
    mlv.refresh("--atomic")
    assert mlv.refresh("--atomic", status=1)["dbo.tell"]["status"] == "Skipped"
    assert mlv.rows("SELECT * FROM seen") == [[80]]
    mlv.sql("CREATE MATERIALIZED LAKE VIEW later AS SELECT * FROM seen")
    assert "lies between views" in mlv.run("refresh", "--atomic", status=1).stderr


def test_an_atomic_schedule_publishes_nothing_of_a_failed_run(project):
    project.write("mlv.toml", SETTINGS + "[schedules.often]\nwhen = 'EVERY 1 SECOND'\natomic = true")
    project.declare(totals=GUARDED)
    project.run("apply")
    project.prod.sql("INSERT INTO bronze.orders VALUES (5, 'a', 1000)")
    server = Server(project.prod, "--poll", "0.1")
    try:
        run = wait_for(lambda: [run for run in server.get("runs")["runs"] if run["status"] == "Failed"])[0]
    finally:
        assert server.stop() == 0
    assert (run["schedule"], run["atomic"], run["views_skipped"]) == ("often", True, 2)
    assert project.prod.rows("SELECT * FROM gold.counts") == [[4]]


def views_refreshed(project):
    return sum(run["refreshed"] for run in project.prod.records("runs"))


class Trial:
    """A job on a project, with what its lake shows before and after, and the steps of an undisturbed run."""

    def __init__(self, project, job):
        self.original, self.job = project, job
        self.before = read_views(project.prod)
        trace = project.folder.parent / "trace"
        copy = self.fresh_copy()
        assert self.run(copy, trace=trace).returncode == 0
        self.after = read_views(copy.prod)
        self.steps = trace.read_text().splitlines()
        self.decision = next(at for at, step in enumerate(self.steps) if step.endswith("/publish.json"))

    def fresh_copy(self):
        shutil.rmtree(self.original.folder.parent / "copy", ignore_errors=True)
        return Project(shutil.copytree(self.original.folder, self.original.folder.parent / "copy"))

    def run(self, project, **fault):
        variables = {f"FAULT_{name.upper()}": value for name, value in (fault | {"folder": project.prod.lake}).items()}
        return project.run(
            *self.job, status=None, env={"LD_PRELOAD": PROGRAM.with_name("libfile_faults.so")} | variables
        )

    def chosen_steps(self, long):
        """Those just after the decision matter most."""
        steps = range(len(self.steps))
        return steps if long else [*random.Random(SEED).sample(steps, 2), self.decision + 6]

    def check_and_finish(self, project):
        names = {row["name"] for row in project.prod.records("ls")}
        assert self.before.keys() & self.after.keys() <= names
        project.prod.sql("CREATE SCHEMA IF NOT EXISTS dbo")
        now = read_views(project.prod)
        assert now in (self.before, self.after)
        if now == self.before:
            assert views_refreshed(project) == views_refreshed(self.original)
            project.run(*self.job)
        assert read_views(project.prod) == self.after
        project.prod.run("verify")
        return now == self.after


@pytest.fixture(params=["apply", "refresh", "rollback"])
def trial(request, project):
    if request.param == "refresh":
        project.prod.sql("INSERT INTO bronze.orders VALUES (5, 'c', 50)")
        return Trial(project, ["refresh", "--atomic"])
    project.declare(
        silver=SILVER.replace("id,", "id, 1 AS one,"),
        large=LARGE.replace("10", "1"),
        counts=None,
        ones="CREATE MATERIALIZED LAKE VIEW extra.ones AS SELECT one FROM silver.large",
    )
    return Trial(project, ["apply", "--prune"] if request.param == "apply" else ["rollback", project.apply("--prune")])


def test_after_a_kill_the_next_writer_finds_all_or_none(trial, long, report):
    finished_by_another = 0
    chosen = trial.chosen_steps(long)
    # Threads make the steps before the decision vary in number, so one kill may miss the publication.
    for number, step in enumerate([*chosen, *range(trial.decision - 8, len(trial.steps), 4)]):
        if number >= len(chosen) and finished_by_another:
            break
        print("step", step, trial.steps[step])
        project = trial.fresh_copy()
        was_killed = trial.run(project, kind="kill", step=step).returncode == -signal.SIGKILL
        was_under_way = (project.prod.lake / "Files/_mlv/publish.json").exists()
        assert trial.check_and_finish(project) or not was_under_way
        finished_by_another += was_killed and was_under_way
    assert finished_by_another > 0
    if long:
        report(f"{trial.job[0]}: killed at {len(trial.steps)} steps, {finished_by_another} of them while publishing")


def test_after_a_full_disk_the_next_writer_finds_all_or_none(trial, long):
    for step in trial.chosen_steps(long):
        print("step", step, trial.steps[step])
        project = trial.fresh_copy()
        result = trial.run(project, kind="full", step=step)
        assert result.returncode == 0 or "No space left on device" in result.stderr
        trial.check_and_finish(project)


def kill_before_the_first_commit(project):
    project.declare(silver=SILVER + " WHERE id > 1")
    trial = Trial(project, ["apply"])
    copy = trial.fresh_copy()
    trial.run(copy, kind="kill", step=trial.decision + 2)
    assert (copy.prod.lake / "Files/_mlv/publish.json").exists()
    assert read_views(copy.prod) == trial.before
    return trial, copy


def test_no_view_is_published_over_a_version_that_another_program_took(project):
    trial, project = kill_before_the_first_commit(project)
    project.prod.delta_table("silver.orders").delete("id = 3")
    project.prod.run("refresh")
    assert read_views(project.prod) == trial.before
    project.run("apply")
    assert read_views(project.prod) == trial.after


def test_an_interrupted_rollback_is_given_up_once_another_program_has_vacuumed_its_files(project: Project) -> None:
    project.prod.sql("UPDATE bronze.orders SET amount = amount + 1")
    trial = Trial(project, ["rollback", project.json("refresh")["run_id"]])
    copy = trial.fresh_copy()
    trial.run(copy, kind="kill", step=trial.decision + 2)
    assert (copy.prod.lake / "Files/_mlv/publish.json").exists()
    assert copy.prod.delta_table("gold.totals").vacuum(0, dry_run=False, enforce_retention_duration=False)
    copy.prod.sql("CREATE SCHEMA IF NOT EXISTS dbo")
    assert read_views(copy.prod) == trial.before


def test_a_list_of_steps_cannot_lead_out_of_the_lake_or_be_newer(project):
    intent = project.prod.lake / "Files/_mlv/publish.json"
    step = {"file": "Files/_mlv/../../../outside", "before": None, "after": "x"}
    intent.write_text(json.dumps({"format": 1, "steps": [step]}))
    assert "publish.json is damaged" in project.run("refresh", status=1).stderr
    assert not (project.prod.lake.parent / "outside").exists()
    intent.write_text(json.dumps({"format": 99, "steps": []}))
    assert "MLV_NEWER_FORMAT" in project.run("refresh", status=1).stderr


def test_applies_succeed_among_refreshes_and_readers_miss_no_view(project, long):
    mlv, rounds = project.prod, 40 if long else 5

    def apply_all():
        for factor in range(2, rounds + 2):
            project.declare(silver=SILVER.replace("customer, amount", f"customer, amount * {factor} AS amount"))
            project.run("apply")

    with ThreadPoolExecutor() as pool:
        applies = pool.submit(apply_all)

        def refresh_meanwhile(*options):
            while not applies.done():
                mlv.sql("INSERT INTO bronze.orders VALUES (9, 'z', 10)")
                mlv.run("refresh", *options)

        rivals = [pool.submit(refresh_meanwhile), pool.submit(refresh_meanwhile, "--atomic")]
        while not applies.done():
            assert mlv.rows("SELECT total % 30 FROM gold.totals WHERE customer = 'a'") == [[0]]
        for future in [applies, *rivals]:
            future.result()
    mlv.run("verify")
    mlv.run("refresh")
    assert mlv.rows("SELECT total FROM gold.totals WHERE customer = 'a'") == [[30 * (rounds + 1)]]
