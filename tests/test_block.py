"""The block loop and the rotation, against exhaustive search and other solvers."""

from functools import partial
from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.decomposition import FactorAnalysis

from sparsepc import JointSparsePCA
from sparsepc.core.operator import Operator
from sparsepc.core.rotation import varimax
from sparsepc.solvers.joint.climb import block_loop, span, volume, volume_step
from sparsepc.solvers.joint.solve import OBJECTIVES
from sparsepc.solvers.sparse.thresholds import keep_largest, keep_one_sign


def mixed(rng, n, p):
    X = rng.normal(size=(n, p)) @ rng.normal(size=(p, p))
    return X - X.mean(axis=0)


def unit(V):
    return V / np.linalg.norm(V, axis=1, keepdims=True)


def test_the_objectives_are_the_determinant_and_the_trace(rng):
    X, V = mixed(rng, 20, 7), unit(rng.normal(size=(3, 7)))
    assert volume(X, V) ** 3 == pytest.approx(np.linalg.det(V @ X.T @ X @ V.T))
    assert span(X, V) == pytest.approx(np.trace(np.linalg.pinv(V) @ V @ X.T @ X))


@pytest.mark.parametrize("keep", [keep_largest, keep_one_sign])
@pytest.mark.parametrize("name", OBJECTIVES)
def test_every_step_climbs_and_stays_under_classical_pca(rng, name, keep):
    step, objective = OBJECTIVES[name]
    for n, p, k in [(30, 8, 3), (6, 20, 4), (15, 5, 5), (12, 9, 1)] * 10:
        X, counts = mixed(rng, n, p), rng.integers(1, p + 1, size=k)
        thresholds = [partial(keep, s=s) for s in counts]
        V = volume_step(rng.normal(size=(k, p)), rng.normal(size=(k, p)), thresholds)
        trail = [objective(X, V)]
        for _ in range(8):
            one = partial(step, thresholds=thresholds)
            V, values, _ = block_loop(Operator(X), V, one, objective, 0, 1)
            trail += [values[-1], objective(X, V)]
        assert (np.diff(trail) >= -1e-10 * trail[-1]).all()
        assert trail[-1] <= objective(X, np.linalg.svd(X)[2][:k]) * (1 + 1e-10)
        assert (np.count_nonzero(V, axis=1) <= counts).all()


def test_without_a_threshold_it_is_orthogonal_iteration(rng):
    X, V = mixed(rng, 30, 8), rng.normal(size=(3, 8))
    step = partial(volume_step, thresholds=[np.asarray] * 3)
    new = block_loop(Operator(X), V, step, volume, 0, 1).V
    assert_allclose(new @ new.T, np.eye(3), atol=1e-10)
    assert np.linalg.matrix_rank(np.vstack([new, V @ X.T @ X]), 1e-8) == 3


def test_the_one_signed_threshold_is_the_best_of_its_kind(rng):
    for g in rng.normal(size=(100, 6)):
        sets = (g[list(at)] * s for at in combinations(range(6), 3) for s in (1, -1))
        v = keep_one_sign(g, 3)
        assert v.min() * v.max() == 0
        assert v @ g == pytest.approx(max((part.clip(0) ** 2).sum() for part in sets))


def test_small_problems_nearly_always_reach_the_exhaustive_optimum(rng):
    """Two pairs of variables: a grid of angles covers every loading."""
    turn, shortfalls = np.linspace(0, np.pi, 60, endpoint=False), []
    for _ in range(30):
        S, rows = np.cov(mixed(rng, 20, 5).T), np.eye(5)
        arcs = [
            np.outer(np.cos(turn), rows[i]) + np.outer(np.sin(turn), rows[j])
            for i, j in combinations(range(5), 2)
        ]
        best = max(
            (
                np.outer((a @ S * a).sum(1), (b @ S * b).sum(1)) - (a @ S @ b.T) ** 2
            ).max()
            for a, b in product(arcs, arcs)
        )
        V = JointSparsePCA(2, 2).fit_covariance(S).components_
        shortfalls.append(1 - np.linalg.det(V @ S @ V.T) / best)
    assert np.mean(np.array(shortfalls) < 1e-6) >= 0.85 and max(shortfalls) < 0.1


def test_no_other_weights_on_the_same_supports_are_locally_better(rng):
    X = mixed(rng, 40, 9)
    for name, (_, objective) in OBJECTIVES.items():
        V = JointSparsePCA(3, 4, objective=name, tol=1e-13).fit(X).components_

        def loss(weights, V=V, objective=objective):
            moved = V.copy()
            moved[V != 0] = weights
            return -objective(X, unit(moved)) / objective(X, V)

        assert minimize(loss, V[V != 0]).fun > -1 - 1e-7


def test_varimax_agrees_with_scikit_learn(rng):
    X = np.repeat(rng.normal(size=(300, 3)), 4, axis=1) + rng.normal(size=(300, 12))
    plain, theirs = (FactorAnalysis(3, rotation=r).fit(X) for r in (None, "varimax"))
    ours = varimax(plain.components_)
    assert_allclose(ours.T @ ours, plain.components_.T @ plain.components_, atol=1e-12)
    cosines = np.abs(unit(ours) @ unit(theirs.components_).T)
    assert_allclose(cosines.max(axis=1), 1, atol=1e-6)


def test_varimax_leaves_the_worst_rotation_where_the_gradient_is_zero():
    turned = varimax(np.array([[1.0, 1, 1, 1], [1, 1, -1, -1]]) / 2)
    assert_allclose(
        np.sort(np.abs(turned)), [[0, 0, 0.5**0.5, 0.5**0.5]] * 2, atol=1e-12
    )
