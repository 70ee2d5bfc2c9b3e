"""The main simulation, on the plain algorithms and nothing else.

The submission prints all of it, so it may use only NumPy and what is printed there.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator

from ...algorithms.power import Array, centred, pca
from ...algorithms.sparse_power import best_of_starts, good_starts, hard_threshold
from ...datasets import planted, spiked
from ...tuning.curve import paired_choice


def sparse_pca(X: Array, sizes: list[int], rng: Generator) -> Array:
    """Return a first loading for each count; each is also a start for the next."""
    X = centred(X, 1)
    starts = good_starts(X, rng)
    fits = [starts[0]]
    for s in sizes:
        threshold = partial(hard_threshold, s=s)
        fits.append(best_of_starts(X, threshold, [fits[-1], *starts], tol=1e-3))
    return np.array(fits[1:])


def tuned_size(X: Array, rng: Generator) -> int:
    """Choose the count of non-zeros by five-fold cross-validation."""
    if len(X) < 5:
        raise ValueError("Five folds need at least five rows.")
    sizes = np.unique(np.geomspace(1, X.shape[1], 15).round().astype(int))
    folds = rng.permutation(len(X)) % 5
    scores = []
    for fold in range(5):
        train = X[folds != fold]
        test = X[folds == fold] - train.mean(axis=0)
        fits = sparse_pca(train, list(sizes), rng)
        scores.append(norm(test @ fits.T, axis=0) ** 2 / norm(test) ** 2)
    return int(sizes[paired_choice(np.array(scores))])


def duel(rng: Generator, s: int, n: int, p: int, strength: float) -> Iterator[dict]:
    truth = planted(rng, p, s)
    X = spiked(rng, n, truth, strength)
    five, tuned = sparse_pca(X, [5, tuned_size(X, rng)], rng)
    fits = {"PCA": pca(X, 1, rng)[0], "sparse, tuned": tuned, "sparse, 5 kept": five}
    for method, v in fits.items():
        angle = np.degrees(np.arccos(np.fmin(abs(v @ truth), 1)))
        hits = np.count_nonzero(v * truth)
        size = np.count_nonzero(v)
        yield dict(method=method, angle=angle, precision=hits / size, recall=hits / s)
