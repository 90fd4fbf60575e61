"""Notebooks whose Python runs, and Fabric's column-level checks. They need PySpark's client, and no cluster."""

import sys

import pytest
from notebooks import line_of, python, sql, write_notebook
from program import Mlv, run_program

PYTHON = {"MLV_PYTHON": sys.executable}


@pytest.fixture
def mlv(tmp_path):
    (tmp_path / "lake/Files/in").mkdir(parents=True)
    (tmp_path / "lake/Files/in/orders.csv").write_text("id,shop,total\n1,north,12.5\n2,south,7\n3,north,-1\n")
    return Mlv(tmp_path / "lake")


@pytest.fixture
def run(mlv, tmp_path):
    def run_cells(*cells, status=0, options=()):
        book = write_notebook(
            tmp_path / "book.py", *(python(cell) if isinstance(cell, str) else cell for cell in cells)
        )
        return mlv.run("sql", "--allow-python", "-f", book, *options, env=PYTHON, status=status)

    return run_cells


LOAD = """
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
for schema in ["bronze", "gold"]:
    spark.sql(f"CREATE SCHEMA IF NOT EXISTS {schema}")
orders = spark.read.option("header", True).option("inferSchema", True).csv("Files/in/orders.csv")
if not spark.catalog.tableExists("bronze.orders"):
    orders.write.format("delta").mode("overwrite").saveAsTable("Sales.bronze.orders")
"""
VIEW = """
FLOOR = 0

def by_shop(rows):
    return rows.groupBy("shop").agg(F.sum("total").alias("total"))

@fmlv.materialized_lake_view(name="gold.shops", replace=True)
@fmlv.check("positive", "total > 0", "DROP")
def shops():
    return by_shop(spark.table("Sales.bronze.orders").where(F.col("total") > FLOOR))

display(spark.table("gold.shops").orderBy("shop"))
"""


def test_a_notebook_loads_files_and_declares_views(mlv, run):
    done = run(LOAD, VIEW, 'print(spark.table("gold.shops").toArrow().column_names, end="")', options=["--format=csv"])
    assert done.stdout == "shop,total\nnorth,12.5\nsouth,7.0\n['shop', 'total']\n"
    mlv.sql("INSERT INTO bronze.orders VALUES (4, 'south', 1)")
    mlv.refresh("--incremental")


def test_a_setting_that_is_unset_has_its_default_again(mlv, run):
    run("""
spark.createDataFrame([(1, 1), (2, 2)], "n INT, p INT").write.partitionBy("p").saveAsTable("t")
for key, value in {"sources.partitionOverwriteMode": "dynamic", "session.timeZone": "Asia/Tokyo"}.items():
    spark.conf.set("spark.sql." + key, value)
    spark.conf.unset("spark.sql." + key)
    assert spark.conf.get("spark.sql." + key, "") != value
    spark.conf.set("spark.sql." + key, value)
    spark.sql("RESET spark.sql." + key)
assert spark.sql("SELECT hour(timestamp_seconds(0))").first()[0] == 0
spark.createDataFrame([(9, 1)], "n INT, p INT").write.mode("overwrite").saveAsTable("t")
""")
    assert mlv.rows("SELECT * FROM t") == [[9, 1]]


def test_a_setting_reaches_the_lake_or_is_warned_of(mlv, run):
    done = run("""
spark.conf.set("spark.sql.legacy.timeParserPolicy", "LEGACY")
spark.conf.set("spark.databricks.delta.properties.defaults.appendOnly", "true")
spark.range(1).write.saveAsTable("t")
""")
    assert "timeParserPolicy has no effect" in done.stderr
    assert "appendonly" in str(mlv.rows("SHOW TBLPROPERTIES t")).lower()


@pytest.mark.parametrize("use", ['spark.catalog.setCurrentDatabase("gold")', sql("USE gold")])
def test_a_dataframe_keeps_its_tables_after_use(mlv, run, use):
    mlv.sql("CREATE SCHEMA gold; CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE gold.t AS SELECT 2 AS n")
    run(
        'earlier = spark.table("t").union(spark.sql("SELECT t.n + 10 FROM t"))',
        use,
        'earlier.union(spark.table("t")).write.saveAsTable("copy")',
    )
    assert mlv.rows("SELECT n FROM gold.copy ORDER BY n") == [[1], [2], [11]]


def test_python_and_sql_cells_share_one_session(mlv, run):
    run(
        LOAD + 'orders.createOrReplaceTempView("staged"); spark.conf.set("least", "5")',
        sql("USE gold; CREATE TEMPORARY VIEW large AS SELECT * FROM staged WHERE total > ${least}"),
        """
first = spark.sql("SELECT id + 10 AS id FROM staged")
first.createOrReplaceTempView("staged")
assert [row.id for row in spark.table("staged").orderBy("id").collect()] == [11, 12, 13]
spark.sql("CREATE TABLE ids AS SELECT id FROM staged WHERE id > :least", args={"least": 11})
spark.sql("WITH more AS (SELECT 99) INSERT INTO ids SELECT * FROM more")
assert spark.catalog.currentDatabase() == "gold"
assert {t.name: t.isTemporary for t in spark.catalog.listTables()} == {"ids": False, "large": True, "staged": True}
assert spark.catalog.dropTempView("staged") and not spark.catalog.tableExists("staged")
assert [(c.name, c.dataType) for c in spark.catalog.listColumns("bronze.orders")][2] == ("total", "double")
assert [d.name for d in spark.catalog.listDatabases()] == ["bronze", "dbo", "gold"]
assert spark.catalog.databaseExists("gold") and not spark.catalog.databaseExists("silver")
notebookutils.notebook.exit("done")""",
        sql("DROP TABLE ids"),
    )
    assert mlv.rows("SELECT id FROM gold.ids ORDER BY id") == [[12], [13], [99]]


def test_an_error_points_at_its_line_and_ends_the_run(mlv, run, tmp_path):
    for code, message in [
        ("1 / 0", "ZeroDivisionError"),
        ("spark.table('none').count()", "TABLE_OR_VIEW_NOT_FOUND"),
        ("x = = 1", "Python cannot read"),
    ]:
        refusal = run("print('before')", f"y = 1\n{code}", sql("CREATE TABLE t (n INT)"), status=1)
        assert message in refusal.stderr and f"line {line_of(tmp_path / 'book.py', code)}" in refusal.stderr
        assert refusal.stdout == "before\n"
    assert "--skip-code" in run("%pip install other\nprint(1)", status=1).stderr
    assert run("%pip install other\nprint(1)", options=["--skip-code"]).stdout == "1\n"
    assert mlv.rows("SHOW TABLES") == []


def test_import_takes_the_views_and_what_they_use(mlv, tmp_path):
    mlv.run("load", mlv.lake / "Files/in/orders.csv", "--into", "bronze.orders")
    book = write_notebook(
        tmp_path / "Shops.Notebook", python(LOAD), python(VIEW + SUITE.format(check="isUnique('shop')"))
    )
    project = tmp_path / "project"
    assert "--skip-code" in run_program("import", book, "--into", project, status=1).stderr
    script = (project / "views/Shops.py").read_text()
    assert "FLOOR = 0" in script and "saveAsTable" not in script and "display" not in script
    mlv.run("apply", cwd=project, env=PYTHON)
    assert mlv.rows("SELECT sum(total) FROM gold.shops") == [["19.5"]]
    assert "dq_unique_shop" in mlv.rows("SHOW CREATE TABLE gold.shops")[0][0]
    assert ["Dataset", "*", "Size", 2.0] in mlv.rows("SELECT * FROM gold.shops_dq_metrics")


SUITE = """
@fmlv.dq_suite(mlv_name="gold.shops", replace=True)
@fmlv.validate("rules", "FAIL")
@fmlv.analyze("profile")
def suite():
    pass

def rules(df):
    from pydeequ.checks import Check, CheckLevel
    from pydeequ.verification import VerificationSuite, VerificationResult
    check = Check(spark, CheckLevel.Error, "Shops").{check}
    return VerificationResult.checkResultsAsDataFrame(spark, VerificationSuite(spark).onData(df).addCheck(check).run())

def profile(df):
    from pydeequ.analyzers import AnalysisRunner, AnalyzerContext, Size, Mean, Uniqueness
    runner = AnalysisRunner(spark).onData(df).addAnalyzer(Size()).addAnalyzer(Mean("total"))
    return AnalyzerContext.successMetricsAsDataFrame(spark, runner.addAnalyzer(Uniqueness(["shop"])).run())
"""


def test_a_suite_becomes_rules_and_metrics(mlv, run):
    rules = "isComplete('shop').hasSize(lambda n: 1 <= n < 3)"
    run(LOAD, VIEW, SUITE.format(check=rules))
    metrics = "SELECT name, value FROM gold.shops_dq_metrics ORDER BY name"
    assert mlv.rows(metrics) == [["Mean", 9.75], ["Size", 2.0], ["Uniqueness", 1.0]]
    mlv.sql("INSERT INTO bronze.orders VALUES (4, 'east', 1)")
    assert mlv.refresh(status=1)["gold.shops"]["violations"]["dq_size"] == 1
    run(SUITE.format(check="isComplete('shop')"))
    mlv.refresh()
    assert ["Size", 3.0] in mlv.rows(metrics)
    assert "dq_size" not in mlv.rows("SHOW CREATE TABLE gold.shops")[0][0]
    assert "hasEntropy is not supported" in run(SUITE.format(check="hasEntropy('shop', bool)"), status=1).stderr


# Each with whether Deequ's definition passes it on these rows.
ROWS = "VALUES (1, 'a', 1.0, 'x@y.org'), (2, 'a', 3.0, NULL), "
ROWS += "(3, NULL, NULL, 'http://y.org'), (4, 'b', 0.0, 'z') AS t(id, k, v, m)"
CHECKS = {
    "isComplete('id')": True,
    "isComplete('k')": False,
    "isComplete('k').where('id < 3')": True,
    "hasCompleteness('k', lambda c: c >= 0.75)": True,
    "hasCompleteness('k', lambda c: c > 0.75)": False,
    "isUnique('v')": True,
    "isUnique('k')": False,
    "isPrimaryKey('k', 'v')": True,
    "hasUniqueness(['k'], lambda u: u == 1.0).where('id > 1')": True,
    "hasDistinctness(['k'], lambda d: abs(d - 2 / 3) < 1e-9)": True,
    "hasNumberOfDistinctValues('k', lambda n: n == 3)": True,
    "isContainedIn('k', ['a', 'b'])": True,
    "isContainedIn('k', ['a'])": False,
    "isNonNegative('v')": True,
    "isPositive('v')": False,
    "isLessThan('v', 'id')": False,
    "hasMin('v', lambda v: v == 0)": True,
    "hasMax('v', lambda v: v < 0 or v > 5)": False,
    "hasSum('v', lambda v: v in (3, 4))": True,
    "hasMean('v', lambda v: not v > 2)": True,
    "hasStandardDeviation('v', lambda v: round(v, 3) == 1.247)": True,
    "hasMin('v', lambda v: not v > 2).where('id = 3')": False,
    "hasApproxQuantile('id', 0.5, lambda v: v == 2)": True,
    "hasCorrelation('id', 'id', lambda c: c > 0.99)": True,
    "hasMaxLength('m', lambda n: n <= 11)": False,
    "containsEmail('m', lambda c: c == 0.25)": True,
    "containsURL('m')": False,
    "hasPattern('k', '[ab]', lambda c: c == 0.75)": True,
    "satisfies('id > 0', 'ids')": True,
    "satisfies('v >= 1', 'some', lambda c: c > 0.5)": False,
}


def test_the_common_checks_judge_as_deequ_defines_them(mlv, run):
    mlv.sql(
        f"CREATE SCHEMA gold; CREATE MATERIALIZED LAKE VIEW gold.shops AS SELECT *, v AS total, k AS shop FROM {ROWS}"
    )
    run(SUITE.format(check=".".join(CHECKS)).replace('"FAIL"', '"WARN"'))
    names = [row[0] for row in mlv.rows("SELECT constraint_name FROM information_schema.table_constraints")]
    violations = mlv.refresh("--full")["gold.shops"]["violations"]
    assert dict(zip(CHECKS, (not violations.get(name) for name in names), strict=True)) == CHECKS
