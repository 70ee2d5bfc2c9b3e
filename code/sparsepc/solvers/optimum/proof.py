"""From a good sparse vector to the best one, or to a bound on how much better it is."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import issparse

from ...core.covariance import Covariance
from ...core.linalg import EPS, Array, eigenvalues
from ...core.operator import Operator
from ...core.parallel import Report
from ..power.run import TOL
from ..sparse.search import climb
from .branching import Node, tree

MAX_WORK = 4e9  # the unit is the reading of one covariance
# Rough exchange rates into that unit.
NODE_COST = 40_000
PRODUCTS_PER_READ = 100
LARGEST_DECOMPOSED = 4000


@dataclass(frozen=True)
class Contest:
    """The problem of the best s variables of X."""

    X: Operator
    data: Covariance  # X'X, in whichever form is quicker to read
    s: int

    def padded(self, level: float) -> float:
        """Add more than round-off can hide: in a tree, and in centring or deflating."""
        X = self.X
        n = X.shape[0]
        level *= 1 + TOL + 4 * self.s * (self.s + n) * EPS
        if issparse(X.stored):  # its products are centred only after they are formed
            level += n**0.5 * X.round_off**2 / (256 * EPS)
        return float((level**0.5 + X.round_off) ** 2)

    def cost(self, node: Node) -> int:
        """Return the work of a node, whose covariances may have to come from rows."""
        rows = self.X.stored.size / self.X.shape[1] if self.data is self.X else 0
        per_read = 1 + (rows + len(node.L)) / PRODUCTS_PER_READ
        return int(len(node.free) ** 2 * per_read) + NODE_COST

    @cached_property
    def dense_value(self) -> float:
        """No sparse component beats the classical one."""
        tall = self.X if self.X.shape[0] >= self.X.shape[1] else self.X.T
        if tall.shape[1] > LARGEST_DECOMPOSED:
            return np.inf
        return float(eigenvalues(tall.among(slice(None)).matrix())[-1])


@dataclass(frozen=True)
class Proof:
    """The best v so far, its value, and the least level that is `closed` to all."""

    v: Array
    value: float
    work_left: float
    closed: float = np.inf
    n_nodes: int = 0

    def is_open(self, contest: Contest) -> bool:
        return bool(self.value and self.closed > contest.padded(self.value))


def prove(contest: Contest, proof: Proof, report: Report) -> Proof:
    """Close the level just above the best value, or else the lowest one in reach."""
    trace = float(np.sort(contest.X.variances)[-contest.s :].sum())
    proof = replace(proof, closed=trace)
    too_hard = -np.inf
    while proof.is_open(contest):
        level = contest.padded(proof.value)
        if level <= too_hard:
            level = (too_hard + proof.closed) / 2
        nodes_before = proof.n_nodes
        settled = False
        if contest.s < len(proof.v):  # else the classical component is the answer
            proof, settled = _settle(contest, proof, level, report)
        if not settled:
            too_hard = level
            proof = replace(proof, closed=min(proof.closed, contest.dense_value))
            if proof.n_nodes == nodes_before:
                break
    return proof


def improve(contest: Contest, proof: Proof) -> Proof:
    """Seek a better v until it is proved best or a tree is too large."""
    settled = True
    while settled and proof.is_open(contest):
        level = contest.padded(proof.value)
        proof, settled = _settle(contest, proof, level, lambda *_: None)
    return proof


def _settle(
    contest: Contest, proof: Proof, level: float, report: Report
) -> tuple[Proof, bool]:
    """Rule this level out or beat it, and say whether half the work left sufficed."""
    reserve = proof.work_left / 2
    for node in tree(contest.data, contest.s, level):
        cost = contest.cost(node)
        work_left = proof.work_left - cost
        if work_left < reserve:
            return proof, False
        proof = replace(proof, work_left=work_left, n_nodes=proof.n_nodes + 1)
        report(cost, proof.closed / proof.value - 1)
        if node.slack.min() <= 0:
            rest = node.free[node.slack.argsort(kind="stable")[: node.places]]
            peak = climb(contest.X, np.sort([*node.chosen, *rest]))
            return replace(proof, v=peak.loading(len(proof.v)), value=peak.value), True
    return replace(proof, closed=level), True
