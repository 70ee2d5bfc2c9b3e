import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sparsepc import ConvergenceWarning, StructureWarning, power_method
from sparsepc.core.linalg import orthonormal
from sparsepc.core.ties import fix_signs


def with_singular_values(rng, n, p, values):
    U, V = (orthonormal(rng.normal(size=(m, len(values)))) for m in (n, p))
    return U * values @ V.T, V.T


@pytest.mark.parametrize("shape", [(40, 7), (7, 40), (300, 200), (4, 4), (20, 3000)])
@pytest.mark.parametrize("textbook", [False, True])
def test_agrees_with_lapack(rng, shape, textbook):
    X = rng.normal(size=shape)
    _, d, V = np.linalg.svd(X, full_matrices=False)
    fit = power_method(X, 4, start=rng.normal(size=shape[1]) if textbook else None)
    assert fit.converged
    assert_allclose(fit.singular_values, d[:4], rtol=1e-10)
    assert_allclose(fit.components, fix_signs(V[:4]), atol=1e-5)


@pytest.mark.parametrize("shape", [(300, 200), (120, 600)])
def test_tied_singular_values_give_the_whole_eigenspace(rng, shape):
    X, V = with_singular_values(rng, *shape, [5, 5, 5, *np.linspace(4, 1, 100)])
    fit = power_method(X, 3)
    assert_allclose(fit.components.T @ fit.components, V[:3].T @ V[:3], atol=1e-7)


@pytest.mark.parametrize("shape", [(300, 200), (120, 600)])
@pytest.mark.parametrize("seed", range(6))
def test_no_copy_of_a_tied_value_is_lost_to_a_close_neighbour(seed, shape):
    """A Krylov method that follows one vector can return 4.9 among the first four."""
    values = [*[5] * 4, *np.linspace(4.9, 0.1, 116)]
    X, V = with_singular_values(np.random.default_rng(seed), *shape, values)
    fit = power_method(X, 4)
    assert_allclose(fit.singular_values, 5)
    assert_allclose(fit.components.T @ fit.components, V[:4].T @ V[:4], atol=1e-6)


@pytest.mark.parametrize("shape", [(50, 30), (30, 200)])
def test_widely_spread_singular_values(rng, shape):
    values = 10.0 ** -np.arange(0, 12, 2)
    fit = power_method(with_singular_values(rng, *shape, values)[0], 6)
    assert_allclose(fit.singular_values, values, rtol=1e-4)


@pytest.mark.parametrize(
    ("n", "p", "rank"), [(30, 20, 2), (3, 50, 3), (200, 150, 1), (6, 6, 0)]
)
def test_exhausted_rank_warns_and_stays_orthonormal(rng, n, p, rank):
    X = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, p))
    with pytest.warns(StructureWarning, match=f"after {rank} component"):
        fit = power_method(X, 5)
    assert_allclose(fit.components @ fit.components.T, np.eye(5), atol=1e-12)
    assert not fit.singular_values[rank:].any()


@pytest.mark.parametrize("factor", [1e-60, 1e-8, -1, 1e8, 1e60])
def test_units_change_nothing(rng, factor):
    X, start = rng.normal(size=(20, 8)), np.ones(8)
    fit, scaled = (power_method(c * X, 2, start=start) for c in (1, factor))
    assert fit.n_iter == scaled.n_iter
    assert_allclose(fit.components, scaled.components, atol=1e-12)


def test_error_obeys_the_proved_rate(rng):
    X, V = with_singular_values(rng, 30, 20, np.linspace(1, 0.1, 10))
    start = rng.normal(size=20)

    def tangent(v):
        return np.linalg.norm(v - (v @ V[0]) * V[0]) / abs(v @ V[0])

    for t in (1, 5, 20, 60):
        with pytest.warns(
            ConvergenceWarning, match=r"residual .* is .*1.00e-09 was asked"
        ):
            fit = power_method(X, start=start, max_iter=t + 1)
        assert not fit.converged
        assert tangent(fit.components[0]) <= 0.9 ** (2 * t) * tangent(start)


def test_an_orthogonal_start_passes_the_residual_check():
    fit = power_method(np.diag([3.0, 2, 1]), start=[0, 1, 1])
    assert fit.converged
    assert_allclose(fit.singular_values, [2])


def test_wide_data_makes_no_square_array(rng):
    X = rng.normal(size=(10, 20_000))
    tracemalloc.start()
    power_method(X, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * X.nbytes


def test_sign_rule_takes_the_first_of_tied_entries():
    assert_allclose(
        fix_signs(np.array([[-1, 1 + 1e-9], [1, -2.0]])), [[1, -1], [-1, 2]]
    )
