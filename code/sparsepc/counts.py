"""The search for a count of non-zeros, by its scores on held-out rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from .solvers.linalg import Array, Indices
from .tuning import Path, TuningCurve, Validator, standard_error

KEEP = 0.95
CLEAR_RISE = 3  # in standard errors; with 2, pure noise passed one time in six
LARGEST_REFINED = 100  # beyond this, a few variables more or less tell a reader nothing


@dataclass
class CountSearch:
    """Tries the counts in `grid` or else those up to p, and remembers their scores.

    `path(train, sizes)` yields a fit for each count, and `judge` scores such a path by
    fold, count and measure. The first measure rewards every useful variable, and a
    second, if there is one, levels off once the rest are redundant.
    """

    judge: Validator
    path: Path
    p: int
    rule: str
    grid: Sequence[int] | None = None
    scores: dict[int, Array] = field(default_factory=dict)

    def curve(self, measure: int, sizes: Iterable[int] = ()) -> TuningCurve:
        """Return one measure's curve, after trying any of these counts that are new."""
        if not self.scores:
            sizes = size_grid(self.p) if self.grid is None else self.grid
        if new := sorted(set(map(int, sizes)) - set(self.scores)):
            judged = np.atleast_3d(self.judge(partial(self.path, sizes=new)))
            self.scores |= zip(new, judged.swapaxes(0, 1), strict=True)
        tried = sorted(self.scores)
        scores = np.array([self.scores[size][:, measure] for size in tried])
        return TuningCurve("non-zero loadings", np.array(tried), scores.T)

    def best(self) -> int:
        """Return the rule's choice by the first measure, once its top is filled in."""
        curve = self.curve(0)
        while self.grid is None and (sizes := sizes_near_best(curve)):
            curve = self.curve(0, sizes)
        return int(curve.values[curve.choose(self.rule)])

    def peak(self) -> int | None:
        """Return that choice if it is short, follows a clear rise, and beats all p."""
        if len(self.curve(0).scores) < 2 or 2 * (size := self.best()) > self.p:
            return None
        rise, fall = ((self.scores[size] - self.scores[s])[:, 0] for s in (1, self.p))
        margins = rise.mean() - CLEAR_RISE * standard_error(rise), fall.mean()
        return size if np.min(margins) > 1e-12 else None

    def keeping(self, keep: float) -> list[int]:
        """Return the counts that keep this share of the second measure's value at p.

        They must do so by a standard error, or half of the claims would be false.
        """
        curve = self.curve(1)
        first = int(_keeps(curve, keep).argmax())
        if first and self.grid is None:
            gap = np.geomspace(curve.values[first - 1], curve.values[first], 7)
            curve = self.curve(1, gap.round())
        return list(curve.values[_keeps(curve, keep)].tolist())


def _keeps(curve: TuningCurve, keep: float) -> Array:
    surplus = curve.scores - keep * curve.scores[:, -1:]
    kept = surplus.mean(axis=0) >= standard_error(surplus) - 1e-12
    return np.asarray(kept | (curve.values == curve.values[-1]))


def size_grid(p: int) -> Indices:
    """Return counts from 1 to p, in steps that grow with the count."""
    sizes = [1]
    while sizes[-1] < p:
        s = sizes[-1]
        # Searching among supports of thousands is slow, and they are hardly sparse.
        growth = 4 / 3 if s < 100 else 2 if s < 500 else p
        sizes.append(min(p, s + 1 if s < 6 else round(s * growth)))
    return np.array(sizes)


def sizes_near_best(curve: TuningCurve) -> list[int]:
    """Return up to five untried counts on each side of the best."""
    tried, best = curve.values, curve.choose("best")
    if tried[best] == tried[-1] or tried[best] > LARGEST_REFINED:
        return []
    below, above = tried[max(best - 1, 0)], tried[best + 1]
    between = np.linspace([below, tried[best]], [tried[best], above], 7).round()
    return sorted(set(between.astype(int).ravel().tolist()) - set(tried))
