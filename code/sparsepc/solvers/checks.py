"""Input checks and warnings shared by the solvers."""

import inspect
import warnings
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from .linalg import Array
from .survey import Survey, survey

# Squares of squares must stay inside double precision.
SMALLEST, LARGEST = 1e-70, 1e70
PACKAGE_FOLDER = str(Path(__file__).parents[1])


class ConvergenceWarning(UserWarning):
    """A solver stopped before it reached the accuracy asked for.

    This is not scikit-learn's class of the same name, so filter it separately.
    """


class StructureWarning(UserWarning):
    """The answer is valid, but part of it is arbitrary or may be noise."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the first line outside this package, however deep the call."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_code.co_filename.startswith(PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def refuse_sparse(values: Any, name: str) -> None:
    if issparse(values):
        raise TypeError(
            f"{name} is a SciPy sparse matrix, which is not supported: sparse PCA "
            "means sparse loadings, from dense data. If it fits in memory, pass "
            f"{name}.toarray()."
        )


def as_matrix(values: ArrayLike, name: str) -> Array:
    """Return a non-empty float64 matrix; its entries are not yet inspected."""
    refuse_sparse(values, name)
    if np.iscomplexobj(values):
        raise ValueError(f"{name} is complex; only real numbers are supported.")
    if np.ma.is_masked(values):
        values = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
    try:
        matrix = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a table of numbers: {error}") from error
    if matrix.ndim != 2:
        raise ValueError(f"{name} must have two dimensions, not shape {matrix.shape}.")
    if matrix.size == 0:
        raise ValueError(f"{name} is empty: its shape is {matrix.shape}.")
    return matrix


def check_entries(matrix: Array, name: str, power: int = 1) -> None:
    """Refuse NaN, infinity and extreme units; a covariance has `power` 2."""
    for word, bad in (("NaN", np.isnan(matrix)), ("infinite", np.isinf(matrix))):
        if bad.any():
            row, column = np.argwhere(bad)[0]
            raise ValueError(
                f"{name} has {bad.sum()} {word} value(s), the first at row {row}, "
                f"column {column}."
            )
    size = np.abs(matrix).max()
    if size and not SMALLEST**power <= size <= LARGEST**power:
        raise ValueError(
            f"The largest entry of {name} is {size:.1e}; change units so that it "
            f"lies between {SMALLEST**power:.0e} and {LARGEST**power:.0e}."
        )


def column_squares(X: Array, name: str = "X") -> Array:
    """Return each column's sum of squares, checking the entries in the same pass."""
    squares: Array = np.einsum("ij,ij->j", X, X)
    if not SMALLEST**2 * X.size <= squares.sum() <= LARGEST**2:
        check_entries(X, name)
    return squares


def as_square(values: ArrayLike, name: str) -> Array:
    S = as_matrix(values, name)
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
    check_entries(S, name, power=2)
    difference = np.abs(S - S.T)
    if difference.max() > 1e-6 * np.abs(S).max():
        i, j = np.unravel_index(difference.argmax(), S.shape)
        raise ValueError(
            f"{name} is not symmetric: entry ({i}, {j}) is {S[i, j]:.7g} but entry "
            f"({j}, {i}) is {S[j, i]:.7g}."
        )
    return (S + S.T) / 2


def shown(value: Any) -> str:
    """Quote a value as it would be typed, without NumPy's type names."""
    return repr(value.item() if isinstance(value, np.generic) else value)


def check_count(value: Any, name: str, most: float = np.inf, least: int = 1) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and least <= value <= most):
        span = f"of at least {least}" if most == np.inf else f"from {least} to {most}"
        raise ValueError(f"{name} must be a whole number {span}, not {shown(value)}.")
    return int(value)


def check_number(value: Any, name: str, least: float = 0) -> float:
    real = isinstance(value, Real) and not isinstance(value, bool)
    if not (real and least <= value < np.inf):
        raise ValueError(
            f"{name} must be a finite number of at least {least}, not {shown(value)}."
        )
    return float(value)


def warn_unconverged(what: str, steps: int, reached: float, asked: float) -> None:
    warn(
        f"{what} is {reached:.2e} after {steps} iterations, but {asked:.2e} was "
        "asked for. Raise max_iter or tol.",
        ConvergenceWarning,
    )
