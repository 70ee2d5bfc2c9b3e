"""Cross-validation: the one way to split rows into folds, and to score fits on them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..core.covariance import Covariance
from ..core.linalg import Array, Mask
from ..core.parallel import Workers
from ..core.shares import projected_share
from ..sample.pooling import AnySample, RowSample
from ..sample.together import with_copies_grouped

# A path turns training rows into loadings, at each of its settings in turn.
Path = Callable[[RowSample], Iterable[Array]]
# A measure takes the training covariance, the held-out one, and some loadings.
Measure = Callable[[Covariance, Covariance, Array], float | list[float]]


def projected(fitted: Covariance, judged: Covariance, V: Array) -> float:
    return projected_share(judged, V)


@dataclass(frozen=True)
class Judge:
    """A sample, the rows that each fold holds out, and what is measured on them."""

    sample: RowSample
    tests: list[Mask]
    measure: Measure
    workers: Workers

    def scores(self, path: Path, name: str = "folds") -> Array:
        """Return the scores by fold, by fit and, if there are several, by measure."""
        job = partial(score_fold, sample=self.sample, path=path, measure=self.measure)
        return np.array(self.workers.map(job, self.tests, len(self.tests), name))


@dataclass(frozen=True)
class Folds:
    """How many folds to draw, from what seed, and who scores them."""

    count: int
    seed: int | None
    workers: Workers = field(default_factory=Workers)

    def judge(self, sample: AnySample, measure: Measure = projected) -> Judge:
        """Deal the sample's independent units into folds."""
        if not isinstance(sample, RowSample):
            raise ValueError(
                "Cross-validation needs rows, and a covariance has none. In place of "
                "'cv', give n_nonzero or penalty a number."
            )
        units = with_copies_grouped(sample).units()
        rng = np.random.default_rng(self.seed)
        fold_of_unit = rng.permutation(units.max() + 1) % self.count
        tests = [fold_of_unit[units] == fold for fold in np.unique(fold_of_unit)]
        return Judge(sample, tests, measure, self.workers)


def score_fold(
    test: Mask, sample: RowSample, path: Path, measure: Measure = projected
) -> list[float | list[float]]:
    """Fit a path without the `test` rows, and measure each of its fits on them."""
    train = sample.subset(~test)
    judged = train.held_out(sample.table[test], sample.tasks[test])
    return [measure(train.covariance, judged, V) for V in path(train)]
