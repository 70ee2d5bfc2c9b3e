"""Cross-validation: the folds, their scores, and the curve that they trace."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .parallel import run_jobs
from .sample.centring import Mask
from .sample.pooling import AnySample, RowSample
from .sample.together import with_copies_grouped
from .shares import projected_share
from .solvers.covariance import Covariance, square_root
from .solvers.linalg import Array
from .solvers.rough_path import LARGE, rough_path
from .solvers.settings import check_settings
from .solvers.sparse_power import sparse_power_path

Path = Callable[..., Iterable[Any]]
Measure = Callable[[Covariance, Covariance, Any], Any]
Validator = Callable[..., Array]


@dataclass(frozen=True)
class TuningCurve:
    """The share of held-out variance that each sparsity captures.

    Attributes
    ----------
    parameter : str
        What was tuned: "non-zero loadings" or "penalty".
    values : ndarray
        The values tried, sparsest first.
    scores : ndarray
        The held-out shares, one row a fold and one column a value.
    mean : ndarray
        Each value's mean score.
    standard_error : ndarray
        Its standard error over the folds.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc import TuningCurve
    >>> scores = np.array([[0.1, 0.52, 0.50], [0.2, 0.57, 0.60]])
    >>> curve = TuningCurve("non-zero loadings", np.array([1, 5, 20]), scores)
    >>> curve.choose("best"), curve.choose("paired_se")
    (2, 1)
    """

    parameter: str
    values: np.ndarray
    scores: Array

    @property
    def mean(self) -> Array:
        return self.scores.mean(axis=0)

    @property
    def standard_error(self) -> Array:
        return standard_error(self.scores)

    def merged(self, other: "TuningCurve") -> "TuningCurve":
        """Return both curves' points, by ascending value.

        Parameters
        ----------
        other : TuningCurve
            A curve of other counts, from the same folds.

        Returns
        -------
        curve : TuningCurve
            The two together.
        """
        values = np.concatenate([self.values, other.values])
        scores, order = np.hstack([self.scores, other.scores]), values.argsort()
        return TuningCurve(self.parameter, values[order], scores[:, order])

    def choose(self, rule: str) -> int:
        """Return the index of the sparsest value that the rule ranks with the best.

        Parameters
        ----------
        rule : str
            "best" allows no shortfall in the mean score. "one_se" allows the best
            value's standard error. "paired_se" allows the standard error of the
            shortfall itself, taken fold by fold.

        Returns
        -------
        index : int
            A position in `values`.
        """
        check_settings({"rule": rule})
        if rule == "paired_se":
            return paired_choice(self.scores)
        allowance = self.standard_error[self.mean.argmax()] * (rule == "one_se")
        return int(np.argmax(self.mean.max() - self.mean <= allowance + 1e-12))


def paired_choice(scores: Array) -> int:
    """Return the first column whose shortfall from the best is within its own error."""
    shortfall = scores[:, [scores.mean(axis=0).argmax()]] - scores
    return int(np.argmax(shortfall.mean(axis=0) <= standard_error(shortfall) + 1e-12))


def standard_error(scores: Array) -> Array:
    return scores.std(axis=0) / np.sqrt(max(len(scores) - 1, 1))


def projected(fitted: Covariance, judged: Covariance, V: Array) -> float:
    return projected_share(judged, V)


def score_fold(
    test: Mask, sample: RowSample, path: Path, measure: Measure = projected
) -> list[Any]:
    """Fit a path without the `test` rows, and measure each of its fits on them."""
    train = sample.subset(~test)
    judged = train.held_out(sample.table[test], sample.tasks[test])
    return [measure(train.covariance, judged, fit) for fit in path(train)]


def validator(sample: AnySample, model: Any, measure: Measure = projected) -> Validator:
    """Draw folds by the model's settings; return what scores a path on each of them."""
    if not isinstance(sample, RowSample):
        raise ValueError(
            "Cross-validation needs rows, and a covariance has none. In place of 'cv', "
            "give n_nonzero or penalty a number."
        )
    units = with_copies_grouped(sample).units()
    rng = np.random.default_rng(model.random_state)
    folds = (rng.permutation(units.max() + 1) % model.cv)[units]
    tests = [folds == fold for fold in range(folds.max() + 1)]
    bar = {"total": len(tests), "disable": not model.verbose}

    def scores(path: Path, name: str = "folds") -> Array:
        job = partial(score_fold, sample=sample, path=path, measure=measure)
        return np.array(run_jobs(job, tests, model.n_jobs, desc=name, **bar))

    return scores


def size_path(train: RowSample, sizes: Sequence[int], k: int) -> Iterator[Array]:
    X = square_root(train.covariance)
    if X.stored.size >= LARGE:
        return iter(rough_path(X, sizes, k))
    return (fit.components for fit in sparse_power_path(X, sizes, k))
