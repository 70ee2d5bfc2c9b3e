"""SparsePLS, against scikit-learn and on planted links."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.cross_decomposition import PLSSVD
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from sparsepc import SparsePLS, StructureWarning, sparse_pls

quiet = pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning")


def linked(rng, n=200, p=40, q=30):
    """Columns 0 to 5 of X go with 0 to 3 of Y, and 6 to 8 with 4 to 10."""
    X, Y, z = (rng.normal(size=(n, width)) for width in (p, q, 2))
    X[:, :9] += np.repeat(z * [2, 1], [6, 3], axis=1)
    Y[:, :11] += np.repeat(z * [2, 1], [4, 7], axis=1)
    return pd.DataFrame(X + 50).add_prefix("x"), pd.DataFrame(9 * Y).add_prefix("y")


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(60, 12, 11), (20, 300, 200)])
def test_with_every_variable_it_is_the_svd_of_the_cross_covariance(rng, scale, shape):
    X, Y = linked(rng, *shape)
    ours = SparsePLS(3, shape[1:], scale=scale).fit(X, Y)
    theirs = PLSSVD(3, scale=scale).fit(X, Y)
    assert_allclose(ours.x_weights_, theirs.x_weights_.T, atol=1e-6)
    assert_allclose(ours.y_weights_, theirs.y_weights_.T, atol=1e-6)
    assert_allclose(ours.transform(X, Y), theirs.transform(X, Y), atol=1e-4)


def test_the_correlations_are_those_of_the_scores_and_the_counts_can_be_reused(rng):
    X, Y = linked(rng)
    model = SparsePLS(2).fit(X, Y)
    links = np.corrcoef(*model.transform(X, Y), rowvar=False)[:2, 2:]
    assert_allclose(np.diag(model.correlations_), links, atol=1e-12)
    again = SparsePLS(2, model.n_nonzero_).fit(X, Y)
    assert again.score(X, Y) == pytest.approx(links.trace() / 2)


def test_what_a_short_list_leaves_of_a_factor_is_no_second_pair(rng):
    values = []
    for _ in range(20):
        X, Y = rng.normal(size=(2, 1000, 8)) + rng.normal(size=(1000, 1))
        values.append(SparsePLS(2, 1).fit(X, Y).permutation_test(X, Y, 9))
    assert (np.array(values) == 0.1).sum(axis=0)[0] == 20
    assert (np.array(values) == 0.1).sum(axis=0)[1] <= 6


@pytest.mark.parametrize("kind", ["copies", "groups", "walks"])
def test_dependent_rows_do_not_link_unrelated_tables(rng, kind):
    groups, p_values = np.arange(100) // 4, []
    for _ in range(20):
        table = rng.normal(size=(25, 16))[groups]
        if kind == "groups":
            table += 0.5 * rng.normal(size=table.shape)
        if kind == "walks":
            table = rng.normal(size=table.shape).cumsum(axis=0)
        X, Y = np.hsplit(table, 2)
        model = SparsePLS(1, 3).fit(X, Y, groups=groups if kind == "groups" else None)
        p_values.append(model.permutation_test(X, Y, 39)[0])
    assert np.mean(np.array(p_values) <= 0.05) <= 0.15


@pytest.mark.parametrize("units", [40, 200])
def test_a_link_is_found_between_groups_and_within_them(rng, units):
    groups = np.arange(200) // 5
    table = rng.normal(size=(40, 12))[groups] + rng.normal(size=(200, 12))
    table[:, 3:9] += 2 * rng.normal(size=(units, 1)).repeat(200 // units, axis=0)
    X, Y = np.hsplit(table, 2)
    model = SparsePLS(1, 3).fit(X, y=Y, groups=groups)
    assert model.permutation_test(X, Y, 99)[0] == 0.02
    with pytest.raises(ValueError, match="groups="):
        model.permutation_test(X[:100], Y[:100])


@pytest.mark.parametrize("shape", [(60, 12, 11), (20, 300, 200)])
def test_the_first_pair_is_that_of_the_function_on_standardised_tables(rng, shape):
    X, Y = linked(rng, *shape)
    A, B = ((table - table.mean()) / table.std() for table in (X, Y))
    model, pair = SparsePLS(1, (5, 3)).fit(X, Y), sparse_pls(A, B, n_nonzero=(5, 3))
    scores = A @ pair.x_weights, B @ pair.y_weights
    assert_allclose(np.hstack(model.transform(X, Y)), np.transpose(scores), atol=1e-6)
    assert_array_equal(model.transform(X), model.transform(X, Y)[0])


@pytest.mark.filterwarnings("error")
def test_tuning_finds_each_pair_and_names_it(rng):
    X, Y = linked(rng, 500)
    model = pickle.loads(pickle.dumps(SparsePLS(2).fit(X, Y)))
    assert model.n_nonzero_ == [(6, 4), (3, 7)]
    assert model.sparsity_ == [("peak", "peak")] * 2
    second = model.summary().xs(2)
    assert sorted(second.xs("X").index) == ["x6", "x7", "x8"]
    assert set(second.xs("Y").index) == {f"y{j}" for j in range(4, 11)}


def test_a_dense_link_is_summarised_with_a_warning(rng):
    X, Y = rng.normal(size=(2, 200, 30)) + 2 * rng.normal(size=(200, 1))
    with pytest.warns(StructureWarning, match="summary and not a discovery"):
        model = SparsePLS().fit(X, Y)
    assert max(model.n_nonzero_[0]) <= 6 and model.correlations_[0] > 0.9


@quiet
@pytest.mark.parametrize("count", ["cv", 5])
def test_only_true_pairs_pass_the_permutation_test(rng, count):
    X, Y = linked(rng)
    values = SparsePLS(4, count).fit(X, Y).permutation_test(X, Y, 39)
    assert values[:2].tolist() == [1 / 40] * 2 and values[3] > 0.05


@quiet
def test_p_values_are_uniform_on_noise(rng):
    tables = rng.normal(size=(100, 2, 20, 6))
    values = [SparsePLS(1, 2).fit(*two).permutation_test(*two, 4) for two in tables]
    assert 0.5 < np.mean(values) < 0.7 and np.mean(np.array(values) <= 0.2) < 0.32


@pytest.mark.filterwarnings("error")
def test_one_response_a_pipeline_and_a_count_wider_than_a_table(rng):
    X, Y = linked(rng)
    for y in (Y.y0, Y.y0.to_numpy(), Y.y0.tolist()):
        assert SparsePLS().fit(X, y).n_nonzero_ == [(6, 1)]
    pipeline = make_pipeline(SparsePLS(1, 6), LinearRegression()).fit(X, Y.y0)
    assert pipeline.score(X, Y.y0) > 0.7


@pytest.mark.filterwarnings("error")
def test_units_change_nothing(rng):
    X, Y = linked(rng)
    fits = [SparsePLS(2, scale=False).fit(X * c, Y * c) for c in (1, 1e-60, 1e60)]
    for fit in fits[1:]:
        assert_allclose(fit.y_weights_, fits[0].y_weights_, atol=1e-7)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda Y: Y[:-1], "200 rows but Y has 199"),
        (lambda Y: Y[::-1], "Y is not labelled as X is"),
        (lambda Y: Y.assign(y3="high"), "columns of Y are not numeric: 'y3'"),
        (lambda Y: Y.assign(y3=1), "constant columns of Y: 'y3'"),
        (lambda Y: Y.mask(Y.y2[7] == Y), r"Y has 1 NaN .* row 7, column 'y2'\.$"),
        (lambda Y: csr_array(Y), "Y cannot be a sparse"),
        (lambda Y: Y.y0, "and 1 in Y, n_components must be"),
    ],
)
def test_a_bad_second_table_is_named_and_the_earlier_fit_survives(rng, spoil, message):
    X, Y = linked(rng)
    model = SparsePLS(2, 3).fit(X, Y)
    before = model.transform(X, Y)
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(X, spoil(Y))
    assert_array_equal(model.transform(X, Y), before)


def test_other_columns_and_an_exhausted_link_are_refused(rng):
    X, Y = linked(rng)
    model = SparsePLS(1, 3).fit(X, Y)
    with pytest.raises(ValueError, match="columns of Y are not the expected"):
        model.transform(X, Y.iloc[:, ::-1])
    with pytest.raises(ValueError, match="Y has 29 columns, but the fit had 30"):
        model.permutation_test(X, Y.to_numpy()[:, 1:])
    with pytest.raises(ValueError, match=r"no covariance left after 1 pair"):
        SparsePLS(2, 1).fit(X, np.c_[Y.y0, 2 * Y.y0])
