"""What the tests of `mlv load` share."""

from pathlib import Path
from typing import Any

from program import Mlv


class Loader:
    """Loads text or bytes into the table t, and gives what was said on standard error."""

    def __init__(self, mlv: Mlv, folder: Path) -> None:
        self.mlv, self.folder = mlv, folder

    def __call__(self, content: str | bytes, *options: str, name: str = "a.csv", status: int = 0) -> str:
        file = self.folder / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        existed = self.mlv.lake.exists()
        errors: str = self.mlv.run("load", file, "--into", "t", *options, status=status).stderr
        assert status == 0 or existed or not self.mlv.lake.exists()
        return errors


def table(mlv: Mlv) -> tuple[str, list[list[Any]]]:
    """The columns and the rows of t."""
    result = mlv.json("sql", "SELECT * FROM t")
    return ", ".join(f"{column['name']} {column['type']}" for column in result["columns"]), result["rows"]
