"""Where the values of rows may appear: in the terminal and in a failure's sample, unless the view is sensitive."""

import json

import pytest
from program import Mlv
from serving import by_name, wait_for
from webhooks import Receiver

SECRET = "4111-secret"
SENSITIVE = "TBLPROPERTIES ('mlv.sensitive' = 'true')"
VIEW = "CREATE MATERIALIZED LAKE VIEW"
CARDS = "CREATE TABLE cards (id INT, number STRING); INSERT INTO cards VALUES (1, '1')"
ADD_SECRET = f"INSERT INTO cards VALUES (2, '{SECRET}'), (3, '{SECRET}')"

# By name: what fails or warns on the secret, and what the ledger must still say about it.
TROUBLES = {
    "check": ("(CONSTRAINT short CHECK (length(number) = 1)) AS SELECT *", "`short` of `dbo`.`check` is violated by 2"),
    "key": ("(UNIQUE (number)) AS SELECT *", "2 rows share their key"),
    "warned": ("(UNIQUE (number) ON MISMATCH WARN) AS SELECT *", "2 rows share their key"),
    "whole": ("(CHECK (max(number) < '2')) AS SELECT *", "the view as a whole does not pass"),
    "hinted": ("(REFRESH_HINT k UNIQUE (number)) AS SELECT *", "2 rows have one key"),
    "cast": ("AS SELECT CAST(number AS INT) AS n", "malformed for the type"),
    "raised": ("AS SELECT if(id > 1, raise_error(number), 0) AS n", "raised an error"),
    "disguised": ("AS SELECT if(id > 1, raise_error('[MLV_STORAGE_ERROR] ' || number), 0) AS n", "raised an error"),
    "parsed": ("AS SELECT to_date(number, 'd') AS n", "does not match the pattern"),
    "keyed": ("AS SELECT size(map(number, 1, if(id > 1, number, 'x'), 2)) AS n", "the same key twice"),
}


def create_troubles(source):
    views = (f"{VIEW} `{name}` {text} FROM {source}" for name, (text, _) in TROUBLES.items())
    return "; ".join(["SET spark.sql.ansi.enabled = true", *views])


def files_with_secret(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if SECRET.encode() in path.read_bytes()]


def side_files_with_secret(mlv):
    return files_with_secret(mlv.lake / "Files/_mlv", *mlv.lake.glob("Tables/*/*/_mlv*"))


def ledger_text(mlv):
    return json.dumps(mlv.rows("SELECT * FROM sys_dq_metrics") + mlv.rows("SELECT * FROM sys_runs"))


@pytest.fixture
def receiver():
    receiver = Receiver()
    yield receiver
    receiver.close()


def test_only_the_terminal_and_the_samples_have_values(mlv, receiver, serve, tmp_path):
    inbox = mlv.lake / "Files/inbox"
    inbox.mkdir(parents=True)
    (inbox / "a.csv").write_text("id,n\n1,1\n")
    mlv.sql(f"""
        {CARDS}; {create_troubles("cards")};
        {VIEW} loaded (id INT, n INT) USING OneLake_Files
          OPTIONS ('format' = 'csv', 'path' = 'Files/inbox/', 'header' = 'true');
        CREATE TABLE numbers (n INT);
        CREATE TASK inserts READS (cards) WRITES (numbers)
          AS INSERT INTO numbers SELECT if(id > 1, raise_error(number), 0) FROM cards;
        CREATE TASK prints AS COMMAND prints;
        CREATE WEBHOOK team URL '{receiver.url}/'; {ADD_SECRET}""")
    (inbox / "b.csv").write_text(f"id,n\n2,{SECRET}\n")
    events = tmp_path / "events.jsonl"
    variables = {"MLV_OPENLINEAGE": events, "MLV_COMMAND_PRINTS": f"echo {SECRET} >&2; exit 3"}

    shown = mlv.json("refresh", status=1, env=variables)
    assert [view["name"] for view in shown["views"] if SECRET not in json.dumps(view)] == []
    assert SECRET in mlv.run("rejects", "dbo.check").stdout

    recorded = {view["name"]: json.dumps(view) for view in mlv.json("runs", shown["run_id"])["views"]}
    expected = {name: words for name, (_, words) in TROUBLES.items()}
    expected |= {"loaded": "b.csv, line 2: column `n` is INT", "inserts": "raised an error", "prints": "status 3"}
    assert [name for name, words in expected.items() if words not in recorded[f"dbo.{name}"]] == []

    server = serve()
    run = server.refresh()
    places = {
        "ledger": ledger_text(mlv),
        "webhook": json.dumps(receiver.take()[0]),
        "events": events.read_text(),
        "history": str(mlv.rows("DESCRIBE HISTORY warned")),
        "report": mlv.run("--format", "json", "report").stdout,
        "api": json.dumps([run, server.get("quality"), server.get("views/dbo.cast/history")]),
        "log": server.log_file.read_text(),
    }
    assert [place for place, text in places.items() if SECRET in text] == []
    assert {path.parts[-4] for path in side_files_with_secret(mlv)} == {"failures"}


def test_the_progress_of_a_run_has_its_warnings_and_no_values(mlv, serve):
    mlv.sql(f"""
        {CARDS}; {VIEW} warned {TROUBLES["warned"][0]} FROM cards; {VIEW} raised {TROUBLES["raised"][0]} FROM cards;
        CREATE TASK gate READS (warned) AS COMMAND gate; {ADD_SECRET}""")
    server = serve()
    run_id = server.start_run()

    def views_once_both_ended():
        views = by_name(server.get(f"runs/{run_id}")["views"])
        return views.get("dbo.raised", {}).get("error") and views["dbo.warned"]["warnings"] and views

    assert SECRET not in json.dumps(wait_for(views_once_both_ended))
    assert not files_with_secret(mlv.lake / "Files")
    server.open_gate()
    server.finish(run_id)


def test_the_ledger_does_not_quote_a_statement_that_a_task_built_from_rows(mlv: Mlv) -> None:
    mlv.sql(f"""CREATE TABLE t AS SELECT '`{SECRET}`' AS card; CREATE TASK dynamic AS
        'DECLARE v STRING; SET VAR v = (SELECT max(card) FROM t); EXECUTE IMMEDIATE "SELECT " || v'""")
    assert SECRET in mlv.run("refresh", status=1).stderr
    ((code, message),) = mlv.rows("SELECT ErrorCode, ErrorMessage FROM sys_dq_metrics")
    assert ("UNRESOLVED_COLUMN" in code, SECRET in message) == (True, False)


def test_the_path_of_a_lost_file_does_not_give_away_its_partition(mlv):
    mlv.sql(f"""
        CREATE TABLE cards (id INT, number STRING) PARTITIONED BY (number);
        {VIEW} copied AS SELECT * FROM cards; {ADD_SECRET}""")
    (file,) = mlv.folder("dbo.cards").glob("*/*.parquet")
    file.unlink()
    assert SECRET in mlv.run("refresh", status=1).stderr
    assert "number=.../" in ledger_text(mlv)
    assert SECRET not in ledger_text(mlv)


def test_a_dependant_of_a_sensitive_view_shows_and_keeps_no_value(mlv):
    mlv.sql(f"""
        {CARDS}; {VIEW} guarded {SENSITIVE} AS SELECT * FROM cards; CREATE VIEW named AS SELECT * FROM guarded;
        {VIEW} middle TBLPROPERTIES ('mlv.sensitive' = 'false') AS SELECT * FROM named; {create_troubles("middle")};
        {VIEW} dropping (CHECK (id = 1) ON MISMATCH DROP) AS SELECT * FROM middle;
        CREATE TASK reads READS (middle) AS SELECT if(id > 1, raise_error(number), 0) FROM middle; {ADD_SECRET}""")
    outputs = [
        mlv.run("--format", "json", "refresh", status=1),
        mlv.run("diff", "dbo.middle"),
        mlv.sql("SELECT * FROM rejected_rows(dropping)", status=1),
        *(mlv.sql(f"{VIEW} new {TROUBLES[name][0]} FROM middle", status=1) for name in ("check", "raised", "hinted")),
    ]
    assert [output.args for output in outputs if SECRET in output.stdout + output.stderr] == []
    assert not side_files_with_secret(mlv)
    assert mlv.refresh("dbo.dropping")["dbo.dropping"]["policy"] == "NoRefresh"


@pytest.mark.parametrize(
    "statement",
    [
        f"ALTER MATERIALIZED LAKE VIEW first SET {SENSITIVE}",
        f"CREATE OR REPLACE MATERIALIZED LAKE VIEW first {SENSITIVE} AS SELECT * FROM cards",
    ],
)
def test_becoming_sensitive_deletes_what_dependants_kept(mlv, statement):
    mlv.sql(f"""
        {CARDS}; {ADD_SECRET}; {VIEW} first AS SELECT * FROM cards;
        {VIEW} dropping (CHECK (id = 1) ON MISMATCH DROP) AS SELECT * FROM first;
        {VIEW} apart (CHECK (id = 1) ON MISMATCH DROP) AS SELECT id FROM cards""")
    mlv.sql(f"{VIEW} never {TROUBLES['check'][0]} FROM first", status=1)
    assert len(side_files_with_secret(mlv)) == 2

    mlv.sql(statement)
    assert not side_files_with_secret(mlv)
    assert mlv.rows("SELECT count(*) FROM rejected_rows(apart)") == [[2]]


@pytest.mark.parametrize(
    ("link", "source"),
    [
        ("ATTACH LAKE bank LOCATION '{lake}'", "bank.dbo.second"),
        ("CREATE TABLE linked LOCATION '{lake}/Tables/dbo/second'", "linked"),
    ],
)
def test_sensitivity_crosses_into_other_lakes(mlv, tmp_path, link, source):
    bank = Mlv(tmp_path / "bank")
    bank.sql(f"{CARDS}; {ADD_SECRET}; {VIEW} first AS SELECT * FROM cards; {VIEW} second AS SELECT * FROM first")
    mlv.sql(f"""
        {link.format(lake=bank.lake)};
        {VIEW} dropping (CHECK (id = 1) ON MISMATCH DROP) AS SELECT * FROM {source}""")
    assert SECRET in mlv.run("rejects", "dbo.dropping").stdout

    bank.sql(f"ALTER MATERIALIZED LAKE VIEW first SET {SENSITIVE}")
    assert "mlv.sensitive" in mlv.run("rejects", "dbo.dropping", status=1).stderr
    assert mlv.refresh()["dbo.dropping"]["policy"] == "NoRefresh"
    assert not side_files_with_secret(mlv)
    assert SECRET not in mlv.sql(f"{VIEW} new {TROUBLES['raised'][0]} FROM {source}", status=1).stderr


def test_a_view_stays_sensitive_for_those_who_cannot_reach_the_lake_behind_it(mlv, tmp_path):
    bank, shop = Mlv(tmp_path / "bank"), Mlv(tmp_path / "shop")
    bank.sql(f"{CARDS}; {ADD_SECRET}; {VIEW} first {SENSITIVE} AS SELECT * FROM cards")
    shop.sql(f"ATTACH LAKE bank LOCATION '{bank.lake}'; {VIEW} second AS SELECT * FROM bank.dbo.first")
    bank.lake.rename(tmp_path / "elsewhere")
    mlv.sql(f"ATTACH LAKE shop LOCATION '{shop.lake}'")
    errors = mlv.sql(f"{VIEW} new {TROUBLES['raised'][0]} FROM shop.dbo.second", status=1).stderr
    assert ("USER_RAISED_EXCEPTION" in errors, SECRET in errors) == (True, False)
