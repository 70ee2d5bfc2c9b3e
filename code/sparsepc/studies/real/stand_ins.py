"""Small made-up cohorts, on which the real studies are probed with no download."""

import numpy as np
import pandas as pd

from .datasets import Cohort

MADE_UP = "made-up "
VARIABLES, TASKS = 30, 3
# The subjects of a task, and the rows of a subject.
SHAPES = {"brains": (14, 12), "tumours": (70, 1), "leaves": (30, 1)}


def kind(name: str) -> str:
    """Return a name such as "brains", for a real cohort and for its stand-in alike."""
    return name.removeprefix(MADE_UP)


def stand_in(name: str) -> Cohort:
    (subjects, rows), rng = SHAPES[kind(name)], np.random.default_rng(0)
    loadings = np.repeat(np.eye(6), VARIABLES // 6, axis=1)
    loadings *= rng.uniform(0.3, 1.5, VARIABLES)
    X = rng.normal(size=(TASKS * subjects, rows, 6)) @ loadings
    X += rng.normal(size=X.shape)
    tasks = np.repeat([f"task {t}" for t in range(TASKS)], subjects)
    return Cohort(list(X), tasks, pd.Index([f"x{j}" for j in range(VARIABLES)]))
