"""What solvers ask of a covariance, and the form that holds it as a matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy.linalg import lapack

from .checks import as_matrix, check_entries
from .frames import axes_of
from .linalg import Array, Indices, eigenvalues, strips
from .operator import CACHED_ENTRIES, Operator
from .survey import Survey, survey

MAX_DENSE = 4000  # the most variables whose covariances are all held at once
TALL = 50  # from this many rows a column, S is a far smaller thing to work with


class Covariance(Protocol):
    """A symmetric S: either a `MatrixCovariance`, or an `Operator` whose X'X it is."""

    @property
    def variances(self) -> Array:
        """The diagonal of S."""

    def among(self, variables: Indices) -> "Covariance":
        """Return the covariance of these variables, which are sorted."""

    def matrix(self) -> Array:
        """Return S in full."""

    def strips(self, rows: Indices, columns: Indices) -> Iterator[tuple[slice, Array]]:
        """Yield these rows and columns of S, a run of rows at a time."""

    def covariance_times(self, V: Array) -> Array:
        """Return VS, for a few rows V."""

    def growing_links(self) -> Iterator[Array]:
        """Yield each variable's largest |S_ij| off the diagonal, as S is read."""


@dataclass(frozen=True)
class MatrixCovariance:
    """A `Covariance` that is held in full."""

    S: Array

    @cached_property
    def variances(self) -> Array:
        return self.S.diagonal().copy()

    def among(self, variables: Indices) -> "MatrixCovariance":
        if len(variables) == len(self.S):
            return self
        return MatrixCovariance(self.S[variables[:, None], variables])

    def matrix(self) -> Array:
        return self.S

    def strips(self, rows: Indices, columns: Indices) -> Iterator[tuple[slice, Array]]:
        for run in strips(len(rows), len(columns), CACHED_ENTRIES // 2):
            yield run, self.S[rows[run]].take(columns, axis=1)

    def covariance_times(self, V: Array) -> Array:
        return V @ self.S

    @cached_property
    def surveyed(self) -> Survey:
        return survey(self.S)

    def growing_links(self) -> Iterator[Array]:
        yield self.surveyed.links


def checked_covariance(values: Any, name: str = "S") -> MatrixCovariance:
    """Return a finite matrix that is symmetric to round-off, averaging if need be."""
    S = as_matrix(values, name)
    if S.shape[0] != S.shape[1]:
        raise ValueError(f"{name} must be square, not of shape {S.shape}.")
    data = MatrixCovariance(S)
    if data.surveyed.plainly_symmetric:
        return data  # with its survey, which screening reuses
    check_entries(S, name, power=2, axes=axes_of(values))
    # Each pair is judged on its own scale, so one huge variance excuses nothing.
    reach = np.sqrt(np.abs(S.diagonal()))
    allowed = 1e-6 * (np.outer(reach, reach) + np.abs(S)) + 1e-14 * np.abs(S).max()
    skew = np.abs(S - S.T) > allowed
    if skew.any():
        i, j = np.unravel_index(skew.argmax(), S.shape)
        raise ValueError(
            f"{name} is not symmetric: entry ({i}, {j}) is {S[i, j]:.7g} but entry "
            f"({j}, {i}) is {S[j, i]:.7g}."
        )
    return MatrixCovariance((S + S.T) / 2)


def strongest_links(data: Covariance) -> Array:
    """Return each variable's largest |S_ij| off the diagonal."""
    return list(data.growing_links())[-1]


def square_root(data: Covariance) -> Operator:
    """Return an X with X'X = S, for the power methods, whose answer depends only on S.

    Observed pairs can give S negative eigenvalues. It is then shifted to have none.
    """
    if isinstance(data, Operator):
        return _shortened(data)
    S = data.matrix()
    X = Operator(_cholesky(S))
    if _reproduces(X, S):
        return X
    shift = abs(eigenvalues(S)[0])
    return Operator(_cholesky(S + shift * np.eye(len(S))), shift=shift)


def _shortened(X: Operator) -> Operator:
    """Replace a tall X by the Cholesky factor of X'X, if that loses nothing."""
    p = X.shape[1]
    if X.stored.size < TALL * p**2:
        return X
    root = _cholesky(X.matrix(), tol=1e-6)
    # Nearly collinear columns lose their digits in S, so they keep their rows.
    has_full_rank = len(root) == np.count_nonzero(X.variances)
    return Operator(root) if has_full_rank else X


def _reproduces(X: Operator, S: Array) -> bool:
    """Check a product too: an indefinite remainder can have a zero diagonal."""
    spread = np.sqrt(S.diagonal())
    unit = np.where(spread > 0, spread, spread.max() or 1)
    probe = np.cos(np.arange(len(unit))) / unit
    ours = X.stored @ probe @ X.stored / unit
    theirs = S @ probe / unit
    close = np.allclose(ours, theirs, rtol=0, atol=1e-9 * np.abs(theirs).max())
    return close and np.allclose(X.variances, S.diagonal(), rtol=1e-9, atol=0)


def _cholesky(S: Array, tol: float = 1e-12) -> Array:
    """Factor the correlations, which keeps small variances exact beside huge ones."""
    spread = np.sqrt(S.diagonal())
    unit = np.where(spread > 0, spread, 1)
    factor, pivots, rank, _ = lapack.dpstrf(S / unit / unit[:, None], tol=tol)
    R = np.triu(factor[: max(rank, 1)])
    return R[:, pivots.argsort()] * spread
