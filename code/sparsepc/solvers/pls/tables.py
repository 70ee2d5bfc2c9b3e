"""Two tables: their best pair of weights, and what that pair leaves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.linalg import norm
from scipy.sparse import csc_array

from ...core.linalg import Array
from ...core.operator import Operator
from ..power.run import Stopping
from ..sparse.sparsity import Sparsity
from .result import PairResult
from .solve import best_pair, pair_starts


@dataclass(frozen=True)
class Tables:
    """Two tables with the same rows, which the methods take to be centred."""

    A: Array
    B: Array

    @property
    def widths(self) -> tuple[int, int]:
        return self.A.shape[1], self.B.shape[1]

    def centred(self) -> "Tables":
        return Tables(self.A - self.A.mean(axis=0), self.B - self.B.mean(axis=0))

    def normalised(self) -> list[Array]:
        return [table / (norm(table) or 1) for table in (self.A, self.B)]

    def pairs(
        self, counts: Iterable[Any], n_starts: int, stopping: Stopping
    ) -> Iterator[PairResult | None]:
        """Yield the best pair at each two counts; None if nothing links the tables."""
        n = len(self.A)
        p, q = self.widths
        A, B = self.normalised()
        # Wide tables are far smaller than A'B, which is then left as a product.
        wide = p * q > max(2 * n * (p + q), 10_000)
        C = Operator(csc_array((p, q)), (-A.T, B)) if wide else Operator(A.T @ B)
        starts = pair_starts(C, n_starts, 0) if C.variances.sum() > 1e-28 else []
        for two in counts:
            sparsities = [Sparsity(int(s)) for s in np.minimum(two, (p, q))]
            yield best_pair(C, starts, sparsities, stopping) if starts else None

    def deflated(self, u: Array, v: Array) -> "Tables":
        """Take from each table its score, until it has no covariance with the other.

        With C = A'B, that leaves C - Cvu'C / u'Cv. It removes a single shared factor
        whole, however few of its variables the pair used.
        """
        a = self.A @ u
        b = self.B @ v
        return Tables(_less_score(self.A, a, b), _less_score(self.B, b, a))

    def rotations(self, U: Array, V: Array) -> tuple[Array, Array]:
        """Return what gives, from these tables, each pair's scores after deflation."""
        U = U.copy()
        V = V.copy()
        for j in range(len(U) - 1):
            K = (self.A @ U[j:].T).T @ (self.B @ V[j:].T)
            U[j + 1 :] -= np.outer(K[1:, 0] / K[0, 0], U[j])
            V[j + 1 :] -= np.outer(K[0, 1:] / K[0, 0], V[j])
        return U, V

    def correlations(self, U: Array, V: Array) -> Array:
        """Return the correlation about zero of each pair's scores; 0 if undefined."""
        a = self.A @ U.T
        b = self.B @ V.T
        lengths = norm(a, axis=0) * norm(b, axis=0)
        return np.asarray((a * b).sum(axis=0) / np.where(lengths > 0, lengths, 1))


def side_by_side(both: Array, p: int) -> Tables:
    """Return the first p columns as one table, and the rest as the other."""
    return Tables(both[:, :p], both[:, p:])


def _less_score(table: Array, own: Array, other: Array) -> Array:
    slopes = other @ table / (own @ other or 1)
    rest = table - np.outer(own, slopes)
    is_left = norm(rest, axis=0) > 1e-10 * norm(table, axis=0)  # else round-off
    return rest * is_left
