"""Approximate top eigenpairs of a symmetric matrix, in ascending order."""

from functools import lru_cache

import numpy as np

from ...core.linalg import Array, eigenpairs, orthonormal, times

SPARE_VECTORS = 3  # followed beyond those in use, so that a newcomer is seen in time


@lru_cache(maxsize=8)
def random_block(p: int, width: int) -> Array:
    return orthonormal(np.random.default_rng(0).standard_normal((p, width)))


def ritz_pairs(A: Array, V: Array, count: int, depth: int = 1) -> tuple[Array, Array]:
    """Return A's best pairs in the span of V (orthonormal), AV, ..., A^depth V."""
    if (depth + 2) * V.shape[1] > len(A):  # then the exact pairs cost no more
        return eigenpairs(A, min(count, len(A)))
    # Only the products take A's precision, so the vectors stay orthonormal.
    Q = V
    images = [times(A, V.astype(A.dtype, copy=False))]
    for _ in range(depth):
        new = orthonormal(np.concatenate([Q, images[-1]], axis=1))[:, Q.shape[1] :]
        Q = np.concatenate([Q, new], axis=1)
        images.append(times(A, new.astype(A.dtype, copy=False)))
    within = Q.T.dot(np.concatenate(images, axis=1))
    values, mixtures = eigenpairs(within, min(count, len(within)))
    return values, Q.dot(mixtures)


def power_pairs(A: Array, V: Array, shift: float) -> tuple[Array, Array]:
    """Return A's best pairs in the span of V, with a power step on A - shift I.

    That takes one product, where `ritz_pairs` takes two and a QR of twice the width.
    """
    image = times(A, V.astype(A.dtype, copy=False))
    values, mixtures = eigenpairs(V.T @ image, V.shape[1])
    largest_first = (image - shift * V) @ mixtures[:, ::-1]
    return values, np.asfortranarray(orthonormal(largest_first)[:, ::-1])
