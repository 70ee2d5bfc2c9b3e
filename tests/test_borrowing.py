"""Borrowing: its theorem, the measured weight, and the estimator's promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.linalg import eigvalsh, norm
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import NotFittedError

from sparsepc import FantopePCA, MetaSparsePCA, StructureWarning, fantope_admm
from sparsepc.datasets import factor_loadings, factor_rows
from sparsepc.sample.pooling import RowSample
from sparsepc.studies.meta.generators import task_labels
from sparsepc.tasks.borrowing import squared_error

pytestmark = pytest.mark.filterwarnings("error")

P, UNION, TASKS = 20, list(range(8)), task_labels(10, 40)
KNOWN = factor_loadings(P, background=0)
MOVED = KNOWN[:, [8, 1, 2, 3, 4, 5, 6, 7, 0, *range(9, P)]]  # 8 takes the place of 0
UNRELATED = KNOWN[:, ::-1]


def truth(loadings):
    Sigma = loadings.T @ loadings
    np.fill_diagonal(Sigma, 1)
    return Sigma


@pytest.fixture
def known(rng):
    return factor_rows(rng, KNOWN, len(TASKS)) + 5 * rng.normal(size=(10, P))[TASKS]


@pytest.fixture
def meta(known):
    return MetaSparsePCA(2).fit(known, tasks=TASKS)


def test_the_blends_error_is_the_parabola_of_the_theorem(rng):
    Sigma, n, weights = truth(MOVED), 40, np.linspace(0, 1, 11)
    draws = [
        (np.cov(factor_rows(rng, MOVED, n).T), np.cov(factor_rows(rng, KNOWN, 200).T))
        for _ in range(1500)
    ]
    errors = np.array(
        [
            np.mean([norm(w * S + (1 - w) * pool - Sigma) ** 2 for S, pool in draws])
            for w in weights
        ]
    )
    e, b = (P**2 + norm(Sigma) ** 2) / (n - 1), errors[0]
    best = b / (e + b)
    assert_allclose(errors, e * best + (e + b) * (weights - best) ** 2, rtol=0.02)
    assert min(e, b) / 2 < errors.min() < min(errors[0], errors[-1])
    distance = np.mean([norm(S - pool) ** 2 for S, pool in draws])
    assert_allclose(distance, e + b, rtol=0.02)


@pytest.mark.parametrize("rho", [0, 0.02, 0.2])
def test_the_subspace_errs_no_more_than_the_corollary_allows(rng, rho):
    Sigma = truth(MOVED)
    values, vectors = np.linalg.eigh(Sigma)
    projector, gap = vectors[:, -2:] @ vectors[:, -2:].T, values[-2] - values[-3]
    for w in rng.random(20):
        B = w * np.cov(factor_rows(rng, MOVED, 2000).T) + (1 - w) * truth(KNOWN)
        H, reach = fantope_admm(B, 2, rho).projection, norm(B - Sigma) + 8 * rho
        assert norm(H - projector) <= 2 * reach / gap
        assert np.vdot(Sigma, projector - H) <= 2 * reach**2 / gap


@pytest.mark.parametrize(("n", "centre"), [(3, True), (12, True), (2, False)])
@pytest.mark.parametrize("merged", [1, 5])
def test_the_squared_error_is_unbiased_for_gaussian_rows(rng, n, centre, merged):
    groups, Sigma = np.arange(n) % max(n // merged, 2), truth(KNOWN)
    samples = (
        RowSample(
            factor_rows(rng, KNOWN, n),
            None,
            None if merged == 1 else groups,
            centre=centre,
        )
        for _ in range(1500)
    )
    estimate = np.mean([squared_error(sample, Sigma) for sample in samples])
    assert_allclose(estimate, (P**2 + norm(Sigma) ** 2) / (n - centre), rtol=0.06)


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_strong_correlations_are_not_taken_to_be_noisy(rng, gaps):
    Sigma, estimates, errors = 0.2 * np.eye(6) + 0.8, [], []
    for _ in range(300):
        X = rng.multivariate_normal(np.zeros(6), Sigma, 80)
        sample = RowSample(np.where(rng.random(X.shape) < gaps, np.nan, X), scale=True)
        estimates.append(squared_error(sample, Sigma))
        errors.append(norm(sample.covariance.matrix() - Sigma) ** 2)
    assert 0.8 < np.mean(estimates) / np.mean(errors) < 1.3 + 4 * gaps


@pytest.mark.parametrize("scale", [False, True, "task"])
def test_the_fit_is_the_fantope_of_the_blend(rng, known, scale):
    X = 1.2 * factor_rows(rng, MOVED, 60) + 7
    novel = MetaSparsePCA(2, 0.2, scale=scale).fit(known, tasks=TASKS).borrow(X)
    own = np.corrcoef if scale == "task" else np.cov
    pool = np.mean([own(known[t == TASKS].T) for t in range(10)], axis=0)
    if scale:
        pool /= np.sqrt(np.outer(pool.diagonal(), pool.diagonal()))
    S, w = np.corrcoef(X.T) if scale else np.cov(X.T), novel.weight_
    expected = fantope_admm(w * S + (1 - w) * pool, 2, 0.2).projection
    assert_allclose(novel.projection_, expected, atol=1e-4)
    assert_allclose(novel.mean_, X.mean(axis=0))
    assert_allclose(novel.scale_, X.std(axis=0, ddof=1) if scale else 1)


def test_the_weight_grows_with_the_rows_and_the_difference(rng, meta):
    weights = np.array(
        [
            [
                meta.borrow(factor_rows(rng, loadings, n)).weight_
                for n in (30, 120, 2000)
            ]
            for loadings in (KNOWN, MOVED, UNRELATED)
        ]
    )
    assert (np.diff(weights, axis=1) > 0).all() and (np.diff(weights[:, 1]) > 0).all()
    assert 30 / 430 <= weights[0, 0] < 0.25 and weights[2, 2] > 0.98


def test_a_variable_outside_the_union_is_found(rng, meta):
    X = factor_rows(rng, MOVED, 1000)
    assert meta.support_.tolist() == UNION and 8 not in meta.adapt(X).support_
    assert meta.borrow(X).support_.tolist() == list(range(1, 9))
    assert meta.borrow(X[:5]).support_.tolist() == UNION


def test_on_a_real_table_the_blend_beats_both_ends(rng):
    X, benign = load_breast_cancer(return_X_y=True)
    meta, errors = MetaSparsePCA(1, 0.8, scale=True).fit(X[benign == 1]), []
    for _ in range(20):
        given, rest = np.split(rng.permutation(X[benign == 0]), [40])
        S, pool, target = (np.corrcoef(A.T) for A in (given, X[benign == 1], rest))
        weights = meta.borrow(given, penalty=0.3).weight_, 0, 1
        errors.append([norm(w * S + (1 - w) * pool - target) ** 2 for w in weights])
    blend, *ends = np.mean(errors, axis=0)
    assert blend < 0.9 * min(ends)


def test_repeating_rows_earns_no_weight(rng, meta):
    X, groups = factor_rows(rng, MOVED, 40), task_labels(40, 10)
    once, grouped = meta.borrow(X), meta.borrow(X[groups], groups=groups)
    assert meta.borrow(X[groups]).weight_ == once.weight_ == grouped.weight_
    nearly = X[groups] + 0.01 * rng.normal(size=X[groups].shape)
    assert abs(meta.borrow(nearly, groups=groups).weight_ - once.weight_) < 0.05


@pytest.mark.parametrize("alike", [True, False])
def test_one_subject_gets_the_weight_that_the_known_tasks_suggest(rng, alike):
    order = [np.arange(P) if alike else rng.permutation(P) for _ in range(10)]
    X = np.vstack([factor_rows(rng, KNOWN[:, columns], 200) for columns in order])
    meta = MetaSparsePCA(2, 0.1).fit(
        X, tasks=task_labels(10, 200), groups=task_labels(40, 50)
    )
    one = factor_rows(rng, KNOWN, 50)
    weight = meta.borrow(one, groups=["a"] * 50).weight_
    assert weight < 0.05 if alike else 0.5 < weight < 0.7
    with pytest.warns(UserWarning, match="The fit had groups"):
        meta.borrow(one)


@pytest.mark.parametrize("scale", [False, "task"])
def test_covariances_lend_as_their_rows_do(rng, known, scale):
    each = [np.cov(known[t == TASKS].T) for t in range(10)]
    model, X = MetaSparsePCA(2, scale=scale), factor_rows(rng, MOVED, 100)
    expected = clone(model).fit(known, tasks=TASKS).borrow(X, penalty=0.2)
    novel = model.fit_covariances(each, [40] * 10).borrow(X, penalty=0.2)
    assert novel.weight_ == pytest.approx(expected.weight_)
    assert_allclose(novel.projection_, expected.projection_, atol=1e-6)
    for rows, groups, units in ((X, np.zeros(100), 1), (X[:2], None, 2)):
        with pytest.warns(StructureWarning, match="cannot show their own noise"):
            novel = model.borrow(rows, groups=groups)
        assert novel.weight_ == units / (400 + units)
        assert set(UNION) <= set(novel.support_)


def test_no_rows_are_kept(rng):
    sizes = []
    for n in (20, 2000):
        X, groups = factor_rows(rng, KNOWN, 10 * n), task_labels(40, n // 4)
        meta = MetaSparsePCA(2, 0.3).fit(X, tasks=task_labels(10, n), groups=groups)
        novel = meta.borrow(X[:n], groups=groups[:n])
        sizes.append(len(pickle.dumps((meta, novel))))
        again = pickle.loads(pickle.dumps(meta)).borrow(X[:n], groups=groups[:n])
        assert again.weight_ == novel.weight_
    assert sizes[1] < sizes[0] + 200


def test_the_form_and_order_of_the_rows_do_not_matter(rng, known):
    names = [f"v{j}" for j in range(P)]
    meta = MetaSparsePCA(2, 0.1, missing="pairwise")
    meta.fit(pd.DataFrame(known, columns=names), tasks=TASKS)
    X = pd.DataFrame(factor_rows(rng, MOVED, 150).clip(0), columns=names)
    novel = meta.borrow(X)
    assert novel.support_names_[0].startswith("v")
    assert meta.borrow(X.sample(frac=1, random_state=0)).weight_ == pytest.approx(
        novel.weight_
    )
    assert (
        abs(meta.borrow(X.mask(rng.random(X.shape) < 0.05)).weight_ - novel.weight_)
        < 0.03
    )
    sparse = meta.fit(known, tasks=TASKS).borrow(csr_array(X))
    assert_allclose(sparse.projection_, novel.projection_, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_unit_does_not_matter(rng, known, meta, unit):
    X = factor_rows(rng, MOVED, 100)
    novel = MetaSparsePCA(2).fit(unit * known, tasks=TASKS).borrow(unit * X)
    assert novel.weight_ == pytest.approx(meta.borrow(X).weight_)
    assert_allclose(novel.components_, meta.borrow(X).components_, atol=1e-4)


@pytest.mark.parametrize(("factor", "word"), [(100, "more"), (0.01, "less")])
def test_a_novel_task_in_other_units_is_named_or_scaled(rng, known, meta, factor, word):
    X = factor_rows(rng, KNOWN, 30)
    X[:, 10] *= factor
    with pytest.warns(StructureWarning) as caught:
        meta.borrow(X)
    assert f"Column 10 varies far {word} in task 'novel'" in str(caught[0].message)
    scaled = MetaSparsePCA(2, scale=True).fit(known, tasks=TASKS)
    assert scaled.borrow(X).support_.tolist() == UNION


def test_a_column_may_be_constant_in_a_few_rows(rng, known):
    meta, X = MetaSparsePCA(2, scale="task").fit(known, tasks=TASKS), known[:6].copy()
    X[:, 2] = 0.1
    novel = meta.borrow(X)
    assert novel.support_.tolist() == UNION and novel.scale_[2] == meta.scale_[2]


def test_settings_carry_over_and_a_refit_forgets_the_weight(rng, known):
    X = factor_rows(rng, UNRELATED, 300)
    counted = MetaSparsePCA(2, n_variables=5).fit(known, tasks=TASKS).borrow(X, 1)
    assert counted.components_.shape == (1, P) and len(counted.support_) == 5
    meta = MetaSparsePCA(2, variables=range(16), min_penalty=0.3).fit(
        known, tasks=TASKS
    )
    novel = meta.borrow(X)
    assert novel.penalty_ == 0.3 and novel.support_.max() < 16
    assert isinstance(novel, FantopePCA) and not hasattr(
        novel.fit(known[:40]), "weight_"
    )
    assert eigvalsh(meta.projection_)[-2] > 0.99  # the lender is untouched


def test_what_cannot_be_borrowed_is_refused(rng, known, meta):
    with pytest.raises(NotFittedError):
        MetaSparsePCA().borrow(known)
    for rows, options, cause in (
        (known[:1], {}, "minimum of 2"),
        (known[:, 1:], {}, "19 features"),
        (known, {"penalty": "cv"}, "penalty must be"),
        (known[:40], {"n_components": 21}, "n_components"),
        (known, {"groups": [0, 1]}, "groups must hold"),
        (np.ones((9, P)), {}, "constant"),
    ):
        with pytest.raises(ValueError, match=cause):
            meta.borrow(rows, **options)
    wide = rng.normal(size=(12, 4001))
    wide[:, :2] += 20 * rng.normal(size=(12, 1))
    with pytest.raises(ValueError, match="over 4,000 columns"):
        MetaSparsePCA(1, 100).fit(wide).borrow(wide)
