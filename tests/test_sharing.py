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
    assert found.only_in.to_dict() == {"PC1": "b"}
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
