"""Fetches what the live cells need, with npm and pip, once for each set of pins."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

SOURCE = Path("theme/live")
CACHE = Path(".live_cache")
PINS = ("package.json", "package-lock.json", ".npmrc", "requirements.txt")
# The wheel must match the Python and the Emscripten of the pinned Pyodide.
WHEEL = ["--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"]
PATIENCE = 600  # seconds


class Unavailable(Exception):
    """A package client is missing, or could not get a package."""


def _call(client: str, *command: str) -> None:
    try:
        subprocess.run(
            command,
            cwd=CACHE,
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


def fetch() -> Path:
    """Return a folder that holds node_modules and NumPy's wheel."""
    pins = b"".join((SOURCE / name).read_bytes() for name in PINS)
    digest = hashlib.sha256(pins).hexdigest()
    stamp = CACHE / "fetched"
    if stamp.exists() and stamp.read_text() == digest:
        return CACHE
    shutil.rmtree(CACHE, ignore_errors=True)
    CACHE.mkdir()
    for name in PINS:
        shutil.copy(SOURCE / name, CACHE)
    # By default, each client would spend minutes on a network that is not there.
    brief = ["--fetch-retries=1", "--fetch-retry-mintimeout=1000"]
    _call("npm", "npm", "ci", "--include=dev", "--no-audit", *brief)
    pip = [sys.executable, "-m", "pip", "download", "--retries=1", "--no-deps"]
    _call("pip", *pip, "--only-binary=:all:", *WHEEL, "-r", "requirements.txt")
    stamp.write_text(digest)
    return CACHE
