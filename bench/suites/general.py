"""The suites that every workload has."""

from contextlib import ExitStack
from functools import partial

from ..arena import Arena
from ..peers import bare_duckdb, dbt, spark
from ..timing import Contender
from ..workloads import LoadedWorkload, Workload

SHARES = [0.0001, 0.001, 0.01, 0.1]
SHARE_FOR_DBT = 0.001


def full(arena: Arena[Workload], stack: ExitStack) -> list[Contender]:
    """Rebuilding every view"""
    contenders = [arena.rebuild("LakeViews"), bare_duckdb.copy_to_parquet(arena)]
    if "dbt" in arena.peers:
        contenders.append(dbt.table_models(arena))
    if "spark" in arena.peers:
        contenders += spark.cold_then_warm(arena, stack)
    return contenders


def unchanged(arena: Arena[Workload], _: ExitStack) -> list[Contender]:
    """A refresh with nothing to do"""
    return [arena.idle_refresh("LakeViews", arena.lake), bare_duckdb.start_only(arena)]


def changes(arena: Arena[LoadedWorkload], _: ExitStack) -> list[Contender]:
    """Appends, and updates of the newest rows, with deletion vectors"""
    workload, lake = arena.workload, arena.lake_with_vectors
    contenders = [arena.rebuild("Full refresh")]
    for verb, change in [("appended", workload.append), ("updated", workload.update)]:
        contenders += [
            arena.refresh_after(f"{share * 100:g}% {verb}", lake, partial(change, share=share)) for share in SHARES
        ]
    if "dbt" in arena.peers and all(view.newer_rows for view in workload.views):
        appended = arena.changed(arena.lake, "appended", partial(workload.append, share=SHARE_FOR_DBT))
        name = f"{SHARE_FOR_DBT * 100:g}% appended, dbt's incremental models"
        contenders.append(dbt.IncrementalModels(arena).after_append(name, appended))
    return contenders
