"""Numbers that are probably not measurements."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from .layout import skipping

LAST_ROWS, FAR = 5, 3
IDENTIFIER = re.compile(r"(?i:(^|[\W_])id$|^(index|row|rownames|no\.?|#)$)|[a-z]I[Dd]$")
SUMMARY = re.compile(r"(?i)((grand|sub) ?)?(totals?|sum|mean|average|median|sd)\W?")


def looks_like_row_numbers(column: pd.Series, nameless_first: bool) -> bool:
    values = column.to_numpy()
    if not (values == values.round()).all():
        return False
    counts_up = len(values) > 2 and (np.diff(values) == 1).all()
    labels = nameless_first and column.is_unique
    return bool(counts_up or labels or IDENTIFIER.search(str(column.name)))


def refuse_other_tables(X: pd.DataFrame) -> None:
    """Refuse a row of totals, and a matrix of correlations."""
    values = X.to_numpy()
    for i in range(max(len(X) - LAST_ROWS, 4), len(X)):
        row, above = values[i], np.nan_to_num(values[:i])
        telling = (np.count_nonzero(above, axis=0) > 3) & (np.nan_to_num(row) != 0)
        sums = np.isclose(row, above.sum(axis=0), rtol=1e-3, atol=0)[telling]
        # Small whole numbers can match by chance, but not a sum above all its terms.
        tops = (np.abs(row) > np.abs(above).max(axis=0))[telling]
        if 2 * np.count_nonzero(sums & tops) > len(sums):
            raise ValueError(
                f"Line {X.index[i]} holds the totals of the lines above it. Pass "
                f"{skipping(X.index[i:].tolist())}."
            )
    if 2 < len(X) == X.shape[1] and np.allclose(values, values.T, atol=0):
        raise ValueError(
            "The table is square and symmetric, like a matrix of correlations, but the "
            "report needs rows of observations. In Python, use "
            "JointSparsePCA().fit_covariance."
        )


def cautions(X: pd.DataFrame, text: pd.DataFrame) -> Iterator[str]:
    """Yield what deserves a second look, but may be right."""
    for _, column in text.items():
        for line, cell in column.iloc[-LAST_ROWS:].items():
            if SUMMARY.fullmatch(cell) and (column == cell).sum() == 1:
                yield (
                    f"Line {line} is labelled {cell!r}. If it sums up other rows, pass "
                    f"{skipping([line])}."
                )
    for name, column in X.items():
        if len(values := np.unique(column.dropna())) < 4:
            continue
        for odd, rest in ((values[-1], values[:-1]), (values[0], values[1:])):
            if np.abs(rest - odd).min() > FAR * np.ptp(rest):
                yield (
                    f"Column {name!r} has {odd:.12g} on line {(column == odd).idxmax()}"
                    f", far from its other values, {rest[0]:g} to {rest[-1]:g}. If that"
                    f" is a code for a gap, pass --na={odd:.12g}."
                )
        if len(X) > 9 and (column % 1 == 0).all() and (np.diff(column) > 0).all():
            yield (
                f"Column {name!r} holds whole numbers that rise on every row. If they "
                "only name the rows, pass it as --id."
            )
