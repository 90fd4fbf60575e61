"""Suites for one kind of workload each."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from ..arena import Arena
from ..lake import Lake
from ..process import expect, measure
from ..timing import Contender
from ..workloads.adventureworks import ADDRESSES, ORDERS, AdventureWorks
from ..workloads.many_views import ManyViews

SHARE = 0.001


def constraints(arena: Arena[AdventureWorks], _: ExitStack) -> list[Contender]:
    """Rebuilding the orders with and without three constraints"""
    rules = """(
        CONSTRAINT billto CHECK (BillToAddressLine1 IS NOT NULL) ON MISMATCH DROP,
        CONSTRAINT shipto CHECK (ShipToAddressLine1 IS NOT NULL) ON MISMATCH DROP,
        CONSTRAINT plausible CHECK (TotalDue <= MostDue) ON MISMATCH FAIL)"""
    orders = arena.lake.number(f"SELECT count(*) FROM {ORDERS}")

    def rebuild(name: str, clause: str, most_due: int) -> Contender:
        lake = arena.copy(arena.lake, name)
        query = f"SELECT * FROM ({arena.workload.views[-1].query}) orders CROSS JOIN limits"
        lake.sql(
            "CREATE TABLE limits (MostDue INT)",
            f"CREATE MATERIALIZED LAKE VIEW checked {clause} AS {query}",
            f"INSERT INTO limits VALUES ({most_due})",
        )
        return Contender(
            name,
            lambda: arena.running.refresh("--full", "checked", status=int(most_due < 1_000_000)),
            lambda: expect("rows checked", arena.running.last_run()[0]["rows_processed"], orders),
            lambda: arena.copy(lake, "running"),
        )

    return [
        rebuild("No constraints", "", 1_000_000),
        rebuild("Constraints pass", rules, 1_000_000),
        rebuild("A constraint fails", rules, 7000),
    ]


def other_changes(arena: Arena[AdventureWorks], _: ExitStack) -> list[Contender]:
    """Other changes, with deletion vectors unless it says without"""
    workload, plain, vectors = arena.workload, arena.lake, arena.lake_with_vectors
    update, delete = partial(workload.update, share=SHARE), partial(workload.delete, share=SHARE)
    loaded = arena.changed(plain, "loaded", partial(workload.append, share=2 * SHARE))
    loaded.refresh()

    def scattered(table: str, key: str, assignment: str, percent: int) -> Callable[[Lake], object]:
        statement = f"UPDATE {table} SET {assignment} WHERE pmod(xxhash64({key}), 100) < {percent}"
        return lambda lake: lake.sql(statement)

    orders = partial(scattered, ORDERS, "SalesOrderID", "TotalDue = TotalDue + 1")
    addresses = partial(scattered, ADDRESSES, "AddressID", "City = concat(City, '.')")
    return [
        arena.rebuild("Full refresh"),
        arena.refresh_after("0.1% deleted", vectors, delete),
        arena.refresh_after("0.1% updated, of the last load, without", loaded, update),
        arena.refresh_after("0.1% updated, of the first load, without", plain, update),
        arena.refresh_after("60 scattered addresses updated", vectors, partial(workload.update_addresses, count=60)),
        arena.refresh_after("5% of addresses updated, scattered", vectors, addresses(5)),
        arena.refresh_after("All orders updated", vectors, orders(100)),
    ]


def memory(arena: Arena[AdventureWorks], _: ExitStack) -> list[Contender]:
    """With `--memory-limit 2GB`"""
    limit = ("--memory-limit", "2GB")
    update = partial(arena.workload.update, share=0.01)
    orders = arena.workload.views[-1].name
    output = arena.folder / "orders.csv"

    def count_lines() -> None:
        with output.open("rb") as lines:
            expect("lines", sum(1 for _ in lines), 1 + arena.lake.number(f"SELECT count(*) FROM {orders}"))
        output.unlink()

    columns = "SalesOrderNumber, BillToAddressLine1, ShipToAddressLine1, CardNumber, TotalDue"
    query = arena.lake.command("sql", "--format", "csv", f"SELECT {columns} FROM {orders}", *limit)
    return [
        arena.rebuild("Full refresh", *limit),
        arena.refresh_after("1% updated", arena.lake_with_vectors, update, *limit, "--incremental"),
        Contender("`mlv sql`, five columns of all orders as CSV", lambda: measure(query, output), count_lines),
    ]


def more_rows(arena: Arena[AdventureWorks], _: ExitStack) -> list[Contender]:
    """The same append to a tenth of the orders and to all, with the same addresses and cards"""
    large = arena.workload
    small = AdventureWorks(max(1, large.scale // 10), large.data, large.customer_copies)
    tenth = replace(arena, workload=small, folder=arena.folder / "tenth")
    share = SHARE * large.scale / small.scale
    return [
        tenth.refresh_after("A tenth of the orders", tenth.lake, partial(small.append, share=share)),
        arena.refresh_after("All orders", arena.lake, partial(large.append, share=SHARE)),
    ]


def more_commits(arena: Arena[ManyViews], _: ExitStack) -> list[Contender]:
    """Catching up with commits of one row each"""

    def commit(count: int, lake: Lake) -> None:
        lake.sql(*(f"INSERT INTO events VALUES ({-index}, 1)" for index in range(1, count + 1)))

    return [arena.refresh_after(f"{count:,} commits", arena.lake, partial(commit, count)) for count in (100, 1000)]


def long_logs(arena: Arena[ManyViews], _: ExitStack) -> list[Contender]:
    """A refresh with nothing to do, once every view's log has a checkpoint"""
    lake = arena.copy(arena.lake, "used")
    while not all(any(lake.table_folder(view.name).glob("*/*.checkpoint.*")) for view in arena.workload.views):
        lake.refresh("--full")
    return [arena.idle_refresh("LakeViews", lake)]
