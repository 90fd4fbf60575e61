"""The last 30 days of a table that has three years of visits."""

from dataclasses import replace
from pathlib import Path

from ..lake import Lake
from . import View, Workload

DAYS = 3 * 365
VISITS_A_DAY = 200_000


class RecentDays(Workload):
    def __init__(self) -> None:
        self.title = "A window of 30 days"
        self.tables = ["visits"]
        self.views = [View("recent", "SELECT * FROM visits WHERE day > current_date() - 30")]

    def visits(self, days: int) -> str:
        """Returns a query for the visits of the last `days` days, including today."""
        return f"""
            SELECT current_date() - CAST({days - 1} - id DIV {VISITS_A_DAY} AS INT) AS day,
              xxhash64(id, current_date()) AS visit, CAST(pmod(xxhash64(id, 1), 1000000) AS INT) AS visitor,
              concat('/page/', pmod(xxhash64(id, 2), 5000)) AS page, CAST(pmod(xxhash64(id, 3), 600) AS INT) AS seconds
            FROM range({days * VISITS_A_DAY})"""

    def load(self, lake: Lake, folder: Path) -> None:
        lake.sql(f"CREATE TABLE visits AS {self.visits(DAYS)}")

    def next_day(self, lake: Lake) -> Lake:
        tomorrow = replace(lake, days_ahead=lake.days_ahead + 1)
        tomorrow.sql(f"INSERT INTO visits {self.visits(1)}")
        return tomorrow
