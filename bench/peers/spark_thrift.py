"""Spark's own Thrift server, on loopback."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..process import BenchError, free_port
from .spark import SETTINGS, submit_command

SERVER_CLASS = "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"
STARTING_SECONDS = 240


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def spark_thrift_server(folder: Path) -> Iterator[int]:
    """Runs the server and yields its port. The server accepts any password."""
    port = free_port()
    # A session that names its database does not see the jars of spark.jars.
    settings = SETTINGS | {"spark.driver.extraClassPath": os.environ["MLV_DELTA_JARS"] + "/*"}
    command = submit_command(settings, "--class", SERVER_CLASS, "spark-internal")
    command += ["--hiveconf", f"hive.server2.thrift.port={port}"]
    command += ["--hiveconf", "hive.server2.thrift.bind.host=127.0.0.1"]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
        try:
            deadline = time.monotonic() + STARTING_SECONDS
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"Spark's Thrift server did not start:\n{(folder / 'log').read_text()[-4000:]}")
                time.sleep(0.5)
            yield port
        finally:
            process.kill()
