"""Sparse principal components: the power method, with a threshold inside.

The power method maximises u'Xv by turns, over u and then over v. With g = X'u, a
threshold gives the best v that is sparse. So ||Xv|| still never falls, but it may stop
at a poor peak, and we climb from several starts.

>>> from functools import partial
>>> X = [[3, 4, 1, 0], [-3, -4, -1, 0], [0, 0, 2, 2], [0, 0, -2, -2]]
>>> two = partial(hard_threshold, s=2)
>>> abs(sparse_components(X, 2, two, np.random.default_rng(0))).round(1)
array([[0.6, 0.8, 0. , 0. ],
       [0. , 0. , 0.7, 0.7]])
"""

from bisect import bisect_left

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator
from numpy.typing import ArrayLike

from .power import Array, Edit, centred, converge, deflate, pca, power_steps, unit


def sparse_components(
    X: ArrayLike, k: int, threshold: Edit, rng: Generator, tol: float = 1e-6
) -> Array:
    """Return k sparse loadings as rows, each with either sign.

    Each is sought in X(I - P), where P projects onto the earlier ones. Unlike classical
    loadings, they need not be orthogonal.
    """
    X = centred(X, k)
    V = np.zeros((k, X.shape[1]))
    for j in range(k):
        rest = deflate(X, V[:j])
        V[j] = best_climb(rest, threshold, good_starts(rest, rng), tol)
    return V


def best_climb(X: Array, threshold: Edit, starts: list[Array], tol: float) -> Array:
    """Climb from each start, and return the loading with the largest ||Xv||."""
    peaks = [converge(power_steps(X, start, threshold), tol) for start in starts]
    return max(peaks, key=lambda peak: peak.d).v


def good_starts(X: Array, rng: Generator) -> list[Array]:
    """Return the classical loading, and the rows of X'X for the 8 longest columns."""
    longest = np.argsort(-norm(X, axis=0))[:8]
    links = X[:, longest].T @ X
    return [pca(X, 1, rng)[0], *(g for g in links if g.any())]


def hard_threshold(g: Array, s: int) -> Array:
    """Keep the s entries of g that are largest in magnitude, and zero the rest.

    At unit length, this maximises g'v among unit vectors with s non-zero entries.
    """
    if s < 1:
        raise ValueError(f"A loading must keep at least 1 variable, not {s}.")
    kept = np.argsort(-np.abs(g), kind="stable")[:s]
    v = np.zeros(len(g))
    v[kept] = g[kept]
    return v


def soft_threshold(g: Array, c: float) -> Array:
    """Shrink the entries of g towards zero, until its direction has L1 norm c or less.

    At unit length, this maximises g'v among unit vectors with ||v||_1 <= c. If the m
    largest magnitudes a_j survive, their weights sum to c and their squares to 1:

        w_j = c / m + sqrt(1 - c^2 / m) (a_j - mean a) / ||a - mean a||
    """
    if c < 1:
        raise ValueError(f"No unit vector has an L1 norm below 1, and c is {c}.")
    if norm(g, 1) <= c * norm(g):
        return g
    order = np.argsort(-np.abs(g), kind="stable")
    a = np.abs(g[order], dtype=float)
    m = survivors(a, c)
    shape = a[:m] - a[0]
    if not shape.any():  # no shrinking can part equal entries, so the first leads
        m = min(m, int(np.ceil(round(c**2, 12))))
        shape = np.eye(1, m)[0]
    w = np.full(m, c / m)
    if m > c**2:
        w += np.sqrt(1 - c**2 / m) * unit(shape - shape.mean())
    v = np.zeros(len(g))
    v[order[:m]] = w.clip(0)
    return np.sign(g) * v


def survivors(a: Array, c: float) -> int:
    """Count the magnitudes a_1 >= a_2 >= ... that a soft threshold keeps.

    That is the least m for which shrinking by a_(m+1) leaves an L1 norm of c or more,
    at unit length. That norm rises with m, so we can halve the range at each try.
    """

    def is_enough(m: int) -> bool:
        left = a[:m] - a[m]
        return bool(left.any() and left.sum() >= c * norm(left))

    return bisect_left(range(len(a)), True, key=is_enough)
