"""The commands of docs/tutorial.md, typed as they stand."""

import os
import re
import subprocess
from pathlib import Path

from program import PROGRAM, ROOT, Mlv


def test_the_tutorial_runs_as_it_is_written(tmp_path):
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert "The refresh failed." in result.stdout
    totals = Mlv(tmp_path / "lake").run("sql", "--format", "csv", "SELECT int(total * 100) FROM gold.daily ORDER BY 1")
    assert totals.stdout.split()[-3:] == ["500", "725", "1550"]
