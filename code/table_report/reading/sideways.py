"""A table with a row for each variable, and a column for each observation."""

import re

import numpy as np
import pandas as pd

from sparsepc.evidence.preparation import FEWEST_ROWS

from ..options import MOST_COLUMNS, Options
from ..text import tidy
from .cells import check_size
from .doubts import Ambiguous, Doubt, typed
from .identifiers import words_of
from .notation import split
from .record import Record

VARIABLES = re.compile(
    r"(gene|probe|probe ?set|transcript|protein|peptide|metabolite|analyte|otu|asv|"
    r"taxon|feature|variable|indicator|parameter|measure|measurement|ensembl)s?"
    r"( ?(id|name|symbol))*|id ref"
)
OBSERVATIONS = re.compile(
    r"(.* )?(sample|subject|patient|participant|respondent|donor|mouse|ctrl|control|"
    r"treat(ed)?|case|tumou?r|normal|wt|ko|rep|gsm|srr) ?\d+( .*)?"
)


def _holds_names(cells: pd.Series) -> bool:
    """Numbers can be names too, if they are whole and all different."""
    if not all(map(split, filter(None, cells))):
        return True
    return cells.is_unique and all(map(str.isdigit, cells))


def turned(cells: pd.DataFrame, first_column: int, record: Record) -> pd.DataFrame:
    """Turn the table, and index its rows by the file's columns."""
    places = range(first_column, first_column + cells.shape[1])
    text = np.vstack([cells.columns.to_numpy(object), cells.to_numpy(object)])
    table = pd.DataFrame(text.T, places, dtype=object)
    table = table[(text != "").any(axis=0)]
    check_size(table.size, table.shape[1] - 1)
    has_numbers = table.iloc[:, 1:].apply(lambda row: any(map(split, row)), axis=1)
    names = [""] * table.shape[1]
    if _holds_names(table.iloc[0, 1:]):
        names = [tidy(cell) for cell in table.iloc[0]]
        table = table.iloc[1:]
    if has_numbers.any():
        remarks = table.index[~has_numbers[table.index]]
        record.leave_out(remarks, "describes the variables")
        table = table.drop(index=remarks)
    record.place = "column"
    record.taken.append("The table was turned, so that its columns are observations.")
    return table.set_axis(names, axis=1)


def _share_between_rows(X: pd.DataFrame) -> float:
    """Return how much of the cells' spread, by ranks, lies between rows."""
    ranks = X.stack().rank().unstack()
    spread = np.nanvar(ranks)
    return ranks.mean(axis=1).var(ddof=0) / spread if spread else 0


def check_side(
    cells: pd.DataFrame, X: pd.DataFrame, options: Options, record: Record
) -> None:
    """Look for two of three signs: the first heading, the others, and rows' levels."""
    first = cells.columns[0]
    X = X.drop(columns=first, errors="ignore")
    n, p = X.shape
    if options.transpose or options.id or p < max(4, cells.shape[1] - 4):
        return
    if cells[first].nunique() < 0.9 * n:
        return
    samples = sum(bool(OBSERVATIONS.fullmatch(words_of(name))) for name in X)
    signs = bool(VARIABLES.fullmatch(words_of(first))) + (2 * samples > p)
    if not signs and (first in X or p <= n):
        return
    share = _share_between_rows(X.iloc[:500, :200])
    signs += share > 0.7
    if signs < 2 and share < 0.9:
        return
    sentence = (
        f"The table may be on its side, with rows such as {cells[first].iloc[0]!r} for "
        f"variables and columns such as {X.columns[0]!r} for observations. If so, pass "
        f"--transpose; if its rows are observations, pass {typed(id=first)}."
    )
    names_columns = any(
        (options.task, options.label, options.group, options.drop, options.keep)
    )
    can_turn = p >= FEWEST_ROWS and n <= MOST_COLUMNS
    if signs >= 2 and can_turn and not names_columns and not options.whole:
        raise Ambiguous(Doubt(sentence, {"transpose": True}))
    if not can_turn:
        sentence += (
            f" Once turned, it needs {FEWEST_ROWS} observations or more, and "
            f"{MOST_COLUMNS:,} variables or fewer."
        )
    record.cautions.append(sentence)
