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
# A mark between thousands stands for its typeset forms too.
LOOKALIKES = {" ": SPACES, "'": "'’"}
# The options for each way of writing numbers, with its decimal and thousands marks.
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
        decimal = decimal or "."
        thousands = thousands or ""
        marks = LOOKALIKES.get(thousands, thousands)
        point = re.escape(decimal)
        whole = r"\d+"
        if marks:
            whole += rf"|[1-9]\d{{0,2}}([{re.escape(marks)}]\d{{3}})+"
        digits = rf"(({whole})({point}\d*)?|{point}\d+)"
        number = re.compile(rf"[+−-]?{digits}([eE][+-]?\d+)?")
        self.fits = number.fullmatch

        replacements = dict.fromkeys(marks, "")
        replacements[decimal] = "."
        replacements["−"] = "-"
        self.plain = str.maketrans(replacements)

    def read(self, cell: str) -> float:
        if not self.fits(cell):
            return np.nan
        return float(cell.translate(self.plain))


def _marks_by_column(
    options: Options, columns: pd.Index
) -> dict[str | None, list[str]]:
    """Sort the marks of --na by their column. Those for every column are under None."""
    marks: dict[str | None, list[str]] = defaultdict(list)
    for mark in map(str, options.na):
        head, _, tail = mark.rpartition("=")
        name = tidy(head)
        if name in columns:
            marks[name].append(tail.strip())
        else:
            marks[None].append(mark.strip())
    return marks


def blank_gaps(
    cells: pd.DataFrame, options: Options, as_typed: set[str]
) -> pd.DataFrame:
    """Blank the usual marks and those of --na, which may begin with a column and =."""
    style = Style(options.decimal, options.thousands)
    given = _marks_by_column(options, cells.columns)

    def blanked(column: pd.Series) -> pd.Series:
        own = given[None] + given[column.name]
        marks = {mark.casefold() for mark in own}
        if column.name not in as_typed:
            marks |= GAPS
        gaps = np.array([cell.casefold() in marks for cell in column])
        codes = [style.read(mark) for mark in own if style.fits(mark)]
        if codes:  # compared as numbers too, so that 999 matches 999.0
            values = [style.read(cell) for cell in column]
            gaps |= np.isin(values, codes)
        return column.mask(gaps, "")

    return cells.apply(blanked)


def _meant_as_numbers(
    text: np.ndarray, is_number: np.ndarray, is_word: np.ndarray
) -> np.ndarray:
    """Say which columns seem meant to hold numbers, whatever words are in them."""
    n_words = is_word.sum(axis=0)
    is_dressed = np.zeros_like(is_word)
    is_dressed[is_word] = [bool(DRESSED.fullmatch(cell)) for cell in text[is_word]]
    mostly_dressed = 2 * is_dressed.sum(axis=0) > n_words

    # A few numbers among many different words are names too, as with models of car.
    n_different = np.zeros_like(n_words)
    for j in range(text.shape[1]):
        words = text[is_word[:, j], j]
        n_different[j] = len(set(words))
    enough_numbers = 4 * is_number.sum(axis=0) > n_different
    return (n_words == 0) | mostly_dressed | enough_numbers


def read_numbers(cells: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Return the columns that hold no text, given cells whose gaps are blank."""
    style = Style(options.decimal, options.thousands)
    text = cells.to_numpy(object)
    values = np.vectorize(style.read, otypes=[float])(text)
    is_number = np.isfinite(values)
    is_word = ~is_number & (text != "")
    numeric = _meant_as_numbers(text, is_number, is_word)
    faulty = is_word[:, numeric]
    if faulty.any():
        raise ValueError(_diagnosis(cells.loc[:, numeric], faulty, options))
    _check_points(text[:, numeric], options)
    return pd.DataFrame(values, cells.index, cells.columns).loc[:, numeric]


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
    i, j = np.argwhere(faulty)[0]
    line = cells.index[i]
    name = cells.columns[j]
    cell = cells.iat[i, j]
    fault = f"Line {line} has {cell[:60]!r} in column {name!r}, which is not a number."
    styles = _possible_styles(options)
    remedy = (
        _restyle_the_table(cells, styles)
        or _skip_the_line(line, i, faulty)
        or _restyle_the_cell(cell, styles)
        or _mend_or_drop(cell, name, cells.columns[faulty.any(axis=0)])
    )
    return f"{fault} {remedy}"


def _possible_styles(options: Options) -> dict[str, Style]:
    """Return the styles that --decimal allows, by the options that ask for them."""
    styles = {}
    for typed, (decimal, thousands) in STYLES.items():
        if options.decimal in (None, decimal):
            styles[typed] = Style(decimal, thousands)
    return styles


def _restyle_the_table(cells: pd.DataFrame, styles: dict[str, Style]) -> str:
    filled = set(cells.to_numpy(object).flat) - {""}
    fitting = []
    for typed, style in styles.items():
        if all(style.fits(cell) for cell in filled):
            fitting.append(typed)
    if not fitting:
        return ""
    return f"Pass {' or '.join(fitting)} to say how they are written."


def _skip_the_line(line: int, i: int, faulty: np.ndarray) -> str:
    """A line of words among lines of numbers holds names, units or a note."""
    n, p = faulty.shape
    mostly_words = 2 * faulty[i].sum() > p
    few_such_lines = 2 * faulty.any(axis=1).sum() < n
    if not (mostly_words and few_such_lines):
        return ""
    remedy = f"To leave it out, pass {skipping([line])}."
    if i < 10:
        return f"If it holds the names, pass --header {line}. {remedy}"
    return remedy


def _restyle_the_cell(cell: str, styles: dict[str, Style]) -> str:
    for typed, style in styles.items():
        if style.fits(cell):
            return f"Mend it, or pass {typed} if all numbers are written so."
    return ""


def _mend_or_drop(cell: str, name: str, faulty_columns: pd.Index) -> str:
    if DRESSED.fullmatch(cell):
        mend = "Write it as a plain number, such as -12.5"
    else:
        mend = f"If it marks a gap, pass --na={cell[:60]!r}. Otherwise mend it"
    remedy = (
        f"{mend}, or leave out the column with --drop {name!r} (--id if it names the "
        "rows)."
    )
    if len(faulty_columns) > 1:
        remedy += f" These columns have such cells: {listing(faulty_columns)}."
    return remedy
