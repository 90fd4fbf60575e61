"""Many small views, ten levels deep, so that only the fixed cost of each counts."""

from pathlib import Path

from ..duckdb_shell import duckdb, literal
from ..lake import Lake
from . import LoadedWorkload, View

LEVELS = 10
ROWS = 10_000


class ManyViews(LoadedWorkload):
    """The first level cuts one table into slices. Each later view reads the one above, and some a neighbour too."""

    def __init__(self, count: int) -> None:
        self.title = f"{count:,} views"
        self.tables = ["events"]
        self.width = count // LEVELS
        self.views = [
            View(self._name(level, index), self._query(level, index))
            for level in range(LEVELS)
            for index in range(self.width)
        ]

    def _name(self, level: int, index: int) -> str:
        return f"level{level}.view{level}_{index % self.width}"

    def _query(self, level: int, index: int) -> str:
        if level == 0:
            return f"SELECT id, amount FROM events WHERE id % {self.width} = {index}"
        above, neighbour = self._name(level - 1, index), self._name(level - 1, index + 1)
        if level % 3 != 0:
            return f"SELECT id, amount + {level} AS amount FROM {above} WHERE amount >= 0"
        total = "own.amount + coalesce(other.amount, 0)"
        return f"SELECT own.id, {total} AS amount FROM {above} own LEFT JOIN {neighbour} other ON other.id = own.id + 1"

    def make_files(self, folder: Path) -> dict[str, Path]:
        file = folder / "events.parquet"
        duckdb(f"COPY (SELECT id, id * 7 % 1000 AS amount FROM range({ROWS}) ids(id)) TO {literal(file)}")
        return {"events": file}

    def append(self, lake: Lake, share: float) -> None:
        lake.sql(f"INSERT INTO events SELECT id + {ROWS}, amount FROM events WHERE id < {round(ROWS * share)}")

    def update(self, lake: Lake, share: float) -> None:
        lake.sql(f"UPDATE events SET amount = amount + 1 WHERE id >= {ROWS - round(ROWS * share)}")
