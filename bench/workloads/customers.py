"""A feed of changes to customers, for a table of type 2."""

from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake

from ..lake import Lake
from . import Workload

# Each is a function of the event's key and sequence. The city differs from that of any earlier sequence.
COLUMNS = """concat('customer ', id) AS name, concat(md5(string(id)), '@example.com') AS email,
    concat('city ', id % 1000, '.', seq) AS city, CAST(id * 37 % 100000 / 100 AS DECIMAL(10, 2)) AS balance,
    DATE '2020-01-01' + int(id % 1500) AS joined"""

# The usual way: each event comes twice, once to end the current row and once, without a key to match, to add one.
STAGED = "SELECT id AS match, * FROM events UNION ALL SELECT NULL AS match, * FROM events"


class Customers(Workload):
    STATEMENT = """CREATE STREAMING TABLE customers FLOW AUTO CDC FROM STREAM(feed)
        KEYS (id) SEQUENCE BY seq COLUMNS * EXCEPT (seq) STORED AS SCD TYPE 2"""

    def __init__(self, rows: int, events: int) -> None:
        self.title = f"A type 2 table of {rows:,} rows"
        self.tables = ["feed"]
        self.views = []
        self.rows, self.events = rows, events

    def load(self, lake: Lake, folder: Path) -> None:
        lake.sql(f"CREATE TABLE feed AS SELECT id, seq, {COLUMNS} FROM (SELECT id, 0 AS seq FROM range({self.rows}))")

    def add_events(self, lake: Lake, turn: int) -> None:
        """Appends one batch of events, whose keys are spread over the whole table."""
        step = self.rows // self.events
        key = f"id * {step} + pmod(xxhash64(id, {turn}), {step})"
        keys = f"SELECT {key} AS id, {turn + 1} AS seq FROM range({self.events})"
        lake.sql(f"INSERT INTO feed SELECT id, seq, {COLUMNS} FROM ({keys})")

    def copy_for_merge(self, lake: Lake) -> None:
        """The same rows as an ordinary table, as delta-rs writes it."""
        rows = QueryBuilder().register("t", DeltaTable(lake.table_folder("customers"))).execute("SELECT * FROM t")
        write_deltalake(lake.table_folder("merged"), pa.table(rows.read_all()))

    def merge(self, lake: Lake, turn: int) -> None:
        """Applies a batch with a hand-written MERGE. Unlike AUTO CDC, it mishandles late, repeated and deleting
        events."""
        feed = QueryBuilder().register("feed", DeltaTable(lake.table_folder("feed")))
        staged = pa.table(
            feed.execute(f"WITH events AS (SELECT * FROM feed WHERE seq = {turn + 1}) {STAGED}").read_all()
        )
        values = {name: f"s.{name}" for name in staged.column_names if name not in ("match", "seq")}
        merge = DeltaTable(lake.table_folder("merged")).merge(
            staged, 't.id = s.match AND t."__END_AT" IS NULL', source_alias="s", target_alias="t"
        )
        merge = merge.when_matched_update({'"__END_AT"': "s.seq"})
        merge.when_not_matched_insert(values | {'"__START_AT"': "s.seq"}, "s.match IS NULL").execute()
