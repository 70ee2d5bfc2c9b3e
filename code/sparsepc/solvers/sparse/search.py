"""The search for a support: a race of starts, then exchanges of variables."""

from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import norm

from ...core.linalg import Array, Indices, cutoff, eigenpairs, unit_rows
from ...core.operator import Operator, as_operator
from ...core.ties import IMPROVEMENT, first_best, largest, magnitudes
from ..power.krylov import krylov_starts
from ..power.run import TOL

FINALISTS = 2
SWAP_CANDIDATES = 30
LARGEST_DECOMPOSED = 400
ALWAYS_EXACT = 30  # on a larger support, a few power steps judge a move first
ROUGH_STEPS = 4
SEARCHED = 10  # one search of this size finds what classical PCA misses


class Peak(NamedTuple):
    """A value of ||Xv||^2 on a support, with the columns there and v's weights."""

    value: float
    support: Indices
    columns: Operator
    weights: Array

    def loading(self, p: int) -> Array:
        v = np.zeros(p)
        v[self.support] = self.weights
        return v


def race(X: Operator, G: Array, s: int) -> list[Indices]:
    """Advance the starts as one block from G = U'X, keeping the best third a step."""
    while True:
        sizes = np.abs(G)
        chosen = sizes >= cutoff(sizes, s) * (1 - 1e-11)
        # Steps within a support touch few columns, so they are almost free.
        active = np.flatnonzero(chosen.any(axis=0))
        columns = X.among(active)
        mask = chosen[:, active]
        scores = unit_rows(mask * G[:, active]) @ columns.T
        for _ in range(2):
            scores = unit_rows(mask * (scores @ columns)) @ columns.T
        values = norm(scores, axis=1)
        distinct: dict[bytes, int] = {}
        for start in np.argsort(-magnitudes(values), kind="stable"):
            distinct.setdefault(mask[start].tobytes(), start)
        leaders = list(distinct.values())[: max(FINALISTS, len(scores) // 3)]
        if len(leaders) <= FINALISTS:
            return [active[largest(sizes[start, active], s)] for start in leaders]
        G = (scores[leaders] / values[leaders, None]) @ X


def best_on(X: Any, support: Indices) -> Peak:
    """Run PCA on a sorted support."""
    columns = as_operator(X).among(support)
    if min(columns.shape) > LARGEST_DECOMPOSED:
        v = krylov_starts(columns, 1, TOL, np.random.default_rng(0))[0]
        return Peak(float(norm(columns @ v) ** 2), support, columns, v)
    tall = columns if len(support) <= columns.shape[0] else columns.T
    values, vectors = eigenpairs(tall.matrix(), 1)
    v = vectors[:, 0] if tall is columns else vectors[:, 0] @ columns
    return Peak(values[0], support, columns, v / norm(v))


def near_best_on(X: Operator, support: Indices, v: Array) -> Peak:
    """Do as `best_on` does, but only as well as a few power steps from v can.

    The value is lowered by its round-off, or the climb could circle among ties.
    """
    columns = X.part(support)
    for _ in range(ROUGH_STEPS):
        v = (columns @ v) @ columns
        v /= norm(v)
    d = max(float(norm(columns @ v)) - X.round_off, 0)
    return Peak(d**2, support, columns, v)


def climb(X: Operator, support: Indices) -> Peak:
    """Threshold or exchange variables until neither gains any of ||Xv||^2."""
    peak = best_on(X, support)
    is_exact = True
    while len(support) < X.shape[1]:
        g = (peak.columns @ peak.weights) @ X
        proposal = largest(g, len(support))
        if (proposal == peak.support).all():
            proposal = _best_swap(X, peak, g)
        enough = peak.value * IMPROVEMENT
        if len(support) > ALWAYS_EXACT:
            rough = near_best_on(X, proposal, g[proposal])
            if rough.value > enough:
                peak = rough
                is_exact = False
                continue
        if not is_exact:  # only an exact answer can show that nothing more is gained
            peak = best_on(X, peak.support)
            is_exact = True
            continue
        better = best_on(X, proposal)
        if better.value <= enough:
            break
        peak = better
    return peak


def _best_swap(X: Operator, peak: Peak, g: Array) -> Indices:
    """Rank exchanges by the best mixture of the newcomer and v without the leaver."""
    value, support, _, weights = peak
    squares = X.variances
    gain = g**2 / np.maximum(value - squares, 1e-12 * value)
    gain[support] = -1
    count = min(SWAP_CANDIDATES, len(g) - len(support))
    joiners = np.flatnonzero(gain >= cutoff(gain, count))
    leavers = np.argsort(np.abs(weights))[:SWAP_CANDIDATES]

    # Each exchange has a 2 x 2 covariance, with `kept` and `new` on its diagonal.
    v = weights[leavers, None]
    rest = np.maximum(1 - v**2, 1e-6)
    kept = (value * (1 - 2 * v**2) + v**2 * squares[support[leavers], None]) / rest
    cross = g[joiners] - v * X.among(support[leavers]).cross(X.among(joiners))
    new = squares[joiners]
    twice_top = kept + new + np.sqrt((kept - new) ** 2 + 4 * cross**2 / rest)

    leaver, joiner = np.unravel_index(twice_top.argmax(), twice_top.shape)
    proposal = support.copy()
    proposal[leavers[leaver]] = joiners[joiner]
    return np.sort(proposal)


def best_start(X: Operator, scores: Array, s: int) -> Array:
    """Return the best s-sparse vector that the search reaches from these scores."""
    peaks = (climb(X, support) for support in race(X, scores @ X, s))
    return first_best(peaks, lambda peak: peak.value).loading(X.shape[1])
