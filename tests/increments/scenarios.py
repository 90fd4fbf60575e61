"""A random lake and its history, as a SQL test file."""

from dataclasses import dataclass, replace
from random import Random

from .queries import QueryMaker, Relation
from .values import Column, condition, expression, literal

TABLE_COLUMNS = [
    Column("k", "int"),
    Column("j", "int"),
    Column("s", "string"),
    Column("d", "double"),
    Column("m", "decimal(6,2)"),
]
TABLES = ["a", "b", "c"]
VIEW_COUNT = 8
STEP_COUNT = 6
# For each field of src/base/thresholds.h, values that tables of a few rows fall on both sides of.
SMALL_THRESHOLDS = {
    "listed_keys": [0, 1, 2],
    "read_keys": [0, 2, 6],
    "skippable_rows": [0, 0, 4],
    "skippable_rows_per_key": [0, 0, 1],
    "harmless_matches": [0, 1, 2],
    "unordered_join_rows": [0],
    "small_view_rows": [0, 0, 3],
    "convincing_sample_rows": [1, 2],
    "confirmed_view_rows": [0, 0, 4],
    "state_input_rows": [0, 4],
    "state_groups": [1, 2, 100],
    "state_rows_per_group": [0, 1, 2, 1000],
    "spare_top_rows": [0, 1, 2],
    "compared_view_rows": [0],
    "large_view_rows": [0, 3],
    "indexed_file_rows": [0, 0, 0, 3],
    "indexed_rows_per_match": [0],
    "scans_before_index": [0, 0, 1],
    "index_segment_bytes": [1, 60],
    "indexed_rows_per_rewritten": [0, 0, 1],
    "buffered_bytes": [0, 200, 1 << 24, 1 << 24],
    "interpreted_rows": [0, 8, 1000, 1000, 1000],
    "cached_scan_rows": [0, 3, 1000],
    "interpreted_write_rows": [0, 0, 6, 1000],
    "small_file_rows": [0, 2, 1000],
    "state_files": [0, 1, 2],
}


@dataclass(frozen=True)
class View:
    name: str
    definition: str
    reads: frozenset[str]
    # The query, if the view must equal it as it is written.
    exact_query: str | None
    # Whether SQL leaves its rows open, as with ties, so that engines may differ.
    has_open_results: bool


@dataclass(frozen=True)
class Edit:
    step: int
    table: str
    sql: str
    # Whether it is simple enough for other writers to run. See writers.py.
    is_for_any_writer: bool = False


@dataclass(frozen=True)
class Scenario:
    tables: list[str]
    views: list[View]
    edits: list[Edit]
    thresholds: dict[str, int]

    def smaller(self) -> list["Scenario"]:
        """The same without one view that no other reads, or without one edit."""
        leaves = [view for view in self.views if not any(view.name in other.reads for other in self.views)]
        fewer_views = [[view for view in self.views if view != leaf] for leaf in leaves if len(self.views) > 1]
        fewer_edits = [self.edits[:index] + self.edits[index + 1 :] for index in reversed(range(len(self.edits)))]
        return [replace(self, views=views) for views in fewer_views] + [
            replace(self, edits=edits) for edits in fewer_edits
        ]

    def without_open_results(self) -> "Scenario":
        views: list[View] = []
        for view in self.views:
            if not view.has_open_results and view.reads <= {*TABLES, *(kept.name for kept in views)}:
                views.append(view)
        return replace(self, views=views)

    def steps(self) -> list[list[Edit]]:
        return [step for number in range(STEP_COUNT) if (step := [edit for edit in self.edits if edit.step == number])]

    def certain_increments(self, step: list[Edit]) -> list[View]:
        """The views that read a table which only gained rows. Others may find that no row has changed for them."""
        changed = {edit.table for edit in step} - {
            edit.table for edit in step if not edit.sql.startswith("INSERT INTO")
        }
        return [view for view in self.views if view.reads & changed]

    def script(self) -> str:
        blocks = ["thresholds" + "".join(f"\n{name} = {value}" for name, value in self.thresholds.items())]
        blocks += [f"statement ok\n{sql}" for sql in self.tables + [view.definition for view in self.views]]
        for step in self.steps():
            blocks += [f"statement ok{' outside' * edit.is_for_any_writer}\n{edit.sql}" for edit in step]
            outcomes = "".join(f"\n{view.name} incremental" for view in self.certain_increments(step))
            blocks.append(f"refresh --incremental expect incremental or none{outcomes}")
        for view in self.views:
            if query := view.exact_query:
                stored = f"SELECT * FROM {view.name}"
                difference = f"(({query}) EXCEPT ALL {stored}) UNION ALL ({stored} EXCEPT ALL ({query}))"
                blocks.append(f"query nonames\nSELECT count(*) FROM ({difference})\n----\nbigint\n0")
        return "\n\n".join(blocks) + "\n"


def storage_clauses(random: Random, columns: list[Column], more_properties: str = "") -> str:
    names = [column.name for column in columns if column.type in ("int", "string")]
    partitioned = len(columns) > 1 and names and random.random() < 0.15
    vectors, feed = random.random() < 0.5, random.random() < 0.3
    # Where the property is left out, a view gets deletion vectors by its size.
    declared = f"delta.enableDeletionVectors = {vectors}, " if vectors or random.random() < 0.5 else ""
    return (f"PARTITIONED BY ({random.choice(names)}) " if partitioned else "") + (
        f"TBLPROPERTIES ({declared}delta.enableChangeDataFeed = {feed}{more_properties})"
    )


def random_rows(random: Random, most: int) -> str:
    rows = [", ".join(literal(random, column.type) for column in TABLE_COLUMNS) for _ in range(random.randint(1, most))]
    return "VALUES " + ", ".join(f"({row})" for row in rows + rows[: random.randint(0, 1)])


def make_table(random: Random, name: str) -> str:
    columns = ", ".join(f"{column.name} {column.type}" for column in TABLE_COLUMNS)
    create = f"CREATE TABLE {name} ({columns}) {storage_clauses(random, TABLE_COLUMNS)}"
    return create if random.random() < 0.1 else f"{create};\nINSERT INTO {name} {random_rows(random, 7)}"


def with_clock_filter(random: Random, query: Relation) -> Relation:
    """The last digits of the clock make bounds that jump about from one refresh to the next."""
    value = f"timestamp_micros({expression(random, query.columns, 'int')})"
    terms = [
        f"{value} {random.choice(['<', '<=', '>', '>=', '<>'])} timestamp_micros(unix_micros(now()) % {modulus})"
        for modulus in random.choice([[4], [3, 5]])
    ]
    return Relation(f"SELECT * FROM ({query.sql}) WHERE {random.choice([' AND ', ' OR ']).join(terms)}", query.columns)


def make_view(random: Random, name: str, sources: list[Relation]) -> tuple[View, Relation]:
    maker = QueryMaker(random, sources)
    query = maker.query(random.choice([1, 1, 2, 2, 2, 3]))
    if random.random() < 0.1:
        query = with_clock_filter(random, query)
        maker.has_open_results = True
    # With this property, a view keeps the partial results of its aggregates, however small they are.
    storage = storage_clauses(random, query.columns, random.choice(["", ", mlv.refresh = 'incremental'"]))
    actions = random.choice([[]] * 7 + [["DROP"], ["WARN"], ["DROP", "WARN", "DROP"]])
    checks = [f"CHECK ({condition(random, query.columns)}) ON MISMATCH {action}" for action in actions]
    check = f"({', '.join(checks)}) " if checks else ""
    is_exact = not (maker.has_open_results or "DROP" in actions or "PARTITIONED" in storage)
    definition = f"CREATE MATERIALIZED LAKE VIEW {name} {check}{storage} AS {query.sql}"
    view = View(name, definition, frozenset(maker.names_read), query.sql if is_exact else None, maker.has_open_results)
    return view, Relation(name, query.columns)


def make_edit(random: Random, table: str) -> str:
    names = ", ".join(column.name for column in TABLE_COLUMNS)
    column = random.choice(TABLE_COLUMNS)
    value = random.choice([literal(random, column.type), expression(random, TABLE_COLUMNS, column.type)])
    update = f"UPDATE {table} SET {column.name} = {value} WHERE {condition(random, TABLE_COLUMNS)}"
    merge = (
        f"MERGE INTO {table} USING (SELECT {literal(random, 'int')} AS id) ON k = id "
        f"WHEN MATCHED AND j > 1 THEN DELETE WHEN MATCHED THEN UPDATE SET j = id "
        f"WHEN NOT MATCHED THEN INSERT ({names}) VALUES (id, 1, 'a', 0.1, 1)"
    )
    edits = {
        f"INSERT INTO {table} ({names}) {random_rows(random, 3)}": 10,
        f"DELETE FROM {table} WHERE {condition(random, TABLE_COLUMNS)} AND {condition(random, TABLE_COLUMNS)}": 5,
        update: 6,
        merge: 2,
        f"INSERT OVERWRITE {table} ({names}) {random_rows(random, 7)}": 1,
        f"OPTIMIZE {table}": 2,
        f"RESTORE TABLE {table} TO VERSION AS OF 0": 0.3,
        f"DELETE FROM {table}": 0.3,
        f"ALTER TABLE {table} ADD COLUMNS (added_{random.getrandbits(32)} INT)": 0.5,
    }
    return random.choices(list(edits), list(edits.values()))[0]


def make_simple_edit(random: Random, table: str) -> str:
    """Other writers rewrite whole files for these, and say nothing of which rows they have changed."""
    number = random.randint(0, 3)
    test = random.choice([f"k = {number}", f"j > {number}", "s IS NULL", f"k = {number} AND j < 2"])
    return random.choice(
        [
            f"DELETE FROM {table} WHERE {test}",
            f"UPDATE {table} SET j = {number} WHERE {test}",
            f"MERGE INTO {table} t USING (SELECT {number} AS id) u ON t.k = u.id WHEN MATCHED THEN UPDATE SET j = u.id",
            f"INSERT OVERWRITE {table} SELECT * FROM {table}",
            f"INSERT OVERWRITE {table} SELECT * FROM {table} WHERE NOT coalesce({test}, false)",
        ]
    )


def shrink_thresholds(random: Random) -> dict[str, int]:
    """One scenario in five keeps the real thresholds. The others shrink most, so that the paths meet in many ways."""
    if random.random() < 0.2:
        return {}
    return {name: random.choice(values) for name, values in SMALL_THRESHOLDS.items() if random.random() < 0.85}


def make_scenario(seed: int) -> Scenario:
    random = Random(seed)
    tables = [make_table(random, name) for name in TABLES]
    sources = [Relation(name, TABLE_COLUMNS) for name in TABLES] * 4
    views = []
    for number in range(VIEW_COUNT):
        view, relation = make_view(random, f"v{number}", sources)
        views.append(view)
        sources.append(relation)
    edits = [
        Edit(step, table, make_simple_edit(random, table), is_for_any_writer=True)
        if random.random() < 0.25
        else Edit(step, table, make_edit(random, table))
        for step in range(STEP_COUNT)
        for table in random.choices(TABLES, k=random.choice([1, 2, 3, 4, 5]))
    ]
    return Scenario(tables, views, edits, shrink_thresholds(random))
