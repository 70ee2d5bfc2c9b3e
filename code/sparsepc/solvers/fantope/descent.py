"""A head start for ADMM: gradient descent on the dual, where that is smooth."""

import numpy as np

from ..linalg import Array, lower_norm, orthonormal, times
from .certificate import slackness

TOWERING_RATIO = 2
PATIENCE = 15
LEAST_CURVATURE, FIRST_LENGTH = 0.003, 0.2


def towering(A: Array, values: Array, k: int) -> bool:
    """Tell whether A's k-th eigenvalue towers over the norm of all the lower ones."""
    return bool(values[-k] > TOWERING_RATIO * lower_norm(A, values[-k:]))


def descend_dual(
    S: Array, W: Array, values: Array, V: Array, rho: float, goal: float, max_iter: int
) -> tuple[Array, Array, int]:
    """Lower the bound until done or stalled; return W, its top vectors and the steps.

    The gradient of the bound is -VV'. Scaling it by the curvature of each entry lets
    variables of tiny leverage, which hold ADMM back, move as fast as the rest.
    """
    curvature = (V * V) @ (1 / values)
    curvature += LEAST_CURVATURE / 2 * curvature.max()
    scale, length, H = 1 / (curvature[:, None] + curvature), FIRST_LENGTH, V @ V.T
    best, record, steps, last_gain = (W, V), slackness(H, W, rho), 0, 0
    old_W, old_H = W, H
    while record > goal and steps < min(max_iter, last_gain + PATIENCE):
        if steps:
            length = _spectral_length(W - old_W, old_H - H, scale) or length
        old_W, old_H = W, H
        W = (W + length * scale * H).clip(-rho, rho)
        V = orthonormal(times(S - W, V))
        H, steps = V @ V.T, steps + 1
        slack = slackness(H, W, rho)
        if slack <= max(goal, record / 2):
            best, record, last_gain = (W, V), slack, steps
    return *best, steps


def _spectral_length(move: Array, change: Array, scale: Array) -> float | None:
    """Return Barzilai and Borwein's step length, over the entries that moved."""
    if (bend := np.vdot(move, change)) <= 0:
        return None
    change = change * np.sign(move)
    return float(bend / np.vdot(change, scale * change))
