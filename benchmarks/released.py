"""The released commit, imported from git history to run beside today's code."""

import importlib
import io
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from types import ModuleType
from typing import Any

from sparsepc.studies.speed import RELEASED
from sparsepc.studies.store import PROJECT


@cache
def released() -> ModuleType | None:
    """Return the released `sparsepc`, or None after saying that it is out of reach."""
    command = ["git", "-C", str(PROJECT), "archive", f"{RELEASED}:code", "sparsepc"]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode:
        print(f"Commit {RELEASED} is not in this clone; its stored times are kept.")
        return None
    today = _unload()
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        sys.path.insert(0, folder)
        try:
            package = importlib.import_module("sparsepc")
            assert str(package.__file__).startswith(folder)
            return package
        finally:
            sys.path.remove(folder)
            _unload()
            sys.modules.update(today)


def _unload() -> dict[str, Any]:
    """Take the package's modules out of the import cache; they go on working."""
    names = [name for name in sys.modules if name.split(".")[0] == "sparsepc"]
    return {name: sys.modules.pop(name) for name in names}
