"""Columns whose mean or spread sets one task apart, which pooling would hide."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import t as student

from sparsepc.evidence.confirmation import LEVEL

# With many rows any difference is beyond chance, so it must also be this large.
LEAST_SHIFT = 0.5  # standard deviations
LEAST_RATIO = 1.5
ALIKE = 1.4  # a mean and a spread whose ratios agree this well suggest other units


class Difference(NamedTuple):
    """How a column in one task stands to that column in the median task.

    The `kind` is "units", "mean and spread" or "spread", with a ratio as its `size`;
    "mean", with a number of standard deviations; or "empty" or "constant".
    """

    task: str
    column: str
    kind: str
    size: float
    mean: float
    usual_mean: float

    @property
    def urgency(self) -> tuple[bool, float]:
        """Put what may be a mistake before what may be nature."""
        if self.kind in ("empty", "constant"):
            return True, 0
        if self.kind == "mean":
            return False, abs(self.size)
        return self.kind == "units", max(self.size, 1 / self.size) - 1


def _of_median_task(values: pd.DataFrame) -> pd.Series:
    return values.quantile(0.5, interpolation="lower")


def _beyond_chance(
    means: pd.DataFrame, deviations: pd.DataFrame, counts: pd.DataFrame
) -> pd.DataFrame:
    """Test each task's mean of so many values against the median task's."""
    usual = _of_median_task(means)
    pooled = (deviations * counts).sum() / counts.where(deviations > 0).sum()
    # A few rows can be close by luck, so no task is trusted to vary less than all do.
    variances = deviations.fillna(0).clip(lower=pooled, axis=1) ** 2 / counts
    errors = np.sqrt(variances + variances.where(means == usual).min())
    limits = student.isf(LEVEL / (4 * means.size), (counts - 1).clip(lower=1))
    return (means - usual).abs() > errors * limits


def _counts(
    X: pd.DataFrame, tasks: pd.Series, groups: pd.Series | None
) -> pd.DataFrame:
    if groups is None:
        return X.groupby(tasks).count()
    return X.notna().groupby([tasks, groups]).any().groupby(level=0).sum()


def _spreads(X: pd.DataFrame, tasks: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the mean distances from the mean, and how much one row sways each.

    Distances are not squared, so that a wild value counts for less.
    """
    by_task = X.groupby(tasks)
    centred = X - by_task.transform("mean")
    centred = centred.where(by_task.transform("max") > by_task.transform("min"), 0 * X)
    # A row also moves the mean, which matters if more rows lie on one side of it.
    lean = np.sign(centred).groupby(tasks).transform("mean")
    sways = centred.abs() - lean * centred
    return centred.abs().groupby(tasks).mean(), sways.groupby(tasks).std()


def _all(
    X: pd.DataFrame, tasks: pd.Series, groups: pd.Series | None
) -> Iterator[Difference]:
    counts = _counts(X, tasks, groups)
    means = X.groupby(tasks).mean()
    spreads, sways = _spreads(X, tasks)
    varies = spreads > 0
    deviations = X.groupby(tasks).std().where(varies)
    usual_means = _of_median_task(means)
    usual_spreads = _of_median_task(spreads.where(varies))

    shifts = (means - usual_means) / _of_median_task(deviations)
    shifted = _beyond_chance(means, deviations, counts)
    shifted &= shifts.abs() >= LEAST_SHIFT
    ratios = spreads / usual_spreads
    stretched = _beyond_chance(spreads, sways.where(varies), counts)
    stretched &= (ratios >= LEAST_RATIO) | (ratios <= 1 / LEAST_RATIO)
    factors = means / usual_means
    in_step = (factors / ratios < ALIKE) & (factors / ratios > 1 / ALIKE)
    # Other units move the largest value too, where a commoner event does not.
    tops = X.abs().groupby(tasks).max()
    moved = np.log((tops / _of_median_task(tops)).clip(1e-300))
    in_step &= moved / np.log(factors.clip(1e-300)) > 0.5

    # The first that holds is the one that is named.
    kinds = {
        "empty": (counts == 0, ratios),
        "constant": (stretched & ~varies, ratios),
        "units": (stretched & shifted & in_step, factors),
        "mean and spread": (stretched & shifted, ratios),
        "spread": (stretched, ratios),
        "mean": (shifted, shifts),
    }
    named = set()
    for kind, (holds, sizes) in kinds.items():
        for place in holds.stack().loc[lambda cells: cells].index:
            if place not in named:
                named.add(place)
                task, column = place
                size = float(sizes.at[place])
                mean = means.at[place]
                yield Difference(task, column, kind, size, mean, usual_means[column])


def differences(
    X: pd.DataFrame, tasks: pd.Series, groups: pd.Series | None
) -> list[Difference]:
    """Return them, most urgent first. Tasks that are alike seldom show any."""
    return sorted(_all(X, tasks, groups), key=lambda one: one.urgency, reverse=True)


def oddest_pair(
    X: pd.DataFrame, tasks: pd.Series, task: str
) -> tuple[str, str, float, float] | None:
    """Return the two columns whose correlation there is least like that elsewhere."""
    by_task = X.groupby(tasks)
    Z = (X - by_task.transform("mean")) / by_task.transform("std")
    own = Z[tasks == task].corr()
    others = Z[tasks != task].corr()
    gaps = (own - others).abs().stack()
    if not (gaps > 1e-9).any():
        return None
    pair = gaps.idxmax()
    return *pair, own.at[pair], others.at[pair]
