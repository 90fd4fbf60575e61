"""The declarations that the decorators of `fmlv` and of pipelines make, and the receivers that handle them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ._errors import LakeError


@dataclass(frozen=True)
class Check:
    name: str
    condition: str
    action: str


@dataclass(frozen=True)
class View:
    name: str
    function: Callable[[], object]
    checks: list[Check]
    comment: str
    partition_columns: list[str]
    properties: dict[str, str]
    replace: bool
    # The source position of the decorator.
    file: str
    line: int
    # The SQL of the constraints that a suite adds to this view. Only projects use it.
    suite_constraints: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Dataset:
    """A pipeline's table or view. A streaming table that only flows fill has no function."""

    name: str
    # The kind of object in CREATE, or "TABLE" if the query decides between streaming table and materialized view.
    kind: str
    function: Callable[[], object] | None
    file: str
    line: int
    # The expectations. Decorators that are applied later may still add to this list.
    checks: list[Check] = field(default_factory=list)
    comment: str = ""
    partition_columns: list[str] = field(default_factory=list)
    cluster_columns: list[str] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    # The declared columns: SQL text, a StructType, or None.
    schema: object = None
    is_private: bool = False
    replace_where: object = None


@dataclass(frozen=True)
class Changes:
    """The clauses of AUTO CDC. A column or a condition is text in SQL, or a Column."""

    source: str
    keys: list[object]
    is_of_snapshots: bool = False
    sequence: object = None
    is_delete: object = None
    is_truncate: object = None
    ignores_nulls: bool = False
    scd_type: str = "1"
    # Each pair is the columns to take, and those to leave out.
    columns: tuple[list[object], list[object]] = ([], [])
    tracked: tuple[list[object], list[object]] = ([], [])
    ignored_nulls: tuple[list[object], list[object]] = ([], [])


@dataclass(frozen=True)
class Flow:
    # The name of the flow's target table.
    name: str
    flow_name: str
    source: Callable[[], object] | Changes
    is_once: bool
    file: str
    line: int
    settings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Suite:
    """Fabric's column-level checks of a view that is declared elsewhere."""

    name: str
    # Each validation is a function's name and an action. Fabric's examples define those functions after the suite.
    validations: list[tuple[str, str]]
    analyses: list[str]
    # The global variables in which the functions' names are looked up.
    variables: dict[str, Any]
    replace: bool
    file: str
    line: int


Declaration = View | Dataset | Flow

# Each PySpark session appends a receiver. Only the last, which is the newest session's, gets declarations.
receivers: list[Callable[[Declaration | Suite], None]] = []
# Suites wait here, each with its receiver, because the functions that they name may not be defined yet.
pending_suites: list[tuple[Suite, Callable[[Suite], None]]] = []


def current_receiver() -> Callable[[Declaration | Suite], None]:
    if not receivers:
        raise LakeError("MLV_USAGE", "no lake is open for PySpark", "First run: spark = lakeviews.open(path).spark()")
    return receivers[-1]


def as_strings(pairs: Mapping[str, object] | None) -> dict[str, str]:
    """Converts the values of properties or settings to text, with booleans in lower case."""
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in (pairs or {}).items()}


def apply_pending_suites() -> None:
    """Passes the pending suites to their receivers. Runs at the end of a cell or file, and before a lake is used."""
    while pending_suites:
        suite, receiver = pending_suites.pop(0)
        receiver(suite)
