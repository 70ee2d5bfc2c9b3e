"""The hidden record of what the command wrote in a folder, and on which table."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from .options import Options
from .saved import Source

RECORD = ".report-checksums.json"


@dataclass(frozen=True)
class Subject:
    """The table that a report is about. Its contents may change."""

    path: str  # from the report's folder, so that the two can move together
    sheet: str | None

    def __str__(self) -> str:
        return self.path if self.sheet is None else f"{self.path}, sheet {self.sheet}"

    def is_same(self, other: "Subject", folder: Path) -> bool:
        same_file = (folder / self.path).resolve() == (folder / other.path).resolve()
        return same_file and self.sheet == other.sheet


@dataclass(frozen=True)
class Entry:
    checksum: str
    subject: Subject | None  # None if the report computes its table's name


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _default_sheet(file: Path) -> str | None:
    from .reading.workbook import ask_for_sheet, is_workbook  # needs the extra

    options = Options(file)
    with suppress(ValueError, OSError):  # the reading will name the fault
        if is_workbook(options):
            return str(ask_for_sheet(options)["name"])
    return None


def subject_of(file: Path, sheet: str | None, folder: Path) -> Subject:
    """Name the sheet even if it was not asked for, since sheets can be reordered."""
    return Subject(os.path.relpath(file, folder), sheet or _default_sheet(file))


def subject_named_in(source: Source, folder: Path) -> Subject | None:
    given = {name: argument.value for name, argument in source.arguments().items()}
    file = given.get("file")
    sheet = given.get("sheet")
    if isinstance(file, str) and isinstance(sheet, str | None):
        return subject_of(folder / file, sheet, folder)
    return None


def _entry(stored: dict | str, folder: Path) -> Entry:
    if isinstance(stored, dict):
        subject = stored["subject"] and Subject(**stored["subject"])
        return Entry(stored["checksum"], subject)
    # Earlier releases kept only the checksum, but their report.qmd names the table.
    with suppress(ValueError, OSError):
        source = Source.read(folder / "report.qmd")
        return Entry(stored, subject_named_in(source, folder))
    return Entry(stored, None)


def read_record(folder: Path) -> dict[str, Entry]:
    """Return an entry for each file that was written here and is still here."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        stored = dict(json.loads((folder / RECORD).read_text()))
        present = [name for name in stored if (folder / name).is_file()]
        return {name: _entry(stored[name], folder) for name in present}
    return {}


def write_record(record: dict[str, Entry], folder: Path) -> None:
    stored = {name: asdict(entry) for name, entry in record.items()}
    (folder / RECORD).write_text(json.dumps(stored, indent=1))
