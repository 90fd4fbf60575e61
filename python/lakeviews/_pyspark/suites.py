"""Fabric's `dq_suite` as constraints of its view, and a view of its metrics."""

import re
from collections.abc import Callable

import pyarrow as pa

from .._errors import LakeError
from .._views import Suite
from .deequ_metrics import metrics_query
from .pydeequ import Run
from .session import Session, create_view_sql
from .text import quote_path, refuse, split_name

# This prefix of a constraint's name marks it as belonging to a suite.
PREFIX = "dq_"


def call_entry(suite: Suite, name: str, session: Session) -> Run:
    if not callable(function := suite.variables.get(name)):
        raise LakeError("MLV_USAGE", f"the suite of {suite.name} names the function {name}, which is not defined")
    rows = session.spark.table(suite.name)
    if not isinstance(result := function(rows), Run):
        raise LakeError("MLV_USAGE", f"{name} returns {type(result).__name__}, and not the result of PyDeequ")
    if result.data is not rows:
        refuse("checking other rows than the view's own", "Pass the DataFrame to onData as it is, and use Check.where.")
    return result


def constraints_of(suite: Suite, session: Session) -> list[str]:
    """Returns the suite's constraints, each as a clause of CREATE."""
    constraints: dict[str, str] = {}
    for function, action in suite.validations:
        for rule in call_entry(suite, function, session).rules:
            name = first = PREFIX + "_".join(re.findall(r"[a-z0-9]+", " ".join(rule.words).lower()))
            number = 1
            while name in constraints:
                name = f"{first}_{(number := number + 1)}"
            constraints[name] = f"CONSTRAINT {name} {rule.spell(rule.where)} ON MISMATCH {action}"
    return list(constraints.values())


def metrics_view_sql(suite: Suite, session: Session) -> str:
    """Returns the CREATE statement of the suite's view of metrics, or "" if the suite has no analyses."""
    metrics = [metric for name in suite.analyses for metric in call_entry(suite, name, session).metrics]
    if not metrics:
        return ""
    query = metrics_query(metrics, quote_path(split_name(suite.name)))
    *schema, name = split_name(suite.name)
    return f"{create_view_sql([*schema, name + '_dq_metrics'], suite.replace)} AS {query}"


def attach_suite(suite: Suite, session: Session, run: Callable[[str], pa.Table]) -> None:
    view = quote_path(split_name(suite.name))
    definition = run(f"SHOW CREATE MATERIALIZED LAKE VIEW {view}")[0][0].as_py()
    earlier = re.findall(rf"^  CONSTRAINT ({PREFIX}\w*) ", definition, re.MULTILINE)
    changes = [f"DROP CONSTRAINT IF EXISTS {name}" for name in earlier]
    changes += [f"ADD {constraint}" for constraint in constraints_of(suite, session)]
    if statement := metrics_view_sql(suite, session):
        run(statement)
    if changes and (suite.replace or not earlier):
        run(f"ALTER MATERIALIZED LAKE VIEW {view} {', '.join(changes)}")
