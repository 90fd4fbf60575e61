"""Times contenders against each other."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass

from .process import Usage

MOST_RUNS_IN_TURN = 5
SECONDS_OF_TURN = 1.5


@dataclass(frozen=True)
class Contender:
    name: str
    run: Callable[[], Usage]
    # Not timed. Raises if the run did not give the right rows, and may give a remark on how it went.
    check: Callable[[], str | None] = lambda: None
    # Sets up each run. It is not timed.
    prepare: Callable[[], object] = lambda: None
    # Whether a first run is left out, for what that run loads or compiles.
    warms_up: bool = False
    # Spark, dbt and runs of several turns take most of the time, and may be given fewer rounds.
    is_slow: bool = False


@dataclass(frozen=True)
class Result:
    name: str
    median: Usage
    least_seconds: float
    most_seconds: float
    runs: int
    remark: str


def run_once(contender: Contender) -> tuple[Usage, str]:
    contender.prepare()
    # Otherwise one contender would wait for the disk to take what another left unwritten.
    os.sync()
    return contender.run(), contender.check() or ""


def take_turn(contender: Contender) -> list[tuple[Usage, str]]:
    """Runs a contender once, or several times if it is quick, since short runs vary the most and cost the least."""
    start = time.monotonic()
    runs = [run_once(contender)]
    while len(runs) < MOST_RUNS_IN_TURN and time.monotonic() - start < SECONDS_OF_TURN:
        runs.append(run_once(contender))
    return runs


def median_of(usages: list[Usage]) -> Usage:
    return Usage(*map(statistics.median, zip(*map(astuple, usages), strict=True)))


def summarise(name: str, runs: list[tuple[Usage, str]]) -> Result:
    times = [usage.seconds for usage, _ in runs]
    return Result(name, median_of([usage for usage, _ in runs]), min(times), max(times), len(runs), runs[-1][1])


def compare(contenders: list[Contender], rounds: int, slow_rounds: int) -> list[Result]:
    """Times the contenders in alternation, so that a drift in the machine's speed affects all alike."""
    for contender in contenders:
        if contender.warms_up:
            run_once(contender)
    runs: dict[str, list[tuple[Usage, str]]] = {contender.name: [] for contender in contenders}
    for index in range(rounds):
        for contender in contenders:
            if index < slow_rounds or not contender.is_slow:
                runs[contender.name] += take_turn(contender)
    return [summarise(name, own) for name, own in runs.items()]
