"""Cheap upper bounds on the optimum, which manual/speed-ups.qmd proves.

A Ritz pair is the best guess at an eigenvalue and its vector within a small subspace.
Eigenvectors are the columns of V.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ...core.linalg import COARSE, Array, eigenpairs, eigenvalues, orthonormal, times
from .admm import Iterate
from .ritz import ritz_pairs

Candidates = Iterator[tuple[Iterate, Array]]  # states, with their top vectors


class Bound(NamedTuple):
    """A proved bound, or else infinity, and the top eigenpairs found on the way."""

    proved: float
    values: Array
    vectors: Array


def slackness(H: Array, W: Array, rho: float) -> float:
    """Return the part of the gap that comes from W not matching the signs of H."""
    return float(rho * np.abs(H).sum(dtype=float) - np.vdot(W, H))


def absorbing_dual(S: Array, rho: float) -> Array:
    """Return the dual that cancels as much of each covariance as it may."""
    W = S.clip(-rho, rho)
    W.flat[:: len(W) + 1] = rho
    return W


def exact_bound(A: Array, k: int, count: int) -> Bound:
    values, vectors = eigenpairs(A, min(count, len(A)))
    return Bound(float(values[-k:].sum()), values, vectors)


def try_bound(A: Array, k: int, V: Array, enough: float, depth: int = 1) -> Bound:
    """Seek a bound of at most `enough`, by the cheapest means that can decide."""
    values, vectors = ritz_pairs(A, orthonormal(V), V.shape[1], depth)
    if values[-k:].sum() > enough:  # Ritz values understate, so there is no hope
        return Bound(np.inf, values, vectors)
    if len(values) > k:
        proved = confirmed_sum(A, values, vectors, k)
        if proved <= enough:
            return Bound(proved, values, vectors)
    return exact_bound(A, k, len(values))


def confirmed_sum(A: Array, values: Array, vectors: Array, k: int) -> float:
    """Bound the sum of A's top k eigenvalues from above, or else return infinity.

    The bound comes from more than k Ritz pairs, in ascending order, and a proof that
    they have missed nothing larger.
    """
    lower = values[: len(values) - k + 1]
    # The least values are the least accurate, so a gap among them may not be real.
    is_high = lower[1:] >= (lower[0] + 2 * lower[-1]) / 3
    cut = int((np.diff(lower) * is_high).argmax()) + 1
    level = values[cut - 1 : cut + 1].mean()  # the middle of the widest high gap
    values = values[cut:]
    V = vectors[:, cut:]
    margin = values[-k] - level
    if margin <= COARSE * np.linalg.norm(A):  # round-off could decide the test
        return np.inf
    rest = (V * (2 * (values - level))) @ V.T
    rest -= A
    rest.flat[:: len(A) + 1] += level
    _, indefinite = lapack.dpotrf(rest.T, lower=True, clean=False, overwrite_a=True)
    if indefinite:
        return np.inf
    R = times(A, V) - V * values
    raised = np.diag(values) + R.T @ R / margin
    return float(eigenvalues(raised)[-k:].sum())
