"""The best sparse component of a covariance matrix, with a proof."""

from typing import Any

from .parallel import work_counter
from .solvers.budgets import Budget
from .solvers.covariance import checked_covariance, square_root
from .solvers.proof import MAX_WORK, Optimum, Prover
from .solvers.settings import check_count, check_settings


def optimal_component(
    S: Any, n_nonzero: int, *, max_work: float = MAX_WORK, verbose: bool = False
) -> Optimum:
    """Find the unit vector v with few non-zeros that maximises `v'Sv`, and prove it.

    The sparse power method proposes an answer, and branch and bound either rules out
    every other support or finds a better one. The problem is NP-hard, so the work may
    run out. The result is then the best found, with a valid upper bound and a
    `ConvergenceWarning`. For a table of rows, or for several components, use
    `SparsePowerPCA(certify=True)`.

    Parameters
    ----------
    S : array or DataFrame of shape (p, p)
        A covariance or correlation matrix. It may have negative eigenvalues, as one
        from observed pairs can, but no negative variance.
    n_nonzero : int
        The most non-zero loadings.
    max_work : float, default 4e9
        The budget, in covariances read; a node with f free variables reads about f^2.
        Half goes to the proof and, if that fails, the rest to lowering the bound. The
        default lasts some tens of seconds. It counts work, so that the answer does not
        depend on how fast the machine is.
    verbose : bool, default False
        Whether to show the work done, and the gap between the value and the bound.

    Returns
    -------
    result : Optimum
        The component, its variance, and the bound.

    References
    ----------
    Berk and Bertsimas (2019), "Certifiably optimal sparse principal component
    analysis", for branch and bound on this problem. The bound here is another, which
    the book's chapter "The best there is" derives.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import optimal_component
    >>> S = load_wine(as_frame=True).data.corr()
    >>> best = optimal_component(S, 3)
    >>> S.columns[best.support].tolist()
    ['total_phenols', 'flavanoids', 'od280/od315_of_diluted_wines']
    >>> round(best.value, 3), best.optimal
    (2.569, True)
    """
    check_settings(locals())
    data = checked_covariance(S)
    budget = Budget(check_count(n_nonzero, "n_nonzero", len(data.S)))
    if data.variances.min() < 0:
        raise ValueError("The diagonal of S has a negative variance.")
    limits: Any = {"max_work": max_work, "progress": work_counter(max_work, verbose)}
    prover = Prover(square_root(data), 1, covariance=data, **limits)
    prover.solve([budget])
    return prover.optima[0]
