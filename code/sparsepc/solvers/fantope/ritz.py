"""Approximate top eigenpairs of a symmetric matrix, in ascending order."""

from functools import lru_cache

import numpy as np

from ..linalg import Array, eigenpairs, orthonormal, times

SPARE_VECTORS = 3  # followed beyond those in use, so that a newcomer is seen in time


@lru_cache(maxsize=8)
def random_block(p: int, width: int) -> Array:
    return np.random.default_rng(0).standard_normal((p, width))


def ritz_pairs(A: Array, V: Array, count: int, depth: int = 1) -> tuple[Array, Array]:
    """Return A's best top eigenpairs within the span of V, AV, ..., A^depth V."""
    if (depth + 2) * V.shape[1] > len(A):  # then the exact pairs cost no more
        return eigenpairs(A, min(count, len(A)))
    Q = V
    for _ in range(depth):
        Q = orthonormal(np.concatenate([Q, times(A, Q[:, -V.shape[1] :])], axis=1))
    values, mixtures = eigenpairs(Q.T.dot(A).dot(Q), min(count, Q.shape[1]))
    return values, Q.dot(mixtures)
