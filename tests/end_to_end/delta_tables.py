"""What the tests of Delta tables share: looks at a table's log and files, and the tables of other writers."""

import csv
import json
import os
import re
import shutil
import time

DAY_SECONDS = 24 * 60 * 60
WITH_VECTORS = "delta.enableDeletionVectors = true"
WITH_FEED = "delta.enableChangeDataFeed = true"
NO_RETENTION_CHECK = "SET spark.databricks.delta.retentionDurationCheck.enabled = false"


def commit_file(folder, version):
    return folder / "_delta_log" / f"{version:020}.json"


def versions(folder):
    return sorted(int(path.stem) for path in (folder / "_delta_log").glob("?" * 20 + ".json"))


def actions(folder, kind, version=None):
    """The actions of one kind in a commit, by default the last."""
    lines = commit_file(folder, versions(folder)[-1] if version is None else version).read_text().splitlines()
    return [action[kind] for action in map(json.loads, lines) if kind in action]


def write_commit(folder, version, *entries):
    commit_file(folder, version).parent.mkdir(parents=True, exist_ok=True)
    commit_file(folder, version).write_text("".join(json.dumps(entry) + "\n" for entry in entries))


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def age(folder, days):
    """Dates every file back."""
    then = time.time() - days * DAY_SECONDS
    for path in folder.rglob("*"):
        os.utime(path, (then, then), follow_symlinks=False)


def bag(rows):
    """Rows as lists, in an order that depends only on their values."""
    return sorted((list(row) for row in rows), key=repr)


def rows_in_delta_rs(mlv, table):
    return bag(row.values() for row in mlv.read_with_delta_rs(table).to_pylist())


def assert_rows(mlv, table, expected):
    """Both we and delta-rs read these rows, whose cells are numbers, text or None."""
    assert bag(mlv.rows(f"SELECT * FROM {table}")) == bag(expected)
    assert rows_in_delta_rs(mlv, table) == bag(expected)


def copy_foreign_tables(shared, mlv):
    """Puts other writers' tables into a lake, and gives the lines of expected.tsv by the tables' names there."""
    source = shared / "data" / "delta-tables"
    with (source / "expected.tsv").open() as file:
        tables = {
            "dbo." + re.sub(r"\W", "_", line["name"]).lower(): line for line in csv.DictReader(file, delimiter="\t")
        }
    for name, line in tables.items():
        shutil.copytree(source / line["name"], mlv.folder(name))
    return tables
