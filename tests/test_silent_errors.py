"""Ordinary inputs that could give a wrong answer give the right one, or a message."""

import pickle
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.datasets import load_breast_cancer, load_wine

from sparsepc import (
    ConvergenceWarning,
    FantopePCA,
    JointSparsePCA,
    MetaSparsePCA,
    PowerPCA,
    SparsePowerPCA,
    StructureWarning,
    fantope_admm,
    parallel_analysis,
    power_method,
    sparse_pls,
    sparse_power_method,
    sparse_power_path,
    stability_selection,
)
from sparsepc.plots import plot_path

pytestmark = pytest.mark.filterwarnings("error")
KINDS = [PowerPCA, SparsePowerPCA, JointSparsePCA, FantopePCA, MetaSparsePCA]


def messages(work):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        work()
    return " ".join(str(warning.message) for warning in caught)


def with_factor(rng, n, p, s, weight=1.5):
    X = rng.normal(size=(n, p))
    X[:, :s] += weight * rng.normal(size=(n, 1))
    return X


@pytest.fixture
def sites(rng):
    X = pd.DataFrame(with_factor(rng, 400, 20, 5))
    return X, pd.Series(np.arange(400) % 10).map("site {}".format)


@pytest.mark.parametrize("named", [False, True])
def test_labels_are_never_paired_with_other_rows(sites, named):
    X, site = (part.rename("row {}".format) if named else part for part in sites)
    model = MetaSparsePCA().fit(X, tasks=site)
    wrong = {"is in another order": site.sort_values()}
    if named:
        wrong["lacks 'row 7'"] = site.rename({"row 7": "row 777"})
    for cause, labels in wrong.items():
        for use in (
            partial(MetaSparsePCA().fit, X, tasks=labels),
            partial(MetaSparsePCA().fit, X, tasks=site, groups=labels),
            partial(SparsePowerPCA().fit, X, groups=labels),
            partial(FantopePCA().fit, X, groups=labels),
            partial(model.transform, X, labels),
            partial(model.score, X, tasks=labels),
            partial(model.adapt, X, groups=labels),
        ):
            with pytest.raises(ValueError, match=cause):
                use()
        # A lag or a permutation test pairs other rows on purpose, so these only warn.
        for use in (
            partial(sparse_pls, X, X.loc[:, :3].set_axis(labels.index), n_nonzero=2),
            partial(power_method, X.T, start=pd.Series(1.0, labels.index)),
        ):
            assert cause in messages(use)


def test_labels_go_by_position_where_one_side_has_no_index_of_its_own(sites):
    X, site = (part.sample(300, random_state=0) for part in sites)
    expected = MetaSparsePCA(1, 0.5).fit(X, tasks=site).components_
    model, reset = MetaSparsePCA(1, 0.5), X.reset_index(drop=True)
    assert_allclose(model.fit(X, tasks=pd.Series(list(site))).components_, expected)
    model.fit(X.sort_index().reset_index(drop=True), tasks=site.sort_index())
    assert_allclose(model.components_, expected, atol=1e-6)
    with pytest.warns(UserWarning, match="not labelled as X is"):  # it may be wrong
        assert_allclose(model.fit(reset, tasks=site).components_, expected)


def test_a_covariance_is_not_taken_for_rows_in_silence():
    S = load_wine(as_frame=True).data.corr()
    for use in (
        *(kind().fit for kind in KINDS),
        parallel_analysis,
        plot_path,
        partial(stability_selection, n_nonzero=4),
        partial(sparse_power_method, n_nonzero=4),
        lambda S: list(sparse_power_path(S, [4])),
    ):
        assert "fit_covariance" in messages(partial(use, S.round(2)))
    share = SparsePowerPCA(1, 4).fit_covariance(S).explained_variance_ratio_[0]
    assert share == pytest.approx(0.237, abs=5e-4)


def thinly_paired(X, shared):
    X[: 100 - shared, -1], X[100:, -2] = np.nan, np.nan
    return X


@pytest.mark.parametrize("shared", [1, 2, 3])
def test_a_thin_pair_does_not_pass_for_structure(rng, shared):
    model, flagged = FantopePCA(missing="pairwise", scale=True), 0
    for _ in range(30):
        X = thinly_paired(rng.normal(size=(200, 20)), shared)
        said = messages(partial(model.fit, X))
        assert "such as 18, 19, share too few observed rows" in said
        flagged += "spurious" in said or "diagonal" in said
    assert flagged >= 24


@pytest.mark.parametrize("model", [FantopePCA(), SparsePowerPCA(1, 4)])
def test_one_shared_row_does_not_displace_a_real_support(rng, model):
    X = thinly_paired(with_factor(rng, 200, 20, 4, 1), 1)
    X[99, -2:] = 2
    with pytest.warns(StructureWarning, match="too few observed rows"):
        model.set_params(missing="pairwise", scale=True).fit(X)
    assert model.support_.tolist() == [0, 1, 2, 3]


def test_a_pair_is_thin_beside_the_others(rng):
    for _ in range(10):
        X = with_factor(rng, 2000, 20, 4, 0.6)
        X[1012:, -1] = X[:1000, -2] = np.nan
        with pytest.warns(StructureWarning, match="too few observed rows"):
            model = SparsePowerPCA(1, 2, scale=True, missing="pairwise").fit(X)
        assert model.support_.max() < 4


def test_parallel_analysis_has_no_hidden_cap(rng):
    X = rng.normal(size=(1000, 100)) + 2 * rng.normal(size=(1000, 25)).repeat(4, axis=1)
    assert parallel_analysis(X, n_permutations=9) == 25
    with pytest.warns(StructureWarning, match="stopped at max_components=10"):
        assert parallel_analysis(X, 10, n_permutations=9) == 10


@pytest.mark.parametrize(
    "model", [SparsePowerPCA(2, [6, 5]), FantopePCA(2), PowerPCA(2)]
)
def test_gaps_are_filled_by_least_squares(rng, model):
    X = with_factor(rng, 300, 12, 6)
    X[:, 4:9] += 1.2 * rng.normal(size=(300, 1))
    model.set_params(missing="pairwise", scale=True).fit(X)
    rows = model.inverse_transform([[2, 0], [2, -1], [1, 1]])
    rows[:2, ::2] = np.nan
    assert_allclose(model.transform(rows), [[2, 0], [2, -1], [1, 1]], atol=1e-9)
    assert np.isnan(model.transform(np.full((1, 12), np.nan))).all()


def test_shares_that_are_scaled_back_say_so(rng):
    X = with_factor(rng, 150, 20, 10, 3)
    X[rng.random(X.shape) < 0.5] = np.nan
    with pytest.warns(StructureWarning, match="pass 100%"):
        model = PowerPCA(12, missing="pairwise").fit(X)
    assert model.explained_variance_ratio_.sum() == pytest.approx(1)


def test_an_unseen_task_is_scored_about_its_own_mean(sites):
    X, site = sites
    model, moved = MetaSparsePCA().fit(X, tasks=site), X[site == "site 3"] + 50
    known = model.score(moved - 50, tasks=["site 3"] * 40)
    assert model.score(moved, tasks=["new"] * 40) == pytest.approx(known)
    with pytest.warns(UserWarning, match="overall mean"):  # one row has no spread
        assert model.score(X[:5], tasks=list("abcde")) > 0.1
    for use, given in ((model.transform, moved[:1]), (model.inverse_transform, [[1]])):
        with pytest.warns(UserWarning, match=r"not seen task\(s\) 'new'") as caught:
            use(given, ["new"])
        assert caught[0].filename == __file__


@pytest.mark.parametrize("variance", [1e4, 1e10, 1e14, 1e40])
def test_an_unrelated_giant_leaves_the_rest_of_the_fantope_alone(rng, variance):
    S = np.cov(with_factor(rng, 300, 20, 4, 1).T)
    small, whole = fantope_admm(S, 1, 0.12), np.pad(S, (0, 1))
    whole[-1, -1] = variance
    fit = fantope_admm(whole, 2, 0.12)
    assert fit.converged and fit.support.tolist() == [*small.support, 20]
    assert_allclose(fit.projection[:20, :20], small.projection, atol=1e-6)
    assert fit.objective == pytest.approx(small.objective + variance - 0.12, rel=1e-11)
    warm = fantope_admm(whole, 2, 0.2, warm_start=fit)
    assert warm.support.tolist() == [*fantope_admm(S, 1, 0.2).support, 20]


@pytest.mark.parametrize("penalty", [0, 0.1])
def test_small_variances_are_ranked_beside_a_giant(penalty):
    S = np.diag([0.1, 0.2, 0.3, 0.4, 1e14])
    assert fantope_admm(S, 2, penalty).support.tolist() == [3, 4]
    assert SparsePowerPCA(2, 1).fit_covariance(S).support_.tolist() == [3, 4]


@pytest.mark.parametrize("shape", [(1000, 200), (100, 600), (3000, 20)])
def test_a_giant_column_does_not_stall_the_power_method(rng, shape):
    X = rng.normal(size=shape)
    X = (X - X.mean(axis=0)) * np.append(1e7, np.ones(shape[1] - 1))
    truth = np.linalg.svd(X, full_matrices=False)[2][:10]
    assert power_method(X, 10).n_iter <= 20
    for V in (PowerPCA(10).fit(X).components_, power_method(X, 10).components):
        assert_allclose(np.abs((V * truth).sum(axis=1)), 1, atol=1e-8)


def test_an_answer_that_round_off_ended_is_not_called_converged(rng):
    X = with_factor(rng, 300, 20, 4)
    for model, giant in ((PowerPCA(5), 1e13), (FantopePCA(2, 0.2), 1e6)):
        said = messages(partial(model.fit, X * np.append(np.ones(19), giant)))
        assert "Round-off allows no better" in said and not model.converged_
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        FantopePCA(2, 0.2, max_iter=1).fit(X)


def test_mixed_units_that_do_no_harm_draw_no_warning(rng):
    assert FantopePCA(2, 0).fit(load_breast_cancer().data).converged_
    assert PowerPCA().fit(1e-9 * rng.normal(size=(9, 9))).converged_


def test_a_giant_variance_does_not_excuse_an_asymmetry():
    S = np.diag([1, 1, 1e10])
    S[0, 1] = 0.5
    with pytest.raises(ValueError, match=r"not symmetric: entry \(0, 1\)"):
        fantope_admm(S, 1, 0.1)


@pytest.mark.parametrize(("factor", "last"), [(10, 19), (5, 19), (10, 2), (100, 0)])
@pytest.mark.parametrize("scale", [False, True])
def test_a_task_in_other_units_is_named(sites, factor, last, scale):
    X, site = sites
    model = MetaSparsePCA(scale=scale).fit(X, tasks=site)
    assert model.support_.tolist() == [0, 1, 2, 3, 4]
    X.loc[site == "site 3", :last] *= factor
    each = [rows.cov() for _, rows in X.groupby(site)]
    for task, fit in (
        ("'site 3'", partial(model.fit, X, tasks=site)),
        ("'site 3'", partial(model.fit, csr_array(X.clip(lower=0)), tasks=site)),
        ("3", partial(model.fit_covariances, each, [40] * 10)),
    ):
        assert f"Column 0 varies far more in task {task} " in messages(fit)


@pytest.mark.parametrize("sizes", [[2] * 80, [3] * 7, [4, 4], [5] * 35, [2, 2, 150]])
def test_small_tasks_are_not_accused_by_chance(rng, sizes):
    tasks, wine = np.repeat(np.arange(len(sizes)), sizes), load_wine().data
    for _ in range(20):
        X = rng.permutation(wine)[: len(tasks)]
        fit = partial(MetaSparsePCA(penalty=1e9).fit, X, tasks=tasks)
        assert "varies far more" not in messages(fit)


def test_means_do_not_pass_for_structure_in_silence(rng):
    both = with_factor(rng, 200, 20, 4)
    X, Y = both[:, ::2].copy(), both[:, 1::2].copy()
    assert np.flatnonzero(sparse_pls(X, Y, n_nonzero=2).x_weights).tolist() == [0, 1]
    X[:, -2:] += 50
    Y[:, -2:] += 50
    blind = PowerPCA().fit_covariance(np.cov(X.T))
    for use in (
        partial(sparse_pls, X, Y, n_nonzero=2),
        partial(sparse_power_method, X, n_nonzero=2),
        partial(blind.transform, X + 50),
        partial(blind.score, X + 50),
    ):
        assert "mostly measure the columns' means" in messages(use)
    assert sparse_pls(X, Y - Y.mean(axis=0), n_nonzero=2).x_weights[:2].all()


BAD_SETTINGS = [
    ("n_components", 0),
    ("n_nonzero", "few"),
    ("n_nonzero", -1),
    ("n_nonzero", [1, 2]),
    ("l1_bound", 0.5),
    ("penalty", "best"),
    ("penalty", -1),
    ("scale", "False"),
    ("assume_centered", "no"),
    ("match_units", "no"),
    ("missing", "drop"),
    ("variables", "gene0"),
    ("variables", []),
    ("n_variables", 0),
    ("n_variables", 2.5),
    ("min_penalty", -0.1),
    ("rule", "junk"),
    ("cv", -4),
    ("grid", 5),
    ("grid", [-1]),
    ("n_starts", 0),
    ("certify", "yes"),
    ("max_work", -1),
    ("nonnegative", "yes"),
    ("objective", "variance"),
    ("keep", 0),
    ("rotate", "varimax"),
    ("tol", "small"),
    ("max_iter", 0.5),
    ("random_state", -1),
    ("n_jobs", 0),
    ("verbose", "yes"),
]


@pytest.mark.parametrize("kind", KINDS)
def test_every_setting_is_checked_before_the_data_are_read(kind):
    assert set(kind().get_params()) <= dict(BAD_SETTINGS).keys()
    for name, value in BAD_SETTINGS:
        if name in kind().get_params():
            model = kind(**{name: value})
            for fit in (model.fit, partial(model.fit_covariance, n_samples=9)):
                with pytest.raises(ValueError, match=name):
                    fit(None)


@pytest.mark.parametrize(
    ("use", "settings"),
    [
        (parallel_analysis, "max_components scale missing n_permutations random_state"),
        (partial(stability_selection, n_nonzero=1), "n_nonzero by_component n_jobs"),
        (plot_path, "scale missing labelled"),
        (power_method, "n_components tol max_iter random_state"),
        (partial(sparse_power_method, n_nonzero=1), "n_starts tol"),
        (partial(sparse_pls, Y=None, n_nonzero=1), "n_starts max_iter"),
        (partial(fantope_admm, n_components=1, penalty=1), "penalty tol"),
    ],
)
def test_functions_check_their_settings_first(use, settings):
    for name in settings.split():
        with pytest.raises(ValueError, match=f"{name} must be"):
            use(None, **{name: "junk"})


def test_variables_may_be_named_in_columns_of_two_levels(sites):
    X = sites[0].set_axis(pd.MultiIndex.from_product([list("abcd"), range(5)]), axis=1)
    names = [("a", 0), ("a", 1), ("a", 3)]
    assert FantopePCA(variables=names).fit(X).support_names_ == names
    with pytest.raises(ValueError, match="'a', which is not a column"):
        FantopePCA(variables=["a"]).fit(X)


def test_sites_passed_as_groups_draw_a_hint(sites):
    with pytest.warns(UserWarning, match="groups are not tasks"):
        MetaSparsePCA().fit(sites[0], groups=sites[1])


def test_a_detached_result_is_small_and_still_a_warm_start(rng):
    S = np.cov(with_factor(rng, 200, 500, 5).T)
    fit = fantope_admm(S, 1, 0.5)
    stored = pickle.dumps(fit.detached())
    assert len(stored) < S.nbytes / 100
    opened = pickle.loads(stored)
    assert_allclose(opened.components, fit.components)
    assert_allclose(opened.projection, fit.projection)
    assert fantope_admm(S, 1, 0.5, warm_start=opened).n_iter == 0
    with pytest.raises(ValueError, match="detached"):
        _ = opened.dual


def test_the_steps_of_the_search_are_counted(rng):
    X = rng.normal(size=(200, 100))
    few, many = (SparsePowerPCA(2, 9, n_starts=n).fit(X).n_iter_ for n in (1, 60))
    assert 2 * 5 < few < many
    assert PowerPCA(2, tol=0.1).fit(X).n_iter_ < PowerPCA(2).fit(X).n_iter_
