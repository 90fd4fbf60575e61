import json
import shutil
import stat
from collections.abc import Callable

import pytest
from cloud_lakes import CloudMlv
from program import Mlv
from serving import SHOP, Server, wait_for
from webhooks import Receiver

BREAK = "INSERT INTO bronze.orders VALUES (NULL, 1), (NULL, 2)"
MEND = "DELETE FROM bronze.orders WHERE id IS NULL"


@pytest.fixture
def receiver(mlv):
    mlv.sql(SHOP)
    receiver = Receiver()
    yield receiver
    receiver.close()


def test_a_failure_is_told_once_and_then_its_recovery(mlv, receiver):
    mlv.sql(f"CREATE WEBHOOK team URL '{receiver.url}/'; {BREAK}")
    run = mlv.json("refresh", status=1)
    (message,) = receiver.take()
    assert (message["event"], message["run_id"]) == ("failure", run["run_id"])
    (view,) = message["views"]
    assert (view["name"], view["violations"]["has_id"]) == ("silver.orders", 2)
    assert "silver.orders failed" in message["text"]
    assert "has_id" in message["text"]

    mlv.refresh(status=1)
    assert receiver.events() == []
    mlv.sql(MEND)
    mlv.refresh()
    mlv.refresh()
    assert receiver.events() == ["recovery"]


def test_a_webhook_that_was_changed_is_told_of_an_ongoing_failure(mlv: Mlv, receiver: Receiver) -> None:
    mlv.sql(BREAK)
    for clauses, events in [("ON (SUCCESS)", []), ("", ["failure"]), ("", [])]:
        mlv.sql(f"CREATE OR REPLACE WEBHOOK team URL '{receiver.url}/' {clauses}")
        mlv.refresh(status=1)
        assert receiver.events() == events


def test_a_schedule_whose_views_were_gone_recovers(mlv: Mlv, receiver: Receiver, serve: Callable[..., Server]) -> None:
    area = "ALTER MATERIALIZED LAKE VIEW silver.orders SET TBLPROPERTIES ('mlv.area' = '{}');"
    mlv.sql(f"""CREATE WEBHOOK team URL '{receiver.url}/';
        CREATE SCHEDULE sales FOR 'area:sales' ON CHANGE QUIET 0 SECONDS""")
    serve("--poll", "0.1")
    wait_for(lambda: mlv.records("schedule")[0]["last_status"])
    for name, event in [("other", "failure"), ("sales", "recovery"), ("other", "failure")]:
        mlv.sql(area.format(name))
        assert wait_for(receiver.events) == [event]


def test_the_refresh_statement_tells_too(mlv, receiver):
    mlv.sql(f"CREATE WEBHOOK team URL '{receiver.url}/'; {BREAK}")
    mlv.sql("REFRESH MATERIALIZED LAKE VIEW silver.orders", status=1)
    assert receiver.events() == ["failure"]


def test_each_area_hears_of_its_own_views(mlv, receiver):
    mlv.sql(f"""
        ALTER MATERIALIZED LAKE VIEW gold.revenue SET TBLPROPERTIES ('mlv.area' = 'finance');
        CREATE MATERIALIZED LAKE VIEW apart TBLPROPERTIES ('mlv.area' = 'people') AS SELECT 1 AS n;
        CREATE WEBHOOK sales URL '{receiver.url}/sales' FOR 'area:sales';
        CREATE WEBHOOK finance URL '{receiver.url}/finance' FOR 'area:finance';
        CREATE WEBHOOK people URL '{receiver.url}/people' FOR 'area:people';
        {BREAK}""")
    mlv.refresh(status=1)
    assert receiver.take("/sales")[0]["views"][0]["name"] == "silver.orders"
    assert receiver.take("/finance")[0]["views"][0]["error_code"] == "MLV_UPSTREAM_FAILED"
    assert receiver.messages == []


def test_success_and_dropped_rows_over_a_threshold(mlv, receiver):
    mlv.sql(f"CREATE WEBHOOK team URL '{receiver.url}/' ON (SUCCESS, DROPPED OVER 50 PERCENT)")
    mlv.refresh()
    assert receiver.events() == []
    mlv.sql("INSERT INTO bronze.orders VALUES (4, NULL), (5, 1)")
    mlv.refresh("--incremental")
    assert receiver.events() == ["success"]
    mlv.sql("INSERT INTO bronze.orders VALUES (6, NULL), (7, NULL), (8, 1)")
    mlv.refresh("--incremental")
    dropped = receiver.take()[-1]
    assert (dropped["event"], dropped["views"][0]["rows_dropped"]) == ("dropped_rows", 2)
    assert "2 of 3 rows (has_total: 2)" in dropped["text"]


def test_teams_gets_a_card_with_a_link_to_the_run(mlv, receiver, serve):
    mlv.sql(f"CREATE WEBHOOK team URL '{receiver.url}/' FORMAT TEAMS; {BREAK}")
    server = serve()
    run_id = server.start_run()
    (attachment,) = wait_for(receiver.take)[0]["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert attachment["content"]["actions"][0]["url"] == f"{server.url}/runs/{run_id}"
    assert "silver.orders failed" in json.dumps(attachment["content"]["body"])


def test_names_stay_text(mlv, receiver):
    mlv.sql(f"""
        CREATE TABLE notes (text STRING);
        CREATE MATERIALIZED LAKE VIEW plain (CONSTRAINT `<!channel>` CHECK (text = '')) AS SELECT * FROM notes;
        CREATE WEBHOOK plain URL '{receiver.url}/';
        INSERT INTO notes VALUES ('x')""")
    mlv.refresh(status=1)
    assert "`&lt;!channel&gt;`" in receiver.take()[0]["text"]


def test_a_long_alert_is_cut_to_what_chats_take(mlv, receiver):
    rules = ", ".join(f"CONSTRAINT `{number} {'<é' * 200}` CHECK (n = 0)" for number in range(8))
    mlv.sql(f"CREATE TABLE numbers (n INT); CREATE MATERIALIZED LAKE VIEW v0 ({rules}) AS SELECT * FROM numbers")
    for number in range(1, 12):
        shutil.copytree(mlv.folder("dbo.v0"), mlv.folder(f"dbo.v{number}"))
    mlv.sql(f"""
        CREATE WEBHOOK slack URL '{receiver.url}/slack'; CREATE WEBHOOK teams URL '{receiver.url}/teams' FORMAT TEAMS;
        INSERT INTO numbers VALUES (1)""")
    mlv.refresh("dbo.*", status=1)
    assert [size <= 24_000 for _, size in receiver.requests] == [True, True]
    (message,) = receiver.take("/slack")
    assert message["count"] == 12 > len(message["views"]) > 0
    assert "and 11 more failed" in json.dumps(receiver.take("/teams"))


def test_a_busy_receiver_is_left_alone_for_as_long_as_it_asks(mlv, receiver):
    mlv.sql(f"CREATE WEBHOOK team URL '{receiver.url}/'; {BREAK}")
    receiver.refusals, receiver.retry_after = [429], 2
    mlv.refresh(status=1)
    (refused, _), (taken, _) = receiver.requests
    assert (taken - refused >= 2, receiver.events()) == (True, ["failure"])

    # No run waits out a long pause, and the next run keeps to it.
    receiver.refusals, receiver.retry_after = [503], 600
    mlv.sql(MEND)
    assert "status 503" in mlv.run("refresh").stderr
    assert "asked to be left alone until" in mlv.run("refresh").stderr
    assert len(receiver.requests) == 3


def test_only_its_owner_can_read_a_stored_url(mlv, receiver):
    mlv.sql(f"CREATE WEBHOOK team URL '{receiver.url}/password'; CREATE WEBHOOK shared URL 'env:TEAM_URL'")
    folder = mlv.lake / "Files/_mlv/webhooks"
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()}
    assert modes == {"team.json": 0o600, "shared.json": stat.S_IMODE(folder.stat().st_mode) & 0o666}

    (folder / "team.json").chmod(0o644)  # As the first release left it.
    mlv.refresh()
    assert stat.S_IMODE((folder / "team.json").stat().st_mode) == 0o600


def test_a_lake_in_a_cloud_takes_no_url(minio, tmp_path):
    remote = CloudMlv(minio, tmp_path)
    assert "env:NAME" in remote.sql("CREATE WEBHOOK team URL 'http://127.0.0.1/password'", status=1).stderr
    assert remote.rows("CREATE WEBHOOK team URL 'env:TEAM_URL'; SHOW WEBHOOKS")[0][:2] == ["team", "env:TEAM_URL"]


def test_a_receiver_that_refuses_fails_no_run_and_is_told_at_the_next_chance(mlv, receiver):
    mlv.sql(f"CREATE WEBHOOK team URL '{receiver.url}/password'; {BREAK}")
    receiver.refusals = [404]
    errors = mlv.run("refresh", status=1).stderr
    assert "the webhook team was not told: it answered with status 404" in errors
    assert "password" not in errors + mlv.sql("SHOW WEBHOOKS").stdout
    receiver.refusals = [503]
    mlv.refresh(status=1)
    assert receiver.events("/password") == ["failure"]
    mlv.sql(MEND)
    receiver.refusals = [404]
    mlv.refresh()


def test_a_url_may_be_kept_out_of_the_lake(mlv, receiver):
    mlv.sql(f"CREATE WEBHOOK team URL 'env:TEAM_URL'; {BREAK}")
    assert "TEAM_URL is not set" in mlv.run("refresh", status=1).stderr
    mlv.run("refresh", status=1, env={"TEAM_URL": f"{receiver.url}/"})
    assert receiver.events() == ["failure"]


def test_a_stale_source_is_told_with_no_run(mlv, receiver, serve):
    mlv.sql(f"""CREATE WEBHOOK team URL '{receiver.url}/' FOR 'area:sales';
                ALTER TABLE bronze.orders SET TBLPROPERTIES ('mlv.maxAge' = '1 second')""")
    serve("--poll", "0.1")
    (message,) = wait_for(receiver.take)
    assert (message["event"], message["views"][0]["name"]) == ("stale_source", "bronze.orders")
    assert "bronze.orders" in mlv.run("refresh").stderr
    assert receiver.events() == []


def test_a_missed_lag_is_told(mlv, receiver, serve):
    mlv.sql(f"""CREATE WEBHOOK team URL '{receiver.url}/' ON (MISSED LAG); {BREAK};
                ALTER MATERIALIZED LAKE VIEW gold.revenue SET TBLPROPERTIES ('mlv.targetLag' = '1 second')""")
    serve("--poll", "0.1")
    (message,) = wait_for(receiver.take)
    assert (message["event"], message["views"][0]["name"]) == ("missed_lag", "gold.revenue")
