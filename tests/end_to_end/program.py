"""Runs mlv as a user does, and reads its tables with delta-rs."""

import json
import os
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable, QueryBuilder

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("MLV", ROOT / "build/bin/mlv")).resolve()
TIMEOUT_SECONDS = 300


def environment(**variables):
    """Bare, since the program must run with no environment activated."""
    return {"PATH": "/usr/bin:/bin"} | {name: str(value) for name, value in variables.items()}


def find_shared():
    """The folder of test data that is kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip(f"needs the test data in {folder}")
    return folder


def run_program(*arguments, status=0, input="", cwd=None, env=None):
    """Checks the exit status, unless `status` is None."""
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        input=input,
        cwd=cwd,
        env=environment(**(env or {})),
        capture_output=True,
        encoding="utf-8",
        timeout=TIMEOUT_SECONDS,
    )
    assert status in (None, result.returncode), f"exit status {result.returncode}\n{result.stdout}{result.stderr}"
    return result


class Mlv:
    def __init__(self, lake):
        self.lake = Path(lake)

    def run(self, *arguments, **options):
        return run_program("--lake", self.lake, *arguments, **options)

    def start(self, *arguments, env=None, cwd=None):
        """A running process, with its output in pipes."""
        return subprocess.Popen(
            [PROGRAM, "--lake", self.lake, *map(str, arguments)],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment(**(env or {})),
            encoding="utf-8",
        )

    def sql(self, text, **options):
        return self.run("sql", input=text, **options)

    def json(self, *arguments, **options):
        """The last line that a command prints as JSON."""
        return json.loads(self.run("--format", "json", *arguments, **options).stdout.rstrip("\n").split("\n")[-1])

    def rows(self, text):
        """The rows of the last result, as lists."""
        return self.json("sql", input=text)["rows"]

    def records(self, *arguments):
        """The rows that a command prints, as dictionaries."""
        result = self.json(*arguments)
        return [dict(zip((column["name"] for column in result["columns"]), row, strict=True)) for row in result["rows"]]

    def refresh(self, *arguments, status=0):
        """The views of the run, by name."""
        return {view["name"]: view for view in self.json("refresh", *arguments, status=status)["views"]}

    def folder(self, table):
        """Of "schema.table"."""
        return self.lake.joinpath("Tables", *table.split("."))

    def delta_table(self, table):
        return DeltaTable(self.folder(table))

    def read_with_delta_rs(self, table):
        """An Arrow table, with deletion vectors applied."""
        return pa.table(QueryBuilder().register("t", self.delta_table(table)).execute("SELECT * FROM t").read_all())
