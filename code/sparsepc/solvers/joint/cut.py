"""The block power loop with a price on each variable, in place of a count."""

import numpy as np

from ...core.covariance import Covariance
from ...core.linalg import Array
from .climb import BlockRun

DEPENDENT = 1e-12  # a smaller eigenvalue of the scores' correlations is round-off


def cut_loop(
    data: Covariance,
    W: Array,
    prices: Array,
    nonnegative: bool,
    tol: float,
    max_iter: int,
) -> BlockRun:
    """Raise the sum of max(G^2 - price, 0), with G = U'X and U orthonormal."""
    values = [0.0]
    for _ in range(max_iter):
        G = with_nearest_scores(data, W)
        G = G.clip(0) if nonnegative else G
        gains = (G**2 - prices).clip(0)
        W = G * (gains > 0)
        values.append(float(gains.sum()))
        if values[-1] <= values[-2] * (1 + tol):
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
