"""How far gaps, counted as zeros, shrink each entry of a pooled covariance."""

from typing import NamedTuple

import numpy as np

from ..core.linalg import Array, Indices, Mask
from .centring import degrees_of_freedom, membership, task_factors

# A pair is thin if seen in under ten rows and a quarter of all, or in under a tenth
# as many as the median pair.
FEWEST_PAIRS = 10
LEAST_SHARE = 0.25
THIN = 0.1
NARROW = 200  # up to this many columns, working with every pair costs little


class PairCoverage(NamedTuple):
    """The factor by which gaps shrink each entry of X'X, and the thin pairs i < j."""

    factors: Array
    thin: Mask


def has_few_gaps(observed: Mask) -> bool:
    """Say whether the table is wide, and filling shrinks less than chance moves.

    Filling a share q of two columns shrinks their correlation by at most q / (1 - q),
    and chance moves a small one by about 1 / sqrt(n).
    """
    n, p = observed.shape
    if p <= NARROW:
        return False
    q = (~observed).mean(axis=0).max()
    return bool(q <= n**-0.5)


def own_coverage(observed: Mask | None, tasks: Indices, centred: bool) -> Array | float:
    """Return the factor by which gaps shrink each variance."""
    if observed is None:
        return 1.0
    counts = membership(tasks, tasks.max() + 1) @ observed
    degrees = degrees_of_freedom(counts, centred).clip(0)
    factors = task_factors(np.bincount(tasks), centred)
    return (factors @ degrees).clip(1e-12)


def pair_coverage(observed: Mask, tasks: Indices, centred: bool) -> PairCoverage:
    """Return the coverage of every pair of columns.

    Undoing the shrinkage for a pair seen in a few rows would give an accident the
    weight of evidence. So a thin pair's factor is raised, which leaves it near zero.
    """
    n, p = observed.shape
    factors = task_factors(np.bincount(tasks), centred)
    coverage = np.zeros((p, p))
    for task in np.flatnonzero(factors):
        seen = observed[tasks == task].astype(np.float32)
        both = (seen.T @ seen).astype(float)
        if centred:  # each mean comes from its own column's observed rows
            share = 1 / np.maximum(both.diagonal(), 1)
            both *= 1 - (share[:, None] + share) + both * np.outer(share, share)
        coverage += factors[task] * both

    few_rows = min(FEWEST_PAIRS / n, LEAST_SHARE)
    least_for_a_pair = max(few_rows, THIN * np.median(coverage))
    least = np.where(np.eye(p, dtype=bool), 1e-12, least_for_a_pair)
    return PairCoverage(np.maximum(coverage, least), np.triu(coverage < least, 1))
