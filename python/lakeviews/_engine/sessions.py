"""Spark sessions that share one connection. Settings belong to a session, so each combination gets its own."""

import contextlib
import os
import sys
import threading
from typing import TYPE_CHECKING

from .._functions import decode_functions
from .faults import StartError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# These settings decide what a query means and how files are read, so they override the cluster's defaults.
SETTINGS = {
    "spark.sql.caseSensitive": "false",
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.runSQLOnFiles": "false",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.writeLegacyFormat": "false",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.fieldId.read.enabled": "true",
    "spark.sql.parquet.fieldId.write.enabled": "true",
    "spark.sql.variant.writeShredding.enabled": "false",
    "spark.sql.parquet.variant.annotateLogicalType.enabled": "false",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
}


def connect(address: str) -> "SparkSession":
    # A parent notebook that uses Spark Connect exports these variables, which would override `address`.
    for name in ("SPARK_CONNECT_MODE_ENABLED", "SPARK_REMOTE"):
        os.environ.pop(name, None)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    from pyspark.sql import SparkSession

    if address.startswith("sc://"):
        session = SparkSession.builder.remote(address).create()
        check_answers(session)
        return session
    if address.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    builder = SparkSession.builder.master(address).appName("LakeViews")
    # In local mode, Spark's web UI would only open a port that nobody needs.
    quiet = {"spark.ui.showConsoleProgress": "false"} | (
        {"spark.ui.enabled": "false"} if address.startswith("local") else {}
    )
    return builder.config(map=quiet).getOrCreate()


def check_answers(session: "SparkSession") -> None:
    """Fails quickly if the server does not answer. By default the client retries for ten minutes."""
    from pyspark.sql.connect.client.retries import DefaultPolicy

    session.client.set_retry_policies([DefaultPolicy(max_retries=3)])
    session.conf.get("spark.sql.session.timeZone")
    session.client.set_retry_policies([DefaultPolicy()])


class Sessions:
    def __init__(self, address: str) -> None:
        self.address = address
        self._lock = threading.Lock()
        self._sessions: dict[tuple[object, ...], SparkSession] = {}

    def open(self, ansi: bool, time_zone: str, functions: str, *, runs: bool) -> "SparkSession":
        """Returns the session for these settings. Unless `runs`, UDFs are typed stubs, and their code is not loaded."""
        key = (ansi, time_zone, functions, runs or not functions)
        with self._lock:
            if key not in self._sessions:
                session = self._start()
                own = {"spark.sql.ansi.enabled": str(ansi).lower(), "spark.sql.session.timeZone": time_zone}
                for name, value in (SETTINGS | own).items():
                    session.conf.set(name, value)
                for function in decode_functions(functions):
                    function.register(session, runs=runs)
                self._sessions[key] = session
            return self._sessions[key]

    def interrupt(self, tag: str) -> None:
        for session in list(self._sessions.values()):
            with contextlib.suppress(Exception):
                session.interruptTag(tag)

    def close(self) -> None:
        for session in list(self._sessions.values()):
            with contextlib.suppress(Exception):
                session.stop()

    def _start(self) -> "SparkSession":
        if self._sessions and not self.address.startswith("sc://"):
            return next(iter(self._sessions.values())).newSession()
        try:
            return connect(self.address)
        except Exception as error:
            raise StartError from error
