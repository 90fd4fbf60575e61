"""Finds the program that the package carries, and reads what it prints."""

import os
import re
import signal
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

from ._errors import LakeError, LakeWarning

PACKAGE = Path(__file__).parent
OWN_PACKAGES = ("lakeviews", "lakeviews._pyspark", "fmlv")
ERROR = re.compile(r"^error(?: in .*?)?: \[([\w.]+)\] (.*?)(?:\n  hint: (.*?))?\n?\Z", re.MULTILINE | re.DOTALL)


def find_program() -> str:
    """In a checkout, $MLV names a build."""
    carried = PACKAGE / "program/bin/mlv"
    return str(carried) if carried.exists() else os.environ.get("MLV", "mlv")


def main() -> None:
    """The command `mlv`."""
    # Python ignores these two, and a program inherits that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.environ.setdefault("MLV_PYTHON", sys.executable)
    os.execv(PACKAGE / "program/bin/mlv", ["mlv", *sys.argv[1:]])


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str
    errors: str

    def warn(self) -> None:
        """As coming from the first caller outside our packages."""
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") in OWN_PACKAGES:
            level, frame = level + 1, frame.f_back
        for line in self.errors.split("\n"):
            if line.startswith("warning: "):
                warnings.warn(line.removeprefix("warning: "), LakeWarning, stacklevel=level)

    def check(self) -> None:
        if self.status == 0:
            return
        if found := ERROR.search(self.errors):
            raise LakeError(found[1], found[2], found[3])
        ending = f"was killed by signal {-self.status}" if self.status < 0 else f"ended with status {self.status}"
        raise LakeError("MLV_RUN_INTERRUPTED", f"mlv {ending}\n{self.errors}".strip())
