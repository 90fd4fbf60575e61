"""What the layout for Direct Lake costs to write, and what it gains in bytes and runs."""

import shutil
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pyarrow.compute as compute
import pyarrow.parquet as parquet

from ..arena import Arena
from ..duckdb_shell import scan
from ..lake import delta_files
from ..peers import spark
from ..process import Usage, measure
from ..timing import Contender
from ..workloads.sales import Sales

COPY_WITH_DELTA_RS = """
import sys
from deltalake import DeltaTable, QueryBuilder, write_deltalake
write_deltalake(sys.argv[2], QueryBuilder().register("t", DeltaTable(sys.argv[1])).execute("SELECT * FROM t"))
"""


def describe_files(files: list[Path]) -> str:
    """A run is a stretch of equal values in one column of one row group."""
    runs = groups = 0
    for file in map(parquet.ParquetFile, files):
        for index in range(file.num_row_groups):
            groups += 1
            for column in file.read_row_group(index).columns:
                runs += 1 + (compute.sum(compute.not_equal(column[1:], column[:-1])).as_py() or 0)
    size = sum(file.stat().st_size for file in files)
    return f"{size / 1e6:.0f} MB, {groups} row groups, {runs / 1e6:.1f} million runs"


def layout(arena: Arena[Sales], stack: ExitStack) -> list[Contender]:
    """Full refresh in each layout"""

    def judge(files: list[Path]) -> str:
        arena.same_rows.check({"facts": scan(files)})
        return describe_files(files)

    def in_layout(name: str) -> Contender:
        statement = f"ALTER TABLE facts SET TBLPROPERTIES ('mlv.layout' = '{name}')"
        lake = arena.copy(arena.lake, name)
        lake.sql(statement)
        return replace(arena.refresh(f"mlv, {name}", lake, "--full"), check=lambda: judge(arena.running.files("facts")))

    def copy() -> Usage:
        shutil.rmtree(copied, ignore_errors=True)
        command = [sys.executable, "-c", COPY_WITH_DELTA_RS, str(arena.lake.table_folder("sales")), str(copied)]
        return measure(command, arena.folder / "output")

    copied = arena.folder / "delta-rs"
    contenders = [
        in_layout("plain"),
        in_layout("directLake"),
        Contender("delta-rs", copy, lambda: judge(delta_files(copied))),
    ]
    if "spark" not in arena.peers:
        return contenders
    cold, warm = spark.cold_then_warm(arena, stack)
    return [
        *contenders,
        cold,
        replace(warm, check=lambda: warm.check() or judge(delta_files(arena.folder / "spark/facts"))),
    ]
