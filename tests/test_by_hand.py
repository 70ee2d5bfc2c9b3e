"""The book's hand calculations, each repeated by the package or by brute force."""

from itertools import combinations, islice, permutations

import numpy as np
import pytest
from numpy.linalg import eigvalsh, norm
from pytest import approx
from scipy.linalg import block_diag
from scipy.special import comb
from scipy.stats import beta, sem

from sparsepc import (
    JointSparsePCA,
    MetaSparsePCA,
    PowerPCA,
    SparsePowerPCA,
    TuningCurve,
    fantope_admm,
    power_method,
    sparse_power_method,
)
from sparsepc.algorithms.fantope import project_fantope
from sparsepc.algorithms.power import power_steps
from sparsepc.algorithms.sparse_power import hard_threshold, soft_threshold
from sparsepc.datasets import blocks
from sparsepc.studies.meta.multitask import project_l1_balls
from sparsepc.studies.metrics import angle
from sparsepc.studies.single.optima import BY_HAND
from sparsepc.studies.single.plain_tree import can_beat, credits_of
from sparsepc.studies.single.ranked import ranked
from sparsepc.studies.single.simulations import limiting_overlap
from sparsepc.studies.single.tables import personality

PAIR = np.array([[2.0, 1], [1, 1]])


def unit(v):
    return np.array(v) / norm(v)


def test_the_table_of_four_rows():
    X = np.array([[10, 5], [2, 11], [-2, -11], [-10, -5]])
    fit = PowerPCA(2).fit(X)
    V = np.array([[0.6, 0.8], [0.8, -0.6]])
    assert fit.components_ == approx(V)
    assert fit.explained_variance_ratio_ == approx([0.8, 0.2])
    parts = np.array([V @ v for v, _, _ in islice(power_steps(X, [1.0, 0]), 3)])
    assert parts[:, 1] / parts[:, 0] == approx([4 / 3, 1 / 3, 1 / 12])


def test_six_columns_in_turn_and_together():
    S = block_diag(9 + np.eye(4), 4 + np.eye(2))
    in_turn = SparsePowerPCA(2, 2).fit_covariance(S)
    together = JointSparsePCA(2, 2).fit_covariance(S)
    assert abs(in_turn.score_correlations_[0, 1]) == approx(18 / 19)
    for fit, volume, measures in [
        (in_turn, 37, [20.9, 38, 38]),
        (together, 171, [28, 28, 45.1]),
    ]:
        V = fit.components_
        C = V @ S @ V.T
        adjusted = (np.linalg.cholesky(C).diagonal() ** 2).sum()
        predicted = np.trace(np.linalg.solve(C, V @ S @ S @ V.T))
        assert np.linalg.det(C) == approx(volume)
        assert [adjusted, np.trace(C), predicted] == approx(measures, abs=0.05)


def test_the_slopes_from_a_muddled_start():
    S = block_diag(9 + np.eye(4), 4 + np.eye(2))
    V = np.array([[1, 1, 0, 0, 0, 0], [0, 0, 1, 0, 1, 0]])
    alone = S @ V[1] / (V[1] @ S @ V[1])
    together = np.linalg.solve(V @ S @ V.T, V @ S)
    assert (V @ S @ V.T).tolist() == [[38, 18], [18, 15]]
    assert alone == approx([0.6, 0.6, 0.67, 0.6, 0.33, 0.27], abs=0.005)
    assert together[1] == approx([0, 0, 0.23, 0.07, 0.77, 0.62], abs=0.005)
    assert np.flatnonzero(hard_threshold(together[0], 2)).tolist() == [0, 1]


def test_the_cut_for_a_hundred_rows_of_five_hundred():
    assert beta(1 / 2, 98 / 2).isf(1 / 1000) ** 0.5 == approx(0.32, abs=0.005)


def test_a_turn_of_the_regression():
    assert np.array([[10, 2, -2, -10], [5, 11, -11, -5]]) @ unit(
        [1, 1, -1, -1]
    ) == approx([12, 16])


def test_the_evidence_of_two_variables():
    true, false = (np.exp(4 * np.array(z) - 8) / 5 for z in ([4, 3, 3.5], [1, 2]))
    assert [*true, true.mean()] == approx([596, 11, 81, 229], abs=0.5)
    assert [*false, false.sum() / 3] == approx([0.004, 0.2, 0.07], rel=0.1)


def test_the_numbers_of_supports():
    years = comb(450, 20) / 1e9 / (365.25 * 24 * 3600)
    assert years == approx(1e18, rel=0.05)
    assert np.log10([comb(450, 20), comb(6000, 10)]).astype(int).tolist() == [34, 31]


def test_each_line_of_the_cut_fails_where_the_other_works():
    scarce = blocks(np.random.default_rng(1), n=25, p=2000, sizes=[10], weight=3)
    few = ranked(scarce, 1, np.arange(2000) < 10)
    assert few.belongs[: few.passing(few.luck)].sum() == 10
    assert few.passing(few.luck) < 15 < 30 < few.passing(few.half)
    items = personality()
    many = ranked(items, 5, items.columns.str.startswith("N"))
    assert many.passing(many.half) == 5 and many.belongs[:5].all()
    assert many.passing(many.luck) > 20
    worry = items.filter(like="N").sum(axis=1)
    outgoing = items.E3 + items.E4 + items.E5 - items.E1 - items.E2
    organised = items.C1 + items.C2 + items.C3 - items.C4 - items.C5
    assert -0.3 < worry.corr(outgoing) < -0.1 and -0.3 < worry.corr(organised) < -0.1


def test_the_tree_of_six_variables():
    credit = credits_of(BY_HAND, 3, np.ones(6))
    assert credit == approx([0.5, 0.5, 0.5, 0.73, 0.68, 0.02])
    links = {
        K: (BY_HAND[np.ix_(K, K)] ** 2).sum() - 3 for K in combinations(range(6), 3)
    }
    assert [K for K, total in links.items() if total > 1.5] == [(2, 3, 4)]
    assert links[2, 3, 4] == approx(1.54)
    assert eigvalsh(BY_HAND[2:5, 2:5])[-1] == approx(1.93, abs=0.005)
    on_one_pair = np.sqrt(1.5 / 2)
    assert 1 + on_one_pair == approx(1.87, abs=0.005)
    rest = np.delete(np.delete(BY_HAND, 3, 0), 3, 1)
    column = np.delete(BY_HAND[3], 3)
    chosen = rest + np.outer(column, column)
    assert chosen[2:4, 2:4].ravel() == approx([1.09, 0.44, 0.44, 1.64])
    with_it = np.sort(credits_of(chosen, 2, 2 - chosen.diagonal()))
    without = np.sort(credits_of(rest, 3, np.ones(5)))
    assert with_it[-2:] == approx([0.59, 0.59], abs=0.005)
    assert without[-3:] == approx([0.5] * 3)
    assert not can_beat(BY_HAND, 3, 2) and can_beat(BY_HAND, 3, 1.999)


def test_two_variables():
    S = np.array([[5, 2], [2, 2]])
    raw, scaled = (PowerPCA(scale=scale).fit_covariance(S) for scale in (False, True))
    assert raw.components_[0] == approx(unit([2, 1]))
    assert raw.explained_variance_ratio_ == approx(6 / 7)
    assert scaled.components_[0] == approx(unit([1, 1]))
    assert scaled.explained_variance_ratio_ == approx(0.82, abs=0.005)


@pytest.mark.filterwarnings("ignore::sparsepc.ConvergenceWarning")
def test_two_power_steps_and_the_best_shift():
    fit = power_method(np.diag([2, 1]), start=[1, 1], max_iter=3)
    assert fit.components[0] == approx(unit([16, 1]))
    shifts = np.arange(-20, 30, 0.125) + 1e-9
    rates = np.maximum(abs(9 - shifts), abs(8 - shifts)) / abs(10 - shifts)
    assert (shifts[rates.argmin()], rates.min()) == approx((8.5, 1 / 3))


@pytest.mark.parametrize(
    ("g", "c", "weights"),
    [([6, 5, 1], 1.4, [4, 3, 0]), ([1, -14, 7], 17 / 13, [0, -12, 5])],
)
@pytest.mark.parametrize("kind", [float, int])
def test_soft_thresholds(g, c, weights, kind):
    assert soft_threshold(np.array(g, kind), c) == approx(unit(weights))


@pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning")
def test_the_trap():
    X = np.sqrt([[3, 0, 0], [0, 2, 2]])
    fits = (sparse_power_method(X, n_nonzero=2, start=v) for v in np.eye(3))
    assert [fit.history[0][-1] ** 2 for fit in fits] == approx([3, 4, 4])


def test_three_rules():
    scores = np.array([[17, 20, 21], [37, 41, 40], [27, 29, 32]]) / 100
    curve = TuningCurve("non-zero loadings", np.array([2, 5, 20]), scores)
    errors = sem(np.c_[scores, scores[:, 2:] - scores[:, :2]]) * 100
    assert errors == approx([5.8, 6.1, 5.5, 0.6, 1.2], abs=0.05)
    chosen = [curve.choose(rule) for rule in ("best", "one_se", "paired_se")]
    assert curve.values[chosen].tolist() == [20, 2, 5]


def test_angles():
    assert limiting_overlap(np.array([1, 9]), 3) == approx([2 / 3, 0])
    v = unit(1 / np.arange(1, 101))
    assert round(angle(unit(hard_threshold(v, 5)), v)) == 19
    assert round(angle(unit([6, 2, 0]), unit([2, 1, 0]))) == 8


def test_the_fantope():
    H = project_fantope(np.diag([2, 0.9, 0.5, -1]), 2)
    assert H.diagonal() == approx([1, 0.7, 0.3, 0])
    assert project_fantope(np.diag([1.2, 0.8, 0.1]), 1)[1, 1] == approx(0.3)
    fit = fantope_admm(PAIR, 1, 0.5, tol=1e-12)
    assert fit.objective == approx(1 + 0.5**0.5)
    assert fit.components[0, 1] == approx(np.sin(np.pi / 8), abs=1e-5)
    assert fantope_admm(PAIR, 1, 1.4).objective == approx(0.6)
    stray = fantope_admm(np.array([[500, 6], [6, 1]]), 1, 0.25).projection[1, 1]
    assert stray == approx(0.00013, abs=5e-6)


@pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning")
def test_centring_each_task():
    X = np.array([[0, 1], [0, -1], [10, 1], [10, -1]])
    assert PowerPCA().fit(X).components_[0] == approx([1, 0], abs=1e-8)
    pooled = MetaSparsePCA(1, 0.1).fit(X, tasks=[0, 0, 1, 1])
    assert pooled.components_[0] == approx([0, 1])


def test_a_covariance_is_the_mean_over_pairings(rng):
    for n in (4, 5):
        X = rng.normal(size=(n, 3))
        orders = np.array(list(permutations(range(n))))
        gaps = (X[orders[:, 0:4:2]] - X[orders[:, 1:4:2]]).reshape(-1, 3)
        assert gaps.T @ gaps / len(gaps) / 2 == approx(np.cov(X.T))


def test_the_multi_task_step():
    for x, y in [([0.9, -0.6, 0.1], [0.5, -0.5, 0.1]), ([0.2, -0.1, 0.1], [0, 0, 0])]:
        shaved = project_l1_balls(np.reshape(x, (3, 1, 1)), 0.5).ravel()
        assert x - shaved == approx(y)


def test_the_parabola_of_the_descent():
    A, link = np.array([[100.0, 2], [2, 0]]), 1 - np.eye(2)
    v = np.linalg.eigh(A)[1][:, -1]
    H, curvature = v[0] * v[1], 1 / eigvalsh(A)[-1]
    for delta in (-2, -1, 1):
        change = eigvalsh(A + delta * link)[-1] - eigvalsh(A)[-1]
        assert change == approx(2 * delta * H + delta**2 * curvature, rel=0.01)
    assert H / curvature == approx(2, rel=0.001)
