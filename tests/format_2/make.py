"""Record what commit 36c0f5d released. Run it with that commit's code on the path.

From tests/, `python -m format_2.make` writes objects.pickle, a pickle of each estimator
and result beside all that could be read from it, detached.pickle and table.csv. The
saved report is what `./run analyse table.csv --task site --out report` then wrote.
"""

import pickle
from pathlib import Path

import numpy as np
from format_1 import make as first

import sparsepc

HERE = Path(__file__).parent
SMALL = [[2, 1, 0.1], [1, 2, 0.1], [0.1, 0.1, 1]]


def objects(X, tasks):
    gaps = X.mask(np.eye(40, 6, dtype=bool))
    groups = np.arange(40) // 4
    grouped = sparsepc.MetaSparsePCA(2).fit(X, tasks=tasks, groups=groups)
    return first.objects(X, tasks) | {
        "SparsePowerPCA, proved": sparsepc.SparsePowerPCA(2, 2, certify=True).fit(X),
        "JointSparsePCA": sparsepc.JointSparsePCA("auto", scale=True).fit(X),
        "JointSparsePCA, unfitted": sparsepc.JointSparsePCA(2, [3, 2]),
        "FantopePCA, rotated": sparsepc.FantopePCA(2, n_variables=5, rotate=True).fit(
            X
        ),
        "FantopePCA, borrowed": grouped.borrow(X[:12], groups=groups[:12]),
        "MetaSparsePCA, groups": grouped,
        "MetaSparsePCA, by task": sparsepc.MetaSparsePCA(scale="task").fit(
            X, tasks=tasks
        ),
        "SparsePLS": sparsepc.SparsePLS().fit(X.iloc[:, ::2], X.iloc[:, 1::2]),
        "SparsePLS, groups": sparsepc.SparsePLS(1, 2).fit(
            X.iloc[:, ::2], X.iloc[:, 1::2], groups=groups
        ),
        "Optimum": sparsepc.optimal_component(X.cov(), 3),
        "Examination": sparsepc.examine(X),
        "Examination, tasks and gaps": sparsepc.examine(gaps, 2, 3, tasks=tasks),
    }


def readings(item, X):
    """Return what `first.readings` does, for two tables and for nested fits too."""
    values = first.readings(item, X)
    for name, value in values.items():
        if isinstance(value, sparsepc.TuningCurve) or hasattr(value, "components_"):
            values[name] = readings(value, X)
    if hasattr(item, "x_weights_"):
        tables = X.iloc[:, ::2], X.iloc[:, 1::2]
        values["transform"] = item.transform(*tables)
        values["score"] = item.score(*tables)
        values["summary"] = item.summary()
    return values


if __name__ == "__main__":
    X, tasks = first.table()
    # Each is pickled before it is read, so that no cached property is filled in.
    stored = {
        name: (pickle.dumps(item), readings(item, X))
        for name, item in objects(X, tasks).items()
    }
    (HERE / "objects.pickle").write_bytes(pickle.dumps(stored))
    detached = sparsepc.fantope_admm(SMALL, 1, 0.2).detached()
    (HERE / "detached.pickle").write_bytes(pickle.dumps(detached))
    X.round(3).assign(site=tasks).to_csv(HERE / "table.csv", index=False)
