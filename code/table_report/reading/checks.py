"""Numbers that are probably not measurements."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from .layout import skipping

END_ROWS = 5  # summaries are sought among this many last rows
FAR = 3  # a lone value is far if its gap is this many times the others' range
IDENTIFIER = re.compile(r"(?i:(^|[\W_])id$)|[a-z]I[Dd]$")
SERIAL = re.compile(r"(?i:index|row|rownames)|[Nn]o\.?|#")
LABEL = re.compile(r"(?i)(subject|participant|patient|respondent|case|zip|.*code)")
SUMMARY = re.compile(
    r"(?i)((grand|sub) ?)?(totals?|sum|mean|average|avg|median|min|max|count|sd"
    r"|st(andar)?d?\.? ?(dev(iation)?)?)\W?"
)
CODE = re.compile(r"-?(9+[78]?|88+|77+)|-[78]")  # as surveys mark a refusal


def looks_like_row_numbers(column: pd.Series, nameless_first: bool) -> bool:
    values = column.to_numpy()
    name = str(column.name)
    if not (values == values.round()).all():
        return False
    counts_up = len(values) > 2 and (np.diff(values) == 1).all()
    serial = (nameless_first or SERIAL.fullmatch(name)) and column.is_unique
    return bool(counts_up or serial or IDENTIFIER.search(name))


def _is_total(row: np.ndarray, others: np.ndarray) -> bool:
    """Say whether the row is the others' sum in most of the columns that can tell."""
    telling = (np.count_nonzero(others, axis=0) > 3) & (row != 0)
    equals_sum = np.isclose(row, others.sum(axis=0), rtol=1e-3, atol=0)
    # Small whole numbers can match by chance, but not a sum above all its terms.
    above_terms = np.abs(row) > np.abs(others).max(axis=0)
    totals = telling & equals_sum & above_terms
    return bool(2 * totals.sum() > telling.sum())


def refuse_other_tables(X: pd.DataFrame) -> None:
    """Refuse a row of totals, and a matrix of correlations."""
    values = X.fillna(0).to_numpy()
    n, p = X.shape
    for i in range(max(n - END_ROWS, 4), n):
        if _is_total(values[i], values[:i]):
            below = skipping(X.index[i:].tolist())
            raise ValueError(f"Line {X.index[i]} holds totals. Pass {below}.")
    if n > 4 and _is_total(values[0], values[1:]):
        raise ValueError(f"Line {X.index[0]} holds totals. Pass --skip {X.index[0]}.")
    square = n == p and n > 2
    if square and np.allclose(values, values.T, atol=0):
        raise ValueError(
            "The table is square and symmetric, like a matrix of correlations, but the "
            "report needs rows of observations. In Python, use "
            "JointSparsePCA().fit_covariance."
        )


def _labelled_as_summaries(text: pd.DataFrame) -> Iterator[str]:
    first_and_last = [0, *range(-END_ROWS, 0)]
    for _, column in text.items():
        for line, cell in column.iloc[first_and_last].items():
            if SUMMARY.fullmatch(cell) and (column == cell).sum() == 1:
                yield (
                    f"Line {line} is labelled {cell!r}. If it sums up other rows, pass "
                    f"{skipping([line])}."
                )


def _rows_of_means(X: pd.DataFrame) -> Iterator[str]:
    for i in range(len(X) - END_ROWS, len(X)):
        above = X.iloc[:i]
        distance = (X.iloc[i] - above.mean()).abs()
        at_the_mean = distance < 0.02 * above.std()
        if at_the_mean.mean() > 0.8:
            yield (
                f"Line {X.index[i]} holds the means of the lines above it. If it and "
                f"any below are summaries, pass {skipping(X.index[i:].tolist())}."
            )


def _as_typed(value: float) -> str:
    return str(value).removesuffix(".0")


def _remedy_for_far(name: str, odd: np.ndarray, rest: np.ndarray, gap: float) -> str:
    """Say how to blank the odd values, if they look like codes or one is very far."""
    typed = [_as_typed(value) for value in odd[:4]]
    in_this_column = " ".join(repr(f"{name}={code}") for code in typed)
    span = np.ptp(rest)
    look_like_codes = all(CODE.fullmatch(code) for code in typed)
    if look_like_codes and gap > max(span / 2, 1):
        everywhere = " ".join(typed)
        return f"--na {everywhere}, or --na {in_this_column} for this column alone"
    alone = len(odd) == 1 and len(rest) > 2
    if alone and gap > FAR * span:
        return f"--na {in_this_column}; if it is real, it may sway the fit"
    return ""


def _far_values(name: str, column: pd.Series) -> Iterator[str]:
    """Split the values at their widest gap, and look at the side with fewer."""
    values = np.unique(column.dropna())
    if len(values) < 3:
        return
    gaps = np.diff(values)
    low, high = np.split(values, [gaps.argmax() + 1])
    for odd, rest in ((low, high), (high, low)):
        if len(odd) > len(rest):
            continue
        if remedy := _remedy_for_far(name, odd, rest, gaps.max()):
            line = (column == odd[0]).idxmax()
            yield (
                f"Column {name!r} has {_as_typed(odd[0])} on line {line}, far from its "
                f"other values, {rest[0]:g} to {rest[-1]:g}. If that marks a gap, pass "
                f"{remedy}."
            )


def _perhaps_labels(name: str, column: pd.Series) -> bool:
    if not (column % 1 == 0).all():
        return False
    shuffled = column.is_unique and np.ptp(column) == len(column) - 1
    rising = (np.diff(column) > 0).all()
    return bool(shuffled or rising or LABEL.fullmatch(name))


def cautions(X: pd.DataFrame, text: pd.DataFrame) -> Iterator[str]:
    """Yield what deserves a second look, but may be right."""
    yield from _labelled_as_summaries(text)
    yield from _rows_of_means(X)
    for name, column in X.items():
        yield from _far_values(name, column)
        if _perhaps_labels(name, column):
            yield (
                f"Column {name!r} was analysed, but its whole numbers may be labels. "
                "If so, name it in --id or --drop."
            )
