"""How often the task report raises an alarm, with and without a cause."""

from dataclasses import dataclass

import numpy as np

from ... import MetaSparsePCA
from ...core.linalg import Array
from ...datasets import factor_loadings, factor_rows, factor_tasks
from ..runner import Rows, Study
from ..single.tables import personality
from .harder import K

SUBJECT = 8  # rows


@dataclass(frozen=True)
class Design:
    sizes: tuple[int, ...] = (40,) * 10
    rows: str = "gaussian"
    scale: bool | str = False
    grouped: bool = False

    def draw(self, rng: np.random.Generator, p: int) -> Array:
        n, loadings = sum(self.sizes), factor_loadings(p)
        if self.rows == "people":
            return rng.permutation(personality().to_numpy(float))[:n]
        if self.rows == "unlike":
            return factor_tasks(rng, loadings, len(self.sizes), self.sizes[0])
        X = factor_rows(rng, loadings, n)
        if self.rows == "heavy":
            X /= np.sqrt(rng.chisquare(4, (n, 1)))
        if self.rows == "subjects":
            X += factor_rows(rng, loadings, n // SUBJECT).repeat(SUBJECT, axis=0)
        if self.rows == "gaps":  # the later the task, the more it lacks
            X[rng.random(X.shape) < np.linspace(0, 0.3, n)[:, None]] = np.nan
        return X


DESIGNS = {
    "10 tasks of 40 rows": Design(),
    "40 tasks of 5": Design((5,) * 40),
    "3 tasks of 20, 60 and 300": Design((20, 60, 300)),
    "Each on its own scale": Design(scale="task"),
    "Heavy tails": Design(rows="heavy"),
    "From 0 to 30% missing": Design(rows="gaps"),
    "Questionnaires, dealt at random": Design(rows="people", scale=True),
    "Subjects, named as groups": Design(rows="subjects", grouped=True),
    "Subjects, not named": Design(rows="subjects"),
    "Strengths that vary by task": Design(rows="unlike"),
}


def alarms(rng: np.random.Generator, design: str, p: int = 30) -> Rows:
    case = DESIGNS[design]
    X, tasks = case.draw(rng, p), np.repeat(np.arange(len(case.sizes)), case.sizes)
    groups = np.arange(len(X)) // SUBJECT if case.grouped else None
    model = MetaSparsePCA(K, scale=case.scale, missing="pairwise", tol=1e-4)
    model.set_params(random_state=int(rng.integers(2**31)))
    before = model.task_report(X, tasks, groups=groups)
    X[tasks == 0] = X[tasks == 0][:, rng.permutation(X.shape[1])]
    after = model.task_report(X, tasks, groups=groups)
    yield {
        "alarm": int(before.outlier.any()),
        "caught": int(after.outlier.iloc[0]),
        "others": int(after.outlier.iloc[1:].any()),
        "_low": before.low.mean(),
    }


ALARMS = Study("task-report", alarms, {"design": list(DESIGNS)}, 200)
