"""What is refreshed: tables, views, and changes to the tables."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from ..lake import Lake


@dataclass(frozen=True)
class View:
    name: str
    # The query must be valid in both Spark and DuckDB, and mean the same in both.
    query: str
    constraints: str = ""
    # The filter with which peers, which have no constraints, get the same rows.
    keeps: str = ""
    # For a hand-written incremental model: a WHERE clause for the rows that the table {this} lacks after an append.
    newer_rows: str = ""

    @property
    def statement(self) -> str:
        return f"CREATE MATERIALIZED LAKE VIEW {self.name} {self.constraints} AS {self.query}"

    @property
    def plain_query(self) -> str:
        return f"SELECT * FROM ({self.query}) AS unchecked WHERE {self.keeps}" if self.keeps else self.query


class Workload(ABC):
    title: str
    tables: list[str]
    # The views, in dependency order.
    views: list[View]

    @abstractmethod
    def load(self, lake: Lake, folder: Path) -> None:
        """Makes the tables. It may put files in the folder."""

    @property
    def schemas(self) -> set[str]:
        return {name.split(".")[0] for name in [*self.tables, *(view.name for view in self.views)] if "." in name}

    def build(self, folder: Path, lake: Lake | None = None) -> Lake:
        lake = lake or Lake(folder / "lake")
        (folder / "files").mkdir(parents=True)
        self.load(lake, folder / "files")
        lake.sql(*(f"CREATE SCHEMA IF NOT EXISTS {name}" for name in self.schemas), *(v.statement for v in self.views))
        return lake


class LoadedWorkload(Workload):
    """A workload whose tables are loaded from files, and then changed by mlv's own statements."""

    @abstractmethod
    def make_files(self, folder: Path) -> dict[str, Path]:
        """A Parquet file for each table."""

    @abstractmethod
    def append(self, lake: Lake, share: float) -> None:
        """Adds this share of new rows to the largest tables."""

    @abstractmethod
    def update(self, lake: Lake, share: float) -> None:
        """Updates this share of the largest tables' rows, the newest."""

    def load(self, lake: Lake, folder: Path) -> None:
        for table, file in self.make_files(folder).items():
            lake.mlv("load", file, "--into", table)


def newest_keys_from(lake: Lake, table: str, key: str, share: float) -> int:
    """Returns the key from which on the table's newest rows, those with the greatest keys, make up `share` of it."""
    count = max(1, round(lake.number(f"SELECT count(*) FROM {table}") * share))
    return lake.number(f"SELECT min({key}) FROM (SELECT {key} FROM {table} ORDER BY {key} DESC LIMIT {count})")
