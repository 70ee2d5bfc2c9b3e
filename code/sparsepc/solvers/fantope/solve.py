"""The Fantope solver's front door: screen, solve, and say how the solve ended."""

import numpy as np
from numpy.typing import ArrayLike

from ..covariance import Covariance, checked_covariance
from ..linalg import EPS, Indices, submatrix
from ..loop import COARSE
from ..messages import warn_unconverged
from ..settings import check_count, check_fantope_settings, check_number
from .admm import Iterate
from .answer import Answer, doubts_if_settled, narrowed, pinned, read_answer
from .certificate import absorbing_dual
from .problem import INNER_SHARE, ROUGH_TOL, Budget, Problem, Report
from .result import FantopeResult
from .screening import screen, tame
from .working_set import Progress, solve_growing

TOL, MAX_ITER = 1e-8, 50_000
NOISE = 200 * EPS  # a generous bound on the error in an eigenvalue, over the norm of S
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
    check_fantope_settings(locals())
    penalty, covariance = check_number(penalty, "penalty"), checked_covariance(S)
    return solve_fantope(covariance, n_components, penalty, tol, max_iter, warm_start)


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
    linked, isolated = screen(covariance, k, rho := float(penalty))
    kept = np.sort(np.concatenate([linked, isolated]))
    if warm := _if_near(warm_start, p, k, rho):
        kept = np.union1d(kept, warm._kept[warm._progress.active])
    whole = covariance.among(kept).covariance()
    S = tame(whole, kept.searchsorted(isolated), rho)
    problem, budget = Problem(S, k, rho), Budget(max_iter, report, max_work)
    floor = NOISE * k * (float(np.vdot(S, S)) ** 0.5 + rho)
    target = max(asked := (TOL if tol == "auto" else float(tol)) * rho * k, floor)
    first = max(target, ROUGH_TOL * rho * k * (tol == "auto"))
    start = _resume(warm, kept, problem) if warm else None
    progress, answer, doubts = _tighten(problem, start, first, target, budget)
    if (removed := whole.diagonal() - S.diagonal()).any():
        answer = pinned(problem, answer, np.flatnonzero(removed))
    gap = max(progress.bound - answer.value, 0.0)
    # Beside one huge variance, round-off can hide the other components.
    leading = np.sort(abs(S.diagonal()))[-k:]
    blurred = floor > max(asked, COARSE * k * leading[leading > 0].min(initial=np.inf))
    if doubts is not None:
        ending = "settled"
    elif gap > target and not budget.left:
        ending = "max_iter"
    else:
        ending = "round-off" if max(gap, floor) >= asked else "tol"
    if not (converged := not blurred and (doubts is not None or bool(gap <= target))):
        reached, stuck = max(gap, floor), ending != "max_iter"
        warn_unconverged("The duality gap", budget.steps, reached, asked, stuck)
    return FantopeResult(
        support=kept[answer.support],
        block=answer.block,
        objective=answer.value + float(removed.sum()),
        gap=gap,
        converged=converged,
        n_iter=budget.steps,
        n_components=k,
        penalty=rho,
        _covariance=covariance,
        _inside=submatrix(whole, answer.support),
        _kept=kept,
        _progress=progress,
        ending=ending,
        doubtful=() if doubts is None else tuple(kept[doubts].tolist()),
    )


def _tighten(
    problem: Problem, state: Progress | None, goal: float, target: float, budget: Budget
) -> tuple[Progress, Answer, Indices | None]:
    """Cut the gap tenfold at a time, from `goal` to `target` or until H settles."""
    last: Answer | None = None
    while True:
        # The share leaves room for the cut that reads off the support.
        state = solve_growing(problem, state, INNER_SHARE * goal, budget)
        answer = read_answer(problem, state, state.bound - goal)
        gap = state.bound - answer.value
        if gap <= target or goal == target or not budget.left:
            return state, answer, None
        laborious = budget.work > EASY_WORK
        doubts = doubts_if_settled(last, answer) if last and laborious else None
        if doubts is not None:
            return state, answer, doubts
        last, goal = answer, max(min(gap, goal) / 10, target)
        state = narrowed(state, answer)


def _if_near(warm: object, p: int, k: int, rho: float) -> FantopeResult | None:
    """Check a warm start, and drop one that is too far away to be of use."""
    if warm is None:
        return None
    if not isinstance(warm, FantopeResult):
        raise TypeError("warm_start must be a result of fantope_admm.")
    earlier = len(warm._covariance.variances), warm.n_components
    if earlier != (p, k):
        raise ValueError(f"warm_start has (p, k) = {earlier}, but {(p, k)} is needed.")
    return warm if abs(rho - warm.penalty) <= WARM_RANGE * warm.penalty else None


def _resume(warm: FantopeResult, kept: Indices, problem: Problem) -> Progress:
    """Carry an earlier state over to this problem's variables and penalty."""
    S, _, rho = problem
    old, ratio = warm._progress, rho / warm.penalty if warm.penalty else 1.0
    active = np.searchsorted(kept, warm._kept[old.active])
    inner = (old.state.W * ratio).clip(-rho, rho)
    W = absorbing_dual(S, rho)
    W[np.ix_(active, active)] = inner
    state = Iterate(old.state.H, old.state.L, inner, old.state.tau)
    return Progress(active, state, W)
