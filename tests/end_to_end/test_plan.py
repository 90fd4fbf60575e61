"""mlv.toml, variables, and what `mlv plan` says."""

import shutil

import pytest
from projects import COUNTS, LARGE, SETTINGS, SILVER, TOTALS, Project, stored_files


def places(plan):
    return [(error["file"], error["line"], error["code"]) for error in plan["errors"]]


def test_a_new_lake_gets_everything_in_dependency_order_and_plan_does_not_create_it(project):
    shutil.rmtree(project.prod.lake)
    names = list(project.changes())
    assert sorted(names) == ["bronze.orders", "gold.counts", "gold.totals", "silver.large", "silver.orders"]
    assert names.index("silver.orders") < names.index("silver.large") < names.index("gold.totals")
    assert not project.prod.lake.exists()


def test_it_reads_no_rows_and_writes_nothing(project):
    for file in project.prod.lake.glob("Tables/[bsg]*/*/*.parquet"):
        file.write_text("damaged")
    before = stored_files(project.prod)
    project.declare(silver=SILVER + " WHERE id > 1")
    assert project.changes() == {"silver.orders": "alter", "gold.totals": "rebuild"}
    assert stored_files(project.prod) == before


def test_the_exit_status_can_tell_of_changes(project):
    project.run("plan", "--exit-code")
    project.declare(counts=COUNTS + " WHERE id > 1")
    project.run("plan")
    assert "gold.counts" in project.run("plan", "--exit-code", status=3).stdout
    project.declare(counts="CREATE nonsense")
    project.run("plan", "--exit-code", status=1)


def test_column_changes_are_shown_down_the_graph(project):
    project.declare(silver=SILVER.replace("id, customer, amount", "customer, amount * 1.5 AS amount, 'x' AS note"))
    columns = {change["name"]: change["columns"] for change in project.json("plan")["changes"]}
    of_orders = [
        {"name": "amount", "before": "INT", "after": "DECIMAL(13,1)"},
        {"name": "note", "before": None, "after": "STRING"},
        {"name": "id", "before": "INT", "after": None},
    ]
    assert columns == {
        "silver.orders": of_orders,
        "silver.large": of_orders,
        "gold.totals": [{"name": "total", "before": "BIGINT", "after": "DECIMAL(23,1)"}],
    }


def test_a_new_column_of_a_table_reaches_the_views_that_select_all(project):
    project.declare(copy="CREATE MATERIALIZED LAKE VIEW silver.copy AS SELECT * FROM bronze.orders")
    project.run("apply")
    project.prod.sql("ALTER TABLE bronze.orders ADD COLUMN note STRING")
    assert project.changes() == {"silver.copy": "rebuild"}
    project.run("apply")
    assert project.changes() == {}


def test_all_errors_come_at_once_and_one_slip_is_one_error(project):
    project.declare(
        a="CREATE VIEW gold.a AS\nSELECT nope FROM bronze.orders;\nCREATE VIEW gold.b AS SELECT * FROM nowhere",
        b="\n\nCREATE MATERIALIZED LAKE VIEW gold.c AS SELEKT 1;\nCREATE VIEW gold.d AS SELECT * FROM gold.c",
        c="DROP TABLE bronze.orders;\n" + COUNTS,
        d="CREATE VIEW gold.e AS SELECT '${unset}' AS x",
        e="CREATE VIEW gold.f AS SELECT * FROM gold.g;\nCREATE VIEW gold.g AS SELECT * FROM gold.f",
    )
    assert [(file, line) for file, line, _ in places(project.json("plan", status=1))] == [
        ("views/a.sql", 2),
        ("views/a.sql", 3),
        ("views/b.sql", 3),
        ("views/c.sql", 1),
        ("views/counts.sql", 1),
        ("views/d.sql", 1),
        ("views/e.sql", 2),
    ]
    before = stored_files(project.prod)
    assert "views/a.sql, line 2" in project.run("apply", status=1).stderr
    assert stored_files(project.prod) == before


def test_dependants_that_would_break_are_named_also_outside_the_project(project):
    project.prod.sql("CREATE MATERIALIZED LAKE VIEW gold.by_hand AS SELECT customer FROM silver.orders")
    project.declare(silver=SILVER.replace("id, customer,", "id,"))
    plan = project.json("plan", status=1)
    broken = {change["name"] for change in plan["changes"] if change["action"] == "break"}
    assert broken == {"gold.totals", "gold.by_hand"}
    assert [file for file, _, _ in places(plan)] == ["views/totals.sql", None]


def test_a_cycle_through_a_view_outside_the_project_is_an_error(project):
    project.prod.sql("CREATE MATERIALIZED LAKE VIEW gold.by_hand AS SELECT n FROM gold.counts")
    project.declare(counts="CREATE MATERIALIZED LAKE VIEW gold.counts AS SELECT n FROM gold.by_hand")
    assert "depend on itself" in project.run("apply", status=1).stderr


def test_if_not_exists_is_ignored(project):
    project.declare(counts=COUNTS.replace("VIEW", "VIEW IF NOT EXISTS") + " WHERE id > 3")
    project.run("apply")
    assert project.prod.rows("SELECT * FROM gold.counts") == [[1]]


def test_variables_come_from_the_option_the_target_the_project_and_the_environment(project):
    project.write("mlv.toml", SETTINGS + "[variables]\na = 1\nb = 1\nc = 1\n[targets.prod.variables]\na = 2\nb = 2")
    project.declare(v="CREATE VIEW v AS SELECT ${a} AS a, ${b} AS b, ${c} AS c, '${d}' AS d, '$${e}' AS e -- ${f}")
    project.run("apply", "--var", "a=3", env={"c": 4, "d": "it's \\"})
    assert project.prod.rows("SELECT * FROM v") == [[3, 2, 1, "it's \\", "${e}"]]


def test_markdown_keeps_names_as_text(project):
    project.declare(totals=None, large=LARGE.replace("*", "*, 1 AS `a|<b> @c`"))
    text = project.run("plan", "--markdown").stdout
    assert text.startswith("### Plan for prod: 1 to alter, 1 to remove, 2 unchanged\n")
    rows = [line for line in text.splitlines() if line.startswith("| ")]
    assert [row.replace("\\|", "").count("|") for row in rows] == [6, 6, 6]
    assert "<b>" not in text and "@" not in text
    project.declare(totals=TOTALS.replace("customer,", "nope,"))
    assert "views/totals.sql, line 2" in project.run("plan", "--markdown", status=1).stdout


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[targets.test]\nlak = 'x'", "line 10: there is no key `lak`"),
        ("[targets.test]\nlake = 'x'\nreads_from = 'nope'", "there is no target `nope`"),
        ("[schedules.s]\nwhen = 'sometimes'", "line 9"),
        ("[schedules.s]\nwhen = 'EVERY 1 HOUR'\nselect = 'gold.nope'", "schedule `s`"),
        ("[areas]\nsales = ['gold.nope']", "area `sales`"),
        ("[variables", "line 9"),
    ],
)
def test_faults_in_the_settings_are_named(project, settings, cause):
    project.write("mlv.toml", SETTINGS + settings)
    assert cause in project.run("plan", status=1).stderr


def test_targets_are_chosen_by_option_environment_and_default(project):
    assert project.json("plan")["target"] == "prod"
    assert project.json("plan", env={"MLV_TARGET": "dev"})["target"] == "dev"
    assert project.json("plan", "--target", "prod", env={"MLV_TARGET": "dev"})["target"] == "prod"
    assert project.json("plan", "--lake", project.dev.lake)["target"] == "dev"
    assert "`dev`, `prod`" in project.run("plan", "--target", "nope", status=2).stderr


def test_init_overwrites_nothing(tmp_path):
    project = Project(tmp_path)
    assert "mlv init" in project.run("plan", status=1).stderr
    project.write(".gitignore", "*.log")
    project.write("tests/orders.sql", "mine")
    assert "tests/orders.sql already exists" in project.run("init", status=1).stderr
    assert not (tmp_path / "mlv.toml").exists()
    (tmp_path / "tests/orders.sql").unlink()
    project.run("init")
    assert (tmp_path / ".gitignore").read_text() == "*.log\n/lakes/\n"
