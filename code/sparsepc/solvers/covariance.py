"""A covariance that is read in blocks, so that wide data needs no p x p array."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .checks import as_square, as_symmetric, plainly_symmetric
from .linalg import Array, Indices, strips
from .survey import Survey, survey


@dataclass(frozen=True)
class MatrixCovariance:
    """A symmetric matrix S held in full."""

    S: Array

    @cached_property
    def diagonal(self) -> Array:
        return self.S.diagonal().copy()

    def among(self, variables: Indices) -> "MatrixCovariance":
        whole = len(variables) == len(self.S)
        rows = variables[:, None]
        return self if whole else MatrixCovariance(self.S[rows, variables])

    def dense(self) -> Array:
        return self.S

    def times(self, V: Array) -> Array:
        return self.S @ V

    @cached_property
    def surveyed(self) -> Survey:
        return survey(self.S)

    def linked(self, rho: float) -> Iterator[Indices]:
        """Yield, in batches, the variables with some |S_ij| > rho off the diagonal."""
        yield (self.surveyed.links > rho).nonzero()[0]


@dataclass(frozen=True)
class RowCovariance:
    """S = Z'Z, held as the rows Z."""

    Z: Array

    @cached_property
    def diagonal(self) -> Array:
        squares: Array = np.einsum("ij,ij->j", self.Z, self.Z)
        return squares

    def among(self, variables: Indices) -> "RowCovariance":
        whole = len(variables) == self.Z.shape[1]
        return self if whole else RowCovariance(self.Z[:, variables])

    def dense(self) -> Array:
        return self.Z.T @ self.Z

    def times(self, V: Array) -> Array:
        return self.Z.T @ (self.Z @ V)

    def upper_strips(self) -> Iterator[tuple[slice, Array]]:
        """Yield runs of rows of |S|, each from its zeroed diagonal rightwards."""
        for rows in strips(self.Z.shape[1]):
            strip = self.Z[:, rows].T @ self.Z[:, rows.start :]
            np.fill_diagonal(strip, 0)
            yield rows, np.abs(strip, out=strip)

    def linked(self, rho: float) -> Iterator[Indices]:
        for rows, strip in self.upper_strips():
            hits = strip.max(axis=1) > rho
            partners = (strip[hits] > rho).any(axis=0)
            partners[: len(hits)] |= hits
            yield rows.start + partners.nonzero()[0]


Covariance = MatrixCovariance | RowCovariance


def checked_covariance(S: ArrayLike) -> MatrixCovariance:
    """Check S as `as_symmetric` does, and keep the survey for screening to reuse."""
    covariance = MatrixCovariance(as_square(S, "S"))
    if plainly_symmetric(covariance.surveyed):
        return covariance
    return MatrixCovariance(as_symmetric(covariance.S))


def strongest_links(covariance: Covariance) -> Array:
    """Return each variable's largest |S_ij| off the diagonal."""
    if isinstance(covariance, MatrixCovariance):
        return covariance.surveyed.links
    links = np.zeros(len(covariance.diagonal))
    for rows, strip in covariance.upper_strips():
        rest = slice(rows.start, None)
        links[rows] = np.maximum(links[rows], strip.max(axis=1))
        links[rest] = np.maximum(links[rest], strip.max(axis=0))
    return links
