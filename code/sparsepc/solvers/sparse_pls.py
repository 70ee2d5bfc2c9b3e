"""Sparse PLS and diagonal sparse CCA: the power loop, thresholded on both sides."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike

from .budgets import Budget, check_budgets
from .checks import as_matrix, check_entries, check_same_rows, warn_if_uncentred
from .krylov import krylov_starts
from .linalg import Array, fix_signs, largest
from .loop import MAX_ITER, TOL, Constraint, first_best
from .messages import warn_unconverged
from .operator import Operator
from .settings import check_settings

MAX_CROSS_ENTRIES = 100_000_000


@dataclass(frozen=True, eq=False)
class PairResult:
    """Unit weights for two tables, and the value that they reach.

    Attributes
    ----------
    x_weights : ndarray of shape (p,)
        The weights u on the first table, with the largest entry positive.
    y_weights : ndarray of shape (q,)
        The weights v on the second.
    value : float
        The value `u'X'Yv`.
    residual : float
        The sine of the angle between the last two iterates.
    converged : bool
        Whether that met the tolerance.
    n_iter : int
        The steps taken from the best start.

    Examples
    --------
    >>> from sparsepc import sparse_pls
    >>> X = [[1, 3, 4], [0, -3, -4], [-1, 0, 0]]
    >>> Y = [[0, 2], [1, -2], [-1, 0]]
    >>> round(sparse_pls(X, Y, n_nonzero=(2, 1)).value, 9)
    20.0
    """

    x_weights: Array
    y_weights: Array
    value: float
    residual: float
    converged: bool
    n_iter: int


def two_sided_loop(
    C: Any, v: Array, left: Constraint, right: Constraint, tol: float, max_iter: int
) -> PairResult:
    steps, residual = 0, np.inf
    while residual > tol and steps < max_iter:
        u = left(C @ v)
        u = u / norm(u)
        w = right(C.T @ u)
        w = w / norm(w)
        residual = float(norm(w - (w @ v) * v))
        v, steps = w, steps + 1
    return PairResult(u, v, float(u @ C @ v), residual, residual <= tol, steps)


def pair_starts(C: Operator, n_starts: int, random_state: int | None) -> list[Array]:
    """Return the top right singular vector, then a start at each longest column."""
    starts = list(krylov_starts(C, 1, 1e-3, np.random.default_rng(random_state)))
    if count := min(n_starts - 1, int((C.variances > 0).sum())):
        longest = largest(np.sqrt(C.variances.clip(0)), count)
        starts += [np.eye(1, C.shape[1], j)[0] for j in longest]
    return starts


def best_pair(
    C: Any, starts: list[Array], budgets: list[Budget], tol: float, max_iter: int
) -> PairResult:
    left, right = (budget.threshold for budget in budgets)
    runs = (two_sided_loop(C, v, left, right, tol, max_iter) for v in starts)
    return first_best(runs, lambda run: run.value)


def reported(pair: PairResult, tol: float) -> PairResult:
    """Warn if the pair is unfinished, and make its largest x weight positive."""
    if not pair.converged:
        warn_unconverged("The residual", pair.n_iter, pair.residual, tol)
    sign = np.sign(fix_signs(pair.x_weights[None])[0] @ pair.x_weights)
    u, v = sign * pair.x_weights + 0.0, sign * pair.y_weights + 0.0
    return replace(pair, x_weights=u, y_weights=v)


def sparse_pls(
    X: ArrayLike,
    Y: ArrayLike,
    *,
    n_nonzero: int | tuple[int, int] | None = None,
    l1_bound: float | tuple[float, float] | None = None,
    n_starts: int = 8,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    random_state: int | None = 0,
) -> PairResult:
    """Find sparse unit vectors u and v with large `u'X'Yv`, taking X and Y as given.

    On centred columns this is sparse partial least squares; on standardised ones it
    is diagonal sparse CCA. A warning says if the answer mostly reflects the means.
    `SparsePLS` centres, scales, tunes and finds several pairs.

    Parameters
    ----------
    X : array or DataFrame of shape (n, p)
        The first table.
    Y : array or DataFrame of shape (n, q)
        The second, with the same rows. The product pq is at most 1e8.
    n_nonzero : int or pair of int, optional
        The most non-zero weights: one count, or one for each table.
    l1_bound : float or pair of float, optional
        Instead, a bound of at least 1 on the L1 norm, or one for each table.
    n_starts : int, default 8
        How many starts to try: the top singular vector of `X'Y`, then its largest
        columns.
    tol : float, default 1e-9
        The sine of the angle between iterates at which to stop.
    max_iter : int, default 10000
        The most steps from one start.
    random_state : int or None, default 0
        Seeds the search for that singular vector.

    Returns
    -------
    result : PairResult
        The best pair of weights found.

    References
    ----------
    Witten, Tibshirani and Hastie (2009), "A penalized matrix decomposition".

    Examples
    --------
    >>> from sparsepc import sparse_pls
    >>> X = [[1, 3, 4], [0, -3, -4], [-1, 0, 0]]
    >>> Y = [[0, 2], [1, -2], [-1, 0]]
    >>> fit = sparse_pls(X, Y, n_nonzero=(2, 1))
    >>> fit.x_weights.round(2), fit.y_weights
    (array([0. , 0.6, 0.8]), array([0., 1.]))
    """
    check_settings(locals())
    first, second = as_matrix(X, "X"), as_matrix(Y, "Y")
    (n, p), q = first.shape, second.shape[1]
    check_same_rows(X, Y, n, len(second))
    check_entries(first, "X")
    check_entries(second, "Y")
    if p * q > MAX_CROSS_ENTRIES:
        raise ValueError(
            f"X'Y would have {p * q:,} entries, above the limit of "
            f"{MAX_CROSS_ENTRIES:,}. Keep fewer columns."
        )
    budgets = check_budgets(n_nonzero, l1_bound, [p, q], "table(s)")
    C = first.T @ second
    if not (unit := np.abs(C).max()):
        raise ValueError("X'Y is zero: the two tables have no covariance to explain.")
    C /= unit  # the head start takes its fourth power

    starts = pair_starts(Operator(C), n_starts, random_state)
    best = reported(best_pair(C, starts, budgets, tol, max_iter), tol)
    scores = first @ best.x_weights, second @ best.y_weights
    warn_if_uncentred(*scores, "Centre the columns of X and Y, or use SparsePLS.")
    return replace(best, value=float(best.value * unit))
