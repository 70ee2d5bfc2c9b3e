"""Borrowing, as the tasks go from identical to unrelated."""

from functools import partial

import numpy as np

from ... import FantopePCA, MetaSparsePCA
from ...core.linalg import Array, eigenvalues
from ...datasets import factor_loadings, factor_rows
from ..runner import Rows, Study
from .generators import task_labels
from .harder import UNION, K

TASKS, ROWS = 20, 30
NOVEL_ROWS = (10, 20, 40, 80, 160, 320)


def moved_loadings(
    rng: np.random.Generator, moved: int, p: int, correlation: float
) -> Array:
    """Let some of the running example's eight variables change places with others."""
    loadings = factor_loadings(p, correlation=correlation)
    old = rng.choice(len(UNION), moved, replace=False)
    new = rng.choice(np.arange(len(UNION), p), moved, replace=False)
    loadings[:, np.r_[old, new]] = loadings[:, np.r_[new, old]]
    return loadings


def strategies(
    rng: np.random.Generator, moved: int, p: int = 50, correlation: float = 0.7
) -> Rows:
    draw = partial(moved_loadings, rng, moved, p, correlation)
    known = [factor_rows(rng, draw(), ROWS) for _ in range(TASKS)]
    meta = MetaSparsePCA(K).fit(np.vstack(known), tasks=task_labels(TASKS, ROWS))
    pool = np.mean([np.cov(rows.T) for rows in known], axis=0)
    loadings = draw()
    truth = loadings.T @ loadings
    np.fill_diagonal(truth, 1)
    outside = np.setdiff1d(np.flatnonzero(loadings[:K].any(axis=0)), UNION)
    novel, b = factor_rows(rng, loadings, NOVEL_ROWS[-1]), ((pool - truth) ** 2).sum()
    for n in NOVEL_ROWS:
        X, e = novel[:n], (p**2 + (truth**2).sum()) / (n - 1)
        borrowed = meta.borrow(X)
        S, w = np.cov(X.T), borrowed.weight_
        fits = {"alone": FantopePCA(K).fit(X), "adapted": meta.adapt(X)}
        row = {"n": n, "weight": w, "best_weight": b / (e + b)}
        row |= {"error": ((w * S + (1 - w) * pool - truth) ** 2).sum()}
        row |= {"least_error": e * b / (e + b), "better_end": min(e, b)}
        for name, fit in (fits | {"reused": meta, "borrowed": borrowed}).items():
            V, found = fit.components_, np.isin(outside, fit.support_)
            row[name] = (V @ truth * V).sum() / eigenvalues(truth)[-K:].sum()
            row[f"{name}_found"] = found.mean() if moved else np.nan
            row[f"{name}_size"] = len(fit.support_)
        yield row


BORROWING = Study("borrowing", strategies, {"moved": [0, 1, 2, 4, 8]})
