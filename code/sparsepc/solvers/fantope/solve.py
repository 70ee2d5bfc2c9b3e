"""The Fantope solver's front door: screen, solve, and say how the solve ended."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.covariance import Covariance, checked_covariance
from ...core.linalg import Indices, submatrix
from ...core.parallel import Report
from ...core.settings import check_count, check_number, refuse
from .admm import Iterate
from .answer import Answer, doubts_if_settled, narrowed, pinned, read_answer
from .certificate import absorbing_dual
from .goals import TOL, Goals, goals_of, judge
from .problem import INNER_SHARE, Problem, StepCounter
from .result import FantopeResult, Workings
from .screening import screen, tame
from .working_set import Progress, solve_growing

MAX_ITER = 50_000
EASY_WORK = 100_000  # steps times variables; until then a solve does not just settle
WARM_RANGE = 0.1  # from a penalty further off than this share, a cold start is as quick


def fantope_admm(
    S: ArrayLike,
    n_components: int,
    penalty: float,
    *,
    tol: float | str = TOL,
    max_iter: int = MAX_ITER,
    warm_start: FantopeResult | None = None,
) -> FantopeResult:
    """Maximise `<S, H> - penalty |H|_1` over `0 <= H <= I` with trace k.

    This is a convex relaxation of sparse PCA. ADMM alternates a projection onto that
    set, the Fantope, with a soft threshold, and stops on the duality gap of the full
    problem. At most 4,000 variables may have a covariance above the penalty.

    Parameters
    ----------
    S : array or DataFrame of shape (p, p)
        A symmetric matrix, not necessarily positive semidefinite.
    n_components : int
        The dimension k of the subspace.
    penalty : float
        The weight of the L1 norm, in the units of S.
    tol : float or "auto", default 1e-8
        Stop at a gap of `tol * penalty * k`, or at round-off if that is larger. If
        round-off is large beside the k-th variance, the fit counts as unconverged.
        "auto" aims at 1e-8, but ends a long solve once its answer has settled.
    max_iter : int, default 50000
        The most steps, counting those of any head start.
    warm_start : FantopeResult, optional
        An earlier result with the same p and k. It is used if `penalty` is within a
        tenth of its own; from further away, starting afresh is as quick.

    Returns
    -------
    result : FantopeResult
        The solution and its certificate.

    References
    ----------
    Vu, Cho, Lei and Rohe (2013), "Fantope projection and selection: a near-optimal
    convex relaxation of sparse PCA".

    Examples
    --------
    >>> from sparsepc import fantope_admm
    >>> S = [[2, 1, 0.1], [1, 2, 0.1], [0.1, 0.1, 1]]
    >>> fit = fantope_admm(S, 1, penalty=0.2)
    >>> fit.support, fit.components.round(2)
    (array([0, 1]), array([[0.71, 0.71, 0.  ]]))
    """
    check_count(n_components, "n_components")
    check_fantope_stopping(tol, max_iter)
    rho = check_number(penalty, "penalty")
    covariance = checked_covariance(S)
    return solve_fantope(covariance, n_components, rho, tol, max_iter, warm_start)


def check_fantope_stopping(tol: Any, max_iter: Any) -> None:
    if not isinstance(tol, str):
        check_number(tol, "tol")
    elif tol != "auto":
        refuse("tol", 'a number or "auto"', tol)
    check_count(max_iter, "max_iter")


def solve_fantope(
    covariance: Covariance,
    n_components: int,
    penalty: float,
    tol: float | str = TOL,
    max_iter: int = MAX_ITER,
    warm_start: FantopeResult | None = None,
    report: Report | None = None,
    max_work: float = np.inf,
) -> FantopeResult:
    """Do the work of `fantope_admm` on a covariance that need not be held in full."""
    p = len(covariance.variances)
    k = check_count(n_components, "n_components", p)
    rho = float(penalty)

    # 1. Screen out the variables that the optimum can do without.
    linked, isolated = screen(covariance, k, rho)
    kept = np.sort(np.concatenate([linked, isolated]))
    warm = _if_near(warm_start, p, k, rho)
    if warm:
        kept = np.union1d(kept, warm.workings.kept[warm.workings.progress.active])
    block = covariance.among(kept).matrix()
    # A huge isolated variance is lowered, or its round-off would hide the rest.
    tamed = tame(block, kept.searchsorted(isolated), rho)
    problem = Problem(tamed, k, rho)

    # 2. Solve.
    counter = StepCounter(max_iter, report, max_work)
    goals = goals_of(problem, tol)
    start = _resume(warm, kept, problem) if warm else None
    progress, answer, doubts = _tighten(problem, start, goals, counter)

    # 3. Give back any variance that was tamed, and say how the solve ended.
    removed = block.diagonal() - tamed.diagonal()
    if removed.any():  # those variables are wholly in the subspace
        answer = pinned(problem, answer, np.flatnonzero(removed))
    gap = max(progress.bound - answer.value, 0.0)
    ending, converged = judge(goals, gap, counter, settled=doubts is not None)
    return FantopeResult(
        support=kept[answer.support],
        block=answer.block,
        objective=answer.value + float(removed.sum()),
        gap=gap,
        converged=converged,
        n_iter=counter.steps,
        n_components=k,
        penalty=rho,
        workings=Workings(covariance, submatrix(block, answer.support), kept, progress),
        ending=ending,
        doubtful=() if doubts is None else tuple(kept[doubts].tolist()),
    )


def _tighten(
    problem: Problem, state: Progress | None, goals: Goals, counter: StepCounter
) -> tuple[Progress, Answer, Indices | None]:
    """Cut the gap tenfold at a time, until it meets the target or H settles.

    If H settles, the last thing returned is the variables that are still in doubt.
    """
    goal = goals.first
    last: Answer | None = None
    while True:
        # The share leaves room for the cut that reads off the support.
        state = solve_growing(problem, state, INNER_SHARE * goal, counter)
        answer = read_answer(problem, state, state.bound - goal)
        gap = state.bound - answer.value
        if gap <= goals.target or goal == goals.target or not counter.left:
            return state, answer, None
        if last and counter.work > EASY_WORK:
            doubts = doubts_if_settled(last, answer)
            if doubts is not None:
                return state, answer, doubts
        last = answer
        goal = max(min(gap, goal) / 10, goals.target)
        state = narrowed(state, answer)


def _if_near(warm: object, p: int, k: int, rho: float) -> FantopeResult | None:
    """Check a warm start, and drop one that is too far away to be of use."""
    if warm is None:
        return None
    if not isinstance(warm, FantopeResult):
        raise TypeError("warm_start must be a result of fantope_admm.")
    earlier = warm.workings.p, warm.n_components
    if earlier != (p, k):
        raise ValueError(f"warm_start has (p, k) = {earlier}, but {(p, k)} is needed.")
    return warm if abs(rho - warm.penalty) <= WARM_RANGE * warm.penalty else None


def _resume(warm: FantopeResult, kept: Indices, problem: Problem) -> Progress:
    """Carry an earlier state over to this problem's variables and penalty."""
    S, _, rho = problem
    old = warm.workings.progress
    ratio = rho / warm.penalty if warm.penalty else 1.0
    active = np.searchsorted(kept, warm.workings.kept[old.active])
    inner = (old.state.W * ratio).clip(-rho, rho)
    W = absorbing_dual(S, rho)
    W[np.ix_(active, active)] = inner
    state = Iterate(old.state.H, old.state.L, inner, old.state.tau)
    return Progress(active, state, W)
