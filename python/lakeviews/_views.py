"""What the decorators of `fmlv` and of pipelines declare, and who takes it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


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
    # Of the decorator.
    file: str
    line: int
    # In a project, those that a suite adds, in SQL.
    suite_constraints: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Dataset:
    """A pipeline's table or view. A streaming table that only flows fill has no function."""

    name: str
    # "TABLE" if only its query can tell whether it is streaming.
    kind: str
    function: Callable[[], object] | None
    file: str
    line: int
    # Later decorators may still add to these.
    checks: list[Check] = field(default_factory=list)
    comment: str = ""
    partition_columns: list[str] = field(default_factory=list)
    cluster_columns: list[str] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    # Text in SQL, a StructType, or None.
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
    # That of its table.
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
    # Where those names are looked up.
    variables: dict[str, Any]
    replace: bool
    file: str
    line: int


Declaration = View | Dataset | Flow

# The last one takes the declarations: that of the newest session.
receivers: list[Callable[[Declaration | Suite], None]] = []
# The code that has declared them may not have reached their functions yet.
waiting_suites: list[tuple[Suite, Callable[[Suite], None]]] = []


def settle() -> None:
    """Hands over the suites that wait. It is called at the end of a cell or a file, and before a lake is used."""
    while waiting_suites:
        suite, receiver = waiting_suites.pop(0)
        receiver(suite)
