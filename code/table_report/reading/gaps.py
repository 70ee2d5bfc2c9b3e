"""Marks that stand for a gap."""

import re

import pandas as pd

from ..options import Options
from ..text import tidy
from .notation import styles, value

GAPS = {"", "na", "n/a", "#n/a", "nan", "null", "<na>"}
# These are gaps among numbers, but could be labels elsewhere.
AMONG_NUMBERS = re.compile(
    r"(?i)\.{1,3}|\.[a-z]|\?+|:|\*+|n\.a\.?|\\N|missing|unknown|#[A-Z/_]+0?[!?]?"
)
PERHAPS_ZERO = re.compile(r"(?i)[$£€]? *[-–—−]{1,3}|none|nil")


def stands_for_gap(cell: str) -> bool:
    return bool(AMONG_NUMBERS.fullmatch(cell) or PERHAPS_ZERO.fullmatch(cell))


def _marks_by_column(options: Options, columns: pd.Index) -> dict[str, list[str]]:
    """Sort the marks of --na by their column. Those for every column are under ""."""
    marks: dict[str, list[str]] = {"": []}
    for mark in map(str, options.na):
        name = ""
        text = mark
        for equals in re.finditer("=", mark):  # a name or a mark may hold one too
            if tidy(mark[: equals.start()]) in columns:
                name = tidy(mark[: equals.start()])
                text = mark[equals.end() :]
        marks.setdefault(name, []).append(text.strip())
    return marks


def blank_gaps(
    cells: pd.DataFrame, options: Options, as_typed: set[str]
) -> pd.DataFrame:
    """Blank the usual marks and those of --na, which may begin with a column and =."""
    allowed = styles(options)
    given = _marks_by_column(options, cells.columns)
    text = cells.to_numpy(object, copy=True)
    for name, column in zip(cells.columns, text.T, strict=True):
        own = given[""] + given.get(name, [])
        marks = {mark.casefold() for mark in own}
        if name not in as_typed:
            marks |= GAPS
        distinct = set(column)
        gaps = {cell for cell in distinct if cell.casefold() in marks}
        # Compared as numbers too, so that 999 matches 999.0.
        if codes := {value(mark, allowed) for mark in own} - {None}:
            gaps |= {cell for cell in distinct if value(cell, allowed) in codes}
        if gaps - {""}:
            column[[cell in gaps for cell in column]] = ""
    return pd.DataFrame(text, cells.index, cells.columns, dtype=object)
