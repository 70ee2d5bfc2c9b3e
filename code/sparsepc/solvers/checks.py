"""Checks on the matrices that solvers and estimators are given."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

from .linalg import Array
from .messages import listing, shown, warn

# Squares of squares must stay inside double precision.
SMALLEST, LARGEST = 1e-70, 1e70
MISSING, ADVICE = "missing (NaN)", " Drop or fill them, or pass missing='pairwise'."


def as_matrix(values: Any, name: str, allow_sparse: bool = False) -> Any:
    """Return a non-empty float64 matrix; its entries are not yet inspected."""
    if issparse(values) and not allow_sparse:
        raise TypeError(f"{name} cannot be a sparse matrix: pass {name}.toarray().")
    if np.iscomplexobj(values):
        raise ValueError(f"{name} is complex; only real numbers are supported.")
    if issparse(values):
        values = csc_array(values, dtype=float, copy=values.format == "csc")
        values.sum_duplicates()
    try:
        matrix = values if issparse(values) else np.asarray(unmasked(values), float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a table of numbers: {error}") from error
    if matrix.ndim != 2:
        raise ValueError(f"{name} must have two dimensions, not shape {matrix.shape}.")
    if 0 in matrix.shape:
        raise ValueError(f"{name} is empty: its shape is {matrix.shape}.")
    return matrix


def unmasked(values: Any) -> Any:
    return values.astype(float).filled(np.nan) if np.ma.is_masked(values) else values


def check_entries(
    matrix: Any, name: str, power: int = 1, axes: Any = None, nan: str = "NaN"
) -> None:
    """Refuse NaN, infinity and extreme units; a covariance has `power` 2.

    `axes` label the rows and columns. `nan` is what to call NaN, or "" to allow it.
    """
    values = matrix.data if issparse(matrix) else matrix
    for word, test in ((nan, np.isnan), ("infinite", np.isinf)):
        if word and (bad := test(values)).any():
            places = np.array(matrix.tocoo().coords) if issparse(matrix) else None
            i, j = np.argwhere(bad)[0] if places is None else places[:, bad.argmax()]
            row, column = (shown(axes[0][i]), shown(axes[1][j])) if axes else (i, j)
            raise ValueError(
                f"{name} has {bad.sum()} {word} value(s), the first at row {row}, "
                f"column {column}.{ADVICE * (word == MISSING)}"
            )
    size = max(np.nanmax(values, initial=0), -np.nanmin(values, initial=0))
    if size and not SMALLEST**power <= size <= LARGEST**power:
        raise ValueError(
            f"The largest entry of {name} is {size:.1e}; change units so that it "
            f"lies between {SMALLEST**power:.0e} and {LARGEST**power:.0e}."
        )


def check_paired(
    X: Any, other: Any, name: str, axis: int = 0, strict: bool = False
) -> None:
    """Object to pairing X's rows (or columns) with `other` if their labels disagree.

    The labels 0, 1, 2, ... may only have been reset, so they give no grounds to refuse
    unless the other side has the same ones in another order.
    """
    if not (hasattr(X, "axes") and hasattr(other, "axes")):
        return
    ours, theirs = X.axes[axis], other.axes[-axis]
    lost = ours.difference(theirs, sort=False)
    reset = [len(lost) and list(at) == list(range(len(at))) for at in (ours, theirs)]
    if ours.equals(theirs) or reset[1] or (reset[0] and theirs.is_monotonic_increasing):
        return
    fault = f"lacks {listing(lost)}" if len(lost) else "is in another order"
    message = (
        f"{name} is not labelled as X is: its index {fault}. Align it, with "
        f"{name}.loc[...], or pass {name}.to_numpy() to match by position."
    )
    if strict and not reset[0]:
        raise ValueError(message)
    warn(message)


def check_same_rows(X: Any, Y: Any, n: int, m: int, strict: bool = False) -> None:
    """Object to two tables, of n and m rows, that do not describe the same rows."""
    if n != m:
        raise ValueError(f"X has {n} rows but Y has {m}.")
    check_paired(X, Y, "Y", strict=strict)


def warn_if_covariance(X: Any) -> None:
    """A square, symmetric table is seldom one of rows."""
    square = not issparse(X) and 2 < X.shape[0] == X.shape[1]
    if square and np.allclose(X[0], X[:, 0], atol=0) and np.allclose(X, X.T, atol=0):
        warn(
            "X is square and symmetric, but is taken for rows of observations. If it "
            "holds covariances or correlations, use an estimator's fit_covariance."
        )


def warn_if_uncentred(scores: Array, partner: Array, advice: str) -> None:
    """Warn if the product of two sets of scores comes mostly from their means."""
    share = 0.5 + 4 / len(scores)  # a few rows can agree by chance
    of_means = np.abs(scores.mean(axis=0) * partner.mean(axis=0))
    if np.any(of_means > share * np.abs((scores * partner).mean(axis=0))):
        warn(f"The scores mostly measure the columns' means. {advice}")
