"""Columns, and random expressions over them. Values come from tiny sets, so that keys match, tie and repeat."""

from dataclasses import dataclass
from random import Random

VALUES = {
    "int": ["0", "1", "1", "2", "2", "3", "NULL"],
    "string": ["'a'", "'a'", "'b'", "'é'", "''", "NULL"],
    "double": ["0.1D", "0.2D", "0.7D", "0.0D", "-0.0D", "1e20D", "-1e20D", "double('NaN')", "NULL"],
    "decimal(6,2)": ["1.25", "-1.25", "10.00", "0.01", "NULL"],
}
KEY_TYPES = ["int", "int", "int", "string", "double"]


@dataclass(frozen=True)
class Column:
    name: str
    type: str


def literal(random: Random, type_name: str) -> str:
    return f"CAST({random.choice(VALUES[type_name])} AS {type_name})"


def pick(random: Random, columns: list[Column], type_name: str) -> str:
    """A column of this type, or else a constant."""
    names = [column.name for column in columns if column.type == type_name]
    return random.choice(names) if names else literal(random, type_name)


def expression(random: Random, columns: list[Column], type_name: str) -> str:
    one, other = pick(random, columns, type_name), pick(random, columns, type_name)
    choices = [one, one, one, f"coalesce({one}, {other})", f"if({condition(random, columns)}, {one}, {other})"]
    if type_name == "int":
        choices += [f"{one} % 2", f"{one} + {other}", f"length({pick(random, columns, 'string')})"]
        record = f"to_json(named_struct('n', {one}))"
        choices += [random.choice([f"parse_json({record}):n::int", f"CAST({record}:n AS INT)"])]
    if type_name == "string":
        choices += [f"concat({one}, {other})", f"CAST({pick(random, columns, 'double')} AS STRING)"]
    if type_name == "double":
        choices += [f"-({one})", f"{pick(random, columns, 'int')} / 3"]
    return random.choice(choices)


def equal_or_both_null(one: str, other: str) -> str:
    """It looks like `<=>`, but is NULL where just one side is."""
    return f"({one} = {other} OR ({one} IS NULL AND {other} IS NULL))"


def condition(random: Random, columns: list[Column]) -> str:
    column = random.choice([column for column in columns if column.type in VALUES] or [Column("1", "int")])
    comparison = random.choice(["=", "<>", "<", ">=", "<=>"])
    other = random.choice([literal(random, column.type), pick(random, columns, column.type)])
    tests = [f"{column.name} {comparison} {other}"] * 9 + [f"{column.name} IS NOT NULL"] * 2
    test = random.choice([*tests, f"{column.name} IS NULL", f"NOT {equal_or_both_null(column.name, other)}"])
    return f"({test} OR {condition(random, columns)})" if random.random() < 0.3 else test


def match(random: Random, left: list[Column], right: list[Column]) -> str:
    """A condition between two relations: mostly equalities, and at times a range or something more."""
    terms = []
    for position in range(random.choice([1, 1, 2])):
        type_name = random.choice(KEY_TYPES)
        side = expression if random.random() < 0.2 else pick
        one, other = side(random, left, type_name), side(random, right, type_name)
        # An equality followed by `<>` is how people look for changed rows.
        comparison = random.choice(["="] * 7 + ["<=>", "<=>", "<"] + ["<>", "<>", "<>", ">="] * position)
        terms.append(equal_or_both_null(one, other) if random.random() < 0.05 else f"{one} {comparison} {other}")
    if random.random() < 0.2:
        terms.append(condition(random, left + right))
    return random.choice([" AND "] * 9 + [" OR "]).join(terms)
