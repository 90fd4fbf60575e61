"""What a BI tool waits for, through PyHive, from `mlv serve` and from Spark's Thrift server over the same tables."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from pyhive import hive

from ..arena import Arena
from ..lake import Lake
from ..peers.spark import stored_in
from ..peers.spark_thrift import spark_thrift_server
from ..process import Usage, expect
from ..timing import Contender
from ..workloads.sales import Report

TOKEN = "token-of-the-benchmark"
DASHBOARD = """SELECT country, sum(amount) AS amount FROM daily_sales
    WHERE day >= date_add(DATE'2025-01-01', {}) AND channel <> 'channel 0' GROUP BY country ORDER BY amount DESC"""


@contextmanager
def sql_port(lake: Lake) -> Iterator[int]:
    command = lake.command("serve", "--port", "0", "--sql-port", "0")
    variables = os.environ | {"MLV_TOKEN": TOKEN}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as it:
        try:
            yield next(int(found[1]) for line in it.stdout or [] if (found := re.search(r"SQL port: +(\d+)", line)))
        finally:
            it.terminate()


def open_cursors(arena: Arena[Report], stack: ExitStack) -> dict[str, Any]:
    def cursor_on(port: int) -> Any:
        connection = hive.connect("127.0.0.1", port, username="bench", password=TOKEN, auth="CUSTOM")
        return stack.enter_context(closing(connection)).cursor(arraysize=10_000)

    cursors = {"mlv serve": cursor_on(stack.enter_context(sql_port(arena.lake)))}
    if "spark" in arena.peers:
        cursor = cursors["Spark's Thrift server"] = cursor_on(
            stack.enter_context(spark_thrift_server(arena.folder / "thrift"))
        )
        for name in ("sales", "daily_sales"):
            cursor.execute(f"CREATE TABLE IF NOT EXISTS {name} {stored_in(arena.lake.table_folder(name))}")
    return cursors


def contenders_of(queries: list[str], arena: Arena[Report], stack: ExitStack) -> list[Contender]:
    """Returns a contender for each server, which reports its median query time and must match the first's rows."""
    digests: list[list[int]] = []

    def contender(name: str, cursor: Any) -> Contender:
        def run() -> Usage:
            seconds, digest, before = list[float](), list[int](), time.process_time()
            for query in queries:
                start = time.perf_counter()
                cursor.execute(query)
                rows = cursor.fetchall()
                seconds.append(time.perf_counter() - start)
                digest += [len(rows), sum(map(hash, rows))]
            digests.append(digest)
            return Usage(statistics.median(seconds), 0, 0, 0, (time.process_time() - before) / len(queries))

        return Contender(name, run, lambda: expect(f"the rows of {name}", digests[-1], digests[0]), warms_up=True)

    return [contender(name, cursor) for name, cursor in open_cursors(arena, stack).items()]


def dashboard_query(arena: Arena[Report], stack: ExitStack) -> list[Contender]:
    """A filter and a sum over a view, as the median of 50 such queries. The CPU is the client's"""
    return contenders_of([DASHBOARD.format(days) for days in range(50)], arena, stack)


def million_rows(arena: Arena[Report], stack: ExitStack) -> list[Contender]:
    """All rows of a table, in pages of 10,000. The CPU is the client's"""
    return contenders_of(["SELECT id, day, country, quantity, amount FROM sales"], arena, stack)
