"""Branch and bound: does any set of s variables have an eigenvalue above a level?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.covariance import Covariance
from ...core.linalg import Array, Indices


@dataclass
class Node:
    """The supports that hold all of `chosen`, and `places` more variables of `free`.

    Given the chosen variables, the free ones have the covariance A = S + L'L. A support
    stays below the level exactly when its free part does so in A.
    """

    data: Covariance
    level: float
    chosen: list[int]
    places: int
    free: Indices
    L: Array

    def __post_init__(self) -> None:
        self.slack = self.level - self.data.variances[self.free] - (self.L**2).sum(0)

    def strips(self, rows: Indices) -> Iterator[tuple[Indices, Array]]:
        """Yield these rows of A, a few at a time, with zeros on the diagonal."""
        for run, A in self.data.strips(self.free[rows], self.free):
            A += self.L[:, rows[run]].T.dot(self.L)
            A[np.arange(len(A)), rows[run]] = 0
            yield rows[run], A

    def heaviest(self) -> Array:
        """Return the sum, and the least, of each row's `places - 1` largest weights."""
        found = np.empty((2, len(self.free)))
        first = 1 - self.places
        for rows, A in self.strips(np.arange(len(self.free))):
            A *= A
            A /= self.slack
            A.partition(first)
            found[0, rows] = A[:, first:].sum(axis=1)
            found[1, rows] = A[:, first]
        return found / self.slack

    def pivot(self, j: int) -> Array:
        """Return the row that L gains if free variable j is chosen."""
        _, A = next(self.strips(np.array([j])))
        return A[0] / self.slack[j] ** 0.5

    def child(self, j: int, row: Array, kept: Indices) -> "Node":
        chosen = [*self.chosen, self.free[j]]
        L = np.vstack([self.L, row])[:, kept]
        return Node(self.data, self.level, chosen, self.places - 1, self.free[kept], L)


def contenders(gain: Array, r: int, limit: float) -> Indices:
    """Return, best first, the entries that are in some r whose sum exceeds `limit`."""
    order = np.argsort(-gain, kind="stable")
    return order[gain[order[: r - 1]].sum() + gain[order] > limit]


def children(node: Node) -> Iterator[Node]:
    """Choose each free variable in turn, then drop it, until the bound closes."""
    r = node.places
    limit = r / (r - 1)
    gain, least = node.heaviest()
    rest = contenders(gain, r, limit)
    while len(rest) >= r and gain[rest[:r]].sum() > limit:
        j = rest[0]
        rest = rest[1:]
        row = node.pivot(j)
        w = row[rest] ** 2 / node.slack[rest]
        beside_j = gain[rest] + w - np.maximum(least[rest] - w, 0)
        kept = rest[contenders(beside_j, r - 1, limit)]
        if len(kept) >= r - 1:
            yield node.child(j, row, kept)


def tree(data: Covariance, s: int, level: float) -> Iterator[Node]:
    """Yield the nodes, depth first. The caller stops at one that has no slack left."""
    p = len(data.variances)
    path = [iter([Node(data, level, [], s, np.arange(p), np.empty((0, p)))])]
    while path:
        if node := next(path[-1], None):
            yield node
            if node.places > 1:
                path.append(children(node))
        else:
            path.pop()
