"""The report's sentences follow the data, and its tables hold the fit."""

import re

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine
from words import said

from sparsepc import JointSparsePCA, PowerPCA, SparsePowerPCA
from table_report.text import inert

WINE = load_wine(as_frame=True).data


def test_noise_has_nothing_to_find_and_no_list_is_put_forward(report_on, rng):
    verdict = said(report_on(rng.standard_normal((80, 12))).verdict())
    assert "There is nothing to find" in verdict and "PC1" not in verdict


def test_a_planted_component_is_named_and_proved_best(report_on, rng):
    X = rng.standard_normal((200, 20))
    X[:, :3] += 2 * rng.standard_normal((200, 1))
    report = report_on(X)
    verdict = said(report.verdict())
    assert "using 3 of the 20 variables" in verdict
    assert sorted(re.findall(r"“(\w+)”", verdict)[:3]) == ["v0", "v1", "v2"]
    assert "PC1 is proved best" in said(report.optimum())
    assert "points above random variables;" in said(report.held_out())
    assert said(report.warnings()).startswith("There are none")


def test_a_component_too_many_is_not_presented_as_a_finding(report_on, rng):
    X = rng.standard_normal((200, 40))
    X[:, :3] += 2 * rng.standard_normal((200, 1))
    report = report_on(X, components=2, variables=3)
    verdict = said(report.verdict())
    assert "**PC1**" in verdict and "**PC2**" not in verdict
    assert "No variable of PC2 is confirmed" in verdict
    assert said(report.components()).count("this is not a finding") == 1
    ticks = report.plot_weights().axes[1].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["PC1", "(PC2)"]
    assert said(report.what_was_decided()).count("as you asked") == 2


def test_random_walks_have_nothing_to_find_and_the_report_says_why(report_on, rng):
    verdict = said(report_on(rng.standard_normal((100, 12)).cumsum(axis=0)).verdict())
    assert "nothing to find" in verdict and "order of time" in verdict


def test_a_repeating_identifier_is_taken_for_the_groups(report_on, rng):
    people = rng.permutation(80) // 4
    X = 2 * rng.standard_normal((20, 12))[people] + rng.standard_normal((80, 12))
    table = pd.DataFrame(X).assign(who=[f"S{n}" for n in people])
    verdict = said(report_on(table).verdict())
    assert "nothing to find" in verdict and "allows for 20 groups" in verdict
    assert "--drop" in verdict
    assert "--drop" not in said(report_on(table, group="vwho").verdict())
    assert report_on(table, drop="vwho").found.dependence == "none"


def test_a_dominant_row_is_named_by_its_identifier(report_on, rng):
    X = rng.standard_normal((80, 12))
    X[:, :4] += 1.5 * rng.standard_normal((80, 1))
    X[17, 4:] = 9
    names = [f"<s{n + 1}>" for n in range(80)]
    report = report_on(pd.DataFrame(X).assign(name=names))
    assert "The row '<s18>', from line 19, held" in said(report.verdict())
    assert "<s18>" not in report.verdict().data


def test_totals_sums_and_skew_are_named(report_on, rng):
    X = pd.DataFrame(rng.lognormal(0, 1.2, (150, 6)))
    report = report_on(X.assign(all=X.sum(axis=1)))
    verdict = said(report.verdict())
    assert "'vall' is a total" in verdict and "--transform log" in verdict
    assert "these 6 columns" in said(report.what_was_read())
    logs = report_on(X, transform="log")
    assert "skew" not in said(logs.verdict())
    assert "its logarithms" in said(logs.what_was_decided())
    shares = said(report_on(X.div(X.sum(axis=1), axis=0)).verdict())
    assert "have a fixed sum" in shares and "**PC1**" not in shares


def test_a_score_from_some_of_its_variables_is_marked(report_on):
    table = WINE.copy()
    table.loc[3, "flavanoids"] = np.nan
    report_on(table, components=2, variables=4).save_tables()
    assert pd.read_csv("scores.csv").partial.dropna().to_dict() == {3: "PC1"}
    loadings = pd.read_csv("loadings.csv")
    assert loadings.confirmed_PC1.notna().equals(loadings.PC1 != 0)


def test_no_credit_is_taken_where_any_variables_would_do(report_on, rng):
    X = rng.standard_normal((200, 15)) + rng.standard_normal((200, 1))
    report = report_on(X, variables=5)
    assert "points above random variables;" not in said(report.held_out())
    assert "do not clearly beat others" in said(report.verdict())


def test_a_proof_cut_short_claims_only_its_bound(report_on):
    report = report_on(WINE, max_work=0)
    least = float(re.search(r"at least ([\d.]+)%", said(report.optimum()))[1])
    v, S = report.found.sparse.components_[0], WINE.corr().to_numpy()
    best = SparsePowerPCA(1, 4, scale=True, certify=True).fit(WINE).value_[0]
    assert 50 < least < 100 * (v @ S @ v) / best
    assert "Raise --max-work" in said(report.warnings())


def test_the_saved_tables_hold_the_fit_and_every_row(report_on):
    table = WINE.assign(name=[f"wine {n}" for n in range(178)])
    table.iloc[7, :13] = np.nan
    report_on(table, components=2, variables=4).save_tables()
    model = JointSparsePCA(2, 4, scale=True).fit(X := WINE.drop(index=7))
    loadings, scores = pd.read_csv("loadings.csv"), pd.read_csv("scores.csv")
    np.testing.assert_allclose(loadings[["PC1", "PC2"]], model.loadings_, atol=1e-12)
    classical = PowerPCA(2, scale=True).fit(X).loadings_
    np.testing.assert_allclose(loadings.filter(like="classical"), classical, atol=1e-8)
    assert scores.vname.equals(table.name) and scores.iloc[7, 2:].isna().all()
    np.testing.assert_allclose(scores.iloc[:, 2:].dropna(), model.transform(X))


def test_a_formula_is_disarmed_and_a_negative_number_is_not():
    assert all(inert(cell) == f"'{cell}" for cell in ("=1", "+a", "-1+1", "@a", " =1"))
    assert all(inert(cell) == cell for cell in ("-12", "-1.5", "a=b", ""))


def troubles(rng):
    X = rng.standard_normal((40, 6))
    yield "No variance is left", X[:, :2] @ X[:2], {"components": 4, "variables": 6}
    holed = X.copy()
    holed[2:, 0][:18], holed[20:, 1] = np.nan, np.nan
    yield "share too few observed rows", holed, {"components": 2, "variables": 1}
    units = np.where(np.arange(40) < 10, 100, 1)
    table = pd.DataFrame(X * units[:, None]).assign(t=np.arange(40) // 10)
    yield "which --scale task allows", table, {"task": "vt", "scale": "yes"}


def test_a_long_list_is_shortened_and_that_is_said_once(report_on, rng):
    X = rng.standard_normal((60, 130)) + 2 * rng.standard_normal((60, 1))
    report = report_on(X)
    listed = len(report._analysis.found.members)
    assert f"There are more: {130 - listed} with PC1." in said(report.verdict())
    assert said(report.warnings()).startswith("There are none")


def test_the_estimators_warnings_appear_without_python_in_them(report_on, rng):
    for words, table, options in troubles(rng):
        shown = said(report_on(table, **options).warnings())
        assert words in shown and not re.search(r"\w=|[a-z]_[a-z]|\bX\b", shown)


def test_the_first_page_gives_signs_and_says_what_is_not_confirmed(report_on, rng):
    X = rng.standard_normal((300, 8))
    X[:, :3] += [3, 2, -2] * rng.standard_normal((300, 1))
    report = report_on(X, components=1, variables=4)
    verdict = said(report.verdict())
    assert verdict.startswith("**Is anything there?** Yes.")
    assert "is high where “v0” and “v1” are high, and “v2” is low." in verdict
    assert re.search("not confirmed: “v[3-7]”", verdict)
    assert "The checks found nothing amiss" in verdict

    (ax,) = report.plot_members().axes
    members = report.found.members
    dots = [line for line in ax.lines if line.get_marker() == "o"]
    filled = [dot.get_xdata()[0] for dot in dots if dot.get_label() == "confirmed"]
    assert sorted(filled) == sorted(members.correlation[members.confirmed])
    bars = {tuple(line.get_xdata()) for line in ax.lines}
    assert bars >= set(zip(members.low, members.high, strict=True))
    report.save_tables()
    saved = pd.read_csv("loadings.csv", index_col="variable").loc[members.variable]
    np.testing.assert_allclose(saved[["low_PC1", "high_PC1"]], members[["low", "high"]])
    assert saved.confirmed_PC1.tolist() == members.confirmed.tolist()


def test_a_sorted_table_is_told_its_ways_out_and_can_be_shuffled(report_on, rng):
    X = rng.standard_normal((200, 8))
    X[:, :4] += 1.5 * rng.standard_normal((200, 1))
    table = pd.DataFrame(X[np.argsort(X[:, 0] + X[:, 1])]).assign(
        lot=np.arange(200) // 50
    )
    verdict = said(report_on(table).verdict())
    assert "as those of 'vlot' do" in verdict and "--shuffle" in verdict
    report = report_on(table, shuffle=True, drop="vlot")
    assert report.found.dependence == "none" and "All 4 are" in said(report.verdict())
    report.save_tables()
    assert pd.read_csv("scores.csv").PC1.corr(table[0]) > 0.8


def test_several_rows_set_aside_are_named_once_with_their_class(report_on, rng):
    X = rng.standard_normal((150, 12))
    X[:, :4] += 1.5 * rng.standard_normal((150, 1))
    X[[7, 50, 99], 4:] += 25
    kinds = np.where(np.isin(np.arange(150), [7, 50, 99, 120]), "rare", "usual")
    verdict = said(report_on(pd.DataFrame(X).assign(kind=kinds)).verdict())
    assert "leaves out 3 rows" in verdict and "3 are of the class 'rare'" in verdict
