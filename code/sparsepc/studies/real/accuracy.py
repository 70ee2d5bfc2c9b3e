"""The paper's Appendix D: does the support improve as tasks are added?"""

from functools import partial

import numpy as np

from ...core.covariance import MatrixCovariance, strongest_links
from ...core.linalg import Indices, eigenpairs
from ...core.ties import largest
from ..runner import Rows
from .fits import (
    BOTH,
    QUANTILE,
    K,
    agreement,
    correlation,
    prepared,
    real_study,
    rule_fit,
)
from .stand_ins import kind

SUBJECTS_PER_TASK = {"brains": 2, "tumours": 40}
TASK_COUNTS = {
    "brains": (1, 2, 3, 5, 8, 12, 16, 20),
    "tumours": (1, 2, 3, 4, 6, 8, 10, 11),
}


def split(
    rng: np.random.Generator, name: str
) -> tuple[list[Indices], Indices, Indices]:
    """Take a few subjects from each task; halve the rest into two references."""
    tasks, few = prepared(name).tasks, SUBJECTS_PER_TASK[kind(name)]
    shuffled = [
        rng.permutation(np.flatnonzero(tasks == task))
        for task in rng.permutation(np.unique(tasks))
    ]
    first, second = (
        np.concatenate([members[few + half :: 2] for members in shuffled])
        for half in (0, 1)
    )
    return [members[:few] for members in shuffled], first, second


def add_tasks(rng: np.random.Generator, data: str) -> Rows:
    subjects, (samples, first, second) = prepared(data), split(rng, data)
    reference, twin = (
        rule_fit(correlation(subjects, half)) for half in (first, second)
    )
    score = partial(agreement, truth=reference.support, p=len(subjects.variables))
    for m in TASK_COUNTS[kind(data)]:
        S, s = (
            correlation(subjects, np.concatenate(samples[:m])),
            len(reference.support),
        )
        fit = rule_fit(S)
        converged = int(fit.converged and reference.converged and twin.converged)
        for method, support in {
            "meta": fit.support,
            "pca": largest((eigenpairs(S, K)[1] ** 2).sum(axis=1), s),
            "covariances": largest(strongest_links(MatrixCovariance(S)), s),
            "nothing": fit.support[:0],
            "second reference": twin.support,
        }.items():
            row = {"m": m, "method": method, **score(support), "converged": converged}
            yield row | {"_objective": fit.objective}


def vary_rule(rng: np.random.Generator, data: str) -> Rows:
    subjects, (samples, first, _) = prepared(data), split(rng, data)
    pair = [correlation(subjects, part) for part in (np.concatenate(samples), first)]
    for k, quantile in [
        (1, QUANTILE),
        (K, 0.9),
        (K, QUANTILE),
        (K, 0.99),
        (5, QUANTILE),
    ]:
        fit, reference = (rule_fit(S, k, quantile) for S in pair)
        scores = agreement(fit.support, reference.support, len(pair[0]))
        converged = int(fit.converged and reference.converged)
        row = {"k": k, "quantile": quantile, **scores, "converged": converged}
        yield row | {"_objective": fit.objective}


POOLING = real_study("real-pooling", add_tasks, BOTH, 30)
SENSITIVITY = real_study("real-rule", vary_rule, BOTH, 10)
