"""Checks on the matrices that solvers and estimators are given."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

from .frames import as_pandas, axes_of
from .linalg import Array, Mask
from .messages import InputError, listing, shown, warn

# Squares of squares must stay inside double precision.
SMALLEST = 1e-70
LARGEST = 1e70
MISSING = "missing (NaN)"  # what to call NaN where missing="pairwise" would allow it


def as_matrix(values: Any, name: str, allow_sparse: bool = False) -> Any:
    """Return a non-empty float64 matrix; its entries are not yet inspected."""
    values = as_pandas(values)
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
    if nan:
        _refuse_entries(matrix, np.isnan(values), name, nan, axes)
    _refuse_entries(matrix, np.isinf(values), name, "infinite", axes)
    size = max(np.nanmax(values, initial=0), -np.nanmin(values, initial=0))
    least = SMALLEST**power
    most = LARGEST**power
    if size and not least <= size <= most:
        raise InputError(
            f"The largest entry of {name} is {size:.1e}; change units so that it "
            f"lies between {least:.0e} and {most:.0e}.",
            "extreme_units",
            size=size,
            least=least,
            most=most,
        )


def _refuse_entries(matrix: Any, bad: Mask, name: str, kind: str, axes: Any) -> None:
    """Name the first bad entry, if there is one. Sparse, `bad` marks stored entries."""
    if not bad.any():
        return
    if issparse(matrix):
        row, column = np.array(matrix.tocoo().coords)[:, bad.argmax()]
    else:
        row, column = np.argwhere(bad)[0]
    if axes:
        row = shown(axes[0][row])
        column = shown(axes[1][column])
    message = (
        f"{name} has {bad.sum()} {kind} value(s), the first at row {row}, "
        f"column {column}."
    )
    if kind == MISSING:
        message += " Drop or fill them, or pass missing='pairwise'."
    raise ValueError(message)


def check_paired(
    X: Any, other: Any, name: str, axis: int = 0, strict: bool = False
) -> None:
    """Object to pairing X's rows (or columns) with `other` if their labels disagree.

    The labels 0, 1, 2, ... may only have been reset, so they give no grounds to refuse
    unless the other side has the same ones in another order.
    """
    our_axes = axes_of(X)
    their_axes = axes_of(other)
    if our_axes is None or their_axes is None:
        return
    ours = our_axes[axis]
    theirs = their_axes[-axis]
    if ours.equals(theirs):
        return
    lost = ours.difference(theirs, sort=False)
    some_lost = len(lost) > 0
    ours_reset = some_lost and _counts_from_zero(ours)
    theirs_reset = some_lost and _counts_from_zero(theirs)
    if theirs_reset or (ours_reset and theirs.is_monotonic_increasing):
        return
    fault = f"lacks {listing(lost)}" if some_lost else "is in another order"
    message = (
        f"{name} is not labelled as X is: its index {fault}. Align it, with "
        f"{name}.loc[...], or pass {name}.to_numpy() to match by position."
    )
    if strict and not ours_reset:
        raise ValueError(message)
    warn(message, code="misaligned", name=name)


def _counts_from_zero(labels: Any) -> bool:
    return list(labels) == list(range(len(labels)))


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
            "holds covariances or correlations, use an estimator's fit_covariance.",
            code="symmetric_table",
        )


def warn_if_uncentred(scores: Array, partner: Array, advice: str) -> None:
    """Warn if the product of two sets of scores comes mostly from their means."""
    share = 0.5 + 4 / len(scores)  # a few rows can agree by chance
    of_means = np.abs(scores.mean(axis=0) * partner.mean(axis=0))
    whole = np.abs((scores * partner).mean(axis=0))
    if np.any(of_means > share * whole):
        warn(
            f"The scores mostly measure the columns' means. {advice}", code="uncentred"
        )
