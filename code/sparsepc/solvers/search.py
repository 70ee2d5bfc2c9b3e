"""The search for a support: a race of starts, then exchanges of variables."""

from typing import Any

import numpy as np
from numpy.linalg import norm

from .krylov import krylov_starts
from .linalg import Array, Indices, cutoff, eigenpairs, largest, magnitudes
from .loop import IMPROVEMENT, TOL, first_best
from .operator import Operator, as_operator

FINALISTS, SWAP_CANDIDATES = 2, 30
LARGEST_DECOMPOSED = 400
ALWAYS_EXACT, ROUGH_STEPS = 30, 4  # on a larger support, power steps judge a move first

Summit = tuple[float, Operator, Array]


def race(X: Operator, scores: Array, s: int) -> list[Indices]:
    """Advance all starts as one block, keeping the best third at each step."""
    while True:
        sizes = np.abs(scores @ X)
        chosen = sizes >= cutoff(sizes, s) * (1 - 1e-11)
        # Steps within a support touch few columns, so they are almost free.
        active = np.flatnonzero(chosen.any(axis=0))
        columns, mask = X.among(active), chosen[:, active]
        for _ in range(3):
            V = mask * (scores @ columns)
            scores = (V / norm(V, axis=1, keepdims=True)) @ columns.T
        values = norm(scores, axis=1)
        distinct: dict[bytes, int] = {}
        for start in np.argsort(-magnitudes(values), kind="stable"):
            distinct.setdefault(mask[start].tobytes(), start)
        leaders = list(distinct.values())[: max(FINALISTS, len(scores) // 3)]
        if len(leaders) <= FINALISTS:
            return [active[largest(sizes[start, active], s)] for start in leaders]
        scores = scores[leaders] / values[leaders, None]


def best_on(X: Any, support: Indices) -> Summit:
    """Return the largest ||Xv||^2 on a sorted support, those columns, and that v."""
    columns = as_operator(X).among(support)
    if min(columns.shape) > LARGEST_DECOMPOSED:
        v = krylov_starts(columns, 1, TOL, np.random.default_rng(0))[0]
        return float(norm(columns @ v) ** 2), columns, v
    tall = columns if len(support) <= columns.shape[0] else columns.T
    values, vectors = eigenpairs(tall.covariance(), 1)
    v = vectors[:, 0] if tall is columns else vectors[:, 0] @ columns
    return values[0], columns, v / norm(v)


def near_best_on(X: Operator, support: Indices, v: Array) -> Summit:
    """Do as `best_on` does, but only as well as a few power steps from v can.

    The value is lowered by its round-off, or the climb could circle among ties.
    """
    columns = X.part(support)
    for _ in range(ROUGH_STEPS):
        v = (columns @ v) @ columns
        v /= norm(v)
    return float(max(norm(columns @ v) - X.round_off, 0) ** 2), columns, v


def climb(X: Operator, support: Indices) -> tuple[float, Indices, Array]:
    """Threshold or exchange variables until neither gains any of ||Xv||^2."""
    (value, columns, weights), exact = best_on(X, support), True
    while len(support) < X.shape[1]:
        g = (columns @ weights) @ X
        proposal = largest(g, len(support))
        if (proposal == support).all():
            proposal = _best_swap(X, support, weights, g, value)
        enough, large = value * IMPROVEMENT, len(support) > ALWAYS_EXACT
        if large and (better := near_best_on(X, proposal, g[proposal]))[0] > enough:
            exact = False
        elif not exact:  # only an exact answer can show that nothing more is gained
            proposal, better, exact = support, best_on(X, support), True
        elif (better := best_on(X, proposal))[0] <= enough:
            break
        support, (value, columns, weights) = proposal, better
    return value, support, weights


def _best_swap(
    X: Operator, support: Indices, weights: Array, g: Array, value: float
) -> Indices:
    """Rank exchanges by the best mixture of the newcomer and v without the leaver."""
    squares = X.variances
    gain = g**2 / np.maximum(value - squares, 1e-12 * value)
    gain[support] = -1
    count = min(SWAP_CANDIDATES, len(g) - len(support))
    joiners = np.flatnonzero(gain >= cutoff(gain, count))
    leavers = np.argsort(np.abs(weights))[:SWAP_CANDIDATES]
    v = weights[leavers, None]
    rest = np.maximum(1 - v**2, 1e-6)
    kept = (value * (1 - 2 * v**2) + v**2 * squares[support[leavers], None]) / rest
    cross = g[joiners] - v * X.among(support[leavers]).cross(X.among(joiners))
    new = squares[joiners]
    bound = kept + new + np.sqrt((kept - new) ** 2 + 4 * cross**2 / rest)
    leaver, joiner = np.unravel_index(bound.argmax(), bound.shape)
    proposal = support.copy()
    proposal[leavers[leaver]] = joiners[joiner]
    return np.sort(proposal)


def best_start(X: Operator, scores: Array, s: int) -> Array:
    """Return the best s-sparse vector that the search reaches from these scores."""
    summits = (climb(X, support) for support in race(X, scores, s))
    _, support, weights = first_best(summits, lambda summit: summit[0])
    v = np.zeros(X.shape[1])
    v[support] = weights
    return v
