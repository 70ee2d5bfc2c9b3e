"""The novel task: fitted alone, adapted, or with the pool reused or borrowed from."""

from functools import cache, partial

import numpy as np

from ... import FantopePCA, MetaSparsePCA, fantope_admm
from ...sample.pooling import RowSample
from ...shares import projected_shares
from ...solvers.linalg import Array, Indices
from ...tuning import fit_of_size
from ..runner import Row, Rows
from .fits import (
    ALL_THREE,
    K,
    correlation,
    labelled,
    prepared,
    real_study,
    rule_penalty,
    stack,
)
from .stand_ins import kind

NOVEL_SIZES = {
    "brains": (1, 2, 3, 6, 12),
    "tumours": (10, 20, 40, 80),
    "leaves": (5, 10, 20),
}
NOVEL_SUPPORT = 20
TOL = 1e-4  # only the heaviest variables are kept, so the faint ones need not settle


def own_fit(given: Row, among: Indices, penalty: str) -> Array:
    """Fit the novel task within some variables, less any that it leaves constant."""
    among = among[np.ptp(given["X"][:, among], axis=0) > 0]
    X, groups, rule = given["X"][:, among], given["groups"], penalty == "rule"
    # The rule looks at all the columns, so that it is the same within a union.
    S = RowSample(given["X"], scale=True).covariance.covariance()
    model = FantopePCA(K, rule_penalty(S) if rule else "auto", scale=True, tol=TOL)
    model.set_params(n_variables=min(NOVEL_SUPPORT, len(among)))
    model.fit(X, groups=groups if groups is not None and np.ptp(groups) else None)
    components = np.zeros((K, len(S)))
    components[:, among] = model.components_
    return components


@cache
def pooled_without(name: str, task: str, penalty: str) -> tuple[Indices, MetaSparsePCA]:
    """Return the other tasks' support union, and their fit at the common size."""
    data = prepared(name)
    S = correlation(data, others := np.flatnonzero(data.tasks != task), "task")
    rho = rule_penalty(S) if penalty == "rule" else "auto"
    meta = MetaSparsePCA(K, rho, scale="task", n_variables=NOVEL_SUPPORT, tol=TOL)
    meta.fit(**labelled(data, others))
    solve = partial(fantope_admm, S, K, tol=TOL)
    return fit_of_size(solve, meta.penalty_, NOVEL_SUPPORT).support, meta


def leave_out(rng: np.random.Generator, data: str, penalty: str) -> Rows:
    subjects = prepared(data)
    p = len(subjects.variables)
    for task in np.unique(subjects.tasks):
        union, meta = pooled_without(data, task, penalty)
        decoy = np.sort(rng.choice(p, len(union), replace=False))
        members = rng.permutation(np.flatnonzero(subjects.tasks == task))
        for n in (n for n in NOVEL_SIZES[kind(data)] if n <= 0.75 * len(members)):
            given = labelled(subjects, members[:n])
            borrowed = meta.borrow(given["X"], groups=given["groups"])
            fits = {
                "alone": own_fit(given, np.arange(p), penalty),
                "adapted": own_fit(given, union, penalty),
                "reused": meta.components_,
                "borrowed": borrowed.components_,
                "random": own_fit(given, decoy, penalty),
            }
            # Each method is scored on the held-out subjects' own correlations.
            held_out = RowSample(stack(subjects, members[n:]), scale=True).X
            row = {"task": task, "n": n, "weight": borrowed.weight_}
            for name, V in fits.items():
                row[name] = projected_shares(held_out, V).sum()
                row[f"{name}_size"] = np.count_nonzero(V.any(axis=0))
            yield row


NOVEL = real_study(
    "real-novel", leave_out, {**ALL_THREE, "penalty": ["rule", "auto"]}, 8
)
