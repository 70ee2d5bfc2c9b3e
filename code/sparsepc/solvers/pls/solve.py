"""Sparse PLS and diagonal sparse CCA: the power loop, thresholded on both sides."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike

from ...algorithms.power import Edit, unit
from ...core.checks import as_matrix, check_entries, check_same_rows, warn_if_uncentred
from ...core.linalg import Array
from ...core.messages import warn_unconverged
from ...core.operator import Operator
from ...core.settings import check_count, check_seed, check_stopping
from ...core.ties import first_best, fix_signs, largest
from ..power.krylov import krylov_starts
from ..power.run import MAX_ITER, TOL, Stopping
from ..sparse.sparsity import Sparsity, check_sparsities
from .result import PairResult

MAX_CROSS_ENTRIES = 100_000_000


def two_sided_loop(
    C: Any, v: Array, left: Edit, right: Edit, tol: float, max_iter: int
) -> PairResult:
    """Raise u'Cv by turns, until the sine of v's angle to the next is at most tol.

    u <- left(Cv),  at unit length
    v <- right(C'u),  at unit length
    """
    steps = 0
    residual = np.inf
    while residual > tol and steps < max_iter:
        u = unit(left(C @ v))
        next_v = unit(right(C.T @ u))
        residual = float(norm(next_v - (next_v @ v) * v))
        v = next_v
        steps += 1
    return PairResult(u, v, float(u @ C @ v), residual, residual <= tol, steps)


def pair_starts(C: Operator, n_starts: int, random_state: int | None) -> list[Array]:
    """Return the top right singular vector, then a start at each longest column."""
    starts = list(krylov_starts(C, 1, 1e-3, np.random.default_rng(random_state)))
    count = min(n_starts - 1, int((C.variances > 0).sum()))
    if count:
        longest = largest(np.sqrt(C.variances.clip(0)), count)
        starts += [np.eye(1, C.shape[1], j)[0] for j in longest]
    return starts


def best_pair(
    C: Any, starts: list[Array], sparsities: list[Sparsity], stopping: Stopping
) -> PairResult:
    left, right = (sparsity.threshold for sparsity in sparsities)
    runs = (two_sided_loop(C, v, left, right, *stopping) for v in starts)
    return first_best(runs, lambda run: run.value)


def reported(pair: PairResult, tol: float) -> PairResult:
    """Warn if the pair is unfinished, and make its largest x weight positive."""
    if not pair.converged:
        warn_unconverged("The residual", pair.n_iter, pair.residual, tol)
    sign = np.sign(fix_signs(pair.x_weights[None])[0] @ pair.x_weights)
    u = sign * pair.x_weights + 0.0  # adding zero clears negative zeros
    v = sign * pair.y_weights + 0.0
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
    check_count(n_starts, "n_starts")
    check_stopping(tol, max_iter)
    check_seed(random_state)
    A = as_matrix(X, "X")
    B = as_matrix(Y, "Y")
    p = A.shape[1]
    q = B.shape[1]
    check_same_rows(X, Y, len(A), len(B))
    check_entries(A, "X")
    check_entries(B, "Y")
    if p * q > MAX_CROSS_ENTRIES:
        raise ValueError(
            f"X'Y would have {p * q:,} entries, above the limit of "
            f"{MAX_CROSS_ENTRIES:,}. Keep fewer columns."
        )
    sparsities = check_sparsities(n_nonzero, l1_bound, [p, q], "table(s)")
    C = A.T @ B
    size = np.abs(C).max()
    if not size:
        raise ValueError("X'Y is zero: the two tables have no covariance to explain.")
    C /= size  # the head start takes its fourth power

    starts = pair_starts(Operator(C), n_starts, random_state)
    best = reported(best_pair(C, starts, sparsities, Stopping(tol, max_iter)), tol)
    advice = "Centre the columns of X and Y, or use SparsePLS."
    warn_if_uncentred(A @ best.x_weights, B @ best.y_weights, advice)
    return replace(best, value=float(best.value * size))
