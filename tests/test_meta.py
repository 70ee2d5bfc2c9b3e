import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sparsepc import FantopePCA, MetaSparsePCA, StructureWarning, fantope_admm
from sparsepc.datasets import factor_loadings, factor_rows
from sparsepc.sample.pooling import RowSample
from sparsepc.studies.meta.generators import task_labels

LOADINGS = factor_loadings(20, background=0)
UNION = list(range(8))


@pytest.fixture
def sites(rng):
    """Unequal tasks with different means, in shuffled rows."""
    tasks = rng.permutation(np.repeat(np.arange(12), [2, 3, 60, 45] * 3))
    X = factor_rows(rng, LOADINGS, len(tasks)) + 10 * rng.normal(size=(12, 20))[tasks]
    return X, tasks


def covariances(X, tasks):
    return [np.cov(X[tasks == t].T) for t in range(tasks.max() + 1)], np.bincount(tasks)


@pytest.mark.parametrize("scale", [False, True])
def test_rows_and_covariances_give_the_weighted_pool(sites, scale):
    each, sizes = covariances(*sites)
    S = np.average(each, axis=0, weights=sizes)
    S = S / np.sqrt(np.outer(S.diagonal(), S.diagonal())) if scale else S
    expected, model = (
        fantope_admm(S, 2, 0.25).projection,
        MetaSparsePCA(2, 0.25, scale=scale),
    )
    assert_allclose(
        model.fit(sites[0], tasks=sites[1]).projection_, expected, atol=1e-6
    )
    assert_allclose(model.fit_covariances(each, sizes).projection_, expected, atol=1e-6)
    assert model.support_.tolist() == UNION


def test_known_means_use_divisor_n(rng):
    X = rng.normal(size=(9, 4))
    S = RowSample(X, np.array([0] * 2 + [1] * 7), centre=False).covariance.matrix()
    assert_allclose(S, X.T @ X / 9)


def test_transform_uses_a_known_tasks_mean(sites):
    X, tasks = sites
    model = MetaSparsePCA(2).fit(X, tasks=[f"site {t}" for t in tasks])
    rows = X[tasks == 2]
    assert_allclose(model.transform(rows, ["site 2"] * 60).mean(axis=0), 0, atol=1e-10)
    as_new = model.transform(rows + 9, ["new"] * 60)
    assert_allclose(as_new, model.transform(rows, ["site 2"] * 60), atol=1e-10)
    with pytest.warns(UserWarning, match="overall mean"):
        assert_allclose(model.transform(rows[:1], ["new"]), model.transform(rows[:1]))


def test_tasks_pass_through_a_pipeline(sites):
    X, tasks = sites
    expected = MetaSparsePCA(2).fit(X, tasks=tasks).transform(X, tasks)
    pipeline = make_pipeline(FunctionTransformer(), MetaSparsePCA(2))
    assert_allclose(pipeline.fit_transform(X, metasparsepca__tasks=tasks), expected)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline[-1].set_fit_request(tasks=True).set_transform_request(tasks=True)
        assert_allclose(
            pipeline.fit(X, tasks=tasks).transform(X, tasks=tasks), expected
        )


def test_adapt_solves_within_the_union(sites, rng):
    meta = MetaSparsePCA(2, 0.25).fit(
        pd.DataFrame(sites[0]).add_prefix("v"), tasks=sites[1]
    )
    novel = factor_rows(rng, factor_loadings(20, (3, 2), 0.8, 0), 200)
    novel[:, 15:] = 9 * novel[:, [15]]  # a stronger factor, outside the union
    frame = pd.DataFrame(novel).add_prefix("v")
    fit = meta.adapt(frame, penalty=0.3)
    assert fit.support_names_ == ["v0", "v1", "v2", "v4", "v5"]
    expected = fantope_admm(np.cov(novel[:, :8].T), 2, 0.3).projection
    assert_allclose(fit.projection_[:8, :8], expected, atol=1e-6)
    assert fit.transform(frame).shape == (200, 2)
    with pytest.raises(ValueError, match=r"union has 8 variable.*too few for 9"):
        meta.adapt(frame, 9)
    with pytest.raises(ValueError, match="missing 'v3'"):
        meta.adapt(frame.drop(columns="v3"))


@pytest.mark.parametrize(
    ("tasks", "cause"),
    [
        (list("aaaaab"), "these have one: 'b'"),
        (list("aab"), "one label for each of the 6 rows"),
        (["a", "a", None, "b", "b", "b"], "1 missing label"),
        (["a", "a", "A ", "A ", "b", "b"], "differ only in case"),
    ],
)
def test_bad_labels(blocks, tasks, cause):
    with pytest.raises(ValueError, match=cause):
        MetaSparsePCA().fit(blocks, tasks=tasks)


def test_labels_in_another_order_are_refused(blocks):
    frame = pd.DataFrame(blocks, index=list("uvwxyz"))
    with pytest.raises(ValueError, match="another order"):
        MetaSparsePCA().fit(frame, tasks=pd.Series(list("aaabbb"), list("zuvwxy")))


@pytest.mark.parametrize(
    ("each", "sizes", "cause"),
    [
        ([np.eye(3), np.eye(4)], [5, 5], "has 4 columns, but the first has 3"),
        ([np.eye(3)], [5, 5], "1 covariances and 2 sizes"),
        ([[[1, 2], [2, 1]]], [5], "correlation beyond 1"),
        ([np.eye(3)], [1], "size must be"),
        (
            [pd.DataFrame(np.eye(2), columns=list(c)) for c in ("ab", "ba")],
            [5, 5],
            "out of order",
        ),
    ],
)
def test_bad_covariances(each, sizes, cause):
    with pytest.raises(ValueError, match=cause):
        MetaSparsePCA().fit_covariances(each, sizes)


def test_memory_does_not_grow_with_tasks(rng):
    m, p = 300, 300
    X = factor_rows(rng, factor_loadings(p), 2 * m)
    each = [np.cov(X.T)] * m
    tracemalloc.start()
    MetaSparsePCA(2).fit(X, tasks=task_labels(m, 2))
    MetaSparsePCA(2, 0.3).fit_covariances(each, [2] * m)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < m * p * p * 8 / 10


@pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning")
@pytest.mark.parametrize(
    ("m", "n", "route", "units"),
    [
        (1, 60, "rows", "rows"),
        (2, 30, "rows", "rows"),
        (7, 3, "rows", "rows"),
        (60, 2, "rows", "tasks"),
        (1, 60, "two groups", "groups"),
        (1, 150, "gaps", "rows"),
        (12, 6, "covariances", "tasks"),
        (2, 40, "covariances", "gaussian"),
    ],
)
def test_auto_penalty_tracks_the_noise_maximum(rng, m, n, route, units):
    penalties, noise, tasks = [], [], task_labels(m, n)
    for _ in range(60):
        X = factor_rows(rng, LOADINGS, m * n)
        model = MetaSparsePCA(2, missing="pairwise", tol=1)
        if route == "gaps":
            X[rng.random(X.shape) < 0.3] = np.nan
        if route == "covariances":
            model.fit_covariances(*covariances(X, tasks))
        else:
            model.fit(
                X,
                tasks=tasks,
                groups=np.arange(n) % 2 if route == "two groups" else None,
            )
        error = RowSample(X, tasks).covariance.matrix() - LOADINGS.T @ LOADINGS
        penalties.append(model.penalty_)
        noise.append(np.abs(np.triu(error, 1)).max())
    assert model.resampled_ == units
    assert min(penalties) > 0
    assert np.median(penalties) / np.median(noise) == pytest.approx(1, abs=0.13)


def test_pure_noise_is_flagged(rng):
    with pytest.warns(StructureWarning) as caught:
        for _ in range(40):
            FantopePCA(scale=True).fit(rng.normal(size=(100, 20)))
    assert len(caught) >= 35


def test_observed_pairs_are_unbiased(rng):
    X = factor_rows(rng, LOADINGS, 20_000) + 5
    X[rng.random(X.shape) < 0.4] = np.nan
    S = RowSample(X, task_labels(4000, 5)).covariance.matrix()
    assert_allclose(
        S[:4, :4], (LOADINGS.T @ LOADINGS + 0.3 * np.eye(20))[:4, :4], atol=0.05
    )


@pytest.mark.parametrize("penalty", ["auto", "cv"])
def test_recovery_with_missing_values(sites, rng, penalty):
    X, tasks = sites
    X[rng.random(X.shape) < 0.15] = np.nan
    model = MetaSparsePCA(2, penalty, missing="pairwise", scale=True)
    assert np.isfinite(model.fit_transform(X, tasks=tasks)).all()
    assert set(model.support_) >= set(UNION)
    X[1:, 3] = np.nan
    with pytest.raises(ValueError, match="fewer than two observed values: 3"):
        model.fit(X, tasks=tasks)


def test_task_labels_are_never_silently_lost(sites):
    X, tasks = sites
    with pytest.warns(UserWarning, match="Pass labels as tasks="):
        MetaSparsePCA().fit(X, tasks)
    model = MetaSparsePCA(2).fit(X, tasks=tasks)
    with pytest.raises(ValueError, match="differ only in case, spacing or type"):
        model.transform(X, tasks.astype(str))
    pairs = [divmod(task, 4) for task in tasks]
    assert_allclose(
        MetaSparsePCA(2).fit_transform(X, tasks=pairs), model.transform(X, tasks)
    )


def test_a_novel_task_may_lack_columns_outside_the_union(sites, rng):
    meta = MetaSparsePCA(2, 0.25, missing="pairwise").fit(sites[0], tasks=sites[1])
    novel = factor_rows(rng, LOADINGS, 200)
    novel[:, 15] = np.nan
    assert meta.adapt(novel, penalty=0.3).support_.tolist() == UNION


def test_observed_pairs_never_explain_more_than_everything(rng):
    X = factor_rows(rng, LOADINGS, 60)
    X[rng.random(X.shape) < 0.55] = np.nan
    model = FantopePCA(12, 0.01, missing="pairwise", tol=1e-3).fit(X)
    assert 0.5 < model.explained_variance_ratio_.sum() <= 1


def test_scores_map_back_to_their_own_task(sites):
    X, tasks = sites
    model = MetaSparsePCA(20, 0).fit(X, tasks=tasks)
    assert_allclose(model.inverse_transform(model.transform(X, tasks), tasks), X)


def test_scoring_without_labels_warns(sites):
    X, tasks = sites
    model = MetaSparsePCA(2).fit(X, tasks=tasks)
    with pytest.warns(UserWarning, match="Without tasks="):
        assert model.score(X, tasks) < model.score(X, tasks=tasks)


def test_few_groups_are_flagged(sites):
    with pytest.warns(StructureWarning, match="3 groups are few"):
        MetaSparsePCA(2).fit(sites[0], tasks=sites[1], groups=sites[1] % 3)


def test_a_pipeline_predicts_only_if_the_tasks_reach_prediction(rng):
    tasks, signal = np.repeat(np.arange(10), 40), rng.normal(size=400)
    X = rng.normal(size=(400, 12)) + 3 * rng.normal(size=(10, 12))[tasks]
    X[:, :4] += 2 * signal[:, None]
    with sklearn.config_context(enable_metadata_routing=True):
        step = MetaSparsePCA().set_fit_request(tasks=True)
        model = make_pipeline(
            step.set_transform_request(tasks=True), LinearRegression()
        )
        model.fit(X, signal, tasks=tasks)
        assert (model.predict(X, tasks=tasks) - signal).std() < 0.4
        with pytest.raises(ValueError, match="needs tasks= too"):
            model.predict(X)
        grid = {"metasparsepca__n_components": [1]}
        search = GridSearchCV(model, grid, cv=2, error_score="raise")
        assert search.fit(X, signal, tasks=tasks).best_score_ > 0.8
        with pytest.raises(ValueError, match="needs tasks= too"):
            search.set_params(scoring="r2").fit(X, signal, tasks=tasks)
