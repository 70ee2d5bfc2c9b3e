"""Numbers that are probably not measurements."""

import re
from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from .layout import skipping

END_ROWS, FAR = 5, 3
IDENTIFIER = re.compile(r"(?i:(^|[\W_])id$)|[a-z]I[Dd]$")
SERIAL = re.compile(r"(?i:index|row|rownames)|[Nn]o\.?|#")
LABEL = re.compile(r"(?i)(subject|participant|patient|respondent|case|zip|.*code)")
SUMMARY = re.compile(
    r"(?i)((grand|sub) ?)?(totals?|sum|mean|average|avg|median|min|max|count|sd"
    r"|st(andar)?d?\.? ?(dev(iation)?)?)\W?"
)
CODE = re.compile(r"-?(9+[78]?|88+|77+)|-[78]")  # as surveys mark a refusal


def looks_like_row_numbers(column: pd.Series, nameless_first: bool) -> bool:
    values, name = column.to_numpy(), str(column.name)
    if not (values == values.round()).all():
        return False
    counts_up = len(values) > 2 and (np.diff(values) == 1).all()
    serial = (nameless_first or SERIAL.fullmatch(name)) and column.is_unique
    return bool(counts_up or serial or IDENTIFIER.search(name))


def _is_total(row: np.ndarray, others: np.ndarray) -> bool:
    telling = (np.count_nonzero(others, axis=0) > 3) & (row != 0)
    sums = np.isclose(row, others.sum(axis=0), rtol=1e-3, atol=0)
    # Small whole numbers can match by chance, but not a sum above all its terms.
    tops = np.abs(row) > np.abs(others).max(axis=0)
    return bool(2 * (sums & tops)[telling].sum() > telling.sum())


def refuse_other_tables(X: pd.DataFrame) -> None:
    """Refuse a row of totals, and a matrix of correlations."""
    values = X.fillna(0).to_numpy()
    for i in range(max(len(X) - END_ROWS, 4), len(X)):
        if _is_total(values[i], values[:i]):
            below = skipping(X.index[i:].tolist())
            raise ValueError(f"Line {X.index[i]} holds totals. Pass {below}.")
    if len(X) > 4 and _is_total(values[0], values[1:]):
        raise ValueError(f"Line {X.index[0]} holds totals. Pass --skip {X.index[0]}.")
    if 2 < len(X) == X.shape[1] and np.allclose(values, values.T, atol=0):
        raise ValueError(
            "The table is square and symmetric, like a matrix of correlations, but the "
            "report needs rows of observations. In Python, use "
            "JointSparsePCA().fit_covariance."
        )


def _summary_rows(X: pd.DataFrame, text: pd.DataFrame) -> Iterator[str]:
    for _, column in text.items():
        for line, cell in column.iloc[[0, *range(-END_ROWS, 0)]].items():
            if SUMMARY.fullmatch(cell) and (column == cell).sum() == 1:
                yield (
                    f"Line {line} is labelled {cell!r}. If it sums up other rows, pass "
                    f"{skipping([line])}."
                )
    for i in range(len(X) - END_ROWS, len(X)):
        above = X.iloc[:i]
        if ((X.iloc[i] - above.mean()).abs() < 0.02 * above.std()).mean() > 0.8:
            yield (
                f"Line {X.index[i]} holds the means of the lines above it. If it and "
                f"any below are summaries, pass {skipping(X.index[i:].tolist())}."
            )


def _far_values(name: str, column: pd.Series) -> Iterator[str]:
    """Split the values at their widest gap, and look at the side with fewer."""
    if len(values := np.unique(column.dropna())) < 3:
        return
    steps = np.diff(values)
    for odd, rest in permutations(np.split(values, [steps.argmax() + 1])):
        if len(odd) > len(rest):
            continue
        typed, span = [str(value).removesuffix(".0") for value in odd[:4]], np.ptp(rest)
        here = " ".join(repr(f"{name}={code}") for code in typed)
        if all(map(CODE.fullmatch, typed)) and steps.max() > max(span / 2, 1):
            remedy = f"--na {' '.join(typed)}, or --na {here} for this column alone"
        elif len(odd) == 1 and len(rest) > 2 and steps.max() > FAR * span:
            remedy = f"--na {here}; if it is real, it may sway the fit"
        else:
            continue
        yield (
            f"Column {name!r} has {typed[0]} on line {(column == odd[0]).idxmax()}, "
            f"far from its other values, {rest[0]:g} to {rest[-1]:g}. If that marks a "
            f"gap, pass {remedy}."
        )


def _perhaps_labels(name: str, column: pd.Series) -> bool:
    if not (column % 1 == 0).all():
        return False
    shuffled = column.is_unique and np.ptp(column) == len(column) - 1
    return bool(shuffled or (np.diff(column) > 0).all() or LABEL.fullmatch(name))


def cautions(X: pd.DataFrame, text: pd.DataFrame) -> Iterator[str]:
    """Yield what deserves a second look, but may be right."""
    yield from _summary_rows(X, text)
    for name, column in X.items():
        yield from _far_values(name, column)
        if _perhaps_labels(name, column):
            yield (
                f"Column {name!r} was analysed, but its whole numbers may be labels. "
                "If so, name it in --id or --drop."
            )
