"""Do the tasks agree, does time matter, and what was selected?"""

from dataclasses import replace

import numpy as np

from ... import FantopePCA, MetaSparsePCA
from ...core.linalg import Array, Indices, eigenpairs
from ..meta.generators import textbook_penalty
from ..runner import Rows
from .datasets import atlas
from .fits import (
    ALL_THREE,
    BOTH,
    K,
    correlation,
    labelled,
    prepared,
    real_study,
    rule_fit,
    spread,
    stack,
)


def report(rng: np.random.Generator, data: str) -> Rows:
    """The default task report, on the true labels and then on shuffled ones."""
    subjects = prepared(data)
    shuffled = replace(subjects, tasks=rng.permutation(subjects.tasks))
    model = MetaSparsePCA(K, scale="task", random_state=int(rng.integers(2**31)))
    for labels, cohort in {"true": subjects, "shuffled": shuffled}.items():
        table = model.task_report(**labelled(cohort, np.arange(len(cohort.tasks))))
        yield from table.assign(labels=labels).reset_index().to_dict("records")


def dependence(
    rng: np.random.Generator, signals: str, subjects: int, data: str = "brains"
) -> Rows:
    """Shifting each region in time keeps its memory and removes its correlations."""
    people = prepared(data)
    chosen, rest = np.split(rng.permutation(len(people.subjects)), [subjects])
    scans, p = [people.subjects[i] for i in chosen], len(people.variables)
    truth = correlation(people, rest) if signals == "real" else np.eye(p)
    if signals == "shifted":
        scans = [
            np.column_stack([np.roll(x, rng.integers(len(x))) for x in scan.T])
            for scan in scans
        ]
    X, groups = np.vstack(scans), spread(people, chosen, np.arange(subjects))
    errors = np.abs(np.corrcoef(X.T) - truth)[np.triu_indices(p, 1)]
    model = FantopePCA(K, scale=True, tol=1e9)  # only the penalty is wanted
    memory = np.mean([(scan[1:] * scan[:-1]).mean() for scan in scans])
    for rule, penalty in {
        "textbook": 2 * textbook_penalty(p, len(X)),
        "rows": model.fit(X).penalty_,
        "subjects": model.fit(X, groups=groups).penalty_,
    }.items():
        yield {
            "rule": rule,
            "penalty": penalty,
            "noise": errors.max(),
            "exceeding": (errors > penalty).mean(),
            "memory": memory,
        }


def describe(rng: np.random.Generator, data: str, halves: int) -> Rows:
    """One row a variable: the fit to everyone, PCA, and how often it is selected."""
    subjects = prepared(data)
    everyone, p = np.arange(len(subjects.tasks)), len(subjects.variables)
    S = correlation(subjects, everyone, "task")
    fit, dense = rule_fit(S), eigenpairs(S, K)[1].T[::-1]
    X, tasks = stack(subjects, everyone), spread(subjects, everyone, subjects.tasks)
    auto = MetaSparsePCA(K, scale="task").fit(X, tasks=tasks)

    def selected(parts: list[Indices]) -> Array:
        pools = (correlation(subjects, part, "task") for part in parts)
        supports = [rule_fit(pool).support for pool in pools]
        return np.bincount(np.concatenate(supports), minlength=p) / len(parts)

    by_half = selected([rng.permutation(everyone)[::2] for _ in range(halves)])
    by_task = selected(
        [everyone[subjects.tasks == task] for task in np.unique(subjects.tasks)]
    )
    networks = list(atlas().network) if data == "brains" else [""] * p
    for j, name in enumerate(subjects.variables):
        yield {
            "variable": name,
            "network": networks[j],
            "leverage": fit.projection[j, j],
            **{f"sparse_{c + 1}": fit.components[c, j] for c in range(K)},
            **{f"dense_{c + 1}": dense[c, j] for c in range(K)},
            "auto": int(j in auto.support_),
            "by_half": by_half[j],
            "by_task": by_task[j],
            "subjects": len(everyone),
            "tasks": len(set(subjects.tasks)),
            "penalty": fit.penalty,
            "auto_penalty": auto.penalty_,
            "sparse_share": np.trace(fit.components @ S @ fit.components.T) / p,
            "dense_share": np.trace(dense @ S @ dense.T) / p,
        }


SHARING = real_study("real-sharing", report, ALL_THREE, 1)
DEPENDENCE = real_study(
    "real-dependence",
    dependence,
    {"signals": ["shifted", "real"], "subjects": [4, 8, 16, 32]},
    20,
)
VARIABLES = real_study("real-variables", describe, {**BOTH, "halves": [30]}, 1)
