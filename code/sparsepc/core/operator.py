"""The one form in which solvers see data: a matrix that need never be written out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .. import migrations
from .checks import LARGEST, SMALLEST, as_matrix, check_entries
from .linalg import EPS, Array, Indices, dense, orthonormal, strips

Matrix = Any  # a NumPy array, or a SciPy sparse array held by columns
CACHED_ENTRIES = 131_072  # a megabyte


@dataclass
class PassCounter:
    """The products taken with a matrix, its transpose and its deflations."""

    count: int = 0


class Operator:
    """The matrix X = stored - left @ right, and its covariance S = X'X.

    `stored` is dense or sparse. The `thin` pair centres a sparse matrix without
    filling it in, and deflates any matrix without copying it. The root of an S with
    negative eigenvalues has X'X = S + shift I, which ranks unit vectors as S does.
    """

    __array_ufunc__ = None  # makes NumPy leave `scores @ X` to this class

    def __init__(
        self,
        stored: Matrix,
        thin: Any = None,
        passes: PassCounter | None = None,
        shift: float = 0.0,
    ) -> None:
        n, p = stored.shape
        self.shape = n, p
        self.stored = stored
        self.left: Array = thin[0] if thin else np.empty((n, 0))
        self.right: Array = thin[1] if thin else np.empty((0, p))
        self.passes = passes or PassCounter()
        self.shift = shift

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(migrations.upgraded(self, state))

    @cached_property
    def T(self) -> "Operator":
        return Operator(self.stored.T, (self.right.T, self.left.T), self.passes)

    def __matmul__(self, V: Array) -> Array:
        self.passes.count += 1
        product = self.stored @ V
        return product - self.left @ (self.right @ V) if self.left.size else product

    def __rmatmul__(self, rows: Any) -> Array:
        self.passes.count += 1
        product = rows @ self.stored
        return product - (rows @ self.left) @ self.right if self.left.size else product

    def dense(self) -> Array:
        stored = dense(self.stored)
        return stored - self.left @ self.right if self.left.size else stored

    def part(self, columns: Indices | slice) -> "Operator":
        """Return these columns still as a difference, which suits a few products."""
        return Operator(self.stored[:, columns], (self.left, self.right[:, columns]))

    def among(self, columns: Indices | slice) -> "Operator":
        """Return these columns, written out unless they are sparse and many."""
        whole = not isinstance(columns, slice) and len(columns) == self.shape[1]
        part = self if whole else self.part(columns)
        implicit = issparse(self.stored) and np.prod(part.shape) > CACHED_ENTRIES
        return Operator(part.dense()) if self.left.size and not implicit else part

    def deflated(self, basis: Array) -> "Operator":
        """Project the rows of X away from the orthonormal rows of `basis`."""
        left = np.c_[dense(self.left), self @ basis.T]
        right = np.r_[self.right, basis]
        rest = Operator(self.stored, (left, right), self.passes)
        if not self.shift:
            return rest
        # Only S is to be deflated, so the shift is put back along the basis.
        rows = np.vstack([rest.dense(), self.shift**0.5 * basis])
        return Operator(rows, passes=self.passes)

    def regressed(self, V: Array) -> "Operator":
        """Return what is left of the columns after regression on the scores XV'."""
        return self.T.deflated(orthonormal(self @ V.T).T).T

    def weighted(self, weights: Array, dtype: type | None = None) -> "Operator":
        """Multiply each row by its weight.

        Dense rows are overwritten, unless a `dtype` asks for a copy of that type.
        """
        if dtype is None and (weights == 1).all():
            return self
        old = self.stored
        if issparse(old):
            new = old.copy()
            new.data *= weights[old.tocoo(copy=False).row]
        else:
            new = np.empty(self.shape, dtype) if dtype else old
            np.multiply(old, weights[:, None], out=new)
        return Operator(new, (self.left * weights[:, None], self.right))

    @cached_property
    def _stored_squares(self) -> Array:
        if issparse(self.stored):
            return self.stored.power(2).sum(axis=0)
        return np.einsum("ij,ij->j", self.stored, self.stored)

    @cached_property
    def round_off(self) -> float:
        """The size of the error in Xv, for a unit vector v."""
        return float(32 * EPS * np.sqrt(self._stored_squares.sum()))

    @cached_property
    def variances(self) -> Array:
        """The diagonal of S: each column's sum of squares."""
        if not self.left.size:
            return self._stored_squares
        overlap = self.left.T @ self.stored + self.left.T @ self
        squares = self._stored_squares - (overlap * self.right).sum(axis=0)
        # Where that difference has cancelled its own digits, write the column out.
        blurred = np.flatnonzero(squares < 1e-3 * self._stored_squares)
        for run in strips(len(blurred), self.shape[0]):
            squares[blurred[run]] = (self.among(blurred[run]).dense() ** 2).sum(axis=0)
        return squares

    @property
    def is_spent(self) -> bool:
        """Whether deflation has left only round-off."""
        return bool(self.variances.max() <= 100 * self.round_off**2)

    def cross(self, other: "Operator") -> Array:
        """Return the product of each column of X with each column of `other`."""
        product = dense(self.stored.T @ other.stored)
        if other.left.size:
            product = product - (self.stored.T @ other.left) @ other.right
        if self.left.size:
            product = product - self.right.T @ (self.left.T @ other)
        return product

    def matrix(self) -> Array:
        return self.cross(self)

    def strips(self, rows: Indices, columns: Indices) -> Iterator[tuple[slice, Array]]:
        """Yield these rows and columns of S, a run of rows at a time."""
        among = self.among(columns)
        for run in strips(len(rows), len(columns), 4 * CACHED_ENTRIES):
            yield run, self.among(rows[run]).cross(among)

    def covariance_times(self, V: Array) -> Array:
        """Return VS, for a few rows V."""
        if self.left.size or issparse(self.stored):
            return (V @ self.T) @ self
        self.passes.count += 2
        n, p = self.shape
        slabs = (self.stored[run] for run in strips(n, p, max(CACHED_ENTRIES, 64 * p)))
        # Each slab is used twice while it is still in cache.
        return np.asarray(sum((V @ slab.T) @ slab for slab in slabs))

    def growing_links(self) -> Iterator[Array]:
        """Yield each variable's largest |S_ij| off the diagonal, as S is read.

        Only a strip of S is held at a time, so wide data needs no p x p array.
        """
        links = np.zeros(self.shape[1])
        for run in strips(len(links), len(links)):
            strip = self.among(run).cross(self.among(slice(run.start, None)))
            raise_links(links, strip, run)
            yield links


def raise_links(links: Array, strip: Array, run: slice) -> None:
    """Update each variable's largest magnitude off the diagonal of a symmetric matrix.

    The strip, which is overwritten, holds the rows `run` from the diagonal onwards.
    """
    np.fill_diagonal(np.abs(strip, out=strip), 0)
    links[run] = np.maximum(links[run], strip.max(axis=1))
    links[run.start :] = np.maximum(links[run.start :], strip.max(axis=0))


def as_operator(X: Any) -> Operator:
    """Return X as given, checking its entries in the pass that sums their squares."""
    if isinstance(X, Operator):
        return X
    operator = Operator(as_matrix(X, "X", allow_sparse=True))
    if not SMALLEST**2 * operator.stored.size <= operator.variances.sum() <= LARGEST**2:
        check_entries(operator.stored, "X")
    return operator
