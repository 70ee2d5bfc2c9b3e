"""The new task: fitted alone, adapted, or with the pool reused or borrowed from."""

from functools import cache, partial

import numpy as np
import pandas as pd

from ... import FantopePCA, MetaSparsePCA, fantope_admm
from ...core.linalg import Array, Indices
from ...core.shares import projected_shares
from ...sample.pooling import RowSample
from ...tuning.penalties import fit_of_size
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
RIVALS = ["alone", "adapted", "adapted_auto", "reused"]
TOL = 1e-4  # only the heaviest variables are kept, so the faint ones need not settle
# Under a count, any penalty above every correlation gives the default's answer.
SETTINGS: Row = {"n_components": K, "penalty": 1.0, "tol": TOL}


def own_fit(X: Array, among: Indices) -> Array:
    """Fit the new task within some variables, less any that it leaves constant."""
    among = among[np.ptp(X[:, among], axis=0) > 0]
    size = min(NOVEL_SUPPORT, len(among))
    model = FantopePCA(**SETTINGS, scale=True, n_variables=size).fit(X[:, among])
    components = np.zeros((K, X.shape[1]))
    components[:, among] = model.components_
    return components


@cache
def pooled_without(name: str, task: str) -> tuple[MetaSparsePCA, Indices, Indices]:
    """Return the others' fit at the common size, and two unions at least that large."""
    data = prepared(name)
    rows = labelled(data, others := np.flatnonzero(data.tasks != task))
    meta = MetaSparsePCA(**SETTINGS, scale="task", n_variables=NOVEL_SUPPORT)
    S = correlation(data, others, "task")
    auto = MetaSparsePCA(K, scale="task", tol=TOL).fit(**rows).penalty_
    by_rule, by_auto = (
        fit_of_size(
            partial(fantope_admm, S, K, tol=TOL), penalty, NOVEL_SUPPORT
        ).support
        for penalty in (rule_penalty(S), auto)
    )
    return meta.fit(**rows), by_rule, by_auto


def leave_out(rng: np.random.Generator, data: str) -> Rows:
    subjects = prepared(data)
    p = len(subjects.variables)
    for task in np.unique(subjects.tasks):
        meta, union, wider = pooled_without(data, task)
        decoy = np.sort(rng.choice(p, len(union), replace=False))
        members = rng.permutation(np.flatnonzero(subjects.tasks == task))
        for n in (n for n in NOVEL_SIZES[kind(data)] if n <= 0.75 * len(members)):
            X, _, groups = labelled(subjects, members[:n]).values()
            borrowed = meta.borrow(X, groups=groups)
            fits = {
                "alone": own_fit(X, np.arange(p)),
                "adapted": own_fit(X, union),
                "adapted_auto": own_fit(X, wider),
                "reused": meta.components_,
                "borrowed": borrowed.components_,
                "random": own_fit(X, decoy),
            }
            # Each method is scored on the held-out subjects' own correlations.
            held_out = RowSample(stack(subjects, members[n:]), scale=True).X
            row = {"task": task, "n": n, "weight": borrowed.weight_}
            for name, V in fits.items():
                row[name] = projected_shares(held_out, V).sum()
                row[f"{name}_size"] = np.count_nonzero(V.any(axis=0))
            yield row


def leads(table: pd.DataFrame) -> pd.DataFrame:
    """Return mean percentages, and borrowing's lead over the best rival, by task."""
    by_task = table.groupby(["data", "n", "task"], sort=False)
    shares = 100 * by_task[[*RIVALS, "borrowed", "random"]].mean()
    cells = shares.groupby(["data", "n"], sort=False)
    result = cells.mean().assign(
        tasks=cells.size(), best=cells.mean()[RIVALS].idxmax(axis=1)
    )
    for cell, rows in cells:
        lead = rows.borrowed - rows[result.best[cell]]
        result.loc[cell, ["lead", "error"]] = lead.mean(), lead.sem()
    return result.assign(weight=table.groupby(["data", "n"]).weight.mean())


NOVEL = real_study("real-novel", leave_out, ALL_THREE, 8)
