"""Tasks that were measured in other units than the rest."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..core.linalg import Array
from ..core.messages import StructureWarning, listing, shown, warn
from .pooling import CovarianceSample, RowSample

Kind = TypeVar("Kind", RowSample, CovarianceSample)

# The factor by which a column's variance in one task may exceed, or fall short of, that
# in the median task, and an allowance for chance, which shrinks variances more than it
# grows them. If most of a task's columns differ one way, the factor is smaller.
OTHER_UNITS = ((1, 9, 4), (-1, 25, 30))
WHOLE_TASK = 3


def unit_factors(variances: Array, counts: Any) -> Array:
    """Return, by task and column, how many times larger its units seem; mostly 1."""
    typical = np.quantile(variances, 0.5, axis=0, method="lower")
    excess = np.ma.log(np.ma.divide(variances, typical))  # masked where either is zero
    own = np.maximum(counts - 1, 1)
    rest = 24 / np.maximum(own.sum(axis=0) - own, 1)
    logs = np.zeros(variances.shape)
    for sign, _, chance in OTHER_UNITS:
        # Few rows, in the task or outside it, can differ widely by chance.
        beyond = np.ma.median(sign * excess - chance / own - rest, axis=1)
        whole = np.ma.filled(beyond > np.log(WHOLE_TASK), False)
        logs[whole] = np.ma.median(excess, axis=1)[whole, None]
    left = excess - logs
    for sign, limit, chance in OTHER_UNITS:
        odd = (sign * left - chance / own - rest > np.log(limit)).filled(False)
        logs[odd] = excess[odd]
    return np.exp(logs / 2)


def in_one_unit(sample: Kind, factors: Array, tasks: Any, match: bool) -> Kind:
    """Name the tasks in other units, which would drown the rest; rescale if `match`."""
    if not len(places := np.argwhere(factors != 1)):
        return sample
    task, column = places[0]
    word = "more" if factors[task, column] > 1 else "less"
    name = column if sample.labels is None else sample.labels[column]
    odd = listing([tasks[i] for i in np.unique(places[:, 0])])
    action = "were brought to the others' scale" if match else "were left as they are"
    warn(
        f"Column {shown(name)} varies far {word} in task {shown(tasks[task])} than in "
        f"most. Such columns ({len(places)} in all, in task(s) {odd}) {action}. Look "
        "for outliers, or for other units, which scale='task' allows.",
        StructureWarning,
        code="other_units",
        column=name,
        task=tasks[task],
        larger=word == "more",
        count=len(places),
        tasks=[tasks[i] for i in np.unique(places[:, 0])],
        matched=match,
    )
    return replace(sample, task_units=factors) if match else sample
