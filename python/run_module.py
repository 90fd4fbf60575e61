"""Runs `main` of the named module. `mlv` starts this script, so it gets the package version that lies beside it."""

import importlib
import sys

if __name__ == "__main__":
    importlib.import_module(sys.argv[1]).main()
