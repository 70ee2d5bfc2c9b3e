"""Fetches what the live cells need, with npm and pip, once for each set of pins."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

SOURCE = Path("theme/live")
CACHE = Path(".live_cache")
STAMP = CACHE / "fetched"
PINS = ("package.json", "package-lock.json", ".npmrc", "requirements.txt")
# The wheel must match the Python and the Emscripten of the pinned Pyodide.
WHEEL = ["--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"]
PATIENCE = 600  # seconds


class Unavailable(Exception):
    """A package client is missing, or could not get a package."""


def call(client: str, *command: str) -> None:
    """Run a command in the cache, where it finds the packages that are there."""
    try:
        subprocess.run(
            command,
            cwd=CACHE,
            env=os.environ | {"NODE_PATH": str(CACHE.resolve() / "node_modules")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=True,
        )
    except FileNotFoundError as error:
        raise Unavailable(f"{client} is not installed.") from error
    except subprocess.TimeoutExpired as error:
        raise Unavailable(f"{client} took over {PATIENCE} seconds.") from error
    except subprocess.CalledProcessError as error:
        said = "\n".join(error.stderr.strip().splitlines()[:6])
        raise Unavailable(f"{client} failed:\n{said}") from error


def _digest() -> str:
    """Sum up the pins and the size of each cached file, so that damage shows too."""
    pins = [(SOURCE / name).read_bytes() for name in PINS]
    files = sorted(file for file in CACHE.rglob("*") if file.is_file())
    sizes = [(file.name, file.stat().st_size) for file in files if file != STAMP]
    return hashlib.sha256(repr([pins, sizes]).encode()).hexdigest()


def fetch() -> Path:
    """Return a folder that holds node_modules and NumPy's wheel."""
    if STAMP.exists() and STAMP.read_text() == _digest():
        return CACHE
    shutil.rmtree(CACHE, ignore_errors=True)
    CACHE.mkdir()
    for name in PINS:
        shutil.copy(SOURCE / name, CACHE)
    # By default, each client would spend minutes on a network that is not there.
    brief = ["--fetch-retries=1", "--fetch-retry-mintimeout=1000"]
    call(
        "npm", "npm", "ci", "--include=dev", "--include=optional", "--no-audit", *brief
    )
    if not (CACHE / "node_modules/.package-lock.json").exists():  # it writes this last
        raise Unavailable("npm ended without installing the packages.")
    pip = [sys.executable, "-m", "pip", "download", "--retries=1", "--no-deps"]
    call("pip", *pip, "--only-binary=:all:", *WHEEL, "-r", "requirements.txt")
    STAMP.write_text(_digest())
    return CACHE
