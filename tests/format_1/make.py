"""Record what commit 92768f2 released. Run it with that commit's code on the path.

It writes names.json, the public names with their signatures, and objects.pickle, a
pickle of each estimator and result beside all that could be read from it.
"""

import importlib
import inspect
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd

import sparsepc

HERE = Path(__file__).parent
NAMES = {
    "sparsepc": sparsepc.__all__,
    "sparsepc.plots": ["plain_log_x", "plot_loadings", "plot_path", "plot_tuning"],
    "sparsepc.studies.meta.generators": [
        "factor_loadings",
        "factor_rows",
        "factor_tasks",
    ],
}


def signature(item):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(item).parameters.values()
        if not p.name.startswith("_")
    ]


def signatures():
    found = {}
    for module, names in NAMES.items():
        for name in names:
            item = getattr(importlib.import_module(module), name)
            is_warning = inspect.isclass(item) and issubclass(item, Warning)
            found[f"{module}:{name}"] = [] if is_warning else signature(item)
            for method, code in inspect.getmembers(item, inspect.isroutine):
                ours = (getattr(code, "__module__", "") or "").startswith("sparsepc")
                if ours and not method.startswith("_"):
                    found[f"{module}:{name}.{method}"] = signature(code)
    return found


def table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 6)) + np.arange(6)
    X[:, :3] += 2 * rng.normal(size=(40, 1))
    X[:, 3:5] += 1.5 * rng.normal(size=(40, 1))
    return pd.DataFrame(X, columns=list("abcdef")), ["north", "south"] * 20


def objects(X, tasks):
    centred, S = (X - X.mean()).to_numpy(), X.cov().to_numpy()
    tuned = sparsepc.SparsePowerPCA(2, scale=True).fit(X)
    meta = sparsepc.MetaSparsePCA(2).fit(X, tasks=tasks)
    gaps = X.mask(np.eye(40, 6, dtype=bool))
    return {
        "PowerPCA": sparsepc.PowerPCA(2).fit(X),
        "PowerPCA, unfitted": sparsepc.PowerPCA(3, tol=1e-6),
        "SparsePowerPCA": tuned,
        "SparsePowerPCA, L1": sparsepc.SparsePowerPCA(l1_bound=1.5).fit(X),
        "FantopePCA": sparsepc.FantopePCA(2, "cv", grid=[0.8, 0.4]).fit(X),
        "FantopePCA, gaps": sparsepc.FantopePCA(missing="pairwise").fit(gaps),
        "FantopePCA, adapted": meta.adapt(X, 1),
        "MetaSparsePCA": meta,
        "MetaSparsePCA, covariances": sparsepc.MetaSparsePCA(2, 0.5).fit_covariances(
            [X[:20].cov(), X[20:].cov()], [20, 20]
        ),
        "Components": sparsepc.sparse_power_method(centred, 2, n_nonzero=3),
        "PowerResult": sparsepc.power_method(centred, 2),
        "FantopeResult": sparsepc.fantope_admm(S, 2, 0.5),
        "PairResult": sparsepc.sparse_pls(centred[:, :2], centred[:, 2:], n_nonzero=2),
        "TuningCurve": tuned.tuning_curve_,
    }


def readings(item, X):
    """Return every public attribute, and what a fitted estimator says of X."""
    names = (name for name in dir(item) if not name.startswith("_"))
    values = {name: getattr(item, name, None) for name in names}
    values = {name: value for name, value in values.items() if not callable(value)}
    if curve := values.get("tuning_curve_"):
        values["tuning_curve_"] = readings(curve, X)
    if hasattr(item, "components_"):
        scores = item.transform(X)
        values["transform"], values["score"] = scores, item.score(X)
        values["inverse_transform"] = item.inverse_transform(scores)
        values["summary"] = item.summary()
    return values


if __name__ == "__main__":
    X, tasks = table()
    # Each is pickled before it is read, so that no cached property is filled in.
    stored = {
        name: (pickle.dumps(item), readings(item, X))
        for name, item in objects(X, tasks).items()
    }
    (HERE / "objects.pickle").write_bytes(pickle.dumps(stored))
    lines = (f"{json.dumps(k)}: {json.dumps(v)}" for k, v in signatures().items())
    (HERE / "names.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
