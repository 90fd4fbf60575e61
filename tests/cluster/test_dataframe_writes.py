"""One script of writes prints the same in Spark with Delta as here."""

import subprocess
import sys

from program import TIMEOUT_SECONDS, Mlv

START_SPARK = """
import glob, os, sys
from pyspark.sql import SparkSession
os.environ.pop("SPARK_CONNECT_MODE_ENABLED", None)
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
spark = SparkSession.builder.master("local[2]").config(map={
    "spark.jars": ",".join(glob.glob(os.environ["MLV_DELTA_JARS"] + "/*.jar")),
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.sources.default": "delta",
    "spark.sql.ansi.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.ui.enabled": "false",
}).getOrCreate()
"""
WRITES = """
def rows(text):
    return spark.sql("SELECT " + text).write

def save(text, mode, **options):
    rows(text).mode(mode).options(**options).saveAsTable("t")

def attempt(label, write):
    try:
        write()
        outcome = "done"
    except Exception:
        outcome = "refused"
    table = spark.table("t")
    print("|", label, outcome, table.dtypes, sorted(map(str, map(tuple, table.collect()))))

first = "* FROM VALUES (1L, 'a'), (2L, 'b') AS t(id, p)"
attempt("create", lambda: rows(first).partitionBy("p").saveAsTable("t"))
attempt("create again", lambda: rows(first).saveAsTable("t"))
attempt("ignore", lambda: rows("9L AS id, 'z' AS p").mode("ignore").saveAsTable("t"))
attempt("by name", lambda: rows("'c' AS P, 3L AS id").mode("append").saveAsTable("t"))
attempt("missing column", lambda: rows("'c' AS p").mode("append").saveAsTable("t"))
attempt("fraction", lambda: rows("1.5D AS id, 'c' AS p").mode("append").saveAsTable("t"))
attempt("text", lambda: rows("'1' AS id, 'c' AS p").mode("append").saveAsTable("t"))
attempt("overwrite fraction", lambda: rows("1.5D AS id, 'c' AS p").mode("overwrite").saveAsTable("t"))
attempt("new column", lambda: rows("4L AS id, 'd' AS p, 1 AS n").mode("append").saveAsTable("t"))
attempt("merged", lambda: save("4L AS id, 'd' AS p, 1 AS n", "append", mergeSchema=True))
attempt("other partitions", lambda: rows("5L AS id, 'e' AS p").mode("append").partitionBy("id").saveAsTable("t"))
attempt("by position", lambda: rows("5, 'e', 2").insertInto("t"))
attempt("dynamic", lambda: save("6L AS id, 'a' AS p, 0 AS n", "overwrite", partitionOverwriteMode="dynamic"))
attempt("where", lambda: save("7L AS id, 'b' AS p, 0 AS n", "overwrite", replaceWhere="id = 7 OR id < 3"))
attempt("outside where", lambda: save("8L AS id, 'b' AS p, 0 AS n", "overwrite", replaceWhere="id = 7"))
attempt("of itself", lambda: spark.table("t").where("id > 4").write.mode("overwrite").saveAsTable("t"))
attempt("overwrite columns", lambda: rows("'x' AS name").mode("overwrite").saveAsTable("t"))
attempt("overwrite schema", lambda: save("'x' AS name", "overwrite", overwriteSchema=True))
attempt("writeTo append", lambda: spark.sql("SELECT 'y' AS name").writeTo("t").append())
attempt("writeTo replace", lambda: spark.range(2).writeTo("t").using("delta").createOrReplace())
"""


def test_save_modes_mean_what_they_mean_in_delta(tmp_path):
    (tmp_path / "writes.py").write_text(WRITES)
    here = Mlv(tmp_path / "lake").run(
        "sql", "--allow-python", "-f", tmp_path / "writes.py", env={"MLV_PYTHON": sys.executable}
    )
    command = [sys.executable, "-c", START_SPARK + WRITES]
    real = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=True)
    assert here.stdout.splitlines() == [line for line in real.stdout.splitlines() if line.startswith("|")]
