"""The default lists of a sample: cut at what chance allows, and kept readable."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from scipy.stats import t as student

from ..core.covariance import Covariance, square_root
from ..core.linalg import Array, Indices, unit_rows
from ..core.shares import predicted_share
from ..sample.pooling import AnySample, RowSample
from ..sample.together import independent_rows
from ..solvers.joint.climb import BlockRun
from ..solvers.joint.members import Members
from ..solvers.joint.solve import finished
from ..solvers.power.run import Stopping
from ..solvers.sparse.thresholds import keep_largest
from .counts import KEEP

STRAYS = 0.5  # the unrelated variables that are expected to pass one score's cut
# Once a list is too long to read, all but the brief ones are cut to a common length.
LONGEST = 100
BRIEF = 15
SHORTEST = 5


class Lists(NamedTuple):
    """Unit loadings, how many variables each omits for brevity, and the last climb."""

    V: Array
    omitted: Indices
    run: BlockRun


def chance_correlation(rows: Array, p: int) -> Array:
    """Return the correlation that an unrelated variable passes once in p / STRAYS.

    Two rows stand for a covariance of unknown size, which gets no such cut.
    """
    degrees = np.maximum(rows - 2, 1)
    t = student.isf(STRAYS / p / 2, degrees)
    return np.where(rows > 2, t / np.sqrt(t**2 + degrees), 0)


def lists_of(sample: AnySample, k: int, nonnegative: bool, stopping: Stopping) -> Lists:
    data = sample.covariance
    X = square_root(sample.filled_in() if isinstance(sample, RowSample) else data)
    chance = chance_correlation(independent_rows(sample), X.shape[1])
    run = Members(data, X, chance, nonnegative).find(k, stopping)
    V = unit_rows(run.V[run.V.any(axis=1)])
    lengths = np.count_nonzero(V, axis=1)
    if lengths.max(initial=0) > LONGEST:
        V = _shortened(data, V)
    omitted = np.pad(lengths - np.count_nonzero(V, axis=1), (0, k - len(V)))
    V, order = finished(X, V, [int(lengths.max(initial=1))] * k)
    return Lists(V, omitted[order], run)


def _shortened(data: Covariance, V: Array) -> Array:
    """Keep the fewest of each list's strongest that predict nearly as all do."""
    is_brief = np.count_nonzero(V, axis=1, keepdims=True) <= BRIEF

    def strongest(s: int) -> Array:
        cut = np.array([keep_largest(v, s) for v in V])
        return unit_rows(np.where(is_brief, V, cut))

    def share(s: int) -> float:
        return predicted_share(data, data, strongest(s))

    enough = KEEP * predicted_share(data, data, V)
    return strongest(bisect_left(range(LONGEST), enough, lo=SHORTEST, key=share))
