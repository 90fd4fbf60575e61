"""Runs programs, and measures what they use."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

type Command = Sequence[str | Path]


class BenchError(Exception):
    pass


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise BenchError(f"{what}: expected {expected}, but got {actual}")


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: float
    # The bytes that passed through system calls, whether or not the disk was touched.
    bytes_read: float
    bytes_written: float
    # The CPU time of all threads together. A busy machine disturbs it less than elapsed time.
    cpu_seconds: float = 0


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def count_bytes(process_id: int) -> tuple[int, int]:
    """What a process, and those that it has waited for, have read and written so far."""
    counts = dict(line.split(": ") for line in Path(f"/proc/{process_id}/io").read_text().splitlines())
    return int(counts["rchar"]), int(counts["wchar"])


def run(command: Command, text: str = "") -> str:
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchError(f"{Path(command[0]).name} ended with status {result.returncode}:\n{result.stderr}")
    return result.stdout


def measure(command: Command, output: Path, status: int = 0) -> Usage:
    """Runs a whole process, whose standard output goes to a file."""
    with output.open("w") as results, tempfile.TemporaryFile("w+") as errors, tempfile.NamedTemporaryFile("r") as peak:
        # GNU time starts the command, because a direct child's peak memory would be at least this process's size.
        timed = [os.environ["GNU_TIME"], "--quiet", "--format=%M %U %S", f"--output={peak.name}", *command]
        start = time.perf_counter()
        process = subprocess.Popen(timed, stdin=subprocess.DEVNULL, stdout=results, stderr=errors)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        seconds = time.perf_counter() - start
        read, written = count_bytes(process.pid)
        if process.wait() != status:
            errors.seek(0)
            report = errors.read() or output.read_text()
            raise BenchError(f"{Path(command[0]).name} ended with status {process.returncode}:\n{report[-4000:]}")
        kilobytes, user, system = map(float, peak.read().split())
        return Usage(seconds, kilobytes * 1024, read, written, user + system)
