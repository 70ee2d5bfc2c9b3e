"""Cheap upper bounds on the optimum, which manual/speed-ups.qmd proves.

A Ritz pair is the best guess at an eigenvalue and its vector within a small subspace.
Eigenvectors are the columns of V.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ...core.linalg import Array, eigenpairs, orthonormal
from .admm import Iterate
from .problem import NOISE
from .ritz import ritz_pairs

MARGIN = 0.1  # a bound may exceed the top eigenvalues' sum by this share of the gap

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


def try_bound(
    A: Array, k: int, V: Array, value: float, target: float, depth: int = 1
) -> Bound:
    """Seek a bound within `target` of `value`, by the cheapest means that decides."""
    values, vectors = ritz_pairs(A, orthonormal(V), V.shape[1], depth)
    estimate = float(values[-k:].sum())
    gap = estimate - value
    if gap > target:  # Ritz values understate, so there is no hope
        return Bound(np.inf, values, vectors)
    round_off = NOISE * float(np.linalg.norm(A))
    margin = min(MARGIN * max(gap, 0) + round_off, (target - gap) / 2)
    if is_below(A, values[-k:], vectors[:, -k:], margin / k):
        return Bound(estimate + margin, values, vectors)
    return exact_bound(A, k, len(values))


def is_below(A: Array, values: Array, V: Array, margin: float) -> bool:
    """Say whether A lies below the matrix with these ascending pairs, plus margin I.

    In every other direction, that matrix has the least of the values.
    """
    room = (V * (values - values[0])) @ V.T
    room -= A
    room.flat[:: len(A) + 1] += values[0] + margin
    _, indefinite = lapack.dpotrf(room.T, lower=True, clean=False, overwrite_a=True)
    return not indefinite
