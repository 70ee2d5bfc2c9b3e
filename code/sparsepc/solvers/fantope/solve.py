"""The Fantope solver's front door, and the certified answer it returns."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from ..covariance import (
    Covariance,
    MatrixCovariance,
    checked_covariance,
    strongest_links,
)
from ..linalg import EPS, Array, Indices, eigenpairs, fix_signs, submatrix
from ..loop import COARSE
from ..messages import warn_unconverged
from ..operator import Operator
from ..settings import check_count, check_number, check_settings
from .admm import Iterate
from .certificate import absorbing_dual, objective
from .guess import solve_guess
from .projection import cut_down
from .screening import screen, tame
from .working_set import Progress, solve_growing

TOL, MAX_ITER = 1e-8, 50_000
ROUND_OFF = 1e-9


@dataclass(frozen=True, eq=False)
class FantopeResult:
    """A feasible point of the Fantope problem, and the proof of how good it is.

    The result keeps S, from which it builds `dual` when first asked, so leave S
    unchanged until then. To store a result without S, use `detached`.

    Attributes
    ----------
    support : ndarray
        The sorted positions of the variables in use.
    block : ndarray
        The solution H on those variables.
    projection : ndarray of shape (p, p)
        The whole of H, built when first asked for.
    components : ndarray of shape (k, p)
        The top k directions of H, rotated so that their scores are uncorrelated.
    dual : ndarray of shape (p, p)
        A matrix Z with entries from -1 to 1. The top k eigenvalues of
        `S - penalty * Z` sum to at most `objective + gap`.
    objective : float
        The value of H.
    gap : float
        The optimum lies at most this far above `objective`.
    converged : bool
        Whether the gap met the tolerance.
    n_iter : int
        The steps taken.
    n_components : int
        The dimension k.
    penalty : float
        The penalty.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc import fantope_admm
    >>> S = [[2, 1, 0.1], [1, 2, 0.1], [0.1, 0.1, 1]]
    >>> fit = fantope_admm(S, 1, penalty=0.2)
    >>> bound = np.linalg.eigvalsh(S - 0.2 * fit.dual)[-1]
    >>> print(f"{fit.objective:.6f} <= optimum <= {bound:.6f}")
    2.600000 <= optimum <= 2.600000
    """

    support: Indices
    block: Array
    objective: float
    gap: float
    converged: bool
    n_iter: int
    n_components: int
    penalty: float
    _covariance: Covariance = field(repr=False)
    _inside: Array = field(repr=False)
    _kept: Indices = field(repr=False)
    _progress: Progress = field(repr=False)

    @cached_property
    def projection(self) -> Array:
        return embed(self.block, self.support, len(self._covariance.variances))

    @cached_property
    def dual(self) -> Array:
        S = self._covariance.covariance()
        was = self._covariance.variances, self._inside
        now = S.diagonal(), S[np.ix_(self.support, self.support)]
        noise = 1e-12 * np.abs(was[0]).max()
        if not all(map(partial(np.allclose, atol=noise), now, was)):
            raise ValueError("S was modified or detached, so the dual is lost.")
        W = absorbing_dual(S, self.penalty)
        # Cancelling an isolated variable's row outright never raises the bound.
        linked = strongest_links(MatrixCovariance(S))[self._kept] > self.penalty
        rows = self._kept[linked]
        W[np.ix_(rows, rows)] = self._progress.W[np.ix_(linked, linked)]
        return ((W + W.T) / (2 * self.penalty or 1)).clip(-1, 1)

    @cached_property
    def components(self) -> Array:
        """The top k directions of the solution, rotated to diagonalise S."""
        k = self.n_components
        span = eigenpairs(self.block, k)[1]
        rotation = eigenpairs(span.T @ self._inside @ span, k)[1][:, ::-1]
        components = np.zeros((k, len(self._covariance.variances)))
        components[:, self.support] = (span @ rotation).T
        components[np.abs(components) < 1e-12] = 0
        return fix_signs(components)

    def detached(self) -> "FantopeResult":
        """Return a copy without S, which is small to store.

        Returns
        -------
        result : FantopeResult
            The same answer. It still serves as a warm start, but has no `dual`.
        """
        blank = Operator(np.empty((0, len(self._covariance.variances))))
        progress = replace(self._progress, W=np.empty((0, 0)))
        return replace(self, _covariance=blank, _progress=progress)


def embed(block: Array, support: Indices, p: int) -> Array:
    matrix = np.zeros((p, p))
    matrix[np.ix_(support, support)] = block
    return matrix


def fantope_admm(
    S: ArrayLike,
    n_components: int,
    penalty: float,
    *,
    tol: float = TOL,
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
    tol : float, default 1e-8
        Stop at a gap of `tol * penalty * k`, or at round-off if that is larger. If
        round-off is large beside the k-th variance, the fit counts as unconverged.
    max_iter : int, default 50000
        The most steps, counting those of any head start.
    warm_start : FantopeResult, optional
        An earlier result with the same p and k.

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
    check_settings(locals())
    penalty, covariance = check_number(penalty, "penalty"), checked_covariance(S)
    return solve_fantope(covariance, n_components, penalty, tol, max_iter, warm_start)


def solve_fantope(
    covariance: Covariance,
    n_components: int,
    penalty: float,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    warm_start: FantopeResult | None = None,
) -> FantopeResult:
    """Do the work of `fantope_admm` on a covariance that need not be held in full."""
    p = len(covariance.variances)
    k = check_count(n_components, "n_components", p)
    linked, isolated = screen(covariance, k, rho := float(penalty))
    kept = np.sort(np.concatenate([linked, isolated]))
    if warm_start is not None:
        _check_warm_start(warm_start, p, k)
        kept = np.union1d(kept, warm_start._kept[warm_start._progress.active])
    whole = covariance.among(kept).covariance()
    S, removed = tame(whole, kept.searchsorted(isolated), rho)
    floor = 200 * EPS * k * (float(np.vdot(S, S)) ** 0.5 + rho)
    target = max(asked := tol * rho * k, floor)
    goal = 0.9 * target  # this leaves room for the rounding that reads off the support
    if warm_start is None:
        start = solve_guess(S, k, rho, goal, max_iter)
    else:
        start = _resume(warm_start, kept, S, rho)
    progress = solve_growing(S, k, rho, goal, max_iter, start)
    chosen, block, value = _read_answer(S, k, rho, progress, progress.bound - target)
    gap = max(progress.bound - value, 0.0)
    # Beside one huge variance, round-off can hide the other components.
    blurred = floor > asked and floor > COARSE * k * np.sort(abs(S.diagonal()))[-k]
    if not (converged := bool(gap <= target and not blurred)):
        reached, stopped = max(gap, floor), gap <= target
        warn_unconverged("The duality gap", progress.steps, reached, asked, stopped)
    return FantopeResult(
        support=kept[chosen],
        block=block,
        objective=value + removed,
        gap=gap,
        converged=converged,
        n_iter=progress.steps,
        n_components=k,
        penalty=rho,
        _covariance=covariance,
        _inside=submatrix(whole, chosen),
        _kept=kept,
        _progress=progress,
    )


def _read_answer(
    S: Array, k: int, rho: float, progress: Progress, enough: float
) -> tuple[Indices, Array, float]:
    """Cut H down to the sparse iterate's support, unless that forfeits the gap.

    Return the support, the block of H on it, and the objective.
    """
    state, order = progress.state, progress.active.argsort()
    best = None
    for matrix, floor in ((state.L, ROUND_OFF), (state.H, ROUND_OFF), (state.H, EPS)):
        rows = order[matrix.diagonal()[order] > floor]
        if len(rows) < k:
            continue
        chosen, block = progress.active[rows], cut_down(state.H, rows, k)
        value = objective(submatrix(S, chosen), block, rho)
        if best is None or value > best[-1]:
            best = chosen, block, value
        if value >= enough:
            break
    assert best is not None  # H has trace k and no diagonal entry above 1
    return best


def _check_warm_start(warm: object, p: int, k: int) -> None:
    if not isinstance(warm, FantopeResult):
        raise TypeError("warm_start must be a result of fantope_admm.")
    earlier = len(warm._covariance.variances), warm.n_components
    if earlier != (p, k):
        raise ValueError(f"warm_start has (p, k) = {earlier}, but {(p, k)} is needed.")


def _resume(warm: FantopeResult, kept: Indices, S: Array, rho: float) -> Progress:
    """Carry an earlier state over to this problem's variables and penalty."""
    old, ratio = warm._progress, rho / warm.penalty if warm.penalty else 1.0
    active = np.searchsorted(kept, warm._kept[old.active])
    inner = (old.state.W * ratio).clip(-rho, rho)
    W = absorbing_dual(S, rho)
    W[np.ix_(active, active)] = inner
    state = Iterate(old.state.H, old.state.L, inner, old.state.tau * (ratio or 1.0))
    return Progress(active, state, W)
