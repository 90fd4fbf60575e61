"""What is left once a refresh costs what changed: the delay of a server, its idle work, and wide rows."""

import os
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..arena import Arena
from ..lake import Lake
from ..process import BenchError, Usage
from ..timing import Contender
from ..workloads.many_views import ManyViews
from ..workloads.small import Stream, WideView

APPENDS = int(os.environ.get("BENCH_APPENDS", "600"))
IDLE_SECONDS = 120


@contextmanager
def serving(lake: Lake) -> Iterator[int]:
    """Runs `mlv serve` on the lake, and yields its process id."""
    with subprocess.Popen(
        lake.command("serve", "--port", "0"), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as it:
        try:
            assert it.stdout
            it.stdout.readline()
            yield it.pid
        finally:
            it.send_signal(signal.SIGTERM)


def resident_bytes(server: int) -> int:
    """Returns the resident memory of the server and its workers."""
    children = "".join(file.read_text() for file in Path(f"/proc/{server}/task").glob("*/children")).split()
    pages = (int(Path(f"/proc/{process}/statm").read_text().split()[1]) for process in [server, *children])
    return sum(pages) * os.sysconf("SC_PAGESIZE")


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class LogFollower:
    def __init__(self, table: Path) -> None:
        self._log = table / "_delta_log"
        self._version = max(int(file.stem) for file in self._log.glob("*.json"))

    def await_commit(self, operation: str) -> float:
        """Waits for the next commit of this operation, and returns the time at which it was written."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            entry = self._log / f"{self._version + 1:020}.json"
            if not entry.exists():
                time.sleep(0.01)
                continue
            self._version += 1
            if f'"operation":"{operation}"' in entry.read_text():
                return entry.stat().st_mtime
        raise BenchError(f"no commit came to {self._log}")


@dataclass
class Delays:
    """Measures the median delay from a commit to the source to the resulting commit to the last view."""

    arena: Arena[Stream]
    seconds: list[float] = field(default_factory=list)
    memory: list[int] = field(default_factory=list)

    def run(self) -> Usage:
        lake = self.arena.copy(self.arena.lake, "running")
        lake.sql("ALTER MATERIALIZED LAKE VIEW sites SET TBLPROPERTIES ('mlv.targetLag' = '1 second')")
        source, view = LogFollower(lake.table_folder("readings")), LogFollower(lake.table_folder("sites"))
        self.seconds, self.memory = [], []
        with serving(lake) as server:
            start = time.monotonic()
            for second in range(1, APPENDS + 1):
                time.sleep(max(0, start + second - time.monotonic()))
                self.arena.workload.append(lake, 100)
                appended = source.await_commit("WRITE")
                self.seconds.append(view.await_commit("REFRESH") - appended)
                self.memory.append(resident_bytes(server))
        return Usage(statistics.median(self.seconds), max(self.memory), 0, 0)

    def check(self) -> str:
        lake = self.arena.running
        lake.mlv("verify")
        runs = lake.number("SELECT count(*) FROM sys_runs WHERE Trigger = 'lag'")
        files = max(len(lake.files(view.name)) for view in self.arena.workload.views)
        memory = ", ".join(f"{self.memory[len(self.memory) * part // 5 - 1] / 1e6:.0f}" for part in range(1, 6))
        slowest = statistics.quantiles(self.seconds, n=100, method="inclusive")[-1]
        return (
            f"99th percentile {slowest:.3f} s; {runs} runs; MB after each fifth {memory}; up to {files} files in a view"
        )


def delay(arena: Arena[Stream], _: ExitStack) -> list[Contender]:
    """From an append each second to the commit three views down, under `mlv serve`"""
    delays = Delays(arena)
    return [Contender("LakeViews", delays.run, delays.check, is_slow=True)]


def idle_server(arena: Arena[ManyViews], _: ExitStack) -> list[Contender]:
    """A server with nothing to do, after its first looks at the lake"""

    def run() -> Usage:
        with serving(arena.copy(arena.lake, "running")) as server:
            time.sleep(IDLE_SECONDS / 6)
            before = cpu_seconds(server)
            time.sleep(IDLE_SECONDS)
            return Usage(IDLE_SECONDS, resident_bytes(server), 0, 0, cpu_seconds(server) - before)

    return [Contender("LakeViews", run, is_slow=True)]


def one_row(arena: Arena[WideView], _: ExitStack) -> list[Contender]:
    """A change of one row"""

    def after(name: str, statement: str) -> Contender:
        return arena.refresh_after(name, arena.lake, lambda lake: lake.sql(statement))

    return [
        after("Appended", "INSERT INTO wide SELECT * FROM wide WHERE id = 7"),
        after("Updated", "UPDATE wide SET c2 = 0 WHERE id = 7"),
    ]
