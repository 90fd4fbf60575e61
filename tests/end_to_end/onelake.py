"""A lakehouse on an Azurite that takes only tokens and signatures."""

import base64
import json
import subprocess
from contextlib import contextmanager

from cloud_lakes import CloudMlv
from cloud_servers import TOOLS, Azurite


def make_certificate(file, name="IP:127.0.0.1"):
    """With its key, and signed by itself."""
    request = ["req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", "/CN=test"]
    request += ["-addext", f"subjectAltName={name}", "-keyout", file, "-out", file]
    subprocess.run([TOOLS / "toolchain/bin/openssl", *request], check=True, capture_output=True)
    return file


def token_of_az(end):
    """What `az account get-access-token` prints. Azurite checks a token's claims, and not its signature."""
    issuer = "https://sts.windows.net/00000000-0000-0000-0000-000000000000/"
    claims = {"aud": "https://storage.azure.com", "iss": issuer, "iat": 1, "nbf": 1, "exp": int(end)}
    parts = [json.dumps(part).encode() for part in ({"alg": "RS256", "typ": "JWT"}, claims, "unsigned")]
    token = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    return json.dumps({"accessToken": token, "expires_on": int(end)})


def bare_token(end):
    return json.loads(token_of_az(end))["accessToken"]


@contextmanager
def open_lakehouse(folder):
    """With a PATH that starts at the folder."""
    certificate = make_certificate(folder / "server.pem")
    with Azurite(folder, certificate, account="onelake") as server:
        mlv = CloudMlv(server, folder)
        mlv.lake = f"abfss://{mlv.bucket}@westeurope-onelake.dfs.fabric.microsoft.com/Sales.Lakehouse"
        mlv.variables |= {"PATH": f"{folder}:/usr/bin:/bin", "SSL_CERT_FILE": certificate}
        yield mlv
