"""A covariance that is read in blocks, so that wide data needs no p x p array."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.linalg import blas

from .linalg import Array, Indices

STRIP_ENTRIES = 4_000_000


def strips(p: int, entries: int = STRIP_ENTRIES) -> Iterator[slice]:
    """Split p rows into runs holding about `entries` entries of a p x p matrix."""
    height = max(1, entries // p)
    return (slice(top, min(top + height, p)) for top in range(0, p, height))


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

    def upper_strips(self) -> Iterator[tuple[slice, Array]]:
        """Yield runs of rows of |S|, each from its zeroed diagonal rightwards."""
        for rows in strips(len(self.S), 65_536):  # small enough to stay in cache
            yield rows, _off_diagonal(np.abs(self.S[rows, rows.start :]))

    def linked(self, rho: float) -> Iterator[Indices]:
        """Yield, in batches, the variables with some |S_ij| > rho off the diagonal."""
        S, p = self.S.T if self.S.flags.f_contiguous else self.S, len(self.S)
        for rows in strips(p):
            # BLAS finds each row's peak right of the diagonal without a copy.
            flat, lengths = S[rows].ravel(), range(p - 1 - rows.start, 0, -1)
            starts = np.arange(rows.start + 1, len(flat), p + 1)
            peaks = map(partial(blas.idamax, flat), lengths, starts.tolist())
            sizes = np.abs(flat[starts + np.fromiter(peaks, int)])
            if len(hits := rows.start + (sizes > rho).nonzero()[0]):
                band = S.take(hits, axis=0)
                partners = np.abs(band, out=band).max(axis=0) > rho
                partners[hits] = True
                yield partners.nonzero()[0]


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
        for rows in strips(self.Z.shape[1]):
            strip = self.Z[:, rows].T @ self.Z[:, rows.start :]
            yield rows, _off_diagonal(np.abs(strip, out=strip))

    def linked(self, rho: float) -> Iterator[Indices]:
        for rows, strip in self.upper_strips():
            hits = strip.max(axis=1) > rho
            partners = (strip[hits] > rho).any(axis=0)
            partners[: len(hits)] |= hits
            yield rows.start + partners.nonzero()[0]


Covariance = MatrixCovariance | RowCovariance


def strongest_links(covariance: Covariance) -> Array:
    """Return each variable's largest |S_ij| off the diagonal."""
    links = np.zeros(len(covariance.diagonal))
    for rows, strip in covariance.upper_strips():
        rest = slice(rows.start, None)
        links[rows] = np.maximum(links[rows], strip.max(axis=1))
        links[rest] = np.maximum(links[rest], strip.max(axis=0))
    return links


def _off_diagonal(strip: Array) -> Array:
    np.fill_diagonal(strip, 0)
    return strip
