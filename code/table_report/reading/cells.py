"""A file's cells as text, by line number."""

import csv
from collections.abc import Iterable, Iterator
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from sparsepc.core.messages import listing

from ..options import LIMITS, MOST_BYTES, MOST_CELLS, MOST_COLUMNS, Options

Lines = dict[int, list[str]]
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def is_workbook(options: Options) -> bool:
    return options.file.suffix.lower() in WORKBOOKS


def separator(options: Options) -> str:
    if options.sep:
        return options.sep
    return "\t" if options.file.suffix.lower() == ".tsv" else ","


def read_cells(options: Options) -> tuple[Lines, str]:
    """Return the lines that hold anything, and their sheet if there was a choice."""
    if not options.file.is_file():
        raise ValueError(f"There is no file at {options.file}.")
    size = options.file.stat().st_size
    if size > MOST_BYTES:
        raise ValueError(f"The file has {size / 1e6:,.1f} MB. The limits are {LIMITS}.")
    if not is_workbook(options):
        return _within_limits(_text_lines(options)), ""
    sheet, name = _open_sheet(options)
    _check_size(sheet.height * sheet.width, sheet.width)
    return _within_limits(_sheet_lines(sheet, options)), name


def _open_sheet(options: Options) -> tuple[CalamineSheet, str]:
    """Return the sheet, and its name unless it is the only one."""
    try:
        with CalamineWorkbook.from_path(options.file) as book:
            names = book.sheet_names
            name = options.sheet or names[0]
            if name not in names:
                raise ValueError(f"--sheet must be one of {listing(names)}.")
            sheet = book.get_sheet_by_name(name)
    except CalamineError as error:
        raise ValueError(
            f"The file cannot be read as a workbook ({error}). If it holds text, give "
            "it the ending .csv; if it has a password, save a copy without one."
        ) from None
    if len(names) == 1:
        return sheet, ""
    return sheet, name


def _sheet_lines(
    sheet: CalamineSheet, options: Options
) -> Iterator[tuple[int, list[str]]]:
    point = options.decimal or "."
    for line, row in enumerate(sheet.iter_rows(), 1):
        yield line, [_as_text(cell, point) for cell in row]


def _as_text(cell: Any, point: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", point)
    return str(cell)


def _text_lines(options: Options) -> Iterator[tuple[int, list[str]]]:
    line = 1
    sep = separator(options)
    encoding = "utf-8-sig" if options.encoding == "utf-8" else options.encoding
    try:
        with options.file.open(encoding=encoding, newline="") as file:
            reader = csv.reader(file, delimiter=sep, skipinitialspace=True, strict=True)
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1  # a quoted cell may span lines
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
    if columns > MOST_COLUMNS:
        raise ValueError(f"The table has {columns:,} columns. The limits are {LIMITS}.")
    if cells > MOST_CELLS:
        raise ValueError(f"The table has too many cells. The limits are {LIMITS}.")


def _within_limits(rows: Iterable[tuple[int, list[str]]]) -> Lines:
    lines = {}
    n_cells = 0
    for line, row in rows:
        cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        n_cells += len(cells)
        _check_size(n_cells, len(cells))
        lines[line] = cells
    return lines
