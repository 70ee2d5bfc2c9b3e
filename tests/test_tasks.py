"""Tasks that differ: their scales, an unruly pair, a shared leak, and the report."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from format_1 import make
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from sparsepc import FantopePCA, MetaSparsePCA, StructureWarning, plots
from sparsepc.datasets import factor_loadings, factor_rows
from sparsepc.estimators import meta
from sparsepc.studies.meta.generators import task_labels
from sparsepc.studies.single.tables import personality

pytestmark = pytest.mark.filterwarnings("error")

UNION, TASKS = list(range(8)), task_labels(10, 40)


@pytest.fixture
def X(rng):
    return factor_rows(rng, factor_loadings(20, background=0), 400)


def in_own_units(rng, X):
    return (X + rng.normal(size=(10, 20))[TASKS]) * rng.lognormal(0, 2, (10, 20))[TASKS]


def by_hand(X, tasks=TASKS):
    return np.array(
        pd.DataFrame(X).groupby(tasks).transform(lambda x: (x - x.mean()) / x.std())
    )


@pytest.mark.parametrize("penalty", ["auto", "cv", 0.2])
@pytest.mark.parametrize("m", [10, 2])
def test_each_task_may_have_its_own_units(rng, X, penalty, m):
    mixed, tasks = in_own_units(rng, X)[: 40 * m], TASKS[: 40 * m]
    Z = by_hand(mixed, tasks)
    model, plain = (
        MetaSparsePCA(2, penalty, scale="task").fit(A, tasks=tasks) for A in (mixed, Z)
    )
    assert_allclose(model.projection_, plain.projection_, atol=1e-5)
    pooled = MetaSparsePCA(2, model.penalty_).fit(Z, tasks=tasks)
    assert_allclose(model.projection_, pooled.projection_, atol=1e-5)
    scores = model.transform(mixed, tasks)
    assert_allclose(scores, Z @ model.components_.T, atol=1e-9)
    back = model.transform(model.inverse_transform(scores, tasks), tasks)
    assert_allclose(back, scores, atol=1e-9)
    share = model.explained_variance_ratio_.sum()
    assert model.score(mixed, tasks=tasks) == pytest.approx(share)
    assert model.score(7 * mixed, tasks=tasks + 100) == pytest.approx(share)


def test_every_form_of_input_is_standardised_alike(rng, X):
    mixed = X.clip(0) * rng.lognormal(0, 2, (10, 20))[TASKS]
    mixed[TASKS == 3, 0] = 0.1  # constant in one task, so it adds nothing there
    Z, model = np.nan_to_num(by_hand(mixed)), MetaSparsePCA(2, 0.1, scale="task")
    Z[TASKS == 3, 0] = 0
    expected = MetaSparsePCA(2, 0.1).fit(Z, tasks=TASKS)
    for table in (mixed, csr_array(mixed)):
        scores = model.fit_transform(table, tasks=TASKS)
        assert_allclose(scores, expected.transform(Z, TASKS), atol=1e-6)
    each = [np.cov(mixed[t == TASKS].T) for t in range(10)]
    model.fit_covariances(each, [40] * 10)
    assert_allclose(model.projection_, expected.projection_, atol=1e-6)
    auto = MetaSparsePCA(2, scale="task").fit_covariances(each, [40] * 10)
    assert auto.support_.tolist() == UNION
    holed = np.where(rng.random(X.shape) < 0.1, np.nan, mixed)
    model.set_params(missing="pairwise").fit(holed, tasks=TASKS)
    assert_allclose(model.task_scales_[0], np.nanstd(holed[:40], axis=0, ddof=1))
    assert set(UNION) <= set(model.support_)
    assert model.adapt(X).support_.tolist() == UNION


def test_only_the_pooled_estimator_has_tasks_to_scale_by(X):
    with pytest.raises(ValueError, match="scale must be True or False"):
        FantopePCA(scale="task").fit(X)
    with pytest.raises(ValueError, match=r"one of \('task',\), not 'tasks'"):
        MetaSparsePCA(scale="tasks").fit(X, tasks=TASKS)


@pytest.mark.parametrize(
    ("factor", "columns", "word"),
    [(2.54, 20, "more"), (1 / 2.54, 20, "less"), (1000, 1, "more"), (0.1, 1, "less")],
)
def test_other_units_are_named_until_tasks_are_scaled(rng, factor, columns, word):
    X, tasks = (
        factor_rows(rng, factor_loadings(20, background=0), 1000),
        task_labels(10, 100),
    )
    X[tasks == 4, :columns] *= factor
    with pytest.warns(StructureWarning, match=f"far {word} in task 4 .*scale='task'"):
        MetaSparsePCA(2, 0.1, scale=True).fit(X, tasks=tasks)
    assert MetaSparsePCA(2, scale="task").fit(X, tasks=tasks).support_.tolist() == UNION


@pytest.mark.parametrize(("factor", "rows"), [(10, 5), (10, 30), (0.1, 30)])
def test_one_task_in_other_units_is_brought_to_the_others(rng, factor, rows):
    tasks = task_labels(20, rows)
    for _ in range(5):
        X = rng.normal(size=(len(tasks), 40))
        X[:, :5] += 2 * rng.normal(size=(len(tasks), 1))
        mixed = X * np.where(tasks == 7, factor, 1)[:, None]
        each = [np.cov(mixed[tasks == task].T) for task in range(20)]
        with pytest.warns(StructureWarning, match=r"task\(s\) 7\) were brought"):
            model = MetaSparsePCA().fit(mixed, tasks=tasks)
            pooled = MetaSparsePCA().fit_covariances(each, [rows] * 20)
        assert model.support_.tolist() == pooled.support_.tolist() == [0, 1, 2, 3, 4]
        sizes = (
            model.transform(mixed, tasks)[tasks == 7]
            / (MetaSparsePCA().fit(X, tasks=tasks).transform(X, tasks)[tasks == 7])
        )
        assert 0.7 < np.median(sizes) < 1.4
        assert model.score(mixed, tasks=tasks) > 0.25


def test_the_papers_estimator_pools_the_covariances_as_they_are(X):
    X[TASKS == 0] *= 10
    with pytest.warns(StructureWarning, match="left as they are"):
        model = MetaSparsePCA(2, 2.0, match_units=False).fit(X, tasks=TASKS)
    pooled = np.mean([np.cov(X[task == TASKS].T) for task in range(10)], axis=0)
    plain = FantopePCA(2, 2.0).fit_covariance(pooled)
    assert_allclose(model.projection_, plain.projection_, atol=1e-6)


def test_a_novel_task_in_other_units_borrows_as_it_would_in_the_pools(rng, X):
    pool = MetaSparsePCA(2).fit(X, tasks=TASKS)
    novel = factor_rows(rng, factor_loadings(20, background=0), 30)
    with pytest.warns(StructureWarning, match="brought to the others' scale"):
        larger = pool.borrow(10 * novel)
    assert larger.support_.tolist() == UNION
    assert larger.weight_ == pytest.approx(pool.borrow(novel).weight_, abs=0.05)
    assert larger.transform(10 * novel).std() < 2


def test_an_unruly_pair_is_capped_or_named(rng):
    X = factor_rows(rng, factor_loadings(50, correlation=0.4, background=0), 1800)
    X[:150, 8:10] += 4 * rng.standard_normal((150, 1))
    X, tasks = pd.DataFrame(X).add_prefix("v"), task_labels(12, 150)
    with pytest.warns(StructureWarning) as caught:
        model = MetaSparsePCA(2, scale=True, match_units=False).fit(X, tasks=tasks)
        MetaSparsePCA(2, match_units=False).fit(X, tasks=tasks)
        assert MetaSparsePCA(2).fit(X, tasks=tasks).support_.tolist() == UNION
    (named,) = (str(w.message) for w in caught if "noisiest" in str(w.message))
    assert "most often 'v8', 'v9'" in named and "at least 8 column" in named
    assert model.support_.tolist() == UNION
    assert model.penalty_ < 0.4 < np.median(model.noise_maxima_)


def test_a_strong_signal_is_no_unruly_pair(rng):
    X = rng.normal(size=(400, 30))
    X[:, :4] += 4 * rng.normal(size=(400, 1))
    model = MetaSparsePCA().fit(X, tasks=TASKS)
    assert model.support_.tolist() == [0, 1, 2, 3]
    assert model.penalty_ == np.median(model.noise_maxima_)


@pytest.mark.parametrize("penalty", ["auto", "cv"])
def test_a_floor_keeps_out_a_shared_leak(rng, penalty):
    X, tasks = (
        factor_rows(rng, factor_loadings(12, background=0), 20_000),
        task_labels(100, 200),
    )
    X[:, 8] += 0.1 * X[:, 0]
    assert 8 in MetaSparsePCA(2, penalty).fit(X, tasks=tasks).support_
    floored = MetaSparsePCA(2, penalty, min_penalty=0.15).fit(X, tasks=tasks)
    assert floored.support_.tolist() == UNION and floored.penalty_ == 0.15
    assert (
        FantopePCA(2, min_penalty=1e-3).fit(X).penalty_ == FantopePCA(2).fit(X).penalty_
    )


def test_a_model_of_format_1_says_why_it_cannot_lend():
    stored = pickle.loads((make.HERE / "objects.pickle").read_bytes())
    meta = pickle.loads(stored["MetaSparsePCA"][0])
    assert (meta.task_scales_ == meta.scale_).all() and meta.min_penalty == 0
    with pytest.raises(ValueError, match="earlier release"):
        meta.borrow(make.table()[0])


def test_the_score_is_that_of_the_others_principal_components(X):
    report = MetaSparsePCA(2).task_report(X, TASKS)
    each = np.array([np.cov(X[t == TASKS, :8].T) for t in range(10)])
    for task, S in enumerate(each):
        V = np.linalg.eigh(each.sum(axis=0) - S)[1][:, -2:]
        assert report.score[task] == pytest.approx(np.trace(V.T @ S @ V) / S.trace())
    assert report.rows.eq(40).all() and report.outlier.dtype == bool
    assert ((report.low < report.expected) & (report.expected < report.high)).all()


@pytest.mark.parametrize("scale", [True, "task"])
def test_a_scrambled_task_of_real_answers_is_flagged_alone(rng, scale):
    X = personality().sample(600, random_state=0)
    site = pd.Series(rng.choice(list("abcde"), len(X)), X.index)
    X.loc[site == "c"] = X[site == "c"].to_numpy()[:, rng.permutation(25)]
    model = MetaSparsePCA(5, scale=scale)
    report = model.task_report(X, site)
    assert report.index[report.outlier].tolist() == ["c"]
    assert report.rows.to_dict() == site.value_counts().to_dict()
    assert not hasattr(model, "components_")
    ax = plots.plot_task_report(report.rename({"a": "$a$"}), most=3)
    assert ax.get_yticklabels()[0].get_text() == f"c ({(site == 'c').sum()})"
    assert [len(line.get_xdata()) for line in ax.lines] == [2, 1]
    plt.close()


def test_sparse_rows_and_fitted_models_give_the_same_report(X):
    model = MetaSparsePCA(2, 0.1)
    expected = model.task_report(X.clip(0), TASKS)
    again = model.fit(X[:50]).task_report(csr_array(X.clip(0)), TASKS)
    pd.testing.assert_frame_equal(again, expected, atol=1e-9)


def test_groups_are_dealt_whole_and_copies_count_once(rng, X):
    repeated, groups = X[::8].repeat(8, axis=0), task_labels(50, 8)
    nearly = repeated + 0.01 * rng.normal(size=repeated.shape)
    model = MetaSparsePCA(2, 0.2)
    by_rows, whole = (
        model.task_report(nearly, TASKS, groups=g) for g in (None, groups)
    )
    assert whole.units.eq(5).all() and by_rows.outlier.sum() > 2 > whole.outlier.sum()
    once = model.task_report(X[::8], TASKS[::8])
    pd.testing.assert_frame_equal(model.task_report(repeated, TASKS), once)


def test_a_report_needs_something_to_compare(X):
    with pytest.raises(ValueError, match="at least two tasks"):
        MetaSparsePCA().task_report(X, np.zeros(400))
    with pytest.raises(ValueError, match="Each task is a single group"):
        MetaSparsePCA().task_report(X, TASKS, groups=TASKS)
    with pytest.raises(TypeError, match="task_report"):
        plots.plot_task_report(MetaSparsePCA())
    with pytest.raises(ValueError, match="more than 2 column"):
        MetaSparsePCA(2).task_report(X[:, :2], TASKS)


def test_a_fit_of_only_k_variables_still_gives_a_report(X):
    X[:40] = X[:40, ::-1]
    with pytest.warns(StructureWarning, match="diagonal"):
        report = MetaSparsePCA(2, 9.0).task_report(X, TASKS)
    assert report.index[report.outlier].tolist() == [0]


def test_scores_without_labels_are_flagged_if_tasks_have_their_own_scales(X):
    model = MetaSparsePCA(2, scale="task").fit(X, tasks=TASKS)
    with pytest.warns(UserWarning, match="divided by one scale"):
        model.transform(X)


def test_a_report_leaves_out_the_variables_that_its_fit_doubts(rng, monkeypatch):
    X = rng.normal(size=(120, 6)) + rng.normal(size=(120, 1))
    tasks = np.arange(120) % 3
    model = MetaSparsePCA(1, 0.01)
    without = model.task_report(X[:, :4], tasks)
    assert not np.allclose(model.task_report(X, tasks).score, without.score)

    def doubting(*arguments):
        fitted = fit_sample(*arguments)
        fitted.doubtful_ = [4, 5]
        return fitted

    fit_sample = meta.fit_sample
    monkeypatch.setattr(meta, "fit_sample", doubting)
    np.testing.assert_allclose(model.task_report(X, tasks).score, without.score)
