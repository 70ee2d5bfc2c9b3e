"""How many components are stronger than those of data with no correlation."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array, issparse

from ..solvers.covariance import Covariance, square_root
from ..solvers.linalg import Array
from ..solvers.messages import any_rank
from ..solvers.operator import Matrix, Operator
from ..solvers.power import power_method
from .centring import members_of
from .pooling import AnySample, RowSample

FIRST_TRIED, N_DRAWS = 10, 39


def count_above_chance(
    sample: AnySample, rng: np.random.Generator, most: int, n_draws: int = N_DRAWS
) -> int:
    """Count leading eigenvalues, up to `most`, that pass chance's 95th percentile."""
    k, count, most = 0, 0, min(most, int(sample.sizes.sum()) - 1)
    while count == k < most:  # every component tried so far has counted
        k = min(max(FIRST_TRIED, 4 * k), most)
        count = count_leading(*against_chance(sample, rng, k, n_draws))
    return count


def against_chance(
    sample: AnySample, rng: np.random.Generator, k: int, n_draws: int = N_DRAWS
) -> tuple[Array, Array]:
    """Return the first k eigenvalues, and chance's 95th percentile for each."""
    chance = [_spectrum(_uncorrelated(sample, rng), k) for _ in range(n_draws)]
    return _spectrum(sample.covariance, k), np.quantile(chance, 0.95, axis=0)


def count_leading(values: Array, ceilings: Array) -> int:
    return int(np.cumprod(values > ceilings * (1 + 2e-6)).sum())


def _spectrum(data: Covariance, k: int) -> Array:
    root = square_root(data)
    with any_rank():
        return power_method(root, k, tol=1e-4).singular_values ** 2 - root.shift


def _uncorrelated(sample: AnySample, rng: np.random.Generator) -> Covariance:
    """Shuffle the rows of each column or, with no rows, simulate Gaussian ones."""
    if isinstance(sample, RowSample):
        return replace(sample, table=_shuffled(sample, rng)).covariance
    # The R of such rows' QR factorisation can be drawn directly, whatever their number.
    degrees, p = int(sample.sizes.sum()) - 1, len(sample.mean)
    R = np.triu(rng.standard_normal((min(degrees, p), p)))
    np.fill_diagonal(R, rng.chisquare(degrees - np.arange(len(R))) ** 0.5)
    return Operator(R * np.sqrt(sample.covariance.variances / (R**2).sum(axis=0)))


def _shuffled(sample: RowSample, rng: np.random.Generator) -> Matrix:
    """Shuffle each column's observed values among its task's rows that have one."""
    if issparse(table := sample.table):
        n, counts = table.shape[0], np.diff(table.indptr)
        rows = np.concatenate([rng.choice(n, count, replace=False) for count in counts])
        return csc_array((table.data.copy(), rows, table.indptr), table.shape)
    shuffled = np.empty_like(table)
    for rows in members_of(sample.tasks):
        mixed = rng.permuted(table[rows], axis=0)
        if sample.observed is not None:
            seen = sample.observed[rows]
            mixed.T[seen.T] = mixed.T[~np.isnan(mixed.T)]
            mixed[~seen] = np.nan
        shuffled[rows] = mixed
    return shuffled
