"""A lake, and mlv run on it."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deltalake import DeltaTable

from .process import Usage, measure, run


def delta_files(folder: Path) -> list[Path]:
    return [Path(file) for file in DeltaTable(folder).file_uris()]


@dataclass(frozen=True)
class Lake:
    folder: Path
    # The number of days by which mlv's clock is moved forward.
    days_ahead: int = 0
    # For a lake in a cloud: where it is, and the variables that reach it. The folder then has only what is local.
    url: str = ""
    variables: tuple[str, ...] = ()

    @property
    def cache(self) -> Path:
        """The lake's own cache folder. It is not shared, so that one lake's indexes cannot affect another's times."""
        return self.folder.with_name("cache")

    def command(self, *arguments: str | Path) -> list[str | Path]:
        program = Path(os.environ["MLV"])
        clock = [f"LD_PRELOAD={program.with_name('libshifted_clock.so')}", f"DAYS_AHEAD={self.days_ahead}"]
        variables = [f"MLV_CACHE_DIR={self.cache}", *self.variables, *(clock if self.days_ahead else [])]
        return ["env", *variables, program, "--lake", self.url or self.folder, *arguments]

    def mlv(self, *arguments: str | Path) -> str:
        return run(self.command(*arguments))

    def sql(self, *statements: str) -> list[list[list[Any]]]:
        """Runs the statements, and returns the rows of each one that has a result."""
        lines = run(self.command("sql", "--format", "json"), ";\n".join(statements)).splitlines()
        return [json.loads(line)["rows"] for line in lines]

    def number(self, query: str) -> int:
        return int(self.sql(query)[0][0][0])

    def refresh(self, *arguments: str, status: int = 0) -> Usage:
        return measure(self.command("refresh", "--format", "json", *arguments), self.folder / "run.json", status)

    def last_run(self) -> list[dict[str, Any]]:
        """What `refresh` did to each view."""
        return list(json.loads((self.folder / "run.json").read_text())["views"])

    def table_folder(self, table: str) -> Path:
        schema, _, name = table.rpartition(".")
        return self.folder / "Tables" / (schema or "dbo") / name

    def files(self, table: str) -> list[Path]:
        return delta_files(self.table_folder(table))

    def copy_to(self, folder: Path) -> "Lake":
        """Copies the lake over `folder`. No file of a lake is changed in place, so hard links will do."""
        shutil.rmtree(folder, ignore_errors=True)
        shutil.rmtree(Lake(folder).cache, ignore_errors=True)
        shutil.copytree(self.folder, folder, copy_function=os.link, ignore=shutil.ignore_patterns("run.json"))
        return Lake(folder, self.days_ahead)
