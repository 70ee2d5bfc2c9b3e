"""Draws of the largest off-diagonal error in a covariance, by flipping signs.

Split the independent units at random into halves A and B, holding shares a and b
of the rows. Then sqrt(ab) (S_A - S_B) has mean zero and the variance of S itself.
"""

from collections.abc import Sequence

import numpy as np

from .linalg import Array, Indices, strips
from .pooling import Pool

MOST_DRAWS, FEWEST_DRAWS = 101, 5
MULTIPLY_BUDGET = 1e11


def half_signs(shares: Array, n_draws: int, rng: np.random.Generator) -> Array:
    """Return multipliers c, one row a draw, with sum c_u share_u = 0."""
    halves = np.tile(np.arange(len(shares)) % 2 == 0, (n_draws, 1))
    in_a = rng.permuted(halves, axis=1)
    a = (in_a @ shares)[:, None]
    return np.where(in_a, np.sqrt((1 - a) / a), -np.sqrt(a / (1 - a)))


def draws_afforded(rows: int, p: int) -> int:
    """Wide problems get fewer draws: a maximum of very many entries varies little."""
    return int(np.clip(MULTIPLY_BUDGET / (rows * p**2), FEWEST_DRAWS, MOST_DRAWS))


def noise_from_rows(
    data: Pool, units: Indices | None, rng: np.random.Generator
) -> Array:
    """Resample units of rows, given as codes from 0, or else single rows."""
    n, p = data.Z.shape
    inflation = 1.0
    if units is None:
        units = np.arange(n)
        # Centring spends one row of each task, which flipping rows cannot see.
        inflation = np.sqrt(n / (n - data.centred * len(data.task_means)))
    signs = half_signs(np.bincount(units) / n, draws_afforded(n, p), rng)
    size = np.abs(data.Z).max() or 1.0
    Z, maxima = (data.Z / size).astype(np.float32), np.zeros(len(signs))
    for draw, unit_signs in enumerate(signs):
        row_signs = unit_signs[units, None].astype(np.float32)
        flipped = row_signs * Z
        for rows in strips(p):
            rest = slice(rows.start, None)
            error = flipped[:, rows].T @ Z[:, rest]
            if data.observed is not None:  # the halves see each pair unequally often
                surplus = (row_signs * data.observed[:, rows]).T @ data.observed[
                    :, rest
                ]
                expected = data.covariance.dense()[rows, rest] * surplus / n / size**2
                error = (error - expected) / data.coverage[rows, rest]
            np.fill_diagonal(error, 0)
            maxima[draw] = max(maxima[draw], error.max(), -error.min())
    return maxima * size**2 * inflation


def noise_from_covariances(
    covariances: Sequence[Array],
    shares: Array,
    among: Indices,
    scale: Array,
    rng: np.random.Generator,
) -> Array:
    """Resample whole tasks, reading their covariances a few rows at a time."""
    weights = half_signs(shares, MOST_DRAWS, rng) * shares
    maxima, p = np.zeros(MOST_DRAWS), len(among)
    for rows in strips(p, 2_000_000 // max(len(shares), MOST_DRAWS)):
        i, j = np.ix_(among[rows], among[rows.start :])
        stack = np.array([np.asarray(S)[i, j] for S in covariances], dtype=float)
        stack /= scale[i] * scale[j]
        own = np.arange(stack.shape[1])
        stack[:, own, own] = 0
        errors = weights @ stack.reshape(len(stack), -1)
        maxima = np.maximum(maxima, np.abs(errors).max(axis=1))
    return maxima


def noise_if_gaussian(S: Array, degrees: int, rng: np.random.Generator) -> Array:
    """With no units to resample, use the large-sample error of Gaussian rows."""
    values, vectors = np.linalg.eigh(S)
    root = vectors * np.sqrt(np.maximum(values, 0))
    maxima = np.zeros(draws_afforded(2 * len(S), len(S)))
    for draw in range(len(maxima)):
        half = root @ rng.standard_normal(S.shape) @ root.T
        error = (half + half.T) / np.sqrt(2 * degrees)
        np.fill_diagonal(error, 0)
        maxima[draw] = np.abs(error).max()
    return maxima
