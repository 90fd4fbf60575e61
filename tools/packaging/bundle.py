"""Copies the program, its modules, their libraries and the licences into one folder that works anywhere."""

import json
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Their code is compiled into the program, so no library stands for them.
HEADER_PACKAGES = {
    "cli11",
    "libboost-headers",
    "cpp-httplib",
    "nlohmann_json",
    "tomlplusplus",
    "duckdb-extension-httpfs",
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def libraries_loaded_on_use() -> set[str]:
    sources = (file.read_text("utf-8") for file in (ROOT / "src").rglob("*.cpp"))
    return {name for source in sources for name in re.findall(r'"(lib\w+\.so\.[\d.]+)"', source)}


def needed_by(file: Path) -> set[str]:
    return set(output_of("patchelf", "--print-needed", file).split())


def copy_libraries(names: set[str], toolchain: Path, folder: Path) -> None:
    """With those that they need. What the toolchain lacks is the system's C library."""
    for name in sorted(names):
        source = toolchain / "lib" / name
        if source.exists() and not (folder / name).exists():
            shutil.copy(source, folder / name)
            copy_libraries(needed_by(source), toolchain, folder)


def copy_licences(libraries: set[str], toolchain: Path, folder: Path) -> None:
    lines = ["The programs in this folder use or contain these packages of conda-forge.", ""]
    for record in sorted((toolchain / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if package["name"] in HEADER_PACKAGES or {f"lib/{name}" for name in libraries} & set(package["files"]):
            lines.append(f"{package['name']} {package['version']}: {package.get('license', '')}")
            if (texts := Path(package.get("extracted_package_dir", ""), "info/licenses")).is_dir():
                shutil.copytree(texts, folder / package["name"])
    (folder / "README.txt").write_text("\n".join(lines) + "\n")
    shutil.copy(ROOT / "LICENSE", folder / "LakeViews.txt")


def platform_tag(files: list[Path], toolchain: Path) -> str:
    """For the newest version of the C library that any of them needs."""
    needs = output_of(next((toolchain / "bin").glob("*-readelf")), "--version-info", *files)
    return f"manylinux_2_{max(map(int, re.findall(r'GLIBC_2\.(\d+)', needs)))}_{platform.machine()}"


def main(build: Path, toolchain: Path) -> None:
    bundle = build / "bundle"
    shutil.rmtree(bundle, ignore_errors=True)
    for folder in ("bin", "lib", "licenses"):
        (bundle / folder).mkdir(parents=True)
    shutil.copytree(ROOT / "python", bundle / "python", ignore=shutil.ignore_patterns("__pycache__"))
    ours = [Path(shutil.copy(file, bundle / "bin")) for file in [build / "bin/mlv", *build.glob("bin/libmlv_*.so")]]
    # It ends in DuckDB's own metadata, so it must not be edited. It finds its libraries by the program's path.
    extension = Path(shutil.copy(build / "bin/httpfs.duckdb_extension", bundle / "bin"))
    copy_libraries(libraries_loaded_on_use().union(*map(needed_by, [*ours, extension])), toolchain, bundle / "lib")
    libraries = sorted((bundle / "lib").iterdir())
    output_of(next((toolchain / "bin").glob("*-strip")), "--strip-unneeded", *ours)
    for file in ours:
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", file)
    copy_licences({file.name for file in libraries}, toolchain, bundle / "licenses")
    (bundle / "platform.txt").write_text(platform_tag([*ours, extension, *libraries], toolchain) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
