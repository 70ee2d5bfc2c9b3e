from functools import partial

import numpy as np
import pytest
from scipy.sparse import csr_array

from sparsepc import fantope_admm, power_method, sparse_pls, sparse_power_method

EYE = np.eye(3)
SOLVERS = [
    power_method,
    partial(sparse_power_method, n_nonzero=2),
    partial(fantope_admm, n_components=1, penalty=0.1),
]


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.diag([1, np.nan, 1]), "1 NaN value.*row 1, column 1"),
        (np.ma.masked_equal(np.diag([1, 7, 1]), 7), "1 NaN value"),
        (np.diag([1, 1, -np.inf]), "1 infinite value"),
        (np.empty((0, 3)), "empty"),
        (np.ones(3), "two dimensions"),
        (1j * EYE, "complex"),
        ([["a", "b"], ["c", "d"]], "numbers"),
        (1e200 * EYE, "change units"),
        (1e-200 * EYE, "change units"),
    ],
)
def test_bad_matrices(solve, matrix, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        solve(matrix)


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(
    "setting",
    [
        {"n_components": 0},
        {"n_components": 4},
        {"n_components": 1.5},
        {"tol": -1},
        {"tol": np.nan},
        {"max_iter": 0},
    ],
)
def test_impossible_settings(solve, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        solve(EYE, **setting)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (partial(sparse_power_method, EYE), "exactly one"),
        (partial(sparse_power_method, EYE, n_nonzero=1, l1_bound=1), "exactly one"),
        (partial(sparse_power_method, EYE, n_nonzero=4), "from 1 to 3"),
        (partial(sparse_power_method, EYE, n_nonzero=[1, 2]), "2 entries for 1"),
        (partial(sparse_power_method, EYE, l1_bound=0.9), "at least 1"),
        (
            partial(sparse_power_method, [[1, 0]], n_nonzero=1, start=[1, 2]),
            "null space",
        ),
        (partial(power_method, [[1, 0]], start=[0, 1]), "null space"),
        (partial(power_method, EYE, start=[0, 0, 0]), "zero vector"),
        (partial(power_method, EYE, start=[1, 0]), "length 3"),
        (
            partial(fantope_admm, np.triu(EYE + 1), 1, 0.1),
            r"not symmetric: entry \(0, 1\)",
        ),
        (partial(fantope_admm, np.ones((2, 3)), 1, 0.1), "square"),
        (partial(fantope_admm, EYE, 1, -0.1), "penalty"),
        (partial(fantope_admm, csr_array(EYE), 1, 0.1), "sparse matrix.*toarray"),
    ],
)
def test_each_solver_names_the_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e-69, 1e69])
def test_the_sparse_solvers_work_to_the_edge_of_the_units_allowed(unit):
    X = np.random.default_rng(0).standard_normal((30, 12))
    X -= X.mean(axis=0)
    fits = [sparse_power_method(X * c, 2, n_nonzero=4) for c in (1, unit)]
    assert np.allclose(fits[0].components, fits[1].components)
    pairs = [sparse_pls(*np.hsplit(X * c, 2), n_nonzero=3) for c in (1, unit)]
    assert np.allclose(pairs[0].x_weights, pairs[1].x_weights)
    assert np.isclose(pairs[0].value, pairs[1].value / unit**2)
