"""SparsePLS on planted links: what its tuning finds, and how its test behaves."""

import numpy as np

from ... import SparsePLS
from ...core.linalg import Array
from ..metrics import support_scores
from ..runner import Row, Rows, Study

N, WIDTHS, LINKED = 100, (200, 100), (10, 5)


def linked_tables(rng: np.random.Generator, weight: float) -> list[Array]:
    """Add one factor to the first columns of two tables of standard normal noise."""
    shared = weight * rng.standard_normal((N, 1))
    pairs = zip(WIDTHS, LINKED, strict=True)
    return [rng.standard_normal((N, p)) + shared * (np.arange(p) < s) for p, s in pairs]


def pair_scores(u: Array, v: Array) -> Row:
    """Score the two supports as one, and the weights by their mean cosine."""
    truths = [np.arange(p) < s for p, s in zip(WIDTHS, LINKED, strict=True)]
    found, truth = np.flatnonzero(np.r_[u, v]), np.flatnonzero(np.concatenate(truths))
    cosines = [abs(w @ t) / t.sum() ** 0.5 for w, t in zip((u, v), truths, strict=True)]
    return support_scores(found, truth) | {"cosine": np.mean(cosines)}


def trial(rng: np.random.Generator, weight: float) -> Rows:
    """Ask for two pairs where there is at most one."""
    X, Y = linked_tables(rng, weight)
    model = SparsePLS(2).fit(X, Y)
    first, second = model.permutation_test(X, Y, 39) <= 0.05
    scores = pair_scores(model.x_weights_[0], model.y_weights_[0])
    tests = {"first": int(first), "second": int(second)}
    yield scores | tests | {"correlation": model.correlations_[0]}


PAIRS = Study("pairs", trial, {"weight": [0, 0.5, 0.8]})
