"""Programs and pickles made with commits 92768f2 and 36c0f5d keep working."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from format_1 import make
from format_2 import make as make_2
from numpy.testing import assert_allclose
from sklearn.base import clone

import sparsepc

NAMES = json.loads((make.HERE / "names.json").read_text())
STORED = pickle.loads((make.HERE / "objects.pickle").read_bytes())
STORED_2 = pickle.loads((make_2.HERE / "objects.pickle").read_bytes())
X, TASKS = make.table()
# These count steps or measure round-off, so they describe a solve and not its answer.
EFFORT = {"n_iter", "n_iter_", "history", "residuals", "residual", "gap", "gap_"}

OPEN_EACH = """
import pickle, sys
for pickled, _ in pickle.load(open(sys.argv[1], "rb")).values():
    for name in [name for name in sys.modules if name.startswith("sparsepc")]:
        del sys.modules[name]
    print(pickle.loads(pickled))
"""

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def assert_same(now, then, tolerance):
    if isinstance(then, dict):
        for name, value in then.items():
            if value is not None and not (tolerance > 1e-9 and name in EFFORT):
                assert_same(now[name], value, tolerance)
    elif isinstance(then, pd.DataFrame):  # later columns may be added
        pd.testing.assert_frame_equal(
            now.iloc[:, : then.shape[1]], then, atol=tolerance
        )
    elif isinstance(then, tuple):
        for new, old in zip(now, then, strict=True):
            assert_same(new, old, tolerance)
    elif np.asarray(then).dtype.kind == "f":
        assert_allclose(now, then, atol=tolerance)
    else:
        assert np.array_equal(now, then)


@pytest.mark.parametrize("name", NAMES)
def test_a_released_call_still_binds(name):
    then, now = NAMES[name], make.signatures()[name]
    if name == "sparsepc:parallel_analysis":  # its cap of 10 gave wrong counts
        then = [[*p[:2], "None"] if p[0] == "max_components" else p for p in then]
    if name in ("sparsepc:FantopePCA", "sparsepc:MetaSparsePCA"):  # as exact, if quick
        then = [[*p[:2], "'auto'"] if p[0] == "tol" else p for p in then]
    if name == "sparsepc:FantopeResult":  # it stands for four fields that were private
        now = [parameter for parameter in now if parameter[0] != "workings"]
    assert all(parameter in now for parameter in then)
    by_position = [parameter for parameter in then if parameter[1] != "KEYWORD_ONLY"]
    assert now[: len(by_position)] == by_position
    assert all(added[2] is not None for added in now if added not in then)


@pytest.mark.parametrize("name", STORED)
def test_a_released_pickle_opens_whole(name):
    pickled, then = STORED[name]
    opened = pickle.loads(pickled)
    assert_same(make.readings(opened, X), then, 1e-12)
    assert_same(make.readings(pickle.loads(pickle.dumps(opened)), X), then, 1e-12)


@pytest.mark.parametrize("name", STORED_2)
def test_a_pickle_of_format_2_opens_whole(name):
    pickled, then = STORED_2[name]
    opened = pickle.loads(pickled)
    for item in (opened, pickle.loads(pickle.dumps(opened))):
        assert type(item) is getattr(sparsepc, name.split(",")[0])
        assert_same(make_2.readings(item, X), then, 1e-12)


@pytest.mark.parametrize("name", ["Examination", "Examination, tasks and gaps"])
def test_an_old_examination_has_every_field_and_claims_nothing_new(name):
    found = pickle.loads(STORED_2[name][0])
    assert "p_value=nan" in repr(found) and not found.members.confirmed.any()
    assert list(found.members) == list(sparsepc.examine(X, 1, 2).members)
    assert_allclose(found.influence.sum(axis=0), 1)


def test_pickles_of_format_2_can_be_put_to_work():
    opened = {name: pickle.loads(pickled) for name, (pickled, _) in STORED_2.items()}
    tables = X.iloc[:, ::2], X.iloc[:, 1::2]
    assert opened["SparsePLS"].permutation_test(*tables, 19) == 0.05
    with pytest.raises(ValueError, match="groups="):
        opened["SparsePLS, groups"].permutation_test(*tables)
    gaps = X.mask(np.eye(40, 6, dtype=bool))
    assert np.isfinite(opened["FantopePCA, gaps"].transform(gaps)).all()
    meta = opened["MetaSparsePCA, groups"]
    borrowed = meta.borrow(X[:12], groups=np.arange(12) // 4)
    assert borrowed.weight_ == pytest.approx(opened["FantopePCA, borrowed"].weight_)
    assert not clone(meta).fit(X, tasks=TASKS).match_units


def test_a_detached_result_of_format_2_still_starts_a_solve():
    warm = pickle.loads((make_2.HERE / "detached.pickle").read_bytes())
    assert_allclose(warm.components, [[0.5**0.5, 0.5**0.5, 0]])
    assert "on 2 of 3 variables" in str(warm)
    assert sparsepc.fantope_admm(make_2.SMALL, 1, 0.2, warm_start=warm).n_iter == 0
    with pytest.raises(ValueError, match="detached"):
        _ = warm.dual


@pytest.mark.parametrize("folder", [make.HERE, make_2.HERE], ids=["1", "2"])
def test_old_pickles_open_and_print_with_nothing_imported_first(folder):
    command = [sys.executable, "-c", OPEN_EACH, folder / "objects.pickle"]
    printed = subprocess.check_output(command, text=True)
    assert "FantopeResult: 2 component(s)" in printed and "MetaSparsePCA(" in printed


def without_ties(values):
    """Standardised columns tie at a count of one, so that point is arbitrary."""
    if "tuning_curve_" in values:
        return values | {"tuning_curve_": without_ties(values["tuning_curve_"])}
    return {k: v if isinstance(v, str) else v[..., 1:] for k, v in values.items()}


def test_released_programs_give_the_released_answers():
    for name, item in make.objects(X, TASKS).items():
        now, then = make.readings(item, X), STORED[name][1]
        if name in ("SparsePowerPCA", "TuningCurve"):
            now, then = without_ties(now), without_ties(then)
        if isinstance(now.get("tol"), str):
            then = then | {"tol": "auto"}
        if name == "FantopePCA":  # its folds are solved to 1e-3
            assert_same(now["tuning_curve_"], then["tuning_curve_"], 1e-3)
            then = then | {"tuning_curve_": None}
        assert_same(now, then, 1e-4 if "dual" in then else 1e-6)


def test_released_pickles_can_be_put_to_work():
    opened = {name: pickle.loads(pickled) for name, (pickled, _) in STORED.items()}
    for model in (item for item in opened.values() if hasattr(item, "fit")):
        assert_allclose(clone(model).fit(X).components_, model.fit(X).components_)
    meta = pickle.loads(STORED["MetaSparsePCA"][0])
    assert_allclose(meta.transform(X, TASKS)[::2].mean(axis=0), 0, atol=1e-12)
    adapted = STORED["FantopePCA, adapted"][1]["components_"]
    assert_allclose(meta.adapt(X, 1).components_, adapted, atol=1e-6)
    warm = sparsepc.fantope_admm(X.cov(), 2, 0.5, warm_start=opened["FantopeResult"])
    assert warm.n_iter == 0
