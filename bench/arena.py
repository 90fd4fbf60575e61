"""The state that the suites share: a workload, its lake, and a scratch folder."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from .duckdb_shell import scan
from .judges import Recomputed, SameRows
from .lake import Lake
from .process import expect
from .timing import Contender
from .workloads import Workload


def describe_policies(lake: Lake) -> str:
    words = {"IncrementalRefresh": "incremental", "FullRefresh": "rebuilt"}
    counts = Counter(view["policy"] for view in lake.last_run())
    return ", ".join(f"{counts[policy]:,} {word}" for policy, word in words.items() if counts[policy])


@dataclass
class Arena[Kind: Workload]:
    workload: Kind
    folder: Path
    # The names of the peers that take part.
    peers: set[str]

    @cached_property
    def lake(self) -> Lake:
        """The workload's lake, up to date and with default properties. Every run works on a copy."""
        return self.workload.build(self.folder / "built")

    @cached_property
    def lake_with_vectors(self) -> Lake:
        lake = self.copy(self.lake, "vectors")
        names = [*self.workload.tables, *(view.name for view in self.workload.views)]
        lake.sql(*(f"ALTER TABLE {name} SET TBLPROPERTIES (delta.enableDeletionVectors = true)" for name in names))
        return lake

    @cached_property
    def same_rows(self) -> SameRows:
        return SameRows(self.lake, self.workload.views)

    @property
    def running(self) -> Lake:
        """The copy of the lake on which the current timed run works."""
        return Lake(self.folder / "running" / "lake")

    def copy(self, lake: Lake, name: str) -> Lake:
        return lake.copy_to(self.folder / name / "lake")

    def changed(self, lake: Lake, name: str, change: Callable[[Lake], object]) -> Lake:
        copy = self.copy(lake, name.replace("%", ""))
        change(copy)
        return copy

    def rebuild(self, name: str, *options: str) -> Contender:
        def check() -> None:
            expect("policies", describe_policies(self.running), f"{len(self.workload.views):,} rebuilt")
            self.same_rows.check({view.name: scan(self.running.files(view.name)) for view in self.workload.views})

        return Contender(
            name, lambda: self.running.refresh("--full", *options), check, lambda: self.copy(self.lake, "running")
        )

    def refresh(self, name: str, lake: Lake, *options: str) -> Contender:
        """Returns a contender that refreshes a copy of `lake`, by the policies that mlv chooses."""
        judge = Recomputed(self.workload.views)

        def check() -> str:
            judge.check(self.running)
            return describe_policies(self.running)

        return Contender(name, lambda: self.running.refresh(*options), check, lambda: self.copy(lake, "running"))

    def idle_refresh(self, name: str, lake: Lake) -> Contender:
        return replace(self.refresh(name, lake), check=lambda: expect("refreshes", describe_policies(self.running), ""))

    def refresh_after(self, name: str, lake: Lake, change: Callable[[Lake], object], *options: str) -> Contender:
        return self.refresh(name, self.changed(lake, name, change), *options)
