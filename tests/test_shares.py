"""The accounts of variance, and of stability, against their definitions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine

from sparsepc import FantopePCA, PowerPCA, SparsePowerPCA, stability_selection

WINE = load_wine(as_frame=True).data


@pytest.mark.parametrize("model", [SparsePowerPCA(4, 5), FantopePCA(3), PowerPCA(3)])
def test_shares_agree_with_regression_and_qr(model):
    scores = model.set_params(scale=True).fit_transform(WINE)
    X = ((WINE - WINE.mean()) / WINE.std()).to_numpy()
    total, k = (X**2).sum(), scores.shape[1]
    left = [np.linalg.lstsq(scores[:, : j + 1], X)[1].sum() for j in range(k)]
    assert_allclose(
        model.predicted_variance_ratio_.cumsum(), 1 - np.array(left) / total
    )
    new_parts = np.linalg.qr(scores, mode="r").diagonal()
    assert_allclose(model.adjusted_variance_ratio_, new_parts**2 / total)
    assert_allclose(model.score_correlations_, np.corrcoef(scores.T), atol=1e-12)
    shown = model.summary().groupby("component").first()
    assert_allclose(shown.predicted_share, model.predicted_variance_ratio_)
    assert_allclose(shown.adjusted_share, model.adjusted_variance_ratio_)
    assert_allclose(shown.filter(like="score_corr_"), model.score_correlations_.T)


def test_the_three_running_shares_keep_their_order_below_pca(rng):
    for _ in range(30):
        X = rng.normal(size=(20, 8)) @ rng.normal(size=(8, 8))
        model = SparsePowerPCA(4, int(rng.integers(1, 8))).fit(X)
        ceiling = PowerPCA(4).fit(X).explained_variance_ratio_.cumsum() + 1e-12
        predicted = model.predicted_variance_ratio_.cumsum()
        assert (predicted <= ceiling).all()
        for smaller in (
            model.explained_variance_ratio_,
            model.adjusted_variance_ratio_,
        ):
            assert (smaller.cumsum() <= predicted + 1e-12).all()


def test_a_repeated_score_earns_nothing_more(rng):
    X = rng.normal(size=(50, 1)) * [3, 2, 0] + [0, 0, 1] * rng.normal(size=(50, 1))
    model = SparsePowerPCA(2, 1).fit(X)
    assert model.score_correlations_[0, 1] == pytest.approx(1)
    assert model.explained_variance_ratio_[1] > 0.2
    assert model.predicted_variance_ratio_[1] == model.adjusted_variance_ratio_[1] == 0


def test_stability_follows_components_that_swap_places(rng):
    X = rng.normal(size=(200, 13))
    factors = np.linalg.qr(rng.normal(size=(200, 2)))[0]  # of equal strength
    X[:, :6] += 30 * factors.repeat(3, axis=1)
    table = pd.DataFrame(X, columns=WINE.columns)
    shares = stability_selection(table, 3, 2, by_component=True)
    assert shares.index.equals(WINE.columns)
    used = SparsePowerPCA(2, 3).fit(table).loadings_ != 0
    assert_allclose(shares[["PC1", "PC2"]], used)
    assert_allclose(shares["any"], stability_selection(table, 3, 2))
    assert 0.1 < stability_selection(table, 3)[0] < 0.9  # they do swap


def test_the_books_worked_example(blocks):
    model = SparsePowerPCA(1, 1).fit(blocks)
    assert model.support_.tolist() == [0]
    assert model.predicted_variance_ratio_[0] == pytest.approx(6.56 / 11.2)
    assert model.adjusted_variance_ratio_[0] == pytest.approx(4 / 11.2)
