"""Finds the `mlv` executable that the package bundles, and parses its errors and warnings."""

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
    """Returns the path of the bundled `mlv`. A source checkout has none, so there $MLV names a build."""
    carried = PACKAGE / "program/bin/mlv"
    return str(carried) if carried.exists() else os.environ.get("MLV", "mlv")


def main() -> None:
    """The entry point of the `mlv` command, which replaces this process with the bundled executable."""
    # Python ignores these two signals, and the executable would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.environ.setdefault("MLV_PYTHON", sys.executable)
    os.execv(PACKAGE / "program/bin/mlv", ["mlv", *sys.argv[1:]])


@dataclass(frozen=True)
class Outcome:
    """The exit status, standard output and standard error of one command."""

    status: int
    output: str
    errors: str

    def warn(self) -> None:
        """Issues the command's warnings, attributed to the first caller outside our packages."""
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
