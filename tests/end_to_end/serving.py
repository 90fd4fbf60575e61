"""Runs `mlv serve` on loopback, and holds every response to the OpenAPI document."""

import http.client
import json
import re
import signal
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jsonschema import Draft202012Validator
from program import PROGRAM, ROOT, TIMEOUT_SECONDS, environment

DOCUMENT = json.loads((ROOT / "src/server/openapi.json").read_text())
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in DOCUMENT["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}
TOKEN = "token-that-writes"
READ_TOKEN = "token-that-reads"
TOKENS = {"MLV_TOKEN": TOKEN, "MLV_READ_TOKEN": READ_TOKEN}
# There the statement decides what a token may do.
ROUTES_OF_SQL = re.compile(r"/sql$|[sS]essions|/cliservice|/downloads")
ENDLESS = "SELECT max(a.id * b.id % 7) FROM range(100000000) a, range(10000000) b"

SHOP = """
CREATE SCHEMA bronze; CREATE SCHEMA silver; CREATE SCHEMA gold;
CREATE TABLE bronze.orders (id INT, total INT);
INSERT INTO bronze.orders VALUES (1, 10), (2, 20), (3, NULL);
CREATE MATERIALIZED LAKE VIEW silver.orders (
  CONSTRAINT has_total CHECK (total IS NOT NULL) ON MISMATCH DROP,
  CONSTRAINT has_id CHECK (id IS NOT NULL) ON MISMATCH FAIL
) COMMENT 'Clean <b>orders</b>' TBLPROPERTIES ('mlv.area' = 'sales', 'mlv.tags' = 'daily')
AS SELECT * FROM bronze.orders;
CREATE VIEW silver.totals AS SELECT total FROM silver.orders;
CREATE MATERIALIZED LAKE VIEW gold.revenue AS SELECT sum(total) AS revenue FROM silver.totals;
"""
# A run that goes on until the test lets it end, with Server.open_gate.
GATE = "CREATE TASK bronze.gate WRITES (bronze.orders) AS COMMAND gate"


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: Any


def find_operation(method, path):
    for known, pattern in OPERATIONS:
        if known == method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", pattern), urlsplit(path).path):
            return known, pattern
    return None


def close_objects(schema):
    """The document lets later versions add keys. Here, one that it does not name is a mistake."""
    if "$ref" in schema:
        return close_objects(DOCUMENT["components"]["schemas"][schema["$ref"].split("/")[-1]])
    if "allOf" in schema:
        parts = [close_objects(part) for part in schema["allOf"]]
        return {
            "type": "object",
            "required": [key for part in parts for key in part.get("required", [])],
            "properties": {key: value for part in parts for key, value in part["properties"].items()},
            "additionalProperties": False,
        }
    closed = dict(schema)
    if "properties" in schema:
        closed["properties"] = {key: close_objects(value) for key, value in schema["properties"].items()}
        closed["additionalProperties"] = False
    for key in {"items", "additionalProperties"} & schema.keys():
        closed[key] = close_objects(schema[key])
    if "oneOf" in schema:
        closed["oneOf"] = [close_objects(choice) for choice in schema["oneOf"]]
    if schema.get("format") == "date-time":
        closed["pattern"] = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$"
    return closed


@cache
def validators_of(operation, status):
    """By media type."""
    responses = OPERATIONS[operation]["responses"]
    response = responses[str(status) if status < 400 else "default"]
    if "$ref" in response:
        response = DOCUMENT["components"]["responses"][response["$ref"].split("/")[-1]]
    content = response.get("content", {})
    return {kind: Draft202012Validator(close_objects(media["schema"])) for kind, media in content.items()}


def check_against_document(method, path, reply):
    if not (operation := find_operation(method, path)):
        return
    if validators := validators_of(operation, reply.status):
        validators[reply.headers.get_content_type()].validate(reply.body)
    else:
        assert reply.body == ""


def wait_for(condition):
    """Gives the first value that is true."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def make_certificate(folder, *names):
    """A certificate that signs itself, for loopback and the names. Gives its file, and the options that serve it."""
    certificate, key = folder / "lake.crt", folder / "lake.key"
    alternatives = ",".join(["IP:127.0.0.1", *(f"DNS:{name}" for name in ("localhost", *names))])
    command = [ROOT / ".env/toolchain/bin/openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
    command += [
        "-subj",
        "/CN=127.0.0.1",
        "-addext",
        f"subjectAltName={alternatives}",
        "-keyout",
        key,
        "-out",
        certificate,
    ]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, ["--tls-cert", certificate, "--tls-key", key]


def children_of(server):
    children = []
    for thread in Path(f"/proc/{server.process.pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            children += (thread / "children").read_text().split()
    return children


class Server:
    def __init__(self, mlv, *arguments, tokens=TOKENS, folder=None, variables=None):
        self.mlv = mlv
        self.folder = folder or mlv.lake.parent
        self.log_file = self.folder / f"server-{id(self)}.log"
        self.gate = f"gate=until [ -e '{self.folder}/gate' ]; do sleep 0.05; done"
        (self.folder / "spill").mkdir(exist_ok=True)
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "--lake", mlv.lake, "--allow-command", self.gate, "serve", "--port", "0", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment(TMPDIR=self.folder / "spill", **tokens, **(variables or {})),
            )
        self.greeting = self.process.stdout.read1().decode()
        found = re.search(r"https?://127\.0\.0\.1:(\d+)", self.greeting)
        assert found, self.log_file.read_text()
        self.url, self.port = found[0], int(found[1])
        self.sql_port = int(found[1]) if (found := re.search(r"SQL port: +(\d+)", self.greeting)) else None

    def stop(self, number=signal.SIGTERM):
        """Gives the exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS)

    def request(self, method, path, body=None, *, status=None, token=TOKEN, headers=None):
        """`body` is bytes or JSON, and a path without a slash in front is under /api/v1. No `status` takes any."""
        path = path.removeprefix(self.url)
        path = path if path.startswith("/") else f"/api/v1/{path}"
        headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
        with closing(self.connect()) as connection:
            connection.request(method, path, body if isinstance(body, bytes | None) else json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode()
        is_json = response.headers.get_content_type() == "application/json" and text
        reply = Reply(response.status, response.headers, json.loads(text) if is_json else text)
        assert status in (None, reply.status), f"{method} {path}: {reply.status} {text[:2000]}"
        check_against_document(method, path, reply)
        return reply

    def get(self, path, **options):
        return self.request("GET", path, status=200, **options).body

    def refusal(self, status, method, path, body=None, **options):
        """The error of a request that must be refused."""
        return self.request(method, path, body, status=status, **options).body["error"]

    def sql(self, text, status=200, token=TOKEN, **fields):
        return self.request("POST", "sql", {"sql": text} | fields, status=status, token=token).body

    def start_run(self, **request):
        return self.request("POST", "runs", request, status=202).body["run_id"]

    def finish(self, run_id):
        """The run, once it has ended."""
        wait_for(lambda: self.get(f"runs/{run_id}")["status"] not in ("Queued", "Running"))
        return self.get(f"runs/{run_id}")

    def refresh(self, **request):
        return self.finish(self.start_run(**request))

    def wait_at_gate(self):
        """The run that has reached the task of GATE."""
        return wait_for(
            lambda: [run for run in self.get("progress")["runs"] if run["steps"].get("bronze.gate") == "Running"]
        )[0]

    def open_gate(self):
        (self.folder / "gate").touch()

    def nodes(self):
        return by_name(self.get("lineage")["nodes"])

    def metrics(self):
        """By name and labels."""
        samples = (line.rsplit(" ", 1) for line in self.get("/metrics").splitlines() if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def log(self):
        return [json.loads(line) for line in self.log_file.read_text().splitlines()]


def by_name(items):
    return {item["name"]: item for item in items}
