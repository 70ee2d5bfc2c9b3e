"""One pass over random halves gives each variable's stability, p-value and interval."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import t as student

from ..estimators.joint import JointSparsePCA
from ..parallel import run_jobs
from ..sample.centring import Mask
from ..sample.layers import Layer
from ..sample.pooling import RowSample
from ..sample.together import kept_rows
from ..solvers.covariance import Covariance
from ..solvers.linalg import Array, Indices
from .confirmation import on_unseen_rows
from .refit import refit

N_HALVES = 50


class Half(NamedTuple):
    """What one half says of the listed variables, with correlations as artanh."""

    used: Mask  # k x p
    evidence: Array  # k x p
    correlations: Array  # k x p, with the whole fit's scores
    optimism: Array  # k: how much better its own lists look in it than outside it


class Summary(NamedTuple):
    """What the halves say together, each as a k x p array."""

    stability: Array
    p_values: Array
    low: Array
    high: Array


@dataclass(eq=False)
class Halves:
    """A `model` of `sample`, whose rows are the `kept` ones among the `layers`'.

    `units` has a code for each of all those rows, and a half takes whole units.
    `fixed_sums` lists columns that cannot vouch for one another.
    """

    sample: RowSample
    model: JointSparsePCA
    layers: list[Layer]
    units: Indices
    kept: Mask
    fixed_sums: list[Indices]

    def summary(self, rng: np.random.Generator, n_jobs: Any, **bar: Any) -> Summary:
        count = int(self.units.max()) + 1
        masks = (rng.permutation(count)[self.units] % 2 == 0 for _ in range(N_HALVES))
        halves = run_jobs(self.one, masks, n_jobs, total=N_HALVES, **bar)
        stacked = Half(*map(np.array, zip(*halves, strict=True)))
        every_row = np.full(len(self.scores), True)
        whole = _fisher(self.values, self.V, self.scores, every_row)
        # A half strays from the whole about as far as the whole does from the truth.
        error = np.sqrt(_mean((stacked.correlations - whole) ** 2))
        reach = student.ppf(0.975, min(count, N_HALVES) - 1) * error
        inflation = _mean(stacked.optimism).clip(0)[:, None]
        return Summary(
            stability=stacked.used.mean(axis=0),
            p_values=1 / stacked.evidence.mean(axis=0).clip(1),
            low=np.tanh(whole - reach - inflation * (whole > 0)),
            high=np.tanh(whole + reach + inflation * (whole < 0)),
        )

    @property
    def V(self) -> Array:
        return self.model.components_

    @cached_property
    def values(self) -> Array:
        """The standardised rows, with NaN for a gap."""
        return self.sample.standardised()

    @cached_property
    def scores(self) -> Array:
        return self.sample.scores(self.V)

    def one(self, seen: Mask) -> Half:
        rows = seen[self.kept]
        part = kept_rows(self.sample, rows)
        data = part.covariance
        W = self._matched(refit(part, self.model))
        evidence = np.zeros(W.shape)
        for j, w in enumerate(W):
            # Only the variables that the whole fit lists will be reported.
            if len(variables := np.flatnonzero((w != 0) & (self.V[j] != 0))):
                bet = ~seen, variables, self._others(w, variables, data)
                returns = [on_unseen_rows(layer, *bet) for layer in self.layers]
                evidence[j, variables] = np.mean(returns, axis=0) / np.count_nonzero(W)
        scores = np.nan_to_num(self.values) @ W.T
        inside = _fisher(self.values, W, scores, rows)
        outside = _fisher(self.values, W, scores, ~rows)
        return Half(
            used=W != 0,
            evidence=evidence,
            correlations=_fisher(self.values, self.V, self.scores, rows),
            optimism=_mean(((inside - outside) * np.sign(inside)).T),
        )

    def _matched(self, W: Array) -> Array:
        """Order a half's components by the whole fit's scores that they follow."""
        links = self.sample.covariance.covariance_times(W)
        spreads = np.sqrt((links * W).sum(axis=1).clip(1e-300))
        return W[linear_sum_assignment(-np.abs(self.V @ links.T) / spreads)[1]]

    def _others(self, w: Array, variables: Indices, data: Covariance) -> Array:
        """Return for each variable the rest of its list, signed to rise with it.

        A variable that is alone there gets the column most correlated with it.
        """
        allowed = variables[:, None] != np.arange(len(w))
        for parts in self.fixed_sums:
            allowed[np.ix_(np.isin(variables, parts), parts)] = False
        others = np.outer(np.sign(w[variables]), w) * allowed
        for i in np.flatnonzero(~others.any(axis=1)):
            links = data.covariance_times(np.eye(1, len(w), variables[i]))[0]
            links = links * allowed[i] / np.sqrt(data.variances).clip(1e-300)
            partner = np.abs(links).argmax()
            others[i, partner] = np.sign(links[partner])
        return np.asarray(others)


def correlations(X: Array, scores: Array) -> Array:
    """Return each column's correlation with the scores, in the rows that have both."""
    both = ~np.isnan(X + scores[:, None])
    counts = both.sum(axis=0).clip(1)
    x = np.where(both, X, 0)
    t = np.where(both, scores[:, None], 0)
    x = both * (x - x.sum(axis=0) / counts)
    t = both * (t - t.sum(axis=0) / counts)
    lengths = np.linalg.norm(x, axis=0) * np.linalg.norm(t, axis=0)
    return ((x * t).sum(axis=0) / np.where(lengths > 0, lengths, np.nan)).clip(-1, 1)


def _fisher(X: Array, V: Array, scores: Array, rows: Mask) -> Array:
    """Return artanh of the listed variables' correlations, and NaN for the rest."""
    found = np.full(V.shape, np.nan)
    for j, listed in enumerate(V != 0):
        found[j, listed] = correlations(X[np.ix_(rows, listed)], scores[rows, j])
    return np.arctanh(found * (1 - 1e-15))


def _mean(values: Array) -> Array:
    """Average down the first axis, past any NaN; it is zero if all are."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(0)
