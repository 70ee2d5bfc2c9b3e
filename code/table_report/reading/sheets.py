"""The process that opens a workbook, with limited memory and time.

It reads a request as JSON, and writes the sheet with the table, or a fault, likewise.
"""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..options import LIMITS, MOST_CELLS, MOST_COLUMNS
from . import xlsx
from .record import quoted

MOST_MEMORY = 2_000_000_000
MOST_SECONDS = 120
TABLE_ROWS = 10  # a sheet holds a table if this many rows have two numbers
NUMBER = re.compile(r"\W{0,2}\d[\d.,\s]*\W?")


def _as_text(cell: Any, point: str) -> str:
    if not isinstance(cell, float):
        return str(cell)
    if cell.is_integer() and abs(cell) < 1e20:
        return str(int(cell))
    return repr(cell).replace(".", point)


def _check_extent(sheet: CalamineSheet) -> None:
    if sheet.width > MOST_COLUMNS or sheet.height * sheet.width > MOST_CELLS:
        raise ValueError(
            f"The sheet {sheet.name!r} spans {sheet.height:,} rows and {sheet.width:,} "
            f"columns, counting any stray cell. The limits are {LIMITS}."
        )


def _fill_merged(sheet: CalamineSheet, rows: list[list[str]]) -> list[int]:
    """Copy each merged value down, and return the lines on which those begin."""
    top, left = sheet.start or (0, 0)
    lines = set()
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        i = first - top
        j = column - left
        inside = 0 <= i < len(rows) and 0 <= j < sheet.width
        if inside and last > first and rows[i][j]:
            lines.add(first + 1)
            for row in rows[i : last - top + 1]:
                row[j] = rows[i][j]
    return sorted(lines)


def _read_sheet(file: Path, name: str, point: str) -> dict[str, Any]:
    source, markup = xlsx.prepared(file, name)
    sheet = CalamineWorkbook.from_filelike(source).get_sheet_by_name(name)
    _check_extent(sheet)
    rows = [[_as_text(cell, point) for cell in row] for row in sheet.to_python()]
    top, left = sheet.start or (0, 0)
    lines = {line for line, row in enumerate(rows, top + 1) if any(row)}
    columns = range(left + 1, left + sheet.width + 1)
    return {
        "name": name,
        "rows": rows,
        "first_line": top + 1,
        "first_column": left + 1,
        "merged_lines": _fill_merged(sheet, rows),
        "hidden_lines": sorted(lines & xlsx.hidden_lines(markup)),
        "hidden_columns": xlsx.hidden_columns(markup, columns),
        "unsaved": xlsx.unsaved_formulas(markup),
    }


def _holds_table(rows: list[list[str]]) -> bool:
    numbers = [sum(map(bool, map(NUMBER.fullmatch, row[:200]))) for row in rows[:500]]
    return sum(count >= 2 for count in numbers) >= TABLE_ROWS


def _sheet_with_table(file: Path, asked: str | None, point: str) -> dict[str, Any]:
    """Return the first visible sheet with a table, or else the fullest."""
    with file.open("rb") as source:  # opened by content, since the ending can be wrong
        listed = CalamineWorkbook.from_filelike(source).sheets_metadata
    listed = [sheet for sheet in listed if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in listed]
    if not names:
        raise ValueError("The workbook has no sheet of cells.")
    if asked and asked not in names:
        raise ValueError(f"--sheet must be one of {quoted(names)}.")
    visible = [s.name for s in listed if s.visible == SheetVisibleEnum.Visible]
    seen = []
    for name in [asked] if asked else visible or names:
        sheet = _read_sheet(file, name, point)
        sheet["others"] = [other for other in names if other != name]
        if _holds_table(sheet["rows"]):
            return sheet
        seen.append(sheet)
    return max(seen, key=lambda s: sum(bool(c) for row in s["rows"] for c in row))


def _limit_this_process() -> None:
    import resource  # which Windows lacks

    bounds = {
        resource.RLIMIT_AS: MOST_MEMORY,
        resource.RLIMIT_CPU: MOST_SECONDS,
        resource.RLIMIT_CORE: 0,
    }
    for kind, bound in bounds.items():
        with suppress(ValueError, OSError):  # a lower bound is already in force
            resource.setrlimit(kind, (bound, bound))


def main() -> None:
    if sys.platform != "win32":
        _limit_this_process()
    file, asked, point = json.load(sys.stdin)
    try:
        answer = _sheet_with_table(Path(file), asked, point)
    except PasswordError:
        answer = {"fault": "The workbook has a password. Save a copy without one."}
    except CalamineError as error:
        answer = {
            "fault": f"The file cannot be read as a workbook ({error}). If it has a "
            "password, save a copy without one; if it is an archive, unpack it."
        }
    except ValueError as error:
        answer = {"fault": str(error)}
    sys.stdout.write(json.dumps(answer))


if __name__ == "__main__":
    main()
