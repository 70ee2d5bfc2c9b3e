"""Sparse components fitted together: the block loop, from the best of a few starts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.linalg import norm

from .block import BlockRun, block_loop, sides, span, span_step, volume, volume_step
from .budgets import Budget
from .linalg import Array, fix_signs, largest, magnitudes, nested_basis, orthonormal
from .loop import first_best
from .operator import Operator
from .power import power_method
from .rotation import varimax
from .sparse_power import Solver
from .thresholds import hard_threshold, one_signed_threshold

N_STARTS, TOL = 8, 1e-8
ROUGH = 1e-4, 30  # a tolerance and a cap on steps that are enough to compare starts
SEARCHED = 10  # one search of this size finds what classical PCA misses
OBJECTIVES = {"volume": (volume_step, volume), "projected": (span_step, span)}

Counts = Sequence[int]


@dataclass
class JointSolver:
    """What all starts and counts share. It fits k vectors, or as many as X's rank."""

    X: Operator
    k: int
    objective: str = "volume"
    nonnegative: bool = False
    random_state: int | None = 0

    def __post_init__(self) -> None:
        classical = power_method(self.X, self.k, random_state=self.random_state)
        self.dense = classical.components[classical.singular_values > 0]
        self.rotated = varimax(self.dense, tol=1e-2)
        self.search = Solver(self.X, self.k, tol=1e-6, random_state=self.random_state)

    def climb(self, V: Array, counts: Counts, tol: float, max_iter: int) -> BlockRun:
        keep = one_signed_threshold if self.nonnegative else hard_threshold
        thresholds = [partial(keep, s=s) for s in counts[: len(V)]]
        step, objective = OBJECTIVES[self.objective]
        pairs = zip(V, thresholds, strict=True)
        if step is span_step and any((cut(v) != v).any() for v, cut in pairs):
            # Its first cuts could make two rows equal, and the other step's cannot.
            V = volume_step(orthonormal(self.X @ V.T).T @ self.X, V, thresholds)
        climbing = partial(step, thresholds=thresholds)
        return block_loop(self.X, V, climbing, objective, tol, max_iter)

    def race(self, starts: Iterable[Array], counts: Counts) -> Array:
        """Return the best rough climb from those starts that have a volume."""
        solid = (V for V in starts if sides(self.X, V).min() > self.X.round_off / 2)
        runs = (self.climb(V, counts, *ROUGH) for V in solid)
        return first_best(runs, lambda run: run.values[-1]).V

    def one_at_a_time(self, counts: Counts, schur: bool = True) -> Array:
        """Search for each vector after deflating the earlier scores, or loadings."""
        X, V = self.X, self.dense[:0]
        for s in counts[: len(self.dense)]:
            basis = nested_basis(V)
            if len(V):
                X = self.X.regressed(V) if schur else self.X.deflated(basis)
            V = np.vstack([V, self.search.component(X, Budget(s), basis).v])
        return V

    def starts(self, counts: Counts) -> Iterator[Array]:
        """Yield starts without end, the most trusted first."""
        k, p = self.dense.shape
        if min(counts) == p:  # every rotation then ties, and this is the plainest
            yield self.dense
        ranks = np.argsort(np.argsort(counts[:k], kind="stable"))
        widths = norm(self.rotated, 1, axis=1).round(9)
        yield self.rotated[np.argsort(widths, kind="stable")[ranks]]  # wide to long
        yield self.one_at_a_time(counts)
        if k > 1:
            yield from (self.dense, self.one_at_a_time(counts, schur=False))
        while k > 1:
            yield orthonormal(self.search.rng.standard_normal((k, k))) @ self.dense

    def path(self, sizes: Iterable[int]) -> Iterator[Array]:
        """Yield a rough answer for each common count, which also starts the next."""
        if not len(self.dense):  # these rows are all alike, so any answer will do
            yield from (np.eye(self.k, self.X.shape[1]) for _ in sizes)
            return
        last = searched = self.one_at_a_time([min(SEARCHED, self.X.shape[1])] * self.k)
        for s in sizes:
            others = [searched] if last is not searched and s < 3 * SEARCHED else []
            yield (last := self.race([self.rotated, last, *others], [s] * self.k))


def finished(X: Operator, V: Array, kinds: Counts) -> tuple[Array, list[int]]:
    """Return V with a row for each kind, signed and ordered, and the order taken."""
    k = len(kinds)
    unused = np.argsort((V**2).sum(axis=0).round(9), kind="stable")
    V = np.vstack([V, unused[: k - len(V), None] == np.arange(V.shape[1])])
    scores, ties = X @ V.T, np.arange(k)
    if k > 1 and max(kinds) == 1:
        # Standardised columns tie, so the one that predicts most goes first.
        ties = np.argsort(-magnitudes(norm(scores.T @ X, axis=1)), kind="stable")
    order = ties[strongest_first(scores[:, ties], kinds)].tolist()
    return fix_signs(V[order]), order


def strongest_first(scores: Array, kinds: Counts) -> list[int]:
    """Fill each place with the score of its kind that has most adjusted variance."""
    waiting, order = np.array(kinds), []
    for kind in kinds:
        candidates = np.flatnonzero(waiting == kind)
        j = int(candidates[largest(norm(scores[:, candidates], axis=0), 1)[0]])
        q, waiting[j] = scores[:, j] / (norm(scores[:, j]) or 1), -1
        scores = scores - np.outer(q, q @ scores)
        order.append(j)
    return order
