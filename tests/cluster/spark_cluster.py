"""A standalone Spark master with two workers, and a Connect server on them, all on the loopback interface."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from cloud_servers import TOOLS, free_port
from program import TIMEOUT_SECONDS, environment

PYTHON = TOOLS / "spark/bin/python"
# Short runs on small tables: the quick compiler is enough, and so are two tasks to a stage.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
DEFAULTS = {
    "spark.cores.max": 2,
    "spark.executor.cores": 1,
    "spark.sql.shuffle.partitions": 2,
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.sources.parallelPartitionDiscovery.threshold": 10_000,
    "spark.locality.wait": 0,
    "spark.driver.host": "127.0.0.1",
    "spark.connect.grpc.binding.address": "127.0.0.1",
    # Else the monitoring interface may miss a task altogether.
    "spark.ui.liveUpdate.period": 0,
    "spark.log.level": "WARN",
}


def s3a_settings(minio):
    hadoop = {
        "endpoint": f"http://127.0.0.1:{minio.port}",
        "endpoint.region": minio.region,
        "path.style.access": "true",
        # The default would go on to ask the metadata address of a cloud's machines.
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": minio.user,
        "secret.key": minio.key,
    }
    jars = {f"spark.{role}.extraClassPath": f"{os.environ['MLV_S3A_JARS']}/*" for role in ("driver", "executor")}
    return jars | {f"spark.hadoop.fs.s3a.{name}": value for name, value in hadoop.items()}


def wait_for(condition, what):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise TimeoutError(f"gave up waiting for {what}")


def fetch_json(port, path):
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{path}") as response:
        return json.load(response)


class Cluster:
    """Each worker has a core for the Connect server, and one for a program that is given the master's URL."""

    def __init__(self, folder, minio):
        assert PYTHON.exists(), f"{PYTHON} is missing; ./dev cluster installs it"
        self.folder, self.home = Path(folder), next(TOOLS.glob("spark/lib/*/site-packages/pyspark"))
        self._master_port, self._master_pages, self._connect_port, self._connect_pages = (free_port() for _ in range(4))
        self.master_url = f"spark://127.0.0.1:{self._master_port}"
        self.connect_url = f"sc://127.0.0.1:{self._connect_port}"
        self.workers, self._processes = [], []
        settings = DEFAULTS | s3a_settings(minio)
        (self.folder / "spark-defaults.conf").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))

    def variables(self, address=None):
        """For mlv, by default with the Connect server."""
        return {
            "MLV_SPARK": address or self.connect_url,
            "MLV_PYTHON": str(PYTHON),
            "PYSPARK_PYTHON": str(PYTHON),
            "JAVA_HOME": str(TOOLS / "java/lib/jvm"),
            "LANG": "C.UTF-8",
            "JAVA_TOOL_OPTIONS": JAVA_OPTIONS,
            "SPARK_CONF_DIR": str(self.folder),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(self.folder / "scratch"),
        }

    def __enter__(self):
        try:
            ports = ["--port", self._master_port, "--webui-port", self._master_pages]
            self._start("spark-class", "org.apache.spark.deploy.master.Master", "--host", "127.0.0.1", *ports)
            wait_for(self.status, "the master")
            self.add_worker()
            self.add_worker()
            self._start(
                *("spark-submit", "--master", self.master_url, "--name", "connect"),
                *("--conf", f"spark.connect.grpc.binding.port={self._connect_port}"),
                *("--conf", f"spark.ui.port={self._connect_pages}", "--driver-memory", "2g"),
                *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
            )
            wait_for(lambda: socket.create_connection(("127.0.0.1", self._connect_port)).close() or True, "Connect")
            self.wait_for_executors()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._processes:
            self.kill(process)

    def add_worker(self):
        work = self.folder / f"work-{len(self._processes)}"
        options = [
            "--host",
            "127.0.0.1",
            "--webui-port",
            free_port(),
            "--cores",
            2,
            "--memory",
            "2g",
            "--work-dir",
            work,
        ]
        self.workers.append(
            self._start("spark-class", "org.apache.spark.deploy.worker.Worker", *options, self.master_url)
        )

    def kill(self, process):
        """With its executors, as when a machine is lost."""
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def status(self):
        return fetch_json(self._master_pages, "json/")

    def ask_connect_server(self, path):
        """From its monitoring interface."""
        application = fetch_json(self._connect_pages, "api/v1/applications")[0]["id"]
        return fetch_json(self._connect_pages, f"api/v1/applications/{application}/{path}")

    def executors(self):
        return [executor for executor in self.ask_connect_server("executors") if executor["id"] != "driver"]

    def wait_for_executors(self):
        wait_for(lambda: len(self.executors()) == 2, "two executors")

    def _start(self, program, *arguments):
        with (self.folder / f"{len(self._processes)}.log").open("w") as log:
            process = subprocess.Popen(
                [self.home / "bin" / program, *map(str, arguments)],
                cwd=self.folder,
                env=environment(HOME=self.folder, SPARK_HOME=self.home, **self.variables()),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process
