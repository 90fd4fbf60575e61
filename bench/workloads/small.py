"""Workloads whose changes are single rows."""

from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
from deltalake import write_deltalake

from ..lake import Lake
from . import View, Workload


class Stream(Workload):
    """Readings that delta-rs appends, and three views in a chain that clean, join and sum them."""

    def __init__(self) -> None:
        self.title = "A stream of readings"
        self.tables = ["readings", "sensors"]
        self.views = [
            View("clean", "SELECT id, sensor, level, at FROM readings WHERE level >= 0"),
            View("placed", "SELECT c.*, s.site FROM clean c JOIN sensors s ON s.sensor = c.sensor"),
            View("sites", "SELECT site, count(*) AS n, sum(level) AS total, max(at) AS last FROM placed GROUP BY site"),
        ]
        self._rows = 0

    def load(self, lake: Lake, folder: Path) -> None:
        lake.sql("CREATE TABLE sensors AS SELECT id AS sensor, concat('site ', id % 20) AS site FROM range(1000)")
        self.append(lake, 200_000)

    def append(self, lake: Lake, count: int) -> None:
        ids = range(self._rows, self._rows + count)
        self._rows += count
        rows = {"id": ids, "sensor": [n * 7 % 1000 for n in ids], "level": [n % 97 for n in ids]}
        write_deltalake(
            lake.table_folder("readings"), pa.table(rows | {"at": [datetime.now(UTC)] * count}), mode="append"
        )


class WideView(Workload):
    COLUMNS = 1000

    def __init__(self) -> None:
        self.title = f"A view of {self.COLUMNS:,} columns"
        self.tables = ["wide"]
        self.views = [View("copied", "SELECT * FROM wide WHERE id >= 0")]

    def load(self, lake: Lake, folder: Path) -> None:
        values = (f"string(id + {n}) AS c{n}" if n % 2 else f"id + {n} AS c{n}" for n in range(1, self.COLUMNS))
        lake.sql(f"CREATE TABLE wide AS SELECT id, {', '.join(values)} FROM range(1000)")
