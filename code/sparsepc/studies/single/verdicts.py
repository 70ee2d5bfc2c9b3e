"""How often `examine` is fooled and how often it finds, beside two simpler checks."""

import numpy as np
from numpy.random import Generator

from ... import Examination, examine, parallel_analysis, sparse_power_method
from ...core.linalg import Array, eigenvalues
from ...core.parallel import Workers
from ...datasets import blocks
from ...evidence.confirmation import LEVEL
from ...evidence.permutation import table_p_value
from ...sample.layers import layers_of
from ..runner import Row, Rows, Study
from .verdict_designs import (
    CORRELATION,
    DESIGNS,
    PLANTED,
    STATIONARY,
    P,
    correlated_rows,
    draw,
    planted_covariance,
)

STABLE = 0.9  # the strict end of the range that is customary in stability selection
SIGNALS = {
    "None": (2, 0.0),
    "2 at 0.5": (2, 0.5),
    "5 at 0.3": (5, 0.3),
    "10 at 0.2": (10, 0.2),
    "100 at 0.04": (100, 0.04),
}


def _standardised(X: Array) -> Array:
    return np.nan_to_num((X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0))


def horn(X: Array, rng: Generator, n_draws: int = 39) -> int:
    """Textbook parallel analysis: each eigenvalue against its namesake in shuffles."""
    Z = _standardised(X)
    tables = [Z, *(rng.permuted(Z, axis=0) for _ in range(n_draws))]
    wide = len(Z) < Z.shape[1]
    own, *chance = (eigenvalues(A @ A.T if wide else A.T @ A)[::-1] for A in tables)
    return int(np.cumprod(own > np.sort(chance, axis=0)[-(n_draws + 1) // 20]).sum())


def largest_pair(X: Array, rng: Generator, n_draws: int = 199) -> float:
    """Return the p-value of the largest correlation, among those of shuffles."""
    Z = _standardised(X)
    tables = [Z, *(rng.permuted(Z, axis=0) for _ in range(n_draws))]
    largest = np.array([np.abs(np.triu(A.T @ A, 1)).max() for A in tables])
    return float(np.mean(largest >= largest[0]))


def plainly_stable(X: Array, size: int, rng: Generator) -> Array:
    """Mark the variables that a fit of this size uses on nearly every half."""
    Z = _standardised(X)
    used = []
    for _ in range(50):
        half = _standardised(rng.permutation(Z)[::2])
        used.append(sparse_power_method(half, n_nonzero=size).components[0] != 0)
    return np.asarray(np.mean(used, axis=0) >= STABLE)


def _coverage(found: Examination, S: Array) -> Row:
    """Count the intervals that hold the variable's true correlation with its score."""
    W = found.sparse.components_ / found.sparse.scale_
    truth = W @ S / np.sqrt((W @ S * W).sum(axis=1, keepdims=True))
    members = found.members[found.members.weight.abs() < 1]
    components = found.stability.columns.get_indexer(members.component)
    target = truth[components, members.variable.to_numpy(int)]
    covered = (members.low <= target) & (target <= members.high)
    related = members.variable < PLANTED * (S[0, 1] > 0)
    return {
        "related": related.sum(),
        "related_covered": (related & covered).sum(),
        "unrelated": (~related).sum(),
        "unrelated_covered": (~related & covered).sum(),
    }


def verdict(rng: Generator, design: str, planted: bool) -> Rows:
    X, groups = draw(rng, design, planted)
    seed = int(rng.integers(2**31))
    found = examine(X, groups=groups, random_state=seed, max_work=1e8)
    confirmed = found.members.variable[found.members.confirmed].unique()
    related = PLANTED * planted
    stable = np.flatnonzero(plainly_stable(X, PLANTED, rng))
    row = {
        "rejected": int(found.p_value <= LEVEL),
        "found": int(found.verdict == "found"),
        "false": int((confirmed >= related).any()),
        "recall": (confirmed < related).sum() / PLANTED,
        "ordered": int(found.dependence == "order"),
        "innovations": int(found.fitted_to == "innovations"),
        "horn": int(horn(X, rng) > 0),
        "stable": int(len(stable) > 0),
        "stable_false": int((stable >= related).any()),
        "_variance": found.first_variance,
    }
    if design in STATIONARY and found.fitted_to == "values":
        row |= _coverage(found, planted_covariance(P, PLANTED, CORRELATION * planted))
    yield row


def power(rng: Generator, signal: str, n: int = 100, p: int = 100) -> Rows:
    X = correlated_rows(rng, n, p, *SIGNALS[signal])
    layers = layers_of(X, np.zeros(n, np.intp), None)
    p_value = table_p_value(layers, rng, Workers())
    yield {
        "rejected": int(p_value <= LEVEL),
        "ordered": int(layers[0].ordered),
        "horn": int(horn(X, rng) > 0),
        "pair": int(largest_pair(X, rng) <= LEVEL),
        "_top": np.linalg.norm(X, 2),
    }


def sorted_classes(rng: Generator, classes: int, n: int = 120, p: int = 20) -> Rows:
    """The columns are related only through their classes, which come one by one."""
    means = 1.5 * rng.standard_normal((classes, p))
    X = means[np.arange(n) * classes // n] + rng.standard_normal((n, p))
    found = examine(X, random_state=int(rng.integers(2**31)), max_work=1e8)
    yield {
        "found": int(found.verdict == "found"),
        "ordered": int(found.dependence == "order"),
        "_variance": found.first_variance,
    }


def wide_count(rng: Generator, n: int, p: int) -> Rows:
    X = blocks(rng, n, p, [8, 8, 8])
    count = parallel_analysis(X, random_state=int(rng.integers(2**31)))
    yield {"first": count, "namesake": horn(X, rng), "_top": np.linalg.norm(X, 2)}


VERDICTS = Study(
    "verdicts",
    verdict,
    {"design": list(DESIGNS), "planted": [False, True]},
    probe={"design": ["Gaussian", "Groups of 2 to 7", "Walks with gaps"]},
)
POWER = Study("test-power", power, {"signal": list(SIGNALS)}, 500)
SORTED = Study("sorted-classes", sorted_classes, {"classes": [2, 4, 12]}, 50)
WIDE_COUNT = Study("wide-count", wide_count, {"n": [500], "p": [1000]})
