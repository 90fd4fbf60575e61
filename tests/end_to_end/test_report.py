"""`mlv report`, on real refreshes and on written ledgers."""

import csv
import json
import re
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser

import pytest
from ledgers import OLD_COLUMNS, entry, write_ledger
from program import Mlv

ORDERS = """
CREATE TABLE orders (id INT, amount INT);
INSERT INTO orders VALUES (1, 10), (2, -1), (3, 5000);
CREATE MATERIALIZED LAKE VIEW checked (
  CONSTRAINT positive CHECK (amount > 0) ON MISMATCH DROP,
  CONSTRAINT has_id CHECK (id IS NOT NULL) ON MISMATCH FAIL
) AS SELECT * FROM orders;
"""
MAY = ["--since", "2020-05-01", "--until", "2020-05-31"]


class Page(HTMLParser):
    """A saved report before its script has run. web/tests/report.spec.ts opens one in a browser."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.contents = [], set(), []
        self.feed(path.read_text(encoding="utf-8"))
        self.style, _, self.text, _ = self.contents
        self.saved = json.loads(self.text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        if data.strip():
            self.contents.append(data)


def column(items, key):
    return [item[key] for item in items]


def by_name(items):
    return {item["name"]: item for item in items}


def test_trends_are_the_same_under_full_and_incremental_refresh(tmp_path):
    for mode in ["--full", "--incremental"]:
        mlv = Mlv(tmp_path / mode.strip("-"))
        mlv.sql(ORDERS)
        for change in ["INSERT INTO orders VALUES (4, -2), (5, -3), (6, 1)", "DELETE FROM orders WHERE id = 2", ""]:
            mlv.sql(change)
            mlv.refresh(mode)
        report = mlv.json("report")
        assert report["grain"] == "run"
        assert column(report["trend"], "rows_dropped") == [1, 3, 2, 2]
        assert column(report["trend"], "rows") == [2, 3, 3, 3]
        rules = by_name(report["views"][0]["rules"])
        assert column(rules["positive"]["trend"], "violations") == [1, 3, 2, 2]
        assert (rules["has_id"]["action"], rules["has_id"]["violations"]) == ("FAIL", 0)


def test_a_failed_run_shows_its_violations_until_it_is_resolved(mlv):
    mlv.sql(ORDERS + "CREATE MATERIALIZED LAKE VIEW below AS SELECT id FROM checked")
    mlv.sql("INSERT INTO orders VALUES (NULL, 1), (NULL, 2), (7, -1)")
    mlv.refresh(status=1)
    mlv.refresh(status=1)
    report = mlv.json("report")
    expected = {"runs": 4, "success_rate": 0.5, "views_failing": 1, "views_skipped": 1, "rows_dropped": 1}
    assert report["summary"].items() >= (expected | {"fail_violations": 2}).items()
    (failure,) = report["failures"]
    assert (failure["count"], failure["resolved"], failure["violations"]) == (2, False, {"has_id": 2})
    text = mlv.run("report").stdout
    assert "the last 30 days" in text
    assert re.search(r"dbo.checked +has_id +FAIL +2 +2 ", text)
    assert failure["message"] in text

    mlv.sql("DELETE FROM orders WHERE id IS NULL")
    mlv.refresh()
    report = mlv.json("report")
    assert report["summary"].items() >= {"views_failing": 0, "fail_violations": 0, "rows_dropped": 2}.items()
    assert column(report["trend"], "fail_violations") == [0, 0, 2, 2, 0]
    assert report["failures"][0]["resolved"]


def test_selectors_and_dropped_views(mlv):
    views = {"silver.a": 1, "silver.b": 20, "gold.c": 300}
    write_ledger(mlv, [entry(view, "2020-05-02", dropped=dropped) for view, dropped in views.items()])
    assert column(mlv.json("report", "silver.*", *MAY)["views"], "name") == ["silver.b", "silver.a"]
    assert mlv.json("report", "silver.a", "gold.c", *MAY)["summary"]["rows_dropped"] == 301
    assert "MLV_SELECTED_NOT_FOUND" in mlv.run("report", "tag:none", status=1).stderr
    mlv.sql("DROP MATERIALIZED LAKE VIEW gold.c")
    report = mlv.json("report", *MAY)
    assert not by_name(report["views"])["gold.c"]["exists"]
    assert (report["summary"]["views"], report["summary"]["rows_dropped"]) == (2, 21)


def test_periods(mlv):
    ago = [
        (datetime.now(UTC) - timedelta(hours=hours)).strftime("%Y-%m-%d %H:%M") for hours in [31 * 24, 8 * 24, 13, 1]
    ]
    times = ["2020-04-30 23:59:59", "2020-05-01 00:00", "2020-05-31 23:59:59", "2020-06-01 00:00", *ago]
    write_ledger(mlv, [entry("dbo.v", time, dropped=index) for index, time in enumerate(times)])
    for arguments, expected in [
        (MAY, [1, 2]),
        (["--until", "2020-05-31"], [2]),
        (["--since", "2020-05-01T01:00:00+02:00", "--until", "2020-05-31 12:00"], [0, 1]),
        ([], [5, 6, 7]),
        (["--since", "12h"], [7]),
        (["--since", "2w", "--until", "7d"], [5]),
        (["--since", "999999999999d"], list(range(8))),
    ]:
        assert column(mlv.json("report", *arguments)["trend"], "rows_dropped") == expected, arguments


@pytest.mark.parametrize("date", ["yesterday", "7", "2026", "3m", "2026-02-30", "01/05/2026", "2026-05-01 noon", ""])
def test_a_bad_date_says_what_is_accepted(mlv, date):
    assert "7d" in mlv.run("report", "--since", date, status=2).stderr


def test_a_period_cannot_end_before_it_starts(mlv):
    assert "before its end" in mlv.run("report", "--since", "1d", "--until", "2d", status=2).stderr


def test_nothing_to_report(mlv, tmp_path):
    mlv.sql("CREATE TABLE t (id INT)")
    result = mlv.run("report", "--html", tmp_path / "report.html")
    assert (result.stdout, "no refresh is recorded for the last 30 days" in result.stderr) == ("", True)
    assert "no refresh is recorded" in Page(tmp_path / "report.html").text
    report = mlv.json("report")
    assert (report["views"], report["summary"]["success_rate"]) == ([], None)
    assert "cannot write" in mlv.run("report", "--html", tmp_path / "missing/report.html", status=1).stderr


def test_days_keep_totals_between_refreshes_and_show_a_mended_failure(mlv):
    entries = [entry("dbo.often", f"2020-05-01 {n // 60:02}:{n % 60:02}", dropped=n, warned=2) for n in range(70)]
    entries += [entry("dbo.rare", "2020-04-20", dropped=1000), entry("dbo.rare", "2020-05-03", dropped=2000)]
    entries += [entry("dbo.often", f"2020-05-04 0{hour}:00", stopped=stopped) for hour, stopped in enumerate([9, 9, 0])]
    write_ledger(mlv, entries)
    report = mlv.json("report", *MAY)
    assert report["grain"] == "day"
    assert column(report["trend"], "runs") == [70, 0, 1, 3]
    assert column(report["trend"], "rows_dropped") == [1069, 1069, 2069, 2000]
    assert column(report["trend"], "warn_violations") == [2, 2, 2, 0]
    assert column(report["trend"], "fail_violations") == [0, 0, 0, 9]
    assert mlv.json("report", "--until", "2020-05-01", "--since", "2020-05-01")["grain"] == "minute"

    rows = csv.DictReader(mlv.run("report", "--format", "csv", *MAY).stdout.splitlines())
    assert {
        (row["view"], row["rule"]): (row["action"], row["violations"], row["change"], row["rule_failures"])
        for row in rows
    } == {
        ("dbo.rare", "complete"): ("DROP", "2000", "1000", "0"),
        ("dbo.rare", "plausible"): ("WARN", "0", "0", "0"),
        ("dbo.rare", "keyed"): ("FAIL", "0", "0", "0"),
        ("dbo.often", "complete"): ("DROP", "0", "-69", "0"),
        ("dbo.often", "plausible"): ("WARN", "0", "-2", "0"),
        ("dbo.often", "keyed"): ("FAIL", "0", "0", "2"),
    }


def test_many_refreshes_in_a_row_with_one_outcome_are_each_counted(mlv):
    start = datetime(2020, 5, 1, 22)
    # Hour by hour, so that the first failures run past midnight. A digit is the rows that stopped a refresh.
    outcomes = "." + "3333" + "....." + "1171" + "." * 50 + "222"
    entries = [
        entry("dbo.v", start + timedelta(hours=hour), dropped=hour, stopped=0 if outcome == "." else int(outcome))
        for hour, outcome in enumerate(outcomes)
    ]
    write_ledger(mlv, entries)
    report = mlv.json("report", *MAY)

    (view,) = report["views"]
    assert (view["refreshes"], view["failures"], view["rules"][2]["failures"]) == (67, 11, 11)
    assert [
        (step["runs"], step["failures"], step["fail_violations"], step["rows_dropped"]) for step in report["trend"]
    ] == [(2, 1, 3, 1), (24, 7, 7, 25), (24, 0, 0, 49), (17, 3, 2, 66)]
    assert [(failure["first_time"], failure["count"], failure["resolved"]) for failure in report["failures"]] == [
        ("2020-05-04 14:00:00", 3, False),
        ("2020-05-02 08:00:00", 4, True),
        ("2020-05-01 23:00:00", 4, True),
    ]


def test_rows_without_totals_are_unknown_and_not_zero(mlv, tmp_path):
    write_ledger(mlv, [entry("dbo.v", "2020-05-01"), entry("dbo.v", "2020-05-02", stopped=3)], OLD_COLUMNS)
    report = mlv.json("report", *MAY)
    assert report["summary"]["rows_dropped"] is None
    assert report["failures"][0]["violations"] == {"keyed": 3}
    assert "not known" in mlv.run("report", *MAY, "--html", tmp_path / "report.html").stdout
    assert "no totals" in Page(tmp_path / "report.html").text


def test_the_page_is_self_contained_and_markup_in_the_ledger_stays_text(tmp_path):
    mlv = Mlv(tmp_path / "<i>lake")
    rule, message = "<img src=x>", "</td><script>\"a\" &amp; 'b'</script> {}"
    failed = entry("dbo.v", "2020-05-02", dropped=1234, stopped=1, message=message)
    for name in ["ViolationsPerConstraint", "ActionPerConstraint"]:
        failed[name] = failed[name].replace("keyed", rule)
    write_ledger(mlv, [entry("dbo.v", "2020-05-01"), failed])
    mlv.run("report", *MAY, "--html", tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    report = page.saved["report"]
    assert (report["failures"][0]["message"], report["failures"][0]["violations"]) == (message, {rule: 1})
    assert (report["summary"]["rows_dropped"], page.saved["rules"][0]["name"]) == (1234, rule)
    assert "<i>lake" in report["lake"]
    assert "2020-05-01 to 2020-05-31" in page.saved["scope"]
    assert page.tags.count("script") == 2
    assert not set(page.tags) & {"img", "link", "iframe", "i"}
    assert not page.attributes & {"src", "href", "style"}
    assert not re.search(r"url\((?!data:)|@import", page.style)


def test_the_page_stays_small_for_a_large_lake(mlv, tmp_path, long):
    runs = 100 if long else 10
    entries = []
    for run in range(runs):
        start = datetime(2020, 5, 1) + timedelta(hours=7 * run)
        for view in range(1000):
            stopped = (view + run) % 97 == 0
            entries.append(entry(f"dbo.v{view}", start, dropped=view * (run + 1) % 1009, stopped=int(stopped)))
    write_ledger(mlv, entries)
    assert f"{runs}, 0% successful" in mlv.run("report", *MAY, "--html", tmp_path / "report.html").stdout
    assert set(re.findall(r"dbo\.v\d+", (tmp_path / "report.html").read_text())) == {f"dbo.v{n}" for n in range(1000)}
    assert len(Page(tmp_path / "report.html").text) < 1_200_000
