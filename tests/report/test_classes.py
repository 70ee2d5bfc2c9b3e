"""A label colours and summarises the scores, and plays no part in the fit."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression
from words import said

IRIS = load_iris(as_frame=True)
FLOWERS = IRIS.data.assign(species=IRIS.target_names[IRIS.target])


def test_the_column_that_the_scores_tell_apart_is_the_default(report_on, rng):
    table = FLOWERS.sample(frac=1, random_state=0)
    table.insert(0, "bed", rng.choice(["north", "south"], 150))
    report = report_on(table)
    verdict = said(report.verdict())
    assert (
        "separates “setosa” (low) from “versicolor” and “virginica” (high)" in verdict
    )
    assert "such as “vbed”" in said(report.classes())
    report.save_tables()
    saved = pd.read_csv("scores.csv")
    assert saved.vspecies.tolist() == table.species.tolist()
    dummies = pd.get_dummies(saved.vspecies)
    share = LinearRegression().fit(dummies, saved.PC1).score(dummies, saved.PC1)
    assert f"account for {share:.0%} of its variance" in verdict
    mean = saved.PC1[saved.vspecies == "virginica"].mean()
    assert f"| virginica | 50 | {mean:.2f} |" in said(report.classes())

    other = report_on(table, label="vbed")
    assert "Not on these scores" in said(other.verdict())
    np.testing.assert_array_equal(other.found.scores, report.found.scores)


def test_a_label_of_numbers_is_not_analysed_and_many_are_quartered(report_on):
    report = report_on(IRIS.frame, label="vtarget")
    assert "vtarget" not in report.X and "| 2 | 50 |" in said(report.classes())
    report = report_on(IRIS.data, label="vpetal length (cm)")
    assert "| 1.0 to 1.5 | 37 |" in said(report.classes())
    report.save_tables()
    assert pd.read_csv("scores.csv").iloc[:, 1].equals(IRIS.data.iloc[:, 2])


def test_blanks_case_and_many_labels(report_on):
    names = ["Ann", "ann", "", *"bcdefghijklm"] * 10
    report = report_on(IRIS.data.assign(who=names), label="vwho")
    table = said(report.classes())
    assert "| Ann | 20 |" in table and "| (all others) | 60 |" in table
    drawn = report.plot_scores().axes[0].collections
    assert sum(len(dots.get_offsets()) for dots in drawn) == 150
    with pytest.raises(ValueError, match="two different values"):
        report_on(IRIS.data.assign(who="a"), label="vwho")


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("k", [1, 2, 5])
def test_the_plot_covers_every_component_in_every_class(report_on, rng, k, narrow):
    table = pd.DataFrame(rng.standard_normal((30, 8))).assign(kind=["_a", "$b$"] * 15)
    figure = report_on(table, components=k, variables=2).plot_scores(narrow)
    drawn = {text for ax in figure.axes for text in (ax.get_xlabel(), ax.get_ylabel())}
    assert drawn - {""} == {f"PC{j + 1}" for j in range(k)}
    assert all(len(ax.collections) == 2 for ax in figure.axes)
    keys = figure.legends[0].texts if k > 1 else figure.axes[0].get_yticklabels()
    assert [key.get_text() for key in keys] == [r"\$b\$", "_a"]


def test_classes_are_compared_on_the_values_when_drift_was_taken_out(report_on, rng):
    steps = rng.standard_normal((200, 30))
    steps[:, :3] += rng.standard_normal((200, 1))
    X = pd.DataFrame(steps.cumsum(axis=0))
    level = (X / X.std())[[0, 1, 2]].sum(axis=1)
    report = report_on(X.assign(tide=np.where(level > level.median(), "in", "out")))
    assert report.found.fitted_to == "innovations"
    assert "PC1 separates “out” (low) from “in” (high)" in said(report.verdict())
