"""Sparse components fitted together: the block loop, from the best of a few starts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.linalg import norm

from ...algorithms.power import Edit
from ...core.linalg import Array, orthonormal
from ...core.operator import Operator
from ...core.rotation import varimax
from ...core.ties import first_best, fix_signs, largest, magnitudes
from ..power.run import Run, Stopping
from ..power.solve import power_method
from ..sparse.component import Search, in_turn, next_component, search_of
from ..sparse.search import SEARCHED
from ..sparse.sparsity import Sparsity
from ..sparse.thresholds import keep_largest, keep_one_sign
from .climb import BlockRun, block_loop, sides, span, span_step, volume, volume_step

N_STARTS = 8
TOL = 1e-8
ROUGH = Stopping(1e-4, 30)  # enough to compare starts
OBJECTIVES = {"volume": (volume_step, volume), "projected": (span_step, span)}

Counts = Sequence[int]


@dataclass(frozen=True)
class JointSettings:
    """How many vectors to fit, what they maximise, and the seed of their starts."""

    k: int
    objective: str = "volume"
    nonnegative: bool = False
    seed: int | None = 0


@dataclass(frozen=True)
class JointSolver:
    """What all starts and counts share. It fits as many vectors as `dense` has."""

    X: Operator
    settings: JointSettings
    dense: Array  # k classical components, or as many as the rank of X
    rotated: Array
    search: Search

    def climb(self, V: Array, counts: Counts, stopping: Stopping) -> BlockRun:
        keep = keep_one_sign if self.settings.nonnegative else keep_largest
        thresholds = [partial(keep, s=s) for s in counts[: len(V)]]
        step, objective = OBJECTIVES[self.settings.objective]
        if step is span_step and not _is_sparse(V, thresholds):
            # Its first cuts could make two rows equal, and the other step's cannot.
            U = orthonormal(self.X @ V.T)
            V = volume_step(U.T @ self.X, V, thresholds)
        climbing = partial(step, thresholds=thresholds)
        return block_loop(self.X, V, climbing, objective, *stopping)

    def race(self, starts: Iterable[Array], counts: Counts) -> Array:
        """Return the best rough climb from those starts that have a volume."""
        solid = (V for V in starts if sides(self.X, V).min() > self.X.round_off / 2)
        runs = (self.climb(V, counts, ROUGH) for V in solid)
        return first_best(runs, lambda run: run.values[-1]).V

    def one_at_a_time(self, counts: Counts, schur: bool = True) -> Array:
        """Search for each vector after deflating the earlier scores, or loadings."""

        def find(rest: Operator, basis: Array) -> Run:
            sparsity = Sparsity(counts[len(basis)])
            return next_component(rest, basis, sparsity, self.search)

        runs = in_turn(self.X, len(self.dense), find, schur)
        return np.reshape([run.v for run in runs], self.dense.shape)

    def starts(self, counts: Counts) -> Iterator[Array]:
        """Yield starts without end, the most trusted first."""
        k, p = self.dense.shape
        if min(counts) == p:  # every rotation then ties, and this is the plainest
            yield self.dense
        # The widest of the rotated vectors gets the largest count.
        ranks = np.argsort(np.argsort(counts[:k], kind="stable"))
        widths = norm(self.rotated, 1, axis=1).round(9)
        yield self.rotated[np.argsort(widths, kind="stable")[ranks]]
        yield self.one_at_a_time(counts)
        if k <= 1:
            return
        yield self.dense
        yield self.one_at_a_time(counts, schur=False)
        while True:
            yield orthonormal(self.search.rng.standard_normal((k, k))) @ self.dense

    def path(self, sizes: Iterable[int]) -> Iterator[Array]:
        """Yield a rough answer for each common count, which also starts the next."""
        k = self.settings.k
        p = self.X.shape[1]
        if not len(self.dense):  # these rows are all alike, so any answer will do
            yield from (np.eye(k, p) for _ in sizes)
            return
        searched = self.one_at_a_time([min(SEARCHED, p)] * k)
        last = searched
        for s in sizes:
            starts = [self.rotated, last]
            if last is not searched and s < 3 * SEARCHED:
                starts.append(searched)
            last = self.race(starts, [s] * k)
            yield last


def joint_solver(X: Operator, settings: JointSettings) -> JointSolver:
    classical = power_method(X, settings.k, random_state=settings.seed)
    dense = classical.components[classical.singular_values > 0]
    search = search_of(X, Stopping(tol=1e-6), seed=settings.seed)
    return JointSolver(X, settings, dense, varimax(dense, tol=1e-2), search)


def _is_sparse(V: Array, thresholds: Sequence[Edit]) -> bool:
    pairs = zip(V, thresholds, strict=True)
    return all((threshold(v) == v).all() for v, threshold in pairs)


def finished(X: Operator, V: Array, kinds: Counts) -> tuple[Array, list[int]]:
    """Return V with a row for each kind, signed and ordered, and the order taken."""
    k = len(kinds)
    unused = np.argsort((V**2).sum(axis=0).round(9), kind="stable")
    spare = unused[: k - len(V), None] == np.arange(V.shape[1])  # beyond the rank
    V = np.vstack([V, spare])
    scores = X @ V.T
    ties = np.arange(k)
    if k > 1 and max(kinds) == 1:
        # Standardised columns tie, so the one that predicts most goes first.
        ties = np.argsort(-magnitudes(norm(scores.T @ X, axis=1)), kind="stable")
    order = ties[strongest_first(scores[:, ties], kinds)].tolist()
    return fix_signs(V[order]), order


def strongest_first(scores: Array, kinds: Counts) -> list[int]:
    """Fill each place with the score of its kind that has most adjusted variance."""
    waiting = np.array(kinds)
    order = []
    for kind in kinds:
        candidates = np.flatnonzero(waiting == kind)
        j = int(candidates[largest(norm(scores[:, candidates], axis=0), 1)[0]])
        waiting[j] = -1
        q = scores[:, j] / (norm(scores[:, j]) or 1)
        scores = scores - np.outer(q, q @ scores)
        order.append(j)
    return order
