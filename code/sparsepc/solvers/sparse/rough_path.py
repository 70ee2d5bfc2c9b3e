"""A quick path of counts, for the folds of a large table.

The search reads the table dozens of times for each count, one vector at a time. Here
the starts race at two counts, some others take their power steps together, and the rest
are thresholded from those same products.
"""

from collections.abc import Sequence

import numpy as np
from numpy.linalg import norm

from ...core.linalg import Array, nested_basis, remove_found, unit_rows
from ...core.operator import Operator
from ...core.ties import largest
from .search import SEARCHED, best_on, race
from .starts import N_STARTS, Starts
from .thresholds import keep_largest

LARGE = 1_000_000  # entries; on a smaller table the search is quick enough
RACED = SEARCHED, 100  # the second finds a faint block that is too wide for the first
SPACING = 1.5  # a count nearer than this to the last that takes steps borrows them
ROUGH_GAIN = 1e-3
MOST_STEPS = 10


def rough_path(X: Operator, sizes: Sequence[int], k: int) -> Array:
    """Return k loadings for each rising count, each deflated by the earlier ones."""
    p = X.shape[1]
    X = Operator(X.stored, (X.left, X.right))  # deflating a shifted root adds rows
    rng = np.random.default_rng(0)
    ranking = Starts(X, N_STARTS)
    stepping = _spaced(sizes)
    loadings = np.zeros((len(sizes), k, p))
    scores = np.empty((0, X.shape[0]))
    for j in range(k):
        bases = [nested_basis(rows[:j]) for rows in loadings]
        rest = X.deflated(bases[0]) if j else X
        if rest.is_spent:
            break  # the rows stay zero, and score nothing
        starts = ranking.scores(rest, SEARCHED, rng)
        products = starts @ rest
        supports = (K for s in RACED for K in race(rest, products, min(s, p)))
        peaks = (best_on(rest, support) for support in supports)
        raced = [peak.columns @ peak.weights for peak in peaks]
        # What one count has used up may be open to another, so old starts stay.
        scores = np.vstack([scores, starts, raced])
        G = _advance(X, scores, [(sizes[i], bases[i]) for i in stepping])
        for rows, s, basis in zip(loadings, sizes, bases, strict=True):
            rows[j] = _best_cut(G, s, basis)
    return loadings


def _spaced(sizes: Sequence[int]) -> list[int]:
    """Return the positions of the counts that take steps of their own."""
    places = [0]
    for i, s in enumerate(sizes):
        if s >= SPACING * sizes[places[-1]]:
            places.append(i)
    return places


def _advance(X: Operator, scores: Array, counts: list[tuple[int, Array]]) -> Array:
    """Step each count from whichever scores suit it, and return the last products."""
    values = np.zeros(len(counts))
    for _ in range(MOST_STEPS):
        G = unit_rows(scores) @ X
        V = np.array([remove_found(_best_cut(G, s, Q), Q) for s, Q in counts])
        enough = values * (1 + ROUGH_GAIN)
        values = np.abs(G @ V.T).max(axis=0)
        if (values <= enough).all():
            break
        scores = V @ X.T
    return G


def _best_cut(G: Array, s: int, basis: Array) -> Array:
    """Deflate the rows of G, and threshold the one whose s largest weigh most."""
    G = remove_found(G.T, basis).T if len(basis) else G
    weights = np.partition(G**2, -s)[:, -s:].sum(axis=1)
    g = G[largest(weights, 1)[0]]
    v = keep_largest(g, s)
    return v / (norm(v) or 1)
