"""A table of facts as a report reads it."""

from pathlib import Path

from ..lake import Lake
from . import View, Workload


class Sales(Workload):
    """Sales in order of time, with dimensions of 4 to 100,000 values and two unique columns."""

    def __init__(self, rows: int) -> None:
        self.title = f"{rows:,} sales"
        self.tables = ["sales"]
        self.views = [View("facts", "SELECT * FROM sales")]
        self.rows = rows

    def load(self, lake: Lake, folder: Path) -> None:
        lake.sql(f"""
            CREATE TABLE sales AS SELECT id, date_add(DATE'2022-01-01', int(id * 1461 / {self.rows})) AS day,
              concat('country ', pmod(hash(id, 1), 12)) AS country, concat('channel ', pmod(hash(id, 2), 4)) AS channel,
              concat('product ', pmod(hash(id, 3), 60000)) AS product,
              concat('category ', pmod(hash(id, 3), 60000) % 25) AS category, pmod(hash(id, 4), 10) AS quantity,
              CAST(pmod(hash(id, 5), 100000) / 100 AS DECIMAL(10, 2)) AS amount, hex(xxhash64(id)) AS receipt
            FROM range({self.rows})""")


class Report(Sales):
    """A million sales, and a view of their sums by day, country and channel."""

    def __init__(self) -> None:
        super().__init__(1_000_000)
        self.views = [
            View("daily_sales", "SELECT day, country, channel, sum(amount) AS amount FROM sales GROUP BY ALL")
        ]
