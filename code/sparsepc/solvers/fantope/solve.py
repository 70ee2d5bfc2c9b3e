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
    """A feasible point of the Fantope problem and the proof of how good it is.

    `block` is the solution on `support`. `projection` and `dual` are p x p, and are
    built when first asked for, so leave S unchanged until then.
    The optimum lies within `gap` above `objective`.
    Recomputing the gap from `dual` gives the same number or a smaller one.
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
        """Return a copy without S, which is small to store but has no `dual`."""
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
    """Maximise <S, H> - penalty |H|_1 over 0 <= H <= I with trace n_components.

    This is the convex relaxation of Vu, Cho, Lei and Rohe (2013). ADMM alternates a
    projection onto the Fantope with a soft threshold, and stops on the duality gap
    of the full problem. At most 4,000 variables may survive screening.

    Parameters
    ----------
    S : symmetric array of shape (p, p), not necessarily positive semidefinite
    n_components : the dimension k of the subspace
    penalty : the weight of the L1 norm, in the units of S
    tol : stop at a gap of tol * penalty * k, or at round-off if that is larger
    max_iter : the most steps, counting those of any head start
    warm_start : an earlier result with the same p and k

    Returns
    -------
    FantopeResult : `support`, `block`, `projection`, `components`, `dual`,
        `objective`, `gap`, `converged` and `n_iter`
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
    kept = np.union1d(linked, isolated)
    if warm_start is not None:
        _check_warm_start(warm_start, p, k)
        kept = np.union1d(kept, warm_start._kept[warm_start._progress.active])
    whole = covariance.among(kept).covariance()
    S, removed = tame(whole, kept.searchsorted(isolated), rho)
    floor = 200 * EPS * k * (float(np.vdot(S, S)) ** 0.5 + rho)
    target = max(tol * rho * k, floor)
    goal = 0.9 * target  # this leaves room for the rounding that reads off the support
    if warm_start is None:
        start = solve_guess(S, k, rho, goal, max_iter)
    else:
        start = _resume(warm_start, kept, S, rho)
    progress = solve_growing(S, k, rho, goal, max_iter, start)
    chosen, block, value = _read_answer(S, k, rho, progress, progress.bound - target)
    gap = max(progress.bound - value, 0.0)
    # Beside one huge variance, round-off can hide what an ordinary variable adds.
    typical, asked = np.median(np.abs(S.diagonal())), tol * rho * k
    converged = bool(gap <= target and floor <= max(asked, COARSE * k * typical))
    if not converged:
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
