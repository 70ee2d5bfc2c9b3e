"""The output folder, which gets a whole report or nothing."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .options import command_name
from .record import RECORD, Entry, Subject, checksum, read_record, write_record

TABLES = ("loadings.csv", "scores.csv")
# The variable that names the command's working folder. The cells find the analysis
# there, already computed, and leave their tables there until the report is whole.
STAGE = "TABLE_REPORT_STAGE"


@dataclass(frozen=True)
class Destination:
    """Where a report goes, and what it is about."""

    folder: Path
    subject: Subject | None
    edited: Path | None  # a saved report, which is rendered where it lies
    overwrite: bool

    @property
    def stem(self) -> str:
        return self.edited.stem if self.edited else "report"

    @property
    def go_elsewhere(self) -> str:
        if self.edited:
            return (
                f"Copy {self.edited.name} to another folder and mend its table's path"
            )
        return "Choose another folder with --out"


def protect_input(source: Path, folder: Path, names: Sequence[str]) -> None:
    for name in names:
        path = folder / name
        if path.exists() and source.exists() and path.samefile(source):
            raise ValueError(
                f"The report's {path.name} would replace the input. Give the table "
                "another name, and use that."
            )


def _check_folder(to: Destination) -> None:
    nearest = next(path for path in (to.folder, *to.folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ValueError(
            f"{nearest} is not a folder that can be written to. {to.go_elsewhere}."
        )
    if (to.folder / "_quarto.yml").exists():
        raise ValueError(f"{to.folder} is a Quarto project. {to.go_elsewhere}.")


def _make_way(path: Path, to: Destination) -> str:
    if to.edited:
        return "Rename it to keep it, or pass --overwrite to replace it."
    advice = f"{to.go_elsewhere}, or pass --overwrite to replace it."
    if path.suffix == ".qmd":
        advice += (
            f" To render it as it is, run: {command_name()} {shlex.quote(str(path))}"
        )
    return advice


def _is_untouched(path: Path, record: dict[str, Entry]) -> bool:
    return path.name in record and record[path.name].checksum == checksum(path)


def _belongs_to_another(name: str, record: dict[str, Entry], to: Destination) -> bool:
    earlier = record[name].subject
    if earlier and to.subject and earlier.is_same(to.subject, to.folder):
        return False
    if not to.edited:
        return True
    if name not in TABLES:
        return False
    # A report that is pointed at another table keeps its own loadings and scores,
    # unless a second report in the folder still goes with them.
    pages = [page for page in record if page not in TABLES]
    owners = {Path(page).stem for page in pages if record[page].subject == earlier}
    return owners != {to.stem}


def _another_table(earlier: Subject | None, to: Destination) -> str:
    which = f"another table ({earlier})" if earlier else "what may be another table"
    if to.edited:
        return (
            f"The loadings and scores in {to.folder} are those of {which}. Remove the "
            f"line report.save_tables() from {to.edited.name} to keep them, or pass "
            "--overwrite to replace them."
        )
    return (
        f"{to.folder} holds a report on {which}. {to.go_elsewhere}, or pass "
        "--overwrite to replace it."
    )


def check_free(to: Destination, names: Sequence[str]) -> None:
    """Refuse to replace anything but the untouched files of a report on this table."""
    _check_folder(to)
    taken = [to.folder / name for name in names if (to.folder / name).exists()]
    for path in taken:
        if not path.is_file():
            raise ValueError(f"{path} is a folder, where a file must go. Rename it.")
    if to.overwrite:
        return
    record = read_record(to.folder)
    changed = [path for path in taken if not _is_untouched(path, record)]
    for path in taken:
        if path not in changed and _belongs_to_another(path.name, record, to):
            raise ValueError(_another_table(record[path.name].subject, to))
    if changed:
        raise ValueError(
            f"{changed[0]} was edited, or was not written by this command. "
            f"{_make_way(changed[0], to)}"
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


def publish(files: dict[str, Path], to: Destination) -> None:
    """Copy everything beside its place first, so that only renames remain."""
    record = read_record(to.folder)
    for name, path in files.items():
        record[name] = Entry(checksum(path), to.subject)
    with tempfile.TemporaryDirectory(prefix=".report-", dir=to.folder) as waiting:
        for name, path in files.items():
            shutil.copyfile(path, Path(waiting, name))
        write_record(record, Path(waiting))
        for name in (*files, RECORD):
            Path(waiting, name).replace(to.folder / name)
