"""A quick path of counts for the folds of a large table whose components are clear.

The search reads the table dozens of times for each count, one vector at a time. Here
all the counts take their power steps together, in two products with the table.
"""

from collections.abc import Sequence

import numpy as np
from numpy.linalg import norm

from .krylov import krylov_starts
from .linalg import Array, largest, nested_basis, remove_found
from .operator import Operator
from .starts import N_STARTS, Starts

FEWEST_ENTRIES = 1_000_000  # on a smaller table the search is quick enough
CLEAR = 2  # near the noise, power steps alone miss what the search finds
ROUGH_GAIN = 1e-3
MOST_STEPS = 30


def is_large_and_clear(X: Operator, k: int) -> bool:
    """Say whether k classical components stand well above what noise would give."""
    if X.stored.size < FEWEST_ENTRIES or X.shift:
        return False
    n, p = X.shape
    noise_edge = X.variances.mean() * (1 + np.sqrt(p / n)) ** 2
    V = krylov_starts(X, k, 0.1, np.random.default_rng(0))
    return bool(norm(X @ V[-1]) ** 2 > CLEAR * noise_edge)


def rough_path(X: Operator, sizes: Sequence[int], k: int) -> Array:
    """Return k unit loadings for each count, each deflated by the earlier ones."""
    rng = np.random.default_rng(0)
    ranking = Starts(X, N_STARTS)
    loadings = np.zeros((len(sizes), k, X.shape[1]))
    scores = np.empty((0, X.shape[0]))
    for j in range(k):
        bases = [nested_basis(rows[:j]) for rows in loadings]
        # What the last count has used up may still be open to a smaller one, so the
        # new starts join the old.
        rest = X.deflated(bases[-1]) if j else X
        scores = np.vstack([scores, ranking.scores(rest, sizes[0], rng)])
        loadings[:, j] = _advance(X, scores, sizes, bases)
    return loadings


def _advance(
    X: Operator, scores: Array, sizes: Sequence[int], bases: list[Array]
) -> Array:
    """Take power steps, each count from whichever scores suit it, until none gains."""
    values = np.zeros(len(sizes))
    for _ in range(MOST_STEPS):
        G = scores / norm(scores, axis=1, keepdims=True) @ X
        V = [_best_cut(G, s, basis) for s, basis in zip(sizes, bases, strict=True)]
        scores = np.array(list(map(remove_found, V, bases))) @ X.T
        enough = values * (1 + ROUGH_GAIN)
        values = norm(scores, axis=1)
        if (values <= enough).all():
            break
    return np.array(V)


def _best_cut(G: Array, s: int, basis: Array) -> Array:
    """Deflate the rows of G, and threshold the one whose s largest weigh most."""
    G = remove_found(G.T, basis).T if len(basis) else G
    weights = np.partition(G**2, -s)[:, -s:].sum(axis=1)
    g = G[largest(weights, 1)[0]]
    support = largest(g, s)
    v = np.zeros(len(g))
    v[support] = g[support]
    return v / norm(v)
