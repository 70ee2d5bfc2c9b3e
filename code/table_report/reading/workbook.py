"""The cells of a workbook.

The reader sets aside memory for a sheet's whole range, and aborts if there is not
enough. So it runs in a process of its own, `sheets`, which may die in our place.
"""

import json
import os
import subprocess
import sys
from typing import Any

from ..options import LIMITS, Options
from .cells import Cells, within_limits
from .doubts import typed
from .record import numbered, quoted

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip file; Excel before 2007


def is_workbook(options: Options) -> bool:
    with options.file.open("rb") as file:
        return file.read(4) in SIGNATURES


def read_workbook(options: Options) -> Cells:
    sheet = ask_for_sheet(options)
    name = sheet["name"] if sheet["others"] else ""
    taken = []
    if name and not options.sheet:
        taken.append(
            f"The table is on the sheet {name!r}. The workbook also has "
            f"{quoted(sheet['others'])}, which --sheet can pick."
        )
    lines = within_limits(enumerate(sheet["rows"], sheet["first_line"]))
    return Cells(
        lines, "", name, sheet["first_column"], taken, _cautions(sheet, options)
    )


def ask_for_sheet(options: Options) -> dict[str, Any]:
    request = [str(options.file), options.sheet, options.decimal or "."]
    result = subprocess.run(
        [sys.executable, "-P", "-m", f"{__package__}.sheets"],
        input=json.dumps(request).encode(),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
    )
    if result.returncode < 0 or b"MemoryError" in result.stderr:
        raise ValueError(
            "A sheet is too large to open. A stray cell far from the table can cause "
            "this: delete it, or copy the table to a new workbook. The limits are "
            f"{LIMITS}."
        )
    if result.returncode:
        raise ValueError(
            "The file cannot be read as a workbook, and may be damaged. Save a copy "
            "as .xlsx or CSV."
        )
    sheet = json.loads(result.stdout)
    if "fault" in sheet:
        raise ValueError(sheet["fault"])
    return sheet


def _cautions(sheet: dict[str, Any], options: Options) -> list[str]:
    cautions = []
    if lines := sorted(set(sheet["hidden_lines"]) - set(options.skip)):
        cautions.append(
            f"The sheet hides {numbered('line', lines)}. Hidden lines were read like "
            f"the rest; to leave one out, pass {typed(skip=lines[:1])}."
        )
    if columns := sheet["hidden_columns"]:
        cautions.append(
            f"The sheet hides {numbered('column', columns)}. Hidden columns were read "
            "like the rest; --drop leaves one out by its name."
        )
    if lines := sheet["merged_lines"]:
        cautions.append(
            f"Cells are merged downwards from {numbered('line', lines)}. Each line "
            "that they cover was given their value."
        )
    if cells := sheet["unsaved"]:
        cautions.append(
            f"Formulas were saved without their values, in {numbered('cell', cells)}, "
            "and so are gaps. Open the workbook in a spreadsheet, and save it again."
        )
    return cautions
