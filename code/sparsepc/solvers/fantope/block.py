"""Run ADMM on one dense block, from its start until its gap is certified."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..linalg import Array, eigenpairs, numerical_rank, orthonormal, times
from .admm import Iterate, admm_steps
from .certificate import (
    SLACK,
    absorbing_dual,
    dual_bound,
    objective,
    quick_bound,
    slackness,
)
from .descent import descend_dual, towering
from .projection import SPARE_VECTORS, TrackingProjector
from .ritz import pairs_within, ritz_pairs, standing_out
from .step_size import STALL_CUT, balanced_step, gap_factor, stalled

ROUGH_GAP = 1e-3  # nearer the optimum, the parts of the gap are a poor guide to tau
LEAST_WEIGHT = 1e-10
STEPS_PER_CHECK = 5
STEPS_PER_ADAPTATION = 10
STEPS_PER_EXACT_PROJECTION = 30


class Start(NamedTuple):
    """A first state, its top eigenvectors and bound, and the natural size of tau."""

    state: Iterate
    vectors: Array
    bound: float
    scale: float
    steps: int


def _start(
    S: Array, k: int, rho: float, target: float, max_iter: int, state: Iterate | None
) -> Start:
    W = absorbing_dual(S, rho) if state is None else state.W
    # Tracking fewer vectors than a warm H has would undo the work behind it.
    rank = k if state is None else max(k, numerical_rank(state.H, LEAST_WEIGHT))
    A, width = S - W, min(len(S), rank + SPARE_VECTORS)
    # A warm start, or no penalty, may be finished already: only exact pairs can tell.
    cold = state is None and rho * k > target
    rough = standing_out(A, k, width) if cold else None
    values, vectors = rough or eigenpairs(A, width)
    total, top = float(values[-k:].sum()), vectors[:, -k:]
    scale = float(max(total / k - min(values[0], 0), rho) or 1)
    bound, steps = np.inf if rough else total, 0
    if cold and towering(A, values, k):
        goal = (1 - 5 * SLACK) * target
        W, top, steps = descend_dual(S, W, values[-k:], top, rho, goal, max_iter)
        A, vectors[:, -k:] = S - W, top
        pairs = pairs_within(A, orthonormal(times(A, top)), k)
        bound = quick_bound(A, k, *pairs, target)
    if state is None:
        H = top @ top.T
        # With a clear gap H starts close, and a larger tau moves the dual sooner.
        state = Iterate(H, H, W, 2 * scale if rough else scale)
    return Start(state, vectors, bound, scale, steps)


def solve_block(
    S: Array, k: int, rho: float, target: float, max_iter: int, state: Iterate | None
) -> tuple[Iterate, float, int]:
    """Iterate until the gap meets the target; return the state, bound and steps."""
    resumed = state is not None
    state, vectors, bound, scale, used = _start(S, k, rho, target, max_iter, state)
    # Only high accuracy needs a large tau. Unbounded, it can run away and freeze H.
    ceiling = scale * max(30, (rho * k / target) ** 0.5 if target else 0)
    project, anchor = TrackingProjector(k, vectors), state
    steps, allowed = 0, max_iter - used
    lower, shortfall = objective(S, state.H, rho), 0.0
    adapt_at: float = STEPS_PER_ADAPTATION
    while bound - lower > target and steps < allowed:
        batch = min(STEPS_PER_CHECK, allowed - steps)
        state = admm_steps(S, rho, state, project, batch)
        steps, lower, A = steps + batch, objective(S, state.H, rho), S - state.W
        estimate, bound, shortfall = project.top_sum(A), np.inf, 0.8 * shortfall
        if estimate + shortfall - lower <= target or steps == allowed:
            if project.clear_gap:
                pairs = ritz_pairs(A, project.vectors, project.vectors.shape[1])
                bound = quick_bound(A, k, *pairs, target)
            else:
                bound = dual_bound(A, k)
            shortfall = bound - estimate
        if steps >= adapt_at:
            tau = balanced_step(state.tau, state.L - anchor.L, state.W - anchor.W)
            gap, slack = estimate - lower, slackness(state.H, state.W, rho)
            if resumed and stalled(steps, gap, slack):  # cold starts gain nothing by it
                tau = state.tau / STALL_CUT
            elif gap > ROUGH_GAP * rho * k:
                tau *= gap_factor(gap, slack)
            state = anchor = replace(state, tau=min(max(tau, scale / 1000), ceiling))
            # Ever longer intervals stop tau from drifting in the slow final phase.
            adapt_at = max(steps + STEPS_PER_ADAPTATION, 1.1 * steps)
        project.exact_next = steps % STEPS_PER_EXACT_PROJECTION == 0
    return state, bound, used + steps
