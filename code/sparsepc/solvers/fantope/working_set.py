"""Solve on a few variables, and grow the set until the whole problem is certified."""

from dataclasses import dataclass, replace

import numpy as np

from ...algorithms.fantope import objective
from ...core.linalg import Array, Indices, submatrix
from .admm import Iterate
from .block import solve_block
from .certificate import Bound, absorbing_dual, exact_bound, try_bound
from .outside import fit_outside, newcomers, suspects
from .problem import INNER_SHARE, ROUGH_TOL, STRIDE, Problem, StepCounter
from .ritz import SPARE_VECTORS, random_block, ritz_pairs

SMALLEST = 80  # with no more variables than this, all are active from the start
MOST = 0.6  # so are they all once the set passes this share, as latecomers cost more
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
    problem: Problem, warm: Progress | None, target: float, counter: StepCounter
) -> Progress:
    """Return a state within `target` of its bound, unless the steps run out."""
    S, k, rho = problem
    p = len(S)
    W = absorbing_dual(S, rho) if warm is None else warm.W
    state = None if warm is None else warm.state
    active, probes = _first_set(problem, warm, W, target)
    # A set that has been certified before needs no rough rounds.
    goal = target if warm and warm.bound < np.inf else ROUGH_TOL * rho * k
    least_gap = np.inf
    while len(active) <= MOST * p:
        # 1. Solve on the set.
        goal = max(goal, target)
        block = Problem(submatrix(S, active), k, rho)
        state, inner = _solve_round(block, _padded(state, W, active), goal, counter)
        value = objective(block.S, state.H, rho)
        goal = max(goal, inner.proved - value)  # if the round was cut short

        # 2. Extend the dual to the other variables, and try to certify them all.
        W[np.ix_(active, active)] = state.W
        fit_outside(problem, W, active, inner, goal / TIGHTEN)
        seeds = _seeds(inner, active, probes)
        outer = try_bound(S - W, k, seeds, value, target, DEPTH)
        if outer.proved <= value + target:
            return Progress(active, state, W, outer.proved)
        gap = outer.values[-k:].sum() - value
        if gap < least_gap:
            least_gap = gap
            best = Progress(active, state, W.copy())
        if not counter.left:  # a round cut short can be worse than the one before
            return replace(best, bound=exact_bound(S - best.W, k, k).proved)

        # 3. Admit the variables that stand in the way.
        probes = outer.vectors[:, -k - SPARE_VECTORS :]
        excess = outer.values[-k:].sum() - inner.values[-k:].sum()
        if excess > goal or goal == target:
            level = min(inner.values[-k], outer.values[-k - 1])
            active = np.concatenate([active, newcomers(outer, level, active)])
        goal = max(excess, goal) / TIGHTEN
    return _solve_whole(problem, state, W, active, target, counter)


def _solve_round(
    block: Problem, start: Iterate | None, goal: float, counter: StepCounter
) -> tuple[Iterate, Bound]:
    """Keep half of the steps back, since the set may still lack a variable."""
    with counter.at_most(max(counter.left // 2, STRIDE)):
        return solve_block(block, start, INNER_SHARE * goal, counter)


def _first_set(
    problem: Problem, warm: Progress | None, W: Array, target: float
) -> tuple[Indices, Array]:
    """Return the variables to start with, and vectors that probe for others."""
    S, k, rho = problem
    p = len(S)
    probes = random_block(p, k + SPARE_VECTORS)
    if warm is not None:
        return warm.active, probes
    if p <= max(SMALLEST, 2 * k) or rho * k <= target:
        return np.arange(p), probes
    _, probes = ritz_pairs(S - W, probes, k + SPARE_VECTORS, DEPTH)
    return suspects(problem, probes[:, -k:]), probes


def _seeds(inner: Bound, active: Indices, probes: Array) -> Array:
    """Return the set's top eigenvectors among all the variables, and a few probes."""
    vectors = np.zeros((len(probes), len(inner.values)))
    vectors[active] = inner.vectors
    return np.hstack([vectors, probes[:, :SPARE_VECTORS]])


def _solve_whole(
    problem: Problem,
    state: Iterate | None,
    W: Array,
    active: Indices,
    target: float,
    counter: StepCounter,
) -> Progress:
    """Admit every variable that is still outside, and finish."""
    S, k, rho = problem
    active = np.concatenate([active, np.delete(np.arange(len(S)), active)])
    block = Problem(submatrix(S, active), k, rho)
    state, bound = solve_block(block, _padded(state, W, active), target, counter)
    return Progress(active, state, submatrix(state.W, active.argsort()), bound.proved)


def _padded(state: Iterate | None, W: Array, active: Indices) -> Iterate | None:
    """Extend a state to the variables that have joined since, at leverage zero."""
    if state is None:
        return None
    joined = len(active) - len(state.H)
    H = np.pad(state.H, (0, joined))
    L = np.pad(state.L, (0, joined))
    return Iterate(H, L, submatrix(W, active), state.tau)
