"""One kind of change again and again, under default settings, so that indexes are paid for and then used."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..arena import Arena, describe_policies
from ..lake import Lake
from ..process import Usage
from ..timing import Contender, median_of
from ..workloads.recent_days import RecentDays
from ..workloads.tpch import Tpch
from ..workloads.warehouse import Warehouse

TURNS = 8
STEADY_TURNS = 3

# Changes a lake, given the number of the turn. If it returns a lake, later turns use that one.
type Change = Callable[[Lake, int], object]


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


@dataclass
class RepeatedRefreshes:
    """Alternates a change and a refresh several times, and reports the medians of the last few refreshes."""

    start: Callable[[], Lake]
    change: Change
    options: tuple[str, ...] = ()
    turns: Iterator[int] = field(default_factory=itertools.count)
    usages: list[Usage] = field(default_factory=list)

    def run(self) -> Usage:
        self.lake = self.start()
        self.usages = []
        for turn in itertools.islice(self.turns, TURNS):
            if isinstance(changed := self.change(self.lake, turn), Lake):
                self.lake = changed
            self.usages.append(self.lake.refresh(*self.options))
        return median_of(self.usages[-STEADY_TURNS:])

    def describe(self) -> str:
        first, worst = self.usages[0].cpu_seconds, max(usage.cpu_seconds for usage in self.usages)
        cache = size_of(self.lake.cache) / 1e6
        return f"{describe_policies(self.lake)}; CPU s at first {first:.2f}, at worst {worst:.2f}; cache {cache:.0f} MB"

    def verify(self) -> str:
        self.lake.mlv("verify")
        return self.describe()


def in_turns(arena: Arena[Any], changes: dict[str, Change]) -> list[Contender]:
    """Each change starts from a copy of the lake, with an empty cache."""
    all_turns = {
        name: RepeatedRefreshes(partial(arena.copy, arena.lake, "running"), change) for name, change in changes.items()
    }
    return [Contender(name, turns.run, turns.verify, is_slow=True) for name, turns in all_turns.items()]


def rebuild(arena: Arena[Any]) -> Contender:
    def run() -> Usage:
        return arena.copy(arena.lake, "running").refresh("--full")

    return Contender("Full refresh", run)


def everyday(arena: Arena[Warehouse], _: ExitStack) -> list[Contender]:
    """Changes that delta-rs makes, once their indexes exist"""
    workload = arena.workload
    return [rebuild(arena), *in_turns(arena, workload.small_changes() | workload.rewriting_changes())]


def everyday_at_scale(arena: Arena[Warehouse], _: ExitStack) -> list[Contender]:
    """The changes that do not rewrite the invoices, one after another in one lake, with `--memory-limit 4GB`"""
    changes = arena.workload.small_changes()
    all_turns = [
        RepeatedRefreshes(lambda: arena.lake, change, ("--memory-limit", "4GB")) for change in changes.values()
    ]
    # Verifying takes minutes, and a wrong row would still be there at the end.
    return [
        Contender(name, turns.run, turns.verify if turns is all_turns[-1] else turns.describe, is_slow=True)
        for name, turns in zip(changes, all_turns, strict=True)
    ]


def choice(arena: Arena[Warehouse], _: ExitStack) -> list[Contender]:
    """The first refresh after scattered invoices are revised: as chosen, and forced to be an increment"""
    contenders = [rebuild(arena)]
    for share in [0.001, 0.01, 0.03, 0.1, 0.3]:
        lake = arena.changed(arena.lake, f"revised {share}", partial(arena.workload.revise, share=share))
        contenders += [
            arena.refresh(f"{share * 100:g}%, as chosen", lake),
            arena.refresh(f"{share * 100:g}%, forced", lake, "--incremental"),
        ]
    return contenders


def refresh_functions(arena: Arena[Tpch], _: ExitStack) -> list[Contender]:
    """New orders come with their lines, and the oldest go"""

    def change(lake: Lake, _: int) -> None:
        arena.workload.insert_and_delete(lake, 0.001)

    return [rebuild(arena), *in_turns(arena, {"0.1% inserted and 0.1% deleted": change})]


def new_day(arena: Arena[RecentDays], _: ExitStack) -> list[Contender]:
    """A day's rows are appended, and the window moves on"""
    return [rebuild(arena), *in_turns(arena, {"A new day": lambda lake, _: arena.workload.next_day(lake)})]
