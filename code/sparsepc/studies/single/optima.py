"""The proved optimum: its error, the work of proving it, and its stability."""

from functools import cache
from unittest import mock

import numpy as np
from numpy.linalg import norm

from ... import Optimum, optimal_component, power_method
from ...core.linalg import Array
from ...datasets import planted, spiked
from ..metrics import subspace_distance, support_scores
from ..runner import Rows, Study
from . import plain_tree
from .climate import sea_temperature
from .elnino import CELLS
from .rivals import refit

# Three variables that agree, a closer pair, and a bystander.
BY_HAND = np.array(
    [
        [1.0, 0.5, 0.5, 0.0, 0.0, 0.1],
        [0.5, 1.0, 0.5, 0.0, 0.0, 0.1],
        [0.5, 0.5, 1.0, 0.3, 0.2, 0.0],
        [0.0, 0.0, 0.3, 1.0, 0.8, 0.0],
        [0.0, 0.0, 0.2, 0.8, 1.0, 0.0],
        [0.1, 0.1, 0.0, 0.0, 0.0, 1.0],
    ]
)


@cache
def best_cells() -> Optimum:
    """Return the certificate for the Pacific's twenty cells."""
    best = optimal_component(np.cov(sea_temperature().weighted.T), CELLS)
    if not best.optimal:
        raise RuntimeError("The book says that these cells are proved best.")
    return best


def faint(n: int, p: int, s: int, strength: float) -> Array:
    """Return one large loading, and s - 1 that are just too small to find reliably."""
    v = np.zeros(p)
    v[1:s] = np.sqrt((1 + strength) * np.log(p) / n) / strength
    v[0] = np.sqrt(1 - v @ v)
    return v


def error(
    rng: np.random.Generator, truth: str, n: int, p: int, s: int, strength: float = 3
) -> Rows:
    v = faint(n, p, s, strength) if truth == "faint" else planted(rng, p, s)
    X = spiked(rng, n, v, strength)
    S = np.cov(X.T)
    best, dense = optimal_component(S, s), power_method(X - X.mean(axis=0))
    used = np.union1d(best.support, np.flatnonzero(v))
    noise = (S - np.eye(p) - strength * np.outer(v, v))[np.ix_(used, used)]
    yield {
        "rate": np.sqrt(s * np.log(p) / n),
        "sine": subspace_distance(best.components, v[None]),
        "classical": subspace_distance(dense.components, v[None]),
        "ceiling": 2 * norm(noise, 2) / strength,
        "optimal": int(best.optimal),
    }


def reach(
    rng: np.random.Generator, n: int, p: int, s: int, strength: float, work: float
) -> Rows:
    v = planted(rng, p, s)
    best = optimal_component(np.cov(spiked(rng, n, v, strength).T), s, max_work=work)
    yield {
        "optimal": int(best.optimal),
        "nodes": best.n_nodes,
        "gap": best.bound / best.value - 1,
        "value": best.value,
        "recall": support_scores(best.support, np.flatnonzero(v))["recall"],
    }


def halves(rng: np.random.Generator, cells: int) -> Rows:
    """Prove the best cells for each of two random halves of the winters."""
    parts = np.split(rng.permutation(sea_temperature().weighted), 2)
    first, second = (optimal_component(np.cov(X.T), cells) for X in parts)
    drawn = rng.choice(parts[0].shape[1], cells, replace=False)
    blind = refit(parts[0] - parts[0].mean(axis=0), np.sort(drawn))
    yield {
        "shared": len(np.intersect1d(first.support, second.support)),
        "kept": (parts[1] @ first.components[0]).var(ddof=1) / second.value,
        "random": (parts[1] @ blind).var(ddof=1) / second.value,
        "optimal": int(first.optimal and second.optimal),
    }


ERROR = Study(
    "optimum-error",
    error,
    {
        "truth": ["faint", "equal"],
        "n": [200, 800, 3200],
        "p": [50, 200, 800],
        "s": [4, 8, 16],
    },
    20,
    probe={"n": [200], "p": [50, 200]},
)
REACH = Study(
    "optimum-reach",
    reach,
    {
        "n": [100],
        "p": [200],
        "s": [4, 8, 12, 16, 24, 32],
        "strength": [0, 1, 2, 4, 8, 16],
        "work": [4e8],
    },
    10,
    probe={"s": [4, 16], "work": [1e7]},
)
HALVES = Study("optimum-halves", halves, {"cells": [CELLS]})


@cache
def cases_for_best_cells() -> int:
    """Count the bounds that the printed tree evaluates to prove the strip best."""
    support = np.flatnonzero(best_cells().components[0]).tolist()
    with mock.patch.object(
        plain_tree, "credits_of", wraps=plain_tree.credits_of
    ) as bound:
        if not plain_tree.is_best(sea_temperature().weighted, support):
            raise RuntimeError("The printed tree found better cells than the solver.")
    return bound.call_count
