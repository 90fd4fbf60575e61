"""Support for Fabric notebooks: the attached lakehouse, access tokens and the large scratch disk."""

import atexit
import contextlib
import functools
import importlib
import os
import re
import shlex
import shutil
import socket
import sys
import tempfile
import threading
from pathlib import Path, PurePosixPath
from typing import Any

from ._errors import LakeError

MOUNT = PurePosixPath("/lakehouse/default")
ASK_FOR_TOKEN = (
    "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print(s.makefile().read())"
)


@functools.cache
def enter_notebook() -> Any:
    """Sets up the environment variables for `mlv` and returns `notebookutils`. Returns None outside Fabric."""
    try:
        utilities = importlib.import_module("notebookutils")
        # Stub packages, which provide this module for code editors, have no runtime context.
        if not utilities.runtime.context["currentWorkspaceId"]:
            return None
    except (ImportError, AttributeError, KeyError, TypeError):
        return None
    for variable, audience in {"MLV_AZURE_TOKEN_COMMAND": "storage", "MLV_POWER_BI_TOKEN_COMMAND": "pbi"}.items():
        if variable not in os.environ:
            os.environ[variable] = serve_tokens(utilities.credentials, audience)
    # The usual temporary folder has only 19 GB there.
    if (work := Path.home() / "work").is_dir():
        os.environ.setdefault("TMPDIR", str(work))
    return utilities


def serve_tokens(credentials: Any, audience: str) -> str:
    """Returns a command that prints a token. Only this process can get tokens, and a socket keeps them off the disk."""
    folder = tempfile.mkdtemp(prefix="mlv-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{folder}/token")
    listener.listen()

    def answer() -> None:
        while True:
            # A caller that gets no token reports that, and asks again.
            with listener.accept()[0] as caller, contextlib.suppress(Exception):
                caller.sendall(credentials.getToken(audience).encode())

    threading.Thread(target=answer, name="lakeviews tokens", daemon=True).start()
    return shlex.join([sys.executable, "-I", "-S", "-c", ASK_FOR_TOKEN, f"{folder}/token"])


def attached_lakehouse(context: Any) -> str:
    workspace, name = context.get("defaultLakehouseWorkspaceName"), context.get("defaultLakehouseName")
    if not name:
        raise LakeError("MLV_LAKE_NOT_FOUND", "this notebook has no default lakehouse", "Attach one, or give a URL.")
    item = f"{name}.Lakehouse"
    # OneLake takes no special characters in names, nor an id beside a name.
    if not re.fullmatch(r"[\w -]+", workspace or "", re.ASCII):
        workspace, item = context.get("defaultLakehouseWorkspaceId"), context.get("defaultLakehouseId")
    return f"abfss://{workspace}@onelake.dfs.fabric.microsoft.com/{item}"


def is_lake_chosen_elsewhere() -> bool:
    has_project = any((folder / "mlv.toml").exists() for folder in (Path.cwd(), *Path.cwd().parents))
    return has_project or bool(os.environ.get("MLV_LAKE") or os.environ.get("MLV_TARGET"))


def locate(location: str | None, target: str | None) -> str | None:
    """Returns the location to open. In Fabric, the attached lakehouse's URL replaces both a missing location and the
    mounted path, because commits through the mount are not safe."""
    if not (utilities := enter_notebook()):
        return location
    if location is None:
        return None if target or is_lake_chosen_elsewhere() else attached_lakehouse(utilities.runtime.context)
    if (path := PurePosixPath(location)).is_relative_to(MOUNT):
        return "/".join([attached_lakehouse(utilities.runtime.context), *path.relative_to(MOUNT).parts])
    return location
