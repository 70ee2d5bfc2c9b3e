"""The output folder, which gets a whole report or nothing."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

TABLES = ("loadings.csv", "scores.csv")
# The variable that names the command's working folder. The cells find the analysis
# there, already computed, and leave their tables there until the report is whole.
STAGE = "TABLE_REPORT_STAGE"
RECORD = ".report-checksums.json"


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _record(folder: Path) -> dict[str, str]:
    """Return the checksum of each file as it was written here."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / RECORD).read_text()))
    return {}


def protect_input(source: Path, folder: Path, names: Sequence[str]) -> None:
    for name in names:
        path = folder / name
        if path.exists() and source.exists() and path.samefile(source):
            raise ValueError(
                f"The report's {path.name} would replace the input. Choose another "
                "folder with --out."
            )


def check_free(folder: Path, names: Sequence[str], overwrite: bool) -> None:
    """Refuse to replace anything but an earlier report's untouched files."""
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ValueError(
            f"{nearest} is not a folder that can be written to; see --out."
        )
    if (folder / "_quarto.yml").exists():
        raise ValueError(f"{folder} is a Quarto project. Give --out another folder.")
    record = _record(folder)
    for name in names:
        path = folder / name
        if not path.exists():
            continue
        if not path.is_file():
            raise ValueError(f"{path} is a folder. Give --out another one.")
        if not overwrite and record.get(path.name) != _checksum(path):
            raise ValueError(
                f"{path} was edited, or was not written by this command. Choose "
                "another folder with --out, or pass --overwrite to replace it."
            )


@contextmanager
def created(folder: Path) -> Iterator[None]:
    """Make the folder, and unmake what was made if it stays empty."""
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        for path in new:
            with suppress(OSError):
                path.rmdir()


def publish(files: dict[str, Path], folder: Path) -> None:
    """Copy everything beside its place first, so that only renames remain."""
    record = _record(folder)
    for name, path in files.items():
        record[name] = _checksum(path)
    with tempfile.TemporaryDirectory(prefix=".report-", dir=folder) as waiting:
        for name, path in files.items():
            shutil.copyfile(path, Path(waiting, name))
        Path(waiting, RECORD).write_text(json.dumps(record, indent=1))
        for name in (*files, RECORD):
            Path(waiting, name).replace(folder / name)
