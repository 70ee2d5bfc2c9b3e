"""What the workbook reader does not tell of an .xlsx sheet, from its markup."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from ..options import LIMITS, MOST_CELLS

MOST_MARKUP = 150 * MOST_CELLS  # bytes, which leaves room for a formula in each cell
BOOK = "xl/workbook.xml"
LINKS = "xl/_rels/workbook.xml.rels"
# The reader refuses a whole sheet for one of the newer errors, such as #SPILL!.
NEW_ERROR = re.compile(rb"<v>#(?!N/A|DIV/0|NAME|NULL|NUM|REF|VALUE)[A-Z_]+!?</v>")
HIDDEN = rb'(?=[^>]* hidden="(?:1|true)")'
HIDDEN_ROW = re.compile(rb"<row" + HIDDEN + rb'[^>]* r="(\d+)"')
HIDDEN_COLUMNS = re.compile(
    rb"<col" + HIDDEN + rb'(?=.*? min="(\d+))(?=.*? max="(\d+))'
)
UNSAVED = re.compile(
    rb'<c(?![^>]* t="str")[^>]* r="(\w+)"[^>]*>\s*<f[^>]*(?:/>|>[^<]*</f>)'
    rb"\s*(?:<v ?/>|<v></v>)?\s*</c>"
)


def _part(archive: ZipFile, name: str) -> str:
    """Return where the archive keeps this sheet."""
    book = ElementTree.fromstring(archive.read(BOOK))
    links = ElementTree.fromstring(archive.read(LINKS))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in book.iterfind(".//{*}sheet"):
        for key, link in sheet.items():
            if sheet.get("name") == name and key.endswith("}id"):
                return "xl/" + targets[link].lstrip("/").removeprefix("xl/")
    return ""


def _markup(archive: ZipFile, part: str) -> bytes:
    """Refuse early a sheet that is small only while it is compressed."""
    if archive.getinfo(part).file_size <= MOST_MARKUP:
        markup = archive.read(part)
        if markup.count(b"<v>") <= MOST_CELLS:
            return markup
    raise ValueError(f"The sheet has too many cells. The limits are {LIMITS}.")


def prepared(file: Path, name: str) -> tuple[io.BytesIO, bytes]:
    """Return a workbook that the reader accepts, and any markup of the sheet."""
    source = io.BytesIO(file.read_bytes())
    if not is_zipfile(file):
        return source, b""
    with ZipFile(file) as archive:
        parts = archive.namelist()
        part = _part(archive, name) if {BOOK, LINKS} <= set(parts) else ""
        if part not in parts:
            return source, b""
        markup, n_errors = NEW_ERROR.subn(b"<v>#N/A</v>", _markup(archive, part))
        if n_errors:
            source = io.BytesIO()
            with ZipFile(source, "w") as copy:
                for other in parts:
                    copy.writestr(
                        other, markup if other == part else archive.read(other)
                    )
            source.seek(0)
    return source, markup


def hidden_lines(markup: bytes) -> set[int]:
    return set(map(int, HIDDEN_ROW.findall(markup)))


def hidden_columns(markup: bytes, columns: range) -> list[int]:
    spans = [(int(low), int(high)) for low, high in HIDDEN_COLUMNS.findall(markup)]
    return [j for j in columns if any(low <= j <= high for low, high in spans)]


def unsaved_formulas(markup: bytes) -> list[str]:
    if b"</f>" not in markup:
        return []
    return [cell.decode() for cell in UNSAVED.findall(markup)]
