"""From a good sparse vector to the best one, or to a bound on how much better it is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import issparse

from .branching import tree
from .covariance import Covariance
from .linalg import EPS, Array, eigenvalues
from .loop import TOL
from .operator import Operator
from .search import climb

MAX_WORK = 4e9  # the unit is the reading of one covariance
NODE_COST, PRODUCTS_PER_READ = 40_000, 100  # rough exchange rates into that unit
LARGEST_DECOMPOSED = 4000

Report = Callable[[int, float], None]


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
        while self.value and self.closed > (target := self.padded(self.value)):
            level = target if target > too_hard else (too_hard + self.closed) / 2
            before = self.n_nodes
            if self.s == len(self.v) or not self._settle(level, report):
                too_hard, self.closed = level, min(self.closed, self._dense_value)
                if self.n_nodes == before:
                    break
        return self.padded(self.closed)

    def improve(self) -> None:
        """Seek a better v until it is proved best or a tree is too large; no bound."""
        self.closed = np.inf
        while self.value and self.closed > (target := self.padded(self.value)):
            if not self._settle(target, lambda *_: None):
                break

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
            level += X.shape[0] ** 0.5 * X.round_off**2 / (256 * EPS)
        return float((level**0.5 + X.round_off) ** 2)

    @cached_property
    def _dense_value(self) -> float:
        """No sparse component beats the classical one."""
        tall = self.X if self.X.shape[0] >= self.X.shape[1] else self.X.T
        if tall.shape[1] > LARGEST_DECOMPOSED:
            return np.inf
        return float(eigenvalues(tall.among(slice(None)).covariance())[-1])
