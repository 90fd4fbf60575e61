"""Random queries that nest every kind of operator."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from .values import KEY_TYPES, VALUES, Column, condition, expression, match, pick


@dataclass(frozen=True)
class Relation:
    sql: str
    columns: list[Column]


Item = tuple[str, str]  # An expression and its type.


class QueryMaker:
    """Makes one query. All its columns have different names, so none needs a qualifier."""

    def __init__(self, random: Random, sources: list[Relation]) -> None:
        self.random = random
        self.sources = list(sources)
        self.names_read: set[str] = set()
        # SQL allows several results, so the view can only be compared with its own repeatable plan.
        self.has_open_results = False
        self.name_count = 0

    def query(self, depth: int) -> Relation:
        if depth == 0:
            source = self.random.choice(self.sources)
            self.names_read.add(source.sql)
            return self.select(self.some(source.columns, fewest=3), source.sql)
        shapes: list[Callable[[int], Relation]] = [self.projection, self.generator, self.top, self.common_table]
        shapes += [self.running_totals, self.distinct_calls, self.pipe, self.time_window]
        shapes += [self.lateral, self.product, self.distinct] + [self.set_operation, self.subquery] * 2
        shapes += [self.aggregate, self.window] * 3 + [self.join] * 5
        return self.random.choice(shapes)(depth - 1)

    def inner(self, depth: int) -> Relation:
        return self.query(self.random.randint(0, depth))

    def new_name(self) -> str:
        self.name_count += 1
        return f"x{self.name_count}"

    def some(self, columns: list[Column], fewest: int = 1) -> list[Item]:
        count = self.random.randint(min(fewest, len(columns)), min(len(columns), 5))
        return [(column.name, column.type) for column in self.random.sample(columns, count)]

    def select(self, items: list[Item], rest: str, word: str = "SELECT") -> Relation:
        columns = [Column(self.new_name(), type_name) for _, type_name in items]
        listed = ", ".join(f"{text} AS {column.name}" for (text, _), column in zip(items, columns, strict=True))
        return Relation(f"{word} {listed} FROM {rest}", columns)

    def computed(self, columns: list[Column], types: list[str]) -> list[Item]:
        return [(expression(self.random, columns, type_name), type_name) for type_name in types]

    def keys(self, columns: list[Column], counts: list[int]) -> list[Item]:
        items = self.computed(columns, self.random.choices(KEY_TYPES, k=self.random.choice(counts)))
        return list(dict.fromkeys(item for item in items if any(column.name in item[0] for column in columns)))

    def where(self, columns: list[Column], chance: float = 0.25) -> str:
        return f" WHERE {condition(self.random, columns)}" if self.random.random() < chance else ""

    def projection(self, depth: int) -> Relation:
        source = self.query(depth)
        items = self.some(source.columns) + self.computed(source.columns, self.random.choices(list(VALUES), k=2))
        return self.select(items, f"({source.sql}){self.where(source.columns, 0.7)}")

    def pipe(self, depth: int) -> Relation:
        source = self.query(depth)
        key, total = Column(self.new_name(), "int"), Column(self.new_name(), "int")
        steps = [
            f"FROM ({source.sql})",
            f"WHERE {condition(self.random, source.columns)}",
            f"EXTEND {expression(self.random, source.columns, 'int')} AS {key.name}",
            f"AGGREGATE CAST(count(*) AS INT) AS {total.name} GROUP BY {key.name}",
        ]
        return Relation(" |> ".join(steps), [key, total])

    def time_window(self, depth: int) -> Relation:
        source = self.query(depth)
        name, spans = self.random.choice(
            [("window", "'2 seconds'"), ("window", "'2 seconds', '1 second'"), ("session_window", "'1 second'")]
        )
        items = [(f"CAST(unix_seconds({name}.end) AS INT)", "int"), self.aggregate_call(source.columns)]
        time = f"timestamp_seconds({pick(self.random, source.columns, 'int')})"
        return self.select(items, f"({source.sql}) GROUP BY {name}({time}, {spans})")

    def distinct(self, depth: int) -> Relation:
        source = self.query(depth)
        return self.select(self.some(source.columns)[:3], f"({source.sql})", "SELECT DISTINCT")

    def generator(self, depth: int) -> Relation:
        source = self.query(depth)
        one, other = pick(self.random, source.columns, "int"), pick(self.random, source.columns, "int")
        element, outer = self.new_name(), self.random.choice(["", "OUTER"])
        view = f"LATERAL VIEW {outer} explode(if({one} > 0, array({one}, {other}), NULL)) AS {element}"
        return self.select([*self.some(source.columns), (element, "int")], f"({source.sql}) {view}")

    def top(self, depth: int) -> Relation:
        self.has_open_results = True
        source = self.query(depth)
        order = f" ORDER BY {self.order(source.columns)}" if self.random.random() < 0.9 else ""
        limit = self.random.choice(["", " LIMIT 1", " LIMIT 3", " LIMIT 3 OFFSET 1"])
        return Relation(f"SELECT * FROM ({source.sql}){order}{limit}", source.columns)

    def order(self, columns: list[Column]) -> str:
        return self.random.choice(columns).name + self.random.choice(["", " DESC", " NULLS LAST"])

    def common_table(self, depth: int) -> Relation:
        read_outside, self.names_read = self.names_read, set()
        table, name = self.inner(depth), self.new_name()
        read_inside, self.names_read = self.names_read, read_outside
        self.sources += [Relation(name, table.columns)] * 4
        body = self.join(depth)
        del self.sources[-4:]
        if name in self.names_read:
            self.names_read |= read_inside
        return Relation(f"WITH {name} AS ({table.sql}) {body.sql}", body.columns)

    def join(self, depth: int) -> Relation:
        left = self.query(depth)
        text, columns = f"({left.sql})", left.columns
        for _ in range(self.random.choice([1, 1, 1, 2, 3])):
            right = self.inner(depth)
            kind = self.random.choice(["INNER", "INNER", "LEFT", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
            text += f" {kind} JOIN ({right.sql}) ON {match(self.random, columns, right.columns)}"
            columns = columns if kind in ("SEMI", "ANTI") else columns + right.columns
        return self.select(self.some(columns, fewest=2), text + self.where(columns))

    def product(self, depth: int) -> Relation:
        inputs = [self.inner(depth) for _ in range(self.random.choice([2, 3]))]
        terms = [match(self.random, inputs[-1].columns, other.columns) for other in inputs[:-1]]
        tables = ", ".join(f"({relation.sql})" for relation in inputs)
        columns = [column for relation in inputs for column in relation.columns]
        return self.select(self.some(columns, fewest=2), f"{tables} WHERE ({') AND ('.join(terms)})")

    def correlated(self, outer: list[Column]) -> tuple[str, list[Column]]:
        """The FROM and WHERE of a subquery, and its columns."""
        inner = self.inner(1) if self.random.random() < 0.3 else self.query(0)
        where = f" WHERE {match(self.random, outer, inner.columns)}" if self.random.random() < 0.65 else ""
        return f"({inner.sql}){where}", inner.columns

    def lateral(self, depth: int) -> Relation:
        left = self.query(depth)
        rest, columns = self.correlated(left.columns)
        totals = [[("CAST(count(*) AS INT)", "int")], [(f"max({pick(self.random, columns, 'int')})", "int")]]
        right = self.select(self.random.choice([self.some(columns)] * 2 + totals), rest)
        text = f"({left.sql}) {self.random.choice(['INNER', 'LEFT'])} JOIN LATERAL ({right.sql}) ON TRUE"
        return self.select(self.some(left.columns + right.columns, fewest=2), text)

    def subquery_test(self, outer: list[Column]) -> str:
        rest, columns = self.correlated(outer)
        value, member = pick(self.random, outer, "int"), pick(self.random, columns, "int")
        test = self.random.choice(
            [
                f"EXISTS (SELECT 1 FROM {rest})",
                f"EXISTS (SELECT 1 FROM {rest})",
                # An aggregate without keys has its row even where nothing matches.
                f"(SELECT {value} FROM (SELECT max({member}) FROM {rest})) > 0",
                f"{value} IN (SELECT {member} FROM {rest})",
                f"{value} IN (SELECT {member} FROM {rest})",
                f"{value} >= (SELECT {self.random.choice(['max', 'count'])}({member}) FROM {rest})",
            ]
        )
        return self.random.choice([test, test, f"NOT ({test})"])

    def subquery(self, depth: int) -> Relation:
        source = self.query(depth)
        items, test = self.some(source.columns), self.subquery_test(source.columns)
        if self.random.random() < 0.35:
            return self.select([*items, (f"CAST({test} AS INT)", "int")], f"({source.sql})")
        if self.random.random() < 0.4:
            is_plain = self.random.random() < 0.5
            other = condition(self.random, source.columns) if is_plain else self.subquery_test(source.columns)
            test += f" {self.random.choice(['AND', 'OR'])} {other}"
        return self.select(items, f"({source.sql}) WHERE {test}")

    def set_operation(self, depth: int) -> Relation:
        types = self.random.choices(KEY_TYPES, k=self.random.randint(1, 3))
        sources = [self.inner(depth) for _ in range(self.random.choice([2, 2, 3]))]
        branches = [self.select(self.computed(source.columns, types), f"({source.sql})") for source in sources]
        word = self.random.choice(["UNION", "UNION", "INTERSECT", "EXCEPT"]) + self.random.choice([" ALL", ""])
        return Relation(f" {word} ".join(f"({branch.sql})" for branch in branches), branches[0].columns)

    def aggregate_call(self, columns: list[Column], over: str = "") -> Item:
        number, text, real, money = (pick(self.random, columns, type_name) for type_name in VALUES)
        exact = [
            (f"CAST(count(*){over} AS INT)", "int"),
            (f"CAST(count({text}){over} AS INT)", "int"),
            (f"CAST(sum({number}){over} AS INT)", "int"),
            (f"CAST(sum({number}) FILTER (WHERE {condition(self.random, columns)}){over} AS INT)", "int"),
            (f"CAST(sum({money}){over} AS DECIMAL(6,2))", "decimal(6,2)"),
            (f"CAST(avg({money}){over} AS DECIMAL(6,2))", "decimal(6,2)"),
            (f"avg({number}){over}", "double"),
            (f"min({text}){over}", "string"),
            (f"max({number}){over}", "int"),
        ]
        if not over:
            exact += [(f"CAST(count(DISTINCT {number}) AS INT)", "int"), (f"percentile({number}, 0.5)", "double")]
        if self.random.random() < 0.65:
            return self.random.choice(exact)
        self.has_open_results = True
        return self.random.choice(
            [
                (f"sum({real}){over}", "double"),
                (f"avg({real}){over}", "double"),
                (f"min({real}){over}", "double"),
                (f"stddev({number} / 3){over}", "double"),
                (f"first({text}){over}", "string"),
                (f"first({number}, TRUE){over}", "int"),
                (f"last({number}, TRUE){over}", "int"),
                (f"max_by({text}, {number}){over}", "string"),
                (f"mode({number}){over}", "int"),
                (f"CAST(collect_list({number}){over} AS STRING)", "string"),
            ]
        )

    def aggregate(self, depth: int) -> Relation:
        source = self.query(depth)
        keys = self.keys(source.columns, [0, 1, 1, 1, 2])
        calls = [self.aggregate_call(source.columns) for _ in range(self.random.randint(1, 3))]
        listed = ", ".join(text for text, _ in keys)
        grouping = self.random.choice([listed] * 5 + [f"ROLLUP ({listed})", f"CUBE ({listed})"])
        rest = f"({source.sql}){self.where(source.columns)}" + (f" GROUP BY {grouping}" if keys else "")
        having = self.random.choice(["", "", "", " HAVING count(*) > 1"])
        return self.select([key for key in keys if self.random.random() < 0.85] + calls, rest + having)

    def distinct_calls(self, depth: int) -> Relation:
        source = self.query(depth)
        keys = self.keys(source.columns, [0, 1, 1, 2])
        number, text = (pick(self.random, source.columns, kind) for kind in ("int", "string"))
        calls = [
            (f"CAST(count(DISTINCT {text}) AS INT)", "int"),
            (f"CAST(count(DISTINCT {number}) FILTER (WHERE {condition(self.random, source.columns)}) AS INT)", "int"),
            (f"CAST(sum(DISTINCT {number}) AS INT)", "int"),
            (f"avg(DISTINCT {number})", "double"),
            (f"max({text})", "string"),
            ("CAST(count(*) AS INT)", "int"),
        ]
        grouping = f" GROUP BY {', '.join(text for text, _ in keys)}" if keys else ""
        return self.select(keys + self.random.sample(calls, self.random.randint(1, 3)), f"({source.sql}){grouping}")

    def running_totals(self, depth: int) -> Relation:
        source = self.query(depth)
        number, money, text = (pick(self.random, source.columns, kind) for kind in ("int", "decimal(6,2)", "string"))
        first = self.random.choice([number, money, text]) + self.random.choice(["", " NULLS LAST"])
        order = self.random.choice([first, f"{first}, {self.order(source.columns)}"])
        window = f"{self.partitions(source.columns)[1]} ORDER BY {order}"
        frame = self.random.choice(["", " ROWS UNBOUNDED PRECEDING"])
        calls = [
            (f"CAST(sum({number}) OVER ({window}{frame}) AS INT)", "int"),
            (f"CAST(sum({money}) OVER ({window}{frame}) AS DECIMAL(6,2))", "decimal(6,2)"),
            (f"avg({number}) OVER ({window}{frame})", "double"),
            (f"CAST(count({text}) OVER ({window}) AS INT)", "int"),
            (f"{'row_number' if frame else 'rank'}() OVER ({window})", "int"),
        ]
        self.has_open_results |= bool(frame)
        chosen = self.random.sample(calls, self.random.randint(1, 3))
        return self.select(self.some(source.columns, fewest=2) + chosen, f"({source.sql})")

    def window_call(self, columns: list[Column], partition: str) -> Item:
        ordered = f"{partition} ORDER BY {self.order(columns)}"
        number = pick(self.random, columns, "int")
        if self.random.random() < 0.2:
            return f"{self.random.choice(['rank', 'dense_rank'])}() OVER ({ordered})", "int"
        if self.random.random() < 0.4:
            key = self.random.choice([number, number, pick(self.random, columns, "double")])
            bounds = self.random.choice(["1 PRECEDING AND CURRENT ROW", "1 FOLLOWING AND 2 FOLLOWING"])
            ranged = f"{partition} ORDER BY {key} + 0 RANGE BETWEEN {bounds}"
            whole = f"{ordered} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
            return self.aggregate_call(columns, f" OVER ({self.random.choice([partition, ordered, ranged, whole])})")
        self.has_open_results = True
        if self.random.random() < 0.3:
            return self.aggregate_call(columns, f" OVER ({ordered} ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)")
        function = self.random.choice(["row_number()", f"lag({number})", "ntile(2)", f"nth_value({number}, 2)"])
        return f"{function} OVER ({ordered})", "int"

    def partitions(self, columns: list[Column]) -> list[str]:
        """The PARTITION BY clauses of a query's two windows. Mostly they are the same."""
        keys = [text for text, _ in self.keys(columns, [0, 1, 1, 1, 2, 2])]
        repeated = keys[:1] * len(keys) if self.random.random() < 0.3 else keys
        return [f"PARTITION BY {', '.join(chosen)}" if chosen else "" for chosen in (repeated, keys)]

    def window(self, depth: int) -> Relation:
        source = self.query(depth)
        partitions = self.partitions(source.columns)
        items = self.some(source.columns, fewest=2)
        if self.random.random() < 0.35:
            self.has_open_results = True
            first_row = f"row_number() OVER ({partitions[0]} ORDER BY {self.order(source.columns)}) = 1"
            return self.select(items, f"({source.sql}) QUALIFY {first_row}")
        calls = [self.window_call(source.columns, partition) for partition in partitions[: self.random.randint(1, 2)]]
        return self.select(items + calls, f"({source.sql})")
