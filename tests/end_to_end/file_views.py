"""For the tests of views of files: the view `v`, over the lake's Files/in/."""

CSV = "'format' = 'csv', 'header' = 'true'"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def create(mlv, after="", before="", options=CSV, path="in/", status=0):
    using = f"USING OneLake_Files OPTIONS ({options}, 'path' = '{path}')"
    return mlv.sql(f"CREATE OR REPLACE MATERIALIZED LAKE VIEW v {before} {using} {after}", status=status)


def mode(name, key="refresh_mode"):
    return f"TBLPROPERTIES ('{key}' = '{name}')"


def ids(mlv):
    return [row[0] for row in mlv.rows("SELECT id FROM v ORDER BY id")]


def types(mlv):
    return {column["name"]: column["type"] for column in mlv.json("sql", "SELECT * FROM v")["columns"]}


def refresh(mlv, *arguments, status=0):
    return mlv.refresh(*arguments, status=status)["dbo.v"]


def forget(mlv, what, status=0):
    return mlv.sql(f"ALTER MATERIALIZED LAKE VIEW v FORGET {what}", status=status)


def stops(mlv, *arguments):
    """Refreshes, which must refuse to put data at risk, and gives what it printed."""
    errors = mlv.run("refresh", *arguments, status=1).stderr
    assert "MLV_DATA_AT_RISK" in errors
    return errors
