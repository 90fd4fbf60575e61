"""MinIO and Azurite on the loopback interface, with a small signing client of their own to see what they hold.

As a program, it starts both and prints the variables that reach them.
"""

import base64
import hashlib
import hmac
import http.client
import secrets
import shlex
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from email.utils import formatdate
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode, urlsplit
from xml.etree import ElementTree

from program import ROOT, TIMEOUT_SECONDS, environment

TOOLS = ROOT / ".env"
# Without these, an SDK that finds no key asks the metadata address of a cloud's machines.
NO_METADATA = {"AWS_EC2_METADATA_DISABLED": "true", "AZURE_TOKEN_CREDENTIALS": "AzureCliCredential"}


def free_port():
    """One below those that the system hands out, so that no other test gets it while its server is starting."""
    while True:
        port = 20000 + secrets.randbelow(12000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def keyed_hash(key, text):
    return hmac.digest(key, text.encode(), "sha256")


class CloudServer:
    """`certificate` is a PEM file with its key, and turns TLS on."""

    def __init__(self, folder, certificate=None):
        self.folder, self.certificate, self.port = Path(folder), certificate, free_port()
        self.scheme = "https" if certificate else "http"
        self.key = base64.b64encode(secrets.token_bytes(30)).decode()

    def __enter__(self):
        command, variables = self.command()
        assert Path(command[0]).exists(), f"{command[0]} is missing; ./dev servers installs it"
        log_file = self.folder / f"{self.name}.log"
        with log_file.open("w") as log:
            variables = environment(HOME=self.folder, **variables, **NO_METADATA)
            self.process = subprocess.Popen(command, cwd=self.folder, env=variables, stdout=log, stderr=log)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                if self.request("GET", self.path_of_buckets)[0] == 200:
                    return self
            time.sleep(0.1)
        self.__exit__()
        raise RuntimeError(f"{self.name} did not start:\n{log_file.read_text()}")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()

    def connect(self):
        if not self.certificate:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS)
        trust = ssl.create_default_context(cafile=self.certificate)
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS, context=trust)

    def request(self, method, target, body=b"", headers=None):
        """The status and the body."""
        headers = {"host": f"127.0.0.1:{self.port}", "content-length": str(len(body))} | (headers or {})
        with closing(self.connect()) as connection:
            connection.request(method, target, body, self.sign(method, target, headers))
            response = connection.getresponse()
            return response.status, response.read()

    def expect(self, *request):
        status, body = self.request(*request)
        assert status < 300, f"{request[:2]}: {status} {body}"
        return body

    def new_bucket(self):
        name = f"bucket-{secrets.token_hex(6)}"
        self.expect("PUT", self.path_of(name) + self.query_of_bucket)
        return name

    def get(self, bucket, key):
        return self.expect("GET", self.path_of(bucket, key))

    def put(self, bucket, key, body):
        self.expect("PUT", self.path_of(bucket, key), body, self.headers_of_put)

    def delete(self, bucket, key):
        self.expect("DELETE", self.path_of(bucket, key))


class Minio(CloudServer):
    name, user, region = "minio", "lakeviews", "us-east-1"
    path_of_buckets, query_of_bucket, headers_of_put = "/", "", None

    def command(self):
        arguments = ["server", "--quiet", "--address", f"127.0.0.1:{self.port}", self.folder / "buckets"]
        quiet = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off", "MINIO_CI_CD": "on"}
        root = {"MINIO_ROOT_USER": self.user, "MINIO_ROOT_PASSWORD": self.key}
        return [TOOLS / "minio/bin/minio", *arguments], quiet | root

    def url(self, bucket):
        return f"s3://{bucket}"

    def path_of(self, bucket, key=""):
        return quote(f"/{bucket}/{key}" if key else f"/{bucket}")

    def variables(self, port=None):
        """For mlv. `port` is a proxy's."""
        return NO_METADATA | {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.port}",
            "AWS_REGION": self.region,
            "AWS_ACCESS_KEY_ID": self.user,
            "AWS_SECRET_ACCESS_KEY": self.key,
        }

    def storage_options(self):
        """For delta-rs."""
        options = {name: value for name, value in self.variables().items() if name.startswith("AWS_")}
        return options | {"AWS_ALLOW_HTTP": "true"}

    def assume_role(self):
        """A document with temporary credentials."""
        body = b"Action=AssumeRole&Version=2011-06-15"
        headers = {"host": f"127.0.0.1:{self.port}", "content-type": "application/x-www-form-urlencoded"}
        with closing(self.connect()) as connection:
            connection.request(
                "POST", "/", body, self.sign("POST", "/", headers, "sts", hashlib.sha256(body).hexdigest())
            )
            return connection.getresponse().read()

    def sign(self, method, target, headers, service="s3", payload="UNSIGNED-PAYLOAD"):
        """Signature version 4. The names of `headers` are in lower case."""
        moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        headers = headers | {"x-amz-date": moment, "x-amz-content-sha256": payload}
        names = sorted(name for name in headers if name == "host" or name.startswith("x-amz-"))
        parts = urlsplit(target)
        query = urlencode(sorted(parse_qsl(parts.query, keep_blank_values=True)), quote_via=quote)
        lines = [method, parts.path, query, *(f"{name}:{headers[name]}" for name in names), "", ";".join(names)]
        digest = hashlib.sha256("\n".join([*lines, payload]).encode()).hexdigest()
        scope = f"{moment[:8]}/{self.region}/{service}/aws4_request"
        signature = f"AWS4{self.key}".encode()
        for text in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{moment}\n{scope}\n{digest}"]:
            signature = keyed_hash(signature, text)
        fields = f"Credential={self.user}/{scope}, SignedHeaders={';'.join(names)}, Signature={signature.hex()}"
        return headers | {"authorization": f"AWS4-HMAC-SHA256 {fields}"}

    def sizes(self, bucket, prefix=""):
        """Of the files, by key."""
        found, query = {}, {"list-type": 2, "prefix": prefix}
        while True:
            page = ElementTree.fromstring(self.expect("GET", f"/{bucket}?{urlencode(query, quote_via=quote)}"))
            found |= {item.findtext("{*}Key"): int(item.findtext("{*}Size")) for item in page.findall("{*}Contents")}
            query["continuation-token"] = page.findtext("{*}NextContinuationToken")
            if not query["continuation-token"]:
                return {key: size for key, size in found.items() if not key.endswith("/")}


class Azurite(CloudServer):
    name, account = "azurite", "lakeviews"
    query_of_bucket = "?restype=container"
    SIGNED_HEADERS = (
        *("content-encoding", "content-language", "content-length", "content-md5", "content-type", "date"),
        *("if-modified-since", "if-match", "if-none-match", "if-unmodified-since", "range"),
    )

    def __init__(self, folder, certificate=None, account=None):
        super().__init__(folder, certificate)
        self.account = account or self.account
        self.path_of_buckets = f"/{self.account}?comp=list"
        self.headers_of_put = {"x-ms-blob-type": "BlockBlob"}

    def command(self):
        arguments = ["--blobHost", "127.0.0.1", "--blobPort", str(self.port), "--inMemoryPersistence", "--silent"]
        arguments += ["--disableTelemetry", "--disableProductStyleUrl"]
        if self.certificate:
            arguments += ["--oauth", "basic", "--cert", self.certificate, "--key", self.certificate]
        script = TOOLS / "azurite/node_modules/azurite/dist/src/blob/main.js"
        return [TOOLS / "node/bin/node", script, *arguments], {"AZURITE_ACCOUNTS": f"{self.account}:{self.key}"}

    def url(self, bucket):
        return f"az://{bucket}"

    def path_of(self, bucket, key=""):
        return quote(f"/{self.account}/{bucket}/{key}" if key else f"/{self.account}/{bucket}")

    def variables(self, port=None):
        """For mlv. `port` is a proxy's. The endpoint serves every account, so no URL leaves this machine."""
        return NO_METADATA | {
            "AZURE_STORAGE_ENDPOINT": f"{self.scheme}://127.0.0.1:{port or self.port}/{{account}}",
            "AZURE_STORAGE_ACCOUNT_NAME": self.account,
            "AZURE_STORAGE_ACCOUNT_KEY": self.key,
        }

    def storage_options(self):
        """For delta-rs."""
        return {
            "azure_storage_endpoint": f"http://127.0.0.1:{self.port}/{self.account}",
            "azure_storage_account_name": self.account,
            "azure_storage_account_key": self.key,
            "allow_http": "true",
        }

    def signature_of(self, lines):
        return base64.b64encode(keyed_hash(base64.b64decode(self.key), "\n".join(lines))).decode()

    def sign(self, method, target, headers):
        """With the shared key. The names of `headers` are in lower case."""
        headers = {"x-ms-version": "2023-11-03"} | headers | {"x-ms-date": formatdate(usegmt=True)}
        signed = headers | ({"content-length": ""} if headers.get("content-length") == "0" else {})
        parts = urlsplit(target)
        lines = [method, *(signed.get(name, "") for name in self.SIGNED_HEADERS)]
        lines += [f"{name}:{value}" for name, value in sorted(headers.items()) if name.startswith("x-ms-")]
        lines.append(f"/{self.account}{parts.path}")
        lines += [f"{name}:{value}" for name, value in sorted(parse_qsl(parts.query, keep_blank_values=True))]
        return headers | {"authorization": f"SharedKey {self.account}:{self.signature_of(lines)}"}

    def shared_access_signature(self, permissions):
        """For the whole account."""
        fields = {"sp": permissions, "ss": "b", "srt": "sco", "se": "2099-01-01T00:00:00Z", "sv": "2019-12-12"}
        lines = [self.account, permissions, "b", "sco", "", fields["se"], "", "", fields["sv"], ""]
        return urlencode(fields | {"sig": self.signature_of(lines)})

    def sizes(self, bucket, prefix=""):
        """Of the files, by key."""
        found, query = {}, {"restype": "container", "comp": "list", "include": "metadata", "prefix": prefix}
        while True:
            target = f"{self.path_of(bucket)}?{urlencode({k: v for k, v in query.items() if v}, quote_via=quote)}"
            page = ElementTree.fromstring(self.expect("GET", target))
            files = (blob for blob in page.iter("Blob") if blob.find("Metadata/hdi_isfolder") is None)
            found |= {blob.findtext("Name"): int(blob.findtext("Properties/Content-Length")) for blob in files}
            query["marker"] = page.findtext("NextMarker")
            if not query["marker"]:
                return found


def main():
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        for kind in (Minio, Azurite):
            server = stack.enter_context(kind(folder))
            print(f"# {server.name} serves {server.url(server.new_bucket())}")
            print("export", *(f"{name}={shlex.quote(value)}" for name, value in server.variables().items()), flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
