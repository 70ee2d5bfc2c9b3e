"""Approximate top eigenpairs of a symmetric matrix, in ascending order."""

from functools import lru_cache

import numpy as np

from ..linalg import Array, eigenpairs, orthonormal, times

CLEAR_RATIO = 1.5


@lru_cache(maxsize=8)
def random_block(p: int, width: int) -> Array:
    return np.random.default_rng(0).standard_normal((p, width))


def pairs_within(A: Array, Q: Array, count: int) -> tuple[Array, Array]:
    """Return A's best top eigenpairs within the span of the orthonormal columns Q."""
    values, mixtures = eigenpairs(Q.T.dot(A).dot(Q), min(count, Q.shape[1]))
    return values, Q.dot(mixtures)


def ritz_pairs(A: Array, V: Array, count: int) -> tuple[Array, Array]:
    """Return A's best top eigenpairs within the span of V and AV."""
    return pairs_within(A, orthonormal(np.concatenate([V, times(A, V)], axis=1)), count)


def krylov_pairs(A: Array, V: Array, count: int, depth: int = 3) -> tuple[Array, Array]:
    """Search the span of V, AV, ..., A^depth V, multiplying each block by A once."""
    Q = orthonormal(V)
    images = [Q.T @ A]
    for _ in range(depth):
        new = orthonormal(np.hstack([Q, images[-1].T]))[:, Q.shape[1] :]
        Q = np.hstack([Q, new])
        images.append(new.T @ A)
    values, mixtures = eigenpairs(np.vstack(images) @ Q, count)
    return values, Q @ mixtures


def standing_out(A: Array, k: int, count: int) -> tuple[Array, Array] | None:
    """Return rough top pairs if the top k stand well clear, as they are quick then."""
    if len(A) <= 6 * count:
        return None
    values, vectors = ritz_pairs(
        A, times(A, times(A, random_block(len(A), count))), count
    )
    return (values, vectors) if values[-k] > CLEAR_RATIO * abs(values[-k - 1]) else None
