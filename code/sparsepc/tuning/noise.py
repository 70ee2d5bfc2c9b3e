"""Draws of the largest off-diagonal error in a covariance, by flipping signs.

Split the independent units at random into halves A and B, holding shares a and b
of the rows. Then sqrt(ab) (S_A - S_B) has mean zero and the variance of S itself.
It equals sqrt(a / b) (S_A - S), so each draw need multiply only the rows of A.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.covariance import strongest_links
from ..core.linalg import Array, Indices, dense, strips
from ..core.messages import StructureWarning, listing, warn
from ..core.operator import Operator, raise_links
from ..sample.pooling import FEWEST_UNITS, AnySample, CovarianceSample, RowSample

MOST_DRAWS = 101
FEWEST_DRAWS = 5
MULTIPLY_BUDGET = 1e11
STRIP_HEIGHT = 128  # a strip of S this low stays in the cache while it is searched
SMALL = 10_000  # entries, up to which single precision loses digits and saves nothing
# The largest error of all is about 1.4 times the median variable's largest.
UNRULY = 2
CLEAR = 3  # times a column's own largest error, which chance seldom reaches

Bits = NDArray[np.uint8]


class Half(NamedTuple):
    """The units in A, packed as bits, and their share a of the rows."""

    bits: Bits
    a: float


def noise_maxima(sample: AnySample, rng: np.random.Generator) -> Array:
    """Return each variable's largest error, one row a draw.

    The draws resample the sample's units or, if it has too few, simulate Gaussian rows.
    """
    if isinstance(sample, RowSample):
        return _from_rows(sample, rng)
    if sample.resampled == "tasks":
        return _from_covariances(sample, rng)
    return _if_gaussian(sample.covariance.S, sample.degrees, rng)


def automatic_penalty(sample: AnySample, maxima: Array, names: Any) -> float:
    """Return the median of the largest error, unless a few columns inflate it.

    Standardised columns should err alike, so the typical one's error sets a cap.
    Columns of unequal variance need not, and a cap would let the widest in by chance.
    """
    penalty = np.median(maxima.max(axis=1))
    cap = UNRULY * np.median(maxima)
    if len(sample.sizes) == 1 or not 0 < cap < penalty:
        return float(penalty)
    if sample.scale:
        return float(cap)
    _warn_if_hiding(sample, maxima, penalty, names)
    return float(penalty)


def _warn_if_hiding(
    sample: AnySample, maxima: Array, penalty: float, names: Any
) -> None:
    """Name the noisiest pair, if its penalty hides links that are clear of noise."""
    links = strongest_links(sample.covariance)
    own = np.median(maxima, axis=0)
    hidden = np.count_nonzero((CLEAR * own < links) & (links < penalty))
    if not hidden:
        return
    pairs = np.sort(np.argsort(maxima)[:, -2:])  # they share the largest error
    distinct, counts = np.unique(pairs, axis=0, return_counts=True)
    noisiest = names[distinct[counts.argmax()]]
    warn(
        "The automatic penalty is set by its noisiest pair of columns, most often "
        f"{listing(noisiest)}. At {penalty:.3g} it hides at least {hidden} column(s) "
        "with covariances well above their own noise. Pass scale=True or "
        "scale='task', or drop that pair.",
        StructureWarning,
        code="noisy_pair",
        columns=list(noisiest),
        penalty=penalty,
        hidden=hidden,
    )


def half_signs(shares: Array, n_draws: int, rng: np.random.Generator) -> Array:
    """Return multipliers, one row a draw, whose sum weighted by `shares` is zero."""
    halves = np.tile(np.arange(len(shares)) % 2 == 0, (n_draws, 1))
    in_a = rng.permuted(halves, axis=1)
    a = (in_a @ shares)[:, None]
    b = 1 - a
    return np.where(in_a, np.sqrt(b / a), -np.sqrt(a / b))


def draws_afforded(rows: int, p: int) -> int:
    """Wide problems get fewer draws: a maximum of very many entries varies little."""
    return int(np.clip(MULTIPLY_BUDGET / (rows * p**2), FEWEST_DRAWS, MOST_DRAWS))


def _from_rows(sample: RowSample, rng: np.random.Generator) -> Array:
    """Resample rows, groups or tasks, forming S a strip at a time."""
    n, p = sample.X.shape
    units = sample.units(fewest_rows=3 if sample.centre else 2)
    inflation = 1.0
    if sample.resampled == "rows":
        # Centring spends one row of each task, which flipping rows cannot see.
        inflation = np.sqrt(n / sample.degrees)
    else:
        _warn_if_few(int(units.max()) + 1)

    # Single precision is twice as fast, and needs entries of ordinary size.
    size = sample.X.variances.max() ** 0.5
    precision = np.float32 if n * p > SMALL else np.float64
    X = sample.X.weighted(np.full(n, 1 / size), precision)
    halves = _random_halves(units, draws_afforded(n, p), rng)
    maxima = np.zeros((len(halves), p))
    for run in strips(p, 1, STRIP_HEIGHT):
        columns = X.among(slice(run.start, None))
        first = slice(run.stop - run.start)
        S = columns.among(first).cross(columns)
        for largest, half in zip(maxima, halves, strict=True):
            in_a = np.unpackbits(half.bits)[units]
            error = _strip_of_half(columns, first, in_a, half.a, precision)
            error -= S
            if sample.pairwise:
                error = _allowing_for_gaps(error, sample, run, in_a / half.a - 1, size)
            raise_links(largest, error, run)
    a = np.array([half.a for half in halves])
    b = 1 - a
    return maxima * np.sqrt(a / b)[:, None] * size**2 * inflation


def _warn_if_few(n_units: int) -> None:
    if n_units < FEWEST_UNITS:
        warn(
            f"{n_units} groups are few for measuring the noise, so the penalty "
            "is uncertain and a spurious support may go unflagged.",
            StructureWarning,
            code="few_groups",
            count=n_units,
        )


def _random_halves(units: Indices, count: int, rng: np.random.Generator) -> list[Half]:
    """Draw all the halves first, since every strip of S must meet the same ones."""
    shares = np.bincount(units) / len(units)
    halves = []
    for _ in range(count):
        bits = np.packbits(half_signs(shares, 1, rng) > 0)
        halves.append(Half(bits, np.unpackbits(bits)[units].mean()))
    return halves


def _strip_of_half(
    columns: Operator, first: slice, in_a: Bits, a: float, precision: type
) -> Array:
    """Return the `first` rows of S_A, among these columns."""
    A = columns.T.part(np.flatnonzero(in_a)).T
    weights: Array = np.full(A.shape[0], 1 / a, precision)
    return A.among(first).weighted(weights, precision).cross(A)


def _allowing_for_gaps(
    error: Array, sample: RowSample, run: slice, signs: Array, size: float
) -> Array:
    """Take from a strip of errors what comes of seeing each pair unequally often.

    The strip is in units of `size` squared, and `signs` weight the rows in S_A - S.
    """
    observed = np.asarray(sample.observed)
    rest = slice(run.start, None)
    surplus = (signs[:, None] * observed[:, run]).T @ observed[:, rest] / len(signs)
    expected = sample.covariance.matrix()[run, rest] * surplus
    return (error - expected / size**2) / sample.coverage[run, rest]


def _from_covariances(sample: CovarianceSample, rng: np.random.Generator) -> Array:
    """Resample whole tasks, reading their covariances a few rows at a time."""
    shares = sample.sizes / sample.sizes.sum()
    p = len(sample.spread)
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
    p = len(S)
    maxima = np.zeros((draws_afforded(2 * p, p), p))
    for largest in maxima:
        half = root @ rng.standard_normal(S.shape) @ root.T
        error = (half + half.T) / np.sqrt(2 * degrees)
        raise_links(largest, error, slice(0, None))
    return maxima
