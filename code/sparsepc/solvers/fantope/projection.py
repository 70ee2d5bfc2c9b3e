"""Euclidean projection onto the Fantope {0 <= H <= I, tr H = k}."""

import numpy as np

from ..linalg import Array, eigenpairs
from .ritz import SPARE_VECTORS, ritz_pairs

REFRESH = 100  # the steps between exact eigensolves, which find what tracking missed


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


class TrackingProjector:
    """Projects a slowly changing matrix, reusing the last call's eigenvectors.

    Its output always lies in the Fantope, so bounds computed from it are valid
    even when it is not quite the nearest point.
    """

    def __init__(self, k: int, vectors: Array) -> None:
        self.k, self.vectors, self.calls = k, vectors, 0
        # Past rank k, the top eigenvectors of S - W are a poor guess at those of H.
        self.afresh = vectors.shape[1] > k + SPARE_VECTORS

    def __call__(self, A: Array) -> Array:
        count = min(self.vectors.shape[1] + SPARE_VECTORS, len(A))
        self.calls += 1
        if self.afresh or self.calls % REFRESH == 0:
            values, vectors = eigenpairs(A, count)
        else:
            values, vectors = ritz_pairs(A, self.vectors, count)
        weights = cap_eigenvalues(values, self.k)
        rank = int(np.count_nonzero(weights))
        # Each rank beyond k is a tie in S - W, and one tie has others near it.
        spare = max(SPARE_VECTORS, rank - self.k)
        self.vectors, self.afresh = vectors[:, -rank - spare :], False
        top = vectors[:, -rank:].astype(A.dtype, copy=False)
        return (top * weights[-rank:].astype(A.dtype, copy=False)) @ top.T
