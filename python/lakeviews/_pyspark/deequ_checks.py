"""PyDeequ's checks, which here become the rules of a view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, NoReturn

from . import deequ_metrics as metrics
from .assertions import condition_sql
from .deequ_metrics import Columns, Metric, as_list, column_sql
from .text import refuse, value_sql

Test = Callable[[Any], object]
# A check without an assertion requires all rows to pass.
Assertion = Test | None
EMAIL = r"[\w.!#$%&'*+/=?^`{|}~-]+@([a-zA-Z0-9-]+\.)+[a-zA-Z0-9-]+"
URL = r"(https?|ftp)://[^\s/$.?#].[^\s]*"


class CheckLevel(Enum):
    Error = "Error"
    Warning = "Warning"


@dataclass(frozen=True)
class Rule:
    words: list[str]
    # Returns the rule's SQL, given the filter of `Check.where` or None.
    spell: Callable[[str | None], str]
    where: str | None = None


def wants_all(assertion: Assertion) -> bool:
    """Whether the assertion holds only for a fraction of 1, so that every row must pass."""
    return assertion is None or condition_sql(assertion, "x") in ("(x = 1)", "(x = 1.0D)", "(x >= 1)", "(x >= 1.0D)")


@dataclass
class Check:
    """PyDeequ's Check. Where all rows must pass, it makes a row-level rule, which is incremental and shows bad rows."""

    spark_session: object
    level: CheckLevel
    description: str
    rules: list[Rule] = field(default_factory=list)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(f"the check {name}", "Write its condition in SQL, with satisfies or as a constraint of the view.")

    def where(self, filter: str) -> "Check":
        self.rules[-1] = replace(self.rules[-1], where=filter)
        return self

    def _add(self, words: list[str], spell: Callable[[str | None], str]) -> "Check":
        self.rules.append(Rule(words, spell))
        return self

    def _measure(self, assertion: Test, analyzer: Callable[..., Metric], *arguments: object) -> "Check":
        metric = analyzer(*arguments)
        return self._add(
            [metric.name, *metric.columns],
            lambda where: f"CHECK ({condition_sql(assertion, analyzer(*arguments, where=where).sql)})",
        )

    def _share(self, words: list[str], condition: str, assertion: Assertion) -> "Check":
        def spell(where: str | None) -> str:
            if assertion and not wants_all(assertion):
                return f"CHECK ({condition_sql(assertion, metrics.share_sql(condition, where))})"
            return f"CHECK (({where}\n) IS NOT TRUE OR ({condition}))" if where else f"CHECK ({condition})"

        return self._add(words, spell)

    def _compare(self, word: str, left: str, sign: str, right: str, assertion: Assertion) -> "Check":
        return self._share([left, word, right], f"{column_sql(left)} {sign} {column_sql(right)}", assertion)

    def hasSize(self, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.Size)

    def isComplete(self, column: str, hint: str | None = None) -> "Check":
        return self.haveCompleteness([column], None)

    def hasCompleteness(self, column: str, assertion: Assertion, hint: str | None = None) -> "Check":
        return self.haveCompleteness([column], assertion)

    def areComplete(self, columns: list[str], hint: str | None = None) -> "Check":
        return self.haveCompleteness(columns, None)

    def haveCompleteness(self, columns: list[str], assertion: Assertion, hint: str | None = None) -> "Check":
        present = " AND ".join(f"{column_sql(name)} IS NOT NULL" for name in columns)
        return self._share(["complete", *columns], present, assertion)

    def isUnique(self, column: str, hint: str | None = None) -> "Check":
        return self.hasUniqueness([column], None)

    def isPrimaryKey(self, column: str, *columns: str, hint: str | None = None) -> "Check":
        """Checks only uniqueness. As in Deequ, the key may be NULL."""
        return self.hasUniqueness([column, *columns], None)

    def hasUniqueness(self, columns: Columns, assertion: Assertion, hint: str | None = None) -> "Check":
        names = as_list(columns)
        if not wants_all(assertion):
            refuse("hasUniqueness with a share below 1", "Use hasDistinctness, or the analyzer Uniqueness.")

        def spell(where: str | None) -> str:
            # UNIQUE passes a key with any NULL in it, and Deequ only one that is all NULL.
            if len(names) == 1 and not where:
                return f"UNIQUE ({column_sql(names[0])})"
            rows = metrics.filtered("count(*)", metrics.any_value_sql(names, where))
            return f"CHECK ({metrics.count_distinct_sql(names, where)} = {rows})"

        return self._add(["unique", *names], spell)

    def hasDistinctness(self, columns: Columns, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.Distinctness, columns)

    def hasNumberOfDistinctValues(self, column: str, assertion: Test, *_: object, **__: object) -> "Check":
        """Here NULL counts as a value."""
        call = f"count(DISTINCT struct({column_sql(column)}))"
        return self._add(
            ["distinct", column], lambda where: f"CHECK ({condition_sql(assertion, metrics.filtered(call, where))})"
        )

    def hasApproxCountDistinct(self, column: str, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.ApproxCountDistinct, column)

    def hasMin(self, column: str, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.Minimum, column)

    def hasMax(self, column: str, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.Maximum, column)

    def hasMean(self, column: str, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.Mean, column)

    def hasSum(self, column: str, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.Sum, column)

    def hasStandardDeviation(self, column: str, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.StandardDeviation, column)

    def hasMinLength(self, column: str, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.MinLength, column)

    def hasMaxLength(self, column: str, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.MaxLength, column)

    def hasApproxQuantile(self, column: str, quantile: float, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.ApproxQuantile, column, quantile)

    def hasCorrelation(self, columnA: str, columnB: str, assertion: Test, hint: str | None = None) -> "Check":
        return self._measure(assertion, metrics.Correlation, columnA, columnB)

    def satisfies(
        self, columnCondition: str, constraintName: str, assertion: Assertion = None, hint: str | None = None
    ) -> "Check":
        return self._share([constraintName], f"({columnCondition}\n)", assertion)

    def hasPattern(
        self, column: str, pattern: str, assertion: Assertion = None, name: str | None = None, hint: str | None = None
    ) -> "Check":
        return self._share([name] if name else ["pattern", column], metrics.pattern_sql(column, pattern), assertion)

    def containsEmail(self, column: str, assertion: Assertion = None, hint: str | None = None) -> "Check":
        return self.hasPattern(column, EMAIL, assertion, f"email {column}")

    def containsURL(self, column: str, assertion: Assertion = None, hint: str | None = None) -> "Check":
        return self.hasPattern(column, URL, assertion, f"url {column}")

    def isContainedIn(
        self, column: str, allowed_values: Sequence[object], assertion: Assertion = None, hint: str | None = None
    ) -> "Check":
        values, name = ", ".join(map(value_sql, allowed_values)), column_sql(column)
        return self._share(["allowed", column], f"{name} IS NULL OR {name} IN ({values})", assertion)

    def isNonNegative(self, column: str, assertion: Assertion = None, hint: str | None = None) -> "Check":
        return self._share(["non_negative", column], f"coalesce({column_sql(column)} >= 0, true)", assertion)

    def isPositive(self, column: str, assertion: Assertion = None, hint: str | None = None) -> "Check":
        return self._share(["positive", column], f"coalesce({column_sql(column)} > 0, true)", assertion)

    def isLessThan(self, columnA: str, columnB: str, assertion: Assertion = None, hint: str | None = None) -> "Check":
        return self._compare("below", columnA, "<", columnB, assertion)

    def isLessThanOrEqualTo(
        self, columnA: str, columnB: str, assertion: Assertion = None, hint: str | None = None
    ) -> "Check":
        return self._compare("at_most", columnA, "<=", columnB, assertion)

    def isGreaterThan(
        self, columnA: str, columnB: str, assertion: Assertion = None, hint: str | None = None
    ) -> "Check":
        return self._compare("above", columnA, ">", columnB, assertion)

    def isGreaterThanOrEqualTo(
        self, columnA: str, columnB: str, assertion: Assertion = None, hint: str | None = None
    ) -> "Check":
        return self._compare("at_least", columnA, ">=", columnB, assertion)
