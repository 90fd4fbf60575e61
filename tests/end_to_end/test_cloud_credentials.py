"""How a cloud's credentials are found and renewed, and that they are never shown."""

import base64
import json
import time
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest
from cloud_lakes import CloudMlv
from faulty_proxy import Proxy, answer, first, forward
from onelake import bare_token, open_lakehouse, token_of_az
from serving import SHOP

CREATE = "CREATE TABLE t AS SELECT 1 AS n"
NO_AWS_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}
NO_AZURE_KEYS = {"AZURE_STORAGE_ACCOUNT_NAME": None, "AZURE_STORAGE_ACCOUNT_KEY": None}
WRONG_KEY = base64.b64encode(b"a key that opens nothing").decode()


def write_program(file, first_output, later_output):
    file.write_text(
        f"#!/bin/sh\nif mkdir '{file}.ran' 2>/dev/null\nthen echo '{first_output}'\nelse echo '{later_output}'\nfi"
    )
    file.chmod(0o755)
    return file


def assert_absent(secrets, mlv, results):
    texts = [(result.stdout + result.stderr).encode() for result in results]
    texts += [mlv.get(path) for path in mlv.sizes()]
    texts += [file.read_bytes() for file in (mlv.local / "cache").rglob("*") if file.is_file()]
    texts += [
        str(mlv.read_with_delta_rs(f"dbo.{name}").to_pylist()).encode() for name in ("sys_runs", "sys_dq_metrics")
    ]
    assert [secret for secret in secrets if any(secret.encode() in text for text in texts)] == []


def test_secrets_are_in_no_output_and_no_file(proxied):
    def quote_the_request(handler, exchange):
        text = f"{exchange.target} {exchange.headers}".replace("&", "&amp;")
        handler.reply(403, {"content-type": "application/xml"}, f"<Error><Message>{text}</Message></Error>".encode())

    cloud, env = proxied.cloud, {"MLV_TRACE": 1, "AZURE_LOG_LEVEL": "verbose"}
    secrets = [cloud.key, WRONG_KEY, "Signature=", "SharedKey ", "sig="]
    if cloud.name == "azurite":
        env |= {
            "AZURE_STORAGE_ACCOUNT_KEY": None,
            "AZURE_STORAGE_SAS_TOKEN": "?" + cloud.shared_access_signature("rwdlac"),
        }
    results = [proxied.sql(SHOP + "INSERT INTO bronze.orders VALUES (4, 5)", env=env)]
    proxied.proxy.choose = first(10**6, lambda exchange: "/bronze/orders/part-" in exchange.path, quote_the_request)
    results.append(proxied.run("refresh", env=env, status=1))
    proxied.proxy.heal()
    results.append(proxied.run("refresh", env=env))
    results.append(
        proxied.run("ls", env={"AWS_SECRET_ACCESS_KEY": WRONG_KEY, "AZURE_STORAGE_ACCOUNT_KEY": WRONG_KEY}, status=1)
    )
    assert "access is denied" in results[1].stderr
    assert "access is denied" in results[3].stderr
    endpoint = f"http://user:{WRONG_KEY}@127.0.0.1:{cloud.port}"
    results.append(proxied.run("ls", env={"AWS_ENDPOINT_URL": endpoint, "AZURE_STORAGE_ENDPOINT": endpoint}, status=1))
    assert "without a user" in results[-1].stderr
    results.append(proxied.run("load", f"{proxied.lake}/a.csv?sig={WRONG_KEY}", "--into", "t", status=None))
    assert "must not hold a password" in results[-1].stderr
    assert_absent(secrets, proxied, results)


def test_s3_says_that_it_has_no_credentials(minio, tmp_path):
    assert "no credentials were found" in CloudMlv(minio, tmp_path).run("ls", env=NO_AWS_KEYS, status=1).stderr


def test_s3_follows_a_bucket_to_its_region(minio, tmp_path):
    moved = answer(301, {"x-amz-bucket-region": "eu-west-3"}, b"<Error><Code>PermanentRedirect</Code></Error>")
    with Proxy(minio) as proxy:
        proxy.choose = lambda exchange: forward if "/eu-west-3/" in exchange.headers["authorization"] else moved
        assert CloudMlv(minio, tmp_path, proxy).json("sql", f"{CREATE}; FROM t SELECT n", env={"AWS_REGION": None})[
            "rows"
        ] == [[1]]
        assert sum(exchange.fault is moved for exchange in proxy.take()) == 1


def test_s3_renews_the_credentials_of_a_process(minio, tmp_path):
    def temporary_credentials(seconds):
        reply = ElementTree.fromstring(minio.assume_role())
        found = {name: reply.findtext(f".//{{*}}{name}") for name in ("AccessKeyId", "SecretAccessKey", "SessionToken")}
        end = datetime.fromtimestamp(time.time() + seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return found | {"Version": 1, "Expiration": end}

    def outlast_the_first(exchange):
        time.sleep(max(0, end - time.time()) if exchange.is_commit else 0)
        return forward

    old, new, end = temporary_credentials(8), temporary_credentials(3600), time.time() + 9
    program = write_program(tmp_path / "credentials", json.dumps(old), json.dumps(new))
    (tmp_path / "config").write_text(f"[profile lake]\ncredential_process = {program}\n")
    with Proxy(minio) as proxy:
        proxy.choose = outlast_the_first
        env = NO_AWS_KEYS | {"AWS_CONFIG_FILE": tmp_path / "config", "AWS_PROFILE": "lake"}
        assert CloudMlv(minio, tmp_path, proxy).json("sql", f"{CREATE}; FROM t SELECT n", env=env)["rows"] == [[1]]
        assert proxy.take()[-1].headers["x-amz-security-token"] == new["SessionToken"]


def test_azure_takes_a_connection_string_and_every_form_of_url(azurite, tmp_path):
    mlv = CloudMlv(azurite, tmp_path)
    endpoint = f"BlobEndpoint=http://127.0.0.1:{azurite.port}/{azurite.account}"
    mlv.sql(CREATE)
    for secret in (
        f"AccountName={azurite.account};AccountKey={azurite.key}",
        f"SharedAccessSignature={azurite.shared_access_signature('rl')}",
    ):
        env = NO_AZURE_KEYS | {
            "AZURE_STORAGE_ENDPOINT": None,
            "AZURE_STORAGE_CONNECTION_STRING": f"{endpoint};{secret};",
        }
        assert mlv.json("sql", "FROM t SELECT n", env=env)["rows"] == [[1]]
    assert "access is denied" in mlv.sql("INSERT INTO t VALUES (2)", env=env, status=1).stderr
    for url in (
        f"abfss://{mlv.bucket}@{azurite.account}.dfs.core.windows.net/lake",
        f"https://{azurite.account}.blob.core.windows.net/{mlv.bucket}/lake",
    ):
        mlv.lake = url
        assert mlv.rows("FROM t SELECT n") == [[1]]


@pytest.mark.parametrize("host", ["other.dfs.core.windows.net", "onelake.dfs.fabric.microsoft.com"])
def test_azure_uses_a_key_only_for_its_account(azurite, tmp_path, host):
    with Proxy(azurite) as proxy:
        mlv = CloudMlv(azurite, tmp_path, proxy)
        mlv.lake = f"abfss://{mlv.bucket}@{host}/Sales.Lakehouse"
        assert "no key or signature is set" in mlv.run("ls", status=1).stderr
        assert proxy.take() == []


@pytest.fixture
def onelake(tmp_path):
    with open_lakehouse(tmp_path) as mlv:
        yield mlv


def test_onelake_is_opened_by_tokens_that_renew(onelake, tmp_path):
    mlv, server = onelake, onelake.cloud
    (tmp_path / "az").write_text("#!/bin/sh\nexit 1")
    (tmp_path / "az").chmod(0o755)
    assert "az login" in mlv.run("ls", status=1).stderr

    lasting = token_of_az(time.time() + 3600)
    write_program(tmp_path / "az", lasting, lasting)
    script = f"{CREATE}; CREATE MATERIALIZED LAKE VIEW v AS SELECT n FROM t; INSERT INTO t VALUES (2)"
    mlv.run("--allow-command", "wait=true", "sql", f"{script}; CREATE TASK wait WRITES (t) AS COMMAND wait")

    # The run's first token ends while its task waits, and the server then refuses it.
    end = int(time.time()) + 8
    (tmp_path / "az.ran").rmdir()
    write_program(tmp_path / "az", token_of_az(end), lasting)
    mlv.run("--allow-command", f"wait=until [ $(date +%s) -gt {end} ]; do sleep 0.2; done", "refresh")
    assert mlv.rows("SELECT sum(n) FROM v") == [[3]]
    assert server.sizes(mlv.bucket, "Sales.Lakehouse/Tables/dbo/v/_delta_log/")
    assert "certificate is not trusted" in mlv.run("ls", env={"SSL_CERT_FILE": None}, status=1).stderr


def test_onelake_takes_a_given_token_a_command_or_a_signature(onelake):
    token = bare_token(time.time() + 3600)
    onelake.lake = f"abfss://{onelake.bucket}@0123abcd.z01.dfs.fabric.microsoft.com/Sales.Lakehouse"
    onelake.sql(CREATE, env={"MLV_AZURE_TOKEN": token})
    signature = onelake.cloud.shared_access_signature("rwdlac")
    for variables in ({"MLV_AZURE_TOKEN_COMMAND": f"echo {token}"}, {"AZURE_STORAGE_SAS_TOKEN": signature}):
        onelake.sql("INSERT INTO t VALUES (1)", env=variables)
    assert "3" in onelake.sql("SELECT sum(n) FROM t", env={"MLV_AZURE_TOKEN": token}).stdout
    for command in (f"echo {token}; exit 1", f"echo Your token: {token}"):
        refusal = onelake.run("ls", env={"MLV_AZURE_TOKEN_COMMAND": command}, status=1).stderr
        assert "MLV_AZURE_TOKEN_COMMAND" in refusal
        assert token not in refusal
