"""Draws of the largest off-diagonal error in a covariance, by flipping signs.

Split the independent units at random into halves A and B, holding shares a and b
of the rows. Then sqrt(ab) (S_A - S_B) has mean zero and the variance of S itself.
It equals sqrt(a / b) (S_A - S), so each draw need multiply only the rows of A.
"""

from typing import Any

import numpy as np

from ..core.covariance import strongest_links
from ..core.linalg import Array, dense, strips
from ..core.messages import StructureWarning, listing, warn
from ..core.operator import raise_links
from ..sample.pooling import FEWEST_UNITS, AnySample, CovarianceSample, RowSample

MOST_DRAWS, FEWEST_DRAWS = 101, 5
MULTIPLY_BUDGET = 1e11
STRIP_HEIGHT = 128  # a strip of S this low stays in the cache while it is searched
SMALL = 10_000  # entries, up to which single precision loses digits and saves nothing
# The largest error of all is about 1.4 times the median variable's largest.
UNRULY = 2
CLEAR = 3  # times a column's own largest error, which chance seldom reaches


def noise_maxima(sample: AnySample, rng: np.random.Generator) -> Array:
    """Return each variable's largest error, one row a draw.

    The draws resample the sample's units or, if it has too few, simulate Gaussian rows.
    """
    if isinstance(sample, RowSample):
        return _from_rows(sample, rng)
    if sample.resampled == "tasks":
        return _from_covariances(sample, rng)
    degrees = int((sample.sizes - sample.centre).sum())
    return _if_gaussian(sample.covariance.S, degrees, rng)


def automatic_penalty(sample: AnySample, maxima: Array, names: Any) -> float:
    """Return the median of the largest error, unless a few columns inflate it.

    Standardised columns should err alike, so the typical one's error sets a cap.
    Columns of unequal variance need not, and a cap would let the widest in by chance.
    """
    penalty, cap = np.median(maxima.max(axis=1)), UNRULY * np.median(maxima)
    if len(sample.sizes) == 1 or not 0 < cap < penalty:
        return float(penalty)
    if sample.scale:
        return float(cap)
    links, own = strongest_links(sample.covariance), np.median(maxima, axis=0)
    if lost := np.count_nonzero((CLEAR * own < links) & (links < penalty)):
        pairs = np.sort(np.argsort(maxima)[:, -2:])  # they share the largest error
        distinct, counts = np.unique(pairs, axis=0, return_counts=True)
        warn(
            "The automatic penalty is set by its noisiest pair of columns, most often "
            f"{listing(names[distinct[counts.argmax()]])}. At {penalty:.3g} it hides "
            f"at least {lost} column(s) with covariances well above their own noise. "
            "Pass scale=True or scale='task', or drop that pair.",
            StructureWarning,
            code="noisy_pair",
            columns=list(names[distinct[counts.argmax()]]),
            penalty=penalty,
            hidden=lost,
        )
    return float(penalty)


def half_signs(shares: Array, n_draws: int, rng: np.random.Generator) -> Array:
    """Return multipliers, one row a draw, whose sum weighted by `shares` is zero."""
    halves = np.tile(np.arange(len(shares)) % 2 == 0, (n_draws, 1))
    in_a = rng.permuted(halves, axis=1)
    a = (in_a @ shares)[:, None]
    return np.where(in_a, np.sqrt((1 - a) / a), -np.sqrt(a / (1 - a)))


def draws_afforded(rows: int, p: int) -> int:
    """Wide problems get fewer draws: a maximum of very many entries varies little."""
    return int(np.clip(MULTIPLY_BUDGET / (rows * p**2), FEWEST_DRAWS, MOST_DRAWS))


def _from_rows(sample: RowSample, rng: np.random.Generator) -> Array:
    (n, p), units = sample.X.shape, sample.units(fewest_rows=2 + sample.centre)
    observed = sample.observed if sample.pairwise else None
    inflation = 1.0
    if sample.resampled == "rows":
        # Centring spends one row of each task, which flipping rows cannot see.
        inflation = np.sqrt(n / (n - sample.centre * len(sample.sizes)))
    elif units.max() + 1 < FEWEST_UNITS:
        warn(
            f"{units.max() + 1} groups are few for measuring the noise, so the penalty "
            "is uncertain and a spurious support may go unflagged.",
            StructureWarning,
            code="few_groups",
            count=int(units.max()) + 1,
        )
    # Single precision is twice as fast, and needs entries of ordinary size.
    shares, size = np.bincount(units) / n, sample.X.variances.max() ** 0.5
    precision = np.float32 if n * p > SMALL else np.float64
    X = sample.X.weighted(np.full(n, 1 / size), precision)
    draws = range(draws_afforded(n, p))
    halves = [np.packbits(half_signs(shares, 1, rng) > 0) for _ in draws]
    a = np.array([np.unpackbits(half)[units].mean() for half in halves])
    maxima = np.zeros((len(halves), p))
    for run in strips(p, 1, STRIP_HEIGHT):
        rest = slice(run.start, None)
        first = slice(run.stop - run.start)
        columns = X.among(rest)
        S = columns.among(first).cross(columns)
        for draw in draws:
            in_a = np.unpackbits(halves[draw])[units]
            A = columns.T.part(np.flatnonzero(in_a)).T
            weights = np.full(A.shape[0], 1 / a[draw], precision)
            error = A.among(first).weighted(weights, precision).cross(A)
            error -= S
            if observed is not None:  # the halves see each pair unequally often
                signs = in_a / a[draw] - 1
                surplus = (signs[:, None] * observed[:, run]).T @ observed[:, rest] / n
                expected = sample.covariance.matrix()[run, rest] * surplus
                error = (error - expected / size**2) / sample.coverage[run, rest]
            raise_links(maxima[draw], error, run)
    return maxima * np.sqrt(a / (1 - a))[:, None] * size**2 * inflation


def _from_covariances(sample: CovarianceSample, rng: np.random.Generator) -> Array:
    """Resample whole tasks, reading their covariances a few rows at a time."""
    shares, p = sample.sizes / sample.sizes.sum(), len(sample.spread)
    weights = half_signs(shares, MOST_DRAWS, rng) * shares
    maxima = np.zeros((MOST_DRAWS, p))
    for run in strips(p, 2 * p * max(len(shares), MOST_DRAWS)):
        rest = slice(run.start, None)
        stack = np.array([dense(S)[run, rest] for S in sample.matrices], dtype=float)
        stack /= sample.task_spreads[:, run, None] * sample.task_spreads[:, None, rest]
        for largest, error in zip(maxima, np.tensordot(weights, stack, 1), strict=True):
            raise_links(largest, error, run)
    return maxima


def _if_gaussian(S: Array, degrees: int, rng: np.random.Generator) -> Array:
    """With no units to resample, use the large-sample error of Gaussian rows."""
    values, vectors = np.linalg.eigh(S)
    root = vectors * np.sqrt(np.maximum(values, 0))
    maxima = np.zeros((draws_afforded(2 * len(S), len(S)), len(S)))
    for largest in maxima:
        half = root @ rng.standard_normal(S.shape) @ root.T
        raise_links(largest, (half + half.T) / np.sqrt(2 * degrees), slice(0, None))
    return maxima
