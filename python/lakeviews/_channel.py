"""Exchanges lines of JSON with the `mlv` process that started this one."""

import json
import os
import threading
from typing import Any


class Channel:
    """Takes over standard input and output, so that what user code or a JVM prints cannot corrupt the messages."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), encoding="utf-8")
        self._output = os.fdopen(os.dup(1), "w", encoding="utf-8")
        self._lock = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def receive(self) -> dict[str, Any] | None:
        """Returns the next message, or None once `mlv` has finished or died."""
        try:
            line = self._input.readline()
        except ConnectionResetError:
            return None
        return json.loads(line) if line.endswith("\n") else None

    def send(self, **message: object) -> None:
        with self._lock:
            text = json.dumps(message, ensure_ascii=False).encode(errors="replace").decode()
            print(text, file=self._output, flush=True)
