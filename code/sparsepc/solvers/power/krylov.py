"""A head start for the power method: the best mixture of all earlier iterates."""

import numpy as np
from numpy.linalg import norm

from ...core.covariance import Covariance, MatrixCovariance
from ...core.linalg import EPS, Array, eigenpairs, orthonormal
from ...core.operator import Operator

MOST_BLOCKS = 1000
BLOCKS_HELD = 25  # once the basis has this many, it restarts
BLOCKS_KEPT = 5
GRAM_ROWS_PER_COMPONENT = 50
DWARFED = 1e-4  # an eigenvalue this far below the first is blurred by its round-off


def krylov_starts(X: Operator, k: int, tol: float, rng: np.random.Generator) -> Array:
    """Return k orthonormal rows near the top right singular vectors of X.

    This is block Lanczos on the shorter side of X. A block of k random vectors
    finds every copy of a tied singular value, which one vector cannot.
    """
    n, p = X.shape
    tall = X if n >= p else X.T
    count = min(k, n, p)
    data: Covariance = tall
    if n <= min(GRAM_ROWS_PER_COMPONENT * k, p / 4) and not X.left.size:
        data = MatrixCovariance(tall.matrix())  # cheaper than the passes it saves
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
    basis = np.empty((0, p))
    images = np.empty((0, p))
    projected = np.empty((0, 0))
    for _ in range(MOST_BLOCKS):
        image = data.covariance_times(block)
        basis = np.vstack([basis, block])
        images = np.vstack([images, image])
        projected = np.pad(projected, (0, len(block)))
        projected[-len(block) :] = image @ basis.T  # only the lower half is read
        full = BLOCKS_HELD * k <= len(basis) <= p - k
        values, mixtures = eigenpairs(projected, BLOCKS_KEPT * k if full else k)
        values = values[::-1].clip(0)
        mixtures = mixtures.T[::-1]
        ritz = mixtures[:k] @ basis
        residuals = norm(mixtures[:k] @ images - values[:k, None] * ritz, axis=1)
        allowed = tol / 2 * values[:k] + floor * (values[0] ** 0.5 + floor)
        if len(basis) == p or (residuals <= allowed).all():
            break
        block = _next_block(image, basis, rng)
        if full:  # restart from the best mixtures, which hold what was learnt
            basis = mixtures @ basis
            images = mixtures @ images
            projected = np.diag(values)
    return values[:k], ritz


def _next_block(image: Array, basis: Array, rng: np.random.Generator) -> Array:
    """Return orthonormal rows for what the image adds to the basis."""
    room = basis.shape[1] - len(basis)
    block = image[:room] / np.abs(image).max()
    # Noise at round-off supplies new directions once the rank is exhausted.
    block = block + EPS * rng.standard_normal(block.shape)
    for _ in range(2):  # the second pass removes the first one's round-off
        block = orthonormal((block - (block @ basis.T) @ basis).T).T
    return block
