"""`mlv import` of a dbt manifest, judged by what real dbt did with the project in dbt_shop; and dbt sources."""

import json
import os
import shutil
import subprocess

import pytest
from dbt_shop.record import CASES, CUSTOMERS, HERE, ORDERS, SOURCES
from program import Mlv, run_program

RECORDED = json.loads((HERE / "outcomes.json").read_text())


class Shop:
    """A copy of the manifest that a test may change, and the project that is imported from it."""

    def __init__(self, folder):
        self.manifest = json.loads((HERE / "manifest.json").read_text())
        self.path = folder / "dbt/target/manifest.json"
        self.path.parent.mkdir(parents=True)
        shutil.copytree(HERE / "seeds", folder / "dbt/seeds")
        self.project = folder / "project"
        self.lake = Mlv(self.project / "lake")

    def node(self, name):
        (node,) = (node for node in self.manifest["nodes"].values() if node["name"].startswith(name))
        return node

    def run_import(self, status=0):
        self.path.write_text(json.dumps(self.manifest))
        return run_program("import", self.path, "--into", self.project, status=status).stderr

    def view(self, name):
        file = self.project / f"views/gold/{name}.sql"
        return file.read_text() if file.exists() else None

    def load(self, more_orders):
        self.lake.sql(SOURCES.format(CUSTOMERS, ORDERS, more_orders))

    def build(self):
        run_program("apply", cwd=self.project)


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def test_models_become_views_with_the_rows_of_dbt(shop):
    warnings = shop.run_import()
    shop.load(CASES[0])
    shop.build()
    assert shop.lake.rows("SELECT * FROM gold.sales_by_country ORDER BY 1") == RECORDED["sales"]
    assert shop.lake.rows("SELECT status, folder, label FROM gold.stg_orders WHERE id = 3") == [
        ["open", "C:\\new", "${cost}"]
    ]
    assert shop.lake.rows("SELECT count(*) FROM gold.order_log") == [[4]]
    assert "3 passed" in run_program("test", cwd=shop.project).stderr
    for text in [
        "id COMMENT 'The order\\'s number'",
        "COMMENT 'The shop\\'s orders; one row each'",
        "'mlv.owner' = 'Orders team'",
        "'mlv.tags' = 'daily,core'",
    ]:
        assert text in shop.view("stg_orders")
    assert "'mlv.owner' = 'Finance team'" in shop.view("sales_by_country")
    for text in [
        "the model paid_orders is ephemeral",
        "the model order_log is incremental",
        "the snapshot customer_history starts anew as",
        "the model large_orders has a post-hook",
        "the model large_orders was written for duckdb, and Spark may give other results for: ORDER BY",
        "the model stg_orders has no column `removed`",
    ]:
        assert text in warnings


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, [[1, "a", False], [1, "b", True], [2, "a", True]]),
        ({"hard_deletes": "invalidate", "unique_key": "id || '.'"}, [[1, "a", False], [1, "b", True], [2, "a", False]]),
        ({"strategy": "timestamp", "updated_at": "changed"}, [[1, "a", True], [2, "a", True]]),
    ],
)
def test_a_snapshot_becomes_a_table_of_type_2(shop, config, expected):
    snapshot = shop.node("customer_history")
    snapshot["config"] |= config
    snapshot["compiled_code"] = "SELECT * FROM bronze.plans"
    shop.run_import()
    shop.load(CASES[0])
    shop.lake.sql("CREATE TABLE bronze.plans AS SELECT id, 'a' AS plan, DATE'2024-01-01' AS changed FROM range(1, 3)")
    shop.build()
    shop.lake.sql("INSERT OVERWRITE bronze.plans VALUES (1, 'b', DATE'2024-01-01')")
    shop.lake.run("refresh")
    name = f"{snapshot['schema']}.customer_history"
    assert shop.lake.rows(f"SELECT id, plan, dbt_valid_to IS NULL FROM {name} ORDER BY id, dbt_valid_from") == expected
    assert shop.lake.rows(f"SELECT count(DISTINCT dbt_scd_id) FROM {name}") == [[len(expected)]]


@pytest.mark.parametrize("case", CASES)
def test_rules_and_data_tests_give_the_verdicts_of_dbt(shop, case):
    shop.run_import()
    shop.load(CASES[0])
    shop.build()
    shop.lake.sql(f"INSERT OVERWRITE bronze.orders VALUES {ORDERS}, {case}")
    run = shop.lake.json("refresh", status=None)
    (orders,) = (view for view in run["views"] if view["name"] == "gold.stg_orders")
    verdicts = {name: verdict for name, verdict in RECORDED["tests"][case].items() if name in shop.view("stg_orders")}
    assert {name.removesuffix("_warning") for name, count in orders["violations"].items() if count} == set(verdicts)
    assert (orders["status"] == "Failed") == ("fail" in verdicts.values())

    data_tests = {file.stem: file.read_text() for file in shop.project.glob("tests/dbt/*.sql")}
    assert set(data_tests) == {"no_refunds", "not_null_paid_orders_id", "source_not_null_bronze_orders_id"}
    on_source = "source_not_null_bronze_orders_id"
    assert bool(shop.lake.rows(data_tests[on_source])) == (on_source in RECORDED["tests"][case])


def test_relationship_to_a_view_downstream_is_a_data_test(shop):
    shop.node("stg_customers")["depends_on"]["nodes"].append("model.shop.stg_orders")
    shop.run_import()
    assert "FOREIGN KEY" not in shop.view("stg_orders")
    shop.load("(4, 9, 'open', 5)")
    shop.build()
    assert shop.lake.rows(next(shop.project.glob("tests/dbt/relationships*")).read_text()) == [[9]]


def test_test_that_the_project_defines_anew_is_no_rule(shop):
    shop.node("unique_stg_orders_id")["depends_on"]["macros"] = ["macro.shop.test_unique"]
    shop.run_import()
    assert "UNIQUE (id)" not in shop.view("stg_orders")
    assert (shop.project / "tests/dbt/unique_stg_orders_id.sql").exists()


@pytest.mark.parametrize(
    ("adapter", "code", "query"),
    [
        ("fabricspark", r"""select "a\n" from `shop`.`bronze`.orders""", r"""select "a\n" from bronze.orders"""),
        ("duckdb", r"""select 'it''s\' "a""`b" -- it's""", r"""select 'it\'s\\' `a"``b` -- it's"""),
        ("postgres", """select '"shop"."bronze"."orders"' /* " */""", """select '"shop"."bronze"."orders"' /* " */"""),
        ("snowflake", r"""select 'a\'"' from SHOP.BRONZE.ORDERS""", r"""select 'a\'"' from bronze.orders"""),
        ("fabric", "select [a b], N'x' from t, [shop].[bronze].[orders]", "select `a b`, 'x' from t, bronze.orders"),
    ],
)
def test_quotes_of_each_adapter_become_those_of_spark(shop, adapter, code, query):
    shop.manifest["metadata"]["adapter_type"] = adapter
    shop.node("sales")["compiled_code"] = code
    shop.run_import()
    assert shop.view("sales_by_country").endswith(f"\nAS\n{query}\n")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("cast(1 as text) || 2::varchar || cast(3 as character varying(5))", "123"),
        ("cast(cast('0.1' as double precision) as text)", "0.1"),
        ("'2.5'::numeric", "2.500"),
        ("(select text from (select 'a' as text) as text)", "a"),
        ("timestamp '2024-07-01 12:00' at time zone 'Europe/Oslo'", "2024-07-01 10:00:00"),
        ("t.at_noon at time zone 'UTC' at time zone t.zone", "2024-07-01 14:00:00"),
        ("'2024-07-01 12:00:00Z'::timestamptz at time zone 'Europe/Oslo'", "2024-07-01 14:00:00"),
        ("cast(coalesce(null, at_noon) at time zone ('Pacific/' || 'Auckland') as date)", "2024-07-02"),
    ],
)
def test_spellings_of_other_databases_keep_their_meaning(shop, expression, expected):
    shop.manifest["nodes"] = {"model.shop.sales": shop.node("sales")}
    rows = "(select timestamp '2024-07-01 12:00' as at_noon, 'Europe/Oslo' as zone) t"
    shop.node("sales")["compiled_code"] = f"select {expression} as value from {rows}"
    shop.run_import()
    shop.build()
    assert shop.lake.rows("SELECT * FROM gold.sales_by_country") == [[expected]]


@pytest.mark.parametrize(
    ("adapter", "number", "kind"),
    [
        ("fabric", "200", "tinyint"),
        ("fabric", "123456789012", "numeric"),
        ("snowflake", "123456789012", "decimal"),
        ("snowflake", "70000", "smallint"),
        ("snowflake", "1234567.125", "real"),
    ],
)
def test_a_type_that_is_narrower_in_spark_keeps_its_range(shop, adapter, number, kind):
    shop.manifest["metadata"]["adapter_type"] = adapter
    shop.manifest["nodes"] = {"model.shop.sales": shop.node("sales")}
    shop.node("sales")["compiled_code"] = f"select cast({number} as {kind}) as value"
    shop.run_import()
    shop.build()
    assert shop.lake.rows("SELECT string(value) FROM gold.sales_by_country") == [[number]]


def test_seeds_are_loaded_once_and_what_is_left_out_is_named(shop):
    shop.manifest["metrics"] = {"m": {"name": "revenue", "resource_type": "metric", "original_file_path": "m.yml"}}
    shop.node("countries")["config"]["column_types"] = {"code": "text"}
    assert "m.yml: the metric revenue is passed over" in shop.run_import()
    shop.lake.sql("DELETE FROM gold.countries WHERE code = 'FR'")
    assert "gold.countries is there already" in shop.run_import()
    assert shop.lake.rows("SELECT * FROM gold.countries") == [["NO", "Norway"]]
    shutil.rmtree(shop.path.parent.parent / "seeds")
    assert "the seed countries is passed over" in shop.run_import()


@pytest.mark.parametrize(("total", "status"), [("12", 0), ("13", 1)])
def test_unit_tests_become_ours_and_ignore_the_rules(shop, total, status):
    orders = [{"order-status": "paid", "id": None, "customer_id": 1, "total": 12}]
    test = {
        "name": "keeps_the_total",
        "resource_type": "unit_test",
        "depends_on": {"nodes": ["model.shop.stg_orders"]},
        "given": [{"input": "source('bronze', 'orders')", "rows": orders, "format": "dict"}],
        "expect": {"rows": [{"status": "paid", "total": total}], "format": "csv"},
    }
    shop.manifest["unit_tests"] = {"a": test, "b": test | {"name": "mocked", "overrides": {"vars": {"day": 1}}}}
    assert "mocked is passed over: it overrides day" in shop.run_import()
    assert "keeps_the_total" in run_program("test", "--unit", cwd=shop.project, status=status).stdout


def test_settings_of_the_adapter_for_fabric_are_kept(shop):
    shop.manifest["metadata"]["adapter_type"] = "fabricspark"
    shop.manifest["nodes"] = {"model.shop.sales": shop.node("sales")}
    shop.node("sales")["compiled_code"] = "select id, total from shop.bronze.orders"
    shop.node("sales")["config"] |= {
        "materialized": "materialized_lake_view",
        "partitioned_by": ["total"],
        "tblproperties": {"delta.enableChangeDataFeed": True},
        "mlv_constraints": [{"name": "large", "expression": "total > 5", "on_mismatch": "DROP"}],
    }
    assert shop.run_import() == ""
    shop.load(CASES[0])
    shop.build()
    assert shop.lake.rows("SELECT id FROM gold.sales_by_country ORDER BY 1") == [[1], [2]]
    metadata = shop.lake.delta_table("gold.sales_by_country").metadata()
    assert metadata.partition_columns == ["total"] and metadata.configuration["delta.enableChangeDataFeed"] == "true"


@pytest.mark.parametrize(
    ("key", "text", "reason"),
    [
        ("compiled_code", 'select 1 where 1 > (select max(id) from "shop"."gold"."order_log")', "new rows only"),
        ("raw_code", "select 1 {% if is_incremental() %} where day > current_date - 3 {% endif %}", "new rows only"),
        ("compiled_code", 'select * from (select * from "shop"."gold"."stg_orders" where false limit 0)', "--empty"),
        ("compiled_code", "", "it is not compiled"),
        ("language", "python", "written in Python"),
    ],
)
def test_model_whose_sql_may_not_give_all_its_rows_is_passed_over(shop, key, text, reason):
    shop.node("order_log")[key] = text
    assert reason in shop.run_import()
    assert shop.view("order_log") is None


@pytest.mark.parametrize(("invocation", "is_imported"), [("this", True), ("earlier", False)])
def test_results_of_the_same_run_can_vouch_for_an_incremental_model(shop, invocation, is_imported):
    shop.manifest["metadata"]["invocation_id"] = "this"
    shop.node("order_log")["raw_code"] = "select 1 {% if is_incremental() %} where false {% endif %}"
    results = {"metadata": {"invocation_id": invocation}, "args": {"full_refresh": True}}
    shop.path.with_name("run_results.json").write_text(json.dumps(results))
    shop.run_import()
    assert (shop.view("order_log") is not None) == is_imported


def test_model_with_a_string_that_cannot_be_read_is_an_error(shop):
    shop.node("sales")["compiled_code"] = r"select E'\'' as a"
    assert "the model sales is left out: a string that starts with E'" in shop.run_import(status=1)
    assert shop.view("sales_by_country") is None and shop.view("stg_orders")


def test_manifest_that_cannot_be_used_is_refused(shop):
    shop.manifest["sources"]["source.shop.bronze.orders"] |= {"database": "raw", "identifier": "customers"}
    assert "in the databases `shop` and `raw`" in shop.run_import(status=1)
    for node in shop.manifest["nodes"].values():
        node.pop("compiled_code", None)
    assert "has no compiled model\n  hint: Run `dbt compile" in shop.run_import(status=1)
    shop.manifest = {"name": "something else"}
    assert "is not a manifest of dbt" in shop.run_import(status=1)
    assert "Run `dbt compile" in run_program("import", HERE, "--into", shop.project, status=1).stderr
    assert not shop.project.exists()


DESCRIPTION = 'Say "{{ no }}": {% a \\ # b\n\u2028\x7f Zoë 🙂'


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "views").mkdir()
    (tmp_path / "mlv.toml").write_text("")
    comment = DESCRIPTION.replace("\\", "\\\\")
    (tmp_path / "views/all.sql").write_text(f"""
        CREATE VIEW plain AS SELECT 1 AS no, array(1.5) AS `a-b`;
        CREATE MATERIALIZED LAKE VIEW gold.`all sales` (no COMMENT 'null') COMMENT '{comment}'
        TBLPROPERTIES ('mlv.tags' = 'a, b', 'mlv.owner' = 'Finance: north') AS SELECT * FROM plain""")
    run_program("export", "sources.yml", cwd=tmp_path)
    return tmp_path / "sources.yml"


def test_sources_describe_the_materialized_views(sources):
    assert sources.read_text().split("\n")[1:] == [
        "version: 2",
        "sources:",
        '  - name: "gold"',
        "    tables:",
        '      - name: "all sales"',
        "        quoting: {schema: true, identifier: true}",
        r'''        description: "Say \"{{ '{' }}{ no }}\": {{ '{' }}% a \\ # b\n\u2028\u007F Zoë 🙂"''',
        "        config:",
        '          tags: ["a", "b"]',
        '          meta: {owner: "Finance: north"}',
        "        columns:",
        '          - name: "no"',
        '            data_type: "int"',
        '            description: "null"',
        '          - name: "a-b"',
        '            data_type: "array<decimal(2,1)>"',
        "            quote: true",
        "",
    ]


@pytest.mark.skipif("DBT" not in os.environ, reason="needs real dbt, which $DBT names")
def test_real_dbt_reads_the_sources_as_they_were_meant(sources, tmp_path):
    folder = tmp_path / "dbt"
    (folder / "models").mkdir(parents=True)
    shutil.copy(sources, folder / "models")
    for name in ["dbt_project.yml", "profiles.yml"]:
        shutil.copy(HERE / name, folder)
    command = [os.environ["DBT"], "parse", "--profiles-dir", "."]
    subprocess.run(command, cwd=folder, env=os.environ | {"DO_NOT_TRACK": "1"}, check=True)
    (source,) = json.loads((folder / "target/manifest.json").read_text())["sources"].values()
    assert (source["relation_name"], source["description"]) == ('"shop"."gold"."all sales"', DESCRIPTION)
    assert (source["tags"], source["meta"]) == (["a", "b"], {"owner": "Finance: north"})
    assert [(column["name"], column["description"]) for column in source["columns"].values()] == [
        ("no", "null"),
        ("a-b", ""),
    ]
