"""Rows in order of time: noticing their memory, and taking it out.

Each function takes rows that are sorted by stratum. A stratum is one series, and
the strata are numbered from zero.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..core.linalg import Array, Indices
from .ranks import less_means, normal_scores

FALSE_ALARMS = 0.01  # the share of tables of independent rows that may seem ordered
LONGEST_LAG = 24  # a day of hours, or two years of months
SLIGHT = 0.05  # this autocorrelation adds only 0.5% to the variance of a correlation
N_TRENDS = 3
MOST_CLASSES = 8


class Innovations(NamedTuple):
    """What is new in each entry, and how many lags each column was regressed on."""

    values: Array
    lags: Indices


def is_ordered(table: Array, strata: Indices) -> bool:
    """Say whether the columns remember their past, and are not just sorted by class."""
    Z = np.nan_to_num(normal_scores(table, strata))
    Z = Z[:, Z.any(axis=0)]
    if not Z.size or not has_memory(Z, strata):
        return False
    return not is_sorted_by_class(Z, strata)


def _places(strata: Indices) -> Indices:
    """Return each row's place in its own series."""
    return np.arange(len(strata)) - np.searchsorted(strata, strata)


def _typical_length(strata: Indices) -> float:
    return float(np.median(np.bincount(strata)[strata]))


def _longest_lag(strata: Indices) -> int:
    return int(np.clip(_typical_length(strata) // 5, 1, LONGEST_LAG))


def has_memory(Z: Array, strata: Indices) -> bool:
    """Test each column for a trend and for autocorrelation, and then all together.

    The tests share `FALSE_ALARMS` by Bonferroni's rule, the short lags getting most.
    """
    tail = FALSE_ALARMS / 6  # three kinds of test, with two tails each
    squares = Z**2 - less_means(Z**2, strata)  # each stratum's mean square
    if _has_trend(Z, strata, squares, tail):
        return True
    return _has_autocorrelation(Z, strata, squares, tail)


def _has_trend(Z: Array, strata: Indices, squares: Array, tail: float) -> bool:
    """Say whether any column follows one of the slowest waves."""
    for wave in _waves(strata, N_TRENDS).T:
        variances = wave**2 @ squares
        if _stands_out(wave[:, None] * Z, variances, tail / N_TRENDS):
            return True
    return False


def _has_autocorrelation(
    Z: Array, strata: Indices, squares: Array, tail: float
) -> bool:
    """Say whether, at some lag, one column or all together follow their past."""
    places = _places(strata)
    sizes = np.bincount(strata)[strata, None]
    bias = squares / np.maximum(sizes - 1, 1)  # centring makes products negative
    of_a_pair = _squared_products(Z, strata)
    for lag in range(1, _longest_lag(strata) + 1):
        share = tail / (lag * (lag + 1))  # these sum to less than the tail
        later = np.flatnonzero(places >= lag)
        products = Z[later] * Z[later - lag] + bias[later]
        variances = (squares[later] ** 2).sum(axis=0)
        if _stands_out(products, variances, share):
            return True
        pairs = products.sum(axis=1)
        total = abs(pairs.sum()) - np.abs(pairs).max(initial=0)  # no one pair decides
        limit = -ndtri(share) * np.sqrt(of_a_pair[later].sum())
        if total > max(limit, SLIGHT * Z.shape[1]):
            return True
    return False


def _waves(strata: Indices, count: int) -> Array:
    """Return as columns the slowest cosines along each series."""
    time = (_places(strata) + 0.5) / np.bincount(strata)[strata]
    return np.cos(np.pi * np.outer(time, np.arange(1, count + 1)))


def _stands_out(terms: Array, variances: Array, tail: float) -> bool:
    """Judge each column's sum by its variance, or by its squared terms if larger."""
    spreads = np.sqrt(np.maximum(variances, (terms**2).sum(axis=0)))
    limits = -ndtri(tail / len(spreads)) * spreads
    sums = terms.sum(axis=0)
    return bool((np.abs(sums) > limits + 1e-9).any())


def _squared_products(Z: Array, strata: Indices) -> Array:
    """Return, for each row, the mean squared product of two rows of its stratum."""
    means = []
    for rows in np.split(Z, np.flatnonzero(np.diff(strata)) + 1):
        m, p = rows.shape
        gram = rows @ rows.T if m < p else rows.T @ rows
        with_itself = ((rows**2).sum(axis=1) ** 2).sum()
        with_others = (gram**2).sum() - with_itself
        means.append(with_others / max(m * (m - 1), 1))
    return np.array(means).clip(0)[strata]


def innovations(table: Array, strata: Indices) -> Innovations:
    """Return what a trend and a column's own past leave of it, and the lags.

    Akaike's criterion chooses the number of lags. A row with too short a past is NaN.
    Very short series lose only their own mean, and that of each visit.
    """
    places = _places(strata)
    lags = np.zeros(table.shape[1], np.intp)
    if _typical_length(strata) < 4:  # a line and a lag would leave nothing of it
        centred = less_means(table, strata)
        return Innovations(less_means(centred, places), lags)
    level = _less_trends(table, strata)
    known = pd.DataFrame(level).groupby(strata).ffill().fillna(0).to_numpy()
    longest = _longest_lag(strata)
    earlier = np.arange(len(table))[:, None] - np.arange(1, longest + 1)
    left = np.full(table.shape, np.nan)
    for j, column in enumerate(level.T):
        past = np.column_stack([np.ones(len(table)), known[earlier, j]])
        seen = ~np.isnan(column)
        rows = seen & (places >= longest)
        lags[j] = _best_lag(past[rows], column[rows])
        rows = seen & (places >= lags[j])
        used = past[rows, : lags[j] + 1]
        slopes = np.linalg.lstsq(used, column[rows])[0]
        left[rows, j] = column[rows] - used @ slopes
    # All that a counter, or a pure wave, leaves is round-off.
    dust = 1e-10 * np.nanmax(np.abs(table), axis=0, initial=0)
    return Innovations(np.where(np.abs(left) < dust, 0, left), lags)


def with_ties_kept(new: Array, table: Array) -> Array:
    """Round the innovations of a column that is mostly one value, to their own spread.

    Otherwise the faintest fitted trend would order its ties, and so rule its ranks.
    """
    columns = pd.DataFrame(table)
    at_median = (columns == columns.median()).sum()
    is_tied = at_median > columns.count() / 2
    spreads = pd.DataFrame(new).std().to_numpy()
    steps = np.where(spreads > 0, spreads, 1)
    return np.where(is_tied.to_numpy(), np.round(new / steps) * steps, new)


def _less_trends(table: Array, strata: Indices) -> Array:
    """Take from each series a line or, if it is long enough, a cubic."""
    time = np.where(np.isnan(table), np.nan, _places(strata)[:, None])
    left = less_means(table, strata)
    powers: list[Array] = []
    for degree in range(1, min(_longest_lag(strata), N_TRENDS) + 1):
        power = less_means(time**degree, strata)
        for lower in powers:
            power = _less_slope(power, lower, strata)
        left = _less_slope(left, power, strata)
        powers.append(power)
    return left


def _less_slope(Y: Array, X: Array, strata: Indices) -> Array:
    """Regress each column of Y on the same column of X, in each stratum."""
    products = pd.DataFrame(X * Y).groupby(strata).sum().to_numpy()
    squares = pd.DataFrame(X * X).groupby(strata).sum().to_numpy()
    slopes = products / np.where(squares > 1e-6, squares, np.inf)
    return np.asarray(Y - slopes[strata] * X)


def _best_lag(past: Array, column: Array) -> int:
    """One QR factorisation gives the squared error for every number of lags."""
    if len(past) < 2 * past.shape[1]:
        return 0
    R = np.linalg.qr(np.column_stack([past, column]), mode="r")
    parts = R[:, -1] ** 2  # what each regressor explains in turn, and then the rest
    errors = np.cumsum(parts[::-1])[::-1][1:]
    lags = np.arange(len(errors))
    costs = len(past) * np.log(errors.clip(1e-300)) + 2 * lags
    return int(costs.argmin())


def is_sorted_by_class(Z: Array, strata: Indices) -> bool:
    """Say whether a few shared steps explain the columns better than time does.

    Their rivals are each column's own past, and smooth curves. Schwarz's criterion
    scores all three, and the place of a step costs as much as three parameters.
    """
    by_time = max(_gain_by_past(Z, strata), _gain_by_curves(Z, strata))
    by_steps = _gains_by_steps(Z)
    steps = int(np.argmax(by_steps)) + 1
    classes = steps + 1
    return classes <= MOST_CLASSES and max(by_steps) > by_time


def _gain_by_past(Z: Array, strata: Indices) -> float:
    """Return what is gained by regressing each column on its own past."""
    n = len(Z)
    new = innovations(Z, strata)
    errors = n * np.nanmean(new.values**2, axis=0)
    return float(_gains(errors, new.lags + 1, n).sum())


def _gain_by_curves(Z: Array, strata: Indices) -> float:
    """Return what is gained by giving each column its best number of slow waves."""
    curves = np.linalg.qr(_waves(strata, _longest_lag(strata)))[0]
    errors = 1 - np.cumsum((curves.T @ Z) ** 2, axis=0)
    counts = np.arange(1, len(errors) + 1)[:, None]
    return float(_gains(errors, counts, len(Z)).max(axis=0).sum())


def _gains_by_steps(Z: Array) -> list[float]:
    """Return what is gained by 1, 2, ... shared steps, each placed greedily."""
    n = len(Z)
    breaks = [0, n]
    gains = []
    for count in range(1, min(MOST_CLASSES + 1, n)):
        breaks = sorted([*breaks, _best_break(Z, breaks)])
        runs = np.repeat(np.arange(count + 1), np.diff(breaks))
        errors = (less_means(Z, runs) ** 2).sum(axis=0)
        cost_of_places = 3 * count * np.log(n)
        gains.append(_gains(errors, count, n).sum() - cost_of_places)
    return gains


def _gains(errors: Array, parameters: Indices | int, n: int) -> Array:
    """Return what a model gains on each unit column, if it is worth its cost there."""
    gains = -n * np.log(errors.clip(1e-12)) - parameters * np.log(n)
    return np.asarray(gains.clip(0))


def _best_break(Z: Array, breaks: list[int]) -> int:
    """Return where one more step would remove most of the sum of squares."""
    gains = np.full(len(Z), -1.0)
    for start, stop in pairwise(breaks):
        run = Z[start:stop] - Z[start:stop].mean(axis=0)
        before = np.arange(1, len(run))
        after = before[::-1]
        sums = (run.cumsum(axis=0)[:-1] ** 2).sum(axis=1)
        gains[start + 1 : stop] = sums * len(run) / (before * after)
    return int(gains.argmax())
