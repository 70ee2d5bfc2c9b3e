"""The block power loop with a price on each variable, in place of a count."""

import numpy as np

from .block import BlockRun
from .covariance import Covariance
from .linalg import Array

DEPENDENT = 1e-12  # a smaller eigenvalue of the scores' correlations is round-off


def cut_loop(
    data: Covariance,
    W: Array,
    prices: Array,
    nonnegative: bool,
    tol: float,
    max_iter: int,
) -> BlockRun:
    """Raise the sum of G^2 - price over k lists, with G = U'X and U orthonormal."""
    values = [-np.inf]
    for _ in range(max_iter):
        G = with_nearest_scores(data, W)
        G = G.clip(0) if nonnegative else G
        gains = np.where(G != 0, G**2 - prices, -np.inf)
        listed = gains > 0
        listed[range(len(G)), gains.argmax(axis=1)] = True  # no list is empty
        W = G * listed
        values.append(float(gains[listed].sum()))
        if values[-1] <= values[-2] + tol * abs(values[-1]):
            return BlockRun(W, values, converged=True)
    return BlockRun(W, values, converged=False)


def with_nearest_scores(data: Covariance, W: Array) -> Array:
    """Return U'X, where U is the matrix of orthonormal columns nearest to XW'.

    That is (WSW')^(-1/2) WS. Going through the scores' correlations keeps the digits
    of a small score that stands beside a huge one.
    """
    sizes = np.abs(W).max(axis=1, keepdims=True).clip(1e-300)
    links = data.covariance_times(W / sizes)
    between = links @ (W / sizes).T
    spreads = np.sqrt(between.diagonal().clip(1e-300))[:, None]
    values, axes = np.linalg.eigh(between / spreads / spreads.T)
    roots = np.sqrt(values[values > DEPENDENT])[:, None]
    axes = axes.T[values > DEPENDENT]
    in_a_basis = axes @ (links / spreads) / roots
    left, _, right = np.linalg.svd(sizes * spreads * (roots * axes).T, False)
    return np.asarray(left @ right @ in_a_basis)
