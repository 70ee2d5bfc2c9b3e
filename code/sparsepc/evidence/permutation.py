"""One permutation test of whether the columns are independent."""

from functools import partial
from typing import Any

import numpy as np

from ..core.linalg import Array, strips
from ..core.parallel import Workers
from ..sample.layers import Layer, permutation_p_value
from ..sample.ranks import normal_scores

N_DRAWS = 199
# These affect only the power. The test is exact for any fixed search.
GROWTH = 3
QUICK_STARTS = 4
N_STEPS = 6


def sparse_variances(Z: Array) -> Array:
    """Return the variance that a quick search finds in 2, 6, 18, ... unit columns."""
    p = Z.shape[1]
    sizes = np.unique(np.minimum(2 * GROWTH ** np.arange(20), p))
    # The correlations of a tall table are smaller than it, so they are kept.
    R = Z.T @ Z if p <= len(Z) else None
    strongest, mass = _links(Z, R)
    leaders = np.argsort(-mass, kind="stable")[:QUICK_STARTS]
    W = np.tile(Z[:, leaders].T @ Z, (len(sizes), 1))
    cuts = np.repeat(p - sizes, len(leaders))[:, None]
    for _ in range(N_STEPS):  # the sparse power method, for every size and start
        least = np.take_along_axis(np.sort(np.abs(W)), cuts, axis=1)
        V = W * (np.abs(W) >= least)
        V /= np.linalg.norm(V, axis=1, keepdims=True).clip(1e-30)
        W = (V @ Z.T) @ Z if R is None else V @ R
    variances = (W * V).sum(axis=1).reshape(len(sizes), -1).max(axis=1)
    variances[0] = 1 + strongest  # the best pair needs no search
    return np.asarray(variances, float)


def _links(Z: Array, R: Array | None) -> tuple[float, Array]:
    """Return the largest correlation, and each column's sum of their fourth powers."""
    p = Z.shape[1]
    largest = 0.0
    mass = np.zeros(p)
    for run in strips(p, p):
        squares = Z[:, run].T @ Z if R is None else R[run].copy()
        np.square(squares, out=squares)
        np.fill_diagonal(squares[:, run], 0)
        largest = max(largest, float(squares.max()))
        mass[run] = np.einsum("ij,ij->i", squares, squares)
    return largest**0.5, mass


def _of_a_rearrangement(rng: np.random.Generator, layer: Layer, Z: Array) -> Array:
    return sparse_variances(layer.rearranged(Z, rng))


def table_p_value(
    layers: list[Layer], rng: np.random.Generator, workers: Workers
) -> float:
    """Test each layer, and allow for their number by Bonferroni's rule."""
    p_values = []
    for layer in layers:
        Z: Any = normal_scores(layer.table, layer.strata).astype(np.float32)
        job = partial(_of_a_rearrangement, layer=layer, Z=Z)
        chance = workers.map(job, rng.spawn(N_DRAWS), N_DRAWS, "shuffles")
        own = sparse_variances(np.nan_to_num(Z))
        p_values.append(permutation_p_value(np.array([own, *chance])))
    return min(len(layers) * min(p_values), 1.0)
