"""The temporary views that DataFrames were registered as."""

from dataclasses import dataclass, field

from pyspark.sql.connect.plan import LogicalPlan

from .expressions import Message
from .text import quote, refuse


@dataclass(frozen=True)
class Registration:
    name: str
    # None once the name is dropped, or means a view that SQL has made.
    relation: Message | None
    # Plans are numbered as they are made. Those from this number on see the registration.
    first_plan: int


@dataclass
class TemporaryViews:
    """Temporary views by lower-case name. As in classic Spark, a DataFrame keeps the view that it was made from."""

    history: list[Registration] = field(default_factory=list)
    # The views that were also created in the SQL session, so that its statements can read them.
    shared: dict[str, Message] = field(default_factory=dict)

    def register(self, name: str, relation: Message | None) -> None:
        self.history.append(Registration(name, relation, LogicalPlan._nextPlanId))

    def current(self) -> dict[str, Message]:
        latest = {entry.name: entry.relation for entry in self.history}
        return {name: relation for name, relation in latest.items() if relation is not None}

    def find(self, name: str, plan_id: int) -> Message | None:
        seen = [entry for entry in self.history if entry.name == name and entry.first_plan <= plan_id]
        if not seen and name in self.shared:
            hidden = f"reading the table {quote(name)} while SQL statements read a temporary view of that name"
            refuse(hidden, "Name the table with its schema, or the view otherwise.")
        return seen[-1].relation if seen else None
