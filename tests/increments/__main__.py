"""Runs random scenarios, and cuts each one that fails down to a short script."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .scenarios import Scenario, make_scenario
from .writers import Writer, open_writer


@dataclass
class Checker:
    writer_name: str
    shrinks: bool
    outside_edits: int = 0

    def find_fault(self, scenario: Scenario) -> str | None:
        with tempfile.TemporaryDirectory() as folder, open_writer(self.writer_name) as writer:
            script = Path(folder, "scenario.test")
            script.write_text(scenario.script())
            with subprocess.Popen(
                [os.environ["SQL_FILE_TESTS"], script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                env=os.environ | {"MLV_OUTSIDE_WRITER": "1"},
            ) as runner:
                output = self.serve(runner, writer)
        return None if runner.returncode == 0 else output or f"exit status {runner.returncode}"

    def serve(self, runner: "subprocess.Popen[str]", writer: Writer) -> str:
        """Has the writer run the edits that the runner offers, and returns the runner's other output."""
        output = ""
        for line in runner.stdout or []:
            if not line.startswith("outside\t"):
                output += line
                continue
            _, lake, sql = line.rstrip("\n").split("\t")
            is_done = writer(Path(lake, "Tables", "dbo"), sql)
            self.outside_edits += is_done
            print("done" if is_done else "declined", file=runner.stdin, flush=True)
        return output

    def shrink(self, scenario: Scenario, fault: str) -> tuple[Scenario, str]:
        """One pass over the things that could go. What cannot go once is not tried again."""
        needed = 0
        while len(candidates := scenario.smaller()) > needed:
            if smaller_fault := self.find_fault(candidates[needed]):
                scenario, fault = candidates[needed], smaller_fault
            else:
                needed += 1
        return scenario, fault

    def check(self, seed: int) -> bool:
        scenario = make_scenario(seed)
        fault = self.find_fault(scenario)
        if fault is None:
            return True
        if self.shrinks:
            scenario, fault = self.shrink(scenario, fault)
            fault += f"\nSave this as a .test file, and run it with ./dev test FILE:\n\n{scenario.script()}"
        print(f"Seed {seed} fails:\n{fault}", flush=True)
        return False


def summarise(scenarios: Iterable[Scenario]) -> str:
    refreshes = certain = 0
    for scenario in scenarios:
        refreshes += len(scenario.steps()) * len(scenario.views)
        certain += sum(len(scenario.certain_increments(step)) for step in scenario.steps())
    return f"{refreshes:,} refreshes under --incremental, {certain:,} of which had to apply a change"


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev increments", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first scenario")
    parser.add_argument("--count", type=int, default=20, help="how many scenarios, of 48 refreshes each")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many to run at once")
    parser.add_argument("--no-shrink", action="store_true", help="only name the seeds that fail")
    parser.add_argument("--writer", choices=["delta-rs", "spark"], default="delta-rs", help="of the simple edits")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.count)
    checker = Checker(options.writer, not options.no_shrink)
    with ThreadPoolExecutor(options.jobs) as pool:
        failures = list(pool.map(checker.check, seeds)).count(False)
    print(f"{summarise(map(make_scenario, seeds))}, and {checker.outside_edits:,} edits by {options.writer}")
    print(f"{failures} of {len(seeds)} scenarios failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
