"""Whether the report's packages and Quarto are there, and how to get them."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlparse

PROJECT = "sparsepc"
OLDEST_QUARTO = (1, 4)  # the first to make a PDF with Typst
TESTED_QUARTO = (1, 9)
GET_QUARTO = (
    "Install version {}.{} or later from https://quarto.org/docs/get-started/"
).format(*TESTED_QUARTO)


def _what_to_install() -> list[str]:
    """Name the place that the project came from, since it is on no package index."""
    record = metadata.distribution(PROJECT).read_text("direct_url.json")
    origin = json.loads(record or "{}")
    url = origin.get("url", "")
    if vcs := origin.get("vcs_info"):
        revision = (
            f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        )
        return [f"{PROJECT}[report] @ {vcs['vcs']}+{url}{revision}"]
    if url and not url.startswith("file:"):
        return [f"{PROJECT}[report] @ {url}"]
    path = unquote(urlparse(url).path)
    if not (path and Path(path).exists()):
        return ["PATH/TO/THE/CLONE[report]"]
    editable = origin.get("dir_info", {}).get("editable")
    return ["-e", f"{path}[report]"] if editable else [f"{path}[report]"]


def _has_packages() -> bool:
    try:
        from packaging.requirements import Requirement  # itself part of the extra

        for wanted in map(Requirement, metadata.requires(PROJECT) or []):
            if wanted.marker and wanted.marker.evaluate({"extra": "report"}):
                version = metadata.version(wanted.name)
                if not wanted.specifier.contains(version, prereleases=True):
                    return False
    except ImportError:  # which a package that is not found also is
        return False
    return True


def has_kernel() -> bool:
    """An editable install learns of `kernel.py` only when it is made again."""
    group = "jupyter_client.kernel_provisioners"
    return bool(metadata.entry_points(group=group, name=PROJECT))


def check_packages() -> None:
    if not (_has_packages() and has_kernel()):
        line = shlex.join([sys.executable, "-m", "pip", "install", *_what_to_install()])
        raise ValueError(
            f"The report needs packages that are missing or too old. Run: {line}"
        )


def _quarto_version() -> tuple[int, int]:
    if not shutil.which("quarto"):
        raise ValueError(
            f"The report needs Quarto, which is not on the PATH. {GET_QUARTO}"
        )
    answer = subprocess.run(["quarto", "--version"], capture_output=True, text=True)
    version = re.match(r"(\d+)\.(\d+)", answer.stdout)
    if not version:
        raise ValueError(
            "Quarto is on the PATH but does not start. If it came from conda, "
            f"activate its environment. Otherwise: {GET_QUARTO}"
        )
    return int(version[1]), int(version[2])


def check_quarto() -> None:
    major, minor = _quarto_version()
    if (major, minor) < OLDEST_QUARTO:
        raise ValueError(
            f"Quarto {major}.{minor} is too old to render the report. {GET_QUARTO}"
        )


def doubt_about_quarto() -> str:
    """Return what to add to a failure, if Quarto's age could be its cause."""
    major, minor = _quarto_version()
    if (major, minor) >= TESTED_QUARTO:
        return ""
    return f"\nQuarto {major}.{minor} may be too old for this report. {GET_QUARTO}"
