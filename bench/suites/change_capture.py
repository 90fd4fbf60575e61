"""AUTO CDC, beside its own first build and a MERGE that is written by hand."""

import time
from contextlib import ExitStack

from ..arena import Arena
from ..lake import Lake
from ..process import Usage, expect, measure
from ..timing import Contender, median_of
from ..workloads.customers import Customers
from .everyday import STEADY_TURNS, TURNS, RepeatedRefreshes

DIFFERENCE = """SELECT count(*) FROM (
    (TABLE customers EXCEPT ALL TABLE merged) UNION ALL (TABLE merged EXCEPT ALL TABLE customers))"""


def scattered_events(arena: Arena[Customers], _: ExitStack) -> list[Contender]:
    """Scattered events, time after time"""
    workload = arena.workload

    def build() -> Usage:
        return measure(arena.copy(arena.lake, "running").command("sql", workload.STATEMENT), arena.folder / "output")

    def create(lake: Lake) -> None:
        lake.sql(workload.STATEMENT)
        workload.copy_for_merge(lake)

    def merge() -> Usage:
        """Times the MERGE within this process, so Python's start-up, memory and I/O are not counted."""
        lake, usages = arena.copy(built, "running"), []
        for turn in range(TURNS):
            workload.add_events(lake, turn)
            start, cpu_start = time.perf_counter(), time.process_time()
            workload.merge(lake, turn)
            usages.append(Usage(time.perf_counter() - start, 0, 0, 0, time.process_time() - cpu_start))
        return median_of(usages[-STEADY_TURNS:])

    def compare_rows() -> None:
        arena.running.refresh()
        expect("rows that differ", arena.running.number(DIFFERENCE), 0)

    built = arena.changed(arena.lake, "created", create)
    turns = RepeatedRefreshes(lambda: arena.copy(built, "running"), workload.add_events)
    return [
        Contender("First build", build),
        Contender(f"{workload.events:,} events", turns.run, turns.verify, is_slow=True),
        Contender("The same by MERGE in delta-rs", merge, compare_rows, is_slow=True),
    ]
