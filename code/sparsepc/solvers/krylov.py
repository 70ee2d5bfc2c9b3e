"""A head start for the power method: the best mixture of all earlier iterates."""

import numpy as np
from numpy.linalg import norm

from .covariance import Covariance, MatrixCovariance
from .linalg import EPS, Array, eigenpairs, orthonormal
from .operator import Operator

MOST_BLOCKS, BLOCKS_HELD, BLOCKS_KEPT = 1000, 25, 5
GRAM_ROWS_PER_COMPONENT = 50
DWARFED = 1e-4  # an eigenvalue this far below the first is blurred by its round-off


def krylov_starts(X: Operator, k: int, tol: float, rng: np.random.Generator) -> Array:
    """Return k orthonormal rows near the top right singular vectors of X.

    This is block Lanczos on the shorter side of X. A block of k random vectors
    finds every copy of a tied singular value, which one vector cannot.
    """
    n, p = X.shape
    tall, count = X if n >= p else X.T, min(k, n, p)
    data: Covariance = tall
    if n <= min(GRAM_ROWS_PER_COMPONENT * k, p / 4) and not X.left.size:
        data = MatrixCovariance(tall.covariance())  # cheaper than the passes it saves
    found = np.empty((0, min(n, p)))
    while len(found) < count:
        block = orthonormal(rng.standard_normal((min(n, p), count - len(found)))).T
        values, vectors = _lanczos(data, block, tol, X.round_off, rng)
        found = np.vstack([found, vectors[values >= DWARFED * values[0]]])
        if len(found) < count:
            data = tall.deflated(orthonormal(found.T).T)
    if n < p:
        found = np.vstack([found @ X, rng.standard_normal((k - count, p))])
    return orthonormal(found.T).T


def _lanczos(
    data: Covariance, block: Array, tol: float, floor: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return the top eigenvalues of the covariance, descending, and their vectors."""
    k, p = block.shape
    basis, images, projected = block[:0], block[:0], np.empty((0, 0))
    for _ in range(MOST_BLOCKS):
        image = data.covariance_times(block)
        basis, images = np.vstack([basis, block]), np.vstack([images, image])
        projected = np.pad(projected, (0, len(block)))
        projected[-len(block) :] = image @ basis.T  # only the lower half is read
        full = BLOCKS_HELD * k <= len(basis) <= p - k
        values, mixtures = eigenpairs(projected, BLOCKS_KEPT * k if full else k)
        values, mixtures = values[::-1].clip(0), mixtures.T[::-1]
        ritz = mixtures[:k] @ basis
        residuals = norm(mixtures[:k] @ images - values[:k, None] * ritz, axis=1)
        allowed = tol / 2 * values[:k] + floor * (values[0] ** 0.5 + floor)
        if len(basis) == p or (residuals <= allowed).all():
            break
        # Noise at round-off supplies new directions once the rank is exhausted.
        block = image[: p - len(basis)] / np.abs(image).max()
        block = block + EPS * rng.standard_normal(block.shape)
        for _ in range(2):
            block = orthonormal((block - (block @ basis.T) @ basis).T).T
        if full:  # restart from the best mixtures, which hold what was learnt
            basis, images = mixtures @ basis, mixtures @ images
            projected = np.diag(values)
    return values[:k], ritz
