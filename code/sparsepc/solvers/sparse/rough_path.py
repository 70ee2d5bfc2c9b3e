"""A quick path of counts, for the folds of a large table.

The search reads the table dozens of times for each count, one vector at a time. Here
it runs once, and all the counts then take their power steps together.
"""

from collections.abc import Sequence

import numpy as np
from numpy.linalg import norm

from ...core.linalg import Array, nested_basis, remove_found, unit_rows
from ...core.operator import Operator
from ...core.ties import largest
from .search import SEARCHED, best_start
from .starts import N_STARTS, Starts
from .thresholds import keep_largest

LARGE = 1_000_000  # entries; on a smaller table the search is quick enough
ROUGH_GAIN = 1e-3
MOST_STEPS = 10


def rough_path(X: Operator, sizes: Sequence[int], k: int) -> Array:
    """Return k loadings for each count, each deflated by the earlier ones."""
    p = X.shape[1]
    rng = np.random.default_rng(0)
    ranking = Starts(X, N_STARTS)
    loadings = np.zeros((len(sizes), k, p))
    scores = np.empty((0, X.shape[0]))
    for j in range(k):
        bases = [nested_basis(rows[:j]) for rows in loadings]
        rest = X.deflated(bases[0]) if j else X
        if rest.is_spent:
            break  # the rows stay zero, and score nothing
        starts = ranking.scores(rest, SEARCHED, rng)
        searched = rest @ best_start(rest, starts, min(SEARCHED, p))
        # What one count has used up may be open to another, so old starts stay.
        scores = np.vstack([scores, starts, searched])
        loadings[:, j] = _advance(X, scores, sizes, bases)
    return loadings


def _advance(
    X: Operator, scores: Array, sizes: Sequence[int], bases: list[Array]
) -> Array:
    """Take power steps, each count from whichever scores suit it, until none gains."""
    values = np.zeros(len(sizes))
    for _ in range(MOST_STEPS):
        G = unit_rows(scores) @ X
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
    v = keep_largest(g, s)
    return v / (norm(v) or 1)
