"""`stability_selection`, with each of the sparse estimators."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.decomposition import SparsePCA

from sparsepc import (
    FantopePCA,
    JointSparsePCA,
    MetaSparsePCA,
    PowerPCA,
    SparsePLS,
    SparsePowerPCA,
    stability_selection,
)

MODELS = [
    SparsePowerPCA(1, 5),
    SparsePowerPCA(grid=[2, 5, 20]),
    SparsePowerPCA(l1_bound=2.1),
    JointSparsePCA("auto"),
    FantopePCA(),
    MetaSparsePCA(),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.filterwarnings("error")
def test_each_estimator_parts_signal_from_noise_and_is_left_alone(model, spike):
    X, support = spike
    before = dict(vars(model))
    shares = stability_selection(X, model, n_subsamples=10, by_component=True)
    assert shares.index.equals(X.columns) and list(shares) == ["PC1", "any"]
    assert shares.PC1.iloc[support].min() == 1
    assert np.delete(shares.PC1, support).mean() < 0.1
    assert vars(model) == before


def test_an_estimator_and_its_count_agree(spike):
    model = SparsePowerPCA(2, [5, 3], scale=True).fit(spike[0])
    by_count = stability_selection(spike[0], [5, 3], 2, scale=True, n_subsamples=10)
    by_model = stability_selection(spike[0], model, n_subsamples=10, n_jobs=2)
    assert_array_equal(by_model, by_count)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_column_may_be_constant_in_a_half(model, spike):
    X, support = spike
    X = X.assign(rare=np.arange(len(X)) == 7)
    scaled = type(model)(**model.get_params() | {"scale": True})
    assert stability_selection(X, scaled, n_subsamples=6)[support].min() == 1


@pytest.mark.parametrize("n_tasks", [4, 10, 40])
@pytest.mark.parametrize("penalty", ["auto", "cv"])
def test_tasks_are_centred_on_their_own_means(n_tasks, penalty, spike, rng):
    X, support = spike
    tasks = np.arange(len(X)) % n_tasks
    shifted = X + 20 * rng.normal(size=(n_tasks, X.shape[1]))[tasks]
    model = MetaSparsePCA(1, penalty, grid=[0.8, 0.4])
    shares = stability_selection(shifted, model, tasks=tasks, n_subsamples=4)
    assert shares[support].min() == 1 and np.delete(shares, support).mean() < 0.1


def test_groups_stop_repeated_noise_from_looking_stable(rng):
    groups = np.repeat(np.arange(20), 20)
    X = rng.normal(size=(20, 40))[groups] + 0.01 * rng.normal(size=(400, 40))
    apart = stability_selection(X, 3, n_subsamples=30)
    together = stability_selection(X, 3, groups=groups, n_subsamples=30)
    assert together.max() < apart.max() - 0.2


@pytest.mark.parametrize("n_nonzero", ["cv", (5, 2)])
def test_two_tables_each_get_their_shares(n_nonzero, spike, rng):
    X, support = spike
    Y = pd.DataFrame(rng.normal(size=(len(X), 6)), columns=list("abcdef"))
    Y[["b", "e"]] += X.iloc[:, support[:1]].to_numpy()
    model = SparsePLS(1, n_nonzero)
    shares = stability_selection(X, model, Y=Y, n_subsamples=6, by_component=True)
    stable = shares.index[shares.PC1 > 0.8].tolist()
    assert stable == [*(("X", x) for x in X.columns[support]), ("Y", "b"), ("Y", "e")]


@pytest.mark.parametrize(
    ("model", "settings", "cause"),
    [
        (PowerPCA(), {}, "PowerPCA is not one of"),
        (SparsePCA(), {}, "SparsePCA is not one of"),
        (FantopePCA, {}, "FantopePCA\\(\\)"),
        (FantopePCA(), {"scale": True}, "on the estimator"),
        (FantopePCA(), {"Y": np.ones(200)}, "Only SparsePLS"),
        (SparsePLS(), {}, "requires y"),
        (SparsePowerPCA(1, 51), {}, "from 1 to 50"),
    ],
)
def test_a_call_that_makes_no_sense_is_refused(model, settings, cause, spike):
    with pytest.raises((TypeError, ValueError), match=cause):
        stability_selection(spike[0], model, **settings)
