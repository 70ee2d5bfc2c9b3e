"""Each statement of the theory chapter, checked on random instances."""

import numpy as np
import pytest
from numpy.linalg import eigvalsh, norm
from numpy.testing import assert_allclose
from scipy.linalg import block_diag, polar
from sklearn.linear_model import ElasticNet

from sparsepc import FantopePCA, fantope_admm
from sparsepc.algorithms.fantope import project_fantope
from sparsepc.core.linalg import orthonormal
from sparsepc.core.operator import Operator
from sparsepc.core.shares import describe_scores, projected_shares
from sparsepc.sample.pooling import RowSample
from sparsepc.solvers.joint.climb import volume
from sparsepc.studies.meta import statements

P, SIZE, K = 12, 5, 2


def sparse_model(rng, separate):
    """Return Sigma, its projector and its gap; if `separate`, the cross block is 0."""
    U = block_diag(*(orthonormal(rng.normal(size=(m, m))) for m in (SIZE, P - SIZE)))
    if not separate:
        U[:, K:] = U[:, K:] @ orthonormal(rng.normal(size=(P - K, P - K)))
    spectrum = np.concatenate([rng.uniform(3, 6, K), rng.uniform(0, 2, P - K)])
    return (
        U * spectrum @ U.T,
        U[:, :K] @ U[:, :K].T,
        spectrum[:K].min() - spectrum[K:].max(),
    )


def worst_noise(rng, level):
    signs = np.triu(rng.choice([-1, 1], (P, P)))
    return level * (signs + np.triu(signs, 1).T)


def test_curvature(rng):
    for _ in range(100):
        Sigma, Pi, gap = sparse_model(rng, separate=False)
        H = project_fantope(Pi + worst_noise(rng, rng.uniform(0, 0.5)), K)
        assert gap / 2 * norm(H - Pi) ** 2 <= np.vdot(Sigma, Pi - H) + 1e-12


def test_error_bound(rng):
    for _ in range(40):
        Sigma, Pi, gap = sparse_model(rng, separate=False)
        rho = gap / (4 * SIZE) * rng.uniform(0.01, 1)
        fit = fantope_admm(Sigma + worst_noise(rng, rho), K, rho, tol=1e-5)
        assert norm(fit.projection - Pi) <= 4 * SIZE * rho / gap


def test_exact_recovery_at_the_edge_of_the_conditions(rng):
    for _ in range(60):
        Sigma, Pi, gap = sparse_model(rng, separate=True)
        rho = 0.99 * gap * np.sqrt(Pi.diagonal()[:SIZE].min()) / (4 * SIZE)
        fit = fantope_admm(Sigma + worst_noise(rng, 0.99 * rho), K, rho)
        assert fit.support.tolist() == list(range(SIZE))


@pytest.mark.parametrize("centre", [False, True])
def test_pooling_bound_with_unequal_tasks(rng, centre):
    """Rows are signs times a task's scale, so kappa^2 = 1.5 and h = 0.5."""
    sizes = np.tile([2, 3, 40], 100)
    tasks = np.repeat(np.arange(len(sizes)), sizes)
    h_term = statements.pooling_bound(P, sizes, 0, h=0.5)
    row_term = statements.pooling_bound(P, sizes, 1.5) * (3**0.5 if centre else 1)
    for _ in range(30):
        variances = rng.choice([0.5, 1.5], len(sizes))
        X = rng.choice([-1, 1], (len(tasks), P)) * np.sqrt(variances)[tasks, None]
        S, average = (
            RowSample(X, tasks, centre=centre).covariance.matrix(),
            variances[tasks].mean(),
        )
        assert abs(average - 1) <= h_term
        assert np.abs(S - average * np.eye(P)).max() <= row_term


def test_moment_generating_bound_on_a_squared_gaussian():
    t = np.linspace(-0.25, 0.25, 101)
    assert (np.exp(-t) / np.sqrt(1 - 2 * t) <= np.exp(16 * t**2)).all()


def test_restriction_keeps_the_projector_and_the_gap(rng):
    for _ in range(40):
        Sigma, Pi, gap = sparse_model(rng, separate=False)
        values, vectors = np.linalg.eigh(Sigma[:8, :8])
        assert_allclose(vectors[:, -K:] @ vectors[:, -K:].T, Pi[:8, :8], atol=1e-10)
        assert_allclose(values[-K:], eigvalsh(Sigma)[-K:])
        assert values[-K] - values[-K - 1] >= gap - 1e-12


def test_novel_task_corollary(rng):
    """Sigma = I + 9vv' on two variables; the sample size is the corollary's own."""
    v, union, variance = np.array([1, 1, 0, 0, 0, 0]) / 2**0.5, [0, 1, 2, 3], 5.5
    n = int(np.ceil((64 * 2 * variance / (9 * 0.5**0.5)) ** 2 * np.log(5))) + 1
    rho = statements.pooling_bound(len(union), np.array([n]), variance)
    for _ in range(10):
        X = rng.normal(size=(n, 6)) + 3 * np.outer(rng.normal(size=n), v)
        model = FantopePCA(1, rho, assume_centered=True, variables=union)
        assert model.fit(X).support_.tolist() == [0, 1]


@pytest.mark.parametrize("name", ["lemma_4_1", "lemma_a_5", "lemma_a_8"])
def test_counterexamples_exceed_the_stated_bounds(name):
    truth, bound = getattr(statements, name)()
    assert truth > 1.5 * bound


def test_the_papers_penalty_range_can_lose_a_variable():
    support, cap = statements.theorem_5_3(rho=0.1)
    assert cap > 0.1
    assert support == [0]


def test_the_constants_of_the_model(rng):
    """Enumerate a family of tasks, so that its mean is exact."""
    for _ in range(50):
        Sigma = sparse_model(rng, separate=False)[0] + np.eye(P)
        top, D = eigvalsh(Sigma)[-1], worst_noise(rng, 1)
        D = D / norm(D, 2)  # so that l = 1
        mixings = rng.uniform(-0.3, 1, (4, P, P)) * rng.uniform(0, 0.2, (4, 1, 1))
        r = np.abs(mixings).sum(axis=2).max(axis=1)
        tasks = np.array(
            [
                R @ (Sigma + sign * D) @ R.T
                for R in np.eye(P) + mixings
                for sign in (1, -1)
            ]
        )
        h, mean = 2 * (1 + r.max()) ** 2 * (top + 1), tasks.mean(axis=0)
        assert np.abs(tasks).max() <= h / 2 and np.abs(tasks - mean).max() <= h
        assert np.abs(mean - Sigma).max() <= top * np.mean(2 * r + r**2)


def test_the_regression_form_is_pca_and_its_limit_is_a_soft_threshold(rng):
    X, mu = rng.normal(size=(30, 6)) * [5, 4, 2, 1, 1, 1], 3.0
    gram, (_, d, Vt) = X.T @ X, np.linalg.svd(X)
    A = np.linalg.qr(rng.normal(size=(6, 2)))[0]
    for _ in range(200):
        B = np.linalg.solve(gram + mu * np.eye(6), gram @ A)
        A = polar(gram @ B)[0]
    shrunk = Vt[:2].T * d[:2] ** 2 / (d[:2] ** 2 + mu)
    assert np.allclose(B @ A.T, shrunk @ Vt[:2])
    a, mu, rho = A[:, 0], 1e7, 2 * np.median(np.abs(gram @ A[:, 0]))
    # scikit-learn divides the squared error by 2n, and halves the ridge term.
    net = ElasticNet((rho + 2 * mu) / 60, l1_ratio=rho / (rho + 2 * mu), tol=1e-14)
    b = net.set_params(fit_intercept=False).fit(X, X @ a).coef_
    limit = np.sign(gram @ a) * (np.abs(gram @ a) - rho / 2).clip(0)
    assert np.allclose(mu * b, limit, atol=0.1) and np.count_nonzero(b) == 3


def test_the_accounts_of_variance_form_a_chain_above_the_volume(rng):
    for n, p, k in [(20, 6, 3), (4, 9, 3), (10, 4, 4)] * 30:
        X, V = rng.normal(size=(n, p)) * rng.uniform(0, 3, p), rng.normal(size=(k, p))
        V, total = V / norm(V, axis=1, keepdims=True), norm(X) ** 2
        predicted, adjusted = describe_scores(Operator(X), V)[0].sum(axis=1)
        projected = projected_shares(Operator(X), V).sum()
        classical = eigvalsh(X.T @ X)[-k:].sum() / total
        chain = [k * volume(X, V) / total, adjusted, projected, predicted, classical]
        assert (np.diff(chain) > -1e-10).all()
