"""Sparse principal components: the power method, with a threshold inside.

The power method maximises u'Xv by turns, over u and then over v. With g = X'u, a
threshold gives the best v that is sparse. So ||Xv|| still never falls, but it may stop
at a poor local optimum, and we try several starts. The book derives all this in its
chapter "Making it sparse".

>>> from functools import partial
>>> import numpy as np
>>> from sparsepc.algorithms.sparse_power import hard_threshold, sparse_components
>>> X = [[3, 4, 1, 0], [-3, -4, -1, 0], [0, 0, 2, 2], [0, 0, -2, -2]]
>>> two = partial(hard_threshold, s=2)
>>> abs(sparse_components(X, 2, two, np.random.default_rng(0))).round(1)
array([[0.6, 0.8, 0. , 0. ],
       [0. , 0. , 0.7, 0.7]])
"""

from bisect import bisect_left
from math import ceil

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator
from numpy.typing import ArrayLike

from .power import Array, Edit, centred, converge, deflate, pca, power_steps, unit


def sparse_components(
    X: ArrayLike, k: int, threshold: Edit, rng: Generator, tol: float = 1e-6
) -> Array:
    """Return k sparse loadings as rows, each with either sign.

    `threshold` is a function of g alone, such as `partial(hard_threshold, s=2)`. Each
    loading is sought in X(I - P), where P projects onto the earlier ones. Unlike
    classical loadings, they need not be orthogonal.
    """
    X = centred(X, k)
    V = np.zeros((k, X.shape[1]))
    for j in range(k):
        rest = deflate(X, V[:j])
        V[j] = best_of_starts(rest, threshold, good_starts(rest, rng), tol)
    return V


def best_of_starts(X: Array, threshold: Edit, starts: list[Array], tol: float) -> Array:
    """Run from each start, and return the loading with the largest ||Xv||."""
    ends = [converge(power_steps(X, start, threshold), tol) for start in starts]
    return max(ends, key=lambda end: end.d).v


def good_starts(X: Array, rng: Generator) -> list[Array]:
    """Return the classical loading, and the rows of X'X for the 8 longest columns."""
    longest = np.argsort(-norm(X, axis=0))[:8]
    rows = X[:, longest].T @ X
    return [pca(X, 1, rng)[0], *(g for g in rows if g.any())]


def hard_threshold(g: ArrayLike, s: int) -> Array:
    """Keep the s entries of g that are largest in magnitude, and zero the rest.

    At unit length, this maximises g'v among unit vectors with at most s non-zeros.
    """
    if s < 1 or s % 1:
        raise ValueError(f"s must be a whole number of at least 1, not {s}.")
    kept = np.argsort(-np.abs(g), kind="stable")[:s]
    v = np.zeros(np.shape(g))
    v[kept] = np.take(g, kept)
    return v


def soft_threshold(g: ArrayLike, c: float) -> Array:
    """Return the unit vector v that maximises g'v, subject to ||v||_1 <= c.

    Unless g / ||g|| meets the bound, v shrinks each magnitude of g by the same amount,
    and only the q largest survive. Call those a. Their weights are a shift and a
    multiple of a, which must sum to c and have squares that sum to 1, so they are

        w = c / q + sqrt(1 - c^2 / q) (a - mean a) / ||a - mean a||
    """
    if c < 1:
        raise ValueError(f"No unit vector has an L1 norm below 1, and c is {c}.")
    g = np.asarray(g, dtype=float)
    if norm(g, 1) <= c * norm(g):
        return unit(g)
    order = np.argsort(-np.abs(g), kind="stable")
    sizes = np.abs(g[order])
    q = survivors(sizes, c)
    a = sizes[:q] - sizes[0]  # a shift changes nothing in w, and saves digits
    if not a.any():
        # No shrinking can part equal entries. Keep as few as c needs, and let one lead.
        q = min(q, ceil(c**2 - 1e-12))
        a = np.zeros(q)
        a[0] = 1
    w = np.full(q, c / q)
    if q > c**2:
        w += np.sqrt(1 - c**2 / q) * unit(a - a.mean())
    v = np.zeros(len(g))
    v[order[:q]] = w.clip(0)  # round-off may take the last weight below zero
    return np.sign(g) * v


def survivors(sizes: Array, c: float) -> int:
    """Count the magnitudes, given largest first, that a soft threshold keeps.

    That is the least q for which shrinking by the next magnitude leaves an L1 norm of c
    or more, at unit length; or all of them, if there is no such q.
    """

    def is_enough(q: int) -> bool:
        shrunk = sizes[:q] - sizes[q]
        return bool(0 < c * norm(shrunk) <= shrunk.sum())

    # That norm rises with q, so bisection finds the first q that is enough.
    return bisect_left(range(len(sizes)), True, key=is_enough)
