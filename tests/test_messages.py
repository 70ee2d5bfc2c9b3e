"""What the package says: printed results, coded warnings and refused settings."""

import inspect
import pickle
import warnings

import numpy as np
import pytest

import sparsepc
from sparsepc import plots

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 300))
X[:, :20] += 2 * RNG.normal(size=(40, 1))
X -= X.mean(axis=0)
NARROW = X[:, 15:25]
S = np.cov(NARROW.T)

RESULTS = {
    "PowerResult": lambda: sparsepc.power_method(X, 30),
    "Components": lambda: sparsepc.sparse_power_method(X, 2, n_nonzero=50),
    "Optimum": lambda: sparsepc.optimal_component(S, 5),
    "FantopeResult": lambda: sparsepc.fantope_admm(np.cov(X.T), 1, 1.5),
    "PairResult": lambda: sparsepc.sparse_pls(X[:, ::2], X[:, 1::2], n_nonzero=30),
    "TuningCurve": lambda: sparsepc.SparsePowerPCA().fit(X).tuning_curve_,
    "Examination": lambda: sparsepc.examine(X[:, :60], 2),
}
TABLES = {"X": NARROW, "Y": X[:, :3], "S": S}
NEEDED = {
    "sparse_power_method": {"n_nonzero": 2},
    "sparse_power_path": {"sizes": [2]},
    "sparse_pls": {"n_nonzero": 2},
    "optimal_component": {"n_nonzero": 2},
    "fantope_admm": {"n_components": 1, "penalty": 0.1},
    "stability_selection": {"n_nonzero": 2},
}
CALLS = {name: getattr(sparsepc, name) for name in sparsepc.__all__}
CALLS["plot_path"] = plots.plot_path
SETTINGS = [
    (name, setting)
    for name, item in CALLS.items()
    if inspect.isfunction(item) or hasattr(item, "fit")
    for setting in inspect.signature(item).parameters
    if setting not in {*TABLES, "ax", "start", "sizes"}
]


def test_every_result_is_listed():
    classes = {name for name, item in CALLS.items() if inspect.isclass(item)}
    others = {name for name in classes if hasattr(CALLS[name], "fit") or "Warn" in name}
    assert classes - others == RESULTS.keys()


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_prints_as_a_short_summary(name):
    lines = str(RESULTS[name]()).splitlines()
    assert lines[0].startswith(name) and 2 <= len(lines) <= 14
    assert max(map(len, lines)) <= 110 and "array(" not in "".join(lines)


def test_a_summary_says_what_was_found():
    fit = sparsepc.sparse_power_method([[3, 0, 4], [-3, 0, -4]], n_nonzero=2)
    assert str(fit) == (
        "Components: 1 component(s), converged in 1 step(s)\n"
        "  PC1: ||Xv|| = 7.071, on 2 of 3 variables, at 0, 2"
    )


@pytest.mark.parametrize(("name", "setting"), SETTINGS)
def test_every_setting_refuses_nonsense_by_name(name, setting):
    item = CALLS[name]
    settings = NEEDED.get(name, {}) | {setting: "nonsense"}
    if setting == "l1_bound":
        settings.pop("n_nonzero", None)
    with pytest.raises((TypeError, ValueError), match=setting):
        if inspect.isclass(item):
            second = [TABLES["Y"]] if name == "SparsePLS" else []
            item(**settings).fit(NARROW, *second)
        else:
            taken = inspect.signature(item).parameters
            tables = [n for n in TABLES if n in taken and taken[n].default is not None]
            item(*map(TABLES.get, tables), **settings)


def test_a_warning_keeps_its_code_and_fields_between_processes():
    with warnings.catch_warnings(record=True, action="always") as caught:
        sparsepc.power_method(NARROW, start=np.ones(10), max_iter=2, tol=1e-12)
    warning = pickle.loads(pickle.dumps(caught[0].message))
    assert isinstance(warning, sparsepc.ConvergenceWarning)
    assert str(warning) == str(caught[0].message) and warning.code == "unconverged"
    assert warning.fields["steps"] == 2 and warning.fields["asked"] == 1e-12
