"""Euclidean projection onto the Fantope {0 <= H <= I, tr H = k}."""

import numpy as np

from ...algorithms.fantope import cap_eigenvalues
from ...core.linalg import Array, eigenpairs
from .ritz import SPARE_VECTORS, power_pairs, random_block, ritz_pairs

REFRESH = 100  # the steps between exact eigensolves, which find what tracking missed
CROWD = 10  # the spare vectors wanted for power steps, which find newcomers slowly


def capped(values: Array, k: int) -> Array:
    """Apply `cap_eigenvalues` to ascending values, unless the top k stand clear."""
    if len(values) == k or values[-k] - values[-k - 1] >= 1:
        return (np.arange(len(values)) >= len(values) - k).astype(float)
    near_zero = (values - values[-k]).clip(-2, 2)  # the same answer, less round-off
    return cap_eigenvalues(near_zero, k)


def nearest_feasible(A: Array, k: int) -> Array:
    """Do as `project_fantope` does, with a result that is exactly symmetric."""
    return _rebuilt(*eigenpairs(A, len(A)), k)


def restored(H: Array, k: int, rank: int) -> Array:
    """Return a point of the Fantope near an H of this rank that has just left it.

    One product with a random block spans such an H, so no eigensolver need read it.
    """
    return _rebuilt(*ritz_pairs(H, random_block(len(H), rank), rank), k)


def _rebuilt(values: Array, vectors: Array, k: int) -> Array:
    root = vectors * np.sqrt(capped(values, k))
    return root @ root.T


class TrackingProjector:
    """Projects a slowly changing matrix, reusing the last call's eigenvectors.

    Its output always lies in the Fantope, so bounds computed from it are valid
    even when it is not quite the nearest point.
    """

    def __init__(self, k: int, vectors: Array) -> None:
        self.k = k
        self.vectors = vectors
        self.calls = 0
        self.is_calm = False
        self.shift: float | None = None  # the least eigenvalue seen in this stride
        # Past rank k, the top eigenvectors of S - W are a poor guess at those of H.
        self.afresh = vectors.shape[1] > k + SPARE_VECTORS

    def __call__(self, A: Array) -> Array:
        self.calls += 1
        values, vectors = self._pairs(A)
        weights = capped(values, self.k)
        rank = int(np.count_nonzero(weights))
        # Each rank beyond k is a tie in S - W, and one tie has others near it.
        fewest = CROWD if self.is_calm else SPARE_VECTORS
        spare = max(fewest, rank - self.k)
        self.vectors = vectors[:, -rank - spare :]
        self.afresh = False
        root = vectors[:, -rank:] * np.sqrt(weights[-rank:])
        root = root.astype(A.dtype, copy=False)
        return root @ root.T

    def next_stride(self, is_calm: bool) -> None:
        """Say whether the matrix now moves slowly enough for power steps to keep up."""
        self.is_calm = is_calm
        self.shift = None  # a new tau would change it

    def _pairs(self, A: Array) -> tuple[Array, Array]:
        """Move the vectors by the cheapest step that will do."""
        width = self.vectors.shape[1]
        count = min(width + SPARE_VECTORS, len(A))
        if self.afresh or self.calls % REFRESH == 0:
            return eigenpairs(A, count)
        if not self.is_calm:
            return ritz_pairs(A, self.vectors, count)
        if self.shift is None:
            values, vectors = ritz_pairs(A, self.vectors, len(A))
            self.shift = values[0]
            return values[-count:], vectors[:, -count:]
        return power_pairs(A, self.vectors, self.shift)
