"""The paper's experiments as written (its Figures 1, 2, 3, 6 and 7)."""

from itertools import islice

import numpy as np

from ... import FantopePCA, MetaSparsePCA, fantope_admm
from ...core.linalg import Array, eigenpairs
from ...core.ties import largest
from ...solvers.fantope.problem import ROUND_OFF
from ..metrics import recovers
from ..runner import Row, Rows, Study
from ..textbook import textbook_admm
from .generators import PaperModel, task_labels, textbook_penalty
from .multitask import multitask_fit, single_fit

THRESHOLDS = {
    "exact": ROUND_OFF,
    "above_0.001": 1e-3,
    "above_0.01": 1e-2,
    "above_0.1": 0.1,
}
# noise: (k, the (n, p) of each curve)
SETTINGS = {
    "gaussian": (5, [(3, 50), (5, 50), (7, 50), (9, 50)]),
    "uniform": (6, [(3, 80), (5, 80), (7, 80), (9, 80)]),
    "exponential": (6, [(5, 40), (5, 45), (5, 50), (5, 55)]),
}


def by_threshold(diagonal: Array, s: int) -> Row:
    """Say, for each threshold, whether it leaves exactly the first s variables."""
    return {
        name: recovers(np.flatnonzero(diagonal > level), range(s))
        for name, level in THRESHOLDS.items()
    }


def pca_recovers(S: Array, k: int) -> int:
    return by_threshold((eigenpairs(S, k)[1] ** 2).sum(axis=1), k)["above_0.01"]


def pooled(rng: np.random.Generator, noise: str, curve: int) -> Rows:
    k, curves = SETTINGS[noise]
    n, p = curves[curve]
    # Several values of T can round up to one m, which is then solved once.
    counts = sorted({int(np.ceil(T * np.log(p + 1) / n)) for T in range(1, 16)})
    model, truth = PaperModel.draw(rng, p, k), np.diag(np.arange(p) < k)
    rows = np.vstack([model.task(rng, n, noise) for _ in range(counts[-1])])
    for m in counts:
        X, rho = rows[: m * n], textbook_penalty(p, m * n)
        S = X.T @ X / len(X)
        fit = fantope_admm(S, k, rho)
        auto = MetaSparsePCA(k, assume_centered=True, match_units=False).fit(
            X, tasks=task_labels(m, n)
        )
        yield {
            "n": n,
            "p": p,
            "m": m,
            "T": round(m * n / np.log(p + 1), 2),
            **by_threshold(fit.projection.diagonal(), k),
            "size": len(fit.support),
            "error": round(np.abs(fit.projection - truth).max(), 4),
            "cross": round(np.abs(S[:k, k:]).max() / rho, 1),
            "pca": pca_recovers(S, k),
            "variances": recovers(largest(S.diagonal(), k), range(k)),
            "auto": recovers(auto.support_, range(k)),
            "converged": int(fit.converged and auto.converged_),
        }


def reread(rng: np.random.Generator, case: list[str], T: float) -> Rows:
    """Repeat one point of a curve with n = 5, under another reading of the text."""
    (noise, reading), n = case, 5
    k, p = SETTINGS[noise][0], 80 if noise == "uniform" else 50
    model, m = PaperModel.draw(rng, p, k), int(np.ceil(T * np.log(p + 1) / n))
    X = np.vstack([model.task(rng, n, noise, reading) for _ in range(m)])
    fit = fantope_admm(X.T @ X / len(X), k, textbook_penalty(p, len(X)))
    yield {
        "noise": noise,
        "reading": reading,
        **by_threshold(fit.projection.diagonal(), k),
        "converged": int(fit.converged),
        "_objective": fit.objective,
    }


def novel(rng: np.random.Generator, noise: str, zeros: int) -> Rows:
    """The new task has rank s - zeros, and is handed the true union."""
    s, curves = SETTINGS[noise]
    p, k = curves[2][1], s - zeros
    sizes = {T: int(np.ceil(T * np.log(s + 1))) for T in range(10, 26)}
    rows = PaperModel.draw(rng, p, k).task(rng, sizes[25], noise)
    for T, n in sizes.items():
        S = rows[:n].T @ rows[:n] / n
        fit = fantope_admm(S[:s, :s], k, textbook_penalty(s, n))
        auto = FantopePCA(k, assume_centered=True).fit(rows[:n, :s])
        yield {
            "T": T,
            **by_threshold(fit.projection.diagonal(), k),
            "pca": pca_recovers(S, k),
            "auto": recovers(auto.support_, range(k)),
            "converged": int(fit.converged and auto.converged_),
            "_objective": fit.objective,
            "_penalty": fit.penalty,
        }


def rivals(rng: np.random.Generator, counts: list[int], n: int, p: int, k: int) -> Rows:
    model = PaperModel.draw(rng, p, k)
    S = np.array(
        [X.T @ X / n for X in (model.task(rng, n) for _ in range(max(counts)))]
    )
    alone = [single_fit(task, k, textbook_penalty(p, n)) for task in S]
    for m in counts:
        rho = textbook_penalty(p, m * n)
        for name, fits in {
            "meta": [single_fit(S[:m].mean(axis=0), k, rho)],
            "independent": alone[:m],
            "multi-task": [multitask_fit(S[:m], k, rho)],
        }.items():
            diagonals = np.vstack([fit.diagonals for fit in fits])
            union = diagonals.max(axis=0)
            yield {
                "m": m,
                "method": name,
                **by_threshold(union, k),
                "above_0.5": recovers(np.flatnonzero(union > 0.5), range(k)),
                "averaged": recovers(largest(diagonals.mean(axis=0), k), range(k)),
                "converged": int(all(fit.converged for fit in fits)),
                "_objective": sum(fit.objective for fit in fits),
                "_penalty": rho,
            }


def stop_early(rng: np.random.Generator, m: int, n: int, p: int, k: int) -> Rows:
    model = PaperModel.draw(rng, p, k)
    X = np.vstack([model.task(rng, n) for _ in range(m)])
    iterates = textbook_admm(X.T @ X / len(X), k, textbook_penalty(p, len(X)), tau=1)
    for step, L in enumerate(islice(iterates, 1000), start=1):
        if step in (5, 10, 20, 50, 100, 200, 500, 1000):
            exact = by_threshold(L.diagonal(), k)["exact"]
            yield {"steps": step, "exact": exact, "_norm": np.abs(L).sum()}


PAPER = Study(
    "paper",
    pooled,
    {"noise": list(SETTINGS), "curve": [0, 1, 2, 3]},
    probe={"curve": [1, 3]},
)
CASES = [
    *(["gaussian", reading] for reading in ("mirrored", "centred", "halved", "zero")),
    *([noise, how] for noise in list(SETTINGS)[1:] for how in ("mirrored", "mixture")),
]
VARIANTS = Study("paper-variants", reread, {"case": CASES, "T": [15]})
NOVEL = Study("paper-novel", novel, {"noise": list(SETTINGS), "zeros": [2, 3, 4]})
RIVALS = Study(
    "paper-rivals",
    rivals,
    {"counts": [[2, 3, 4, 6, 7, 8, 10, 11, 12, 14]], "n": [3], "p": [50], "k": [5]},
    repetitions=16,
    probe={"counts": [[2, 4]]},
)
EARLY = Study(
    "early-stop", stop_early, {"m": [1, 4, 12], "n": [5], "p": [50], "k": [5]}
)
