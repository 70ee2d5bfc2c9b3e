"""How strongly each task shows each component, and whether only one does.

A component's strength in a task is the mean correlation among its variables there,
each pair signed and weighted by the product of its weights. That is an intraclass
correlation, so the usual F distribution gives its limits.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import f as variance_ratio

from ..core.linalg import Array, Indices
from ..sample.centring import members_of
from ..sample.layers import Layer, layers_of
from ..sample.pooling import RowSample
from ..sample.ranks import normal_scores
from .confirmation import LEVEL

# Shares of the strength that the leading task is sure to have.
TRACE = 0.2  # no more than this is not the pattern, though many rows may detect it
WEAK = 0.5
TOGETHER = 0.01  # the level for the rest as one, whose rows helped to choose the list


class Sharing(NamedTuple):
    """The fields of an `Examination` that have these names."""

    by_task: pd.DataFrame | None = None
    weak_in: pd.DataFrame | None = None
    only_in: pd.Series | None = None


@dataclass(frozen=True, eq=False)
class Strengths:
    """One component's, in some tasks, from this many degrees of freedom in each."""

    values: Array
    degrees: Array
    size: float  # the number of equal weights that the component is worth

    def limit(self, chance: float) -> Array:
        """Return the strengths that the true ones pass with this chance."""
        # As if with one more, unrelated row: the ranks of a few can agree perfectly.
        r = np.nan_to_num(self.values) * self.degrees / (self.degrees + 1)
        seen = (1 + (self.size - 1) * r).clip(0) / (1 - r)
        d = (self.degrees - 1).clip(1)
        true = seen / variance_ratio.ppf(chance, d, d * (self.size - 1))
        return np.asarray((true - 1) / (true + self.size - 1))

    def pooled_without(self, task: int) -> "Strengths":
        degrees = np.delete(self.degrees, task)
        values = np.delete(np.nan_to_num(self.values), task)
        total = degrees.sum(keepdims=True)
        return Strengths(values @ degrees / total.clip(1), total, self.size)


def sharing(sample: RowSample, loadings: pd.DataFrame) -> Sharing:
    listed = np.flatnonzero(loadings.any(axis=1))
    V = loadings.to_numpy()[listed].T
    layers = [_layers(sample, rows, listed) for rows in members_of(sample.tasks)]
    tasks = pd.Index(sample.task_labels, name="task")
    by_task = pd.DataFrame(np.nan, tasks, loadings.columns)
    weak_in = pd.DataFrame(False, tasks, loadings.columns)
    only_in = {}
    for name, v in zip(loadings, V, strict=True):
        if np.count_nonzero(v) < 2:
            continue
        values, degrees = np.transpose([_strength(own, v) for own in layers])
        strengths = Strengths(values, degrees, size=np.abs(v).sum() ** 2 / (v @ v))
        low = strengths.limit(1 - LEVEL / len(tasks))
        high = strengths.limit(LEVEL / len(tasks))
        by_task[name] = values
        weak_in[name] = (high < WEAK * low.max()) & (low.max() > 0) & (degrees > 0)
        if _leader_is_alone(strengths, low):
            only_in[name] = tasks[low.argmax()]
    return Sharing(by_task, weak_in, pd.Series(only_in, dtype=object))


def _leader_is_alone(strengths: Strengths, low: Array) -> bool:
    """Say whether one task shows it, and the rest do not, singly or together."""
    leader = int(low.argmax())
    together = strengths.pooled_without(leader).limit(1 - TOGETHER)
    rivals = np.r_[np.delete(low, leader), together]
    return bool(low[leader] > 0 and rivals.max() <= TRACE * low[leader])


def _layers(sample: RowSample, rows: Indices, listed: Indices) -> list[Layer]:
    """Return one task's interchangeable pieces, which allow for order and groups."""
    table = sample.table[np.ix_(rows, listed)]
    groups = None if sample.groups is None else sample.groups[rows]
    return layers_of(table, np.zeros(len(rows), np.intp), groups)


def _strength(layers: list[Layer], v: Array) -> tuple[float, int]:
    """Return the mean over one task's layers, and its degrees of freedom."""
    total = 0.0
    degrees = 0
    for layer in layers:
        Z = np.nan_to_num(normal_scores(layer.table[:, v != 0], layer.strata))
        w = v[v != 0] * Z.any(axis=0)  # a column may be constant or empty here
        if np.count_nonzero(w) < 2:
            continue
        pairs = np.abs(w).sum() ** 2 - w @ w
        links = np.sum((Z @ w) ** 2) - w @ w
        own = len(Z) - len(np.unique(layer.strata))
        total += own * links / pairs
        degrees += own
    return (total / degrees if degrees else np.nan), degrees
