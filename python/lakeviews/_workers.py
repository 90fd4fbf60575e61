"""Keeps `mlv worker` running between calls. It is another process, so a query cannot take Python down with it.

src/runs/child_channel.h describes the messages.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import IO

from ._program import Outcome, find_program


def read_messages(stream: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """Yields each complete message as its one-letter kind and its payload."""
    while (header := stream.readline()).endswith(b"\n"):
        payload = stream.read(int(header[1:]))
        if len(payload) == int(header[1:]):
            yield chr(header[0]), payload


class Worker:
    """One process, which does one job at a time."""

    def __init__(self, options: list[str], folder: Path) -> None:
        self._owner, self._environment = os.getpid(), dict(os.environ)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        # In its own process group, the worker gets Ctrl-C only once, from `stop`, in a terminal and in a notebook
        # alike.
        self._process = subprocess.Popen(
            [find_program(), *options, "worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            cwd=folder,
            start_new_session=True,
            env={"MLV_PYTHON": sys.executable, **os.environ},
        )
        self.takes_more_jobs = False

    def is_usable(self) -> bool:
        """Whether the worker can be reused. A fork rules that out, as does a changed environment (new credentials)."""
        return self._owner == os.getpid() and self._environment == dict(os.environ) and self._process.poll() is None

    def run(self, job: dict[str, object]) -> Generator[tuple[str, bytes], None, Outcome]:
        """Yields the job's results and its session as they come, each with the letter of its kind."""
        assert self._process.stdout
        self._send(json.dumps(job, ensure_ascii=False).encode())
        ending = {}
        for kind, payload in read_messages(self._process.stdout):
            if kind in "bnh":
                ending[kind] = payload.decode(errors="replace")
            elif kind == "d":
                self.takes_more_jobs = payload == b"more"
                return Outcome(int(ending["h"]), ending["b"], ending["n"])
            else:
                yield kind, payload
        status = self._process.wait()
        self._errors.seek(0)
        return Outcome(status or 1, "", self._errors.read().decode(errors="replace"))

    def _send(self, job: bytes) -> None:
        assert self._process.stdin
        self.takes_more_jobs = False
        # A worker that has ended says why on its standard error.
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(b"c%d\n%b" % (len(job), job))
            self._process.stdin.flush()

    def stop(self) -> None:
        """Ends the process. A running job is cancelled, and gets time to record its run in the ledger."""
        if self._owner != os.getpid():
            return
        if not self.takes_more_jobs:
            self._process.send_signal(signal.SIGINT)
        for pipe in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(BrokenPipeError):
                assert pipe
                pipe.close()
        try:
            # A process that was forked from this one may hold the pipe open, and then an idle worker never sees it end.
            self._process.wait(1 if self.takes_more_jobs else 10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._errors.close()


def stop_all(workers: list[Worker]) -> None:
    while workers:
        workers.pop().stop()


class Workers:
    """A pool that keeps one idle worker, and starts more while several threads call at once."""

    def __init__(self, options: list[str], folder: Path) -> None:
        self._options, self._folder = options, folder
        self._idle: list[Worker] = []
        self._lock = threading.Lock()
        weakref.finalize(self, stop_all, self._idle)

    def __reduce__(self) -> tuple[object, ...]:
        return Workers, (self._options, self._folder)

    def run(self, job: dict[str, object]) -> Generator[tuple[str, bytes], None, Outcome]:
        """Runs a job as `Worker.run` does. If the caller stops early or is interrupted, the job is cancelled."""
        worker = self._take()
        try:
            outcome = yield from worker.run(job)
        finally:
            with self._lock:
                is_kept = worker.takes_more_jobs and not self._idle
                if is_kept:
                    self._idle.append(worker)
            if not is_kept:
                worker.stop()
        return outcome

    def _take(self) -> Worker:
        with self._lock:
            worker = self._idle.pop() if self._idle else None
        if worker and worker.is_usable():
            return worker
        if worker:
            worker.stop()
        return Worker(self._options, self._folder)

    def run_command(self, arguments: list[str]) -> Outcome:
        messages = self.run({"arguments": arguments})
        while True:
            try:
                next(messages)
            except StopIteration as end:
                outcome: Outcome = end.value
                outcome.warn()
                return outcome

    def close(self) -> None:
        with self._lock:
            stop_all(self._idle)
