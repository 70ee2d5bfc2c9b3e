"""The sparse power method: the plain loop, from the starts that a search finds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.checks import warn_if_covariance, warn_if_uncentred
from ...core.linalg import Array
from ...core.operator import Operator, as_operator
from ...core.settings import check_count, check_seed, check_stopping
from ..power.result import Components
from ..power.run import (
    MAX_ITER,
    TOL,
    Run,
    Stopping,
    check_start,
    refuse_dead_start,
    run_loop,
)
from .component import Search, in_turn, next_component, search_of
from .sparsity import Sparsity, check_sparsities
from .starts import N_STARTS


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
    check_count(n_components, "n_components")
    check_count(n_starts, "n_starts")
    check_stopping(tol, max_iter)
    check_seed(random_state)
    operator = as_operator(X)
    p = operator.shape[1]
    k = check_count(n_components, "n_components", p)
    sparsities = check_sparsities(n_nonzero, l1_bound, [p] * k)
    starts = check_start(start, X, k, p)

    search = search_of(operator, Stopping(tol, max_iter), n_starts, random_state)
    fit = sparse_fit(operator, sparsities, search, starts=starts)
    return _with_advice(operator, fit)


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
    check_count(n_components, "n_components")
    operator = as_operator(X)
    p = operator.shape[1]
    k = check_count(n_components, "n_components", p)
    steps = [check_sparsities(s, None, [p] * k) for s in sizes]
    return (_with_advice(operator, fit) for fit in _path(operator, steps))


def sparse_fit(
    X: Operator,
    sparsities: list[Sparsity],
    search: Search,
    starts: Sequence[Array] | Array = (),
    hints: Sequence[Array] | Array = (),
) -> Components:
    """Find a vector for each sparsity: from its start if it has one, or by search."""

    def find(rest: Operator, basis: Array) -> Run:
        j = len(basis)
        if j >= len(starts) or rest.is_spent:
            hint = hints[j] if j < len(hints) else None
            return next_component(rest, basis, sparsities[j], search, hint)
        run = run_loop(rest, starts[j], sparsities[j].threshold, search.stopping)
        if run.d == 0:
            refuse_dead_start(j)
        return run

    runs = in_turn(X, len(sparsities), find)
    return Components.from_runs(runs, search.stopping.tol)


def loadings_path(X: Operator, sizes: Iterable[int], k: int) -> Iterator[Array]:
    """Yield the k loadings at each count, for a matrix that is known to be centred."""
    steps = [[Sparsity(int(s))] * k for s in sizes]
    return (fit.components for fit in _path(X, steps))


def _path(X: Operator, steps: list[list[Sparsity]]) -> Iterator[Components]:
    search = search_of(X, Stopping())
    last = np.empty((0, X.shape[1]))
    for sparsities in steps:
        fit = sparse_fit(X, sparsities, search, hints=last)
        last = fit.components.copy()  # the caller is free to change what it gets
        yield fit


def _with_advice(X: Operator, fit: Components) -> Components:
    """Warn if X seems to be a covariance, or to need centring."""
    warn_if_covariance(X.stored)
    v = fit.components[0]
    used = np.flatnonzero(v)
    scores = X.among(used) @ v[used]
    warn_if_uncentred(scores, scores, "Centre X, or use SparsePowerPCA.")
    return fit
