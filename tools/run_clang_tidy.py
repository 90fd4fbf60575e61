"""Runs clang-tidy over the translation units of a build, and prints each finding once."""

import argparse
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FINDING = re.compile(r"^(?=.*\b(?:warning|error): .*\[[\w.,-]+\]$)", re.MULTILINE)


def sources_of(unit: Path) -> list[Path]:
    """Returns a unit's source files. A unity file includes them by paths relative to the root of the checkout."""
    if not unit.name.startswith("unity_"):
        return [unit]
    names = re.findall(r'^#include "(.+)"', unit.read_text(), re.MULTILINE)
    return [(ROOT / name).resolve(strict=True) for name in names]


def find_units(build: Path, folders: list[Path]) -> list[Path]:
    """Returns the translation units with sources in the folders, largest first so that the jobs finish together."""
    units = {Path(entry["file"]) for entry in json.loads((build / "compile_commands.json").read_text())}
    chosen = [u for u in units if any(file.is_relative_to(folder) for file in sources_of(u) for folder in folders)]
    return sorted(chosen, key=lambda unit: -sum(file.stat().st_size for file in sources_of(unit)))


def check(unit: Path, build: Path) -> subprocess.CompletedProcess[str]:
    own_files = "^" + re.escape(str(ROOT)) + "/(src|tests|bench)/"
    command = ["clang-tidy", "--quiet", "-p", str(build), f"--config-file={ROOT / '.clang-tidy'}"]
    # GCC is the judge of compiler warnings. It also knows the toolchain's headers, so CMake does not name them.
    flags = ["-w", f"-isystem{ROOT / '.env/toolchain/include'}"]
    command += [f"--header-filter={own_files}", *(f"--extra-arg={flag}" for flag in flags), str(unit)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("folders", type=Path, nargs="*", default=[ROOT / "src", ROOT / "tests", ROOT / "bench"])
    arguments = parser.parse_args()
    units = find_units(arguments.build, [folder.resolve() for folder in arguments.folders])
    if not units:
        parser.error("the build compiles nothing in these folders")

    seen: set[str] = set()
    status = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for result in pool.map(lambda unit: check(unit, arguments.build), units):
            if result.returncode == 0:
                continue
            status = 1
            for finding in FINDING.split(result.stdout or result.stderr):
                if finding and finding not in seen:
                    seen.add(finding)
                    print(finding.replace(f"{ROOT}/", ""), end="", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
