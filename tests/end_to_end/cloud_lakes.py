"""A lake in a bucket of a loopback server, which mlv reaches by its URL and delta-rs by its own client."""

from cloud_servers import NO_METADATA
from deltalake import DeltaTable, write_deltalake
from program import Mlv


class CloudMlv(Mlv):
    """`local` is a folder for the program's cache. With a `proxy`, all of its requests go through that."""

    def __init__(self, cloud, local, proxy=None, bucket=None):
        self.cloud, self.local, self.proxy = cloud, local, proxy
        self.bucket = bucket or cloud.new_bucket()
        self.lake = f"{cloud.url(self.bucket)}/lake"
        self.variables = cloud.variables(proxy and proxy.port) | {"MLV_CACHE_DIR": local / "cache"}

    def environment(self, env):
        """A variable of `env` that is None is left out."""
        return {
            name: value for name, value in (self.variables | (env or {})).items() if value is not None
        } | NO_METADATA

    def run(self, *arguments, env=None, **options):
        return super().run(*arguments, env=self.environment(env), **options)

    def start(self, *arguments, env=None, cwd=None):
        return super().start(*arguments, env=self.environment(env), cwd=cwd)

    def folder(self, table):
        return f"{self.lake}/Tables/{table.replace('.', '/')}"

    def delta_table(self, table):
        return DeltaTable(self.folder(table), storage_options=self.cloud.storage_options())

    def write_with_delta_rs(self, table, rows, **options):
        write_deltalake(self.folder(table), rows, storage_options=self.cloud.storage_options(), **options)

    def sizes(self, table=None):
        """Of the files of a table or of the lake, by their paths in it."""
        prefix = f"lake/Tables/{table.replace('.', '/')}/" if table else "lake/"
        return {key.removeprefix(prefix): size for key, size in self.cloud.sizes(self.bucket, prefix).items()}

    def put(self, path, body):
        self.cloud.put(self.bucket, f"lake/{path}", body)

    def get(self, path):
        return self.cloud.get(self.bucket, f"lake/{path}")
