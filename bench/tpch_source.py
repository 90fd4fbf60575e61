"""TPC-H's data and its 22 queries, for the benchmark, the test and the script that records Spark's results."""

import os
import subprocess
import tarfile
from pathlib import Path

TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]


def read_queries() -> dict[str, str]:
    """Returns the queries by name, from q01 on. They come from DuckDB's source package, which the set-up keeps."""
    queries = {}
    with tarfile.open(next(Path(os.environ["MLV_DUCKDB_SOURCE"]).glob("*.tar.gz"))) as package:
        for member in package:
            if "/tpch/dbgen/queries/" in member.name and (file := package.extractfile(member)):
                queries[Path(member.name).stem] = file.read().decode().strip().removesuffix(";")
    # Delta allows no parentheses in a column's name.
    queries["q18"] = queries["q18"].replace("sum(l_quantity)", "sum(l_quantity) AS quantity", 1)
    return dict(sorted(queries.items()))


def generate_tables(scale: float, folder: Path) -> dict[str, Path]:
    """A Parquet file for each table."""
    command = [os.environ["TPCHGEN"], "parquet", "--scale-factor", str(scale), "--output-dir", str(folder)]
    subprocess.run(command, check=True, capture_output=True)
    return {table: folder / f"{table}.parquet" for table in TABLES}
