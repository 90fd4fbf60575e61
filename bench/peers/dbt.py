"""dbt-duckdb. Its models are tables in one DuckDB file: it writes no Parquet and no Delta log, and runs no tests."""

import json
import os
import re
import shutil
from pathlib import Path

from ..arena import Arena
from ..duckdb_shell import define_views, duckdb, literal, scan
from ..judges import SameRows
from ..lake import Lake
from ..process import Usage, measure
from ..timing import Contender
from ..workloads import LoadedWorkload, View, Workload

THREADS = 4


def model_name(view: View) -> str:
    return view.name.rpartition(".")[2]


class Project:
    def __init__(self, workload: Workload, folder: Path, *, incremental: bool) -> None:
        self.workload = workload
        self.folder = folder
        self.database = folder / "models.duckdb"
        (folder / "models").mkdir(parents=True)
        # JSON is YAML.
        flags = {"send_anonymous_usage_stats": False}
        (folder / "dbt_project.yml").write_text(json.dumps({"name": "bench", "profile": "bench", "flags": flags}))
        output = {"type": "duckdb", "path": str(self.database), "threads": THREADS}
        (folder / "profiles.yml").write_text(json.dumps({"bench": {"target": "bench", "outputs": {"bench": output}}}))
        for view in workload.views:
            (folder / "models" / f"{model_name(view)}.sql").write_text(self._model(view, incremental))

    def _model(self, view: View, incremental: bool) -> str:
        references = {other.name: f"{{{{ ref('{model_name(other)}') }}}}" for other in self.workload.views}
        query = re.sub(r"\w+\.\w+", lambda name: references.get(name[0], name[0]), view.plain_query)
        if not incremental:
            return "{{ config(materialized='table') }}\n" + query
        head = "{{ config(materialized='incremental', incremental_strategy='append') }}\n"
        return head + query + "\n{% if is_incremental() %}" + view.newer_rows.format(this="{{ this }}") + "{% endif %}"

    def read_from(self, lake: Lake) -> None:
        views = define_views({table: scan(lake.files(table)) for table in self.workload.tables})
        duckdb(f"ATTACH {literal(self.database)} AS models", "USE models", *views)

    def run(self) -> Usage:
        command = [os.environ["DBT"], "run", "--project-dir", str(self.folder), "--profiles-dir", str(self.folder)]
        return measure(command, self.folder / "output")

    def check(self, judge: SameRows) -> None:
        relations = {view.name: f"models.{model_name(view)}" for view in self.workload.views}
        judge.check(relations, f"ATTACH {literal(self.database)} AS models (READ_ONLY)")


def table_models(arena: Arena[Workload]) -> Contender:
    project = Project(arena.workload, arena.folder / "dbt", incremental=False)
    project.read_from(arena.lake)
    return Contender("dbt-duckdb", project.run, lambda: project.check(arena.same_rows), warms_up=True, is_slow=True)


class IncrementalModels:
    """Models that append the rows with a greater key than they have, and would miss any other change."""

    def __init__(self, arena: Arena[LoadedWorkload]) -> None:
        self.arena = arena
        self.project = Project(arena.workload, arena.folder / "dbt-incremental", incremental=True)
        self.project.read_from(arena.lake)
        self.project.run()
        self.before = self.project.database.rename(self.project.folder / "before.duckdb")

    def after_append(self, name: str, lake: Lake) -> Contender:
        refreshed = self.arena.copy(lake, "refreshed")
        refreshed.refresh()
        judge = SameRows(refreshed, self.arena.workload.views)

        def prepare() -> None:
            shutil.copyfile(self.before, self.project.database)
            self.project.read_from(lake)

        return Contender(name, self.project.run, lambda: self.project.check(judge), prepare, is_slow=True)
