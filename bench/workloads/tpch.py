"""The 22 TPC-H queries as views."""

from pathlib import Path

from ..lake import Lake
from ..tpch_source import TABLES, generate_tables, read_queries
from . import LoadedWorkload, View, newest_keys_from

KEYS = {"orders": "o_orderkey", "lineitem": "l_orderkey"}


class Tpch(LoadedWorkload):
    def __init__(self, scale: float) -> None:
        self.title = f"TPC-H SF {scale:g}"
        self.tables = TABLES
        self.views = [View(name, query) for name, query in read_queries().items()]
        self.scale = scale

    def make_files(self, folder: Path) -> dict[str, Path]:
        return generate_tables(self.scale, folder)

    def append(self, lake: Lake, share: float) -> None:
        """Copies of the newest orders and their lines, under new keys."""
        first = newest_keys_from(lake, "orders", "o_orderkey", share)
        step = lake.number("SELECT max(o_orderkey) FROM orders")
        for table, key in KEYS.items():
            lake.sql(f"INSERT INTO {table} SELECT {key} + {step}, * EXCEPT ({key}) FROM {table} WHERE {key} >= {first}")

    def update(self, lake: Lake, share: float) -> None:
        first = newest_keys_from(lake, "orders", "o_orderkey", share)
        lake.sql(
            f"UPDATE orders SET o_totalprice = o_totalprice + 1 WHERE o_orderkey >= {first}",
            f"UPDATE lineitem SET l_extendedprice = l_extendedprice + 1 WHERE l_orderkey >= {first}",
        )

    def insert_and_delete(self, lake: Lake, share: float) -> None:
        """As TPC-H's own two refresh functions do: new orders come, and the oldest go."""
        last = -newest_keys_from(lake, "(SELECT -o_orderkey AS reversed FROM orders)", "reversed", share)
        self.append(lake, share)
        lake.sql(*(f"DELETE FROM {table} WHERE {key} <= {last}" for table, key in KEYS.items()))
