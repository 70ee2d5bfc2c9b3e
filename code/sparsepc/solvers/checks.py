"""Checks on the matrices that solvers and estimators are given."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array, issparse

from .linalg import Array
from .messages import listing, warn
from .survey import Survey, survey

# Squares of squares must stay inside double precision.
SMALLEST, LARGEST = 1e-70, 1e70


def as_matrix(values: Any, name: str, allow_sparse: bool = False) -> Any:
    """Return a non-empty float64 matrix; its entries are not yet inspected."""
    if issparse(values) and not allow_sparse:
        raise TypeError(
            f"{name} cannot be a sparse matrix here: pass {name}.toarray()."
        )
    if np.iscomplexobj(values):
        raise ValueError(f"{name} is complex; only real numbers are supported.")
    try:
        convert: Any = csc_array if issparse(values) else np.asarray
        matrix = convert(unmasked(values), dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a table of numbers: {error}") from error
    if matrix.ndim != 2:
        raise ValueError(f"{name} must have two dimensions, not shape {matrix.shape}.")
    if 0 in matrix.shape:
        raise ValueError(f"{name} is empty: its shape is {matrix.shape}.")
    return matrix


def unmasked(values: Any) -> Any:
    return values.astype(float).filled(np.nan) if np.ma.is_masked(values) else values


def refuse_entries(
    matrix: Any, test: np.ufunc, complaint: str, axes: Any = None, advice: str = ""
) -> None:
    """Refuse entries that pass the test, naming the first by its labels in `axes`."""
    if (bad := test(matrix.data if issparse(matrix) else matrix)).any():
        places = matrix.tocoo().coords if issparse(matrix) else None
        first = [line[bad][0] for line in places] if places else np.argwhere(bad)[0]
        row, column = (
            listing(axes[axis][[at]]) if axes else at for axis, at in enumerate(first)
        )
        raise ValueError(
            f"{complaint.format(bad.sum())} value(s), the first at row {row}, column "
            f"{column}.{advice}"
        )


def check_entries(
    matrix: Any, name: str, power: int = 1, axes: Any = None, allow_nan: bool = False
) -> None:
    """Refuse NaN, infinity and extreme units; a covariance has `power` 2."""
    if not allow_nan:
        refuse_entries(matrix, np.isnan, name + " has {} NaN", axes)
    refuse_entries(matrix, np.isinf, name + " has {} infinite", axes)
    values = matrix.data if issparse(matrix) else matrix
    size = max(np.nanmax(values, initial=0), -np.nanmin(values, initial=0))
    if size and not SMALLEST**power <= size <= LARGEST**power:
        raise ValueError(
            f"The largest entry of {name} is {size:.1e}; change units so that it "
            f"lies between {SMALLEST**power:.0e} and {LARGEST**power:.0e}."
        )


def as_square(values: ArrayLike, name: str) -> Array:
    S: Array = as_matrix(values, name)
    if S.shape[0] != S.shape[1]:
        raise ValueError(f"{name} must be square, not of shape {S.shape}.")
    return S


def plainly_symmetric(found: Survey) -> bool:
    """Tell whether a surveyed matrix is finite, in range and symmetric to round-off."""
    with np.errstate(over="ignore", invalid="ignore"):
        size = np.abs(found.image).max()
        skew = np.abs(found.image - found.mirrored).max()
    in_range = 100 * len(found.image) * SMALLEST**2 < size < LARGEST**2 / 100
    return bool(in_range and skew <= 1e-14 * size)


def as_symmetric(values: ArrayLike, name: str = "S") -> Array:
    """Return a finite matrix that is symmetric to round-off, averaging if need be."""
    S = as_square(values, name)
    if plainly_symmetric(survey(S)):
        return S
    check_entries(S, name, power=2, axes=getattr(values, "axes", None))
    # Each pair is judged on its own scale, so one huge variance excuses nothing.
    reach = np.sqrt(np.abs(S).max(axis=0))
    excess = np.abs(S - S.T) - 1e-6 * np.outer(reach, reach) - 1e-14 * reach.max() ** 2
    if excess.max() > 0:
        i, j = np.unravel_index(excess.argmax(), S.shape)
        raise ValueError(
            f"{name} is not symmetric: entry ({i}, {j}) is {S[i, j]:.7g} but entry "
            f"({j}, {i}) is {S[j, i]:.7g}."
        )
    return (S + S.T) / 2


def check_paired(X: Any, other: Any, name: str, axis: int = 0) -> None:
    """Refuse to pair X's rows (or columns) with `other` if their labels disagree.

    The labels 0, 1, 2, ... count as none, as a pipeline step may have reset them,
    unless the other side has the same ones in another order.
    """
    if not (hasattr(X, "axes") and hasattr(other, "axes")):
        return
    ours, theirs = X.axes[axis], other.axes[-axis]
    unlabelled = any(list(side) == list(range(len(side))) for side in (ours, theirs))
    lost = ours.difference(theirs, sort=False)
    if not ours.equals(theirs) and not (unlabelled and len(lost)):
        fault = f"lacks {listing(lost)}" if len(lost) else "is in another order"
        raise ValueError(
            f"{name} is not labelled as X is: its index {fault}. Align it, with "
            f"{name}.loc[...], or pass {name}.to_numpy() to match by position."
        )


def warn_if_covariance(X: Any) -> None:
    """A square, symmetric table whose correlations are valid is seldom one of rows."""
    if issparse(X) or X.shape[0] != X.shape[1] or not np.triu(X[:2], 1).any():
        return
    near = 1e-3 * np.abs(X[0]).max()
    if np.allclose(X[0], X[:, 0], atol=near) and np.allclose(X, X.T, atol=near):
        warn(
            "X is square and symmetric, but is taken for rows of observations. If it "
            "holds covariances or correlations, use an estimator's fit_covariance."
        )


def warn_if_uncentred(scores: Array, advice: str) -> None:
    """Warn if any column of scores is more its mean than its variation."""
    share = 0.5 + 4 / len(scores)  # a few rows can agree by chance
    if (scores.mean(axis=0) ** 2 > share * (scores**2).mean(axis=0)).any():
        warn(f"The scores mostly measure the columns' means. {advice}")
