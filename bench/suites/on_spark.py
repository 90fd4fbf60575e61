"""Our own refreshes with Spark as their engine."""

import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from ..arena import Arena
from ..peers import spark
from ..process import BenchError, free_port
from ..timing import Contender
from ..workloads.adventureworks import AdventureWorks


class ConnectServer:
    """A Spark Connect server with the settings of the Spark peer, but without Delta."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._port, self._pages = free_port(), free_port()
        settings = {name: value for name, value in spark.SETTINGS.items() if "delta" not in (name + value).lower()}
        settings |= {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.ui.enabled": "true"}
        settings |= {"spark.connect.grpc.binding.port": str(self._port), "spark.ui.port": str(self._pages)}
        command = spark.submit_command(settings, "--class", "org.apache.spark.sql.connect.service.SparkConnectServer")
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        stack.callback(process.wait)
        stack.callback(process.kill)
        address = f"sc://127.0.0.1:{self._port}"
        self.variables = (f"MLV_SPARK={address}", f"MLV_PYTHON={os.environ['MLV_SPARK_PYTHON']}")
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
                return
            time.sleep(0.2)
        raise BenchError("Spark's Connect server did not start")

    def count_jobs(self) -> int:
        def fetch(path: str) -> list[dict[str, str]]:
            with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{self._pages}/api/v1/{path}") as response:
                return list(json.load(response))

        jobs = fetch(f"applications/{fetch('applications')[0]['id']}/jobs")
        return max((int(job["jobId"]) + 1 for job in jobs), default=0)


def spark_engine(arena: Arena[AdventureWorks], stack: ExitStack) -> list[Contender]:
    """Increments on a running Connect server, beside plain Spark's full refresh"""
    if "spark" not in arena.peers:
        return []
    server = ConnectServer(arena.folder, stack)
    running = replace(arena.running, variables=server.variables)
    built = arena.copy(arena.lake_with_vectors, "on-spark")
    replace(built, variables=server.variables).refresh("--full", "--engine", "spark")

    def increment(name: str, contender: Contender) -> Contender:
        jobs_before = 0

        def prepare() -> None:
            nonlocal jobs_before
            contender.prepare()
            jobs_before = server.count_jobs()

        return Contender(
            name,
            lambda: running.refresh("--engine", "spark"),
            lambda: f"{contender.check()}; {server.count_jobs() - jobs_before} jobs",
            prepare,
            warms_up=True,
        )

    changes = {"0.1% appended": arena.workload.append, "0.1% updated": arena.workload.update}
    ours = [
        increment(name, arena.refresh_after(name, built, partial(change, share=0.001)))
        for name, change in changes.items()
    ]
    return [*ours, *spark.cold_then_warm(arena, stack)]
