"""Where the search starts: a rough dense component, and the most promising columns."""

import numpy as np
from numpy.linalg import norm

from ...core.linalg import Array, Indices, strips
from ...core.operator import Operator
from ...core.ties import largest
from ..power.krylov import krylov_starts

N_STARTS = 16
DENSE_STEPS = 4
SHORTLISTED = 2  # sixteen starts then shortlist all of 512 variables
ALL_COVARIANCES = 2e10  # products that take about a second
GROUPS = 128
SPARE_CANDIDATES = 240


def variances_tie(X: Operator) -> bool:
    return bool(0 < X.variances.max() <= 1.05 * X.variances.mean())


def is_shortlisted(X: Operator) -> bool:
    """Say whether the default starts come from only some of the columns."""
    return variances_tie(X) and X.shape[1] > SHORTLISTED * N_STARTS**2


def starts_for_all(X: Operator) -> int:
    """Return how many starts would shortlist every column, if that is affordable."""
    p = X.shape[1]
    affordable = X.stored.size * p <= ALL_COVARIANCES and p**2 <= ALL_COVARIANCES / 50
    return int((p / SHORTLISTED) ** 0.5) + 1 if affordable else N_STARTS


class Starts:
    """Ranks columns by variance or, where that ranks nothing, by their neighbours."""

    def __init__(self, X: Operator, n_starts: int) -> None:
        self.count = n_starts - 1  # the other start is dense
        self.shortlist = np.arange(X.shape[1])
        self.links: Array | None = None
        if variances_tie(X):
            self.shortlist = _shortlist(X, n_starts)
            # Single precision is twice as fast, and four digits are enough to rank.
            weights = np.full(X.shape[0], X.variances.max() ** -0.5)
            columns = X.among(self.shortlist).weighted(weights, np.float32)
            self.links = strongest_neighbours(columns)

    def scores(self, X: Operator, s: int, rng: np.random.Generator) -> Array:
        """Return the starts as score vectors, for an X that may have been deflated."""
        u = X @ rng.standard_normal(X.shape[1])  # so only X'X matters, not the rows
        for _ in range(DENSE_STEPS):
            g = (u / norm(u)) @ X
            u = X @ g
        u = u / norm(u)

        priority = X.variances[self.shortlist]
        n_candidates = self.count
        if self.links is not None:
            priority = priority * self.links[:, :s].sum(axis=1, dtype=float).round(4)
            n_candidates += SPARE_CANDIDATES
        live = np.flatnonzero(priority > 1e-20 * X.variances.max())
        if not (self.count and len(live)):
            return u[None]
        best = live[largest(priority[live], min(n_candidates, len(live)))]
        leaders = self.shortlist[best]
        if len(best) > self.count:
            leaders = leaders[spread_out(X.among(leaders), priority[best], self.count)]
        return np.vstack([u, X.among(leaders).dense().T])


def _shortlist(X: Operator, n_starts: int) -> Indices:
    """All the covariances take np^2 steps, and a shortlist's a fixed multiple of np."""
    p = X.shape[1]
    length = max(n_starts, N_STARTS) * (SHORTLISTED * p) ** 0.5
    return best_explained(X, length) if length < p else np.arange(p)


def best_explained(X: Operator, length: float) -> Indices:
    """Shortlist by rough components; up to twice as many if those explain little."""
    rough = krylov_starts(X, N_STARTS, 0.1, np.random.default_rng(0))
    images = X.covariance_times(rough)
    share = (images * rough).sum() / X.variances.sum()
    length *= np.clip(0.5 / share, 1, 2)
    return largest(norm(images, axis=0), min(int(length), X.shape[1]))


def strongest_neighbours(X: Operator) -> Array:
    """Return, for each variable, roughly its largest S_ij^2 in descending order.

    Its partners are dealt into groups, and each group gives only its largest. That
    spares sorting whole rows of S, and lets one half of S serve for both.
    """
    peaks = np.zeros((GROUPS, X.shape[1]), np.float32)
    for run in strips(X.shape[1], 1, GROUPS):
        strip = X.among(run).cross(X.among(slice(run.stop)))
        np.square(strip, out=strip)
        earlier = strip[:, : run.start].reshape(len(strip), run.start // GROUPS, GROUPS)
        peaks[:, run] = earlier.max(axis=1, initial=0).T
        touched = peaks[: len(strip), : run.stop]
        np.maximum(touched, strip, out=touched)
    return np.sort(peaks.T.copy())[:, ::-1]


def spread_out(X: Operator, priority: Array, count: int) -> Indices:
    """Pick columns in turn, discounting those that resemble an earlier pick."""
    unshared = (1 - X.matrix() ** 2 / X.variances / X.variances[:, None]).clip(0)
    discount = np.ones(len(priority))
    picks = []
    for _ in range(count):
        picks.append(largest(priority * discount**0.25, 1)[0])
        discount = np.minimum(discount, unshared[picks[-1]])
    return np.unique(picks)
