"""The main simulation, on the solvers' own loop and threshold and nothing else.

The submission prints all of it, so it may use only NumPy and what is printed there.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator

from ...datasets import planted, spiked
from ...solvers.linalg import Array, largest
from ...solvers.loop import Run, power_loop
from ...solvers.power import runs_in_turn
from ...solvers.thresholds import hard_threshold
from ...tuning import paired_choice


def finished(run: Run) -> Array:
    if not run.converged:
        raise RuntimeError("The power loop did not converge.")
    return run.v


def pca(X: Array, k: int, rng: Generator) -> Array:
    if not 1 <= k <= min(X.shape):
        raise ValueError(f"k must be from 1 to {min(X.shape)}, not {k}.")
    X, starts = X - X.mean(axis=0), rng.standard_normal((k, X.shape[1]))
    runs = runs_in_turn(X, starts, rng, tol=1e-6, max_iter=10**6, blur=1e-14 * norm(X))
    return np.array([finished(run) for run in runs])


def sparse_pca(X: Array, sizes: list[int], rng: Generator) -> Array:
    """Return a first loading for each count of non-zero weights."""
    if min(sizes) < 1:
        raise ValueError("A loading must keep at least 1 variable.")
    X, fits = X - X.mean(axis=0), [pca(X, 1, rng)[0]]
    widest = largest(X.var(axis=0), min(8, X.shape[1]))
    starts = [fits[0], *(g for g in X[:, widest].T @ X if g.any())]  # rows of X'X
    for s in sizes:
        edit = partial(hard_threshold, s=s)
        runs = [power_loop(X, v, edit, 1e-3, 10**5) for v in [fits[-1], *starts]]
        fits.append(finished(max(runs, key=lambda run: run.values[-1])))
    return np.array(fits[1:])


def tuned_size(X: Array, rng: Generator) -> int:
    if len(X) < 5:
        raise ValueError("Five folds need at least five rows.")
    sizes = np.unique(np.geomspace(1, X.shape[1], 15).round().astype(int))
    folds, scores = rng.permutation(len(X)) % 5, []
    for fold in range(5):
        centred = X - X[folds != fold].mean(axis=0)
        train, test = centred[folds != fold], centred[folds == fold]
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
        hits, size = np.count_nonzero(v * truth), np.count_nonzero(v)
        yield dict(method=method, angle=angle, precision=hits / size, recall=hits / s)
