"""Lakes in a cloud."""

import shutil
from contextlib import ExitStack
from functools import partial

from ..arena import Arena, describe_policies
from ..far_store import Minio, Relay
from ..lake import Lake
from ..process import expect, measure
from ..timing import Contender
from ..workloads.adventureworks import AdventureWorks

DELAY_SECONDS = 0.03
SMALL_FILES = 500


def far_append(arena: Arena[AdventureWorks], stack: ExitStack) -> list[Contender]:
    """A 0.1% append to a lake in MinIO"""
    store = Minio(arena.folder / "far", stack)
    near = arena.workload.build(arena.folder / "far", store.lake("shop"))

    def contender(delay: float) -> Contender:
        relay = Relay(store.port, delay, stack)
        far = store.lake("shop", relay.port)

        def prepare() -> None:
            arena.workload.append(near, 0.001)
            relay.requests = 0

        def check() -> str:
            near.mlv("verify")
            return f"{describe_policies(far)}; {relay.requests} requests"

        return Contender(f"{delay * 1000:g} ms added to each request", far.refresh, check, prepare, warms_up=True)

    return [contender(0), contender(DELAY_SECONDS)]


def small_files(arena: Arena[AdventureWorks], stack: ExitStack) -> list[Contender]:
    """Summing a column of 500 small files"""
    store = Minio(arena.folder / "small", stack)
    local, near = Lake(arena.folder / "small/local/lake"), store.lake("files")
    far = store.lake("files", Relay(store.port, DELAY_SECONDS, stack).port)
    for lake in (local, near):
        lake.sql(f"CREATE TABLE t PARTITIONED BY (p) AS SELECT id % {SMALL_FILES} AS p, id FROM range(50000)")
    output = arena.folder / "sum.csv"

    def contender(name: str, lake: Lake, *, is_cached: bool = False) -> Contender:
        return Contender(
            name,
            partial(measure, lake.command("sql", "--format", "csv", "SELECT sum(id) AS n FROM t"), output),
            lambda: expect("the sum", output.read_text(), f"n\n{sum(range(50_000))}\n"),
            lambda: is_cached or shutil.rmtree(lake.cache, ignore_errors=True),
            warms_up=True,
        )

    return [
        contender("On the local disk", local),
        contender("In MinIO", near),
        contender("In MinIO, 30 ms away", far),
        contender("The same, read again", far, is_cached=True),
    ]
