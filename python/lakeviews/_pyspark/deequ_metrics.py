"""PyDeequ's analyzers, reimplemented as SQL expressions. PyDeequ itself needs a JVM."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .text import quote_path, split_name, value_sql

Columns = str | Sequence[str]


@dataclass(frozen=True)
class Metric:
    name: str
    columns: list[str]
    # An aggregate over the rows. With `is_of_groups`, it aggregates `n`, the size of each group of equal values.
    sql: str
    where: str | None = None
    is_of_groups: bool = False
    instance: str = ""


def column_sql(name: str) -> str:
    return quote_path(split_name(name))


def as_list(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


def filtered(call: str, where: str | None) -> str:
    return f"{call} FILTER (WHERE {where}\n)" if where else call


def share_sql(condition: str, where: str | None) -> str:
    return f"try_divide({filtered(f'count_if({condition})', where)}, {filtered('count(*)', where)})"


def any_value_sql(columns: list[str], where: str | None) -> str:
    """Returns a condition that some column is not NULL, since Deequ's groups leave out all other rows."""
    present = " OR ".join(f"{column_sql(name)} IS NOT NULL" for name in columns)
    return f"({present}) AND ({where}\n)" if where else present


def count_distinct_sql(columns: list[str], where: str | None) -> str:
    return filtered(f"count(DISTINCT struct({', '.join(map(column_sql, columns))}))", any_value_sql(columns, where))


def of_column(name: str, function: str, column: str, where: str | None) -> Metric:
    return Metric(name, [column], filtered(f"{function}({column_sql(column)})", where))


def Size(where: str | None = None) -> Metric:
    return Metric("Size", [], filtered("count(*)", where), instance="*")


def Completeness(column: str, where: str | None = None) -> Metric:
    return Metric("Completeness", [column], share_sql(f"{column_sql(column)} IS NOT NULL", where))


def Compliance(instance: str, predicate: str, where: str | None = None) -> Metric:
    return Metric("Compliance", [], share_sql(f"({predicate}\n)", where), instance=instance)


def pattern_sql(column: str, pattern: str) -> str:
    return f"regexp_extract({column_sql(column)}, {value_sql(pattern)}, 0) <> ''"


def PatternMatch(column: str, pattern_regex: str, where: str | None = None) -> Metric:
    return Metric("PatternMatch", [column], share_sql(pattern_sql(column, pattern_regex), where))


def Minimum(column: str, where: str | None = None) -> Metric:
    return of_column("Minimum", "min", column, where)


def Maximum(column: str, where: str | None = None) -> Metric:
    return of_column("Maximum", "max", column, where)


def Sum(column: str, where: str | None = None) -> Metric:
    return of_column("Sum", "sum", column, where)


def Mean(column: str, where: str | None = None) -> Metric:
    return Metric("Mean", [column], filtered(f"avg(double({column_sql(column)}))", where))


def StandardDeviation(column: str, where: str | None = None) -> Metric:
    return of_column("StandardDeviation", "stddev_pop", column, where)


def MinLength(column: str, where: str | None = None) -> Metric:
    return Metric("MinLength", [column], filtered(f"min(length({column_sql(column)}))", where))


def MaxLength(column: str, where: str | None = None) -> Metric:
    return Metric("MaxLength", [column], filtered(f"max(length({column_sql(column)}))", where))


def Correlation(column1: str, column2: str, where: str | None = None) -> Metric:
    return Metric(
        "Correlation", [column1, column2], filtered(f"corr({column_sql(column1)}, {column_sql(column2)})", where)
    )


def ApproxQuantile(column: str, quantile: float, relativeError: float = 0.01, where: str | None = None) -> Metric:
    call = f"percentile_approx({column_sql(column)}, {value_sql(float(quantile))})"
    return Metric(f"ApproxQuantile-{quantile}", [column], filtered(call, where))


def ApproxQuantiles(column: str, quantiles: Sequence[float], relativeError: float = 0.01) -> list[Metric]:
    return [replace(ApproxQuantile(column, share), name=f"ApproxQuantiles-{share}") for share in quantiles]


def CountDistinct(columns: Columns) -> Metric:
    return Metric("CountDistinct", as_list(columns), count_distinct_sql(as_list(columns), None))


def ApproxCountDistinct(column: str, where: str | None = None) -> Metric:
    """Counts distinct values exactly, despite the name."""
    return Metric("ApproxCountDistinct", [column], count_distinct_sql([column], where))


def Distinctness(columns: Columns, where: str | None = None) -> Metric:
    names = as_list(columns)
    rows = filtered("count(*)", any_value_sql(names, where))
    return Metric("Distinctness", names, f"try_divide({count_distinct_sql(names, where)}, {rows})")


def Uniqueness(columns: Columns, where: str | None = None) -> Metric:
    return Metric("Uniqueness", as_list(columns), "try_divide(count_if(n = 1), sum(n))", where, is_of_groups=True)


def UniqueValueRatio(columns: Columns, where: str | None = None) -> Metric:
    return Metric(
        "UniqueValueRatio", as_list(columns), "try_divide(count_if(n = 1), count(*))", where, is_of_groups=True
    )


def Entropy(column: str, where: str | None = None) -> Metric:
    return Metric("Entropy", [column], "ln(sum(n)) - sum(n * ln(n)) / sum(n)", where, is_of_groups=True)


def metric_row_sql(metric: Metric) -> str:
    """Returns a struct with the columns of PyDeequ's successMetricsAsDataFrame."""
    entity = "Dataset" if metric.name == "Size" else "Multicolumn" if len(metric.columns) > 1 else "Column"
    labels = {"entity": entity, "instance": metric.instance or ",".join(metric.columns), "name": metric.name}
    fields = "".join(f"'{key}', {value_sql(text)}, " for key, text in labels.items())
    return f"named_struct({fields}'value', double({metric.sql}))"


def metrics_query(metrics: list[Metric], view: str) -> str:
    """Returns a query with a row for each metric. Metrics with the same grouping, or none, share one scan."""
    sources: dict[str, list[str]] = {}
    for metric in metrics:
        keys = ", ".join(map(column_sql, metric.columns))
        groups = (
            f"(SELECT count(*) AS n FROM {view} WHERE {any_value_sql(metric.columns, metric.where)} GROUP BY {keys})"
        )
        sources.setdefault(groups if metric.is_of_groups else view, []).append(metric_row_sql(metric))
    return "\nUNION ALL\n".join(
        f"SELECT inline(metrics) FROM (SELECT array({', '.join(rows)}) AS metrics FROM {source})"
        for source, rows in sources.items()
    )
