"""The block solver for any problem: ADMM, with its step adjusted and extrapolated."""

from ...algorithms.fantope import objective
from ...core.linalg import Array
from .admm import Iterate, take_steps
from .anderson import Anderson
from .certificate import Bound, Candidates, slackness
from .problem import LARGE, ROUGH_TOL, STRIDE, Problem, StepCounter
from .projection import TrackingProjector
from .ritz import ritz_pairs
from .step_size import balanced_step, leaning, natural_step

REVIEW = 1.2  # tau is reviewed each time the steps have grown by this factor
WORTH_CHANGING = 2  # a smaller change of tau is not worth Anderson's lost memory


def accelerated_admm(
    problem: Problem, state: Iterate, top: Bound, target: float, counter: StepCounter
) -> Candidates:
    """Take steps until they run out, offering each state whose gap looks small."""
    S, k, rho = problem
    project = TrackingProjector(k, top.vectors)
    extrapolate = Anderson(S.size)
    anchor = state  # where tau was last reviewed
    next_review = REVIEW * counter.steps
    M = state.L + state.W / state.tau
    rounded = S.astype(M.dtype, copy=False)  # the steps take the state's precision
    while counter.left:
        stride = min(STRIDE, counter.left)
        state = take_steps(rounded, rho, state, project, stride)
        values, _ = ritz_pairs(S - state.W, project.vectors, k)
        gap = float(values.sum()) - objective(S, state.H, rho)
        counter.spend(stride, problem, gap)
        project.next_stride(len(S) >= LARGE and gap <= ROUGH_TOL * rho * k)
        if gap <= target or not counter.left:
            yield state, project.vectors
            project.afresh = True  # the offer failed, so an eigenvector was missed

        tau = state.tau
        if counter.steps >= next_review:
            tau = _reviewed_step(problem, state, anchor, top, gap, target)
            anchor = state
            next_review = REVIEW * counter.steps
        if 1 / WORTH_CHANGING < tau / state.tau < WORTH_CHANGING:
            tau = state.tau
            M = extrapolate(M, state.L + state.W / tau)
        else:
            M = state.L + state.W / tau
            extrapolate.forget()
        state = _thresholded(state.H, M, rho, tau)


def _thresholded(H: Array, M: Array, rho: float, tau: float) -> Iterate:
    U = M.clip(-rho / tau, rho / tau)
    return Iterate(H, M - U, tau * U, tau)


def _reviewed_step(
    problem: Problem,
    state: Iterate,
    anchor: Iterate,
    top: Bound,
    gap: float,
    target: float,
) -> float:
    """Choose tau afresh. A large one moves W and closes the slack; a small one, H."""
    _, k, rho = problem
    slack = slackness(state.H, state.W, rho)
    tau = balanced_step(state.tau, state.L - anchor.L, state.W - anchor.W)
    lean = leaning(slack, gap - slack)
    is_rough = gap > ROUGH_TOL * rho * k
    tau *= lean if is_rough else min(lean, 1)
    # Only high accuracy needs a large tau. Unbounded, it can freeze H.
    accuracy = max(rho * k / max(gap, target), 1)
    return float(min(tau, natural_step(top.values, k, rho) * accuracy**0.5))
