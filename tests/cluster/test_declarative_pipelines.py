"""Pipelines in Python, and one that Apache Spark's own `spark-pipelines` runs too."""

import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from cloud_servers import TOOLS
from delta_tables import bag
from program import TIMEOUT_SECONDS, Mlv, environment, run_program
from projects import Project
from spark_cluster import JAVA_OPTIONS, PYTHON

SPEC = """name: visits
storage: file://{folder}/progress
libraries:
  - glob:
      include: transformations/**
configuration:
  landing: {folder}/landing
  spark.sql.shuffle.partitions: "1"
  spark.sql.session.timeZone: UTC
"""
# Each table has one flow: of several that append to a Parquet table, Spark itself shows the rows of only one.
BRONZE = """from pyspark import pipelines as dp
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.active()
landing = spark.conf.get("landing")

dp.create_streaming_table("visits")

def visits_of(region):
    rows = spark.readStream.schema("id INT, page INT, seconds DOUBLE").json(f"{landing}/{region}")
    return rows.withColumn("region", F.lit(region))

@dp.append_flow(target="visits")
def both():
    return visits_of("east").unionByName(visits_of("west"))

@dp.materialized_view
def pages():
    return spark.read.option("header", True).schema("page INT, title STRING").csv(f"{landing}/pages")

@dp.table(partition_cols=["region"])
def titled():
    return spark.readStream.table("visits").join(spark.read.table("pages"), "page", "left")

@dp.temporary_view
def long_visits():
    return spark.read.table("titled").filter("seconds > 1")
"""
GOLD = """CREATE MATERIALIZED VIEW totals AS
SELECT title, count(*) AS n, sum(seconds) AS seconds FROM long_visits GROUP BY title;

CREATE STREAMING TABLE short_visits COMMENT 'Under two seconds'
AS SELECT id, seconds FROM STREAM visits WHERE seconds < 2;

CREATE STREAMING TABLE ids;
CREATE FLOW odd AS INSERT INTO ids BY NAME SELECT id FROM STREAM visits WHERE id % 2 = 1;
"""
ROUNDS = [
    {
        "east/1.json": '{"id": 1, "page": 1, "seconds": 1.5}\n{"id": 2, "page": 2, "seconds": 4}',
        "west/1.json": '{"id": 3, "page": 9}',
        "pages/all.csv": "page,title\n1,home\n2,shop\n",
    },
    {
        "east/1.json": None,
        "east/2.json": '{"id": 1, "page": 2, "seconds": 8}',
        "west/2.json": '{"id": 5, "page": 1, "seconds": 0.25}',
        "pages/all.csv": "page,title\n1,start\n2,shop\n",
    },
]
TABLES = ["visits", "pages", "titled", "totals", "short_visits", "ids"]


@pytest.fixture(autouse=True)
def python_with_pyspark(monkeypatch):
    monkeypatch.setattr("program.environment", lambda **given: environment(MLV_PYTHON=sys.executable, **given))


def run_on_spark(folder):
    variables = {"JAVA_HOME": TOOLS / "java/lib/jvm", "PYSPARK_PYTHON": PYTHON, "SPARK_LOCAL_IP": "127.0.0.1"}
    options = ["--driver-java-options", JAVA_OPTIONS, "--conf", "spark.sql.catalogImplementation=hive"]
    done = subprocess.run(
        [PYTHON.with_name("spark-pipelines"), "run", *options],
        cwd=folder,
        env=environment(PATH=f"{PYTHON.parent}:/usr/bin:/bin", **variables),
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_pipeline_gives_the_tables_that_spark_gives(tmp_path):
    sources, project = Project(tmp_path / "sources"), Project(tmp_path / "project")
    sources.write("spark-pipeline.yml", SPEC.format(folder=sources.folder))
    sources.write("transformations/bronze.py", BRONZE)
    sources.write("transformations/gold.sql", GOLD)
    run_program("import", sources.folder, "--into", project.folder)
    for number, files in enumerate(ROUNDS):
        for path, text in files.items():
            sources.write(f"landing/{path}", text) if text else (sources.folder / "landing" / path).unlink()
        run_on_spark(sources.folder)
        project.run("refresh" if number else "apply")
        for table in TABLES:
            ours = Mlv(project.folder / "lake").read_with_delta_rs(f"dbo.{table}")
            theirs = pq.read_table(sources.folder / "spark-warehouse" / table).select(ours.column_names)
            assert bag(row.values() for row in ours.to_pylist()) == bag(row.values() for row in theirs.to_pylist()), (
                table
            )
            assert ours.num_columns == len(pq.read_table(sources.folder / "spark-warehouse" / table).column_names)


DLT = """import dlt
from pyspark.sql.functions import col, expr

@dlt.table(comment="The current rows")
def current():
    return dlt.read("customers").filter(col("__END_AT").isNull()).select("id", "city")

@dlt.table
@dlt.expect_or_drop("has_id", "id IS NOT NULL")
@dlt.expect_all({"has_city": "city IS NOT NULL"})
def events():
    return spark.readStream.format("cloudFiles").option("cloudFiles.format", "json").load("/Volumes/main/raw/events")

@dlt.table
def first_events():
    return dlt.read_stream("events").dropDuplicates(["id"])

@dlt.view
def typed():
    return dlt.read_stream("events").withColumn("seq", col("seq").cast("int"))

dlt.create_streaming_table("customers")
dlt.apply_changes(
    target="customers", source="typed", keys=["id"], sequence_by=col("seq"), apply_as_deletes=expr("op = 'D'"),
    except_column_list=["op", "seq", "_rescued_data"], stored_as_scd_type=2,
)

dlt.create_streaming_table("cities")
dlt.create_auto_cdc_from_snapshot_flow(target="cities", source="current", keys=["id"], stored_as_scd_type=2)
"""


def test_the_decorators_of_dlt_capture_changes(tmp_path):
    project = Project(tmp_path)
    project.write("mlv.toml", "lake = 'lakes/prod'")
    project.write("views/customers.py", DLT)
    events = "lakes/prod/Files/Volumes/main/raw/events"
    project.write(f"{events}/1.json", '{"id": 1, "seq": 10, "city": "Oslo", "op": "I"}\n{"seq": 1, "op": "I"}')
    project.run("apply")
    project.write(f"{events}/2.json", '{"id": 1, "seq": 9, "city": "Rome"}\n{"id": 1, "seq": 11, "op": "D"}')
    views = {view["name"]: view for view in project.json("refresh")["views"]}
    assert views["dbo.events"]["violations"] == {"has_city": 1}
    assert project.prod.rows("SELECT city, __START_AT, __END_AT FROM customers ORDER BY 2") == [
        ["Rome", 9, 10],
        ["Oslo", 10, 11],
    ]
    assert project.prod.rows("SELECT city, __END_AT IS NULL FROM cities") == [["Oslo", False]]
    assert project.prod.rows("SELECT city FROM first_events") == [["Oslo"]]
    assert project.changes() == {}
