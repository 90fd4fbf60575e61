"""The decorators of `pyspark.pipelines` and of Databricks's `dlt`. In a project, either name imports this module."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

from . import _views
from ._errors import LakeError

_Function = TypeVar("_Function", bound=Callable[[], object])
_Columns = Sequence[object] | None
# These arguments only say where or how Databricks stores a table, so they are accepted and ignored.
_WITHOUT_EFFECT = {"path", "cluster_by_auto", "refresh_policy"}


def _place() -> tuple[str, int]:
    """The file and line of the user's code that has called into this module."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def _declare(declaration: _views.Declaration) -> None:
    _views.current_receiver()(declaration)


def _refuse(what: str) -> NoReturn:
    raise LakeError("UNSUPPORTED_FEATURE", f"{what} is not supported")


def _list(columns: Any) -> list[Any]:
    return list(columns) if isinstance(columns, list | tuple) else [] if columns is None else [columns]


def _checks_of(function: Callable[[], object]) -> list[_views.Check]:
    checks: list[_views.Check] = vars(function).setdefault("_mlv_checks", [])
    return checks


def _dataset(
    kind: str,
    function: Callable[[], object] | None,
    checks: list[_views.Check],
    name: str,
    comment: str | None = None,
    spark_conf: Mapping[str, object] | None = None,
    table_properties: Mapping[str, object] | None = None,
    partition_cols: Sequence[str] | None = None,
    cluster_by: Sequence[str] | None = None,
    schema: object = None,
    format: str | None = None,
    private: bool = False,
    temporary: bool = False,
    replace_where: object = None,
    **others: object,
) -> _views.Dataset:
    for argument in others.keys() - _WITHOUT_EFFECT:
        if others[argument] is not None:
            _refuse(f"the argument {argument} of a dataset")
    # Without Delta, Spark's pipelines store Parquet.
    if (format or "delta").lower() not in ("delta", "parquet"):
        _refuse(f"storing a table as {format}")
    return _views.Dataset(
        name,
        kind,
        function,
        *_place(),
        checks=checks,
        comment=comment or "",
        partition_columns=_list(partition_cols),
        cluster_columns=_list(cluster_by),
        properties=_views.as_strings(table_properties),
        settings=_views.as_strings(spark_conf),
        schema=schema,
        is_private=private or temporary,
        replace_where=replace_where,
    )


def _decorator(kind: str) -> Callable[..., Any]:
    """Returns a dataset decorator, which can be used bare, with a name, or with keyword arguments."""

    def decorator(query_function: Any = None, *, name: str | None = None, **arguments: Any) -> Any:
        def declare(function: _Function) -> _Function:
            given = query_function if isinstance(query_function, str) else name
            _declare(_dataset(kind, function, _checks_of(function), given or function.__name__, **arguments))
            return function

        return declare(query_function) if callable(query_function) else declare

    return decorator


table = create_table = _decorator("TABLE")
materialized_view = _decorator("MATERIALIZED VIEW")
temporary_view = view = create_view = _decorator("TEMPORARY VIEW")


def _checks(rules: Mapping[str, str] | None, action: str) -> list[_views.Check]:
    return [_views.Check(name, condition, action) for name, condition in (rules or {}).items()]


def create_streaming_table(
    name: str,
    *,
    expect_all: Mapping[str, str] | None = None,
    expect_all_or_drop: Mapping[str, str] | None = None,
    expect_all_or_fail: Mapping[str, str] | None = None,
    **arguments: Any,
) -> None:
    """Declares a table for flows to fill."""
    checks = _checks(expect_all, "WARN") + _checks(expect_all_or_drop, "DROP") + _checks(expect_all_or_fail, "FAIL")
    _declare(_dataset("STREAMING TABLE", None, checks, name, **arguments))


def _expectations(rules: Mapping[str, str], action: str) -> Callable[[_Function], _Function]:
    def attach(function: _Function) -> _Function:
        if vars(function).get("_mlv_is_created"):
            raise LakeError("MLV_USAGE", "outside a project, an expectation must stand below its table's decorator")
        # Decorators are applied from the bottom up.
        _checks_of(function)[:0] = _checks(rules, action)
        return function

    return attach


def expect(name: str, inv: str) -> Callable[[_Function], _Function]:
    """Counts the rows that violate a condition in SQL, and keeps them."""
    return _expectations({name: inv}, "WARN")


def expect_or_drop(name: str, inv: str) -> Callable[[_Function], _Function]:
    return _expectations({name: inv}, "DROP")


def expect_or_fail(name: str, inv: str) -> Callable[[_Function], _Function]:
    return _expectations({name: inv}, "FAIL")


def expect_all(expectations: Mapping[str, str]) -> Callable[[_Function], _Function]:
    return _expectations(expectations, "WARN")


def expect_all_or_drop(expectations: Mapping[str, str]) -> Callable[[_Function], _Function]:
    return _expectations(expectations, "DROP")


def expect_all_or_fail(expectations: Mapping[str, str]) -> Callable[[_Function], _Function]:
    return _expectations(expectations, "FAIL")


def append_flow(
    target: str,
    name: str | None = None,
    spark_conf: Mapping[str, object] | None = None,
    comment: str | None = None,
    once: bool = False,
) -> Callable[[_Function], _Function]:
    """Adds the rows of the DataFrame that the function returns to a streaming table."""

    def declare(function: _Function) -> _Function:
        _declare(
            _views.Flow(target, name or function.__name__, function, once, *_place(), _views.as_strings(spark_conf))
        )
        return function

    return declare


def _declare_changes(target: str, name: str | None, changes: _views.Changes, once: bool) -> None:
    _declare(_views.Flow(target, name or f"from_{changes.source.rpartition('.')[2]}", changes, once, *_place()))


def create_auto_cdc_flow(
    target: str,
    source: str,
    keys: Sequence[object],
    sequence_by: object,
    ignore_null_updates: bool = False,
    apply_as_deletes: object = None,
    apply_as_truncates: object = None,
    column_list: _Columns = None,
    except_column_list: _Columns = None,
    stored_as_scd_type: int | str = 1,
    track_history_column_list: _Columns = None,
    track_history_except_column_list: _Columns = None,
    name: str | None = None,
    once: bool = False,
    ignore_null_updates_column_list: _Columns = None,
    ignore_null_updates_except_column_list: _Columns = None,
    flow_name: str | None = None,
) -> None:
    """Applies a stream of events to a streaming table, as AUTO CDC does."""
    ignored_nulls = _list(ignore_null_updates_column_list), _list(ignore_null_updates_except_column_list)
    changes = _views.Changes(
        source,
        _list(keys),
        sequence=sequence_by,
        is_delete=apply_as_deletes,
        is_truncate=apply_as_truncates,
        ignores_nulls=ignore_null_updates or any(ignored_nulls),
        scd_type=str(stored_as_scd_type),
        columns=(_list(column_list), _list(except_column_list)),
        tracked=(_list(track_history_column_list), _list(track_history_except_column_list)),
        ignored_nulls=ignored_nulls,
    )
    _declare_changes(target, name or flow_name, changes, once)


def create_auto_cdc_from_snapshot_flow(
    target: str,
    source: object,
    keys: Sequence[object],
    stored_as_scd_type: int | str = 1,
    track_history_column_list: _Columns = None,
    track_history_except_column_list: _Columns = None,
) -> None:
    """Compares a table or view with its last snapshot, as AUTO CDC FROM SNAPSHOT does."""
    if not isinstance(source, str):
        raise LakeError(
            "UNSUPPORTED_FEATURE",
            "a function as the source of snapshots is not supported, since a refresh runs no Python",
            "Declare the flow in SQL, with FROM SNAPSHOT (query) WITH VERSION (query).",
        )
    tracked = _list(track_history_column_list), _list(track_history_except_column_list)
    changes = _views.Changes(source, _list(keys), True, scd_type=str(stored_as_scd_type), tracked=tracked)
    _declare_changes(target, None, changes, once=False)


create_target_table = create_streaming_live_table = create_streaming_table
apply_changes = create_auto_cdc_flow
apply_changes_from_snapshot = create_auto_cdc_from_snapshot_flow


def _spark() -> Any:
    from pyspark.sql.connect.session import SparkSession

    return SparkSession.active()


def read(name: str) -> Any:
    return _spark().read.table(name)


def read_stream(name: str) -> Any:
    return _spark().readStream.table(name)


readStream = read_stream


def create_sink(*_: object, **__: object) -> NoReturn:
    _refuse("a sink, such as one for Kafka,")


foreach_batch_sink = create_sink
