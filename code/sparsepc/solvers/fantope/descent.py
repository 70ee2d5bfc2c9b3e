"""The block solver for strong signals: gradient descent on the dual."""

import numpy as np

from ..linalg import Array, orthonormal, times
from .admm import Iterate
from .certificate import Bound, Candidates, slackness
from .problem import INNER_SHARE, STRIDE, Budget, Problem

TOWERING = 2  # the k-th eigenvalue's least lead, in norms of the lower ones
LEAST_CURVATURE = 0.0015  # as a share of the greatest


def descend_dual(
    problem: Problem, state: Iterate, top: Bound, target: float, budget: Budget
) -> Candidates:
    """Lower the bound until done or stalled, if the top k eigenvalues stand clear.

    The gradient of the bound is -VV'. Scaling it by the curvature of each entry lets
    variables of tiny leverage, which hold ADMM back, move as fast as the rest. It has
    stalled when a stride of steps fails to halve the slack.
    """
    S, k, rho = problem
    W, V, A = state.W, top.vectors[:, -k:], S - state.W
    shift = (A.trace() - top.values[-k:].sum()) / max(len(A) - k, 1)
    A.flat[:: len(A) + 1] -= shift  # the lower eigenvalues now average zero
    values = top.values[-k:] - shift
    if values[0] <= TOWERING * max(np.vdot(A, A) - values @ values, 0) ** 0.5:
        return
    curvature = (V * V) @ (1 / values)
    curvature += LEAST_CURVATURE * curvature.max()
    scale, length, H = 1 / (curvature[:, None] + curvature), 1.0, V @ V.T
    best, record, idle, goal = (H, W, V), slackness(H, W, rho), 0, INNER_SHARE * target
    while record > goal and idle < STRIDE and budget.left:
        old_W, old_H = W, H
        W = (W + length * scale * H).clip(-rho, rho)
        V = orthonormal(times(S - W, V) - shift * V)
        H, idle = V @ V.T, idle + 1
        budget.spend(1, problem, slack := slackness(H, W, rho))
        if slack <= max(goal, record / 2):
            best, record, idle = (H, W, V), slack, 0
        length = _spectral_length(W - old_W, old_H - H, scale) or length
    H, W, V = best
    yield Iterate(H, H, W, state.tau), np.hstack([V, top.vectors[:, :-k]])


def _spectral_length(move: Array, change: Array, scale: Array) -> float | None:
    """Return Barzilai and Borwein's step length, over the entries that moved."""
    if (bend := np.vdot(move, change)) <= 0:
        return None
    change = change * np.sign(move)
    return float(bend / np.vdot(change, scale * change))
