"""Writes random SQL as test files, records Spark's results in them, and replays them."""

import argparse
import os
import random
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from ..client import open_session
from ..recorder import ERROR_MARK, RESULT_MARK, Recorder
from .expressions import ExpressionGenerator, read_forms
from .queries import QueryGenerator
from .values import create_view

# Each error costs Spark a query of its own, so only this share of the expressions that we refuse is compared.
SHARE_OF_ERRORS = 0.1
ROUNDS = 3
# Spark refuses the SQL or breaks down on it, and we give a result. No view that works in Spark can meet these.
SPARK_CANNOT_RUN = re.compile(
    r"expected(: !| the error) (\w+ analysis|"
    r"(INTERNAL_ERROR|(NegativeArraySize|NullPointer|NoSuchElement)Exception) runtime)"
    r"(, but it succeeded|\s+got: =)"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, help="the first seed; even ones use ANSI mode (1)")
    parser.add_argument("--seeds", type=int, default=2, help="how many seeds (2)")
    parser.add_argument("--expressions", type=int, default=1500, help="expressions for each seed (1500)")
    parser.add_argument("--queries", type=int, default=30, help="queries for each seed (30)")


class Comparison:
    """The work of one seed."""

    def __init__(self, seed: int, build: Path) -> None:
        self._seed = seed
        self._programs = build / "bin"
        self._folder = build / "random"
        self._chance = random.Random(seed)
        self.compared = 0
        self.different = 0
        self.only_ours = 0

    def compare_expressions(self, count: int) -> None:
        """In rounds, each of which builds on the expressions that agreed so far."""
        signatures = subprocess.check_output([self._programs / "function_signatures"], text=True)
        generator = ExpressionGenerator(self._chance, read_forms(signatures))
        zone = self._chance.choice(["UTC", "UTC", "America/Los_Angeles"])
        settings = f"SET spark.sql.ansi.enabled = {self._seed % 2 == 0};\nSET TIME ZONE '{zone}'"
        start = f"statement ok\n{settings};\n{create_view(self._chance)}\n"
        kinds: list[tuple[str, Callable[[], str], float]] = [
            ("approx FROM t GROUP BY g ORDER BY g", generator.aggregate, 0.06),
            ("approx FROM t ORDER BY t.id", generator.window, 0.04),
            ("approx=1e-14 FROM t ORDER BY t.id", generator.scalar, 0.9),
        ]
        for round_number in range(ROUNDS):
            text = start
            for source, make, share in kinds:
                expressions = dict.fromkeys(make() for _ in range(max(1, round(count * share / ROUNDS))))
                text += f"\nexpressions nonames {source}\n" + "".join(f"{sql}\n" for sql in expressions)
            file = self._write(f"expressions_{round_number}", text)
            self._drop_most_errors(file)
            failed_lines = self._judge(file)
            lines = file.read_text(encoding="utf-8").split("\n")
            first_scalar = max(index for index, line in enumerate(lines) if line.startswith("expressions"))
            for index, line in enumerate(lines[first_scalar:], first_scalar):
                # Line numbers count from 1, so `index` is that of the line before.
                if line.startswith(RESULT_MARK) and index not in failed_lines:
                    generator.learn(lines[index - 1], line.removeprefix(RESULT_MARK).split(" | ")[0])
            self.compared += sum(line.startswith((RESULT_MARK, ERROR_MARK)) for line in lines)

    def compare_queries(self, count: int) -> None:
        generator = QueryGenerator(self._chance)
        text = f"statement ok\n{generator.create_tables()}\n"
        text += "".join(f"\nquery rowsort\n{generator.query()}\n" for _ in range(count))
        self._judge(self._write("queries", text))
        self.compared += count

    def _write(self, name: str, text: str) -> Path:
        self._folder.mkdir(exist_ok=True)
        file = self._folder / f"{self._seed}_{name}.test"
        file.write_text(text, encoding="utf-8")
        return file

    def _run(self, *arguments: str | Path) -> str:
        command = [self._programs / "sql_file_tests", *arguments]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        return result.stdout + result.stderr

    def _drop_most_errors(self, file: Path) -> None:
        """Our own results come first, since they tell the recorder which expressions to run alone."""

        def keep_some(entry: re.Match[str]) -> str:
            is_our_fault = re.search("INTERNAL_ERROR|MLV_EXECUTION_ERROR", entry[0])
            return entry[0] if is_our_fault or self._chance.random() < SHARE_OF_ERRORS else ""

        self._run("--fill", file)
        text = re.sub(f"(?m)^.*\n{ERROR_MARK}.*\n", keep_some, file.read_text(encoding="utf-8"))
        file.write_text(re.sub(r"(?m)^expressions .*\n$", "", text), encoding="utf-8")

    def _judge(self, file: Path) -> set[int]:
        """Prints the differences, and returns their line numbers."""
        with open_session() as session:
            recorded = Recorder(session, str(file)).record(file.read_text(encoding="utf-8"))
        file.write_text(recorded, encoding="utf-8")
        report = self._run(file)
        failed_lines = {int(line) for line in re.findall(r"(?m)\.test:(\d+): failed$", report)}
        crashed = not re.search(r"(?m)^\d+ passed, \d+ failed$", report)
        failures = re.findall(r"(?m)^\S.*\.test:\d+: failed\n(?: .*\n)*", report)
        differences = [failure for failure in failures if not SPARK_CANNOT_RUN.search(failure)]
        print(report if crashed else "".join(differences), end="", flush=True)
        self.only_ours += len(failures) - len(differences)
        self.different += len(differences) + crashed
        return failed_lines


def compare_random_sql(arguments: argparse.Namespace) -> bool:
    """The files stay in the build folder, where `./dev test` can run them again."""
    agreed = True
    for seed in range(arguments.seed, arguments.seed + arguments.seeds):
        comparison = Comparison(seed, Path(os.environ["MLV_BUILD"]))
        if arguments.expressions:
            comparison.compare_expressions(arguments.expressions)
        if arguments.queries:
            comparison.compare_queries(arguments.queries)
        counts = f"{comparison.different} differ, and Spark cannot run {comparison.only_ours}"
        print(f"seed {seed}: of {comparison.compared} compared, {counts}", flush=True)
        agreed = agreed and not comparison.different
    return agreed
