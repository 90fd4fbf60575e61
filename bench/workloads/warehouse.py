"""A small warehouse whose sources delta-rs writes, and the changes that its loaders make every day."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake
from pyarrow import parquet

from ..duckdb_shell import duckdb, literal
from ..lake import Lake
from . import View, Workload

BATCH = 3_000
DAYS = 1_000
ARTICLES = 5_000

VIEWS = [
    View(
        "silver.invoices",
        """SELECT invoice, buyer, article, issued, lower(state) AS state, total, remark
        FROM (SELECT *, row_number() OVER (PARTITION BY invoice ORDER BY version DESC) AS age FROM bronze.invoices) AS v
        WHERE age = 1""",
        constraints="(CONSTRAINT billable CHECK (total > 0) ON MISMATCH DROP)",
        keeps="total > 0",
    ),
    View(
        "gold.lines",
        """SELECT i.*, b.company, b.town, b.tier, a.family FROM silver.invoices i
        LEFT JOIN bronze.buyers b ON b.buyer = i.buyer LEFT JOIN bronze.articles a ON a.article = i.article""",
    ),
    View(
        "gold.turnover",
        "SELECT issued, tier, family, count(*) AS n, sum(total) AS total FROM gold.lines GROUP BY issued, tier, family",
    ),
    View(
        "gold.accounts",
        """SELECT buyer, count(*) AS n, count(DISTINCT article) AS articles, sum(total) AS total, max(issued) AS latest
        FROM silver.invoices GROUP BY buyer""",
    ),
    View(
        "gold.statements",
        """SELECT invoice, buyer, sum(total) OVER (PARTITION BY buyer ORDER BY issued, invoice) AS owed
        FROM silver.invoices""",
    ),
    View("gold.records", "SELECT invoice, company, total FROM gold.lines ORDER BY total DESC, invoice LIMIT 100"),
]


def compute(query: str) -> pa.Table:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.parquet")
        duckdb(f"COPY ({query}) TO {literal(file)}")
        return parquet.read_table(file)


def write(lake: Lake, table: str, query: str, *, replaces: bool = False) -> None:
    write_deltalake(lake.table_folder(table), compute(query), mode="overwrite" if replaces else "append")


def merge(lake: Lake, table: str, key: str, query: str) -> None:
    merger = DeltaTable(lake.table_folder(table)).merge(compute(query), f"new.{key} = old.{key}", "new", "old")
    merger.when_matched_update_all().execute()


class Warehouse(Workload):
    """Invoices come in the order of their days. Their ids, buyers and articles lie all over their ranges."""

    def __init__(self, invoices: int) -> None:
        self.title = f"A warehouse of {invoices:,} invoices"
        self.tables = ["bronze.invoices", "bronze.buyers", "bronze.articles"]
        self.views = VIEWS
        self.size = invoices
        self.buyer_count = invoices // 10

    def invoices(self, first: int, end: int, step: int = 1, version: int = 0) -> str:
        return f"""
            SELECT md5('invoice ' || n) AS invoice, {version} AS version,
              CAST(hash(n, 1) % {self.buyer_count} AS BIGINT) AS buyer, CAST(hash(n, 2) % {ARTICLES} AS INT) AS article,
              DATE '2023-01-01' + CAST(n * {DAYS} // {self.size} AS INT) AS issued,
              ['Due', 'Paid', 'Late'][CAST(1 + hash(n, 3, {version}) % 3 AS INT)] AS state,
              CAST(hash(n, 4, {version}) % 90000 / 100 - 0.5 AS DECIMAL(12, 2)) AS total,
              'remark ' || hash(n, 5) % 100000 AS remark
            FROM range({first}, {end}, {step}) numbers(n)"""

    def buyers(self, has_moved: str = "false") -> str:
        return f"""
            SELECT n AS buyer, 'company ' || n AS company, 'town ' || hash(n, {has_moved}) % 2000 AS town,
              'tier ' || n % 5 AS tier
            FROM range({self.buyer_count}) numbers(n)"""

    def scattered(self, count: int, turn: int) -> str:
        return self.invoices(turn, self.size, self.size // count, version=1)

    def load(self, lake: Lake, folder: Path) -> None:
        articles = f"SELECT CAST(n AS INT) AS article, 'family ' || n % 20 AS family FROM range({ARTICLES}) numbers(n)"
        for table, query in zip(self.tables, [self.invoices(0, self.size), self.buyers(), articles], strict=True):
            write(lake, table, query)

    def revise(self, lake: Lake, share: float) -> None:
        write(lake, "bronze.invoices", self.scattered(round(self.size * share), 0))

    def add_invoices(self, count: int, lake: Lake, turn: int) -> None:
        # Batches of different sizes get different numbers.
        first = self.size + (0 if count == 1 else BATCH) + turn * count
        write(lake, "bronze.invoices", self.invoices(first, first + count))

    def small_changes(self) -> dict[str, Callable[[Lake, int], object]]:
        """Returns the changes that rewrite no file of the invoices. Each takes the number of its turn."""
        return {
            "One invoice appended": lambda lake, turn: self.add_invoices(1, lake, turn),
            "3,000 appended": lambda lake, turn: self.add_invoices(BATCH, lake, turn),
            "3,000 scattered ones revised by appending": lambda lake, turn: write(
                lake, "bronze.invoices", self.scattered(BATCH, turn)
            ),
            "One buyer moves": lambda lake, turn: merge(
                lake, "bronze.buyers", "buyer", f"{self.buyers('true')} WHERE n = {turn}"
            ),
        }

    def rewriting_changes(self) -> dict[str, Callable[[Lake, int], object]]:
        return {
            "3,000 scattered ones revised by MERGE": lambda lake, turn: merge(
                lake, "bronze.invoices", "invoice", self.scattered(BATCH, turn)
            ),
            "One buyer's invoices deleted": lambda lake, turn: DeltaTable(lake.table_folder("bronze.invoices")).delete(
                f"buyer = {turn}"
            ),
            "Buyers reloaded, 0.1% differ": lambda lake, turn: write(
                lake, "bronze.buyers", self.buyers(f"n % 1000 <= {turn}"), replaces=True
            ),
            "Invoices reloaded, none differ": lambda lake, _: write(
                lake, "bronze.invoices", self.invoices(0, self.size), replaces=True
            ),
        }
