"""The pipeline of examples/adventureworks: four runs, after each of which delta-rs must read what mlv does."""

import shutil
import subprocess
from collections import Counter
from datetime import date, datetime
from decimal import Decimal

import pytest
from program import PROGRAM, ROOT, TIMEOUT_SECONDS, environment, run_program

EXAMPLE = ROOT / "examples/adventureworks"
SOURCES = ["address", "countryregion", "creditcard", "person", "personcreditcard", "salesorderheader", "stateprovince"]
ADDRESSES = "adventureworks_silver.addresses"
CARDS = "adventureworks_silver.creditcards"
ORDERS = "adventureworks_gold.orderheaders"
VIEWS = [ADDRESSES, CARDS, ORDERS]
TABLES = [*(f"adventureworks_bronze.{name}" for name in SOURCES), *VIEWS, "dbo.sys_dq_metrics", "dbo.sys_runs"]


def as_mlv_prints(value):
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%d %H:%M:%S.%f").rstrip("0").removesuffix(".")
    return str(value) if isinstance(value, date | Decimal) else value


# A version of a table never changes, so it is compared once.
COMPARED = set()


def assert_delta_rs_agrees(mlv):
    for table in TABLES:
        state = mlv.delta_table(table)
        if (key := (state.metadata().id, state.version())) in COMPARED:
            continue
        COMPARED.add(key)
        ours = mlv.json("sql", f"SELECT * FROM {table}")
        theirs = mlv.read_with_delta_rs(table)
        assert theirs.column_names == [column["name"] for column in ours["columns"]], table
        their_rows = Counter(zip(*(map(as_mlv_prints, column.to_pylist()) for column in theirs.columns), strict=True))
        our_rows = Counter(map(tuple, ours["rows"]))
        assert (list(their_rows - our_rows)[:3], list(our_rows - their_rows)[:3]) == ([], []), table


def run_files(mlv, *names):
    for name in names:
        mlv.run("sql", "-f", EXAMPLE / f"{name}.sql")


def counts(mlv):
    return [mlv.rows(f"SELECT count(*) FROM {view}")[0][0] for view in VIEWS]


def versions(mlv):
    return [mlv.delta_table(view).version() for view in VIEWS]


def orders_without_a_card(mlv):
    return mlv.read_with_delta_rs(ORDERS)["CardNumber"].null_count


def ledger(mlv, columns, run_id=None):
    condition = f"RunId = '{run_id}'" if run_id else "true"
    return mlv.rows(f"SELECT MLVName, {columns} FROM dbo.sys_dq_metrics WHERE {condition} ORDER BY MLVName")


def refresh(mlv, status=0):
    run = mlv.json("refresh", status=status)
    views = {view["name"]: view for view in run["views"]}
    assert sorted(views) == sorted(VIEWS)
    return run, *(views[name] for name in VIEWS)


def check_first_load(mlv, data):
    for name in SOURCES:
        mlv.run("load", data / f"{name}.csv", "--into", f"adventureworks_bronze.{name}")
    run_files(mlv, "views/addresses", "views/creditcards", "views/orderheaders")

    assert counts(mlv) == [19_614, 19_118, 31_465]
    assert ledger(mlv, "Status, TotalRowsProcessed, TotalRowsDropped") == [
        ["addresses", "Completed", 19_614, 0],
        ["creditcards", "Completed", 19_118, 0],
        ["orderheaders", "Completed", 31_465, 0],
    ]
    assert mlv.read_with_delta_rs(ORDERS).num_columns == 28
    assert orders_without_a_card(mlv) == 1_131
    totals = mlv.rows(
        f"SELECT CAST(sum(SubTotal) AS DECIMAL(20, 4)), CAST(sum(TotalDue) AS DECIMAL(20, 4)) FROM {ORDERS}"
    )
    assert totals == [["109846381.4039", "123216786.1159"]]


def check_nothing_changed(mlv):
    before = versions(mlv)
    run, *views = refresh(mlv)

    assert run["status"] == "Completed"
    assert [(view["policy"], view["rows_processed"]) for view in views] == [("NoRefresh", 0)] * 3
    assert versions(mlv) == before


def check_broken_country(mlv):
    before = versions(mlv)
    run_files(mlv, "changes/break_country")
    run, addresses, cards, orders = refresh(mlv, status=1)

    assert run["status"] == addresses["status"] == "Failed"
    assert (addresses["policy"], addresses["rows_processed"]) == ("IncrementalRefresh", 1_851)
    assert addresses["violations"] == {"countryregion_chk": 1_851}
    assert addresses["error"]["code"] == "MLV_CONSTRAINT_VIOLATION"
    assert (cards["status"], cards["policy"]) == ("Completed", "NoRefresh")
    assert (orders["status"], orders["policy"]) == ("Skipped", None)
    assert versions(mlv) == before
    assert mlv.rows(f"SELECT count(*) FROM {ADDRESSES} WHERE CountryRegion = 'France'") == [[1_851]]
    assert ledger(mlv, "Status, TotalViolations", run["run_id"]) == [
        ["addresses", "Failed", 1_851],
        ["creditcards", "Completed", 0],
        ["orderheaders", "Skipped", 0],
    ]


def check_dropped_cards(mlv, compares_rows=True):
    run_files(mlv, "changes/restore_country", "changes/lose_expiry_months")
    run, addresses, cards, orders = refresh(mlv)

    assert run["status"] == "Completed"
    # The addresses are again those that the view last read.
    assert addresses["policy"] == ("NoRefresh" if compares_rows else "IncrementalRefresh")
    assert [view["policy"] for view in (cards, orders)] == ["IncrementalRefresh"] * 2
    assert [view["rows_processed"] for view in (addresses, cards, orders)] == [0, 1_613, 2_578]
    assert (cards["rows_dropped"], cards["violations"]) == (1_613, {"expmonth_chk": 1_613})
    assert orders["rows_dropped"] == 0
    assert counts(mlv) == [19_614, 17_505, 31_465]
    assert orders_without_a_card(mlv) == 1_131 + 2_578


def check_four_runs(mlv, shared):
    check_first_load(mlv, shared / "data/adventureworks")
    assert_delta_rs_agrees(mlv)
    check_nothing_changed(mlv)
    assert_delta_rs_agrees(mlv)
    check_broken_country(mlv)
    assert_delta_rs_agrees(mlv)
    check_dropped_cards(mlv)
    assert_delta_rs_agrees(mlv)
    mlv.run("verify")


def test_four_runs_on_the_real_data(mlv, shared):
    check_four_runs(mlv, shared)


def test_four_runs_in_a_cloud(remote, shared, long):
    if not long:
        pytest.skip("takes a minute; needs --long")
    check_four_runs(remote, shared)


def run_demo(mlv, *arguments):
    return subprocess.run(
        [EXAMPLE / "run.sh", "--lake", mlv.lake, *arguments],
        env=environment(MLV=PROGRAM),
        capture_output=True,
        encoding="utf-8",
        timeout=TIMEOUT_SECONDS,
    )


def test_demo_generates_its_data_and_can_run_twice(mlv):
    for _ in range(2):
        demo = run_demo(mlv)
        assert demo.returncode == 0, demo.stderr
        assert "MLV_CONSTRAINT_VIOLATION" in demo.stderr
        # One card in twelve expires in January.
        assert counts(mlv) == [20_000, 16_500, 30_000]
    assert_delta_rs_agrees(mlv)


def test_demo_takes_the_real_data(mlv, shared):
    demo = run_demo(mlv, "--data", shared / "data/adventureworks")
    assert demo.returncode == 0, demo.stderr
    assert counts(mlv) == [19_614, 17_505, 31_465]


def test_demo_names_a_missing_file_before_it_writes(mlv, tmp_path):
    demo = run_demo(mlv, "--data", tmp_path)
    assert demo.returncode == 1
    assert "address.csv" in demo.stderr
    assert not mlv.lake.exists()


@pytest.fixture
def clone(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "clone", ignore=shutil.ignore_patterns("lake", "lakes"))


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("view", "old", "new"),
    [
        ("addresses", "LEFT JOIN adventureworks_bronze.countryregion", "JOIN adventureworks_bronze.countryregion"),
        ("creditcards", "ExpYear IS NOT NULL", "true"),
        ("orderheaders", "ship.AddressID = o.ShipToAddressID", "ship.AddressID = o.BillToAddressID"),
        ("orderheaders", "LEFT JOIN adventureworks_silver.creditcards", "JOIN adventureworks_silver.creditcards"),
    ],
)
def test_unit_tests_catch_a_slip_in_a_view(clone, view, old, new):
    assert "7 passed" in run_program("test", "--unit", cwd=clone).stderr
    edit(clone / f"views/{view}.sql", old, new)
    assert f"FAIL  tests/{view}.sql" in run_program("test", "--unit", cwd=clone, status=1).stdout


def test_a_change_is_tried_in_dev_over_the_data_of_prod(clone):
    demo = ["./run.sh", "--lake", "lakes/prod"]
    subprocess.run(demo, cwd=clone, env=environment(MLV=PROGRAM), check=True, timeout=TIMEOUT_SECONDS)
    edit(clone / "views/orderheaders.sql", "  o.Freight,", "  o.Freight * 2 AS Freight,")
    run_program("apply", "--target", "dev", cwd=clone)

    result = run_program("test", "--target", "dev", cwd=clone, status=1)
    assert "10 passed, 1 failed" in result.stderr
    assert "the query returned 30,000 rows" in result.stdout
    assert "11 passed" in run_program("test", cwd=clone).stderr
