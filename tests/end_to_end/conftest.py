import os
import shutil
from pathlib import Path

import pytest
from cloud_lakes import CloudMlv
from cloud_servers import NO_METADATA, Azurite, Minio
from faulty_proxy import Proxy
from loading import Loader
from program import Mlv, find_shared
from projects import Project, deploy_shop
from real_spark import Spark
from serving import SHOP, Server
from spark.client import open_session

# delta-rs runs in this process.
os.environ.update(NO_METADATA)


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the stress tests in full, and not a seeded sample")


@pytest.fixture
def long(request):
    return request.config.getoption("--long")


@pytest.fixture
def report(capsys):
    """Shows a line, such as a measured time, even though the test passes."""

    def show(line):
        with capsys.disabled():
            print(f"\n{line}")

    return show


@pytest.fixture
def mlv(tmp_path):
    """The program, on a lake that does not exist yet."""
    return Mlv(tmp_path / "lake")


@pytest.fixture
def folder(mlv):
    """The lake's Files/in/, for a view of files to read."""
    path = mlv.lake / "Files" / "in"
    path.mkdir(parents=True)
    (mlv.lake / "Tables").mkdir()
    return path


@pytest.fixture
def serve(mlv):
    """Starts servers on the lake, which must all stop cleanly when the test ends."""
    servers = []

    def start(*arguments, **options):
        servers.append(Server(mlv, *arguments, **options))
        return servers[-1]

    yield start
    assert [server.stop() for server in servers] == [0] * len(servers)


@pytest.fixture
def shop(mlv, serve):
    """A server on a lake with a small pipeline."""
    mlv.sql(SHOP)
    return serve()


@pytest.fixture
def load(mlv: Mlv, tmp_path: Path) -> Loader:
    return Loader(mlv, tmp_path)


@pytest.fixture(scope="session")
def shared():
    return find_shared()


@pytest.fixture(scope="session")
def deployed_shop(tmp_path_factory):
    return deploy_shop(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def project(deployed_shop, tmp_path):
    """A small project that is applied to its target prod, which has rows."""
    return Project(shutil.copytree(deployed_shop.folder, tmp_path / "shop"))


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    with Azurite(tmp_path_factory.mktemp("azurite")) as server:
        yield server


@pytest.fixture(params=["minio", "azurite"])
def cloud(request):
    """Each server in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def remote(cloud, tmp_path):
    """The program, on a lake in a new bucket."""
    return CloudMlv(cloud, tmp_path)


@pytest.fixture
def proxied(cloud, tmp_path):
    """As `remote`, through a proxy."""
    with Proxy(cloud) as proxy:
        yield CloudMlv(cloud, tmp_path, proxy)


@pytest.fixture
def spark(mlv):
    with open_session() as session:
        yield Spark(session, mlv)
