"""Runs SQL in a session, and reads its results."""

import contextlib
import json
import threading
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

from ._errors import LakeError
from ._workers import Workers

if TYPE_CHECKING:
    import pyarrow as pa


def _with_changes(entries: dict[str, Any], before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in entries.items() if key in after or key not in before}
    return kept | {key: value for key, value in after.items() if key not in before or value != before[key]}


class Session:
    """The state left by USE, SET and temporary views. Python holds it, so that it survives a stopped worker."""

    def __init__(self) -> None:
        self._saved: dict[str, Any] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        return Session, (), {"_saved": self._saved}

    def _keep_changes(self, before: dict[str, Any], after: dict[str, Any]) -> None:
        """Merges one job's changes into the saved state, without undoing what other threads changed meanwhile."""
        if after == before:
            return
        with self._lock:
            saved = dict(self._saved or before)
            for part, value in after.items():
                if isinstance(value, dict):
                    saved[part] = _with_changes(saved[part], before[part], value)
                elif value != before[part]:
                    saved[part] = value
            self._saved = saved

    def _run(self, workers: Workers, text: str) -> Generator["pa.Schema | pa.RecordBatch", None, None]:
        """Yields the schema of each result, and then its batches."""
        import pyarrow as pa

        from ._arrow import parse_batch, parse_schema

        schema = pa.schema([])
        before: dict[str, Any] = {}
        job: dict[str, object] = {"sql": text, "session": json.dumps(self._saved) if self._saved else ""}
        with contextlib.closing(workers.run(job)) as messages:
            while True:
                try:
                    kind, payload = next(messages)
                except StopIteration as end:
                    outcome = end.value
                    break
                if kind == "k":
                    yield (schema := parse_schema(payload))
                elif kind == "a":
                    yield parse_batch(payload, schema)
                elif kind == "v" and before:
                    self._keep_changes(before, json.loads(payload))
                elif kind == "v":
                    before = json.loads(payload)
        outcome.warn()
        outcome.check()

    def read_last(self, workers: Workers, text: str) -> "pa.Table":
        """Runs a script and returns its last result, or a table without columns if no statement returned rows."""
        import pyarrow as pa

        schema = pa.schema([])
        batches: list[pa.RecordBatch] = []
        with contextlib.closing(self._run(workers, text)) as parts:
            for part in parts:
                if isinstance(part, pa.Schema):
                    schema, batches = part, []
                else:
                    batches.append(part)
        return pa.Table.from_batches(batches, schema)

    def stream(self, workers: Workers, query: str) -> "pa.RecordBatchReader":
        import pyarrow as pa

        parts = self._run(workers, query)
        schema = next(parts, pa.schema([]))

        def batches() -> Iterator[pa.RecordBatch]:
            with contextlib.closing(parts):
                for part in parts:
                    if isinstance(part, pa.Schema):
                        raise LakeError("MLV_USAGE", "stream takes one query, and was given several")
                    yield part

        return pa.RecordBatchReader.from_batches(schema, batches())
