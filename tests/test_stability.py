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
from sparsepc.core.messages import StructureWarning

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


@pytest.mark.parametrize(
    "model",
    [
        FantopePCA(2, scale=True),
        FantopePCA(1, 0.9, scale=True),
        SparsePowerPCA(1, 1, scale=True),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning")
def test_ties_do_not_make_the_first_columns_look_stable(model, rng):
    shares = stability_selection(rng.normal(size=(100, 12)), model, n_subsamples=40)
    assert shares[:2].max() < 0.5


@pytest.mark.parametrize("by_name", [False, True])
def test_only_the_allowed_variables_are_selected(by_name, spike):
    X, support = spike
    allowed = [*support[:3], *np.delete(np.arange(50), support)[:4]]
    model = FantopePCA(variables=list(X.columns[allowed]) if by_name else allowed)
    shares = stability_selection(X, model, n_subsamples=8)
    assert shares[support[:3]].min() == 1 and not np.delete(shares, allowed).any()


def test_the_whole_table_gets_the_warnings_and_refusals_of_a_fit(rng):
    with pytest.warns(StructureWarning, match="diagonal"):
        stability_selection(rng.normal(size=(30, 4)), FantopePCA(1, 9), n_subsamples=2)
    with pytest.raises(ValueError, match="Every column is constant"):
        stability_selection(np.ones((20, 5)), JointSparsePCA(1, 2))


def test_a_half_with_nothing_to_fit_selects_nothing(spike):
    X = spike[0]
    rare = np.arange(len(X)) < 2
    with pytest.warns(StructureWarning, match="halves had nothing to fit") as caught:
        shares = stability_selection(X, SparsePLS(1, (3, 1)), Y=rare, n_subsamples=20)
    assert shares[-1] == pytest.approx(1 - caught[0].message.fields["count"] / 20)
    groups = np.arange(len(X)).clip(0, 2)  # two of the three have one row each
    with pytest.warns(StructureWarning, match="halves had nothing to fit"):
        stability_selection(X, JointSparsePCA(1, 5), groups=groups, n_subsamples=6)


def test_a_refusal_says_that_it_concerns_a_half(spike):
    with pytest.raises(ValueError, match=r"A half of the rows .* two groups"):
        stability_selection(spike[0], SparsePowerPCA(), groups=np.arange(200) % 3)
