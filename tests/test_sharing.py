"""How strongly each task shows a component, and that one task makes no finding."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from sparsepc import examine
from sparsepc.evidence.sharing import Strengths
from sparsepc.studies.single.verdict_designs import correlated_rows

SITES = np.repeat([*"abcd"], 100)


def sites(rng, *correlations):
    return np.vstack([correlated_rows(rng, 100, 10, 4, r) for r in correlations])


def test_strength_is_the_weighted_mean_correlation_of_normal_scores(rng):
    X = sites(rng, 0.7, 0.5, 0.3, 0) * [1, -1, *[1] * 8]
    found = examine(X, 1, 4, tasks=SITES)
    v = found.sparse.components_[0]
    pairs = np.outer(v, v) - np.diag(v**2)
    for site, rows in pd.DataFrame(X).groupby(SITES):
        R = np.corrcoef(norm.ppf(rows.rank() / 101), rowvar=False)
        expected = (pairs * R).sum() / np.abs(pairs).sum()
        assert found.by_task.PC1[site] == pytest.approx(expected)
    assert found.weak_in.PC1["d"] and not found.weak_in.PC1[["a", "b"]].any()
    assert found.verdict == "found" and found.only_in.empty


@pytest.mark.parametrize(("n", "s", "r"), [(100, 4, 0.5), (30, 2, 0), (50, 20, 0.3)])
def test_the_limits_hold_the_true_strength(rng, n, s, r):
    tables = (correlated_rows(rng, n, s, s, r) for _ in range(1000))
    means = [(np.corrcoef(X.T).sum() - s) / (s * (s - 1)) for X in tables]
    strengths = Strengths(np.array(means), np.full(1000, n - 1), s)
    assert 0.02 < np.mean(strengths.limit(0.95) > r) < 0.08
    assert 0.02 < np.mean(strengths.limit(0.05) < r) < 0.08


def test_a_pattern_of_one_task_is_significant_and_not_confirmed(rng):
    found = examine(sites(rng, 0, 0.9, 0, 0), tasks=SITES)
    assert found.members.p_value.min() <= 0.05
    assert found.verdict == "unconfirmed" and not found.members.confirmed.any()
    assert found.only_in["PC1"].to_dict() == dict.fromkeys(range(4), "b")
    assert "only in task 'b'" in repr(found)


def test_two_tasks_are_enough_to_share_one(rng):
    found = examine(sites(rng, 0, 0.8, 0, 0.8), tasks=SITES)
    assert found.verdict == "found" and found.weak_in.PC1.tolist() == [1, 0, 1, 0]


def test_drift_in_the_other_tasks_does_not_pass_for_the_pattern(rng):
    steps = sites(rng, 0.9, 0, 0, 0)
    X = pd.DataFrame(steps + 0.5).groupby(SITES).cumsum()
    with pytest.warns(UserWarning, match="order of time"):
        found = examine(X, 1, 4, tasks=SITES)
    assert found.by_task.PC1[["b", "c", "d"]].abs().max() < 0.2


def test_a_task_that_lacks_the_columns_has_no_strength(rng):
    X = sites(rng, 0.7, 0.7, 0.7, 0.7)
    X[SITES == "d", :4] = np.nan
    found = examine(X, 1, 4, tasks=SITES)
    assert found.by_task.PC1.isna().tolist() == [0, 0, 0, 1]
    assert found.verdict == "found" and not found.weak_in.PC1.any()


def test_without_tasks_there_is_nothing_to_share(rng):
    found = examine(sites(rng, 0.5), 1, 4)
    assert (found.by_task, found.weak_in, found.only_in) == (None, None, None)


def test_variables_that_one_task_adds_to_a_shared_block_are_not_confirmed(rng):
    X = np.vstack([correlated_rows(rng, 200, 12, s, 0.8) for s in (8, 4, 4)])
    found = examine(X, 1, 8, tasks=np.repeat([*"abc"], 200))
    assert set(found.members.variable[found.members.confirmed]) == {0, 1, 2, 3}
    assert found.only_in["PC1"].to_dict() == dict.fromkeys(range(4, 8), "a")


def test_a_variable_alone_on_its_list_is_held_to_the_same_rule(rng):
    found = examine(sites(rng, 0.95, 0, 0, 0), 2, 1, tasks=SITES)
    assert not found.members.confirmed.any() and found.by_task.notna().all(axis=None)


def test_many_visits_do_not_drown_what_lies_between_people(rng):
    once = correlated_rows(rng, 100, 10, 4, 0.7)
    people = correlated_rows(rng, 60, 10, 4, 0.7).repeat(8, axis=0)
    X = np.vstack([once, people + 0.3 * rng.standard_normal(people.shape)])
    groups = np.r_[np.arange(100), 100 + np.arange(480) // 8]
    found = examine(X, 1, 4, tasks=groups >= 100, groups=groups)
    assert found.verdict == "found" and found.by_task.PC1.min() > 0.5


def test_gaps_do_not_shrink_a_strength(rng):
    X = correlated_rows(rng, 2000, 6, 4, 0.6)
    X[1000:][rng.random((1000, 6)) < 0.6] = np.nan
    kept = ~np.isnan(X).all(axis=1)
    found = examine(X[kept], 1, 4, tasks=(np.arange(2000) >= 1000)[kept])
    np.testing.assert_allclose(found.by_task.PC1, 0.6, atol=0.07)
