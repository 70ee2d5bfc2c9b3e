"""The working-set loop, and the block solvers inside it."""

from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear

from sparsepc import ConvergenceWarning, fantope_admm
from sparsepc.algorithms.fantope import objective, project_fantope
from sparsepc.solvers.fantope import (
    accelerated,
    block,
    outside,
    projection,
    single,
    solve,
    working_set,
)
from sparsepc.solvers.fantope.admm import take_steps
from sparsepc.solvers.fantope.anderson import Anderson
from sparsepc.solvers.fantope.certificate import absorbing_dual, exact_bound
from sparsepc.solvers.fantope.problem import Problem
from sparsepc.solvers.fantope.ritz import power_pairs
from sparsepc.studies.audit import hard_problem, independent_gap, random_problem

K = 2


def clear_gap_problem(rng, p):
    X = rng.normal(size=(p, p))
    X[:, :12] += rng.normal(size=(p, K)) @ rng.normal(size=(K, 12))
    return X.T @ X / p, K, 1.5 * np.sqrt(np.log(p) / p)


@pytest.mark.parametrize("p", [200, 300])
def test_a_sparse_answer_is_certified_from_few_variables(rng, p):
    S, k, rho = clear_gap_problem(rng, p)
    fit = fantope_admm(S, k, rho)
    assert len(fit.workings.progress.active) < p / 3
    assert independent_gap(S, fit) <= fit.gap + 1e-10 <= 1e-8 * rho * k + 1e-10


@pytest.mark.parametrize("p", [200, 300])
def test_a_wrong_first_set_is_mended(rng, monkeypatch, p):
    S, k, rho = clear_gap_problem(rng, p)
    right = fantope_admm(S, k, rho)
    monkeypatch.setattr(working_set, "suspects", lambda *_: np.arange(20, 24))
    mended = fantope_admm(S, k, rho)
    assert independent_gap(S, mended) <= mended.gap + 1e-10
    assert mended.support.tolist() == right.support.tolist()


@pytest.mark.parametrize("max_iter", [1, 4, 25, 60])
def test_every_round_counts_against_max_iter(rng, max_iter):
    S, _, rho = hard_problem(rng, 200)
    with pytest.warns(ConvergenceWarning, match=f"after {max_iter} iterations"):
        fit = fantope_admm(S, 4, rho, max_iter=max_iter)
    assert fit.ending == "max_iter"
    assert independent_gap(S, fit) <= fit.gap + 1e-10


def test_a_block_solver_that_claims_too_much_is_not_believed(rng, monkeypatch):
    def boaster(problem, state, top, target, budget):
        yield state, rng.normal(size=top.vectors.shape)

    S, k, rho = hard_problem(rng, 120)
    right = fantope_admm(S, k, rho)
    monkeypatch.setattr(block, "SOLVERS", [boaster, accelerated.accelerated_admm])
    fit = fantope_admm(S, k, rho)
    assert fit.converged
    assert independent_gap(S, fit) <= fit.gap + 1e-10
    assert fit.objective == pytest.approx(right.objective)


def test_extrapolation_solves_a_slow_linear_map_in_few_steps(rng):
    rates, fixed = np.array([0.999, 0.99, 0.9, -0.5]), rng.normal(size=4)
    x, extrapolate = np.zeros(4), Anderson(4)
    for _ in range(40):  # plain steps would still have 96% of the slowest error
        x = extrapolate(x, fixed + rates * (x - fixed))
    assert_allclose(x, fixed, atol=1e-3)


def test_an_extrapolation_that_sets_the_map_back_is_withdrawn():
    extrapolate = Anderson(1)
    extrapolate(np.zeros(1), np.ones(1))
    guess = extrapolate(np.ones(1), np.array([1.5]))
    assert guess == pytest.approx(2, abs=1e-3)
    assert extrapolate(guess, guess + 10) == 1.5


@pytest.mark.parametrize("ratio", [0.5, 0.91, 1.01, 1.09, 3])
def test_a_warm_start_is_never_much_worse_than_a_cold_one(rng, ratio):
    steps = np.zeros(2)
    for _ in range(4):
        S, k, rho = hard_problem(rng, 100)
        earlier = fantope_admm(S, k, rho / ratio, tol=1e-5)
        fits = (
            fantope_admm(S, k, rho, tol=1e-4, warm_start=w) for w in (earlier, None)
        )
        steps += [fit.n_iter for fit in fits]
    assert steps[0] <= 2 * steps[1] if 0.9 < ratio < 1.1 else steps[0] == steps[1]


def test_the_path_into_the_noise_does_not_stall():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((80, 120))
    X[:, :10] += rng.standard_normal((80, 1))
    S, fit = np.corrcoef(X.T), None
    for rho in 0.6 * 0.73 ** np.arange(7):
        fit = fantope_admm(S, 2, rho, tol=1e-3, max_iter=1000, warm_start=fit)
        assert fit.converged


def dense_problem(rng):
    X = rng.normal(size=(300, 250))
    X += 0.5 * rng.normal(size=(300, 5)) @ rng.normal(size=(5, 250))
    return np.corrcoef(X.T), K, 0.15


@pytest.mark.parametrize("unit", [1e-60, 1, 1e60])
def test_steps_in_single_precision_are_certified_in_double(rng, unit):
    S, k, rho = dense_problem(rng)
    with mock.patch.object(accelerated, "take_steps", wraps=take_steps) as spy:
        fit = fantope_admm(unit * S, k, unit * rho, tol=1e-3)
    assert spy.call_args.args[2].L.dtype == np.float32
    assert fit.converged
    assert fit.n_iter >= sum(call.args[-1] for call in spy.call_args_list)
    values = np.linalg.eigvalsh(fit.block)
    assert values[0] > -1e-13 and values[-1] < 1 + 1e-13
    assert values.sum() == pytest.approx(k, abs=1e-12)
    assert independent_gap(unit * S, fit) <= fit.gap + 1e-10 * unit


def test_double_precision_takes_over_from_a_goal_out_of_reach(rng, monkeypatch):
    monkeypatch.setattr(single, "BLUR", 0)
    monkeypatch.setattr(single, "PATIENCE", 200)
    S, k, rho = dense_problem(rng)
    fit = fantope_admm(S, k, rho, tol=1e-6, max_iter=5000)
    assert independent_gap(S, fit) <= 1e-6 * rho * k


def test_narrowing_the_set_keeps_the_answer(monkeypatch):
    S, k, rho = hard_problem(np.random.default_rng(0), 1000)
    narrow = fantope_admm(S, k, rho, tol="auto")
    monkeypatch.setattr(solve, "narrowed", lambda progress, _: progress)
    wide = fantope_admm(S, k, rho, tol="auto")
    assert len(narrow.workings.progress.active) < 0.75 * len(
        wide.workings.progress.active
    )
    assert independent_gap(S, narrow) <= narrow.gap + 1e-10
    assert np.linalg.norm(narrow.projection - wide.projection) < 1e-3


def test_the_objective_does_not_depend_on_where_h_lies_in_memory(rng):
    S, H = rng.normal(size=(2, 131, 131))
    memory = np.empty(H.size + 8)
    values = set()
    for offset in range(8):
        moved = memory[offset : offset + H.size].reshape(H.shape)
        moved[:] = H
        values.add(objective(S, moved, 1.0))
    assert len(values) == 1


def test_power_steps_lead_to_the_answer_of_ritz_steps(rng, monkeypatch):
    S, k, rho = dense_problem(rng)
    with mock.patch.object(projection, "power_pairs", wraps=power_pairs) as spy:
        quick = fantope_admm(S, k, rho, tol=1e-6)
    assert spy.call_count > quick.n_iter / 2
    assert independent_gap(S, quick) <= 1e-6 * rho * k
    monkeypatch.setattr(projection.TrackingProjector, "next_stride", lambda *_: None)
    careful = fantope_admm(S, k, rho, tol=1e-6)
    assert np.linalg.norm(quick.projection - careful.projection) < 1e-4
    assert quick.n_iter < 2 * careful.n_iter


@pytest.mark.parametrize("seed", [3, 13])
def test_eigenvalues_that_crowd_the_top_do_not_stall_a_rough_solve(seed):
    # These two stall if power steps follow the vectors from the start.
    S, k, rho = random_problem(np.random.default_rng([5, seed]), "correlation", 230)
    assert fantope_admm(S, k, rho, tol=1e-3, max_iter=2000).converged


@pytest.mark.parametrize("width", [4, 15])
def test_a_large_negative_eigenvalue_does_not_capture_the_power_steps(rng, width):
    Q = np.linalg.qr(rng.normal(size=(40, 40)))[0]
    A = (Q * np.r_[-50, rng.uniform(-1, 1, 37), 20, 21]) @ Q.T
    start = np.linalg.qr(Q[:, -width:] + 0.01 * rng.normal(size=(40, width)))[0]
    project = projection.TrackingProjector(2, start)
    for _ in range(9):
        project.next_stride(is_calm=True)
        H = [project(A) for _ in range(10)][-1]
    assert_allclose(H, project_fantope(A, 2), atol=1e-6)


def test_outside_rows_tend_to_the_best_fit_in_the_box(rng, monkeypatch):
    monkeypatch.setattr(outside, "FIT_STEPS", (3, 10, 1000))
    S, k, rho = clear_gap_problem(rng, 200)
    active = np.arange(12)
    W = absorbing_dual(S, rho)
    inner = exact_bound((S - W)[:12, :12], k, 5)
    V = inner.vectors[:, -k:]
    before = W.copy()
    assert np.linalg.norm((S - W)[12:, :12] @ V) > 0.1
    outside.fit_outside(Problem(S, k, rho), W, active, inner, allowed=1e-10)
    misses = np.linalg.norm((S - W)[12:, :12] @ V, axis=1)
    for row, miss in zip(S[12:, :12], misses, strict=True):
        least = lsq_linear(V.T, row @ V, (-rho, rho), method="bvls").fun
        assert miss <= np.linalg.norm(least) + 1e-4
    assert np.array_equal(W, W.T) and np.abs(W).max() <= rho
    assert np.array_equal(W[:12, :12], before[:12, :12])
    assert np.array_equal(W[12:, 12:], before[12:, 12:])
