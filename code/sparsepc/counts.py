"""A short count of non-zeros: a peak in held-out variance, or else a summary."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from .solvers.linalg import Array
from .tuning import (
    Path,
    TuningCurve,
    Validator,
    size_grid,
    sizes_near_best,
    standard_error,
)

KEEP = 0.95
CLEAR_RISE = 3  # in standard errors; with 2, pure noise passed one time in six


@dataclass
class CountSearch:
    """Tries counts up to p, and remembers their scores.

    `path(train, sizes)` yields a fit for each count, and `judge` scores such a path by
    fold, count and measure. The first measure rewards every useful variable, and the
    second levels off once the rest are redundant.
    """

    judge: Validator
    path: Path
    p: int
    rule: str
    grid: Any = None
    scores: dict[int, Array] = field(default_factory=dict)

    def curve(self, measure: int, sizes: Iterable[int] = ()) -> TuningCurve:
        """Return one measure's curve, after trying any of these counts that are new."""
        if not self.scores:
            sizes = size_grid(self.p) if self.grid is None else [1, *self.grid, self.p]
        if new := sorted(set(map(int, sizes)) - set(self.scores)):
            judged = self.judge(partial(self.path, sizes=new))
            self.scores |= zip(new, judged.swapaxes(0, 1), strict=True)
        tried = sorted(self.scores)
        scores = np.array([self.scores[size][:, measure] for size in tried])
        return TuningCurve("non-zero loadings", np.array(tried), scores.T)

    def best(self) -> int:
        """Return the rule's choice by the first measure, once its neighbours are in."""
        curve = self.curve(0)
        while self.grid is None and (sizes := sizes_near_best(curve, self.rule)):
            curve = self.curve(0, sizes)
        return int(curve.values[curve.choose(self.rule)])

    def peak(self) -> int | None:
        """Return that choice if it is short, follows a clear rise, and beats all p."""
        if len(self.curve(0).scores) < 2 or 2 * (size := self.best()) > self.p:
            return None
        rise, fall = ((self.scores[size] - self.scores[s])[:, 0] for s in (1, self.p))
        margins = rise.mean() - CLEAR_RISE * standard_error(rise), fall.mean()
        return size if np.min(margins) > 1e-12 else None

    def summary(self, keep: float) -> int:
        """Return the fewest that keep this share of the second measure's value at p."""
        curve = self.curve(1)
        enough = curve.mean[-1] - (1 - keep + 1e-12) * abs(curve.mean[-1])
        if (first := np.argmax(curve.mean >= enough)) and self.grid is None:
            gap = np.geomspace(curve.values[first - 1], curve.values[first], 7).round()
            curve = self.curve(1, gap)
        return int(curve.values[np.argmax(curve.mean >= enough)])
