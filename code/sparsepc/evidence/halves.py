"""One pass over random halves gives each variable's stability, p-value and interval."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.stats import t as student

from ..core.linalg import Array, Indices, Mask
from ..core.parallel import Workers
from ..core.shares import observed_correlations
from ..estimators.joint import JointSparsePCA
from ..sample.layers import Layer
from ..sample.pooling import RowSample
from ..sample.together import kept_rows
from .confirmation import on_unseen_rows
from .refit import refit
from .resampling import matched, refit_on_halves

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


@dataclass(frozen=True, eq=False)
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

    def summary(self, rng: np.random.Generator, workers: Workers) -> Summary:
        count = int(self.units.max()) + 1
        seen = [rng.permutation(count)[self.units] % 2 == 0 for _ in range(N_HALVES)]
        rows = (half[self.kept] for half in seen)
        fit = partial(_refitted, model=self.model)
        fits = refit_on_halves(self.sample, fit, rows, N_HALVES, workers)
        pairs = zip(seen, fits, strict=True)
        halves = workers.map(self._judged, pairs, N_HALVES, "bets")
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

    def _judged(self, half: tuple[Mask, Array]) -> Half:
        """Take the rows that a half has seen and its loadings, and bet on the rest."""
        seen, W = half
        W = self._matched(W)
        rows = seen[self.kept]
        evidence = np.zeros(W.shape)
        for j, w in enumerate(W):
            # Only the variables that the whole fit lists will be reported.
            variables = np.flatnonzero((w != 0) & (self.V[j] != 0))
            if not len(variables):
                continue
            others = self._others(w, variables, rows)
            returns = [
                on_unseen_rows(layer, ~seen, variables, others) for layer in self.layers
            ]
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
        return matched(W, self.V @ links.T / spreads)

    def _others(self, w: Array, variables: Indices, rows: Mask) -> Array:
        """Return for each variable the rest of its list, signed to rise with it.

        A variable that is alone there gets the column most correlated with it.
        """
        allowed = variables[:, None] != np.arange(len(w))
        for parts in self.fixed_sums:
            allowed[np.ix_(np.isin(variables, parts), parts)] = False
        others = np.outer(np.sign(w[variables]), w) * allowed
        alone = np.flatnonzero(~others.any(axis=1))
        if not len(alone):
            return np.asarray(others)
        data = kept_rows(self.sample, rows).covariance
        for i in alone:
            links = data.covariance_times(np.eye(1, len(w), variables[i]))[0]
            links = links * allowed[i] / np.sqrt(data.variances).clip(1e-300)
            partner = np.abs(links).argmax()
            others[i, partner] = np.sign(links[partner])
        return np.asarray(others)


def _refitted(part: RowSample, _: int, model: JointSparsePCA) -> Array:
    return refit(part, model)


def _fisher(X: Array, V: Array, scores: Array, rows: Mask) -> Array:
    """Return artanh of the listed variables' correlations, and NaN for the rest."""
    found = np.full(V.shape, np.nan)
    for j, listed in enumerate(V != 0):
        columns = X[np.ix_(rows, listed)]
        found[j, listed] = observed_correlations(columns, scores[rows, j])
    return np.arctanh(found * (1 - 1e-15))


def _mean(values: Array) -> Array:
    """Average down the first axis, past any NaN; it is zero if all are."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(0)
