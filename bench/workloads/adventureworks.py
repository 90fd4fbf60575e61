"""The pipeline of examples/adventureworks, on data of any size."""

import re
from pathlib import Path

from ..duckdb_shell import duckdb, literal, scan
from ..lake import Lake
from ..process import ROOT
from . import LoadedWorkload, View, newest_keys_from

EXAMPLE = ROOT / "examples" / "adventureworks"
BRONZE = "adventureworks_bronze"
ORDERS = f"{BRONZE}.salesorderheader"
ADDRESSES = f"{BRONZE}.address"
VIEWS = ["adventureworks_silver.addresses", "adventureworks_silver.creditcards", "adventureworks_gold.orderheaders"]

# The keys that each copy of a table moves by KEY_STEP. A table with none is not copied.
KEYS = {
    "address": ["AddressID"],
    "countryregion": [],
    "creditcard": ["CreditCardID"],
    "person": ["BusinessEntityID"],
    "personcreditcard": ["BusinessEntityID", "CreditCardID"],
    "salesorderheader": ["BillToAddressID", "ShipToAddressID", "CreditCardID"],
    "stateprovince": [],
}
KEY_STEP = 100_000
ORDER_COPIES_PER_CUSTOMER_COPY = 10


def read_view(name: str) -> View:
    head, query = (EXAMPLE / "views" / f"{name.split('.')[1]}.sql").read_text().split("\nAS\n")
    alias, key = re.findall(r"(\w+)\.(\w+)", query)[0]
    return View(
        name,
        query.rstrip().removesuffix(";"),
        constraints=head.split(name)[1],
        newer_rows=f"WHERE {alias}.{key} > (SELECT max({key}) FROM {{this}})",
    )


def generate_csv_files(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for table in KEYS:
        text = Lake(folder).mlv("sql", "--format", "csv", "-f", EXAMPLE / "generate" / f"{table}.sql")
        (folder / f"{table}.csv").write_text(text)
    return folder


class AdventureWorks(LoadedWorkload):
    """`scale` copies of the orders, spread over a tenth as many copies of their addresses and cards."""

    def __init__(self, scale: int, data: Path | None, customer_copies: int | None = None) -> None:
        self.title = f"AdventureWorks x{scale}"
        self.tables = [f"{BRONZE}.{table}" for table in KEYS]
        self.views = [read_view(name) for name in VIEWS]
        self.scale = scale
        self.data = data
        self.customer_copies = customer_copies or max(1, scale // ORDER_COPIES_PER_CUSTOMER_COPY)

    def make_files(self, folder: Path) -> dict[str, Path]:
        data = self.data or generate_csv_files(folder / "generated")
        original = Lake(folder / "original")
        for table in KEYS:
            original.mlv("load", data / f"{table}.csv", "--into", table)
            query = self._scaled_query(table, scan(original.files(table)))
            duckdb(f"COPY ({query}) TO {literal(folder / f'{table}.parquet')}")
        return {f"{BRONZE}.{table}": folder / f"{table}.parquet" for table in KEYS}

    def _scaled_query(self, table: str, source: str) -> str:
        if not KEYS[table]:
            return f"SELECT * FROM {source}"
        copies = self.customer_copies
        moved = [f"{key} + CAST(copy % {copies} * {KEY_STEP} AS INT) AS {key}" for key in KEYS[table]]
        if table == "salesorderheader":
            copies = self.scale
            order = f"SalesOrderID + CAST(copy * {KEY_STEP} AS INT)"
            moved += [f"{order} AS SalesOrderID", f"concat('SO', {order}) AS SalesOrderNumber"]
        # Copy after copy, as orders arrive. Equal rows side by side would compress as no real data does.
        return f"SELECT t.* REPLACE ({', '.join(moved)}) FROM {source} t, range({copies}) copies(copy) ORDER BY 1"

    def append(self, lake: Lake, share: float) -> None:
        """Copies of orders from all over the table, so that they name addresses and cards from all over theirs."""
        count = max(1, round(lake.number(f"SELECT count(*) FROM {ORDERS}") * share))
        sample = f"SELECT SalesOrderID FROM {ORDERS} ORDER BY xxhash64(SalesOrderID) LIMIT {count}"
        number = f"{(self.scale + 1) * KEY_STEP} + row_number() OVER (ORDER BY SalesOrderID)"
        renumbered = {"SalesOrderID": number, "SalesOrderNumber": f"concat('SO', {number})"}
        columns = ", ".join(renumbered.get(row[0], row[0]) for row in lake.sql(f"DESCRIBE {ORDERS}")[0])
        lake.sql(f"INSERT INTO {ORDERS} SELECT {columns} FROM {ORDERS} WHERE SalesOrderID IN ({sample})")

    def update(self, lake: Lake, share: float) -> None:
        lake.sql(f"UPDATE {ORDERS} SET TotalDue = TotalDue + 1 WHERE {self._newest(lake, share)}")

    def delete(self, lake: Lake, share: float) -> None:
        lake.sql(f"DELETE FROM {ORDERS} WHERE {self._newest(lake, share)}")

    def update_addresses(self, lake: Lake, count: int) -> None:
        scattered = f"SELECT AddressID FROM {ADDRESSES} ORDER BY xxhash64(AddressID) LIMIT {count}"
        lake.sql(f"UPDATE {ADDRESSES} SET City = concat(City, '.') WHERE AddressID IN ({scattered})")

    def _newest(self, lake: Lake, share: float) -> str:
        return f"SalesOrderID >= {newest_keys_from(lake, ORDERS, 'SalesOrderID', share)}"
