import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from sparsepc import (
    FantopePCA,
    JointSparsePCA,
    MetaSparsePCA,
    PowerPCA,
    SparsePLS,
    SparsePowerPCA,
    StructureWarning,
)
from sparsepc.plots import (
    plot_biplot,
    plot_heatmap,
    plot_loadings,
    plot_path,
    plot_tuning,
)
from sparsepc.sample.pooling import RowSample

KINDS = [PowerPCA, SparsePowerPCA, JointSparsePCA, FantopePCA, MetaSparsePCA]
every_kind = pytest.mark.parametrize("kind", KINDS)
OTHERS = FantopePCA(missing="pairwise"), JointSparsePCA(nonnegative=True), SparsePLS()
PAIRS = np.array([[1, 1, 0, 0], [0, 0, 1, 1]]) / np.sqrt(2)


@pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning", "ignore:y is ignored")
@parametrize_with_checks([*(kind() for kind in KINDS), *OTHERS])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_classical_pca_agrees_with_scikit_learn(spike):
    ours, theirs = PowerPCA(3).fit(spike[0]), PCA(3).fit(spike[0])
    assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    assert_allclose(ours.transform(spike[0]), theirs.transform(spike[0]), atol=1e-5)


@pytest.mark.parametrize(
    "model",
    [PowerPCA(2), SparsePowerPCA(2, 2), JointSparsePCA(2, 2), FantopePCA(2, 0.5)],
)
def test_known_values(blocks, model):
    X = blocks + np.array([100, -50, 7, 0])
    model.fit(X)
    assert_allclose(model.components_, PAIRS, atol=1e-7)
    assert_allclose(model.explained_variance_ratio_, [7.2 / 11.2, 3.2 / 11.2])
    assert model.score(X) == pytest.approx(10.4 / 11.2)
    assert_allclose(model.transform(X[:1]), [[18**0.5, 0]], atol=1e-7)
    assert_allclose(model.inverse_transform(model.transform(X[:2])), X[:2], atol=1e-6)
    first = model.summary().loc[("PC1", 0)]
    assert_allclose(first, [0.5**0.5, 0.9**0.5, *[7.2 / 11.2] * 3, 1, 0], atol=1e-7)


def test_oblique_loadings_are_not_counted_twice(blocks):
    model = PowerPCA(2).fit(blocks)
    model._describe(RowSample(blocks).X, np.array([PAIRS[0], [1, 0, 0, 0]]))
    assert model.explained_variance_ratio_.sum() == pytest.approx(8 / 11.2)
    assert_allclose(
        model.inverse_transform(model.transform(blocks[:1])), blocks[:1], atol=1e-12
    )


def test_running_total_never_exceeds_pca(rng):
    X = rng.normal(size=(30, 6)) @ rng.normal(size=(6, 6))
    sparse, dense = (
        m.fit(X).explained_variance_ratio_ for m in (SparsePowerPCA(6, 4), PowerPCA(6))
    )
    assert (sparse.cumsum() <= dense.cumsum() + 1e-12).all()


@every_kind
@pytest.mark.parametrize("scale", [False, True])
def test_units_change_no_loading(spike, kind, scale):
    fit, *scaled = (kind(scale=scale).fit(c * spike[0]) for c in (1, 1e-8, 1e8))
    for other in scaled:
        assert_allclose(other.components_, fit.components_, atol=1e-6)


@every_kind
def test_input_types_agree_and_are_left_alone(spike, kind):
    whole = (10 * spike[0]).round()
    frozen = whole.to_numpy(copy=True)
    frozen.flags.writeable = False
    expected = kind().fit(frozen).components_
    for dtype in (int, "float32", "Int64", "Float64", object, str):
        table = whole.astype(dtype)
        assert_allclose(kind().fit(table).components_, expected, atol=1e-7)
        pd.testing.assert_frame_equal(table, whole.astype(dtype))


@every_kind
def test_names_survive_pipelines_and_pickles(spike, kind):
    frame, truth = spike
    pipeline = make_pipeline(StandardScaler(), kind()).set_output(transform="pandas")
    scores = pipeline.fit_transform(frame)
    restored = pickle.loads(pickle.dumps(pipeline))
    pd.testing.assert_frame_equal(restored.transform(frame), scores)
    assert restored[-1].loadings_.index.equals(frame.columns)
    assert set(frame.columns[truth]) <= set(restored[-1].support_names_)


def test_grid_search_uses_the_score(spike):
    search = GridSearchCV(SparsePowerPCA(), {"n_nonzero": [1, 5, 50]}).fit(spike[0])
    assert search.best_params_ == {"n_nonzero": 5}


@every_kind
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda t: t.assign(site="Leeds"), "not numeric: 'site' .row 0 is 'Leeds'"),
        (lambda t: t.assign(day=pd.Timestamp("2020-01-01")), "not numeric: 'day'"),
        (lambda t: t.assign(kind=pd.Categorical([1, 2] * 100)), "not numeric: 'kind'"),
        (lambda t: t.assign(dose=0.1), "constant columns: 'dose'"),
        (
            lambda t: t.rename(columns={"gene1": "gene0"}),
            "repeated column names: 'gene0'",
        ),
        (lambda t: t.mask(t == t.iloc[2, 1]), "1 missing .* row 2, column 'gene1'"),
        (lambda t: t.astype("Float64").mask(t == t.iloc[2, 1]), "1 missing .*'gene1'"),
        (lambda t: t.mask(t == t.iloc[2, 1], np.inf), "1 infinite .* column 'gene1'"),
        (lambda t: 0 * t + 0.3, "Every column is constant"),
        (lambda t: t[[]], "no columns.*separator"),
    ],
)
def test_bad_tables_are_named(spike, kind, spoil, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        kind(scale=True).fit(spoil(spike[0]))


def test_a_decimal_comma_is_not_guessed():
    table = pd.read_csv(io.StringIO("a;b\n1,5;2\n2,5;1\n4,0;7"), sep=";")
    with pytest.raises(ValueError, match=r"'a' \(row 0 is '1,5'\)"):
        PowerPCA().fit(table)


@pytest.mark.parametrize("names", [list("abcd"), [10, 20, 30, 40]])
def test_transform_names_wrong_columns(blocks, names):
    table = pd.DataFrame(blocks, columns=names)
    model = PowerPCA().fit(table)
    for wrong, cause in [
        (table.iloc[:, 1:], f"missing {names[0]!r}"),
        (table.assign(z=1), "extra 'z'"),
        (table.iloc[:, [1, 0, 2, 3]], f"out of order {names[1]!r}, {names[0]!r}"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.transform(wrong)


@every_kind
def test_a_constant_column_gets_no_weight(spike, kind):
    assert "dose" not in kind().fit(spike[0].assign(dose=0.1)).support_names_


def test_too_large_a_penalty_names_the_largest_useful_one(blocks):
    with pytest.warns(StructureWarning, match=r"diagonal.*below 3\.2"):
        FantopePCA(penalty=5).fit(blocks)


def test_plots_draw_the_fitted_numbers(spike):
    frame, truth = spike
    model = SparsePowerPCA().fit(frame)
    labels = [label.get_text() for label in plot_loadings(model).get_yticklabels()]
    assert sorted(labels) == sorted(model.support_names_)
    assert_allclose(
        plot_tuning(model).lines[0].get_ydata().astype(float), model.tuning_curve_.mean
    )
    named = {text.get_text() for text in plot_path(frame).get_legend().get_texts()}
    assert named == set(frame.columns[truth])
    with pytest.raises(ValueError, match="no tuning curve"):
        plot_tuning(PowerPCA().fit(frame))


def test_a_constant_column_is_seen_in_a_long_table(rng):
    X = rng.normal(size=(50_000, 3))
    X[:, 2] = 0.1
    with pytest.raises(ValueError, match="constant columns: 2"):
        PowerPCA(scale=True).fit(X)
    with pytest.raises(ValueError, match="constant columns: 2"):
        MetaSparsePCA(scale=True).fit_covariances([np.cov(X[:20].T)], [20])


@pytest.mark.filterwarnings("error")
def test_columns_in_very_different_units(rng):
    X = rng.normal(size=(50, 3)) * [0, 1e6, 1]
    assert SparsePowerPCA(2, n_nonzero=1).fit(X).support_.tolist() == [1, 2]


def test_a_row_of_totals_is_noticed(spike):
    with pytest.warns(UserWarning, match="holds totals"):
        PowerPCA().fit(np.vstack([spike[0], spike[0].sum()]))


@every_kind
def test_a_failed_fit_leaves_the_earlier_one_whole(spike, kind):
    model = kind(scale=True).fit(spike[0])
    before = model.summary()
    with pytest.raises(ValueError, match="constant"):
        model.fit(spike[0].add_prefix("new ").assign(dose=1))
    pd.testing.assert_frame_equal(model.summary(), before)


def test_variables_may_be_named(spike):
    frame, truth = spike
    by_name = FantopePCA(variables=frame.columns[truth[:3]]).fit(frame)
    assert by_name.support_.tolist() == sorted(truth[:3])
    with pytest.raises(ValueError, match="'dose', which is not a column"):
        FantopePCA(variables=["dose"]).fit(frame)


def test_warnings_point_at_the_callers_line(blocks):
    with pytest.warns(StructureWarning) as caught:
        FantopePCA(penalty=5).fit(blocks)
    assert caught[0].filename == __file__


def test_a_numeric_penalty_has_the_units_of_a_covariance(spike):
    def loadings(factor, penalty, **options):
        return FantopePCA(1, penalty, **options).fit(factor * spike[0]).components_

    assert_allclose(loadings(10, 50), loadings(1, 0.5), atol=1e-6)
    assert_allclose(
        loadings(10, 0.3, scale=True), loadings(1, 0.3, scale=True), atol=1e-6
    )
    assert np.count_nonzero(loadings(10, 0.5)) > np.count_nonzero(loadings(1, 0.5))


def test_the_heat_map_groups_variables_and_leaves_zeros_blank(blocks):
    frame = pd.DataFrame(np.c_[blocks, 0 * blocks[:, 0]], columns=list("abcde"))
    model = JointSparsePCA(2, 2).fit(frame[list("caebd")])
    ax = plot_heatmap(model)
    assert [label.get_text() for label in ax.get_yticklabels()] == list("abcd")
    assert_allclose(ax.collections[0].get_array().filled(0), PAIRS.T)
    assert ax.collections[0].get_array().mask.sum() == 4
    assert plot_heatmap(model, most=2).get_ylabel() == "top 2 of 4 variables"


def test_the_biplot_draws_scores_by_class_and_correlations_as_arrows(spike):
    model, classes = JointSparsePCA(3, 3).fit(X := spike[0]), np.arange(200) % 2
    ax = plot_biplot(model, X, (2, 0), labels=classes, most=4)
    scores = model.transform(X)[:, [2, 0]]
    odd = ax.collections[1].get_offsets()
    assert_allclose(odd, scores[1::2] / np.abs(scores).max(axis=0))
    assert len(ax.texts) == 4 and (ax.get_xlabel(), ax.get_ylabel()) == ("PC3", "PC1")
    for text in ax.texts:
        assert_allclose(text.xy[0], np.corrcoef(X[text.get_text()], scores[:, 0])[0, 1])
    with pytest.raises(ValueError, match="needs two components"):
        plot_biplot(PowerPCA().fit(X), X)


def test_names_are_drawn_as_text_and_never_as_formulas(blocks):
    X = pd.DataFrame(blocks, columns=[r"$\x$", "_b", "$c_$", "d"])
    model = JointSparsePCA(2, 2).fit(X)
    path = plot_path(X, labelled=2)
    biplot = plot_biplot(model, X, labels=[r"$\y$"] * 3 + ["_z"] * 3)
    for ax in (plot_loadings(model), plot_heatmap(model), path, biplot):
        ax.figure.canvas.draw()  # a bad formula would raise
    assert [len(ax.get_legend().texts) for ax in (path, biplot)] == [2, 2]


def test_the_tuning_plot_of_the_cut_marks_the_listed_correlations():
    model = JointSparsePCA(scale=True).fit(load_wine().data)
    everything, listed = (line.get_ydata() for line in plot_tuning(model).lines)
    assert_allclose(everything, np.sort(np.abs(model.correlations_[0]))[::-1])
    assert_allclose(listed, np.sort(model.summary().correlation.abs())[::-1])


def test_the_tuning_plot_of_a_summary_shows_what_chose_it():
    model = JointSparsePCA(2, scale=True, keep=0.95).fit(load_wine().data)
    ax = plot_tuning(model)
    assert_allclose(ax.lines[0].get_ydata().astype(float), model.predicted_curve_.mean)
    assert ax.lines[-1].get_xdata()[0] == model.n_nonzero_
