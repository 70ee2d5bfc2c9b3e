import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from sparsepc import SparsePowerPCA, sparse_power_path
from sparsepc.core.covariance import TALL
from sparsepc.core.operator import as_operator
from sparsepc.datasets import blocks
from sparsepc.sample.pooling import RowSample
from sparsepc.solvers.sparse import rough_path as rough
from sparsepc.tuning import counts as tuning
from sparsepc.tuning.folds import Folds


def two_blocks(seed):
    X = blocks(np.random.default_rng(seed), 300, 100, [16, 8], 1.5)
    return X - X.mean(axis=0)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_the_rough_path_is_near_the_searched_one(form):
    X = two_blocks(0)
    sizes = [1, 4, 8, 16, 30, 100]
    path = rough.rough_path(as_operator(form(X)), sizes, 2)
    fits = sparse_power_path(X, sizes, 2)
    for s, V, fit in zip(sizes, path, fits, strict=True):
        assert_array_equal(np.count_nonzero(V, axis=1), s)
        assert_allclose(np.linalg.norm(V, axis=1), 1)
        kept = [np.linalg.norm(X @ np.linalg.qr(W.T)[0]) for W in (V, fit.components)]
        assert_allclose(*kept, rtol=0.02)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scale", [False, True])
def test_the_rough_path_leads_to_the_same_fit(seed, scale, monkeypatch):
    X = two_blocks(seed)
    searched = SparsePowerPCA(scale=scale).fit(X)
    monkeypatch.setattr(tuning, "LARGE", 0)
    quick = SparsePowerPCA(scale=scale).fit(X)
    assert not np.array_equal(quick.tuning_curve_.mean, searched.tuning_curve_.mean)
    assert_array_equal(quick.components_, searched.components_)


def test_a_count_that_takes_no_steps_is_near_the_searched_one():
    X = two_blocks(1)
    sizes = range(10, 41)
    assert len(rough._spaced(sizes)) < len(sizes) / 4
    path = rough.rough_path(as_operator(X), sizes, 1)
    for s, V, fit in zip(sizes, path, sparse_power_path(X, sizes), strict=True):
        assert np.count_nonzero(V) == s
        best = np.linalg.norm(X @ fit.components[0])
        assert np.linalg.norm(X @ V[0]) == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize(("grid", "tried"), [(None, 100), ([30, 4, 16], 3)])
def test_a_large_table_builds_each_fold_once(grid, tried, monkeypatch):
    calls = []

    def counted(X, sizes, k):
        calls.append(len(sizes))
        return rough.rough_path(X, sizes, k)

    monkeypatch.setattr(tuning, "LARGE", 0)
    monkeypatch.setattr(tuning, "rough_path", counted)
    assert SparsePowerPCA(grid=grid).fit(two_blocks(0)).n_nonzero_ == 16
    assert calls == [tried] * 5


@pytest.mark.filterwarnings(
    "error::RuntimeWarning", "ignore::sparsepc.StructureWarning"
)
@pytest.mark.parametrize("rank", [1, 2])
@pytest.mark.parametrize("copies", [1, 3])
def test_too_low_a_rank_leaves_a_curve(rank, copies, monkeypatch):
    monkeypatch.setattr(tuning, "LARGE", 0)
    X = np.c_[np.tile(two_blocks(0)[:, :rank] > 0, copies), np.zeros((300, 20))]
    assert SparsePowerPCA(3).fit(X).tuning_curve_.mean[-1] == pytest.approx(1)


@pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning")
def test_a_fold_with_no_variance_scores_nothing(monkeypatch):
    monkeypatch.setattr(tuning, "LARGE", 0)
    X = np.zeros((50, 30))
    X[0] = np.arange(30)
    scores = SparsePowerPCA().fit(X).tuning_curve_.scores
    assert np.count_nonzero(scores.any(axis=1)) == len(scores) - 1


@pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning")
def test_observed_pairs_with_negative_eigenvalues_can_be_deflated(rng, monkeypatch):
    monkeypatch.setattr(tuning, "LARGE", 0)
    X = blocks(rng, 60, 100, [8, 8], 2)
    X[rng.random(X.shape) < 0.1] = np.nan
    model = SparsePowerPCA(2, missing="pairwise").fit(X)
    assert_array_equal(model.support_, range(16))


def test_the_folds_decide_whether_a_table_is_large(rng, monkeypatch):
    monkeypatch.setattr(tuning, "LARGE", 1000)
    # The whole table is tall enough to be shortened, and its folds are not.
    sample = RowSample(rng.normal(size=(TALL * 10 + 20, 10)))
    assert tuning.is_large(Folds(5, 0).judge(sample))
    assert not tuning.is_large(Folds(50, 0).judge(sample))
