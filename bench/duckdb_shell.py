"""Runs DuckDB's own shell, which prepares data, checks results and gives the baseline time."""

import os
from collections.abc import Iterable
from pathlib import Path

from .process import run


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def scan(files: Iterable[Path]) -> str:
    return f"read_parquet([{', '.join(map(literal, files))}])"


def shell() -> list[str]:
    return [os.environ["DUCKDB"], "-init", os.devnull, "-bail", "-csv", "-noheader"]


def duckdb(*statements: str) -> list[str]:
    """Runs the statements, and returns the lines that they print."""
    return run(shell(), "".join(f"{statement};\n" for statement in statements)).splitlines()


def define_views(relations: dict[str, str]) -> list[str]:
    """Statements that give each relation its name, which may have a schema."""
    schemas = {name.split(".")[0] for name in relations if "." in name}
    return [
        *(f"CREATE SCHEMA IF NOT EXISTS {schema}" for schema in schemas),
        *(f"CREATE OR REPLACE VIEW {name} AS FROM {relation}" for name, relation in relations.items()),
    ]
