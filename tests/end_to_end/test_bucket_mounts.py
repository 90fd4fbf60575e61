"""A lake on a mount of a bucket is only read. A tmpfs under the driver's name stands in for one."""

import subprocess

import pytest
from program import PROGRAM, TIMEOUT_SECONDS, environment

WITH_OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
SCRIPT = """
mount -t tmpfs blobfuse2 "$3" && cp -r "$2" "$3/lake" || exit 9
"$1" --lake "$3/lake" sql "$4"
"$1" --lake "$3/lake" --format csv sql "SELECT * FROM t"
"""


@pytest.mark.parametrize("statement", ["INSERT INTO t VALUES (2)", "DROP TABLE t PURGE", "ALTER TABLE t RENAME TO u"])
def test_writing_is_refused_and_reading_goes_on(mlv, tmp_path, statement):
    if subprocess.run([*WITH_OWN_MOUNTS, "mount", "-t", "tmpfs", "none", tmp_path], capture_output=True).returncode:
        pytest.skip("needs the right to mount within a namespace")
    mlv.sql("CREATE TABLE t AS SELECT 1 AS n")
    (tmp_path / "mount").mkdir()
    command = [*WITH_OWN_MOUNTS, "sh", "-c", SCRIPT, "sh", PROGRAM, mlv.lake, tmp_path / "mount", statement]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert "on a mount of blobfuse2, one commit could replace another" in done.stderr
    assert done.stdout.split() == ["n", "1"]
