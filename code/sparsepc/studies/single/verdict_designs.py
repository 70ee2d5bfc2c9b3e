"""Tables with nothing in them, and the same tables with a block of related columns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from ...core.linalg import Array, Indices

N, P = 120, 20
PLANTED, CORRELATION = 5, 0.5
BURN_IN = 200

Noise = Callable[[int], Array]


class Drawn(NamedTuple):
    X: Array
    groups: Indices | None = None


def planted_covariance(p: int, s: int, r: float) -> Array:
    """Return unit variances, with correlations of r among the first s columns."""
    S = np.eye(p)
    S[:s, :s] = r + (1 - r) * np.eye(s)
    return S


def correlated_rows(rng: Generator, n: int, p: int, s: int, r: float) -> Array:
    X = rng.standard_normal((n, p))
    X[:, :s] = np.sqrt(1 - r) * X[:, :s] + np.sqrt(r) * rng.standard_normal((n, 1))
    return X


def _filtered(noise: Noise, sums: list[float], memory: list[float]) -> Drawn:
    """Each row is a moving sum of shocks, plus multiples of the rows before it."""
    series = lfilter(sums, [1, *-np.array(memory)], noise(N + BURN_IN), axis=0)
    return Drawn(series[BURN_IN:])


def _visits(noise: Noise, sizes: Indices, named: bool = True) -> Drawn:
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return Drawn(
        noise(len(sizes))[groups] + noise(len(groups)), groups if named else None
    )


def _spoilt(rng: Generator, noise: Noise) -> Drawn:
    X = noise(N)
    X[rng.choice(N, 3, replace=False)] += 8 * rng.choice([-1, 1], P)
    return Drawn(X)


def _gaps(rng: Generator, X: Array) -> Drawn:
    return Drawn(np.where(rng.random(X.shape) < 0.2, np.nan, X))


TIME = np.arange(N)[:, None]
DESIGNS: dict[str, Callable[[Generator, Noise], Drawn]] = {
    "Gaussian": lambda rng, noise: Drawn(noise(N)),
    "Only 30 rows": lambda rng, noise: Drawn(noise(30)),
    "Skewed": lambda rng, noise: Drawn(np.exp(1.5 * noise(N))),
    "A fifth missing": lambda rng, noise: _gaps(rng, noise(N)),
    "Heavy-tailed rows": lambda rng, noise: Drawn(
        noise(N) / np.sqrt(rng.chisquare(3, (N, 1)))
    ),
    "Three spoilt rows": _spoilt,
    "Every row twice": lambda rng, noise: Drawn(
        rng.permutation(noise(N).repeat(2, axis=0))
    ),
    "Groups of 2 to 7": lambda rng, noise: _visits(noise, rng.integers(2, 8, 30)),
    "Groups of 4, unnamed": lambda rng, noise: _visits(noise, np.full(30, 4), False),
    "Trends": lambda rng, noise: Drawn(noise(N) + TIME / 30 * rng.standard_normal(P)),
    "Random walks": lambda rng, noise: Drawn(noise(N).cumsum(axis=0)),
    "Walks with gaps": lambda rng, noise: _gaps(rng, noise(N).cumsum(axis=0)),
    "Compound growth": lambda rng, noise: Drawn(
        np.exp(0.03 * (1 + noise(N)).cumsum(axis=0))
    ),
    "Slow memory": lambda rng, noise: _filtered(noise, [1], [0.8]),
    "Cyclic memory": lambda rng, noise: _filtered(noise, [1], [1.6, -0.9]),
    "Moving average": lambda rng, noise: _filtered(noise, [1] * 6, []),
    "Seasons": lambda rng, noise: Drawn(
        noise(N) + np.sin(2 * np.pi * (TIME / 12 + rng.random(P)))
    ),
}
# These keep the correlations of their noise, so an interval's target is known.
STATIONARY = (
    "Gaussian",
    "Only 30 rows",
    "A fifth missing",
    "Heavy-tailed rows",
    "Every row twice",
    "Groups of 2 to 7",
    "Groups of 4, unnamed",
    "Slow memory",
    "Cyclic memory",
    "Moving average",
)


def draw(rng: Generator, design: str, planted: bool) -> Drawn:
    r = CORRELATION * planted
    return DESIGNS[design](rng, lambda n: correlated_rows(rng, n, P, PLANTED, r))
