"""Expressions that could run for hours stop when they are cancelled."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import Mlv

LONG_WORK = {
    "backtracking": "repeat('a', 40) RLIKE '(a*)*b'",
    "split": "split(repeat('a', 40), '(a*)*b')",
    "like": "repeat('a', 2000000) LIKE '%' || repeat('a', 1000000) || 'b' ESCAPE '!'",
    "levenshtein": "levenshtein(repeat('a', 1000000), repeat('b', 1000000))",
}


def wait_until_busy(process: subprocess.Popen[str]) -> None:
    """Until it has computed for longer than it takes to start a query."""
    while int(Path(f"/proc/{process.pid}/stat").read_text().split()[13]) < os.sysconf("SC_CLK_TCK") // 2:
        assert process.poll() is None
        time.sleep(0.05)


@pytest.mark.parametrize("name", LONG_WORK)
def test_long_expression_is_cancelled(mlv: Mlv, name: str) -> None:
    with mlv.start("sql", f"SELECT {LONG_WORK[name]}") as process:
        try:
            wait_until_busy(process)
            process.send_signal(signal.SIGINT)
            assert "MLV_CANCELLED" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
