"""A file's cells as text, by line number."""

import csv
from collections.abc import Iterable, Iterator
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from sparsepc.core.messages import listing

from ..options import LIMITS, MOST_BYTES, MOST_CELLS, MOST_COLUMNS, Options

Lines = dict[int, list[str]]
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def is_workbook(options: Options) -> bool:
    return options.file.suffix.lower() in WORKBOOKS


def separator(options: Options) -> str:
    return options.sep or ("\t" if options.file.suffix.lower() == ".tsv" else ",")


def read_cells(options: Options) -> tuple[Lines, str]:
    """Return the lines that hold anything, and which sheet they are from."""
    if not options.file.is_file():
        raise ValueError(f"There is no file at {options.file}.")
    if (size := options.file.stat().st_size) > MOST_BYTES:
        raise ValueError(f"The file has {size / 1e6:,.1f} MB. The limits are {LIMITS}.")
    if not is_workbook(options):
        return _within_limits(_text_lines(options)), ""
    try:
        with CalamineWorkbook.from_path(options.file) as book:
            names = book.sheet_names
            if (name := options.sheet or names[0]) not in names:
                raise ValueError(f"--sheet must be one of {listing(names)}.")
            sheet = book.get_sheet_by_name(name)
    except CalamineError as error:
        raise ValueError(
            f"The file cannot be read as a workbook ({error}). If it holds text, give "
            "it the ending .csv; if it has a password, save a copy without one."
        ) from None
    _check_size(sheet.height * sheet.width, sheet.width)
    point = options.decimal or "."
    rows = ([_as_text(cell, point) for cell in row] for row in sheet.iter_rows())
    return _within_limits(enumerate(rows, 1)), name if len(names) > 1 else ""


def _as_text(cell: Any, point: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", point)
    return str(cell)


def _text_lines(options: Options) -> Iterator[tuple[int, list[str]]]:
    line, sep = 1, separator(options)
    encoding = "utf-8-sig" if options.encoding == "utf-8" else options.encoding
    try:
        with options.file.open(encoding=encoding, newline="") as file:
            reader = csv.reader(file, delimiter=sep, skipinitialspace=True, strict=True)
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
    except LookupError:
        raise ValueError(f"--encoding {encoding!r} is not a known one.") from None
    except UnicodeError:
        raise ValueError(
            f"The file is not {options.encoding} text. Pass --encoding cp1252 for a "
            "CSV file from Excel in Western Europe or the Americas, or --encoding "
            "utf-16 for its Unicode text. A workbook needs its own ending, as in .xlsx."
        ) from None
    except csv.Error as error:
        raise ValueError(
            f"Line {line} cannot be split at {sep!r} ({error}). Look for a stray "
            "quotation mark, or pass the separator, as in --sep ';' or --sep tab."
        ) from None


def _check_size(cells: int, columns: int) -> None:
    if cells > MOST_CELLS or columns > MOST_COLUMNS:
        what = f"{columns:,} columns" if columns > MOST_COLUMNS else "too many cells"
        raise ValueError(f"The table has {what}. The limits are {LIMITS}.")


def _within_limits(rows: Iterable[tuple[int, list[str]]]) -> Lines:
    lines, count = {}, 0
    for line, row in rows:
        if any(cells := [cell.strip() for cell in row]):
            _check_size(count := count + len(cells), len(cells))
            lines[line] = cells
    return lines
