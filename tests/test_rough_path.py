import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from sparsepc import SparsePowerPCA, sparse_power_path
from sparsepc.datasets import blocks
from sparsepc.solvers import rough_path as rough
from sparsepc.solvers.operator import as_operator


@pytest.fixture
def every_table_is_large(monkeypatch):
    monkeypatch.setattr(rough, "FEWEST_ENTRIES", 0)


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
    monkeypatch.setattr(rough, "FEWEST_ENTRIES", 0)
    quick = SparsePowerPCA(scale=scale).fit(X)
    assert not np.array_equal(quick.tuning_curve_.mean, searched.tuning_curve_.mean)
    assert_array_equal(quick.components_, searched.components_)


def test_a_small_table_keeps_the_search():
    assert not rough.is_large_and_clear(as_operator(two_blocks(0)), 1)


def test_a_component_near_the_noise_keeps_the_search(every_table_is_large):
    X = as_operator(two_blocks(0))
    assert rough.is_large_and_clear(X, 2)
    assert not rough.is_large_and_clear(X, 3)


@pytest.mark.parametrize("rank", [0, 1])
def test_too_low_a_rank_keeps_the_search(rank, every_table_is_large):
    X = two_blocks(0)
    X[:, rank:] = 0
    assert not rough.is_large_and_clear(as_operator(X), 2)
