"""The search for a count of non-zeros, by its scores on held-out rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..core.covariance import square_root
from ..core.linalg import Array, Indices
from ..core.messages import StructureWarning, warn
from ..sample.pooling import AnySample, RowSample
from ..solvers.sparse.rough_path import LARGE, rough_path
from ..solvers.sparse.solve import loadings_path
from .curve import TuningCurve, standard_error
from .folds import Folds, Judge, Path

KEEP = 0.95
CLEAR_RISE = 3  # in standard errors; with 2, pure noise passed one time in six
LARGEST_REFINED = 100  # beyond this, a few variables more or less tell a reader nothing


# Of the measures that judge a count, the first rewards every useful variable. The
# second, if there is one, levels off once the rest are redundant.
REWARDING = 0
LEVELLING = 1


class SizePath(Protocol):
    def __call__(self, train: Any, sizes: Sequence[int]) -> Iterable[Array]:
        """Yield the loadings of a sample at each count."""


class Count(NamedTuple):
    """A count of non-zeros, and the held-out scores behind it."""

    size: int
    curve: TuningCurve


@dataclass
class CountSearch:
    """Tries the counts in `grid` or else those up to p, and remembers their scores."""

    score: Callable[[Path], Array]  # as `Judge.scores` does
    path: SizePath
    p: int
    rule: str
    grid: Sequence[int] | None = None
    scores: dict[int, Array] = field(default_factory=dict)

    def curve(self, measure: int, sizes: Iterable[int] = ()) -> TuningCurve:
        """Return one measure's curve, after trying any of these counts that are new."""
        if not self.scores:
            sizes = [*sizes, *(size_grid(self.p) if self.grid is None else self.grid)]
        new = sorted(set(map(int, sizes)) - set(self.scores))
        if new:
            by_fold = np.atleast_3d(self.score(partial(self.path, sizes=new)))
            self.scores.update(zip(new, by_fold.swapaxes(0, 1), strict=True))
        tried = sorted(self.scores)
        scores = np.array([self.scores[size][:, measure] for size in tried])
        return TuningCurve("non-zero loadings", np.array(tried), scores.T)

    def best(self) -> int:
        """Return the rule's choice by the first measure, once its top is filled in."""
        curve = self.curve(REWARDING)
        if self.grid is None:
            while sizes := sizes_near_best(curve):
                curve = self.curve(REWARDING, sizes)
        return int(curve.values[curve.choose(self.rule)])

    def peak(self) -> int | None:
        """Return that choice if it is short, follows a clear rise, and beats all p."""
        n_folds = len(self.curve(REWARDING).scores)
        if n_folds < 2:
            return None
        size = self.best()
        if size > self.p / 2:
            return None
        at_best = self.scores[size][:, REWARDING]
        rise = at_best - self.scores[1][:, REWARDING]
        fall = at_best - self.scores[self.p][:, REWARDING]
        rises_clearly = rise.mean() - CLEAR_RISE * standard_error(rise) > 1e-12
        beats_dense = fall.mean() > 1e-12
        return size if rises_clearly and beats_dense else None

    def keeping(self, keep: float) -> list[int]:
        """Return the counts that keep this share of the second measure's value at p.

        They must do so by a standard error, or half of the claims would be false.
        """
        curve = self.curve(LEVELLING)
        first = int(_keeps(curve, keep).argmax())
        if first and self.grid is None:
            gap = np.geomspace(curve.values[first - 1], curve.values[first], 7)
            curve = self.curve(LEVELLING, gap.round())
        return list(curve.values[_keeps(curve, keep)].tolist())


def _keeps(curve: TuningCurve, keep: float) -> Array:
    surplus = curve.scores - keep * curve.scores[:, -1:]
    kept = surplus.mean(axis=0) >= standard_error(surplus) - 1e-12
    return np.asarray(kept | (curve.values == curve.values[-1]))


def tuned_count(
    sample: AnySample, k: int, folds: Folds, rule: str, grid: Sequence[int] | None
) -> Count:
    """Choose one count for k components in turn, and warn if it lies at an edge."""
    p = len(sample.mean)
    judge = folds.judge(sample)
    rough = is_large(judge)
    path = partial(size_path, k=k, rough=rough)
    search = CountSearch(judge.scores, path, p, rule, grid)
    if rough and grid is None:  # more counts then cost little, and more rounds a lot
        search.curve(REWARDING, range(1, min(LARGEST_REFINED, p)))
    size = search.best()
    curve = search.curve(REWARDING)
    at_edge = len(curve.values) > 1 and size in curve.values[[0, -1]]
    if size > 1 and size == p:
        warn(
            f"Cross-validation kept all {size} variables, so this is classical "
            "PCA. For a short list, give n_nonzero or use JointSparsePCA.",
            StructureWarning,
            code="kept_all",
            size=size,
        )
    elif size > 1 and at_edge:
        warn(
            f"Cross-validation stopped at {size}, the edge of grid, and a count "
            "beyond it may be better. Widen grid, or leave it out.",
            StructureWarning,
            code="edge_of_grid",
            size=size,
        )
    return Count(size, curve)


def is_large(judge: Judge) -> bool:
    """Say whether a search of a fold at each count would be slow."""
    train = judge.sample.subset(~judge.tests[0])
    return bool(square_root(train.covariance).stored.size >= LARGE)


def size_path(
    train: RowSample, sizes: Sequence[int], k: int, rough: bool = False
) -> Iterable[Array]:
    X = square_root(train.covariance)
    return rough_path(X, sizes, k) if rough else loadings_path(X, sizes, k)


def size_grid(p: int) -> Indices:
    """Return counts from 1 to p, in steps that grow with the count."""
    sizes = [1]
    while sizes[-1] < p:
        s = sizes[-1]
        if s < 6:
            larger = s + 1
        elif s < 100:
            larger = round(s * (4 / 3))
        elif s < 500:
            larger = 2 * s
        else:  # searching among supports of thousands is slow, and hardly sparse
            larger = p
        sizes.append(min(larger, p))
    return np.array(sizes)


def sizes_near_best(curve: TuningCurve) -> list[int]:
    """Return up to five untried counts on each side of the best."""
    tried = curve.values
    best = curve.choose("best")
    if tried[best] == tried[-1] or tried[best] > LARGEST_REFINED:
        return []
    below = tried[max(best - 1, 0)]
    above = tried[best + 1]
    between = np.linspace([below, tried[best]], [tried[best], above], 7).round()
    return sorted(set(between.astype(int).ravel().tolist()) - set(tried))
