"""Tasks that were measured in other units than the rest."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..core.linalg import Array
from ..core.messages import StructureWarning, listing, shown, warn
from .pooling import CovarianceSample, RowSample

Kind = TypeVar("Kind", RowSample, CovarianceSample)


@dataclass(frozen=True)
class Departure:
    """How a column's variance in one task may differ from that in the median task."""

    sign: int  # of the logarithm of their ratio
    limit: float  # the factor by which they may differ
    chance: float  # an allowance on that logarithm, to divide by the task's rows


# Chance shrinks variances more than it grows them.
DEPARTURES = (
    Departure(sign=1, limit=9, chance=4),
    Departure(sign=-1, limit=25, chance=30),
)
WHOLE_TASK = 3  # the limit if most of a task's columns differ one way
CHANCE_OF_THE_REST = 24  # the allowance to divide by the other tasks' rows


def unit_factors(variances: Array, counts: Any) -> Array:
    """Return, by task and column, how many times larger its units seem; mostly 1."""
    typical = np.quantile(variances, 0.5, axis=0, method="lower")
    excess = np.ma.log(np.ma.divide(variances, typical))  # masked where either is zero
    own = np.maximum(counts - 1, 1)
    rest = np.maximum(own.sum(axis=0) - own, 1)

    def beyond_chance(log_ratios: Array, way: Departure) -> Any:
        """Few rows, in the task or outside it, can differ widely by chance."""
        return way.sign * log_ratios - way.chance / own - CHANCE_OF_THE_REST / rest

    # First whole tasks, and then single columns by what that leaves of their excess.
    logs = np.zeros(variances.shape)
    for way in DEPARTURES:
        beyond = np.ma.median(beyond_chance(excess, way), axis=1)
        whole = np.ma.filled(beyond > np.log(WHOLE_TASK), False)
        logs[whole] = np.ma.median(excess, axis=1)[whole, None]
    left = excess - logs
    for way in DEPARTURES:
        odd = np.ma.filled(beyond_chance(left, way) > np.log(way.limit), False)
        logs[odd] = excess[odd]
    return np.exp(logs / 2)


def in_one_unit(sample: Kind, factors: Array, tasks: Any, match: bool) -> Kind:
    """Name the tasks in other units, which would drown the rest; rescale if `match`."""
    places = np.argwhere(factors != 1)
    if not len(places):
        return sample
    task, column = places[0]
    larger = bool(factors[task, column] > 1)
    word = "more" if larger else "less"
    name = column if sample.labels is None else sample.labels[column]
    odd = [tasks[i] for i in np.unique(places[:, 0])]
    action = "were brought to the others' scale" if match else "were left as they are"
    warn(
        f"Column {shown(name)} varies far {word} in task {shown(tasks[task])} than in "
        f"most. Such columns ({len(places)} in all, in task(s) {listing(odd)}) "
        f"{action}. Look for outliers, or for other units, which scale='task' allows.",
        StructureWarning,
        code="other_units",
        column=name,
        task=tasks[task],
        larger=larger,
        count=len(places),
        tasks=odd,
        matched=match,
    )
    return replace(sample, task_units=factors) if match else sample
