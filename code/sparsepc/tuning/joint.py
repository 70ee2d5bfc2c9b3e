"""A joint fit, whose counts are given, come from a cut, or make a summary."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ..core.covariance import square_root
from ..core.linalg import Array, Indices
from ..core.messages import StructureWarning, warn
from ..core.shares import both_shares, predicted_share
from ..sample.pooling import AnySample, RowSample
from ..sample.together import with_copies_grouped
from ..solvers.joint.climb import BlockRun
from ..solvers.joint.solve import JointSettings, finished, joint_solver
from ..solvers.optimum.solve import is_easily_missed, with_a_short_proof
from ..solvers.power.run import Stopping
from .counts import LEVELLING, REWARDING, CountSearch
from .curve import TuningCurve
from .folds import Folds, Path
from .lists import lists_of


@dataclass(frozen=True)
class JointFit:
    """Unit loadings as rows, their counts, and the last climb.

    `omitted` says how many more variables passed each cut. A summary has two curves.
    """

    V: Array
    n_nonzero: Any
    run: BlockRun
    omitted: Indices
    projected_curve: TuningCurve | None = None
    predicted_curve: TuningCurve | None = None


@dataclass(frozen=True)
class JointFitter:
    """The three ways to fit one sample with these settings."""

    sample: AnySample
    settings: JointSettings
    n_starts: int
    stopping: Stopping

    def with_counts(self, n_nonzero: Any) -> JointFit:
        """Race the starts at these counts, and climb on from the winner."""
        k = self.settings.k
        X = square_root(self.sample.covariance)
        solver = joint_solver(X, self.settings)
        counts = np.broadcast_to(n_nonzero, k).tolist()
        starts = list(islice(solver.starts(counts), self.n_starts))
        if len(solver.dense) == k and is_easily_missed(X, counts):
            starts.insert(0, with_a_short_proof(X, counts, Stopping()).components)
        run = solver.climb(solver.race(starts, counts), counts, self.stopping)
        V, _ = finished(X, run.V, counts)
        return JointFit(V, n_nonzero, run, omitted=np.zeros(k, np.intp))

    def with_a_cut(self) -> JointFit:
        """Give each component the variables that pass its cut."""
        sample = self.sample
        if isinstance(sample, RowSample):
            sample = with_copies_grouped(sample)
        settings = self.settings
        lists = lists_of(sample, settings.k, settings.nonnegative, self.stopping)
        counts = np.count_nonzero(lists.V, axis=1).tolist()
        if lists.omitted.any():
            _warn_shortened(lists.omitted)
        if settings.objective == "projected":
            return replace(self.with_counts(counts), omitted=lists.omitted)
        return JointFit(lists.V, counts, lists.run, lists.omitted)

    def summary(
        self, keep: float, folds: Folds, grid: Sequence[int] | None
    ) -> JointFit:
        """Take the least count that keeps its share in the folds and in all rows."""
        data = self.sample.covariance
        p = len(data.variances)
        score: Callable[[Path], Array] = partial(_on_itself, self.sample)
        if isinstance(self.sample, RowSample):
            score = folds.judge(self.sample, both_shares).scores
        path = partial(_path, settings=self.settings)
        if grid is not None:
            grid = [1, *grid, p]
        search = CountSearch(score, path, p, "best", grid)
        sizes = search.keeping(keep)

        dense = next(path(self.sample, [p]))
        enough = keep * predicted_share(data, data, dense)
        for size in sizes:
            fit = self.with_counts(size)
            if predicted_share(data, data, fit.V) >= enough:
                break
        return replace(
            fit,
            projected_curve=search.curve(REWARDING),
            predicted_curve=search.curve(LEVELLING),
        )


def _path(
    train: AnySample, sizes: Sequence[int], settings: JointSettings
) -> Iterator[Array]:
    return joint_solver(square_root(train.covariance), settings).path(sizes)


def _on_itself(sample: Any, path: Path) -> Array:
    """With no rows to hold out, score the fits on their own covariance."""
    data = sample.covariance
    return np.array([[both_shares(data, data, V) for V in path(sample)]])


def _warn_shortened(omitted: Indices) -> None:
    more = [f"{n:,} with PC{j}" for j, n in enumerate(omitted, 1) if n]
    warn(
        "Long lists show only their strongest variables. More go with the "
        f"scores: {', '.join(more)}. correlations_ has them all.",
        StructureWarning,
        code="shortened",
        omitted=omitted.tolist(),
    )
