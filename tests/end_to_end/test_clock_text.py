"""Views over text that reads the clock when it is cast. A day passes by dating the view's record back."""

import json
import time

import pytest
from program import Mlv

DAY_MICROS = 86_400_000_000


@pytest.fixture
def at_noon() -> str:
    """Sets a zone in which the date will not turn during a test."""
    return f"SET spark.sql.session.timeZone = {12 - time.gmtime().tm_hour:+03}:00;"


def let_a_day_pass(mlv: Mlv) -> None:
    file = max((mlv.folder("dbo.v") / "_mlv").glob("*.json"))
    record = json.loads(file.read_text())
    file.write_text(json.dumps(record | {key: record[key] - DAY_MICROS for key in {"clock", "validUntil"} & {*record}}))


def policy_after(mlv: Mlv, statement: str = "") -> str:
    mlv.sql(statement)
    return str(mlv.refresh()["dbo.v"]["policy"])


@pytest.mark.parametrize("constant", ["DATE 'yesterday'", "to_date(lower('TODAY'))", "CAST('12:30' AS TIMESTAMP)"])
def test_constant_that_names_a_day_is_rebuilt_daily(mlv: Mlv, at_noon: str, constant: str) -> None:
    mlv.sql(f"{at_noon} CREATE MATERIALIZED LAKE VIEW v AS SELECT {constant} AS day")
    assert policy_after(mlv) == "NoRefresh"
    let_a_day_pass(mlv)
    assert policy_after(mlv) == "FullRefresh"


@pytest.mark.parametrize(("constant", "policy"), [("'now'", "FullRefresh"), ("'epoch'", "NoRefresh")])
def test_now_is_always_stale_and_the_epoch_never(mlv: Mlv, constant: str, policy: str) -> None:
    mlv.sql(f"CREATE MATERIALIZED LAKE VIEW v AS SELECT CAST({constant} AS TIMESTAMP) AS at")
    assert policy_after(mlv) == policy


@pytest.mark.parametrize("cast", ["to_timestamp(text)", "CAST(array(text) AS ARRAY<TIMESTAMP>)[0]"])
def test_cast_of_a_column_depends_on_the_date_only_once_it_has_met_a_bare_time(
    mlv: Mlv, at_noon: str, cast: str
) -> None:
    mlv.sql(f"""{at_noon} CREATE TABLE t AS SELECT '2024-05-17 08:00' AS text;
        CREATE MATERIALIZED LAKE VIEW v AS SELECT {cast} AS at FROM t""")
    let_a_day_pass(mlv)
    assert policy_after(mlv) == "NoRefresh"
    for text in ["12:30", "2024-05-18"]:
        mlv.sql(f"INSERT INTO t VALUES ('{text}')")
        assert mlv.refresh("--incremental")["dbo.v"]["policy"] == "IncrementalRefresh"
    mlv.run("verify")
    let_a_day_pass(mlv)
    # The query takes the date from the recorded clock, under which the stored row is now a day late.
    assert mlv.run("verify", status=None).returncode != 0
    assert policy_after(mlv) == "FullRefresh"
    assert mlv.rows(f"{at_noon} SELECT count(*) FROM v WHERE at = TIMESTAMP '12:30'") == [[1]]
    mlv.sql("DELETE FROM t WHERE text = '12:30'")
    mlv.refresh("--full")
    let_a_day_pass(mlv)
    assert policy_after(mlv) == "NoRefresh"
