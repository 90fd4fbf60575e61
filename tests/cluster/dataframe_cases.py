"""DataFrame code as people write it. Each function runs on real Spark and on LakeViews."""

from datetime import date, datetime, timedelta
from decimal import Decimal

from pyspark.sql import Row, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

TABLES = {
    "orders": """SELECT Id, CustomerId, CAST(TotalAmt AS DECIMAL(10, 2)) AS TotalAmt, Status, Placed, Weight, Tags,
      named_struct('City', City, 'Zip', Id * 100) AS Address, map('size', Id) AS Extra FROM VALUES
      (1, 10, 12.50, 'open', TIMESTAMP '2024-01-31 10:00:00', 1.5D, array('a', 'b'), 'Paris'),
      (2, 10, -3.00, 'Shipped', TIMESTAMP '2024-02-29 23:59:59', double('NaN'), array('b'), 'Lyon'),
      (3, 20, 7.25, NULL, TIMESTAMP '2024-03-01 00:00:00', NULL, NULL, NULL),
      (4, NULL, NULL, 'open', NULL, 0.25D, array(), 'Paris'),
      (5, 30, 100.00, "it's", TIMESTAMP '2023-12-31 12:30:00', 8D, array('c', NULL), 'Bonn')
      AS t (Id, CustomerId, TotalAmt, Status, Placed, Weight, Tags, City)""",
    "customers": """SELECT * FROM VALUES (10, 'Ada', 'FR', NULL), (20, 'Bo', 'DE', 10), (40, NULL, 'FR', 10),
      (50, 'Cy', NULL, 20) AS t (CustomerId, Name, Country, Referrer)""",
}
# Of each table, the rows that it starts without, and those that it then loses.
CHANGES = {"orders": ("Id = 5", "Id = 2"), "customers": ("CustomerId = 20", "CustomerId = 50")}
CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


@case
def selection(spark):
    orders = spark.read.table("orders")
    return orders.select("id", orders.TotalAmt, F.col("Address.City"), orders["Status"].alias("State"))


@case
def arithmetic(spark):
    amount, key = F.col("TotalAmt"), F.col("Id")
    return spark.table("orders").select(
        (amount * 1.2).alias("a"),
        (key / 2).alias("b"),
        (key % 2).alias("c"),
        (-amount + 1).alias("d"),
        (key**2).alias("e"),
        (10 - key).alias("f"),
        key.bitwiseAND(3).alias("g"),
        F.round(amount / 3, 1).alias("h"),
        (amount * Decimal("0.075")).alias("i"),
        (key * 3_000_000_000).alias("j"),
        F.abs(amount).alias("k"),
    )


@case
def conditions(spark):
    status = F.col("Status")
    return (
        spark.table("orders")
        .filter((F.col("Id") > 1) | ~status.isin("x", "y"))
        .select(
            F.when(F.col("TotalAmt") > 10, "large")
            .when(F.col("TotalAmt") > 0, "small")
            .otherwise(status)
            .alias("size"),
            F.when(status.isNull(), 1).alias("unknown"),
            status.eqNullSafe(None).alias("same"),
            status.like("%p%").alias("a"),
            status.rlike("^[A-Z]").alias("b"),
            status.startswith("o").alias("c"),
            status.contains("'").alias("d"),
            F.col("Id").between(2, 4).alias("e"),
            (status != "open").alias("f"),
            F.coalesce(status, F.lit("none")).alias("g"),
            F.isnan("Weight").alias("h"),
            status.ilike("S%").alias("i"),
        )
    )


@case
def literals(spark):
    values = [1, 2**40, -1.5, "a\\b'c", True, date(2024, 2, 29), Decimal("-1.50"), b"\x00\xff", [1, 2]]
    columns = [F.lit(value).alias(f"v{position}") for position, value in enumerate(values)]
    later = F.col("Placed") + timedelta(days=1, seconds=1)
    early = F.col("Placed") < datetime(2024, 2, 1)
    return spark.table("orders").select(
        *columns, later.alias("later"), early.alias("early"), F.lit(None).cast("int").alias("none")
    )


@case
def strings(spark):
    status = F.col("Status")
    return spark.table("orders").select(
        F.upper(status).alias("a"),
        F.concat_ws("-", "Id", status).alias("b"),
        status.substr(2, 2).alias("c"),
        F.regexp_replace(status, r"\w$", "_").alias("d"),
        F.split(status, "p").alias("e"),
        F.trim(status).alias("f"),
        F.lpad(status, 6, "*").alias("g"),
        F.regexp_extract(status, r"(\w)(\w)", 2).alias("h"),
        F.sha2(status, 256).alias("i"),
        F.length(status).alias("j"),
        F.initcap(status).alias("k"),
        F.substring(status, 1, 2).alias("l"),
        F.format_string("%d!", "Id").alias("m"),
        F.locate("p", status).alias("n"),
        F.trim(status, F.lit("on")).alias("o"),
        F.translate(status, "op", "0").alias("p"),
    )


@case
def dates(spark):
    return spark.table("orders").select(
        F.to_date("Placed").alias("a"),
        F.year("Placed").alias("b"),
        F.date_format("Placed", "yyyy-MM").alias("c"),
        F.date_add("Placed", 1).alias("d"),
        F.datediff("Placed", F.lit("2024-01-01")).alias("e"),
        F.date_trunc("month", "Placed").alias("f"),
        F.add_months("Placed", 1).alias("g"),
        F.unix_timestamp("Placed").alias("h"),
        F.trunc("Placed", "year").alias("i"),
        F.dayofweek("Placed").alias("j"),
        F.months_between("Placed", F.lit("2024-01-01")).alias("k"),
        F.extract(F.lit("YEAR"), "Placed").alias("l"),
        F.timestamp_diff("DAY", F.lit("2024-01-01").cast("timestamp"), "Placed").alias("m"),
        F.from_utc_timestamp("Placed", "Europe/Paris").alias("n"),
    )


@case
def casts(spark):
    orders = spark.table("orders")
    kinds = orders.Id.cast("string"), orders.TotalAmt.cast(T.IntegerType()), orders.Status.try_cast("int")
    return orders.select(*kinds, orders.Weight.cast(T.DecimalType(5, 1)).alias("w"))


@case
def nested(spark):
    orders = spark.table("orders")
    return orders.select(
        "Address.*",
        orders.Tags[0].alias("first"),
        orders.Extra["size"].alias("size"),
        orders.Address.City.alias("town"),
        F.struct("Id", F.col("Status").alias("s")).alias("pair"),
        F.array("Id", "CustomerId").alias("keys"),
        F.size("Tags").alias("n"),
        F.transform("Tags", lambda tag, place: F.concat(tag, place)).alias("t"),
        F.aggregate(F.array("Id", "Id"), F.lit(0), lambda total, key: total + key).alias("sum"),
        F.create_map(F.lit("k"), "Id").alias("m"),
        F.array_contains("Tags", "b").alias("has"),
        F.from_json(F.to_json("Address"), T.StructType().add("City", "string")).alias("json"),
    )


@case
def generators(spark):
    tags = spark.table("orders").select("Id", F.posexplode_outer("Tags"), "Extra")
    return tags.select("Id", "pos", "col", F.explode("Extra").alias("k", "v")).withColumn(
        "two", F.explode(F.lit([1, 2]))
    )


@case
def changed_columns(spark):
    orders = (
        spark.table("orders")
        .withColumn("totalamt", F.col("TotalAmt") * 2)
        .withColumns({"One": F.lit(1), "Id": F.col("Id") + 1})
    )
    return (
        orders.withColumnRenamed("status", "State")
        .drop("Tags", "absent")
        .drop(F.col("Extra"))
        .withColumnsRenamed({"One": "Uno"})
    )


@case
def sql_strings(spark):
    orders = spark.table("orders").alias("o").where("o.TotalAmt > 0 AND Status <> 'x' -- why")
    return orders.selectExpr("id", "o.Status", "TotalAmt * 2 AS Twice", "Address.City").withColumn(
        "n", F.expr("length(Status)")
    )


@case
def filter_on_a_column_that_was_left_out(spark):
    orders = spark.table("orders")
    return orders.select("Id").filter(orders.TotalAmt > 0).where("Status = 'open' OR Id > 4").orderBy(F.desc("Weight"))


@case
def groups(spark):
    return (
        spark.table("orders")
        .groupBy("CustomerId", F.year("Placed").alias("Year"))
        .agg(
            F.sum("TotalAmt").alias("TotalAmt"),
            F.count("*").alias("n"),
            F.countDistinct("Status").alias("states"),
            F.avg("TotalAmt").alias("mean"),
            F.max_by("Status", "Id").alias("latest"),
            F.sum_distinct("Id").alias("keys"),
            F.sort_array(F.collect_set("Status")).alias("all"),
            F.first("CustomerId", ignorenulls=True).alias("one"),
        )
        .filter("n > 0")
    )


@case
def counts(spark):
    return spark.table("orders").groupBy("Status").count()


@case
def totals(spark):
    return spark.table("orders").agg(F.sum("Id").alias("s"), F.count(F.lit(1)).alias("n"))


@case
def rollups(spark):
    groups = spark.table("orders").rollup("Status", "CustomerId")
    return groups.agg(F.sum("Id").alias("s"), F.grouping("Status").alias("g"), F.grouping_id().alias("level"))


@case
def pivots(spark):
    return spark.table("orders").groupBy("CustomerId").pivot("Status", ["open", "Shipped"]).agg(F.sum("TotalAmt"))


@case
def pivots_of_several(spark):
    groups = spark.table("orders").groupBy("CustomerId").pivot("Status", ["open"])
    return groups.agg(F.sum("TotalAmt").alias("sum"), F.max("Id").alias("last"))


@case
def unpivots(spark):
    return spark.table("orders").unpivot("Id", ["CustomerId", "TotalAmt"], "measure", "amount")


@case
def joins_on_names(spark):
    orders, customers = spark.table("orders").select("Id", "CustomerId"), spark.table("customers")
    joined = [orders.join(customers, "CustomerId", how) for how in ("inner", "left", "right", "outer")]
    return joined[0].union(joined[1]).union(joined[2]).unionAll(joined[3])


@case
def joins_on_conditions(spark):
    orders, customers = spark.table("orders"), spark.table("customers")
    joined = orders.join(F.broadcast(customers), [orders.CustomerId == customers.CustomerId, orders.Id > 0], "left")
    return joined.drop(customers.CustomerId).select("Id", "CustomerId", customers["Name"])


@case
def joins_with_aliases(spark):
    people = spark.table("customers")
    joined = people.alias("c").join(people.alias("r"), F.col("c.Referrer") == F.col("r.CustomerId"), "left")
    return joined.select("c.*", F.col("r.Name").alias("By")).where(F.expr("c.CustomerId > 0"))


@case
def joins_with_their_own_aggregate(spark):
    orders = spark.table("orders")
    most = orders.groupBy("CustomerId").agg(F.max("TotalAmt").alias("Most"))
    return (
        orders.join(most, ["CustomerId"])
        .select(orders.Id, most.Most, most.CustomerId)
        .crossJoin(spark.range(2).toDF("n"))
    )


@case
def semi_joins(spark):
    customers, orders = spark.table("customers"), spark.table("orders")
    return customers.join(orders, "CustomerId", "left_semi").union(
        customers.join(orders, "CustomerId", "anti").select("*")
    )


@case
def windows(spark):
    window = Window.partitionBy("CustomerId").orderBy(F.col("Placed").desc_nulls_last(), "Id")
    return spark.table("orders").select(
        "Id",
        F.row_number().over(window).alias("a"),
        F.lag("TotalAmt", 1, 0).over(window).alias("b"),
        F.sum("TotalAmt").over(window.rowsBetween(Window.unboundedPreceding, 0)).alias("c"),
        F.count("*").over(Window.partitionBy("Status").orderBy("Id").rangeBetween(-2, 1)).alias("d"),
        F.last("Status", True).over(window).alias("e"),
        F.lead("Id").over(window).alias("f"),
        F.ntile(2).over(window).alias("g"),
    )


@case
def sets(spark):
    one, other = spark.table("orders").select("CustomerId"), spark.table("customers").select("CustomerId")
    return one.intersect(other).union(one.exceptAll(other)).union(other.subtract(one)).union(one.distinct())


@case
def unions_by_name(spark):
    orders = spark.table("orders").select("Id", "CustomerId")
    return orders.unionByName(spark.table("customers").select("Name", "customerid"), allowMissingColumns=True)


@case
def duplicates(spark):
    return (
        spark.table("orders")
        .select("CustomerId", (F.col("CustomerId") + 1).alias("Next"))
        .dropDuplicates(["CustomerId"])
    )


@case
def missing_values(spark):
    orders = spark.table("orders").select("Id", "CustomerId", "TotalAmt", "Status", "Weight")
    filled = orders.fillna(0).na.fill({"Status": "none"}).replace("open", "Open")
    return filled.union(orders.dropna()).union(orders.dropna(thresh=4)).union(orders.na.fill("x", ["Status"]))


@case
def largest(spark):
    return spark.table("orders").orderBy(F.col("TotalAmt").desc(), "Id").limit(2).repartition(3).cache().select("Id")


@case
def local_rows(spark):
    rates = spark.createDataFrame(
        [("FR", 0.2, date(2024, 1, 1)), ("DE", None, None)], "Country string, Rate double, Since date"
    )
    names = spark.createDataFrame([Row(Country="FR", Label="it's {}", Sizes=[1, 2])])
    return spark.table("customers").join(rates, "Country").join(names, "Country", "left")


@case
def queries_and_temporary_views(spark):
    spark.table("orders").filter("TotalAmt > 0").createOrReplaceTempView("paid")
    query = "SELECT c.Name, p.Id FROM paid p JOIN {people} c USING (CustomerId) WHERE p.Id >= :least"
    return spark.sql(query, args={"least": 1}, people=spark.table("customers")).withColumn("Id", F.col("Id") + 1)


@case
def subqueries(spark):
    mean = spark.table("orders").select(F.avg("TotalAmt")).scalar()
    known = F.col("CustomerId").isin(spark.table("customers").select("CustomerId"))
    return spark.table("orders").where((F.col("TotalAmt") < mean) & known).select("Id")


@case
def correlated_subqueries_in_text(spark):
    orders = spark.table("orders").alias("o")
    known = orders.where("EXISTS (SELECT 1 FROM customers c WHERE c.CustomerId = o.CustomerId)")
    return known.select("Id", F.expr("transform(array(7), Id -> Id + o.Id)").alias("Sums"))


@case
def dropped_columns_and_views_in_subqueries(spark):
    spark.table("customers").filter("Country = 'FR'").createOrReplaceTempView("french")
    orders = spark.table("orders").select("Id")
    return orders.where("Id * 10 IN (SELECT CustomerId FROM customers)").union(
        orders.where("Id * 10 IN (SELECT CustomerId FROM french)")
    )


@case
def stars_in_text(spark):
    joined = spark.table("orders").select("Id", "CustomerId").join(spark.table("customers"), "CustomerId")
    hashed = joined.selectExpr("* EXCEPT (Name)", "to_json(struct(*)) AS Text")
    return hashed.select("Id", "Text").withColumn("Hash", F.expr("hash(*)"))


@case
def stars_of_one_side(spark):
    orders, customers = spark.table("orders").select("Id", "CustomerId").alias("o"), spark.table("customers")
    joined = orders.join(customers, "CustomerId", "full")
    stars = {"a": orders["*"], "b": customers["*"], "c": "o.*"}
    return joined.select(*(F.to_json(F.struct(star)).alias(name) for name, star in stars.items()))


@case
def names_of_fields(spark):
    orders = spark.table("orders")
    return (
        orders.alias("a")
        .join(orders.alias("b"), "Id")
        .select(
            F.expr("to_json(struct(a.Status, b.Weight))").alias("x"),
            F.to_json(F.arrays_zip("a.Tags", F.col("b.Tags").alias("Others"))).alias("y"),
            F.to_json(F.struct(F.col("Id").cast("string"))).alias("z"),
            F.expr("Id AS `Item#1`"),
        )
    )


@case
def pivots_with_words_like_columns(spark):
    return spark.table("orders").groupBy("CustomerId").pivot("Status", ["open"]).agg(F.expr("sum(TotalAmt) AS Weight"))


@case
def rollups_of_constants(spark):
    return spark.table("orders").rollup(F.lit(2).alias("Two"), "Status").count()


@case
def totals_of_constants(spark):
    orders = spark.table("orders")
    return orders.agg(F.lit("all").alias("Status")).union(orders.select("Status"))


@case
def one_missing_value_of_another_type(spark):
    orders = spark.table("orders").select("Id", "Status", "Placed")
    return orders.fillna({"Status": 0}).na.fill({"Placed": "1970-01-02"})


@case
def empty_lists(spark):
    orders = spark.table("orders").select("Id", "CustomerId", "Status")
    same = orders.fillna(0, []).dropna(subset=[]).replace("open", "x", [])
    return same.withColumn("Listed", F.col("CustomerId").isin([]))


def unnamed_columns(spark):
    """No table can store these names."""
    orders = spark.table("orders")
    groups = orders.groupBy(F.upper("Status"), orders.Id + 1, orders.Address.City, F.col("Id").isNull(), F.lit("x"))
    return groups.agg(F.sum("TotalAmt"), F.countDistinct("Id"), F.count("*"), F.max(F.col("Id") * 2), F.mean("Id"))


def repeated_names(spark):
    return spark.table("orders").join(spark.table("customers"), F.expr("orders.CustomerId = customers.CustomerId"))
