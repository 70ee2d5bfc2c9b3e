"""Cells as numbers. A column is all numbers and gaps, or plainly text, or refused."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from sparsepc.core.messages import listing

from ..options import Options
from ..text import tidy
from .cells import is_workbook, separator
from .layout import skipping

GAPS = {"", "na", "n/a", "#n/a", "nan", "null", "<na>"}
SPACES = " \u00a0\u202f\u2009"
# A number with a currency, a bound or a short unit; but not a date.
DRESSED = re.compile(
    r"(?!\d+\.\d+\.(\d\d|\d{4})$)([A-Z]{3} |[^\w\s]{1,2} ?|R\$ ?)?"
    rf"\d[\d.,'’{SPACES}]*([eE][+-]?\d+)?[^\d\s]{{0,6}}"
)
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
STYLES = {
    "--decimal ,": (",", None),
    "--thousands ,": (".", ","),
    "--decimal , --thousands .": (",", "."),
    "--thousands space": (".", " "),
    "--decimal , --thousands space": (",", " "),
    '--thousands "\'"': (".", "'"),
}


class Style:
    """One way of writing numbers. Digits come in threes, so 1,5 is never 15."""

    def __init__(self, decimal: str | None, thousands: str | None) -> None:
        point = re.escape(decimal or ".")
        marks = {" ": SPACES, "'": "'’"}.get(thousands or "", thousands or "")
        groups = rf"|[1-9]\d{{0,2}}([{re.escape(marks)}]\d{{3}})+" if marks else ""
        digits = rf"((\d+{groups})({point}\d*)?|{point}\d+)"
        self.fits = re.compile(rf"[+−-]?{digits}([eE][+-]?\d+)?").fullmatch
        plain = dict.fromkeys(marks, "") | {decimal or ".": ".", "−": "-"}
        self.plain = str.maketrans(plain)

    def read(self, cell: str) -> float:
        return float(cell.translate(self.plain)) if self.fits(cell) else np.nan


def blank_gaps(
    cells: pd.DataFrame, options: Options, as_typed: set[str]
) -> pd.DataFrame:
    """Blank the usual marks and those of --na, which may begin with a column and =."""
    style, named = Style(options.decimal, options.thousands), defaultdict(list)
    for mark in map(str, options.na):
        head, _, tail = mark.rpartition("=")
        name, text = (tidy(head), tail) if tidy(head) in cells else (None, mark)
        named[name].append(text.strip())

    def blanked(column: pd.Series) -> pd.Series:
        own = named[None] + named[column.name]
        usual = set() if column.name in as_typed else GAPS
        marks = usual | {mark.casefold() for mark in own}
        gaps = np.array([cell.casefold() in marks for cell in column])
        if codes := [style.read(mark) for mark in own if style.fits(mark)]:
            gaps |= np.isin([style.read(cell) for cell in column], codes)  # as 999.0
        return column.mask(gaps, "")

    return cells.apply(blanked)


def read_numbers(cells: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Return the columns that hold no text, given cells whose gaps are blank."""
    style, text = Style(options.decimal, options.thousands), cells.to_numpy(object)
    values = np.vectorize(style.read, otypes=[float])(text)
    values[np.isinf(values)] = np.nan
    words = np.isnan(values) & (text != "")
    dressed = np.zeros_like(words)
    dressed[words] = [bool(DRESSED.fullmatch(cell)) for cell in text[words]]
    # A few numbers among many different words are names too, as with models of car.
    kinds = np.array(
        [len(set(column[odd])) for column, odd in zip(text.T, words.T, strict=True)]
    )
    numeric = 4 * (~np.isnan(values)).sum(0) > kinds
    numeric |= ~words.any(axis=0) | (2 * dressed.sum(0) > words.sum(0))
    if (faulty := words & numeric).any():
        raise ValueError(_diagnosis(cells.loc[:, numeric], faulty[:, numeric], options))
    numeric = ~words.any(axis=0)
    _check_points(text[:, numeric], options)
    return pd.DataFrame(values, *cells.axes).loc[:, numeric]


def _check_points(text: np.ndarray, options: Options) -> None:
    """Where commas do not separate the fields, 1.234 may be over a thousand."""
    if options.decimal or is_workbook(options) or separator(options) == ",":
        return
    pointed = [cell for cell in text.flat if "." in cell]
    if pointed and all(map(GROUPED.fullmatch, pointed)):
        raise ValueError(
            f"Every point comes before three digits, so {pointed[0]!r} can be read in "
            "two ways. Pass --decimal . if it is a fraction, or --decimal , "
            "--thousands . if it is a whole number."
        )


def _diagnosis(cells: pd.DataFrame, faulty: np.ndarray, options: Options) -> str:
    """Name the first cell that is not a number, and the likeliest remedy."""
    text, (i, j) = cells.to_numpy(object), np.argwhere(faulty)[0]
    line, name, cell = cells.index[i], cells.columns[j], text[i, j]
    fault = f"Line {line} has {cell[:60]!r} in column {name!r}, which is not a number."
    hit = faulty.any(axis=0)
    filled = set(text.flat) - {""}
    ways = {
        say: way for say, way in STYLES.items() if options.decimal in (None, way[0])
    }
    styles = [say for say, way in ways.items() if all(map(Style(*way).fits, filled))]
    if styles:
        return f"{fault} Pass {' or '.join(styles)} to say how they are written."
    lines = cells.index[faulty.any(axis=1)]
    if 2 * faulty[i].sum() > faulty.shape[1] and 2 * len(lines) < len(cells):
        named = f"If it holds the names, pass --header {line}. " * int(i < 10)
        return f"{fault} {named}To leave it out, pass {skipping([line])}."
    for say, way in ways.items():
        if Style(*way).fits(cell):
            return f"{fault} Mend it, or pass {say} if all numbers are written so."
    others = f" These columns have such cells: {listing(cells.columns[hit])}."
    plain = "Write it as a plain number, such as -12.5"
    gap = f"If it marks a gap, pass --na={cell[:60]!r}. Otherwise mend it"
    return (
        f"{fault} {plain if DRESSED.fullmatch(cell) else gap}, or "
        f"leave out the column with --drop {name!r} (--id if it names the rows)."
        f"{others if hit.sum() > 1 else ''}"
    )
