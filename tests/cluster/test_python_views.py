"""Fabric's decorators in a project's files and in a notebook."""

import fmlv
import lakeviews
import pytest
from projects import Project
from pyspark.sql import functions as F

ORDERS = "CREATE TABLE bronze.orders (Id INT, Country STRING, TotalAmt INT)"
ROWS = "INSERT INTO bronze.orders VALUES (1, 'fr', 10), (2, 'de', -1), (3, 'fr', 5)"
SILVER = """import fmlv
from pyspark.sql import functions as F
from helpers import tidy

@fmlv.materialized_lake_view(name="silver.orders", comment="it's clean", partition_cols=["Country"])
@fmlv.check("positive", "TotalAmt > 0", "drop")
def orders():
    return tidy(spark.read.table("bronze.orders")).filter(F.col("Id") >= int(spark.conf.get("least")))
"""
HELPERS = """from pyspark.sql import functions as F

def tidy(frame):
    return frame.withColumn("Country", F.upper("Country"))

def shout(text):
    return text + "!"
"""
# Its file comes first, and it reads the other through a view in SQL.
GOLD = """import fmlv
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.builder.getOrCreate()

@fmlv.materialized_lake_view("gold.sales")
def sales():
    return spark.table("silver.all").groupBy("Country").agg(F.sum("TotalAmt").alias("TotalAmt"))
"""
LOUD = """import fmlv
from pyspark.sql import functions as F
from helpers import shout

spark.udf.register("is_short", lambda text: len(text) < 4, "boolean")

@fmlv.materialized_lake_view("gold.loud")
@fmlv.check(name="short", condition="is_short(Loud)", action="DROP")
def loud():
    return spark.table("silver.orders").select("Id", F.udf(shout)("Country").alias("Loud"))
"""


class SparkProject(Project):
    def __init__(self, folder, variables):
        super().__init__(folder)
        self.variables = variables

    def run(self, *arguments, **options):
        return super().run(*arguments, env=self.variables, **options)


@pytest.fixture
def project(cluster, tmp_path):
    project = SparkProject(tmp_path, cluster.variables())
    project.write("mlv.toml", 'name = "shop"\n[variables]\nleast = 1\n[targets.prod]\nlake = "lakes/prod"\n')
    project.declare(orders=ORDERS, all="CREATE VIEW silver.all AS SELECT * FROM silver.orders")
    for name, text in {"gold": GOLD, "helpers": HELPERS, "silver": SILVER}.items():
        project.write(f"views/{name}.py", text)
    return project


def test_a_project_is_applied_tested_and_refreshed_with_no_spark(project):
    project.variables |= {"MLV_SPARK": "sc://127.0.0.1:1"}
    project.write(
        "tests/sales.sql",
        """TEST 'sums' OF gold.sales GIVEN silver.all (Country, TotalAmt) VALUES ('FR', 1), ('FR', 2)
           EXPECT ROWS (Country, TotalAmt) VALUES ('FR', 3)""",
    )
    assert "1 passed" in project.run("test").stderr
    project.run("apply")
    assert project.changes() == {}

    # From here on, no Python is needed either.
    project.prod.sql(ROWS)
    views = project.prod.refresh("--incremental")
    assert (views["silver.orders"]["policy"], views["silver.orders"]["rows_dropped"]) == ("IncrementalRefresh", 1)
    assert project.prod.read_with_delta_rs("gold.sales").to_pylist() == [{"Country": "FR", "TotalAmt": 15}]
    metadata = project.prod.delta_table("silver.orders").metadata()
    assert (metadata.description, metadata.partition_columns) == ("it's clean", ["Country"])
    assert "bronze.orders" in project.prod.run("lineage", "gold.sales", "--column", "TotalAmt").stdout
    assert project.changes("--var", "least=2")["silver.orders"] == "alter"


def test_a_file_may_put_a_setting_of_the_project_back_to_its_default(project):
    project.write("mlv.toml", 'lake = "lakes/prod"\n[settings]\n"spark.sql.session.timeZone" = "Asia/Tokyo"\n')
    project.write(
        "views/silver.py",
        """import fmlv
spark.conf.set("spark.sql.session.timeZone", "UTC")
fmlv.materialized_lake_view("silver.orders")(
    lambda: spark.sql("SELECT 'fr' AS Country, hour(timestamp_seconds(0)) AS TotalAmt")
)
""",
    )
    project.run("apply")
    assert project.prod.rows("SELECT TotalAmt FROM silver.orders") == [[0]]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ('F.col("Id")', 'F.col("Key")', ["views/silver.py", "Key"]),
        ("tidy(spark", "untidy(spark", ["views/silver.py, line 8", "NameError"]),
        ("def orders():", "def orders(:", ["views/silver.py, line 7", "SyntaxError"]),
        ("bronze.orders", "gold.sales", ["depend on itself"]),
        ('"drop"', '"skip"', ["views/silver.py, line 6", "DROP, FAIL or WARN"]),
    ],
)
def test_a_slip_is_shown_at_its_place_and_nothing_is_applied(project, old, new, shown):
    project.write("views/silver.py", SILVER.replace(old, new))
    errors = project.run("apply", status=1).stderr
    assert [text for text in shown if text not in errors] == [], errors
    assert not (project.prod.lake / "Tables/bronze").exists()


def test_udfs_run_on_spark_only_when_allowed_and_needed(project):
    project.write("views/loud.py", LOUD)
    assert "--allow-python" in project.run("apply", status=1).stderr
    project.run("apply", "--allow-python")
    assert project.changes() == {}
    assert "cannot hold Python functions" in project.run("export").stderr

    project.prod.sql(ROWS + ", (4, 'far', 1)")
    refused = project.json("refresh", status=1)["views"]
    assert {view["name"]: view["error"]["code"] for view in refused if view["error"]} == {
        "gold.loud": "MLV_NOT_ALLOWED"
    }
    project.run("refresh", "--allow-python")
    assert project.prod.rows("SELECT * FROM gold.loud ORDER BY Id") == [[1, "FR!"], [3, "FR!"]]
    assert project.prod.refresh()["gold.loud"]["policy"] == "NoRefresh"

    project.write("views/helpers.py", HELPERS.replace('"!"', '"?"'))
    assert project.changes() == {"gold.loud": "alter"}


def test_in_a_notebook_a_decorator_creates_its_view(cluster, tmp_path):
    lake = lakeviews.open(tmp_path / "lake", spark=cluster.connect_url)
    lake.sql(f"CREATE SCHEMA bronze; {ORDERS}; {ROWS}")
    spark = lake.spark()
    mark = tmp_path / "ran"

    @F.udf("int")
    def halve(amount):
        mark.touch()
        return 10 // amount

    @fmlv.materialized_lake_view("halves")
    def halves():
        return spark.table("bronze.orders").select(halve("TotalAmt").alias("n"))

    assert sorted(lake.sql("SELECT n FROM halves")["n"].to_pylist()) == [-10, 1, 2]
    mark.unlink()
    lake.sql("INSERT INTO bronze.orders VALUES (4, 'fr', 0)")
    with pytest.raises(lakeviews.RefreshError, match="not allowed"):
        lake.refresh()
    with pytest.raises(lakeviews.LakeError, match="not allowed"):
        lake.sql("REFRESH MATERIALIZED LAKE VIEW halves FULL")
    assert not mark.exists()
    with pytest.raises(lakeviews.RefreshError, match="ZeroDivisionError"):
        lakeviews.open(tmp_path / "lake", spark=cluster.connect_url, allow_python=True).refresh()
