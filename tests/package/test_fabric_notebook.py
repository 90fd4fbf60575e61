"""The example notebook, played from the installed wheel on stand-ins for Fabric."""

import json
import subprocess
import sys
import time

from onelake import bare_token, open_lakehouse
from program import ROOT, TIMEOUT_SECONDS, environment

UTILITIES = """
import time
from types import SimpleNamespace

def get_token(audience):
    assert audience == "storage"
    return {first!r} if time.time() < {end} - 2 else {later!r}

credentials = SimpleNamespace(getToken=get_token)
runtime = SimpleNamespace(context=dict(
    currentWorkspaceId="1", defaultLakehouseWorkspaceName={workspace!r}, defaultLakehouseName="Sales"))
"""
PLAYER = """
import json, os, sys, time
from IPython import InteractiveShell

shell = InteractiveShell.instance()
*cells, last = json.load(sys.stdin)
for cell in cells:
    shell.run_cell(cell).raise_error()
time.sleep(max(0, {end} + 1 - time.time()))
shell.run_cell(last).raise_error()

import lakeviews
lake = lakeviews.open("/lakehouse/default/")
print(json.dumps([
    lake.sql("SELECT shop, string(total) AS total FROM Sales.gold.shops ORDER BY shop").to_pydict(),
    list(set(lake.doctor()["result"].to_pylist())),
    os.environ["TMPDIR"],
]))
"""


def test_the_example_notebook_works_in_its_lakehouse_beyond_its_first_token(tmp_path):
    book = json.loads((ROOT / "examples/fabric/views.ipynb").read_text())
    installing, *cells = ("".join(cell["source"]) for cell in book["cells"] if cell["cell_type"] == "code")
    assert "%pip install" in installing
    (tmp_path / "work").mkdir()
    with open_lakehouse(tmp_path) as lakehouse:
        end = int(time.time()) + 10
        tokens = {"first": bare_token(end), "later": bare_token(end + 3600)}
        (tmp_path / "notebookutils.py").write_text(UTILITIES.format(end=end, workspace=lakehouse.bucket, **tokens))
        done = subprocess.run(
            [sys.executable, "-c", PLAYER.format(end=end)],
            input=json.dumps(cells),
            cwd=tmp_path,
            env=environment(**lakehouse.environment({"HOME": tmp_path})),
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        rows = {"shop": ["North", "South"], "total": ["12.50", "10.00"]}
        assert json.loads(done.stdout.splitlines()[-1]) == [rows, ["ok"], str(tmp_path / "work")]
        assert lakehouse.cloud.sizes(lakehouse.bucket, "Sales.Lakehouse/Tables/gold/shops/_delta_log/")
