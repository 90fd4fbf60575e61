"""`mlv erase`."""

import random
import shutil
import signal
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from deltalake.exceptions import DeltaError
from program import PROGRAM, Mlv, run_program

SECRET = "ann@x.org"
ERASE = ("erase", "people", "--where", f"email = '{SECRET}'", "--yes")

LAKE = f"""
    CREATE TABLE people (id INT, email STRING, country STRING)
      TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true,
        delta.checkpointInterval = 2);
    INSERT INTO people VALUES (1, '{SECRET}', 'FR'), (2, 'bob@x.org', 'FR'), (3, 'cy@x.org', 'KE');
    CREATE TABLE orders AS SELECT id, int(id % 3 + 1) AS person, id - 2 AS total FROM range(9);
    CREATE MATERIALIZED LAKE VIEW sales (CHECK (total > 0) ON MISMATCH DROP) PARTITIONED BY (email) AS
      SELECT o.id, total, email, country FROM orders o JOIN people p ON person = p.id;
    CREATE MATERIALIZED LAKE VIEW by_country TBLPROPERTIES (delta.enableDeletionVectors = true) AS
      SELECT country, min(email) AS first, count(DISTINCT email) AS n FROM sales GROUP BY country;
    CREATE STREAMING TABLE seen (CHECK (id > 1) ON MISMATCH DROP) AS SELECT id, email FROM STREAM(people);
    CREATE STREAMING TABLE sold AS SELECT id, upper(email) AS email, current_timestamp() AS at FROM STREAM(sales);
    CREATE STREAMING TABLE current FLOW AUTO CDC FROM STREAM(people) KEYS (id) SEQUENCE BY country STORED AS SCD TYPE 2;
    CREATE MATERIALIZED LAKE VIEW closed FROZEN WHERE (id < 7) AS SELECT id, email FROM sales;
    CREATE MATERIALIZED LAKE VIEW old AS SELECT email FROM people;
    DROP MATERIALIZED LAKE VIEW old;
    INSERT INTO people VALUES (4, '{SECRET}', 'DE'), (5, 'di@x.org', 'DE');
"""
AFTERWARDS = {
    "people": [2, 3, 5],
    "sales": [4, 5, 7, 8],
    "seen": [2, 3, 5],
    "sold": [4, 5, 7, 8],
    "current": [2, 3, 5],
    "closed": [4, 5, 7, 8],
}


def traces_in(*folders, secret=SECRET):
    """The files that have the text in their name, their bytes or, decoded, their rows."""
    found = []
    for path in (path for folder in folders for path in folder.rglob("*")):
        text = unquote(unquote(path.name))
        if path.is_file():
            content = path.read_bytes()
            text += unquote(unquote(content.decode("latin-1")))
            if content[:4] == b"PAR1" == content[-4:]:
                text += unquote(unquote(str(pq.ParquetFile(path).read().to_pylist())))
        if secret in text.lower():
            found.append(str(path))
    return found


def ids(mlv, name):
    return [row[0] for row in mlv.rows(f"SELECT id FROM {name} ORDER BY id")]


def check_erased(mlv):
    assert traces_in(mlv.lake) == []
    for name, expected in AFTERWARDS.items():
        assert sorted(mlv.read_with_delta_rs(f"dbo.{name}")["id"].to_pylist()) == expected, name
    mlv.run("verify")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    mlv = Mlv(tmp_path_factory.mktemp("erase") / "lake")
    mlv.sql(LAKE)
    mlv.sql("CREATE MATERIALIZED LAKE VIEW refused (CHECK (id > 1)) AS SELECT * FROM people", status=1)
    return mlv.lake


@pytest.fixture
def lake(template, tmp_path):
    return Mlv(shutil.copytree(template, tmp_path / "lake"))


def test_a_preview_changes_nothing(lake):
    before = sorted(lake.lake.rglob("*"))
    preview = lake.json(*ERASE[:-1])
    assert preview["objects"][0] == {"name": "dbo.people", "action": "delete", "rows": 2, "versions_lost": [0, 2]}
    assert (len(preview["objects"]), preview["deleted"]) == (7, ["the dropped dbo.old"])
    assert sorted(lake.lake.rglob("*")) == before
    assert "follow from its sources" in lake.run("erase", "sales", "--where", "id = 1", status=1).stderr


def test_no_file_keeps_the_rows_and_views_go_on_incrementally(lake):
    assert len(traces_in(lake.lake)) > 20
    assert lake.json(*ERASE)["status"] == "Completed"
    check_erased(lake)
    assert lake.rows("SELECT RowsDeleted FROM sys_dq_metrics WHERE MLVName = 'people'") == [[2]]
    assert lake.records("runs")[0]["trigger"] == "erase"
    lake.sql("INSERT INTO people VALUES (6, 'ed@x.org', 'FR'); INSERT INTO orders VALUES (9, 6, 1)")
    assert {view["policy"] for view in lake.refresh().values()} == {"IncrementalRefresh"}
    lake.refresh("--full")
    assert traces_in(lake.lake) == [] and ids(lake, "sold") == [4, 5, 7, 8, 9]


def test_an_erasure_that_is_killed_is_resumed(template, tmp_path, long):
    def erase_with(**fault):
        """Erases in a new copy of the lake, and gives that copy, the exit status and the number of steps taken."""
        shutil.rmtree(tmp_path / "lake", ignore_errors=True)
        mlv = Mlv(shutil.copytree(template, tmp_path / "lake"))
        trace = tmp_path / "steps"
        trace.write_text("")
        variables = {"LD_PRELOAD": PROGRAM.with_name("libfile_faults.so"), "FAULT_FOLDER": mlv.lake}
        status = mlv.run(*ERASE, status=None, env=variables | {"FAULT_TRACE": trace} | fault).returncode
        return mlv, status, len(trace.read_text().splitlines())

    steps = range(erase_with()[2])
    chosen = steps if long else random.Random(1).sample(steps, 6)
    kills = 0
    for step in chosen:
        print(f"killed at step {step} of {len(steps)}")
        mlv, status, taken = erase_with(FAULT_KIND="kill", FAULT_STEP=step)
        # Progress is written by the clock, so a quicker run has a few steps fewer, and may end before its kill.
        assert status == (-signal.SIGKILL if taken > step else 0)
        kills += status != 0
        assert set(ids(mlv, "people")) in ({1, 2, 3, 4, 5}, {2, 3, 5})
        # A schedule may come first.
        if step % 2:
            mlv.refresh()
        mlv.run(*ERASE)
        check_erased(mlv)
    assert kills >= 0.8 * len(chosen)


def test_rows_that_were_deleted_or_have_expired_are_erased_too(mlv):
    mlv.sql(f"""CREATE TABLE people AS SELECT * FROM VALUES (1, '{SECRET}'), (2, 'bob@x.org') AS t (id, email);
        CREATE STREAMING TABLE seen AS SELECT id, email AS address FROM STREAM(people) WITH (skipChangeCommits);
        CREATE STREAMING TABLE counted AS SELECT address, count(*) AS n FROM STREAM(seen) GROUP BY address;
        CREATE STREAMING TABLE hashed AS SELECT id, md5(email) AS hash FROM STREAM(people) WITH (skipChangeCommits);
        DELETE FROM people""")
    outcome = mlv.json(*ERASE, status=1)
    assert traces_in(mlv.lake) == []
    assert (ids(mlv, "seen"), ids(mlv, "hashed")) == ([2], [2])
    assert mlv.rows("SELECT * FROM counted") == [["bob@x.org", 1]]
    (doubt,) = outcome["unreached"]
    assert doubt.startswith("dbo.hashed: 1 row that its sources no longer give")


@pytest.mark.parametrize(
    "definition",
    [
        "STREAMING TABLE people AS SELECT * FROM STREAM(events) WITH (skipChangeCommits)",
        "STREAMING TABLE people FLOW AUTO CDC FROM STREAM(events) WITH (skipChangeCommits) KEYS (id) SEQUENCE BY day",
        "STREAMING TABLE people FLOW AUTO CDC FROM SNAPSHOT (SELECT * FROM events WHERE day = 2) "
        "KEYS (id) STORED AS SCD TYPE 2",
        "MATERIALIZED LAKE VIEW people FROZEN WHERE (day < 9) AS TABLE events",
    ],
)
@pytest.mark.parametrize("target", ["people", "events"])
def test_history_is_erased_from_directly_or_through_its_source(mlv, definition, target):
    mlv.sql(f"""CREATE TABLE events (id INT, email STRING, day INT);
                INSERT INTO events VALUES (1, 'old@x.org', 1), (1, '{SECRET}', 2), (2, 'bob@x.org', 2);
                CREATE {definition}""")
    erase = ("erase", target, *ERASE[2:])
    if target == "people":
        assert any("in its source dbo.events" in text for text in mlv.json(*erase, status=1)["unreached"])
        mlv.sql(f"DELETE FROM events WHERE email = '{SECRET}'")
    mlv.run(*erase)
    mlv.refresh("--full")
    assert traces_in(mlv.folder("dbo.people")) == []
    assert ids(mlv, "people") == ([2] if "CDC" in definition else [1, 2])
    mlv.run("verify")


def test_the_same_value_from_another_source_stays(mlv):
    mlv.sql("""CREATE TABLE east AS SELECT 7 AS id, 'ann' AS name; CREATE TABLE west AS SELECT 7 AS id, 'bob' AS name;
        CREATE STREAMING TABLE visits;
        CREATE FLOW east AS INSERT INTO visits BY NAME SELECT * FROM STREAM(east);
        CREATE FLOW west AS INSERT INTO visits BY NAME SELECT * FROM STREAM(west)""")
    mlv.run("erase", "east", "--where", "id = 7", "--yes")
    assert mlv.rows("TABLE visits") == [[7, "bob"]]
    mlv.sql("DROP FLOW west ON visits")
    assert "dbo.visits: 1 row" in mlv.run("erase", "east", "--where", "id = 7", "--yes", status=1).stderr
    assert mlv.rows("TABLE visits") == [[7, "bob"]]


STAFF = f"""CREATE TABLE people (id INT, email STRING, boss INT);
    INSERT INTO people VALUES (1, '{SECRET}', NULL), (2, 'bob@x.org', 1), (3, 'cy@x.org', 2);"""


@pytest.mark.parametrize("join", ["JOIN", "LEFT JOIN", "FULL JOIN"])
@pytest.mark.parametrize(
    "definition",
    [
        "STREAMING TABLE v AS SELECT a.id, a.email, b.email AS boss FROM STREAM(people) a {} people b ON a.boss = b.id",
        "MATERIALIZED LAKE VIEW v FROZEN WHERE (true) AS "
        "SELECT a.id, a.email, b.email AS boss FROM people a {} people b ON a.boss = b.id WHERE a.id > 0",
    ],
)
def test_a_row_that_has_looked_up_an_erased_one_goes(mlv, definition, join):
    mlv.sql(STAFF + "CREATE " + definition.format(join.replace("FULL", "LEFT") if "STREAM" in definition else join))
    mlv.run(*ERASE)
    assert traces_in(mlv.lake) == []
    assert mlv.rows("TABLE v") == [[3, "cy@x.org", "bob@x.org"]]


@pytest.mark.parametrize(
    ("statements", "column"),
    [
        (
            "CREATE MATERIALIZED LAKE VIEW v FROZEN WHERE (true) AS "
            "SELECT email, lag(email) OVER (ORDER BY id) AS before FROM people",
            "before",
        ),
        (
            f"""UPDATE people SET email = 'earlier@x.org' WHERE id = 1;
            CREATE STREAMING TABLE v AS SELECT * FROM STREAM(people) WITH (skipChangeCommits);
            UPDATE people SET email = '{SECRET}' WHERE id = 1""",
            "id",
        ),
        (
            """CREATE STREAMING TABLE v AS SELECT id, upper(email) AS email FROM STREAM(people);
            CREATE OR REPLACE STREAMING TABLE v AS SELECT id, email FROM STREAM(people)""",
            "id",
        ),
    ],
)
def test_history_that_keeps_a_value_of_erased_rows_is_named(mlv, statements, column):
    mlv.sql(STAFF + statements)
    (doubt,) = mlv.json(*ERASE, status=1)["unreached"]
    assert doubt.startswith(f"dbo.v: 1 row with a value in `{column}` that only erased rows had")


MESSAGES = f"""CREATE TABLE people AS SELECT * FROM VALUES (1, '{SECRET}'), (2, 'bob@x.org') AS t (id, email);
    CREATE TABLE messages AS SELECT * FROM VALUES (1, 1, 2), (2, 2, 1), (3, 2, 2) AS t (id, sender, recipient);
    CREATE STREAMING TABLE v AS WITH p AS (TABLE people) SELECT m.id, {{}}
      FROM STREAM(messages) WITH (skipChangeCommits) m JOIN p a ON sender = a.id JOIN p b ON recipient = b.id;
    CREATE STREAMING TABLE copy AS SELECT * FROM STREAM(v);
    DELETE FROM messages"""


@pytest.mark.parametrize("condition", [f"email = '{SECRET}'", f"email = '{SECRET}' AND id = 1"])
def test_history_that_joins_a_table_twice_loses_the_rows_of_both_sides(mlv, condition):
    mlv.sql(MESSAGES.format("a.id AS a, b.id AS b, b.email AS recipient, a.email AS sender"))
    mlv.run("erase", "people", "--where", condition, "--yes")
    assert traces_in(mlv.lake) == []
    assert ids(mlv, "v") == ids(mlv, "copy") == [3]


def test_history_that_has_the_condition_of_only_one_side_is_named(mlv):
    mlv.sql(MESSAGES.format("a.email AS sender, upper(b.email) AS recipient"))
    (doubt,) = mlv.json(*ERASE, status=1)["unreached"]
    assert doubt.startswith("dbo.v: 2 rows that its sources no longer give")
    assert ids(mlv, "v") == [2, 3]


@pytest.mark.parametrize(
    ("before", "after", "doubt"),
    [
        ("email AS address", "email", "1 row with a value in `address`"),
        ("upper(email) AS address", "id, email", "3 rows that its sources no longer give"),
        ("email, 'FR' AS country", "'FR' AS country", "3 rows that only former columns can tell"),
    ],
)
def test_history_in_columns_that_the_query_no_longer_fills_is_named(mlv, before, after, doubt):
    mlv.sql(f"""{STAFF} CREATE STREAMING TABLE v AS SELECT {before} FROM STREAM(people);
        CREATE OR REFRESH STREAMING TABLE v AS SELECT {after} FROM STREAM(people)""")
    (text,) = mlv.json(*ERASE, status=1)["unreached"]
    assert text.startswith(f"dbo.v: {doubt}")
    assert mlv.rows("SELECT count(*) FROM v") == [[3]]


def redefine_groups(mlv, before, after):
    define = "CREATE OR REFRESH STREAMING TABLE v AS SELECT count(*) AS n FROM (SELECT {} FROM STREAM(people));"
    mlv.sql(STAFF + define.format(before) + define.format(after))


@pytest.mark.parametrize(
    ("before", "after"), [("email, id", "id"), ("email", "1 AS one"), ("email AS address", "email")]
)
def test_kept_rows_are_found_by_a_former_column_that_copied_the_condition(mlv, before, after):
    redefine_groups(mlv, before, after)
    mlv.run(*ERASE)
    assert traces_in(mlv.lake) == [] and mlv.rows("TABLE v") == [[2]]


def test_kept_rows_are_not_found_by_a_former_column_that_was_computed(mlv):
    redefine_groups(mlv, "id - 1 AS id", "1 AS one")
    mlv.run("erase", "people", "--where", "id = 1", "--yes", status=1)
    assert mlv.rows("TABLE v") == [[3]]


@pytest.mark.parametrize(
    ("query", "left"),
    [
        ("SELECT month, max(x) AS top FROM people GROUP BY month", [[1, 9]]),
        ("SELECT month, max(x) AS top FROM people GROUP BY ROLLUP (month)", [[None, 9], [1, 9]]),
        ("SELECT max(x) AS top FROM people", [[9]]),
        ("SELECT email, max(x) AS top FROM people GROUP BY ROLLUP (email)", [[None, 9], ["bob@x.org", 5]]),
        ("SELECT id, (SELECT max(x) FROM people WHERE month = id) AS top FROM range(1, 3)", [[1, 9]]),
        ("SELECT email, top FROM people, (SELECT max(x) AS top FROM people)", [["bob@x.org", 9]]),
    ],
)
def test_a_total_that_covers_others_stays_and_is_named(mlv, query, left):
    mlv.sql(f"""CREATE TABLE people (email STRING, month INT, x INT);
        INSERT INTO people VALUES ('{SECRET}', 1, 9), ('bob@x.org', 1, 5), ('{SECRET}', 2, 1);
        CREATE MATERIALIZED LAKE VIEW v FROZEN WHERE (true) AS {query}""")
    (doubt,) = mlv.json(*ERASE, status=1)["unreached"]
    assert doubt.startswith("dbo.v: ")
    assert mlv.rows("SELECT * FROM v ORDER BY 1") == left


def test_rows_of_a_source_that_was_replaced_are_not_taken_for_those_of_the_new(mlv):
    mlv.sql("""CREATE TABLE east AS SELECT 7 AS id, 'ann' AS name; CREATE TABLE west AS SELECT 7 AS id, 'bob' AS name;
        CREATE STREAMING TABLE visits AS SELECT * FROM STREAM(west);
        CREATE OR REPLACE STREAMING TABLE visits AS SELECT * FROM STREAM(east)""")
    for table in ("east", "west"):
        assert "dbo.visits: 1 row" in mlv.run("erase", table, "--where", f"{table}.id = 7", "--yes", status=1).stderr
        assert mlv.rows("TABLE visits") == [[7, "bob"]]


@pytest.mark.parametrize(
    "change",
    [
        "CREATE OR REPLACE MATERIALIZED LAKE VIEW v AS SELECT 'none' AS email",
        "CREATE OR REPLACE VIEW plain AS SELECT 'none' AS email",
        "CREATE OR REPLACE MATERIALIZED LAKE VIEW w AS SELECT 'none' AS email; DROP MATERIALIZED LAKE VIEW v",
        "DROP MATERIALIZED LAKE VIEW w; DROP MATERIALIZED LAKE VIEW v; DROP VIEW plain",
    ],
)
def test_views_that_once_read_the_table_lose_those_versions(mlv, change):
    mlv.sql(f"""{STAFF} CREATE VIEW plain AS SELECT email FROM people;
        CREATE MATERIALIZED LAKE VIEW v AS TABLE plain; CREATE MATERIALIZED LAKE VIEW w AS TABLE v; {change}""")
    mlv.refresh()
    mlv.sql("ALTER TABLE people RENAME TO staff")
    erase = ("erase", "staff", *ERASE[2:])
    mlv.run(*erase)
    assert traces_in(mlv.lake) == []
    assert [entry["name"] for entry in mlv.json(*erase[:-1])["objects"]] == ["dbo.staff"]


def test_rows_that_were_deleted_before_their_column_was_renamed_are_found(mlv):
    mlv.sql(f"""CREATE TABLE people (id INT, address STRING) TBLPROPERTIES (delta.columnMapping.mode = 'name');
        INSERT INTO people VALUES (1, '{SECRET}'), (2, 'bob@x.org');
        CREATE STREAMING TABLE ids AS SELECT id FROM STREAM(people) WITH (skipChangeCommits);
        DELETE FROM people WHERE id = 1; ALTER TABLE people RENAME COLUMN address TO email""")
    changes = mlv.run("trace", "people", "--where", f"people.email = '{SECRET}'", "--history").stdout
    assert changes.count(SECRET) == 2
    mlv.run(*ERASE)
    assert ids(mlv, "ids") == [2]


def test_rows_that_others_share_stay(mlv):
    mlv.sql(f"""CREATE TABLE people AS
          SELECT * FROM VALUES ('{SECRET}', 'FR'), ('bob@x.org', 'FR') AS t (email, country);
        CREATE STREAMING TABLE countries AS SELECT country FROM STREAM(people);
        CREATE MATERIALIZED LAKE VIEW totals FROZEN WHERE (true) AS
          SELECT country, count(*) AS n FROM people GROUP BY 1""")
    (doubt,) = mlv.json(*ERASE, status=1)["unreached"]
    assert doubt.startswith("dbo.totals")
    assert (mlv.rows("TABLE countries"), mlv.rows("TABLE totals")) == ([["FR"]], [["FR", 2]])


@pytest.mark.parametrize(
    "definition",
    [
        "MATERIALIZED LAKE VIEW people USING OneLake_Files OPTIONS (format = 'csv', path = '{}', "
        "header = 'true') AS {}",
        "STREAMING TABLE people AS {1} FROM STREAM read_files('{0}', format => 'csv', header => true)",
    ],
)
def test_a_view_of_files_never_takes_erased_rows_again(mlv, tmp_path, definition):
    file = tmp_path / "in/a.csv"
    file.parent.mkdir()
    file.write_text(f"id,email\n1,{SECRET.upper()}\n2,bob@x.org\n")
    mlv.sql("CREATE " + definition.format(file.parent, "SELECT id, lower(email) AS email"))
    mlv.sql("CREATE STREAMING TABLE seen AS SELECT md5(email) AS hash, id FROM STREAM(people)")
    (files,) = mlv.json(*ERASE, status=1)["unreached"]
    assert str(file.parent) in files
    (file.parent / "b.csv").write_text("id,email,note\n5000000000,cy@x.org,new\n")
    mlv.refresh("--full")
    assert ids(mlv, "people") == ids(mlv, "seen") == [2, 5000000000]
    assert traces_in(mlv.lake) == []
    mlv.run("verify")


PEOPLE_OF_FILES = """CREATE OR REPLACE MATERIALIZED LAKE VIEW people USING OneLake_Files
    OPTIONS (path = 'Files/in/', {})"""


@pytest.mark.parametrize(
    ("first", "later"),
    [('{"a": 1}', '{"a": 1.5, "b": 1}'), ("[[1], [null, 2]]", "[[2.5]]"), ('[{"a": 12345678}]', '[{"a": 1.5}]')],
)
def test_an_erased_row_of_a_file_stays_out_when_a_nested_type_widens(mlv, folder, first, later):
    rows = (f'{{"email": "{email}", "x": {first}}}\n' for email in (SECRET, "bob@x.org"))
    (folder / "a.json").write_text("".join(rows))
    mlv.sql(PEOPLE_OF_FILES.format("format = 'json'"))
    mlv.run(*ERASE, status=1)
    (folder / "b.json").write_text(f'{{"email": "cy@x.org", "x": {later}}}')
    mlv.refresh("--full")
    assert mlv.rows("SELECT email FROM people ORDER BY 1") == [["bob@x.org"], ["cy@x.org"]]


@pytest.mark.parametrize(
    ("option", "status"), [("timeZone = 'Europe/Berlin'", 1), ("inferSchema = 'false'", 1), ("schema = 'n DOUBLE'", 0)]
)
def test_new_options_bring_no_erased_row_of_a_file_back(mlv, folder, option, status):
    rows = (f"{email},2024-01-01T10:00:00,12345678\n" for email in (SECRET, "bob@x.org"))
    (folder / "a.csv").write_text("email,at,n\n" + "".join(rows))
    mlv.sql(PEOPLE_OF_FILES.format("format = 'csv', header = 'true'"))
    mlv.run(*ERASE, status=1)
    result = mlv.sql(PEOPLE_OF_FILES.format(f"format = 'csv', header = 'true', {option}"), status=status)
    assert status == 0 or "may be erased ones" in result.stderr
    assert mlv.rows("SELECT email FROM people") == [["bob@x.org"]]


def test_text_that_only_resembles_an_erased_row_is_still_taken(mlv, folder):
    (folder / "a.csv").write_text("name,version,price\nx,v1.10,2.50\ny,v2,1\n")
    mlv.sql("""CREATE MATERIALIZED LAKE VIEW releases USING OneLake_Files
               OPTIONS (format = 'csv', path = 'Files/in', header = 'true')""")
    mlv.run("erase", "releases", "--where", "version = 'v1.10'", "--yes", status=1)
    (folder / "b.csv").write_text("name,version,price\nx,v1.1,2.5\nx,v1.10,2.500\nx,v1.100,2.5\n")
    mlv.refresh()
    assert sorted(mlv.rows("SELECT version FROM releases")) == [["v1.1"], ["v1.100"], ["v2"]]


def test_what_is_beyond_reach_is_named_and_other_lakes_are_erased_from(mlv, tmp_path):
    (tmp_path / "a.csv").write_text(f"id,email\n1,{SECRET}\n2,bob@x.org\n")
    mlv.run("load", tmp_path / "a.csv", "--into", "people")
    reader, theirs = Mlv(tmp_path / "reader"), Mlv(tmp_path / "theirs")
    for other in (reader, theirs):
        other.sql(f"ATTACH LAKE crm LOCATION '{mlv.lake}'; CREATE MATERIALIZED LAKE VIEW copy AS TABLE crm.dbo.people")
    mlv.sql(f"""ATTACH LAKE theirs LOCATION '{theirs.lake}'; CREATE TABLE sent (id INT);
                CREATE TASK send READS (people) WRITES (sent) AS INSERT INTO sent SELECT id FROM people""")
    file, task, view = mlv.json(*ERASE, "--also", reader.lake, status=1)["unreached"]
    assert "a.csv" in file and "dbo.sent" in task and "read-only" in view
    assert traces_in(mlv.lake, reader.lake) == [] and ids(reader, "copy") == [2]
    mlv.run("load", tmp_path / "a.csv", "--into", "people", "--mode", "append")
    assert ids(mlv, "people") == [2]


def test_a_view_that_fails_is_named_and_keeps_what_it_needs(lake):
    lake.sql("CREATE MATERIALIZED LAKE VIEW enough (CHECK (n > 4)) AS SELECT count(*) AS n FROM people")
    assert "dbo.enough, which failed: [MLV_CONSTRAINT_VIOLATION] " in lake.json(*ERASE, status=1)["unreached"][0]
    lake.sql("DROP MATERIALIZED LAKE VIEW enough")
    lake.run(*ERASE)
    check_erased(lake)


def test_indexes_and_old_ledger_messages_go(mlv, tmp_path):
    cache = {"MLV_CACHE_DIR": tmp_path / "cache"}
    mlv.sql(f"""CREATE TABLE people AS SELECT id, if(id = 7, '{SECRET}', string(id)) AS email FROM range(400000);
        CREATE TABLE visits (id BIGINT);
        CREATE MATERIALIZED LAKE VIEW v AS SELECT * FROM visits JOIN people USING (id)""")
    for turn in range(6):
        mlv.sql(
            f"INSERT INTO visits SELECT id * 997 + {turn} FROM range(400); REFRESH MATERIALIZED LAKE VIEW v", env=cache
        )
    ledger = mlv.read_with_delta_rs("dbo.sys_dq_metrics").slice(0, 1).to_pylist()[0] | {"ErrorMessage": SECRET}
    schema = pa.schema(mlv.delta_table("dbo.sys_dq_metrics").schema().to_arrow())
    write_deltalake(mlv.folder("dbo.sys_dq_metrics"), pa.Table.from_pylist([ledger], schema), mode="append")
    assert traces_in(tmp_path / "cache")
    mlv.run(*ERASE, env=cache)
    assert traces_in(mlv.lake, tmp_path / "cache") == []


def test_a_dropped_view_of_old_ledger_messages_goes(mlv):
    mlv.sql(f"""CREATE TABLE people AS SELECT 1 AS id, '{SECRET}' AS email;
        CREATE MATERIALIZED LAKE VIEW v AS TABLE people""")
    ledger = mlv.read_with_delta_rs("dbo.sys_dq_metrics").slice(0, 1).to_pylist()[0] | {"ErrorMessage": SECRET}
    schema = pa.schema(mlv.delta_table("dbo.sys_dq_metrics").schema().to_arrow())
    write_deltalake(mlv.folder("dbo.sys_dq_metrics"), pa.Table.from_pylist([ledger], schema), mode="append")
    mlv.sql("""CREATE MATERIALIZED LAKE VIEW messages AS SELECT ErrorMessage FROM sys_dq_metrics;
        DROP MATERIALIZED LAKE VIEW messages""")
    assert mlv.json(*ERASE[:-1])["deleted"] == ["the dropped dbo.messages"]
    assert any("dbo.messages" in title for title in mlv.json(*ERASE)["deleted"])
    assert traces_in(mlv.lake) == []


def test_a_writer_that_began_earlier_is_refused_and_its_files_stay(mlv):
    mlv.sql(f"CREATE TABLE people AS SELECT 0L AS id, '{SECRET}' AS email")
    stale, row = mlv.delta_table("dbo.people"), pa.table({"id": [1], "email": ["x"]})
    pending = mlv.folder("dbo.people") / "part-00000-of-another-writer-c000.snappy.parquet"
    pq.write_table(row, pending)
    (named,) = mlv.json(*ERASE, status=1)["unreached"]
    assert pending.name in named and pending.exists()
    with pytest.raises(DeltaError):
        write_deltalake(stale, row, mode="append")
    write_deltalake(mlv.folder("dbo.people"), row, mode="append")
    assert ids(mlv, "people") == [1] and len(list(mlv.delta_table("dbo.people").history())) >= 2
    assert "VERSION_NOT_FOUND" in mlv.sql("SELECT * FROM people VERSION AS OF 1", status=1).stderr


def test_a_development_lake_is_erased_from(mlv, tmp_path):
    mlv.sql(f"CREATE TABLE people AS SELECT * FROM VALUES (1, '{SECRET}'), (2, 'bob@x.org') AS t (id, email)")
    (tmp_path / "mlv.toml").write_text(
        '[targets.prod]\nlake = "lake"\n[targets.dev]\nlake = "dev"\nreads_from = "prod"\n'
    )
    (tmp_path / "views").mkdir()
    for name in ("kept", "pruned"):
        (tmp_path / f"views/{name}.sql").write_text(f"CREATE MATERIALIZED LAKE VIEW {name} AS TABLE people")
    run_program("apply", "--target", "dev", cwd=tmp_path)
    (tmp_path / "views/pruned.sql").unlink()
    run_program("apply", "--target", "dev", "--prune", cwd=tmp_path)
    assert "dbo.pruned" in mlv.json(*ERASE, "--also", tmp_path / "dev")["deleted"][0]
    assert traces_in(tmp_path) == [] and ids(Mlv(tmp_path / "dev"), "kept") == [2]


@pytest.mark.spark
def test_spark_reads_and_writes_every_table_afterwards(lake, spark):
    spark.mlv = lake
    assert len(spark.run("SELECT id FROM {people}").rows) == 5
    lake.run(*ERASE)
    for name, expected in AFTERWARDS.items():
        assert sorted(int(row[0]) for row in spark.run(f"SELECT id FROM {spark[name]}").rows) == expected
        assert "ERASE" in spark.run(f"DESCRIBE HISTORY {spark[name]}").rows[0]
    spark.run("INSERT INTO {people} VALUES (6, 'ed@x.org', 'FR')")
    assert lake.refresh()["dbo.seen"]["rows_processed"] == 1


def test_a_lake_in_a_cloud_and_its_cached_files_are_erased_from(remote, tmp_path):
    cache = {"MLV_CACHE_DIR": tmp_path / "cache"}
    remote.sql(LAKE, env=cache)
    assert traces_in(tmp_path / "cache")
    remote.run(*ERASE, env=cache)
    (tmp_path / "copy").mkdir()
    for index, name in enumerate(remote.sizes()):
        assert "ann" not in name
        (tmp_path / f"copy/{index}").write_bytes(remote.get(name))
    assert traces_in(tmp_path / "copy", tmp_path / "cache") == []
    assert {name: ids(remote, name) for name in AFTERWARDS} == AFTERWARDS
