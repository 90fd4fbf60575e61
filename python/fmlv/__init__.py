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
    receiver, caller = _views.current_receiver(), sys._getframe(1)
    place = caller.f_code.co_filename, caller.f_lineno
    columns = [partition_cols] if isinstance(partition_cols, str) else list(partition_cols or [])
    properties = _views.as_strings(table_properties)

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
    return _recording_decorator("_mlv_checks", rule, f"the check {name} must stand below materialized_lake_view")


def dq_suite(mlv_name: str, replace: bool = False) -> Callable[[_Function], _Function]:
    """Turns the `validate` and `analyze` below it into constraints of a view, and into a view of its metrics. Without
    `replace`, a view that has a suite keeps it."""
    receiver, caller = _views.current_receiver(), sys._getframe(1)
    place = caller.f_code.co_filename, caller.f_lineno

    def declare(function: _Function) -> _Function:
        validations, analyses = (vars(function).get(key, []) for key in ("_mlv_validations", "_mlv_analyses"))
        vars(function)["_mlv_is_declared"] = True
        suite = _views.Suite(mlv_name, validations, analyses, function.__globals__, replace, *place)
        _views.pending_suites.append((suite, receiver))
        _apply_suites_after_cells()
        return function

    return declare


def validate(function_name: str, action: str = "FAIL") -> Callable[[_Function], _Function]:
    """Names a function that takes the view's DataFrame and runs PyDeequ's checks. The action is FAIL or WARN."""
    if action.upper() not in ("FAIL", "WARN"):
        raise LakeError("MLV_USAGE", f"the action of {function_name} must be FAIL or WARN, not {action!r}")
    return _recording_decorator(
        "_mlv_validations", (function_name, action.upper()), "validate must stand below dq_suite"
    )


def analyze(function_name: str) -> Callable[[_Function], _Function]:
    """Names a function that takes the view's DataFrame and runs PyDeequ's analyzers."""
    return _recording_decorator("_mlv_analyses", function_name, "analyze must stand below dq_suite")


def _recording_decorator(key: str, entry: object, misplaced: str) -> Callable[[_Function], _Function]:
    """Returns a decorator that records `entry` on a function. `misplaced` is the error if it is applied too late."""

    def attach(function: _Function) -> _Function:
        if vars(function).get("_mlv_is_declared"):
            raise LakeError("MLV_USAGE", misplaced)
        # Decorators are applied from the bottom up.
        vars(function).setdefault(key, []).insert(0, entry)
        return function

    return attach


@functools.cache
def _apply_suites_after_cells() -> None:
    """Arranges for pending suites to be applied after each notebook cell, and when the process exits."""
    atexit.register(_views.apply_pending_suites)
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.events.register("post_run_cell", lambda _: _views.apply_pending_suites())
