"""The block solver for strong signals: gradient descent on the dual."""

from typing import NamedTuple

import numpy as np

from ...core.linalg import Array, orthonormal, times
from .admm import Iterate
from .certificate import Bound, Candidates, slackness
from .problem import INNER_SHARE, STRIDE, Problem, StepCounter

TOWERING = 2  # the k-th eigenvalue's least lead, in norms of the lower ones
LEAST_CURVATURE = 0.0015  # as a share of the greatest


class _Point(NamedTuple):
    """A dual W, the top eigenvectors V of S - W, H = VV', and its slack against W."""

    H: Array
    W: Array
    V: Array
    slack: float


def descend_dual(
    problem: Problem, state: Iterate, top: Bound, target: float, counter: StepCounter
) -> Candidates:
    """Lower the bound until done or stalled, if the top k eigenvalues stand clear.

    The gradient of the bound is -VV'. Scaling it by the curvature of each entry lets
    variables of tiny leverage, which hold ADMM back, move as fast as the rest. It has
    stalled when a stride of steps fails to halve the slack.
    """
    S, k, rho = problem
    A = S - state.W
    shift = (A.trace() - top.values[-k:].sum()) / max(len(A) - k, 1)
    A.flat[:: len(A) + 1] -= shift  # the lower eigenvalues now average zero
    values = top.values[-k:] - shift
    lower_norm = max(np.vdot(A, A) - values @ values, 0) ** 0.5
    if values[0] <= TOWERING * lower_norm:
        return
    V = top.vectors[:, -k:]
    H = V @ V.T
    start = _Point(H, state.W, V, slackness(H, state.W, rho))
    best = _descend(problem, start, shift, values, INNER_SHARE * target, counter)
    vectors = np.hstack([best.V, top.vectors[:, :-k]])
    yield Iterate(best.H, best.H, best.W, state.tau), vectors


def _descend(
    problem: Problem,
    point: _Point,
    shift: float,
    values: Array,
    goal: float,
    counter: StepCounter,
) -> _Point:
    """Return the last point that halved the slack, or that brought it to the goal."""
    S, _, rho = problem
    curvature = (point.V * point.V) @ (1 / values)
    curvature += LEAST_CURVATURE * curvature.max()
    scale = 1 / (curvature[:, None] + curvature)
    length = 1.0
    best = point
    idle = 0
    while best.slack > goal and idle < STRIDE and counter.left:
        W = (point.W + length * scale * point.H).clip(-rho, rho)
        V = orthonormal(times(S - W, point.V) - shift * point.V)
        H = V @ V.T
        length = _spectral_length(W - point.W, point.H - H, scale) or length
        point = _Point(H, W, V, slackness(H, W, rho))
        counter.spend(1, problem, point.slack)
        idle += 1
        if point.slack <= max(goal, best.slack / 2):
            best = point
            idle = 0
    return best


def _spectral_length(move: Array, change: Array, scale: Array) -> float | None:
    """Return Barzilai and Borwein's step length, over the entries that moved."""
    bend = np.vdot(move, change)
    if bend <= 0:
        return None
    change = change * np.sign(move)
    return float(bend / np.vdot(change, scale * change))
