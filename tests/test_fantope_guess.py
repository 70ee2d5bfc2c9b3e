import numpy as np
import pytest

from sparsepc import ConvergenceWarning, fantope_admm
from sparsepc.solvers.fantope import guess
from sparsepc.studies.audit import independent_gap

K, TOL = 2, 1e-6


def clear_gap_problem(rng, p):
    X = rng.normal(size=(p, p))
    X[:, :12] += rng.normal(size=(p, K)) @ rng.normal(size=(K, 12))
    return X.T @ X / p, 1.5 * np.sqrt(np.log(p) / p)


@pytest.mark.parametrize("p", [100, 300])
def test_a_right_guess_finishes_on_few_variables_with_a_true_bound(rng, p):
    S, rho = clear_gap_problem(rng, p)
    found = guess.solve_guess(S, K, rho, TOL, 1000)
    H, inside = found.state.H, S[np.ix_(found.active, found.active)]
    assert len(found.active) < p / 3
    assert np.abs(found.W).max() <= rho * (1 + 1e-12)
    assert np.linalg.eigvalsh(S - found.W)[-K:].sum() <= found.bound + 1e-12
    assert found.bound - np.vdot(inside, H) + rho * np.abs(H).sum() <= TOL


@pytest.mark.parametrize("p", [100, 300])
def test_a_wrong_guess_is_caught_and_mended(rng, monkeypatch, p):
    S, rho = clear_gap_problem(rng, p)
    right = fantope_admm(S, K, rho)
    monkeypatch.setattr(guess, "_suspects", lambda *_: np.arange(6, 20))
    assert guess.solve_guess(S, K, rho, TOL, 1000).bound == np.inf
    mended = fantope_admm(S, K, rho)
    assert mended.converged
    assert independent_gap(S, mended) <= mended.gap + 1e-10
    assert mended.support.tolist() == right.support.tolist()


@pytest.mark.parametrize("p", [100, 300])
def test_a_guess_counts_against_max_iter(rng, p):
    S, rho = clear_gap_problem(rng, p)
    with pytest.warns(ConvergenceWarning, match="after 4 iterations"):
        fit = fantope_admm(S, K, rho, max_iter=4)
    assert independent_gap(S, fit) <= fit.gap + 1e-10


def test_no_guess_is_made_without_a_clear_gap(rng):
    S = np.corrcoef(rng.normal(size=(100, 200)))
    assert guess.solve_guess(S, K, 0.05, TOL, 1000) is None
