"""`mlv trace` and the statement TRACE."""

import json
import os
import random

import pytest
from random_provenance import Pipeline

SHOP = """
    CREATE TABLE orders AS SELECT * FROM VALUES (1, 1, 10, 1), (1, 1, 12, 2), (2, 2, 20, 1), (3, 3, -5, 1), (4, 9, 7, 1)
      AS t (id, person, total, revision);
    CREATE MATERIALIZED LAKE VIEW latest AS
      SELECT * FROM orders QUALIFY row_number() OVER (PARTITION BY id ORDER BY revision DESC) = 1;
    CREATE MATERIALIZED LAKE VIEW sales (CONSTRAINT positive CHECK (total > 0) ON MISMATCH DROP) AS
      SELECT o.id, total, email, country FROM latest o LEFT JOIN people p ON o.person = p.id;
    CREATE SCHEMA gold;
    CREATE MATERIALIZED LAKE VIEW gold.revenue AS SELECT country, sum(total) AS total FROM sales GROUP BY country;
"""


@pytest.fixture
def shop(mlv, tmp_path):
    (tmp_path / "people.csv").write_text("id,email,country\n1,ann@x.org,FR\n2,bob@x.org,FR\n3,cy@x.org,KE\n")
    mlv.run("load", tmp_path / "people.csv", "--into", "people")
    mlv.sql(SHOP)
    return mlv


def trace(mlv, name, condition, *options):
    """Each finding, with the first values of its sample as `firsts`."""
    findings = mlv.records("trace", name, "--where", condition, *options)
    for finding in findings:
        finding["firsts"] = [row[0] for row in json.loads(finding["sample"])["rows"]] if finding["sample"] else []
    return findings


def summary(findings, *kinds):
    return [(f["level"], f["object"], f["version"], f["firsts"]) for f in findings if f["kind"] in kinds]


def notes(findings, kind):
    return [finding["note"] for finding in findings if finding["kind"] == kind]


def test_rows_are_traced_at_the_versions_that_were_read_down_to_their_file(shop):
    shop.sql("UPDATE orders SET total = 0; UPDATE people SET country = 'DE'")
    findings = trace(shop, "gold.revenue", "country = 'FR' OR country IS NULL")
    assert summary(findings, "rows") == [
        (0, "gold.revenue", 0, [None, "FR"]),
        (1, "dbo.sales", 0, ["1", "2", "4"]),
        (2, "dbo.latest", 0, ["1", "2", "4"]),
        (2, "dbo.people", 0, ["1", "2"]),
        (3, "dbo.orders", 0, ["1", "2", "4"]),
    ]
    assert summary(findings, "no_match") == [(2, "dbo.sales", 0, ["9"])]
    assert notes(findings, "origin")[0].endswith("people.csv")
    assert "no match in dbo.people" in shop.run("trace", "sales", "--where", "id = 4").stdout


def test_a_large_group_gives_its_count_a_sample_and_all_rows_on_request(mlv):
    mlv.sql("""CREATE TABLE t AS SELECT id, map('a', id % 2) AS m FROM range(5000);
               CREATE MATERIALIZED LAKE VIEW v AS SELECT m['a'] AS odd, count(*) AS n, uuid() AS u FROM t GROUP BY 1""")
    source = trace(mlv, "v", "odd = 1", "--limit", "3")[1]
    assert (source["row_count"], source["firsts"]) == (2500, ["1", "3", "5"])
    assert len(mlv.rows("TRACE v WHERE odd = 1 ROWS OF t")) == 2500
    assert "reaches no rows" in mlv.run("trace", "v", "--where", "odd = 2", "--rows-of", "t", status=1).stderr
    assert "UNRESOLVED_COLUMN" in mlv.run("trace", "v", "--where", "even", status=1).stderr


def test_forward_names_what_stopped_each_row(shop):
    shop.sql("""CREATE MATERIALIZED LAKE VIEW large AS
                  SELECT o.id FROM latest o JOIN people p ON person = p.id WHERE total > 15;
                INSERT INTO orders VALUES (5, 1, 1, 1)""")
    findings = trace(shop, "orders", "true", "--forward")
    assert {(f["object"], f["note"], *f["firsts"]) for f in findings if f["kind"] == "stopped"} == {
        ("dbo.latest", "not read yet: it has not been refreshed since dbo.orders got them", "5"),
        ("dbo.latest", "stopped by the deduplication row_number() OVER (...) = 1", "1"),
        ("dbo.large", "stopped by the join with dbo.people on person = id, which found no match", "4"),
        ("dbo.large", "stopped by the filter total > 15", "1", "3"),
        ("dbo.sales", "stopped by the rule positive, CHECK (total > 0)", "3"),
    }
    assert summary(findings, "rows")[-1] == (3, "gold.revenue", 0, [None, "FR"])


def test_history_leads_from_each_run_to_the_commit_that_caused_it(shop):
    shop.sql("INSERT INTO orders VALUES (6, 3, 1, 1); INSERT INTO orders VALUES (2, 2, 25, 2)")
    run = shop.json("refresh")["run_id"]
    findings = trace(shop, "gold.revenue", "country = 'FR'", "--history")
    assert [entry[:3] for entry in summary(findings, "added")] == [
        (0, "gold.revenue", 1),
        (1, "dbo.sales", 1),
        (2, "dbo.latest", 1),
        (3, "dbo.orders", 2),
        (0, "gold.revenue", 0),
    ]
    assert run in notes(findings, "removed")[0]


def test_dropped_rows_and_those_that_failed_a_refresh_are_traced(shop):
    assert summary(trace(shop, "sales", "id = 3", "--rejected"), "rows")[-1] == (2, "dbo.orders", 0, ["3"])
    shop.sql("""CREATE MATERIALIZED LAKE VIEW strict (CHECK (total < 99)) AS SELECT id, total FROM orders;
                INSERT INTO orders VALUES (7, 1, 100, 1)""")
    shop.refresh("strict", status=1)
    assert summary(trace(shop, "strict", "id = 7", "--rejected"), "rows") == [(1, "dbo.orders", 1, ["7"])]


def test_files_and_events_are_traced(mlv):
    folder = mlv.lake / "Files/in"
    folder.mkdir(parents=True)
    for day in (1, 2):
        (folder / f"{day}.csv").write_text(f"id,day\n1,{day}\n{day + 1},{day}\n")
    mlv.sql("""CREATE MATERIALIZED LAKE VIEW raw USING OneLake_Files
                 OPTIONS (format = 'csv', path = 'Files/in/', header = 'true');
               CREATE STREAMING TABLE seen AS SELECT id, day, current_timestamp() AS at FROM STREAM(raw);
               CREATE STREAMING TABLE now FLOW AUTO CDC FROM STREAM(seen) KEYS (id) SEQUENCE BY day""")
    findings = trace(mlv, "now", "id = 1")
    assert [entry[:2] for entry in summary(findings, "kept")] == [(1, "dbo.now"), (3, "dbo.raw")]
    assert notes(findings, "origin") == ["the file Files/in/2.csv"]


def test_a_sensitive_view_gives_only_counts(shop):
    shop.sql("ALTER MATERIALIZED LAKE VIEW sales SET TBLPROPERTIES ('mlv.sensitive' = 'true')")
    findings = trace(shop, "gold.revenue", "country = 'FR'")
    assert findings[1]["row_count"] == 2 and not any(finding["sample"] for finding in findings)
    assert "ann@" not in shop.run("trace", "orders", "--where", "id = 1", "--forward").stdout
    assert "sensitive" in shop.sql("TRACE gold.revenue WHERE true ROWS OF people", status=1).stderr


@pytest.mark.parametrize("seed", range(int(os.environ.get("MLV_TRACE_SEEDS", "16"))))
def test_random_pipelines_agree_with_a_plain_model(mlv, seed):
    rng, is_monotone = random.Random(seed), seed % 3 == 0
    pipeline = Pipeline(rng, is_monotone)
    while not pipeline.rows:
        pipeline = Pipeline(rng, is_monotone)
    mlv.sql(";".join(pipeline.statements))
    k, v, expected = rng.choice(sorted(pipeline.rows, key=lambda row: str(row[:2])))
    condition = f"k <=> {'NULL' if k is None else k} AND v = {v}"
    findings = trace(mlv, "result", condition, "--limit", "99")
    traced = {int(id_) for f in findings if f["kind"] == "rows" and f["object"][4:] in "ab" for id_ in f["firsts"]}
    assert traced == expected, pipeline.statements
    if not is_monotone:
        return
    listed = ", ".join(map(str, traced))
    tables = ", ".join(f"{name} AS (SELECT * FROM dbo.{name} WHERE id IN ({listed}))" for name in "ab")
    assert mlv.rows(f"WITH {tables} SELECT DISTINCT * FROM {pipeline.query} WHERE {condition}") == [[k, v]]
    source = min(traced)
    forward = trace(mlv, "b" if source >= 100 else "a", f"id = {source}", "--forward")
    assert not notes(forward, "remark")
