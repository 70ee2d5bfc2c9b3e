"""The novel task: does the other tasks' support union help a new one?"""

from functools import cache, partial

import numpy as np

from ... import fantope_admm
from ...sample.pooling import RowSample
from ...shares import projected_shares
from ...solvers.linalg import Array, Indices, eigenpairs, largest
from ...tuning import fit_of_size
from ..runner import Rows
from .fits import (
    BOTH,
    MAX_STEPS,
    K,
    correlation,
    prepared,
    real_study,
    rule_fit,
    rule_penalty,
    stack,
)
from .stand_ins import kind

NOVEL_SIZES = {"brains": (1, 2, 3), "tumours": (10, 20, 40)}
NOVEL_SUPPORT = 20


def at_equal_size(S: Array, among: Indices) -> Array:
    """Keep the fit's heaviest variables, and return the top components on them."""
    solve = partial(fantope_admm, S[np.ix_(among, among)], K, max_iter=MAX_STEPS)
    size = min(NOVEL_SUPPORT, len(among))
    fit = fit_of_size(solve, rule_penalty(S), size)
    kept = among[largest(fit.projection.diagonal(), size)]
    components = np.zeros((K, len(S)))
    components[:, kept] = eigenpairs(S[np.ix_(kept, kept)], K)[1].T
    return components


@cache
def pooled_without(name: str, task: str) -> tuple[Indices, Array]:
    """Return the other tasks' support union, and their fit at the common size."""
    data = prepared(name)
    S = correlation(data, np.flatnonzero(data.tasks != task))
    return rule_fit(S).support, at_equal_size(S, np.arange(len(S)))


def leave_out(rng: np.random.Generator, data: str) -> Rows:
    subjects, sizes = prepared(data), NOVEL_SIZES[kind(data)]
    (luck,) = rng.spawn(1)
    for task in np.unique(subjects.tasks):
        union, reused = pooled_without(data, task)
        decoy = np.sort(luck.choice(len(subjects.variables), len(union), replace=False))
        members = rng.permutation(np.flatnonzero(subjects.tasks == task))
        for n in sizes:
            train = RowSample(stack(subjects, members[:n]), scale=True)
            S = train.covariance.covariance()
            # Each method is scored on the held-out subjects' own correlations.
            held_out = RowSample(stack(subjects, members[sizes[-1] :]), scale=True).X
            for method, components in {
                "alone": at_equal_size(S, np.arange(len(S))),
                "adapted": at_equal_size(S, union),
                "reused": reused,
                "random union": at_equal_size(S, decoy),
            }.items():
                yield {
                    "task": task,
                    "n": n,
                    "method": method,
                    "size": np.count_nonzero(components.any(axis=0)),
                    "captured": projected_shares(held_out, components).sum(),
                }


NOVEL = real_study("real-novel", leave_out, BOTH, 4)
