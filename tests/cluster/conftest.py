import pytest
from cloud_lakes import CloudMlv
from cloud_servers import Minio
from program import Mlv, find_shared
from spark_cluster import Cluster


class SparkMlv(Mlv):
    """The program, with the variables that reach a cluster. `embedded` is the same lake without them."""

    def __init__(self, lake, variables):
        super().__init__(lake)
        self.variables, self.embedded = variables, Mlv(lake)

    def run(self, *arguments, env=None, **options):
        return super().run(*arguments, env=self.variables | (env or {}), **options)

    def start(self, *arguments, env=None):
        return super().start(*arguments, env=self.variables | (env or {}))

    def paths(self):
        return [str(path.relative_to(self.lake)) for path in self.lake.rglob("*")]

    def get(self, path):
        return (self.lake / path).read_bytes()


class SparkCloudMlv(CloudMlv):
    """The same for a lake in MinIO, which Spark reaches through s3a://."""

    def __init__(self, minio, local, variables):
        super().__init__(minio, local)
        self.variables |= variables
        self.embedded = CloudMlv(minio, local, bucket=self.bucket)

    def paths(self):
        return list(self.sizes())


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as started:
        yield started


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, minio):
    with Cluster(tmp_path_factory.mktemp("cluster"), minio) as started:
        yield started


@pytest.fixture(params=["folder", "s3"])
def mlv(request, cluster, minio, tmp_path):
    """On a new lake. Spark could take the folder's path for a pattern. Only what asks for Spark runs there."""
    if request.param == "s3":
        return SparkCloudMlv(minio, tmp_path, cluster.variables())
    return SparkMlv(tmp_path / "a [b]=+é" / "lake", cluster.variables())


@pytest.fixture(scope="session")
def shared():
    return find_shared()
