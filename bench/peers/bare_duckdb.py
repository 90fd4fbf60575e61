"""The baseline: DuckDB writes the queries to Parquet, with no constraints, statistics, syncs or commits."""

import shutil

from ..arena import Arena
from ..duckdb_shell import define_views, literal, scan, shell
from ..process import measure
from ..timing import Contender
from ..workloads import Workload


def copy_to_parquet(arena: Arena[Workload]) -> Contender:
    workload, folder = arena.workload, arena.folder / "duckdb"
    script = ["SET preserve_insertion_order = false"]
    script += define_views({table: scan(arena.lake.files(table)) for table in workload.tables})
    outputs = {view.name: folder / f"{view.name}.parquet" for view in workload.views}
    for view in workload.views:
        script.append(f"COPY ({view.plain_query}) TO {literal(outputs[view.name])}")
        if any(view.name in other.query for other in workload.views):
            script += define_views({view.name: scan([outputs[view.name]])})

    def prepare() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        (folder / "script.sql").write_text(";\n".join(script))

    return Contender(
        "Bare DuckDB",
        lambda: measure([*shell(), "-f", folder / "script.sql"], folder / "output"),
        lambda: arena.same_rows.check({name: scan([file]) for name, file in outputs.items()}),
        prepare,
    )


def start_only(arena: Arena[Workload]) -> Contender:
    return Contender("Bare DuckDB, `SELECT 1`", lambda: measure([*shell(), "-c", "SELECT 1"], arena.folder / "output"))
