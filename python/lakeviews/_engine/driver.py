"""Answers requests from `mlv`, each on a thread of its own."""

import contextlib
import os
import threading
from typing import Any

from .._channel import Channel
from .faults import describe_fault
from .jobs import describe, write
from .sessions import Sessions

SECONDS_TO_STOP = 4


class Driver:
    def __init__(self, channel: Channel, sessions: Sessions) -> None:
        self._channel, self._sessions = channel, sessions
        self._threads: dict[int, threading.Thread] = {}

    def serve(self) -> None:
        while (request := self._channel.receive()) is not None:
            if request["action"] == "cancel":
                threading.Thread(target=self._cancel, args=(request["target"],), daemon=True).start()
                continue
            thread = self._threads[request["number"]] = threading.Thread(
                target=self._answer, args=(request,), daemon=True
            )
            thread.start()

    def stop(self) -> None:
        for number in list(self._threads):
            self._cancel(number)
        self._sessions.close()

    def _answer(self, request: dict[str, Any]) -> None:
        number = request["number"]
        try:
            is_write = request["action"] == "write"
            session = self._sessions.open(request["ansi"], request["time_zone"], request["functions"], runs=is_write)
            session.addTag(f"mlv{number}")
            reply = {"result": write(session, request) if is_write else describe(session, request)}
        except Exception as error:
            reply = describe_fault(error, self._sessions.address)
        with contextlib.suppress(OSError):
            self._channel.send(number=number, **reply)
        del self._threads[number]

    def _cancel(self, number: int) -> None:
        # A request may run several Spark jobs, and the next can start after an interrupt, so keep interrupting.
        while (thread := self._threads.get(number)) is not None:
            self._sessions.interrupt(f"mlv{number}")
            thread.join(0.2)


def main() -> None:
    channel = Channel()
    if (greeting := channel.receive()) is None:
        return
    driver = Driver(channel, Sessions(greeting["address"]))
    driver.serve()
    stopping = threading.Thread(target=driver.stop, daemon=True)
    stopping.start()
    stopping.join(SECONDS_TO_STOP)
    # PySpark's own threads and exit handlers would wait for a server that is gone.
    os._exit(0)
