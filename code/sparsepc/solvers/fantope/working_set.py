"""Solve on a few variables, and grow the set until the whole problem is certified."""

from dataclasses import dataclass, replace

import numpy as np

from ..linalg import Array, Indices, submatrix
from .admm import Iterate
from .block import solve_block
from .certificate import absorbing_dual, exact_bound, objective, try_bound
from .outside import fit_outside, newcomers, suspects
from .problem import INNER_SHARE, ROUGH_TOL, Budget, Problem
from .ritz import SPARE_VECTORS, random_block, ritz_pairs

SMALLEST = 80  # with no more variables than this, all are active from the start
MOST = 0.75  # so are they all once the set passes this share, as latecomers cost more
DEPTH = 2  # the products with S - W in each search for eigenvectors outside the set
TIGHTEN = 30  # the outside fit and the next round aim this far below a round's gap


@dataclass(frozen=True)
class Progress:
    """ADMM's state on the `active` variables, and a dual W for all of them."""

    active: Indices
    state: Iterate
    W: Array
    bound: float = np.inf


def solve_growing(
    problem: Problem, warm: Progress | None, target: float, budget: Budget
) -> Progress:
    """Return a state within `target` of its bound, unless the steps run out."""
    (S, k, rho), p = problem, len(problem.S)
    W = absorbing_dual(S, rho) if warm is None else warm.W
    state, active = (None, np.arange(p)) if warm is None else (warm.state, warm.active)
    probes = random_block(p, k + SPARE_VECTORS)
    if warm is None and p > max(SMALLEST, 2 * k) and rho * k > target:
        probes = ritz_pairs(S - W, probes, k + SPARE_VECTORS, DEPTH)[1]
        active = suspects(problem, probes[:, -k:])
    goal, least = ROUGH_TOL * rho * k, np.inf
    while len(active) <= MOST * p:
        block, goal = Problem(submatrix(S, active), k, rho), max(goal, target)
        state, inner = solve_block(
            block, _padded(state, W, active), INNER_SHARE * goal, budget
        )
        W[np.ix_(active, active)] = state.W
        fit_outside(problem, W, active, inner, goal / TIGHTEN)
        seeds = np.zeros((p, len(inner.values)))
        seeds[active] = inner.vectors
        seeds = np.hstack([seeds, probes[:, :SPARE_VECTORS]])
        enough = objective(block.S, state.H, rho) + target
        outer = try_bound(S - W, k, seeds, enough, DEPTH)
        if outer.proved <= enough:
            return Progress(active, state, W, outer.proved)
        if (gap := outer.values[-k:].sum() - enough) < least:
            least, best = gap, Progress(active, state, W.copy())
        if not budget.left:  # a round cut short can be worse than the one before
            return replace(best, bound=exact_bound(S - best.W, k, k).proved)
        probes = outer.vectors[:, -k - SPARE_VECTORS :]
        excess = outer.values[-k:].sum() - inner.values[-k:].sum()
        if excess > goal or goal == target:
            level = min(inner.values[-k], outer.values[-k - 1])
            active = np.concatenate([active, newcomers(outer, level, active)])
        goal = max(excess, goal) / TIGHTEN
    active = np.concatenate([active, np.delete(np.arange(p), active)])
    block = Problem(submatrix(S, active), k, rho)
    state, inner = solve_block(block, _padded(state, W, active), target, budget)
    return Progress(active, state, submatrix(state.W, active.argsort()), inner.proved)


def _padded(state: Iterate | None, W: Array, active: Indices) -> Iterate | None:
    """Extend a state to the variables that have joined since, at leverage zero."""
    if state is None:
        return None
    H, L = (np.pad(M, (0, len(active) - len(M))) for M in (state.H, state.L))
    return Iterate(H, L, submatrix(W, active), state.tau)
