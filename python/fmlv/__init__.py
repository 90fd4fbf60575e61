"""Microsoft Fabric's decorators for PySpark views, on LakeViews."""

import atexit
import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from lakeviews import LakeError, _views

__all__ = ["analyze", "check", "dq_suite", "materialized_lake_view", "validate"]

_Function = TypeVar("_Function", bound=Callable[[], object])


def materialized_lake_view(
    name: str,
    comment: str | None = None,
    partition_cols: Sequence[str] | None = None,
    table_properties: Mapping[str, object] | None = None,
    replace: bool = False,
) -> Callable[[_Function], _Function]:
    """Declares a view of the DataFrame that the function returns. Without `replace`, one that exists stays as it is."""
    if not isinstance(name, str):
        raise LakeError("MLV_USAGE", "materialized_lake_view needs the view's name")
    receiver, caller = _receiver(), sys._getframe(1)
    place = caller.f_code.co_filename, caller.f_lineno
    columns = [partition_cols] if isinstance(partition_cols, str) else list(partition_cols or [])
    given = (table_properties or {}).items()
    properties = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in given}

    def declare(function: _Function) -> _Function:
        checks = vars(function).get("_mlv_checks", [])
        vars(function)["_mlv_is_declared"] = True
        receiver(_views.View(name, function, checks, comment or "", columns, properties, replace, *place))
        return function

    return declare


def check(name: str, condition: str, action: str = "FAIL") -> Callable[[_Function], _Function]:
    """Adds a SQL constraint on each row. It goes below `materialized_lake_view`. The action is DROP, FAIL or WARN."""
    if action.upper() not in ("DROP", "FAIL", "WARN"):
        raise LakeError("MLV_USAGE", f"the action of the check {name} must be DROP, FAIL or WARN, not {action!r}")
    rule = _views.Check(name, condition, action.upper())
    return _noting("_mlv_checks", rule, f"the check {name} must stand below materialized_lake_view")


def dq_suite(mlv_name: str, replace: bool = False) -> Callable[[_Function], _Function]:
    """Turns the `validate` and `analyze` below it into constraints of a view, and into a view of its metrics. Without
    `replace`, a view that has a suite keeps it."""
    receiver, caller = _receiver(), sys._getframe(1)
    place = caller.f_code.co_filename, caller.f_lineno

    def declare(function: _Function) -> _Function:
        validations, analyses = (vars(function).get(key, []) for key in ("_mlv_validations", "_mlv_analyses"))
        vars(function)["_mlv_is_declared"] = True
        suite = _views.Suite(mlv_name, validations, analyses, function.__globals__, replace, *place)
        _views.waiting_suites.append((suite, receiver))
        _settle_after_cells()
        return function

    return declare


def validate(function_name: str, action: str = "FAIL") -> Callable[[_Function], _Function]:
    """Names a function that takes the view's DataFrame and runs PyDeequ's checks. The action is FAIL or WARN."""
    if action.upper() not in ("FAIL", "WARN"):
        raise LakeError("MLV_USAGE", f"the action of {function_name} must be FAIL or WARN, not {action!r}")
    return _noting("_mlv_validations", (function_name, action.upper()), "validate must stand below dq_suite")


def analyze(function_name: str) -> Callable[[_Function], _Function]:
    """Names a function that takes the view's DataFrame and runs PyDeequ's analyzers."""
    return _noting("_mlv_analyses", function_name, "analyze must stand below dq_suite")


def _noting(key: str, entry: object, misplaced: str) -> Callable[[_Function], _Function]:
    """Returns a decorator that records `entry` on a function. `misplaced` is the error if it is applied too late."""

    def attach(function: _Function) -> _Function:
        if vars(function).get("_mlv_is_declared"):
            raise LakeError("MLV_USAGE", misplaced)
        # Decorators are applied from the bottom up.
        vars(function).setdefault(key, []).insert(0, entry)
        return function

    return attach


def _receiver() -> Callable[[_views.Declaration | _views.Suite], None]:
    if not _views.receivers:
        raise LakeError("MLV_USAGE", "no lake is open for PySpark", "First run: spark = lakeviews.open(path).spark()")
    return _views.receivers[-1]


@functools.cache
def _settle_after_cells() -> None:
    """Arranges for pending suites to be applied after each notebook cell, and when the process exits."""
    atexit.register(_views.settle)
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.events.register("post_run_cell", lambda _: _views.settle())
