"""Whether `examine` tells a pattern of one task from one that several share."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from ... import examine
from ...core.linalg import Array
from ...evidence.confirmation import LEVEL
from ..runner import Rows, Study
from ..single.verdict_designs import correlated_rows

# The tasks' sizes, and how a task's rows depend on each other.
DESIGNS = {
    "2 tasks of 100": ([100] * 2, "independent"),
    "6 tasks of 100": ([100] * 6, "independent"),
    "One of 400, and 5 of 20": ([400] + [20] * 5, "independent"),
    "One of 400, and one of 12": ([400, 12], "independent"),
    "One of 200, and 40 of 5": ([200] + [5] * 40, "independent"),
    "4 time series of 150": ([150] * 4, "order"),
    "4 tasks of 50 people, seen 3 times": ([150] * 4, "groups"),
}
VISITS = 3
MEMORY = 0.8


def _task(rng: Generator, n: int, p: int, s: int, r: float, rows: str) -> Array:
    X = correlated_rows(rng, n, p, s, r)
    if rows == "order":
        return np.asarray(lfilter([1], [1, -MEMORY], X, axis=0))
    if rows == "groups":
        people = correlated_rows(rng, n // VISITS, p, s, r)
        return X + people.repeat(VISITS, axis=0)
    return X


def one_site(
    rng: Generator, design: str, shared: bool, p: int = 20, s: int = 4, r: float = 0.6
) -> Rows:
    """Plant a block in the first task, or in all of them."""
    sizes, rows = DESIGNS[design]
    tasks = np.repeat(np.arange(len(sizes)), sizes)
    parts = [
        _task(rng, n, p, s, r * (shared or task == 0), rows)
        for task, n in enumerate(sizes)
    ]
    groups = np.arange(len(tasks)) // VISITS if rows == "groups" else None
    seed = int(rng.integers(2**31))
    found = examine(np.vstack(parts), tasks=tasks, groups=groups, random_state=seed)
    assert found.weak_in is not None
    confirmed = found.members.variable[found.members.confirmed].unique()
    yield {
        "significant": int((found.members.p_value <= LEVEL).any()),
        "confirmed": int(found.verdict == "found"),
        "recall": (confirmed < s).sum() / s,
        "any_weak": int(found.weak_in.PC1.any()),
        "_variance": found.first_variance,
    }


ONE_SITE = Study(
    "one-site",
    one_site,
    {"design": list(DESIGNS), "shared": [False, True]},
    50,
    probe={"design": ["2 tasks of 100"]},
)
