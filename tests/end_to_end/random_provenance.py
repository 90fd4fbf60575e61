"""Random pipelines, each with a plain model of which source rows make each of its rows.

A relation has the columns k and v. In the model it is a list of (k, v, ids), where ids are those of source rows.
"""

from collections import defaultdict

NONE = frozenset()


def ids_of(rows):
    return NONE.union(*(ids for *_, ids in rows))


def merged(rows):
    """Equal rows cannot be told apart, so each has the sources of all."""
    sources = defaultdict(frozenset)
    for k, v, ids in rows:
        sources[k, v] |= ids
    return [(k, v, sources[k, v]) for k, v, _ in rows]


def matches(rows, key):
    return [row for row in rows if key is not None and row[0] == key]


def group(rows, key):
    return [row for row in rows if row[0] == key]


def join(left, right, keeps_left=False, keeps_right=False):
    rows = [(k, v + w, ids | more) for k, v, ids in left for _, w, more in matches(right, k)]
    rows += [row for row in left if keeps_left and not matches(right, row[0])]
    return rows + [row for row in right if keeps_right and not matches(left, row[0])]


def sums(rows):
    return [(k, sum(row[1] for row in group(rows, k)), ids_of(group(rows, k))) for k in {row[0] for row in rows}]


def running(rows):
    earlier = [[other for other in group(rows, k) if other[1] <= v] for k, v, _ in rows]
    return [(row[0], sum(other[1] for other in part), ids_of(part)) for row, part in zip(rows, earlier, strict=True)]


def values(rows):
    return {row[:2] for row in rows}


def distinct(rows):
    return list(set(merged(rows)))


JOINED = (
    "SELECT coalesce(l.k, r.k) AS k, coalesce(l.v, 0) + coalesce(r.v, 0) AS v FROM {0} l KIND JOIN {1} r ON l.k = r.k"
)

# Each operator has its SQL over one or two inputs, and its model.
MONOTONE = [
    ("SELECT k, v FROM {0} WHERE v % 4 <> 1", lambda a, b: [row for row in a if row[1] % 4 != 1]),
    ("SELECT k % 3 AS k, v % 5 AS v FROM {0}", lambda a, b: [(k and k % 3, v % 5, ids) for k, v, ids in a]),
    ("SELECT DISTINCT k, v FROM {0}", lambda a, b: distinct(a)),
    ("SELECT k, explode(array(v, v + 1)) AS v FROM {0}", lambda a, b: [(k, v + n, i) for k, v, i in a for n in (0, 1)]),
    (JOINED.replace("KIND", "INNER"), join),
    ("SELECT * FROM {0} UNION ALL SELECT * FROM {1}", lambda a, b: a + b),
    ("SELECT * FROM {0} UNION SELECT * FROM {1}", lambda a, b: distinct(a + b)),
    (
        "SELECT * FROM {0} INTERSECT SELECT * FROM {1}",
        lambda a, b: [row for row in distinct(a + b) if row[:2] in values(a) & values(b)],
    ),
    *(
        (sql, lambda a, b: [(k, v, ids | ids_of(matches(b, k))) for k, v, ids in a if matches(b, k)])
        for sql in (
            "SELECT l.* FROM {0} l SEMI JOIN {1} r ON l.k = r.k",
            "SELECT * FROM {0} l WHERE k IN (SELECT k FROM {1})",
            "SELECT * FROM {0} l WHERE EXISTS (SELECT 1 FROM {1} r WHERE r.k = l.k)",
        )
    ),
]
OTHERS = [
    ("SELECT k, int(sum(v)) AS v FROM {0} GROUP BY k", lambda a, b: sums(a)),
    (
        "SELECT k, int(sum(v)) AS v FROM {0} GROUP BY ROLLUP (k) HAVING count(*) > 0",
        lambda a, b: sums(a) + sums([(None, v, ids) for _, v, ids in a]),
    ),
    ("SELECT k, int(sum(v) OVER (PARTITION BY k ORDER BY v)) AS v FROM {0}", lambda a, b: running(a)),
    (
        "SELECT k, v FROM {0} QUALIFY row_number() OVER (PARTITION BY k ORDER BY v DESC) = 1",
        lambda a, b: [row for row in distinct(a) if row[1] == max(other[1] for other in group(a, row[0]))],
    ),
    (JOINED.replace("KIND", "LEFT"), lambda a, b: join(a, b, keeps_left=True)),
    (JOINED.replace("KIND", "FULL"), lambda a, b: join(a, b, keeps_left=True, keeps_right=True)),
    ("SELECT l.* FROM {0} l ANTI JOIN {1} r ON l.k = r.k", lambda a, b: [row for row in a if not matches(b, row[0])]),
    ("SELECT * FROM {0} EXCEPT SELECT * FROM {1}", lambda a, b: [r for r in distinct(a) if r[:2] not in values(b)]),
    (
        "SELECT k, v + coalesce((SELECT max(r.v) FROM {1} r WHERE r.k = l.k), 0) AS v FROM {0} l",
        lambda a, b: [
            (k, v + max((row[1] for row in matches(b, k)), default=0), ids | ids_of(matches(b, k))) for k, v, ids in a
        ],
    ),
]


class Pipeline:
    """Views over the tables a and b. `query` gives the last view's rows from the tables alone."""

    def __init__(self, rng, is_monotone):
        self.rng, self.operators = rng, MONOTONE if is_monotone else MONOTONE + 2 * OTHERS
        self.statements, self.tables = [], {}
        for table, first in (("a", 0), ("b", 100)):
            rows = [(first + n, rng.choice([None, *range(6)]), rng.randrange(9)) for n in range(12)]
            self.tables[table] = [(k, v, frozenset([id_])) for id_, k, v in rows]
            listed = ", ".join(map(str, rows)).replace("None", "NULL")
            self.statements.append(f"CREATE TABLE {table} (id INT, k INT, v INT); INSERT INTO {table} VALUES {listed}")
        stored, self.query, self.rows = self.build(3)
        self.statements.append(f"CREATE MATERIALIZED LAKE VIEW result AS SELECT * FROM {stored}")

    def build(self, depth):
        """A relation as views name it, the same without views, and its model."""
        if depth == 0:
            table = self.rng.choice("ab")
            return f"(SELECT k, v FROM {table})", f"(SELECT k, v FROM {table})", merged(self.tables[table])
        sql, model = self.rng.choice(self.operators)
        inputs = self.build(depth - 1), self.build(self.rng.randrange(depth) if "{1}" in sql else 0)
        stored, whole, rows = zip(*inputs, strict=True)
        name = f"({sql.format(*stored)})"
        if self.rng.random() < 0.4:
            query, name = name, f"v{len(self.statements)}"
            self.statements.append(f"CREATE MATERIALIZED LAKE VIEW {name} AS {query}")
        return name, f"({sql.format(*whole)})", merged(model(*rows))
