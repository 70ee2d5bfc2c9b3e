"""What the report says that the tasks share, and how it says that one differs."""

import numpy as np
import pandas as pd
import pytest
from words import said

from table_report.differences import differences

NAMES = [*"abcdef"]
SITES = pd.Series(np.repeat(NAMES, 100))


@pytest.fixture
def alike(rng):
    """Six sites, in each of which the first three columns go together."""
    X = rng.standard_normal((600, 10))
    X[:, :3] += 1.5 * rng.standard_normal((600, 1))
    return pd.DataFrame(10 + X).assign(site=SITES)


def test_sites_that_are_alike_draw_no_remark(report_on, alike):
    verdict = said(report_on(alike, task="vsite").verdict())
    assert "None of the 6 tasks clearly lacks it" in verdict
    assert "nothing amiss" in verdict


def test_what_all_share_what_most_do_and_what_one_has(report_on, alike, rng):
    alike.loc[SITES != "c", [3, 4, 5]] += 1.5 * rng.standard_normal((500, 1))
    alike.loc[SITES == "c", [6, 7, 8, 9]] += 3 * rng.standard_normal((100, 1))
    report = report_on(alike, task="vsite", components=3)
    verdict = said(report.verdict())
    assert "much weaker, or absent, in “c”" in verdict
    assert "PC3 shows only in “c”, so it is not a pooled finding" in verdict
    assert "**PC3**" not in verdict
    assert "Only “c” shows it" in said(report.components())
    (ax,) = report.plot_tasks().axes
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["PC1", "PC2", "(PC3)"]
    np.testing.assert_array_equal(ax.collections[0].get_array(), report.found.by_task)
    report.save_tables()
    assert not pd.read_csv("loadings.csv").confirmed_PC3.any()


def test_a_table_whose_only_pattern_is_local_says_so(report_on, rng):
    X = rng.standard_normal((200, 8))
    X[:100, :3] += 3 * rng.standard_normal((100, 1))
    report = report_on(pd.DataFrame(X).assign(site=SITES), task="vsite")
    assert "No pattern is confirmed beyond a single task" in said(report.verdict())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda x: 18 * x, "“v4” is about 18 times as large"),
        (lambda x: x / 1000, "“v4” is about 0.001 times as large"),
        (lambda x: x + 2, "standard deviations higher"),
        (lambda x: 3 * x - 20, "times the spread"),
        (lambda x: np.nan * x, "“v4” has no values"),
        (lambda x: 0 * x, "“v4” is always 0"),
    ],
)
def test_a_shift_of_mean_or_unit_is_named(report_on, alike, change, words):
    alike.loc[SITES == "e", 4] = change(alike[4])
    verdict = said(report_on(alike, task="vsite", components=1).verdict())
    assert "In “e”, compared with the median task, “v4”" in verdict
    assert words in verdict and verdict.count("compared with") == 1


def test_two_sites_are_compared_once_with_each_other(report_on, alike):
    alike.loc[SITES == "b", 4] *= 18
    verdict = said(report_on(alike[:200], task="vsite").verdict())
    assert "In “b”, compared with “a”, “v4” is about 18 times" in verdict
    assert verdict.count("compared with") == 1


def test_other_correlations_are_named_by_their_oddest_pair(report_on, alike):
    alike[3] = alike[0] + alike[3] - 10
    alike.loc[SITES == "e", 3] = 20 - alike[3]
    verdict = said(report_on(alike, task="vsite", components=1).verdict())
    assert "In “e” the correlations differ" in verdict and "“v3”" in verdict


@pytest.mark.parametrize("rows", [3, 10, 60, [5, 5, 5, 5, 100, 200]])
@pytest.mark.parametrize("kind", ["normal", "skewed", "rare"])
def test_tasks_that_are_alike_seldom_differ(rng, kind, rows):
    draw = {
        "normal": rng.standard_normal,
        "skewed": lambda size: rng.lognormal(size=size),
        "rare": lambda size: 1.0 * (rng.random(size) < 0.1),
    }[kind]
    tasks = pd.Series(np.repeat(NAMES, rows))
    tables = (pd.DataFrame(draw((len(tasks), 10))) for _ in range(30))
    assert sum(bool(differences(X, tasks, None)) for X in tables) <= 4


def test_a_commoner_event_is_not_put_down_to_units(rng):
    chance = np.where(SITES == "e", 0.4, 0.04)[:, None]
    X = pd.DataFrame(1.0 * (rng.random((600, 4)) < chance))
    kinds = {one.kind for one in differences(X, SITES, None)}
    assert kinds and "units" not in kinds


def test_a_task_without_the_columns_is_not_said_to_share_them(report_on, alike):
    alike.loc[SITES == "e", [0, 1, 2]] = np.nan
    verdict = said(report_on(alike, task="vsite").verdict())
    assert "It cannot be measured in “e”." in verdict and "nan" not in verdict


def test_variables_that_one_task_adds_are_named(report_on, alike):
    alike.loc[SITES == "c", 5] = alike[[0, 1, 2]].mean(axis=1)
    verdict = said(report_on(alike, task="vsite", components=1, variables=4).verdict())
    assert "Only in “c” does it clearly take in “v5”." in verdict


def test_classes_that_centring_removes_are_not_said_to_be_alike(report_on, alike):
    table = alike.assign(land=np.where(SITES < "d", "north", "south"))
    assert "classes" not in said(report_on(table, task="vsite").verdict())
    asked = report_on(table, task="vsite", label="vland")
    assert "That cannot be seen here" in said(asked.verdict())
