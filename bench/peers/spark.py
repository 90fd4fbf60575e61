"""Spark with Delta on all cores, which is Fabric's engine. It writes Delta tables, but checks no constraints."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from ..arena import Arena
from ..duckdb_shell import scan
from ..lake import delta_files
from ..process import BenchError, Usage, count_bytes
from ..timing import Contender
from ..workloads import Workload

CORES = len(os.sched_getaffinity(0))

SETTINGS = {
    "spark.master": f"local[{CORES}]",
    "spark.driver.memory": "6g",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.ansi.enabled": "false",
    "spark.sql.session.timeZone": "UTC",
    # The defaults, 200 and 50, are meant for a cluster. Delta's documentation advises lowering them on one machine.
    "spark.sql.shuffle.partitions": str(2 * CORES),
    "spark.databricks.delta.snapshotPartitions": str(CORES),
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
}


def stored_in(folder: Path) -> str:
    return "USING DELTA LOCATION '" + str(folder).replace("\\", "\\\\").replace("'", "\\'") + "'"


def submit_command(settings: dict[str, str], *arguments: str | Path) -> list[str | Path]:
    """Returns a spark-submit command that listens only on the loopback interface."""
    python = Path(os.environ["MLV_SPARK_PYTHON"])
    environment = ["env", "SPARK_LOCAL_IP=127.0.0.1", f"PYSPARK_PYTHON={python}"]
    options = [part for name, value in settings.items() for part in ("--conf", f"{name}={value}")]
    return [*environment, python.with_name("spark-submit"), *options, *arguments]


class Session[Kind: Workload]:
    """A Spark process that rebuilds the views whenever it is asked to."""

    def __init__(self, arena: Arena[Kind]) -> None:
        self.arena = arena
        self.folder = arena.folder / "spark"
        self.running = ExitStack()

    def prepare(self) -> None:
        self.running.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        workload, lake = self.arena.workload, self.arena.lake
        set_up = [f"CREATE SCHEMA {schema}" for schema in workload.schemas]
        set_up += [f"CREATE TABLE {name} {stored_in(lake.table_folder(name))}" for name in workload.tables]
        refresh = [
            f"CREATE OR REPLACE TABLE {view.name} {stored_in(self.folder / view.name)} AS {view.plain_query}"
            for view in workload.views
        ]
        (self.folder / "job.json").write_text(json.dumps({"set_up": set_up, "refresh": refresh}))
        # spark-submit gives its program no standard input, so requests come through a named pipe.
        os.mkfifo(self.folder / "requests")
        self.requests = os.open(self.folder / "requests", os.O_RDWR)

    def _command(self) -> list[str | Path]:
        jars = ",".join(str(jar) for jar in Path(os.environ["MLV_DELTA_JARS"]).glob("*.jar"))
        settings = SETTINGS | {"spark.jars": jars, "spark.sql.warehouse.dir": str(self.folder / "warehouse")}
        return submit_command(settings, Path(__file__).with_name("spark_job.py"), self.folder)

    def start_and_refresh(self) -> Usage:
        errors = self.running.enter_context((self.folder / "errors").open("w"))
        process = subprocess.Popen(self._command(), stdout=subprocess.PIPE, stderr=errors, text=True)
        self.jvm = self.running.enter_context(process)
        self.running.callback(os.close, self.requests)
        return self.refresh()

    def refresh(self) -> Usage:
        """Times one refresh. The peak memory that it reports covers the JVM's whole life."""
        before = count_bytes(self.jvm.pid)
        start = time.perf_counter()
        os.write(self.requests, b"\n")
        if "refreshed\n" not in (self.jvm.stdout or []):
            raise BenchError(f"Spark ended early:\n{(self.folder / 'errors').read_text()[-4000:]}")
        seconds = time.perf_counter() - start
        after = count_bytes(self.jvm.pid)
        kilobytes = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.jvm.pid}/status").read_text())[0]
        return Usage(seconds, int(kilobytes) * 1024, after[0] - before[0], after[1] - before[1])

    def check(self) -> None:
        views = self.arena.workload.views
        self.arena.same_rows.check({view.name: scan(delta_files(self.folder / view.name)) for view in views})

    def check_and_stop(self) -> None:
        self.running.close()
        self.check()


def cold_then_warm[Kind: Workload](arena: Arena[Kind], stack: ExitStack) -> list[Contender]:
    """Returns two contenders: the first refresh of a new Spark process, and its second."""
    session = Session(arena)
    stack.callback(session.running.close)
    return [
        Contender("Spark, started cold", session.start_and_refresh, session.check, session.prepare, is_slow=True),
        Contender("Spark, warm", session.refresh, session.check_and_stop, is_slow=True),
    ]
