"""Times mlv and its peers as whole processes that take turns, and checks the rows of every run."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from . import chart, report
from .arena import Arena
from .duckdb_shell import duckdb
from .process import ROOT, BenchError
from .suites import (
    Suite,
    accounting,
    change_capture,
    everyday,
    far_away,
    fixed_costs,
    general,
    layout,
    on_spark,
    plans,
    special,
    sql_clients,
    view_tests,
)
from .timing import compare
from .workloads import Workload
from .workloads.adventureworks import AdventureWorks
from .workloads.customers import Customers
from .workloads.many_views import ManyViews
from .workloads.medallion import Medallion
from .workloads.recent_days import RecentDays
from .workloads.sales import Report, Sales
from .workloads.small import Stream, WideView
from .workloads.tpch import Tpch
from .workloads.warehouse import Warehouse

FOLDER = ROOT / "build" / "bench"
REAL_DATA = ROOT.parent / "shared" / "data" / "adventureworks"
PEERS = ("dbt", "spark")


@dataclass(frozen=True)
class Entry:
    # Takes the folder of AdventureWorks's CSV files, if there is one.
    make: Callable[[Path | None], Workload]
    special_suites: tuple[Suite, ...] = ()
    peers: tuple[str, ...] = PEERS
    general_suites: tuple[Suite, ...] = (general.full, general.unchanged, general.changes)

    @property
    def suites(self) -> list[Suite]:
        return [*self.general_suites, *self.special_suites]


WORKLOADS = {
    "x1": Entry(
        lambda data: AdventureWorks(1, data),
        (special.constraints, view_tests.unit_tests, far_away.far_append, far_away.small_files, on_spark.spark_engine),
    ),
    "x32": Entry(lambda data: AdventureWorks(32, data)),
    "x320": Entry(
        lambda data: AdventureWorks(320, data),
        (special.constraints, special.other_changes, special.more_rows, special.memory, on_spark.spark_engine),
    ),
    "tpch": Entry(lambda _: Tpch(1), (everyday.refresh_functions,)),
    "medallion": Entry(lambda _: Medallion()),
    "warehouse": Entry(
        lambda _: Warehouse(3_000_000), (everyday.everyday, accounting.accounting), general_suites=(general.full,)
    ),
    "warehouse-small": Entry(lambda _: Warehouse(600_000), (everyday.choice,), general_suites=()),
    "warehouse-large": Entry(lambda _: Warehouse(30_000_000), (everyday.everyday_at_scale,), general_suites=()),
    "customers": Entry(lambda _: Customers(3_000_000, 3000), (change_capture.scattered_events,), general_suites=()),
    "sales": Entry(lambda _: Sales(10_000_000), (layout.layout,), general_suites=()),
    "report": Entry(lambda _: Report(), (sql_clients.dashboard_query, sql_clients.million_rows), general_suites=()),
    "recent-days": Entry(lambda _: RecentDays(), (everyday.new_day,), general_suites=()),
    # Spark takes over a second for each Delta table, however small.
    "views100": Entry(lambda _: ManyViews(100), (special.more_commits,), peers=("dbt",)),
    "views1000": Entry(lambda _: ManyViews(1000), (special.long_logs, plans.plans), peers=("dbt",)),
    "views10000": Entry(lambda _: ManyViews(10_000), (fixed_costs.idle_server,), general_suites=(general.unchanged,)),
    "stream": Entry(lambda _: Stream(), (fixed_costs.delay,), general_suites=()),
    "wide": Entry(lambda _: WideView(), (fixed_costs.one_row,), general_suites=()),
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    suites = list(dict.fromkeys(suite.__name__ for entry in WORKLOADS.values() for suite in entry.suites))
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), help="(all)")
    parser.add_argument("--suites", nargs="+", choices=suites, default=suites, help="(all that a workload has)")
    parser.add_argument("--no-peers", action="store_true", help="leave out Spark and dbt, and do not install them")
    parser.add_argument(
        "--repeats", type=positive, default=3, help="rounds; a quick contender runs up to five times in each (3)"
    )
    parser.add_argument("--peer-repeats", type=positive, help="fewer rounds for Spark, dbt and runs of several turns")
    parser.add_argument("--data", type=Path, help=f"AdventureWorks as CSV files ({REAL_DATA}, else generated)")
    parser.add_argument("--keep", action="store_true", help=f"keep the lakes under {FOLDER}, for profiling")
    parser.add_argument(
        "--chart", type=Path, metavar="FILE", help="only draw the results of earlier runs, as SVG or PNG"
    )
    return parser.parse_args()


def run_suites(name: str, entry: Entry, arguments: argparse.Namespace) -> None:
    workload = entry.make(arguments.data or (REAL_DATA if REAL_DATA.is_dir() else None))
    with tempfile.TemporaryDirectory(prefix=f"{name}-", dir=FOLDER, delete=not arguments.keep) as folder:
        arena = Arena(workload, Path(folder), set() if arguments.no_peers else set(entry.peers))
        for suite in entry.suites:
            if suite.__name__ not in arguments.suites:
                continue
            with ExitStack() as stack:
                results = compare(suite(arena, stack), arguments.repeats, arguments.peer_repeats or arguments.repeats)
            report.save(FOLDER / "results" / f"{name}.{suite.__name__}.json", results)
            print(report.markdown(f"{workload.title}. {suite.__doc__}", results), flush=True)


def main() -> None:
    arguments = parse_arguments()
    if arguments.chart:
        chart.draw(FOLDER / "results", arguments.chart)
        return
    FOLDER.mkdir(parents=True, exist_ok=True)
    print(f"{len(os.sched_getaffinity(0))} cores, DuckDB {duckdb('SELECT version()')[0]}\n")
    for name in arguments.workloads:
        run_suites(name, WORKLOADS[name], arguments)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"error: {error}")
