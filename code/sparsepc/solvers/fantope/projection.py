"""Euclidean projection onto the Fantope {0 <= H <= I, tr H = k}."""

import numpy as np

from ..linalg import (
    Array,
    Indices,
    eigenpairs,
    eigenvalues,
    lower_norm,
    orthonormal,
    submatrix,
    times,
)
from .ritz import random_block, ritz_pairs

SPARE_VECTORS = 3
SMALLEST_TRACKED = 45
POWER_STEPS, DOMINANCE = 9, 3


def cap_eigenvalues(values: Array, k: int) -> Array:
    """Return clip(values - theta, 0, 1) for the theta that makes the sum k."""
    if len(values) == k or values[-k] - values[-k - 1] >= 1:
        return (np.arange(len(values)) >= len(values) - k).astype(float)
    values = (values - values[-k]).clip(-2, 2)  # the same answer, with less round-off
    # The sum is linear in theta between these knots, so interpolation is exact.
    knots = np.sort(np.concatenate([values - 1, values]))
    sums = (values - knots[:, None]).clip(0, 1).sum(axis=1)
    theta = np.interp(-k, -sums, knots)
    return (values - theta).clip(0, 1)


def project_fantope(A: Array, k: int) -> Array:
    """Return the point of the Fantope nearest to the symmetric matrix A."""
    values, vectors = eigenpairs(A, len(A))
    root = vectors * np.sqrt(cap_eigenvalues(values, k))
    return root @ root.T


def cut_down(H: Array, rows: Indices, k: int) -> Array:
    """Return a point of the smaller Fantope near these rows and columns of H."""
    block = submatrix(H, rows)
    block = (block + block.T) / 2
    if len(rows) == len(H):
        return block
    if np.vdot(H, H) < k * (1 - 1e-13):
        return project_fantope(block, k)
    # H is a projector, so the block has rank k, and its range needs no eigensolve.
    span = orthonormal(times(block, random_block(len(rows), k)))
    span = orthonormal(times(block, span))
    return span @ span.T


def dominant(A: Array, values: Array, k: int) -> bool:
    """Tell whether A's top k eigenvalues stand so far out that a power step will do."""
    rest = np.abs(values[:-k]).max(initial=0)
    if len(values) == k or values[-k] <= max(DOMINANCE * rest, rest + 1):
        return False
    # A large negative eigenvalue, which is not tracked, would capture the steps.
    return bool(lower_norm(A, values[-k:]) < values[-k])


class TrackingProjector:
    """Projects a slowly changing matrix, reusing the last call's eigenvectors.

    Its output always lies in the Fantope, so bounds computed from it are valid
    even when it is not quite the nearest point.
    """

    def __init__(self, k: int, vectors: Array) -> None:
        self.k, self.vectors = k, vectors
        self.width = max(vectors.shape[1], k + SPARE_VECTORS)
        # Past rank k, the top eigenvectors of S - W are a poor guess at those of H.
        self.exact_next = self.width > k + SPARE_VECTORS
        self.clear_gap, self.power_steps = False, 0

    def __call__(self, A: Array) -> Array:
        p = len(A)
        if self.power_steps and not self.exact_next:
            self.power_steps -= 1
            top = orthonormal(times(A, self.vectors[:, -self.k :]))
            self.vectors[:, -self.k :] = top
            return top @ top.T
        if p < SMALLEST_TRACKED or 3 * self.width > p:
            values, vectors = eigenpairs(A, p)
        elif self.exact_next:
            values, vectors = eigenpairs(A, self.width)
        else:
            values, vectors = ritz_pairs(A, self.vectors, self.width)
        weights = cap_eigenvalues(values, self.k)
        rank = int(np.count_nonzero(weights))
        self.width = max(rank + SPARE_VECTORS, self.width - self.exact_next)
        self.vectors, self.exact_next = vectors[:, -self.width :], False
        self.clear_gap = dominant(A, values, self.k)
        self.power_steps = POWER_STEPS * self.clear_gap
        top = vectors[:, -rank:]
        return (top * weights[-rank:]) @ top.T

    def top_sum(self, A: Array) -> float:
        """Understate the sum of A's top k eigenvalues, sparing a full eigensolve."""
        if self.clear_gap:  # power steps leave the spare vectors behind
            top = self.vectors[:, -self.k :]
            return float(np.vdot(top, times(A, top)))
        within = self.vectors.T @ times(A, self.vectors)
        return float(eigenvalues(within)[-self.k :].sum())
