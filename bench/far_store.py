"""MinIO on the loopback interface, behind a relay that makes it as slow to answer as a cloud."""

import os
import secrets
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from .lake import Lake
from .process import ROOT, free_port


class Relay:
    """A TCP proxy that counts HTTP requests and delays each one."""

    def __init__(self, port: int, delay_seconds: float, stack: ExitStack) -> None:
        self._target, self._delay = port, delay_seconds
        self._listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN))
        self.port: int = self._listener.getsockname()[1]
        self.requests = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, server = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._target))
                for source, target in [(client, server), (server, client)]:
                    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._copy, args=(source, target), daemon=True).start()

    def _copy(self, source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 20):
                if data.startswith((b"GET /", b"PUT /", b"HEAD /", b"POST /", b"DELETE /")):
                    self.requests += 1
                    time.sleep(self._delay)
                target.sendall(data)
        # A reset must be passed on too, or the client would wait for a reply that never comes.
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)


class Minio:
    """A MinIO server. Nothing waits for it to start, since mlv retries its requests."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder, self._key = folder, secrets.token_hex(20)
        (folder / "buckets/bench").mkdir(parents=True)
        self.port = free_port()
        variables = {"MINIO_ROOT_USER": "lakeviews", "MINIO_ROOT_PASSWORD": self._key, "HOME": str(folder)}
        variables |= {
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
            "MINIO_CALLHOME_ENABLE": "off",
            "MINIO_CI_CD": "on",
        }
        program = ROOT / ".env/minio/bin/minio"
        process = subprocess.Popen(
            [program, "server", "--quiet", "--address", f"127.0.0.1:{self.port}", folder / "buckets"],
            env={"PATH": os.environ["PATH"], **variables},
            stdout=subprocess.DEVNULL,
        )
        stack.callback(process.wait)
        stack.callback(process.kill)

    def lake(self, name: str, port: int | None = None) -> Lake:
        """Returns a lake in the server's bucket. Give a relay's `port` to reach it through that relay."""
        (self._folder / name / "lake").mkdir(parents=True, exist_ok=True)
        variables = (
            f"AWS_ENDPOINT_URL=http://127.0.0.1:{port or self.port}",
            "AWS_REGION=us-east-1",
            "AWS_ACCESS_KEY_ID=lakeviews",
            f"AWS_SECRET_ACCESS_KEY={self._key}",
            "AWS_EC2_METADATA_DISABLED=true",
        )
        return Lake(self._folder / name / "lake", url=f"s3://bench/{name}", variables=variables)
