"""The best sparse component, with a proof."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .parallel import step_counter
from .solvers.budgets import Budget, check_budgets
from .solvers.covariance import (
    Covariance,
    MatrixCovariance,
    checked_covariance,
    square_root,
)
from .solvers.linalg import Array, Indices, fix_signs
from .solvers.loop import COARSE, Components, Run
from .solvers.messages import ONE_SCALE, ConvergenceWarning, warn
from .solvers.operator import Operator
from .solvers.proof import MAX_WORK, Proof
from .solvers.settings import check_count, check_settings
from .solvers.sparse_power import Solver
from .solvers.starts import N_STARTS, is_shortlisted, starts_for_all

FEW = 5
SHORT_WORK = 2e8  # about a second at most


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best sparse component found, and a proved bound on every other.

    Attributes
    ----------
    components : ndarray of shape (1, p)
        The unit loading v, with its largest entry positive.
    support : ndarray
        The sorted positions of its non-zeros.
    value : float
        Its variance, `v'Sv`.
    bound : float
        A variance that no unit vector with as few non-zeros exceeds. It allows for
        round-off, so it stays a little above `value` even after a proof.
    optimal : bool
        Whether `bound` is within one part in a million of `value`.
    n_nodes : int
        The nodes of all the trees that were searched.

    Examples
    --------
    >>> from sparsepc import optimal_component
    >>> best = optimal_component([[2, 1, 0], [1, 2, 0], [0, 0, 2.5]], 2)
    >>> round(best.value, 6), round(best.bound, 6), best.optimal
    (3.0, 3.0, True)
    """

    components: Array
    support: Indices
    value: float
    bound: float
    optimal: bool
    n_nodes: int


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
        The budget of work. A node with f free variables costs about f^2 + 40,000, or
        more if its covariances must be computed from rows. Half goes to the proof
        and, if that fails, the rest to lowering the bound. The default lasts some tens
        of seconds, but the answer does not depend on the machine's speed.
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
    (2.57, True)
    """
    check_settings(locals())
    data = checked_covariance(S)
    budget = Budget(check_count(n_nonzero, "n_nonzero", len(data.S)))
    if data.variances.min() < 0:
        raise ValueError("The diagonal of S has a negative variance.")
    prover = Prover(square_root(data), 1, data=data, work=max_work, verbose=verbose)
    prover.solve([budget])
    return prover.optima[0]


def is_easily_missed(X: Operator, counts: Any, n_starts: int = N_STARTS) -> bool:
    """A few variables barely move the classical components, which pick the starts.

    A caller who asks for fewer starts than usual has chosen haste.
    """
    few = counts is not None and np.max(counts) <= FEW
    return few and n_starts >= N_STARTS and is_shortlisted(X)


def with_a_short_proof(
    X: Operator, k: int, n_nonzero: Any, n_starts: int = N_STARTS, **settings: Any
) -> Components:
    """Search all columns, and let a brief branch and bound improve on the answer."""
    solver = _Improver(X, k, max(n_starts, starts_for_all(X)), **settings)
    return solver.solve(check_budgets(n_nonzero, None, [solver.p] * k))


class _Improver(Solver):
    def component(self, X: Operator, budget: Budget, basis: Array) -> Run:
        run = super().component(X, budget, basis)
        s = budget.n_nonzero or self.p
        proof = Proof(X, X, s, run.v, run.values[-1] ** 2, SHORT_WORK)
        proof.improve()
        return run if proof.v is run.v else self.loop(X, proof.v, budget)


@dataclass(kw_only=True)
class Prover(Solver):
    """The sparse power method on a root of `data`, proving each component in turn."""

    data: Covariance
    work: float
    verbose: bool
    optima: list[Optimum] = field(default_factory=list)

    def component(self, X: Operator, budget: Budget, basis: Array) -> Run:
        run, s = super().component(X, budget, basis), budget.n_nonzero or self.p
        proof = Proof(X, self._readable(X), s, run.v, run.values[-1] ** 2, self.work)
        bar = {"total": self.work, "unit_scale": True, "disable": not self.verbose}
        with step_counter(f"proof {len(basis) + 1}", **bar) as report:
            bound = proof.run(report)
        if proof.v is not run.v:
            run = self.loop(X, proof.v, budget)
        # The root of a matrix is shifted, and can leave out a little of it.
        lost = np.abs(self.data.variances + self.X.shift - self.X.variances).sum()
        value, bound = (float(x - self.X.shift) for x in (proof.value, bound + lost))
        optimal = bound <= value * (1 + COARSE)
        if proof.value and not optimal:  # having no variance left has its own warning
            rounded = proof.closed <= proof.padded(proof.value)
            warn(
                f"Component {len(basis) + 1} is not proved best: its variance is "
                f"{value:.7g}, and none can exceed {bound:.7g}. "
                f"{ONE_SCALE if rounded else 'Raise max_work, or lower n_nonzero.'}",
                ConvergenceWarning,
            )
        found = fix_signs(run.v[None]), np.flatnonzero(run.v)
        self.optima.append(Optimum(*found, value, bound, optimal, proof.n_nodes))
        return run

    def _readable(self, X: Operator) -> Covariance:
        """Hold X'X in full only if it was given, or is no larger than X."""
        if X is self.X and not X.shift and isinstance(self.data, MatrixCovariance):
            return self.data
        wide = X.stored.size < self.p**2
        return X if wide else MatrixCovariance(X.among(slice(None)).covariance())
