"""Rules for choosing the sparsity, and the search for a good start, compared."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.linalg import norm

from ... import (
    SparsePowerPCA,
    parallel_analysis,
    power_method,
    sparse_power_method,
    stability_selection,
)
from ...core.linalg import Array
from ...core.settings import RULES
from ...datasets import decaying, planted, spiked
from ...solvers.sparse.search import best_on
from ...solvers.sparse.starts import N_STARTS, SHORTLISTED
from ..metrics import vector_scores
from ..runner import Rows, Study
from .duel import sparse_pca
from .verdicts import horn

STABLE_SIZE, STABLE_SHARE = 10, 0.6


def tune(
    rng: np.random.Generator, truth: str, n: int, p: int = 100, strength: float = 3
) -> Rows:
    v = (
        decaying(rng, p)
        if truth == "decaying"
        else planted(rng, p, p if truth == "dense" else 5)
    )
    X = spiked(rng, n, v, strength)
    curve, centred = SparsePowerPCA().fit(X).tuning_curve_, X - X.mean(axis=0)
    assert curve is not None
    sizes = {rule: int(curve.values[curve.choose(rule)]) for rule in RULES}
    fits = {
        rule: sparse_power_method(centred, n_nonzero=s).components[0]
        for rule, s in {**sizes, "PCA": p}.items()
    }
    shares = stability_selection(X, STABLE_SIZE, n_subsamples=50)
    stable = np.flatnonzero(shares >= min(STABLE_SHARE, shares.max()))
    fits["stability"] = best_on(centred, stable).loading(p)
    for rule, fit in fits.items():
        # The variance of a new row along the fit, against the best possible.
        captured = (1 + strength * (fit @ v) ** 2) / (1 + strength)
        yield {"rule": rule, "captured": captured, **vector_scores(fit, v)}


def count(
    rng: np.random.Generator,
    rank: int,
    n: int,
    p: int = 100,
    strengths: Sequence[float] = (6, 4, 2),
) -> Rows:
    X = rng.standard_normal((n, p))
    for strength in strengths[:rank]:
        X += np.sqrt(strength) * np.outer(rng.standard_normal(n), planted(rng, p, 10))
    chosen = parallel_analysis(X, 5, n_permutations=19)
    yield {"chosen": chosen, "namesake": horn(X, rng, 19), "_top": norm(X, 2)}


def exhaustive_best(X: Array, s: int) -> float:
    """Return the largest ||Xv||^2 over all s-sparse unit vectors."""
    supports, S = np.array(list(combinations(range(X.shape[1]), s))), X.T @ X
    blocks = S[supports[:, :, None], supports[:, None, :]]
    return float(np.linalg.eigvalsh(blocks)[:, -1].max())


def start(rng: np.random.Generator, n: int, p: int, s: int, strength: float) -> Rows:
    X = spiked(rng, n, planted(rng, p, s), strength)
    X -= X.mean(axis=0)
    best = exhaustive_best(X, s)
    first = rng.standard_normal(p)
    starts: dict[str, list[Any]] = {
        "one random start": [first],
        "start from PCA": [power_method(X).components],
        "sixteen random starts": [first, *rng.standard_normal((15, p))],
        "PCA and eight columns": [sparse_pca(X, [s], rng)],
        "the default search": [None],
    }
    for name, vectors in starts.items():
        fits = (sparse_power_method(X, n_nonzero=s, start=v) for v in vectors)
        share = max(fit.history[0][-1] for fit in fits) ** 2 / best
        yield {"start": name, "share": share, "optimal": int(share > 1 - 1e-9)}


def shortlist(rng: np.random.Generator, n: int, p: int, s: int) -> Rows:
    """Seek s variables with correlations of a half among many standardised ones."""
    v = planted(rng, p, s)
    X = spiked(rng, n, v, strength=s)
    whole = int((p / SHORTLISTED) ** 0.5) + 1
    for name, n_starts in {"one start": 1, "default": N_STARTS, "all": whole}.items():
        fit = SparsePowerPCA(1, s, scale=True, n_starts=n_starts).fit(X)
        yield {"search": name, **vector_scores(fit.components_[0], v)}


TUNING = Study(
    "tuning", tune, {"truth": ["sparse", "decaying", "dense"], "n": [50, 200]}
)
RANK = Study("rank", count, {"rank": [0, 1, 3], "n": [50, 200]})
# Seeds 0 to 2 were seen while the length of the shortlist was being chosen.
SHORTLIST = Study(
    "shortlist", shortlist, {"n": [100], "p": [10_000], "s": [5, 10, 20]}, seed=3
)
STARTS = Study(
    "starts",
    start,
    {"n": [30], "p": [30], "s": [4], "strength": [0, 2, 5]},
    probe={"repetitions": 30},
)
