"""Good starts for the sparse power method: a race, then exchanges of variables."""

import numpy as np
from numpy.linalg import norm

from .covariance import RowCovariance, strongest_links
from .linalg import Array, Indices, cutoff, eigenpairs, largest, magnitudes
from .loop import IMPROVEMENT, first_best

FINALISTS = 2
DENSE_STEPS = 4
SWAP_CANDIDATES = 30


def start_weights(X: Array, squares: Array) -> Array:
    """Weigh the variances that rank the starts, if alone they rank nothing."""
    if squares.max() > 1.05 * squares.mean():
        return np.ones(len(squares))
    return strongest_links(RowCovariance(X)) + 1e-6 * squares.max()


def starting_scores(
    X: Array, priority: Array, n_starts: int, rng: np.random.Generator
) -> Array:
    """Return score vectors: a rough dense component's, then the leading columns."""
    u = rng.standard_normal(len(X))
    for _ in range(DENSE_STEPS):
        u = X @ (u @ X)
        u /= norm(u)
    live = np.flatnonzero(priority > 1e-20 * priority.max())
    count = min(n_starts - 1, len(live))
    leaders = live[largest(priority[live], count)] if count else live[:0]
    return np.vstack([u, X.T[leaders]])


def race(X: Array, scores: Array, s: int) -> list[Indices]:
    """Advance all starts as one block, keeping the best third at each step."""
    while True:
        G = scores @ X
        sizes = np.abs(G, out=G)
        chosen = sizes >= cutoff(sizes, s) * (1 - 1e-11)
        # Steps within a support touch few columns, so they are almost free.
        active = np.flatnonzero(chosen.any(axis=0))
        columns, mask = X[:, active], chosen[:, active]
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


def best_on(X: Array, support: Indices) -> tuple[float, Array, Array]:
    """Return the largest ||Xv||^2 on a support, with those columns and that v."""
    columns = X[:, support]
    if len(support) <= len(X):
        values, vectors = eigenpairs(columns.T @ columns, 1)
        return values[0], columns, vectors[:, 0]
    values, vectors = eigenpairs(columns @ columns.T, 1)
    v = vectors[:, 0] @ columns
    return values[0], columns, v / norm(v)


def climb(X: Array, squares: Array, support: Indices) -> tuple[float, Array]:
    """Threshold or exchange variables until neither gains; return ||Xv||^2 and v."""
    value, columns, weights = best_on(X, support)
    while len(support) < X.shape[1]:
        g = (columns @ weights) @ X
        proposal = largest(g, len(support))
        if (proposal == support).all():
            proposal = _best_swap(X, squares, support, weights, g, value)
        better = best_on(X, proposal)
        if better[0] <= value * IMPROVEMENT:
            break
        support, (value, columns, weights) = proposal, better
    v = np.zeros(X.shape[1])
    v[support] = weights
    return value, v


def _best_swap(
    X: Array, squares: Array, support: Indices, weights: Array, g: Array, value: float
) -> Indices:
    """Rank exchanges by the best mixture of the newcomer and v without the leaver."""
    gain = g**2 / np.maximum(value - squares, 1e-12 * value)
    gain[support] = -1
    count = min(SWAP_CANDIDATES, len(g) - len(support))
    joiners = np.flatnonzero(gain >= cutoff(gain, count))
    leavers = np.argsort(np.abs(weights))[:SWAP_CANDIDATES]
    w = weights[leavers, None]
    rest = np.maximum(1 - w**2, 1e-6)
    kept = (value * (1 - 2 * w**2) + w**2 * squares[support[leavers], None]) / rest
    cross = g[joiners] - w * (X[:, support[leavers]].T @ X[:, joiners])
    new = squares[joiners]
    bound = kept + new + np.sqrt((kept - new) ** 2 + 4 * cross**2 / rest)
    leaver, joiner = np.unravel_index(bound.argmax(), bound.shape)
    proposal = support.copy()
    proposal[leavers[leaver]] = joiners[joiner]
    return np.sort(proposal)


def best_start(X: Array, squares: Array, scores: Array, s: int) -> Array:
    """Return the best s-sparse vector that the search reaches from these scores."""
    summits = (climb(X, squares, support) for support in race(X, scores, s))
    return first_best(summits, lambda summit: summit[0])[1]
