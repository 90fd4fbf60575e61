"""Other programs that run the simple edits of a scenario on its Delta tables."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from spark.client import Failure, open_session

# Takes the folder of the lake's tables and a statement. Returns False if it leaves the statement to LakeViews.
type Writer = Callable[[Path, str], bool]

TABLE_NAME = re.compile(r"(?<=FROM |INTO )[abc]\b|(?<=UPDATE )[abc]\b|(?<=OVERWRITE )[abc]\b")


def write_with_delta_rs(tables: Path, sql: str) -> bool:
    name = TABLE_NAME.findall(sql)[0]
    table = DeltaTable(tables / name)
    if "deletionVectors" in (table.protocol().writer_features or []):
        return False
    if found := re.fullmatch(r"DELETE FROM \w+ WHERE (.*)", sql):
        table.delete(found[1])
    elif found := re.fullmatch(r"UPDATE \w+ SET j = (\d+) WHERE (.*)", sql):
        table.update(updates={"j": found[1]}, predicate=found[2])
    elif found := re.match(r"MERGE INTO \w+ t USING \(SELECT (\d+)", sql):
        wanted = pa.table({"id": pa.array([int(found[1])], pa.int32())})
        table.merge(wanted, "t.k = u.id", "u", "t").when_matched_update({"j": "u.id"}).execute()
    else:
        rows = QueryBuilder().register(name, table).execute(sql[sql.index("SELECT") :]).read_all()
        write_deltalake(table, rows, mode="overwrite")
    return True


@contextmanager
def open_writer(name: str) -> Iterator[Writer]:
    if name == "delta-rs":
        yield write_with_delta_rs
        return
    with open_session() as session:

        def write_with_spark(tables: Path, sql: str) -> bool:
            result = session.run(TABLE_NAME.sub(lambda found: f"delta.`{tables / found[0]}`", sql))
            if isinstance(result, Failure):
                raise RuntimeError(f"{sql}: {result}")
            return True

        yield write_with_spark
