"""The cells of a text file."""

import csv
import io
from collections.abc import Iterator

from charset_normalizer import from_bytes
from clevercsv import Detector

from ..options import Options
from .cells import Cells, within_limits

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
SEPARATORS = {
    ",": "commas",
    ";": "semicolons",
    "\t": "tabs",
    "|": "vertical bars",
    " ": "spaces",
}
SAMPLE = 300_000  # characters, in which the separator is found within a second


def read_delimited(options: Options) -> Cells:
    text, encoding = _decoded(options)
    text = text.replace("\0", "").replace("\x1a", "")  # padding, and DOS's last byte
    if not text.strip():
        raise ValueError("The file is empty, and so has no rows.")
    separator = options.sep or _separator(text)
    taken = []
    if encoding not in ("utf_8", options.encoding):
        taken.append(
            f"The text was read as {ENCODINGS[encoding]}. If its letters look wrong, "
            "pass --encoding."
        )
    if separator not in (",", options.sep):
        taken.append(f"The fields are separated by {SEPARATORS[separator]}.")
    return Cells(within_limits(_rows(text, separator)), separator, taken=taken)


def _decoded(options: Options) -> tuple[str, str]:
    data = options.file.read_bytes()
    if options.encoding:
        return _decoded_as(data, options.encoding), options.encoding
    # Shown one character, the library takes the first encoding that decodes the file.
    # Shown more, it judges by the look of prose, and takes a UTF-8 "€" for "â‚¬".
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=10,
        cp_isolation=list(ENCODINGS),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise ValueError(
            "The file is not a workbook, nor text in UTF-8, UTF-16 or Windows-1252. If "
            "it is other text, name its encoding, as in --encoding shift_jis."
        )
    return str(match), match.encoding


def _decoded_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"--encoding {encoding!r} is not a known one.") from None
    except UnicodeError:
        raise ValueError(
            f"The file is not {encoding} text. Leave out --encoding, or name another."
        ) from None


def _separator(text: str) -> str:
    dialect = Detector().detect(text[:SAMPLE], delimiters=list(SEPARATORS))
    if dialect is None or not dialect.delimiter:
        raise ValueError(
            "The file has no rows that a comma, semicolon, tab, bar or space divides "
            "evenly. If another mark separates the fields, pass it, as in --sep :."
        )
    return str(dialect.delimiter)


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    line = 1
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1  # a quoted cell may span lines
    except csv.Error as error:
        raise ValueError(
            f"Line {line} cannot be split at {separator!r} ({error}). Look for a stray "
            "quotation mark, or pass the separator, as in --sep ';' or --sep tab."
        ) from None
