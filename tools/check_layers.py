"""Checks that each folder under src/ includes exactly the folders that CMakeLists.txt lists, and in no large circle."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = re.compile(r"^mlv_folder\((\w+)\s+USES\s([^)]*)\)", re.MULTILINE)
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
PROJECT_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
LARGEST_CIRCLE = 12


def read_layers() -> dict[str, set[str]]:
    """Returns the folders that each folder may include, which include itself."""
    layers: dict[str, set[str]] = {}
    for folder, uses in FOLDER.findall((ROOT / "CMakeLists.txt").read_text()):
        # Only a folder that stands earlier in the list counts, so folders depend one way.
        layers[folder] = {folder, *(word for word in uses.split() if word in layers)}
    return layers | {"cloud": {"cloud"}}


def find_faults(file: Path, layers: dict[str, set[str]]) -> Iterator[str]:
    name = file.relative_to(ROOT)
    folder = "cli" if name == Path("src/main.cpp") else name.parts[1]
    if folder not in layers:
        yield f"{name}: CMakeLists.txt has no folder {folder}"
        return
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            continue
        bracket, header = include.groups()
        used = header.split("/")[0]
        if header in ("duckdb.h", "duckdb.hpp"):
            if folder != "duck":
                yield f"{name}:{number}: only duck/ may include {header}"
        elif folder == "cloud" and header.startswith(("storage/remote/", "base/certificates.h")):
            continue  # A module implements an interface that is declared there, and links nothing of the program.
        elif (bracket == '"' or used in layers) and used not in layers[folder]:
            yield f"{name}:{number}: {folder}/ may not include {header}"


def read_modules(files: list[Path]) -> dict[str, set[str]]:
    """A module is a header with its source file. This gives the modules that each includes."""
    modules: dict[str, set[str]] = {}
    for file in files:
        used = modules.setdefault(file.relative_to(ROOT / "src").with_suffix("").as_posix(), set())
        used.update(header.removesuffix(".h") for header in PROJECT_INCLUDE.findall(file.read_text(encoding="utf-8")))
    return modules


def find_unused(modules: dict[str, set[str]], layers: dict[str, set[str]]) -> Iterator[str]:
    for folder, listed in layers.items():
        used = {other.split("/")[0] for name in modules if name.startswith(f"{folder}/") for other in modules[name]}
        for unused in sorted(listed - used - {folder}):
            yield f"CMakeLists.txt: {folder}/ lists {unused}, and does not include it"


def reach(module: str, modules: dict[str, set[str]]) -> set[str]:
    reached: set[str] = set()
    waiting = [module]
    while waiting:
        new = modules.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached


def find_large_circles(modules: dict[str, set[str]]) -> Iterator[str]:
    reached = {module: reach(module, modules) for module in modules}
    circles = {
        tuple(sorted(other for other in others if module in reached.get(other, ())))
        for module, others in reached.items()
    }
    for circle in sorted(circles):
        if len(circle) > LARGEST_CIRCLE:
            yield f"{len(circle)} modules include each other in a circle: {', '.join(circle)}"


def main() -> int:
    layers = read_layers()
    files = sorted(file for file in (ROOT / "src").rglob("*") if file.suffix in (".h", ".cpp"))
    faults = [fault for file in files for fault in find_faults(file, layers)]
    modules = read_modules(files)
    faults += [*find_unused(modules, layers), *find_large_circles(modules)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
