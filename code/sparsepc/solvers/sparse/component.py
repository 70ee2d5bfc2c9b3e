"""One sparse component after another, each from what the earlier ones leave."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
from numpy.random import Generator

from ...core.linalg import Array, nested_basis
from ...core.operator import Operator
from ...core.ties import first_best, largest
from ..power.run import Run, Stopping, dead_run, run_loop
from .search import best_start
from .sparsity import Sparsity
from .starts import N_STARTS, Starts


class HasLoading(Protocol):
    @property
    def v(self) -> Array: ...


Found = TypeVar("Found", bound=HasLoading)


@dataclass(frozen=True)
class Search:
    """Where the components of one matrix start, and when their loops stop."""

    starts: Starts
    stopping: Stopping
    rng: Generator


def search_of(
    X: Operator, stopping: Stopping, n_starts: int = N_STARTS, seed: int | None = 0
) -> Search:
    return Search(Starts(X, n_starts), stopping, np.random.default_rng(seed))


def in_turn(
    X: Operator, k: int, find: Callable[[Operator, Array], Found], schur: bool = False
) -> list[Found]:
    """Call `find` k times, with the deflated X and a basis of the earlier loadings.

    Deflation projects those loadings out. Schur's regresses on their scores instead.
    """
    found: list[Found] = []
    V = np.empty((0, X.shape[1]))
    rest = X
    for _ in range(k):
        basis = nested_basis(V)
        if found:
            rest = X.regressed(V) if schur else X.deflated(basis)
        found.append(find(rest, basis))
        V = np.vstack([V, found[-1].v])
    return found


def next_component(
    rest: Operator,
    basis: Array,
    sparsity: Sparsity,
    search: Search,
    hint: Array | None = None,
) -> Run:
    """Search `rest` for a start, with the `hint` among the rivals, and run the loop."""
    if rest.is_spent:
        return _arbitrary(basis)
    counts = sparsity.likely_counts(rest.shape[1])
    scores = search.starts.scores(rest, counts[0], search.rng)
    if hint is not None:
        hinted = rest @ hint
        if hinted.any():
            scores = np.vstack([scores, hinted])
    starts = [best_start(rest, scores, s) for s in counts]
    if sparsity.n_nonzero is None:  # a loose bound is best met from the dense start
        starts.append(scores[0] @ rest)
    runs = (run_loop(rest, v, sparsity.threshold, search.stopping) for v in starts)
    return first_best(runs, lambda run: run.d)


def _arbitrary(basis: Array) -> Run:
    """With no variance left, take the variable that the earlier loadings use least."""
    use = (basis**2).sum(axis=0)
    least_used = largest(2 - use, 1)[0]  # it ranks magnitudes, and use is at most 1
    return dead_run(np.eye(1, len(use), least_used)[0])
