"""A head start for the power method: the best mixture of all earlier iterates."""

from collections.abc import Callable

import numpy as np
from numpy.linalg import norm

from .linalg import EPS, Array, eigenpairs, orthonormal

BLOCKS_PER_CYCLE = 25
MAX_CYCLES = 40
GRAM_ROWS_PER_COMPONENT = 50


def krylov_starts(X: Array, k: int, tol: float, rng: np.random.Generator) -> Array:
    """Return k orthonormal rows near the top right singular vectors of X.

    This is block Lanczos on the shorter side of X. A block of k random vectors
    finds every copy of a tied singular value, which one vector cannot.
    """
    n, p = X.shape
    size, multiply = min(n, p), _gram_product(X, k)
    block = orthonormal(rng.standard_normal((size, min(k, size)))).T
    for _ in range(MAX_CYCLES):
        block, done = _cycle(multiply, block, tol, rng)
        if done:
            break
    if n < p:
        block = np.vstack([block @ X, rng.standard_normal((k - len(block), p))])
    return orthonormal(block.T).T


def _gram_product(X: Array, k: int) -> Callable[[Array], Array]:
    """Return the map that multiplies rows by the smaller of X'X and XX'.

    That matrix is formed only if X has very few rows.
    """
    n, p = X.shape
    if n <= min(GRAM_ROWS_PER_COMPONENT * k, p / 4):
        gram = X @ X.T  # so small that it costs less than the passes it saves
        return lambda block: block @ gram
    tall = X if n >= p else X.T
    slabs = np.array_split(tall, max(1, min(len(tall) // 64, X.size // 131_072)))
    # Each slab is used twice while it is still in cache.
    return lambda block: np.sum([(block @ slab.T) @ slab for slab in slabs], axis=0)


def _cycle(
    multiply: Callable[[Array], Array],
    block: Array,
    tol: float,
    rng: np.random.Generator,
) -> tuple[Array, bool]:
    k, p = block.shape
    basis, images = block[:0], block[:0]
    for _ in range(BLOCKS_PER_CYCLE):
        image = multiply(block)
        basis, images = np.vstack([basis, block]), np.vstack([images, image])
        values, mixtures = eigenpairs(basis @ images.T, k)
        values, mixtures = values[::-1], mixtures.T[::-1]
        ritz = mixtures @ basis
        residuals = norm(mixtures @ images - values[:, None] * ritz, axis=1)
        floor = 100 * EPS * values[0]
        if len(basis) == p or (residuals <= tol / 2 * values + floor).all():
            return ritz, True
        # Noise at round-off supplies new directions once the rank is exhausted.
        block = image[: p - len(basis)] / values[0]
        block = block + EPS * rng.standard_normal(block.shape)
        for _ in range(2):
            block = orthonormal((block - (block @ basis.T) @ basis).T).T
    return ritz, False
