"""A design in which the support is hard to find, and can be found exactly."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ... import FantopePCA, MetaSparsePCA, fantope_admm
from ...core.covariance import MatrixCovariance, strongest_links
from ...core.linalg import Array, Indices, eigenpairs
from ...core.ties import largest
from ...datasets import factor_loadings, factor_rows, factor_tasks
from ..metrics import recovers
from ..runner import Row, Rows, Study
from .generators import task_labels, textbook_penalty

K, UNION = 2, range(8)
POOLED_CONSTANT, NOVEL_CONSTANT = 2.0, 1.75
FLOORS = (0, 0.06, 0.1, 0.3)  # the least that the penalty may shrink to
NOVEL_BLOCKS = {2: (3, 3), 3: (3, 2), 4: (2, 2)}


def above_widest_gap(scores: Array) -> Indices:
    """Keep the scores above the widest gap between neighbours, with no count given."""
    gaps = -np.diff(np.sort(scores)[::-1])
    return largest(scores, int(gaps.argmax()) + 1)


def contest(X: Array, m: int, n: int) -> Row:
    """Score the method, and baselines of which all but the last are told the size."""
    S, s = X.T @ X / len(X), len(UNION)
    fit = fantope_admm(S, K, POOLED_CONSTANT * textbook_penalty(len(S), len(X)))
    auto = MetaSparsePCA(K, assume_centered=True, match_units=False).fit(
        X, tasks=task_labels(m, n)
    )
    links = strongest_links(MatrixCovariance(S))
    supports = {
        "fantope": fit.support,
        "auto": auto.support_,
        "variances": largest(S.diagonal(), s),
        "pca": largest((eigenpairs(S, K)[1] ** 2).sum(axis=1), s),
        "covariances": largest(links, s),
        "gap": above_widest_gap(links),
    }
    scores = {name: recovers(support, UNION) for name, support in supports.items()}
    converged = int(fit.converged and auto.converged_)
    unstored = {"_objective": fit.objective, "_penalty": auto.penalty_}
    return {"m": m, **scores, "converged": converged, **unstored}


def collapse(
    rng: np.random.Generator,
    shape: list[int],
    background: float,
    correlation: float = 0.7,
) -> Rows:
    p, n = shape
    counts = sorted(
        {max(1, round(T * np.log(p + 1) / n)) for T in (5, 10, 15, 20, 30, 45, 60)}
    )
    loadings = factor_loadings(p, (4, 4), correlation, background)
    X = factor_tasks(rng, loadings, counts[-1], n)
    for m in counts:
        T = round(m * n / np.log(p + 1), 2)
        yield {"shape": f"{p}x{n}", "p": p, "n": n, "T": T, **contest(X[: m * n], m, n)}


def leak(
    rng: np.random.Generator, weight: float, p: int, n: int, correlation: float = 0.7
) -> Rows:
    """Every task adds a little of variable 0 to variable 8, `weight` on average."""
    counts = (12, 25, 50, 100, 250, 500, 1000, 2500, 5000)
    strengths = np.repeat(rng.uniform(0.2, 1.8, (counts[-1], 3)), n, axis=0)
    X = factor_rows(
        rng, factor_loadings(p, (4, 4), correlation), counts[-1] * n, strengths
    )
    X[:, 8] += np.repeat(rng.uniform(0, 2 * weight, counts[-1]), n) * X[:, 0]
    for m in counts:
        S = X[: m * n].T @ X[: m * n] / (m * n)
        rho = POOLED_CONSTANT * textbook_penalty(p, m * n)
        for floor in FLOORS:
            fit = fantope_admm(S, K, max(rho, floor))
            yield {
                "m": m,
                "floor": floor,
                "fantope": recovers(fit.support, UNION),
                "converged": int(fit.converged),
                "_objective": fit.objective,
            }


def restrict(
    rng: np.random.Generator, zeros: int, p: int, correlation: float = 0.7
) -> Rows:
    """Fit a new task alone, within the true union, and within an estimated one."""
    auxiliary = factor_tasks(rng, factor_loadings(p, (4, 4), correlation), 48, 5)
    meta = MetaSparsePCA(K, assume_centered=True, match_units=False).fit(
        auxiliary, tasks=task_labels(48, 5)
    )
    loadings = factor_loadings(p, NOVEL_BLOCKS[zeros], correlation=0.8, background=0)
    truth, X = np.flatnonzero(loadings.any(axis=0)), factor_rows(rng, loadings, 150)
    for n in (20, 30, 45, 70, 100, 150):
        for name, among in {
            "alone": range(p),
            "true union": UNION,
            "estimated union": meta.support_.tolist(),
        }.items():
            rho = NOVEL_CONSTANT * textbook_penalty(len(among), n)
            fit = FantopePCA(K, rho, assume_centered=True, variables=among).fit(X[:n])
            exact = recovers(fit.support_, truth)
            yield {
                "n": n,
                "method": name,
                "exact": exact,
                "converged": int(fit.converged_),
                "_penalty": rho,
                "_share": fit.explained_variance_ratio_.sum(),
            }


def rows_saved(table: pd.DataFrame, rates: Iterable[float]) -> list[float]:
    """Divide the rows needed alone by those within the union, where both suffice."""
    curves = table.pivot_table("exact", "n", ["zeros", "method"]).cummax()

    def needed(zeros: int, method: str, rate: float) -> float:
        return float(
            np.interp(rate, curves[zeros, method], curves.index, np.nan, np.nan)
        )

    factors = [
        needed(zeros, "alone", rate) / needed(zeros, "estimated union", rate)
        for zeros in table.zeros.unique()
        for rate in rates
    ]
    return [factor for factor in factors if np.isfinite(factor)]


def with_gaps(
    rng: np.random.Generator, n: int, p: int, correlation: float = 0.7
) -> Rows:
    X = factor_rows(rng, factor_loadings(p, (4, 4), correlation), n)
    luck = rng.random(X.shape)
    for share in (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6):
        # Entries go missing evenly, or mostly from the first block of the support.
        uneven = np.where(np.arange(p) < 4, 1.4 * share, 0.5 * share)
        for pattern, rates in {"even": share, "uneven": uneven}.items():
            holed = np.where(luck < rates, np.nan, X)
            filled = np.where(luck < rates, np.nanmean(holed, axis=0), X)
            for name, data in {
                "observed pairs": holed,
                "mean filled in": filled,
            }.items():
                fit = FantopePCA(K, missing="pairwise").fit(data)
                exact = recovers(fit.support_, UNION)
                yield {
                    "share": share,
                    "pattern": pattern,
                    "method": name,
                    "exact": exact,
                    "_penalty": fit.penalty_,
                }


SHAPES = [[50, 3], [50, 5], [50, 9], [100, 5], [200, 5], [400, 5], [50, 40], [50, 120]]
COLLAPSE = Study("collapse", collapse, {"shape": SHAPES, "background": [1.7]})
BASELINES = Study("baselines", collapse, {"shape": [[200, 5]], "background": [1.7, 0]})
LEAK = Study("leak", leak, {"weight": [0, 0.05], "p": [50], "n": [5]})
RESTRICT = Study("restrict", restrict, {"zeros": [2, 3, 4], "p": [50, 200]})
MISSING = Study("missing", with_gaps, {"n": [300], "p": [50]})
