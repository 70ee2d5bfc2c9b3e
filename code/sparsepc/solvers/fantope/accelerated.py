"""The block solver for any problem: ADMM, with its step adjusted and extrapolated."""

from .admm import Iterate, admm_steps
from .anderson import Anderson
from .certificate import Bound, Candidates, objective, slackness
from .problem import ROUGH_TOL, STRIDE, Budget, Problem
from .projection import TrackingProjector
from .ritz import ritz_pairs
from .step_size import balanced_step, leaning, natural_step

REVIEW = 1.2  # tau is reviewed each time the steps have grown by this factor
WORTH_CHANGING = 2  # a smaller change of tau is not worth Anderson's lost memory


def accelerated_admm(
    problem: Problem, state: Iterate, top: Bound, target: float, budget: Budget
) -> Candidates:
    """Take steps until they run out, offering each state whose gap looks small."""
    S, k, rho = problem
    project, extrapolate = TrackingProjector(k, top.vectors), Anderson(S.size)
    anchor, review = state, REVIEW * budget.steps
    M = state.L + state.W / state.tau
    rounded = S.astype(M.dtype, copy=False)  # the steps take the state's precision
    while stride := min(STRIDE, budget.left):
        state = admm_steps(rounded, rho, state, project, stride)
        tau, H, W = state.tau, state.H, state.W
        values = ritz_pairs(S - W, project.vectors, k)[0]
        gap = float(values.sum()) - objective(S, H, rho)
        budget.spend(stride, problem, gap)
        if gap <= target or not budget.left:
            yield state, project.vectors
            project.afresh = True  # the offer failed, so an eigenvector was missed
        if budget.steps >= review:
            # A large tau moves W, which closes the slack; a small one moves H.
            slack = slackness(H, W, rho)
            tau = balanced_step(tau, state.L - anchor.L, W - anchor.W)
            lean = leaning(slack, gap - slack)
            tau *= lean if gap > ROUGH_TOL * rho * k else min(lean, 1)
            # Only high accuracy needs a large tau. Unbounded, it can freeze H.
            accuracy = max(rho * k / max(gap, target), 1)
            tau = min(tau, natural_step(top.values, k, rho) * accuracy**0.5)
            anchor, review = state, REVIEW * budget.steps
        if 1 / WORTH_CHANGING < tau / state.tau < WORTH_CHANGING:
            tau, M = state.tau, extrapolate(M, state.L + W / state.tau)
        else:
            M = state.L + W / tau
            extrapolate.forget()
        U = M.clip(-rho / tau, rho / tau)
        state = Iterate(H, M - U, tau * U, tau)
