"""Which line holds the names."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from ..options import Options
from .cells import Lines
from .doubts import Ambiguous, Doubt
from .notation import KNOWN_UNIT, styles, value
from .shape import SAMPLE, Shape, extent

RUN = 3  # the data have begun when this many lines in a row hold numbers
MOST_ABOVE = 1000  # lines
YEAR = re.compile(r"(1[89]|20)\d\d")


def _lines_of_words(lines: Lines, shape: Shape) -> list[int]:
    """Return the lines above the data that have words where the data have numbers."""
    found = []
    run = 0
    for line, row in islice(lines.items(), MOST_ABOVE):
        if not shape.is_wide(row):
            continue
        numbers, words = shape.numbers_and_words(shape.aligned(row))
        if words and words >= numbers:
            found.append(line)
            run = 0
        elif numbers:
            run += 1
        if run == RUN:
            break
    return found


def find_header(lines: Lines, shape: Shape, options: Options) -> int:
    """Names differ from one another, where units and headings of groups repeat."""

    def merit(line: int) -> tuple:
        row = shape.aligned(lines[line])
        fits = extent(row) <= shape.width <= len(row)
        is_comment = row[0].startswith("#") and len(row[0]) > 1
        names = [row[j] for j in shape.units if j < len(row) and row[j]]
        are_units = all(map(KNOWN_UNIT.fullmatch, names))
        return fits, not are_units, len(set(names)), not is_comment, line + 1 in lines

    wordy = _lines_of_words(lines, shape)
    if wordy and not options.transpose:
        return max(wordy, key=merit)
    top = next(line for line, row in lines.items() if shape.is_wide(row))
    _check_names(lines, top, shape, options)
    return top


def _is_like_the_rest(lines: Lines, top: int, shape: Shape, options: Options) -> bool:
    """Say whether most of a line's numbers lie within the range of their columns."""
    allowed = styles(options)
    rows = [row for n, row in lines.items() if n >= top and len(row) == shape.width]
    places = list(shape.units)[:SAMPLE]
    values = [[value(row[j], allowed) for j in places] for row in rows[:SAMPLE]]
    table = pd.DataFrame(values, dtype=float)
    first = table.iloc[0]
    rest = table.iloc[1:]
    return bool(2 * first.between(rest.min(), rest.max()).sum() > first.count())


def _check_names(lines: Lines, line: int, shape: Shape, options: Options) -> None:
    """Numbers are names if they are years in order, or go in even steps."""
    row = shape.aligned(lines[line])
    numbers, words = shape.numbers_and_words(row)
    if numbers <= words:
        return
    allowed = styles(options)
    cells = [row[j] for j in shape.units if j < len(row)]
    values = {cell: value(cell, allowed) for cell in cells}
    cells = [cell for cell in cells if values[cell] is not None]
    steps = np.diff([values[cell] or 0 for cell in cells])
    in_order = len(steps) > 2 and ((steps > 0).all() or (steps < 0).all())
    are_years = all(map(YEAR.fullmatch, cells))
    if not cells or (in_order and (are_years or np.allclose(steps, steps[0]))):
        return
    are_names = in_order or words > 0 or not row[0] or options.transpose
    if not are_names and _is_like_the_rest(lines, line, shape, options):
        sentence = (
            f"Line {line} holds numbers like those below it, so the columns were taken "
            f"to have no names. If those are their names, pass --header {line}."
        )
        raise Ambiguous(Doubt(sentence, {"header": 0}, is_slight=True))
    sentence = (
        f"Line {line} holds numbers, such as {cells[0]!r}. Pass --header 0 if the "
        f"columns have no names, or --header {line} if those are their names."
    )
    raise Ambiguous(Doubt(sentence, {"header": line if are_names else 0}))
