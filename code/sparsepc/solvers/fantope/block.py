"""Solve one dense block, by each block solver in turn, until its gap is certified."""

from ...algorithms.fantope import objective
from ...core.linalg import numerical_rank
from .accelerated import accelerated_admm
from .admm import Iterate
from .certificate import Bound, absorbing_dual, exact_bound, try_bound
from .descent import descend_dual
from .problem import ROUND_OFF, Problem, StepCounter
from .ritz import SPARE_VECTORS
from .single import single_admm
from .step_size import natural_step

# Each takes (problem, state, top, target, counter), and yields the states that it
# believes are finished. None is trusted, and all but the last may give up.
SOLVERS = (descend_dual, single_admm, accelerated_admm)


def solve_block(
    problem: Problem, state: Iterate | None, target: float, counter: StepCounter
) -> tuple[Iterate, Bound]:
    """Return a state within `target` of its bound, unless the steps run out."""
    S, k, rho = problem
    W = absorbing_dual(S, rho) if state is None else state.W
    rank = k if state is None else max(k, numerical_rank(state.H, ROUND_OFF))
    top = exact_bound(S - W, k, rank + SPARE_VECTORS)
    if state is None:
        H = top.vectors[:, -k:] @ top.vectors[:, -k:].T
        state = Iterate(H, H, W, natural_step(top.values, k, rho))
    if top.proved <= objective(S, state.H, rho) + target:  # the start is good enough
        return state, top
    for solver in SOLVERS:
        for offer, vectors in solver(problem, state, top, target, counter):
            state = offer
            value = objective(S, state.H, rho)
            top = try_bound(S - state.W, k, vectors, value, target)
            if top.proved <= value + target:
                return state, top
    return state, exact_bound(S - state.W, k, len(top.values))
