"""Random queries over small tables. Every relation has the columns a INT, b INT and s STRING, so any two combine."""

import random

TABLES = ["t1", "t2", "t3"]
JOINS = ["INNER", "LEFT", "RIGHT", "FULL"]
SET_OPERATORS = ["UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"]
COMPARISONS = ["=", "=", "<", ">=", "<>", "<=>"]


class QueryGenerator:
    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._alias_count = 0

    def create_tables(self) -> str:
        statements = []
        for table in TABLES:
            numbers, texts = ["NULL", "0", "1", "1", "2", "3"], ["NULL", "''", "'p'", "'q'"]
            rows = [f"({self._pick(*numbers)}, {self._pick(*numbers)}, {self._pick(*texts)})" for _ in range(6)]
            statements += [
                f"CREATE TABLE {table} (a INT, b INT, s STRING)",
                f"INSERT INTO {table} VALUES {', '.join(rows)}",
            ]
        return ";\n".join(statements)

    def query(self, depth: int = 3) -> str:
        shapes = [
            self._filter,
            self._join,
            self._join,
            self._semi_join,
            self._group,
            self._window,
            self._combine,
            self._other,
        ]
        return self._chance.choice(shapes)(depth - 1)

    def _pick(self, *choices: str) -> str:
        return self._chance.choice(choices)

    def _alias(self) -> str:
        self._alias_count += 1
        return f"r{self._alias_count}"

    def _relation(self, depth: int) -> tuple[str, str]:
        """Its SQL, and its alias."""
        alias = self._alias()
        source = f"({self.query(depth)})" if depth > 0 and self._chance.random() < 0.6 else self._pick(*TABLES)
        return f"{source} {alias}", alias

    def _column(self, *aliases: str) -> str:
        return f"{self._pick(*aliases)}.{self._pick('a', 'b')}"

    def _number(self, *aliases: str) -> str:
        one, other = self._column(*aliases), self._column(*aliases)
        return self._pick(one, one, one, "1", f"{one} + {other}", f"coalesce({one}, 2)", f"nullif({one}, {other})")

    def _items(self, *aliases: str) -> str:
        return f"{self._number(*aliases)} AS a, {self._number(*aliases)} AS b, {self._pick(*aliases)}.s"

    def _comparison(self, left: str, right: str) -> str:
        if self._chance.random() < 0.2:
            return f"{left}.s {self._pick(*COMPARISONS)} {right}.s"
        return f"{self._column(left)} {self._pick(*COMPARISONS)} {self._number(right)}"

    def _subquery_test(self, outer: str) -> str:
        source, inner = self._relation(1)
        rows = f"FROM {source} WHERE {self._comparison(inner, self._pick(inner, outer))}"
        negation = self._pick("", "NOT ")
        return self._pick(
            f"{negation}EXISTS (SELECT 1 {rows})",
            f"{self._column(outer)} {negation}IN (SELECT {self._column(inner)} {rows})",
            f"({outer}.a, {outer}.s) {negation}IN (SELECT {inner}.b, {inner}.s {rows})",
            f"{self._column(outer)} >= (SELECT {self._pick('count', 'min', 'sum')}({self._column(inner)}) {rows})",
        )

    def _condition(self, *aliases: str) -> str:
        first = self._comparison(aliases[0], aliases[-1])
        alias = self._pick(*aliases)
        second = self._pick(
            f"{self._column(alias)} IS NULL", self._comparison(alias, alias), self._subquery_test(alias)
        )
        return self._pick(first, f"{first} AND {second}", f"{first} OR {second}", f"NOT ({first} AND {second})")

    def _filter(self, depth: int) -> str:
        source, alias = self._relation(depth)
        return f"SELECT {self._pick('', 'DISTINCT ')}{self._items(alias)} FROM {source} WHERE {self._condition(alias)}"

    def _join(self, depth: int) -> str:
        source, first = self._relation(depth)
        aliases = [first]
        for _ in range(self._chance.choice([1, 1, 2])):
            right, alias = self._relation(depth - 1)
            source += f" {self._pick(*JOINS)} JOIN {right} ON {self._condition(self._pick(*aliases), alias)}"
            aliases.append(alias)
        where = self._pick("", f" WHERE {self._condition(self._pick(*aliases))}")
        return f"SELECT {self._items(*aliases)} FROM {source}{where}"

    def _semi_join(self, depth: int) -> str:
        (left, one), (right, other) = self._relation(depth), self._relation(depth - 1)
        return f"SELECT * FROM {left} {self._pick('SEMI', 'ANTI')} JOIN {right} ON {self._condition(one, other)}"

    def _aggregate(self, alias: str) -> str:
        return f"{self._pick('count(', 'count(DISTINCT ', 'sum(', 'min(', 'max(')}{self._column(alias)})"

    def _group(self, depth: int) -> str:
        source, alias = self._relation(depth)
        if self._chance.random() < 0.2:
            return f"SELECT int({self._aggregate(alias)}) AS a, int(count(*)) AS b, min(s) AS s FROM {source}"
        keys = self._pick("a, s", "a, s", "ROLLUP (a, s)", "CUBE (s, a)", "GROUPING SETS (a, s)")
        having = self._pick("", "", " HAVING count(*) > 1", " HAVING a IS NOT NULL")
        return f"SELECT a, int({self._aggregate(alias)}) AS b, s FROM {source} GROUP BY {keys}{having}"

    def _window(self, depth: int) -> str:
        source, alias = self._relation(depth)
        order = f"ORDER BY b {self._pick('', 'DESC', 'NULLS LAST')}"
        partition = self._pick("", "PARTITION BY s", "PARTITION BY a")
        call = self._pick(
            f"{self._pick('rank', 'dense_rank')}() OVER ({partition} {order})",
            f"{self._pick('row_number()', 'lag(a)')} OVER ({partition} {order}, a, s)",
            f"sum({self._column(alias)}) OVER ({partition} {self._pick('', order, f'{order} RANGE 1 PRECEDING')})",
        )
        return f"SELECT int({call}) AS a, b, s FROM {source}"

    def _combine(self, depth: int) -> str:
        (left, _), (right, _) = self._relation(depth), self._relation(depth)
        return f"SELECT * FROM {left} {self._pick(*SET_OPERATORS)} SELECT b, a, s FROM {right}"

    def _other(self, depth: int) -> str:
        source, alias = self._relation(depth)
        name, table = self._alias(), self._pick(*TABLES)
        matches = f"FROM {table} {name} WHERE {self._comparison(name, alias)}"
        return self._pick(
            f"SELECT * FROM {source} ORDER BY a DESC, b, s LIMIT 4 OFFSET 1",
            f"SELECT col AS a, pos AS b, s FROM {source} LATERAL VIEW OUTER posexplode(if(a > 0, array(a, b), NULL)) e",
            f"WITH {name} AS (SELECT * FROM {source}) SELECT a, x.b, y.s FROM {name} x FULL JOIN {name} y USING (a)",
            f"SELECT a, int((SELECT {self._aggregate(name)} {matches})) AS b, s FROM {source}",
            f"SELECT a, n AS b, s FROM {source} LEFT JOIN LATERAL (SELECT {name}.b AS n {matches})",
            f"FROM {source} |> SET b = a + b |> WHERE b > 0 "
            "|> AGGREGATE int(count(b)) AS b GROUP BY a, s |> SELECT a, b, s",
            f"SELECT int(window.end) AS a, int(sum(b)) AS b, s FROM {source} "
            "GROUP BY s, window(timestamp_seconds(a), '2 seconds', '1 second')",
            f"SELECT int(session_window.end) AS a, int(sum(b)) AS b, s FROM {source} "
            "GROUP BY s, session_window(timestamp_seconds(a), '1 second')",
            f"SELECT v:a::int AS a, v:b::int AS b, v:s::string AS s "
            f"FROM (SELECT to_variant_object(struct(a, b, s)) AS v FROM {source})",
        )
