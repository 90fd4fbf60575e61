"""The assertion of a Deequ check, such as `lambda share: 0.9 <= share <= 1`, as a condition in SQL.

It is called with a term in place of a number. Python asks a comparison for its truth at each `and`, `or` and `if`, so
it is called again for each answer that could be given.
"""

from collections.abc import Callable

from .text import refuse, value_sql

MOST_QUESTIONS = 6


class Term:
    """A symbolic number or condition, whose operators build SQL. `ask` decides its truth value."""

    def __init__(self, sql: str, ask: Callable[[str], bool]) -> None:
        self.sql = sql
        self._ask = ask

    def __bool__(self) -> bool:
        return self._ask(self.sql)

    def __abs__(self) -> "Term":
        return Term(f"abs({self.sql})", self._ask)

    def __round__(self, digits: int = 0) -> "Term":
        return Term(f"bround({self.sql}, {int(digits)})", self._ask)

    def combine(self, form: str, other: object) -> "Term":
        if not isinstance(other, Term | int | float):
            raise TypeError(f"a metric is a number, and not a {type(other).__name__}")
        return Term(form.format(self.sql, other.sql if isinstance(other, Term) else value_sql(other)), self._ask)


def add_operator(name: str, form: str) -> None:
    setattr(Term, f"__{name}__", lambda self, other: self.combine(form, other))


for _name, _sign in {
    "eq": "=",
    "ne": "<>",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "and": "AND",
    "or": "OR",
}.items():
    add_operator(_name, f"({{0}} {_sign} {{1}})")
for _name, _sign in {"add": "+", "sub": "-", "mul": "*", "truediv": "/"}.items():
    add_operator(_name, f"({{0}} {_sign} {{1}})")
    add_operator(f"r{_name}", f"({{1}} {_sign} {{0}})")


class UnansweredError(Exception):
    pass


def condition_sql(assertion: Callable[[Term], object], metric: str, answers: tuple[bool, ...] = ()) -> str:
    """Returns the assertion as SQL. `answers` are the truth values assumed for its first branch conditions."""
    remaining = list(answers)

    def ask(question: str) -> bool:
        if not remaining:
            raise UnansweredError(question)
        return remaining.pop(0)

    try:
        result = assertion(Term(metric, ask))
    except UnansweredError as unanswered:
        if len(answers) == MOST_QUESTIONS:
            refuse(f"an assertion with over {MOST_QUESTIONS} conditions")
        yes, no = (condition_sql(assertion, metric, (*answers, answer)) for answer in (True, False))
        return choice_sql(str(unanswered), yes, no)
    except (TypeError, AttributeError) as error:
        refuse(f"this assertion ({error})", "It may use numbers, comparisons, + - * /, abs, round, and, or and not.")
    return result.sql if isinstance(result, Term) else value_sql(bool(result))


def choice_sql(question: str, yes: str, no: str) -> str:
    """Returns SQL for `yes if question else no`. A NULL metric gives NULL, which fails the check as in Deequ."""
    if no in (question, "false"):
        return question if yes in (question, "true") else f"({question} AND {yes})"
    if yes in (question, "true"):
        return f"({question} OR {no})"
    return f"(CASE {question} WHEN true THEN {yes} WHEN false THEN {no} END)"
