"""The power method for the singular value decomposition."""

from functools import partial
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator
from numpy.typing import ArrayLike

from ...core.linalg import Array, remove_found
from ...core.operator import Operator, as_operator
from ...core.settings import check_count, check_seed, check_stopping
from .krylov import krylov_starts
from .result import PowerResult
from .run import MAX_ITER, TOL, Run, Stopping, check_start, refuse_dead_start, run_loop


def power_method(
    X: Any,
    n_components: int = 1,
    *,
    start: ArrayLike | None = None,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    random_state: int | None = 0,
) -> PowerResult:
    """Find the top right singular vectors of X, taken as given (no centring).

    Each maximises `||Xv||` over unit vectors orthogonal to the earlier ones, by the
    updates `u = Xv / ||Xv||` and `v = X'u / ||X'u||`.

    Parameters
    ----------
    X : array, DataFrame or SciPy sparse matrix of shape (n, p)
        The matrix, taken as given.
    n_components : int, default 1
        How many vectors to find, at most p.
    start : array of shape (p,) or (k, p), optional
        Given a start, the loop runs from it unaided, and components without one
        start at random. By default a Krylov method supplies starts so good that
        the loop usually only has to confirm them.
    tol : float, default 1e-9
        The sine of the angle between iterates at which to stop.
    max_iter : int, default 10000
        The most steps of the loop for one component.
    random_state : int or None, default 0
        Seeds the random starts.

    Returns
    -------
    result : PowerResult
        The vectors, their singular values, and how the loop reached them.

    References
    ----------
    Golub and Van Loan (2013), *Matrix Computations*, 4th edition.

    Examples
    --------
    >>> from sparsepc import power_method
    >>> fit = power_method([[3, 4], [6, 8], [-4, 3]])
    >>> fit.components.round(3), fit.singular_values.round(3)
    (array([[0.6, 0.8]]), array([11.18]))
    """
    check_count(n_components, "n_components")
    check_stopping(tol, max_iter)
    check_seed(random_state)
    operator = as_operator(X)
    p = operator.shape[1]
    k = check_count(n_components, "n_components", p)
    rng = np.random.default_rng(random_state)

    if start is None:
        starts = krylov_starts(operator, k, tol, rng)
    else:
        given = check_start(start, X, k, p)
        starts = np.vstack([given, rng.standard_normal((k - len(given), p))])
    runs = _runs_in_turn(operator, starts, Stopping(tol, max_iter), rng)
    _refuse_dead_starts(operator, runs)
    return PowerResult.from_runs(runs, tol)


def _runs_in_turn(
    X: Operator, starts: Array, stopping: Stopping, rng: Generator
) -> list[Run]:
    """Run the loop from each start. Its edit deflates, so that X is never copied."""
    runs = []
    found = np.empty((0, X.shape[1]))
    for start in starts:
        deflate = partial(remove_found, found=found)
        if norm(deflate(start)) < 1e-8:  # nothing is left of this start
            start = rng.standard_normal(len(start))
        run = run_loop(X, start, deflate, stopping)
        runs.append(run)
        found = np.vstack([found, run.v])
    return runs


def _refuse_dead_starts(X: Operator, runs: list[Run]) -> None:
    """A run that finds no variance, while some is left, had a bad start."""
    total = X.variances.sum()
    left = total
    for j, run in enumerate(runs):
        left -= run.d**2
        if run.d == 0 and left > 1e-10 * total:
            refuse_dead_start(j)
