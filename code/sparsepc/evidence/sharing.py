"""How strongly each task shows each component, and what only one of them shows.

A component's strength in a task is the mean correlation among its variables there,
each pair signed and weighted by the product of its weights. That is an intraclass
correlation, so the usual F distribution gives its limits. A variable's strength is its
correlation with the rest of its list, which is the case of two.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import f as variance_ratio

from ..core.linalg import Array, Indices, Mask
from ..sample.centring import members_of
from ..sample.layers import layers_of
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


class Piece(NamedTuple):
    """One layer of one task, as normal scores of unit variance with zeros for gaps."""

    task: int
    scores: Array
    observed: Mask
    free: float  # the share of its rows that centring leaves as degrees of freedom


@dataclass(frozen=True, eq=False)
class Strengths:
    """A strength in each piece, from this many degrees of freedom."""

    values: Array
    degrees: Array
    size: float  # the number of equally weighted variables that it is worth

    def limit(self, chance: float) -> Array:
        """Return the strengths that the true ones pass with this chance."""
        # As if with one more, unrelated row: the ranks of a few can agree perfectly.
        r = self.values.clip(-1, 1) * self.degrees / (self.degrees + 1)
        seen = (1 + (self.size - 1) * r).clip(0) / (1 - r)
        d = (self.degrees - 1).clip(1)
        true = seen / variance_ratio.ppf(chance, d, d * (self.size - 1))
        return np.asarray((true - 1) / (true + self.size - 1))

    @property
    def low(self) -> Array:
        return self.limit(1 - LEVEL / len(self.values))

    @property
    def high(self) -> Array:
        return self.limit(LEVEL / len(self.values))

    def sole_task(self, tasks: Indices) -> int | None:
        """Return a task that shows it, if the rest do not, singly or together."""
        low = self.low
        leader = tasks[low.argmax()]
        rest = tasks != leader
        degrees = self.degrees[rest].sum(keepdims=True)
        mean = self.values[rest] @ self.degrees[rest] / degrees.clip(1)
        together = replace(self, values=mean, degrees=degrees).limit(1 - TOGETHER)
        rival = np.r_[low[rest], together].max()
        return int(leader) if low.max() > 0 and rival <= TRACE * low.max() else None


def sharing(sample: RowSample, loadings: pd.DataFrame) -> Sharing:
    V = np.array([_with_partner(v, sample) for v in loadings.to_numpy().T])
    listed = np.flatnonzero(V.any(axis=0))
    pieces = list(_pieces(sample, listed))
    tasks = np.array([piece.task for piece in pieces])
    labels = pd.Index(sample.task_labels, name="task")
    by_task = {}
    weak_in = {}
    only_in = {}
    for name, v in zip(loadings, V[:, listed], strict=True):
        whole = _of_component(pieces, v)
        by_task[name], weak_in[name] = _by_task(whole, tasks)
        of_all = whole.sole_task(tasks)
        variables = loadings.index[listed[v != 0]]
        for variable, own in zip(variables, _of_variables(pieces, v), strict=True):
            task = own.sole_task(tasks) if of_all is None else of_all
            if task is not None and loadings.at[variable, name]:
                only_in[name, variable] = labels[task]
    places = pd.MultiIndex.from_tuples(list(only_in), names=["component", "variable"])
    return Sharing(
        by_task=pd.DataFrame(by_task, labels),
        weak_in=pd.DataFrame(weak_in, labels),
        only_in=pd.Series(list(only_in.values()), places, dtype=object),
    )


def _with_partner(v: Array, sample: RowSample) -> Array:
    """A variable that is alone is judged with the column most correlated with it."""
    if np.count_nonzero(v) != 1:
        return v
    links = sample.covariance.covariance_times(v[None])[0] * (v == 0)
    links = links / np.sqrt(sample.covariance.variances).clip(1e-300)
    partner = np.where(v == 0, np.abs(links), -1).argmax()
    return v + np.copysign(np.arange(len(v)) == partner, links[partner])


def _pieces(sample: RowSample, listed: Indices) -> Iterator[Piece]:
    """Yield each task's interchangeable rows, which allow for order and groups."""
    for task, rows in enumerate(members_of(sample.tasks)):
        table = sample.table[np.ix_(rows, listed)]
        groups = None if sample.groups is None else sample.groups[rows]
        for layer in layers_of(table, np.zeros(len(rows), np.intp), groups):
            Z = normal_scores(layer.table, layer.strata)
            scores = np.nan_to_num(Z)
            observed = ~np.isnan(Z) & scores.any(axis=0)  # a constant shows nothing
            free = 1 - len(np.unique(layer.strata)) / len(Z)
            yield Piece(task, scores * np.sqrt(observed.sum(axis=0)), observed, free)


def _of_component(pieces: list[Piece], v: Array) -> Strengths:
    """Average each pair's products over the rows that have both."""
    size = np.abs(v).sum() ** 2 / max(v @ v, 1e-300)
    values = np.zeros(len(pieces))
    degrees = np.zeros(len(pieces))
    for i, (_, Y, observed, free) in enumerate(pieces):
        squares = observed.sum(axis=0) @ v**2
        links = np.sum((Y @ v) ** 2) - squares
        pairs = np.sum((observed @ np.abs(v)) ** 2) - squares
        if pairs > 1e-9 * squares:
            values[i] = links / pairs
            degrees[i] = free * pairs / ((size - 1) * (v @ v))
    return Strengths(values, degrees, max(size, 1.01))


def _of_variables(pieces: list[Piece], v: Array) -> Iterator[Strengths]:
    w = v[v != 0]
    values = np.zeros((len(pieces), len(w)))
    degrees = np.zeros(values.shape)
    for i, piece in enumerate(pieces):
        observed = piece.observed[:, v != 0]
        both = observed & (observed.sum(axis=1, keepdims=True) > 1)
        own = piece.scores[:, v != 0] * w * both
        rest = (own.sum(axis=1, keepdims=True) - own) * both
        lengths = np.linalg.norm(own, axis=0) * np.linalg.norm(rest, axis=0)
        values[i] = (own * rest).sum(axis=0) / lengths.clip(1e-300)
        degrees[i] = piece.free * both.sum(axis=0)
    for j in range(len(w)):
        yield Strengths(values[:, j], degrees[:, j], size=2)


def _by_task(strengths: Strengths, tasks: Indices) -> tuple[Array, Mask]:
    """Return each task's strength in its surest piece, and whether it is weak."""
    low = strengths.low
    measured = strengths.degrees > 0
    columns = {"value": strengths.values, "low": low, "high": strengths.high}
    table = pd.DataFrame(columns, tasks)[measured].sort_values("low")
    by_task = table.groupby(level=0).agg({"value": "last", "low": "max", "high": "min"})
    by_task = by_task.reindex(np.unique(tasks))
    # One piece must be surely weak, and none surely strong.
    weak = (by_task[["low", "high"]] < WEAK * low.max()).all(axis=1) & (low.max() > 0)
    return by_task.value.clip(-1, 1).to_numpy(), weak.to_numpy()
