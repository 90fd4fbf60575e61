from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["Completed", "Failed", "Skipped", "Cancelled"]
Policy = Literal["FullRefresh", "IncrementalRefresh", "NoRefresh"]


@dataclass(frozen=True)
class Failure:
    code: str
    message: str


@dataclass(frozen=True)
class ViewResult:
    name: str
    status: Status
    policy: Policy | None
    reason: str
    duration_ms: int
    rows_processed: int
    rows_dropped: int
    rows_inserted: int
    rows_deleted: int
    violations: dict[str, int]
    error: Failure | None
    warnings: list[str]


@dataclass(frozen=True)
class Run:
    id: str
    status: Status
    duration_ms: int
    views: dict[str, ViewResult]
    """The result of each view by name, in dependency order."""
    warnings: list[str]
    """The warnings that concern the run as a whole."""


def parse_view(view: dict[str, Any]) -> ViewResult:
    fields = {key: view[key] for key in ViewResult.__dataclass_fields__}
    fields["error"] = view["error"] and Failure(view["error"]["code"], view["error"]["message"])
    return ViewResult(**fields)


def parse_run(run: dict[str, Any]) -> Run:
    views = {view["name"]: parse_view(view) for view in run["views"]}
    return Run(run["run_id"], run["status"], run["duration_ms"], views, run["warnings"])
