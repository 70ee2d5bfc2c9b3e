"""The one rule by which every real data set is pooled, fitted and scored."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ... import fantope_admm
from ...core.linalg import Array, Indices
from ...sample.pooling import RowSample
from ...solvers.fantope.result import FantopeResult
from ..metrics import support_scores
from ..runner import Row, Rows, Study
from .datasets import Cohort, cohort
from .stand_ins import MADE_UP, stand_in

# Fixed before these studies were run: three components, and a penalty that 5% of the
# correlations being fitted exceed.
K, QUANTILE = 3, 0.95
# A few of these problems need several times the default number of steps.
MAX_STEPS = 500_000
BOTH = {"data": ["brains", "tumours"]}
ALL_THREE = {"data": ["brains", "tumours", "leaves"]}


@cache
def prepared(name: str) -> Cohort:
    """Centre each task once, so that subjects can be regrouped across tasks."""
    raw = stand_in(name) if name.startswith(MADE_UP) else cohort(name)
    means = {
        task: stack(raw, np.flatnonzero(raw.tasks == task)).mean(axis=0)
        for task in set(raw.tasks)
    }
    subjects = [
        rows - means[task] for rows, task in zip(raw.subjects, raw.tasks, strict=True)
    ]
    return Cohort(subjects, raw.tasks, raw.variables)


def stack(data: Cohort, members: Indices) -> Array:
    return np.vstack([data.subjects[i] for i in members])


def spread(data: Cohort, members: Indices, values: np.ndarray) -> np.ndarray:
    """Repeat one value a subject over that subject's rows."""
    return np.repeat(values, [len(data.subjects[i]) for i in members])


def labelled(data: Cohort, members: Indices) -> dict[str, Any]:
    """Return these subjects as arguments of a fit; those of many rows are groups."""
    X, tasks = stack(data, members), spread(data, members, data.tasks[members])
    groups = spread(data, members, members) if len(X) > len(members) else None
    return {"X": X, "tasks": tasks, "groups": groups}


def correlation(data: Cohort, members: Indices, scale: bool | str = True) -> Array:
    """Pool these subjects, centring afresh so that no other subject plays a part."""
    codes = np.unique(data.tasks[members], return_inverse=True)[1]
    sample = RowSample(stack(data, members), spread(data, members, codes), scale=scale)
    return sample.covariance.matrix()


def rule_penalty(S: Array, quantile: float = QUANTILE) -> float:
    return float(np.quantile(np.abs(S[np.triu_indices(len(S), 1)]), quantile))


def rule_fit(S: Array, k: int = K, quantile: float = QUANTILE) -> FantopeResult:
    return fantope_admm(S, k, rule_penalty(S, quantile), max_iter=MAX_STEPS)


def agreement(chosen: Sequence[int] | Indices, truth: Indices, p: int) -> Row:
    both, either = np.intersect1d(chosen, truth), np.union1d(chosen, truth)
    return {
        **support_scores(chosen, truth),
        "reference_size": len(truth),
        "accuracy": 1 - (len(either) - len(both)) / p,
        "jaccard": len(both) / len(either),
    }


def download() -> list[float]:
    """Load both data sets, and return each one's size and mean cube."""
    tables = [np.vstack(cohort(name).subjects) for name in BOTH["data"]]
    return [float(x) for X in tables for x in (*X.shape, (X**3).mean())]


def real_study(
    name: str,
    trial: Callable[..., Rows],
    grid: dict[str, Any],
    repetitions: int,
    **probe: Any,
) -> Study:
    made_up = [MADE_UP + data for data in grid.get("data", ["brains"])]
    probe = {"data": made_up, **probe}
    return Study(name, trial, grid, repetitions, probe=probe, prepare=download)
