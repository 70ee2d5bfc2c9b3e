"""The default lists beside their rivals, on planted blocks and on fresh real tables."""

import warnings

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import SparsePCA
from sklearn.exceptions import ConvergenceWarning as TheirWarning

from ... import JointSparsePCA, SparsePowerPCA, power_method
from ...core.linalg import Array, Mask
from ...core.operator import Operator
from ...core.rotation import varimax
from ...core.shares import predicted_share
from ...datasets import blocks
from ...sample.pooling import RowSample
from ...solvers.joint.solve import TOL
from ...solvers.power.run import Stopping
from ...tuning.lists import lists_of
from ..runner import Rows, Study
from .fresh_tables import SOURCES, fresh_table
from .rivals import refit
from .several import dictionary

CUSTOMARY_CUT = 0.4
# Rows, columns, the blocks' lengths, and the correlation within a block.
DESIGNS: dict[str, tuple[int, int, list[int], float]] = {
    "small": (300, 40, [6, 3], 0.5),
    "wide": (60, 2000, [30, 10], 0.5),
    "tall": (1000, 200, [20, 5], 0.1),
    "unequal": (200, 300, [20, 8, 3], 0.4),
    "faint": (100, 500, [10], 0.3),
    "fainter": (100, 500, [10], 0.2),
    "noise": (100, 500, [], 0),
}


def _standardised(X: Array, like: Array) -> Array:
    return np.asarray((X - like.mean(axis=0)) / like.std(axis=0))


def varimax_and_cut(Z: Array, k: int) -> Array:
    """Rotate the classical loadings of standardised columns, and drop the small."""
    classical = power_method(Z / np.sqrt(len(Z)), k)
    loadings = varimax(classical.components * classical.singular_values[:, None])
    return loadings * (np.abs(loadings) >= CUSTOMARY_CUT)


def planted(rng: np.random.Generator, design: str) -> Rows:
    n, p, sizes, correlation = DESIGNS[design]
    X = blocks(rng, n, p, sizes, np.sqrt(correlation / (1 - correlation)))
    Z = _standardised(X, X)
    k = max(len(sizes), 1)
    fits = {
        "cut": JointSparsePCA(k).fit(Z).components_,
        "varimax": varimax_and_cut(Z, k),
        "cross-validation": SparsePowerPCA(k).fit(Z).components_,
    }
    for method, V in fits.items():
        is_true = np.flatnonzero(V.any(axis=0)) < sum(sizes)
        yield {
            "method": method,
            "size": len(is_true),
            "recall": is_true.sum() / max(sum(sizes), 1),
            "false": (~is_true).sum() / max(len(is_true), 1),
            "_sum": np.abs(V).sum(),
        }


def _rivals(Z: Array, k: int, rng: np.random.Generator) -> dict[str, Array]:
    ours = JointSparsePCA(k).fit(Z).components_
    lengths = np.count_nonzero(ours, axis=1)
    with warnings.catch_warnings(action="ignore", category=TheirWarning):
        usual = SparsePCA(k, method="cd", tol=1e-6, random_state=0).fit(Z)
    draws = (np.sort(rng.choice(Z.shape[1], s, replace=False)) for s in lengths)
    return {
        "cut": ours,
        "cut, unshortened": lists_of(RowSample(Z), k, False, Stopping(TOL)).run.V,
        "varimax": varimax_and_cut(Z, k),
        "scikit-learn": usual.components_,
        "scikit-learn, matched": dictionary(Z, k, lengths.mean()),
        "summary": JointSparsePCA(k, keep=0.95).fit(Z).components_,
        "random": np.array([refit(Z, support) for support in draws]),
    }


def _matched(V: Array, W: Array) -> Mask:
    """Return where W is not zero, with its rows in the order that best suits V's."""
    shared = (V != 0).astype(float) @ (W != 0).T
    return np.asarray(W[linear_sum_assignment(-shared)[1]] != 0)


def agreement(V: Array, W: Array) -> float:
    """Return Cohen's kappa between two sets of lists: 1 if equal, and 0 by chance."""
    first, second = V != 0, _matched(V, W)
    by_chance = first.mean() * second.mean() + (~first).mean() * (~second).mean()
    return float(((first == second).mean() - by_chance) / ((1 - by_chance) or 1))


def on_key(V: Array, key: tuple[int, ...]) -> float:
    """Return the share of the variables that are on their group's list and no other."""
    truth = np.repeat(np.eye(len(key)), key, axis=1)
    return float((_matched(truth, V) == truth).all(axis=0).mean())


def real(rng: np.random.Generator, table: str) -> Rows:
    """Fit two disjoint halves, and judge each fit on the other's rows."""
    X, k = fresh_table(table)
    first, second = np.array_split(rng.permutation(X), 2)
    varies = (np.ptp(first, axis=0) > 0) & (np.ptp(second, axis=0) > 0)
    halves = first[:, varies], second[:, varies]
    fits = [_rivals(_standardised(half, half), k, rng) for half in halves]
    for own in (0, 1):
        train = _standardised(halves[own], halves[own])
        test = _standardised(halves[1 - own], halves[own])
        data = Operator(train), Operator(test)
        classical = predicted_share(*data, power_method(train, k).components)
        for method, V in fits[own].items():
            key = SOURCES[table].key
            yield {
                "method": method,
                "n": len(X),
                "p": X.shape[1],
                "k": k,
                "length": np.count_nonzero(V) / k,
                "agreement": agreement(V, fits[1 - own][method]),
                "predicted": predicted_share(*data, V),
                "classical": classical,
                "key": on_key(V, key) if key else np.nan,
            }


PLANTED = Study(
    "lists-planted",
    planted,
    {"design": list(DESIGNS)},
    50,
    probe={"design": ["small", "faint"]},
)
REAL = Study(
    "lists-real",
    real,
    {"table": list(SOURCES)},
    10,
    probe={"table": ["Mental tests", "Colleges"]},
)
