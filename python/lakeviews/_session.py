"""Runs SQL in a session, and reads its results."""

import contextlib
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from ._errors import LakeError
from ._workers import Workers

if TYPE_CHECKING:
    import pyarrow as pa


class Session:
    """What USE, SET and temporary views have left. It is kept here as text, so it outlasts a worker that is stopped."""

    def __init__(self) -> None:
        self._saved = ""

    def _run(self, workers: Workers, text: str) -> Generator["pa.Schema | pa.RecordBatch", None, None]:
        """Yields the schema of each result, and then its batches."""
        import pyarrow as pa

        from ._arrow import parse_batch, parse_schema

        schema, started_from = pa.schema([]), self._saved
        with contextlib.closing(workers.run({"sql": text, "session": started_from})) as messages:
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
                # A long query must not undo what another thread has set meanwhile.
                elif kind == "v" and payload.decode() != started_from:
                    self._saved = payload.decode()
        outcome.warn()
        outcome.check()

    def read_last(self, workers: Workers, text: str) -> "pa.Table":
        """A table without columns if no statement returned rows."""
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
