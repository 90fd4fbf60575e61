"""Keeps the meaning that classic PySpark gives some arguments, which Spark Connect's client loses from its plans."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any

from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.plan import NAFill

HOST = "lakeviews"
Arguments = dict[str, Any]


def fill(frame: DataFrame, given: Arguments) -> DataFrame | None:
    value = given["value"]
    if not isinstance(value, dict):
        return unchanged(frame, given)
    # A dictionary's values are cast to the columns' types. A plan shows a dictionary only by having several values.
    if len(value) == 1 and all(isinstance(one, bool | int | float | str) for one in value.values()):
        return DataFrame(NAFill(frame._plan, [*value] * 2, [*value.values()] * 2), frame.sparkSession)
    return None


def has_no_columns(given: Arguments) -> bool:
    """Whether the subset is empty, which a plan would not tell from all columns."""
    return isinstance(given.get("subset"), list | tuple) and not given["subset"]


def unchanged(frame: DataFrame, given: Arguments) -> DataFrame | None:
    return frame if has_no_columns(given) else None


def drop_missing(frame: DataFrame, given: Arguments) -> DataFrame | None:
    if not has_no_columns(given):
        return None
    least = given.get("how") == "all" if given.get("thresh") is None else given["thresh"]
    return frame.where("false") if least > 0 else frame


def drop_duplicates(frame: DataFrame, given: Arguments) -> DataFrame | None:
    return frame.limit(1) if has_no_columns(given) else None


def correct(name: str, correction: Callable[[DataFrame, Arguments], DataFrame | None]) -> None:
    """Makes a method try `correction` first, on the DataFrames of a lake. A result of None leaves it to the method."""
    method = getattr(DataFrame, name)

    @wraps(method)
    def corrected(frame: DataFrame, *values: object, **named: object) -> DataFrame:
        given = signature(method).bind(frame, *values, **named).arguments
        result = correction(frame, given) if frame.sparkSession.client.host == HOST else None
        return method(frame, *values, **named) if result is None else result

    setattr(DataFrame, name, corrected)


correct("fillna", fill)
correct("replace", unchanged)
correct("dropna", drop_missing)
correct("dropDuplicates", drop_duplicates)
correct("drop_duplicates", drop_duplicates)
