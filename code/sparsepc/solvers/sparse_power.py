"""The sparse power method: the power loop with a threshold inside."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .budgets import Budget, check_budgets
from .checks import warn_if_covariance, warn_if_uncentred
from .linalg import Array, largest, nested_basis
from .loop import (
    MAX_ITER,
    TOL,
    Components,
    Run,
    check_start,
    first_best,
    power_loop,
    refuse_dead_start,
)
from .operator import Operator, as_operator
from .search import best_start
from .settings import check_count, check_settings
from .starts import N_STARTS, Starts


def sparse_power_method(
    X: Any,
    n_components: int = 1,
    *,
    n_nonzero: int | Sequence[int] | None = None,
    l1_bound: float | Sequence[float] | None = None,
    start: ArrayLike | None = None,
    n_starts: int = N_STARTS,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    random_state: int | None = 0,
) -> Components:
    """Find sparse unit vectors v with large `||Xv||`, taking X as given (no centring).

    The update is `v = T(X'Xv)`, normalised, where T is a hard threshold or a soft
    one. Later components use X projected away from the span of the earlier ones.
    The answer is a fixed point and need not be the global maximum.

    Parameters
    ----------
    X : array, DataFrame or SciPy sparse matrix of shape (n, p)
        The matrix, taken as given.
    n_components : int, default 1
        How many vectors to find, at most p.
    n_nonzero : int or sequence of int, optional
        The most non-zero loadings: one count, or a count a component.
    l1_bound : float or sequence of float, optional
        Instead, a bound of at least 1 on the L1 norm, or one a component.
    start : array of shape (p,) or (k, p), optional
        A component with a start runs the loop from it alone, with no search.
    n_starts : int, default 16
        How many starts the search tries. On standardised data with over 512
        columns they come from a shortlist, which more starts lengthen.
    tol : float, default 1e-9
        The sine of the angle between iterates at which to stop.
    max_iter : int, default 10000
        The most steps of the loop for one start.
    random_state : int or None, default 0
        Seeds the one random start.

    Returns
    -------
    result : Components
        The vectors, and how the loop reached them.

    References
    ----------
    Yuan and Zhang (2013), "Truncated power method for sparse eigenvalue problems",
    for the hard threshold. Witten, Tibshirani and Hastie (2009), "A penalized matrix
    decomposition", for the soft one.

    Examples
    --------
    >>> from sparsepc import sparse_power_method
    >>> X = [[3, 3, 0, 0], [-3, -3, 0, 0], [0, 0, 2, 2], [0, 0, -2, -2]]
    >>> sparse_power_method(X, 2, n_nonzero=2).components.round(2)
    array([[0.71, 0.71, 0.  , 0.  ],
           [0.  , 0.  , 0.71, 0.71]])
    """
    check_settings(locals())
    solver = Solver(X, n_components, n_starts, tol, max_iter, random_state)
    budgets = check_budgets(n_nonzero, l1_bound, [solver.p] * n_components)
    solver.starts = check_start(start, X, n_components, solver.p)
    return solver.solve(budgets)


def sparse_power_path(
    X: Any, sizes: Iterable[int], n_components: int = 1
) -> Iterator[Components]:
    """Yield the sparse power method's answer for each count of non-zeros in turn.

    Each answer joins the starts for the next, so along increasing sizes the first
    component's variance never falls.

    Parameters
    ----------
    X : array, DataFrame or SciPy sparse matrix of shape (n, p)
        The matrix, taken as given.
    sizes : iterable of int
        The counts of non-zeros, shared by all components.
    n_components : int, default 1
        How many vectors to find at each size.

    Returns
    -------
    results : iterator of Components
        The answer at each size, computed when it is asked for.

    References
    ----------
    Yuan and Zhang (2013), "Truncated power method for sparse eigenvalue problems".

    Examples
    --------
    >>> from sparsepc import sparse_power_path
    >>> X = [[4, 3, 1], [-4, -3, -1]]
    >>> [fit.components[0].round(2).tolist() for fit in sparse_power_path(X, [1, 2])]
    [[1.0, 0.0, 0.0], [0.8, 0.6, 0.0]]
    """
    check_settings(locals())
    solver = Solver(X, n_components)
    steps = [check_budgets(s, None, [solver.p] * n_components) for s in sizes]
    return (solver.solve(budgets) for budgets in steps)


@dataclass
class Solver:
    """The data and settings that all components share, and the last answer found."""

    table: Any
    k: int
    n_starts: int = N_STARTS
    tol: float = TOL
    max_iter: int = MAX_ITER
    random_state: int | None = 0

    def __post_init__(self) -> None:
        self.X = as_operator(self.table)
        self.p, self.rng = self.X.shape[1], np.random.default_rng(self.random_state)
        check_count(self.k, "n_components", self.p)
        self.ranking = Starts(self.X, self.n_starts)
        self.starts = self.last = np.empty((0, self.p))

    def solve(self, budgets: list[Budget]) -> Components:
        runs: list[Run] = []
        for j, budget in enumerate(budgets):
            basis = nested_basis(np.reshape([run.v for run in runs], (j, self.p)))
            X = self.X.deflated(basis) if runs else self.X
            runs.append(self.component(X, budget, basis))
        result = Components.from_runs(runs, self.tol)
        self.last = result.components.copy()
        if self.table is not self.X:  # an estimator has checked and centred its own
            warn_if_covariance(self.X.stored)
            used = np.flatnonzero(self.last[0])
            scores = self.X.among(used) @ self.last[0, used]
            warn_if_uncentred(scores, scores, "Centre X, or use SparsePowerPCA.")
        return result

    def component(self, X: Operator, budget: Budget, basis: Array) -> Run:
        """Find the next vector, X being deflated by the `basis` of the earlier ones."""
        if X.is_spent:
            unused = largest(2 - (basis**2).sum(axis=0), 1)[0]
            return Run(np.eye(1, self.p, unused)[0], [0.0], [0.0], True)
        if (j := len(basis)) >= len(self.starts):
            return self._search(X, budget, self.last[j : j + 1])
        if (run := self.loop(X, self.starts[j], budget)).values[-1] == 0:
            refuse_dead_start(j)
        return run

    def loop(self, X: Operator, v: Array, budget: Budget) -> Run:
        return power_loop(X, v, budget.threshold, self.tol, self.max_iter, X.round_off)

    def _search(self, X: Operator, budget: Budget, warm: Array) -> Run:
        # An L1 bound c allows c^2 equal loadings, or more unequal ones.
        fewest = np.ceil(min(budget.l1_bound, self.p) ** 2)
        allowed = sorted({int(min(f * fewest, self.p)) for f in (1, 2)})
        sizes = [budget.n_nonzero] if budget.n_nonzero else allowed
        scores = self.ranking.scores(X, sizes[0], self.rng)
        scores = np.vstack([scores, *(u for v in warm if (u := X @ v).any())])
        starts = [best_start(X, scores, s) for s in sizes]
        if budget.n_nonzero is None:
            starts.append(scores[0] @ X)
        runs = (self.loop(X, v, budget) for v in starts)
        return first_best(runs, lambda run: run.values[-1])
