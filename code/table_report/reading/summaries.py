"""Rows that sum up the others, and tables that hold no observations at all."""

import re
from collections.abc import Callable
from itertools import takewhile

import numpy as np
import pandas as pd

from .doubts import typed
from .notation import split
from .record import Record, numbered

END_ROWS = 8  # summaries are sought among this many rows at either end
MOST_COLUMNS = 100  # enough to tell by
TOTAL = re.compile(r"(?i)((grand|sub)[ -]?)?(total[se]?|sum|summe|gesamt|insgesamt)\W?")
AVERAGE = re.compile(r"(?i)(mean|average|avg|median|mittelwert|moyenne|promedio)\W?")
# These could be names, so they count only beside one of those above.
LESSER: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    r"sd|st(andar)?d?\.? ?dev(iation)?|std": pd.DataFrame.std,
    "variance": pd.DataFrame.var,
    "sem?": pd.DataFrame.sem,
    "count|n": pd.DataFrame.count,
    "min(imum)?": pd.DataFrame.min,
    "max(imum)?": pd.DataFrame.max,
    "range": lambda X: X.max() - X.min(),
    "25%": lambda X: X.quantile(0.25),
    "50%": pd.DataFrame.median,
    "75%": lambda X: X.quantile(0.75),
}


def _lesser(label: str) -> Callable[[pd.DataFrame], pd.Series] | None:
    for pattern, statistic in LESSER.items():
        if re.fullmatch(rf"(?i)({pattern})[.:]?", label):
            return statistic
    return None


def _label(cells: pd.DataFrame, line: int) -> str:
    """Return the row's first words, if no other row has them in that column."""
    for j, cell in enumerate(cells.loc[line]):
        if cell and (not split(cell) or (j == 0 and _lesser(cell))):
            return cell if (cells.iloc[:, j] == cell).sum() == 1 else ""
    return ""


def _is_of_a_summary(label: str) -> bool:
    return bool(TOTAL.fullmatch(label) or AVERAGE.fullmatch(label) or _lesser(label))


def _is_as_labelled(row: pd.Series, label: str, others: pd.DataFrame) -> bool:
    """A mean may be weighted, and any figure rounded, so it need not be exact."""
    statistic = _lesser(label)
    statistics = [statistic(others)] if statistic else [others.mean(), others.median()]
    slack = (0.1 if statistic else 0.25) * others.std()
    near = [(row - expected).abs() <= slack for expected in statistics]
    return any(2 * agrees.sum() > row.count() for agrees in near)


def _labelled(cells: pd.DataFrame, X: pd.DataFrame, record: Record) -> list[int]:
    """SD and SE are places too, so only a total is taken on its word."""
    labels: dict[int, str] = {}
    for end in (cells.index[:END_ROWS], cells.index[::-1][:END_ROWS]):
        labelled = ((line, _label(cells, line)) for line in end)
        block = dict(takewhile(lambda pair: _is_of_a_summary(pair[1]), labelled))
        if not all(map(_lesser, block.values())):
            labels |= block
    X = X.iloc[:, :MOST_COLUMNS]
    others = X.drop(index=list(labels))
    found = []
    for line, label in labels.items():
        if TOTAL.fullmatch(label) or _is_as_labelled(X.loc[line], label, others):
            found.append(line)
        else:
            record.cautions.append(
                f"The label {label!r} is on {record.place} {line}, but its numbers are "
                "no such statistic of the rest, so it was analysed. If it sums them "
                "up, take it out."
            )
    return found


def _is_total(row: pd.Series, others: pd.DataFrame) -> bool:
    """Say whether the row is the others' sum in most of the columns that can tell."""
    telling = ((others.abs() > 0).sum() > 3) & (row.abs() > 0)
    equals_sum = np.isclose(row, others.sum(), rtol=1e-3, atol=0)
    # Small whole numbers can match by chance, but not a sum above all its terms.
    above_terms = row.abs() > others.abs().max()
    return bool(2 * (telling & equals_sum & above_terms).sum() > telling.sum())


def _matches(row: pd.Series, statistic: pd.Series, others: pd.DataFrame) -> bool:
    """Say whether the row is the statistic, rounded, in every column that can tell."""
    spread = others.std()
    telling = row.notna() & (spread > 0)
    rounded = [np.isclose(row, statistic.round(places)) for places in range(7)]
    near = (row - statistic).abs() < 0.05 * spread
    agrees = (np.any(rounded, axis=0) & near)[telling]
    # A coarse match in two columns could be chance, as could one of whole numbers.
    enough = len(agrees) > 2 or np.any(rounded[2:], axis=0)[telling].sum() == 2
    return bool(enough and agrees.all() and not (others == row).all(axis=1).any())


def _begins_summaries(block: pd.DataFrame, others: pd.DataFrame) -> bool:
    """Say whether the first row is a sum or a mean, and any more are statistics."""
    first = block.iloc[0]
    if not (_is_total(first, others) or _matches(first, others.mean(), others)):
        return False
    if block.duplicated().any():  # as the centre points of a design are
        return False
    statistics = [others.mean(), others.std(), others.std(ddof=0), others.median()]
    return all(
        _is_total(row, others)
        or any(_matches(row, statistic, others) for statistic in statistics)
        or any(row.equals(extreme) for extreme in (others.min(), others.max()))
        for _, row in block.iloc[1:].iterrows()
    )


def _unlabelled(X: pd.DataFrame) -> list[int]:
    X = X.iloc[:, :MOST_COLUMNS].dropna(how="all")
    X = X.loc[:, (X.diff().iloc[1:] != 1).any()]  # row numbers run on through totals
    found: list[int] = []
    for rows in (X, X[::-1]):
        rows = rows.drop(index=found)
        for i in range(max(len(rows) - END_ROWS, 5), len(rows)):
            if _begins_summaries(rows.iloc[i:], rows.iloc[:i]):
                found += rows.index[i:].tolist()
                break
    return found


def summary_rows(cells: pd.DataFrame, X: pd.DataFrame, record: Record) -> list[int]:
    labelled = _labelled(cells, X, record)
    return sorted({*labelled, *_unlabelled(X.drop(index=labelled))})


def warn_of_subtotals(text: pd.DataFrame, record: Record) -> None:
    labels = set(filter(TOTAL.fullmatch, set(text.to_numpy(object).flat)))
    if not labels:
        return
    rows = text.index[text.isin(labels).any(axis=1)].tolist()
    remedy = typed(skip=rows[:1]) if record.place == "line" else "a file without it"
    record.cautions.append(
        f"The label {min(labels)!r} is on {numbered(record.place, rows)}, within the "
        f"table. Such rows were analysed; if one sums up others, pass {remedy}."
    )


def refuse_correlations(X: pd.DataFrame) -> None:
    values = X.dropna(axis=1, how="all").fillna(0).to_numpy()
    n, p = values.shape
    if n == p and n > 2 and np.allclose(values, values.T, atol=0):
        raise ValueError(
            "The table is square and symmetric, like a matrix of correlations, but the "
            "report needs rows of observations. In Python, use "
            "JointSparsePCA().fit_covariance."
        )
