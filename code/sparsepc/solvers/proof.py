"""From a good sparse vector to the best one, or to a bound on how much better it is."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import issparse

from .branching import tree
from .budgets import Budget
from .covariance import Covariance, MatrixCovariance
from .linalg import EPS, Array, Indices, eigenvalues, fix_signs
from .loop import COARSE, TOL, Run
from .messages import ONE_SCALE, ConvergenceWarning, warn
from .operator import Operator
from .search import climb
from .sparse_power import Solver

MAX_WORK = 4e9  # the unit is the reading of one covariance
NODE_COST, PRODUCTS_PER_READ = 40_000, 100  # rough exchange rates into that unit
LARGEST_DECOMPOSED = 4000

Report = Callable[[int, float], None]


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


@dataclass
class Proof:
    """One component's trees, which improve v and lower the level that is `closed`."""

    X: Operator
    data: Covariance  # X'X, in whichever form is quicker to read
    s: int
    v: Array
    value: float
    work_left: float
    n_nodes: int = 0

    def run(self, report: Report) -> float:
        """Return a bound: a proof if possible, or else the lowest level in reach."""
        trace = float(np.sort(self.X.variances)[-self.s :].sum())
        self.closed, too_hard = trace, -np.inf
        while self.closed > (target := self.padded(self.value)):
            level = target if target > too_hard else (too_hard + self.closed) / 2
            before = self.n_nodes
            if self.s == len(self.v) or not self._settle(level, report):
                too_hard, self.closed = level, min(self.closed, self._dense_value)
                if self.n_nodes == before:
                    break
        return self.padded(self.closed)

    def _settle(self, level: float, report: Report) -> bool:
        """Rule this level out, or beat it. Give up after half the work that is left."""
        reserve, X = self.work_left / 2, self.X
        rows = X.stored.size / len(self.v) if self.data is X else 0
        for node in tree(self.data, self.s, level):
            reads = len(node.free) ** 2 * (1 + (rows + len(node.L)) / PRODUCTS_PER_READ)
            if self.work_left - (cost := int(reads) + NODE_COST) < reserve:
                return False
            self.work_left, self.n_nodes = self.work_left - cost, self.n_nodes + 1
            report(cost, self.closed / self.value - 1)
            if node.slack.min() <= 0:
                rest = node.free[node.slack.argsort(kind="stable")[: node.places]]
                self.value, support, weights = climb(X, np.sort([*node.chosen, *rest]))
                self.v = np.bincount(support, weights, len(self.v))
                return True
        self.closed = level
        return True

    def padded(self, level: float) -> float:
        """Add more than round-off can hide: in a tree, and in centring or deflating."""
        X, s = self.X, self.s
        level *= 1 + TOL + 4 * s * (s + X.shape[0]) * EPS
        if issparse(X.stored):  # its products are centred only after they are formed
            level += X.round_off**2 / (256 * EPS)
        return float((level**0.5 + X.round_off) ** 2)

    @cached_property
    def _dense_value(self) -> float:
        """No sparse component beats the classical one."""
        tall = self.X if self.X.shape[0] >= self.X.shape[1] else self.X.T
        if tall.shape[1] > LARGEST_DECOMPOSED:
            return np.inf
        return float(eigenvalues(tall.among(slice(None)).covariance())[-1])


@dataclass(kw_only=True)
class Prover(Solver):
    """The sparse power method, proving each component before it is deflated."""

    covariance: Covariance
    max_work: float
    progress: Callable[[], AbstractContextManager[Report]]
    optima: list[Optimum] = field(default_factory=list)

    def component(self, X: Operator, budget: Budget, basis: Array) -> Run:
        run, s = super().component(X, budget, basis), budget.n_nonzero or self.p
        proof = Proof(
            X, self._readable(X), s, run.v, run.values[-1] ** 2, self.max_work
        )
        with self.progress() as report:
            bound = proof.run(report) if proof.value else 0.0
        if proof.v is not run.v:
            run = self.loop(X, proof.v, budget)
        optimal = bool(bound <= proof.value * (1 + COARSE))
        value, bound = (float(x - self.X.shift) for x in (proof.value, bound))
        if not optimal:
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
        if (
            X is self.X
            and not X.shift
            and isinstance(self.covariance, MatrixCovariance)
        ):
            return self.covariance
        wide = X.stored.size < self.p**2
        return X if wide else MatrixCovariance(X.among(slice(None)).covariance())
