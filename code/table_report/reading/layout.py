"""The lines that hold observations, apart from titles, units and notes."""

import re
from itertools import takewhile

import pandas as pd

from ..options import Options
from ..text import shortened, tidy
from .cells import Cells, Lines
from .doubts import Ambiguous, Doubt, typed
from .header import find_header
from .record import Record, numbered
from .shape import Shape, extent

NOTE = re.compile(r"(?i)[#*†©`]|(source|note|quelle|fuente)s?\b")
MOST_HEADINGS = 4  # lines below the names
MOST_UNEVEN = 20  # more lines of the wrong length are no slip


def _lines_in_use(lines: Lines, options: Options) -> Lines:
    """Drop the lines above --header, and those of --skip."""
    first = options.header or 1
    skipped = set(options.skip)
    kept = {n: row for n, row in lines.items() if n >= first and n not in skipped}
    if len(kept) < 2:
        raise ValueError(f"The file has no rows of data below line {first}.")
    if options.header and options.header not in kept:
        raise ValueError(f"--header names line {first}, which is empty or skipped.")
    return kept


def _is_uneven(row: list[str], names: list[str], fewest: int) -> bool:
    """Blanks at the end do no harm."""
    return len(row) < fewest or (len(row) > len(names) and extent(row) > len(names))


def _units(body: Lines, shape: Shape) -> list[int]:
    def holds_words(line: int) -> bool:
        numbers, words = shape.numbers_and_words(body[line])
        only_dashes = not "".join(body[line]).strip("-–—=:[] ")
        return words > numbers or only_dashes

    lines = list(takewhile(holds_words, body))
    return lines if len(lines) <= MOST_HEADINGS else []


def _notes(body: Lines, uneven: set[int], shape: Shape) -> list[int]:
    """Return the remarks below the table, and the comments within it."""
    notes = []
    below = True
    set_apart = []  # lines at the end that are notes only if a blank line precedes
    for line in reversed(body):
        row = body[line]
        if not below and line not in uneven:
            continue
        numbers, words = shape.numbers_and_words(row)
        narrow = not shape.is_wide(row)
        marked = bool(NOTE.match(next(filter(None, row))))
        if line in uneven:
            is_note = marked or (not numbers and (narrow or below))
        else:
            is_note = narrow and not numbers and (marked or words > 0)
        if is_note:
            notes.append(line)
        elif below and narrow and not numbers:
            set_apart.append(line)
        else:
            below = False
        if below and line - 1 not in body:
            notes += set_apart
            set_apart = []
    return sorted(notes)


def _refuse_uneven(body: Lines, uneven: list[int], width: int, separator: str) -> None:
    fault = (
        f"Line {uneven[0]} has {len(body[uneven[0]])} fields, split at {separator!r}, "
        f"but the table has {width}."
    )
    if len(uneven) > MOST_UNEVEN or 2 * len(uneven) > len(body):
        raise ValueError(
            f"{fault} In all, {len(uneven):,} lines differ. A cell that holds the "
            "separator needs quotation marks. Otherwise name the separator with --sep, "
            "or the line of names with --header."
        )
    remedy = f"Mend it, or pass {typed(skip=uneven)} to leave out every such line."
    raise Ambiguous(Doubt(f"{fault} {remedy}", {"skip": uneven}))


def _names_and_body(
    lines: Lines, shape: Shape, options: Options, record: Record
) -> tuple[list[str], Lines]:
    if options.header == 0:
        top = next(line for line, row in lines.items() if shape.is_wide(row))
        names = [""] * shape.width
        body = {line: row for line, row in lines.items() if line >= top}
    else:
        top = options.header or find_header(lines, shape, options)
        names = shape.aligned(lines[top])
        body = {line: row for line, row in lines.items() if line > top}
        numbers, words = shape.numbers_and_words(names)
        if numbers > words and not options.header:
            record.taken.append(
                f"The numbers on line {top} were taken for the columns' names; if they "
                "are values, pass --header 0."
            )
        if names != lines[top]:
            record.taken.append(
                "The header is one name short, so the first column names the rows."
            )
    if above := [line for line in lines if line < top]:
        first = shortened(tidy(" ".join(lines[above[0]])), 60)
        record.taken.append(
            f"The table begins on line {top}. What lies above it, from {first!r}, was "
            "taken for a title or comments; --header names another line."
        )
    return names, body


def lay_out(cells: Cells, options: Options, record: Record) -> pd.DataFrame:
    """Return the observations' cells by line, under their names as written."""
    lines = _lines_in_use(cells.lines, options)
    shape = Shape(lines, options)
    if shape.width == 1 and cells.separator:
        raise ValueError(
            f"Splitting at {cells.separator!r} leaves one column. If whole lines are "
            "in quotation marks, split them into columns in a spreadsheet; if another "
            "mark separates the fields, pass --sep."
        )
    names, body = _names_and_body(lines, shape, options, record)

    def leave_out(found: list[int], why: str) -> None:
        if found:
            record.taken.append(f"Left out as {why}: {numbered('line', found)}.")
        for line in found:
            del body[line]

    headings = [names]
    if not options.transpose:  # where a line of words is a variable
        units = _units(body, shape)
        headings += [body[line] for line in units]
        leave_out(units, "units or further headings")
    repeats = [line for line, row in body.items() if row in headings]
    leave_out(repeats, "a repeat of the header")

    fewest = extent(names) if any(names) else len(names)
    uneven = {line for line, row in body.items() if _is_uneven(row, names, fewest)}
    leave_out(_notes(body, uneven, shape), "notes")
    if faulty := sorted(uneven & body.keys()):
        _refuse_uneven(body, faulty, len(names), cells.separator)
    if not body:
        raise ValueError("The file has no rows of data below its names.")

    width = len(names)
    rows = [row[:width] + [""] * (width - len(row)) for row in body.values()]
    return pd.DataFrame(rows, list(body), list(map(tidy, names)), dtype=object)
