"""The automatic penalty under stress, beside cross-validation and a tuned constant."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from ... import MetaSparsePCA, StructureWarning
from ...core.linalg import Array
from ...datasets import factor_loadings, factor_rows
from ...sample.pooling import RowSample
from ...tuning.noise import UNRULY, noise_maxima
from ..metrics import recovers, support_scores
from ..runner import Row, Rows, Study
from .generators import task_labels, textbook_penalty
from .harder import POOLED_CONSTANT, UNION, K


@dataclass(frozen=True)
class Scenario:
    m: int
    n: int
    p: int = 50
    correlation: float = 0.7
    tails: float = np.inf
    memory: float = 0.0
    group_size: int = 0

    @property
    def loadings(self) -> Array:
        background = 1.7 if self.correlation >= 0.7 else 0
        return factor_loadings(self.p, (4, 4), self.correlation, background)

    def draw(self, rng: np.random.Generator) -> Array:
        """Return rows whose covariance is that of the factor model."""
        rows = self.m * self.n
        X = factor_rows(rng, self.loadings, rows)
        if np.isfinite(self.tails):  # multivariate Student's t
            X *= np.sqrt((self.tails - 2) / rng.chisquare(self.tails, (rows, 1)))
        if self.memory:  # stationary autoregressions, restarting every 100 rows
            runs = X.reshape(-1, 100, self.p)
            runs[:, 1:] *= np.sqrt(1 - self.memory**2)
            X = lfilter([1], [1, -self.memory], runs, axis=1).reshape(X.shape)
        return X


SCENARIOS = {
    "40 tasks of 5": Scenario(40, 5),
    "120 tasks of 2": Scenario(120, 2),
    "7 tasks of 3": Scenario(7, 3),
    "two tasks": Scenario(2, 100),
    "one task": Scenario(1, 200),
    "wide": Scenario(30, 5, p=240),
    "weak signal": Scenario(40, 5, correlation=0.3),
    "heavy tails": Scenario(40, 5, tails=4),
    "time series, by row": Scenario(1, 1000, memory=0.8),
    "time series, by group": Scenario(1, 1000, memory=0.8, group_size=100),
    "pure noise": Scenario(40, 5, correlation=0),
}


def stress(rng: np.random.Generator, scenario: str) -> Rows:
    case = SCENARIOS[scenario]
    X, tasks = case.draw(rng), task_labels(case.m, case.n)
    groups = np.arange(len(X)) // case.group_size if case.group_size else None
    error = RowSample(X, tasks).covariance.matrix() - case.loadings.T @ case.loadings
    noise = np.abs(np.triu(error, 1)).max()
    constant = POOLED_CONSTANT * textbook_penalty(case.p, len(X) - case.m)
    penalties: dict[str, float | str] = {
        "auto": "auto",
        "constant": constant,
        "cv": "cv",
    }
    for name, penalty in penalties.items():
        model = MetaSparsePCA(K, penalty, grid=np.geomspace(1, 0.15, 7).tolist())
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", StructureWarning)
            model.fit(X, tasks=tasks, groups=groups)
        yield {
            "rule": name,
            "penalty": model.penalty_,
            "noise": noise,
            "warned": int(bool(caught)),
            **support_scores(model.support_, UNION),
            "converged": int(model.converged_),
        }


def unruly(rng: np.random.Generator, columns: str, scale: str) -> Rows:
    """Compare the median of the largest error with its cap, whatever the scaling."""
    X = factor_rows(rng, factor_loadings(50, correlation=0.4, background=0), 1200)
    tasks = task_labels(12, 100)
    if columns == "unruly pair":  # two irrelevant columns share a factor in one task
        X[tasks == 0, 8:10] += 4 * rng.standard_normal((100, 1))
    if columns == "unequal":
        X[:, :16] *= 3
    scaling = scale if scale == "task" else scale == "pooled"
    maxima = noise_maxima(RowSample(X, tasks, scale=scaling), np.random.default_rng(0))
    median, cap = np.median(maxima.max(axis=1)), UNRULY * np.median(maxima)
    row: Row = {"_penalty": median}
    rules = {"median": median, "capped": min(median, cap), "auto": "auto"}
    for name, penalty in rules.items():
        with warnings.catch_warnings(record=True, action="always") as caught:
            model = MetaSparsePCA(K, penalty, scale=scaling, match_units=False)
            row[name] = recovers(model.fit(X, tasks=tasks).support_, UNION)
    matched = MetaSparsePCA(K, scale=scaling).fit(X, tasks=tasks)
    row["matched"] = recovers(matched.support_, UNION)
    yield row | {"warned": int(any("noisiest" in str(w.message) for w in caught))}


UNRULY_PAIR = Study(
    "unruly-pair",
    unruly,
    {
        "columns": ["alike", "unruly pair", "unequal"],
        "scale": ["none", "pooled", "task"],
    },
)
PENALTY = Study("penalty", stress, {"scenario": list(SCENARIOS)})
