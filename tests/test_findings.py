"""What the prose says, checked against the table behind it."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest

from problems import FANTOPE, SPARSE, nci60
from sparsepc import (
    JointSparsePCA,
    PowerPCA,
    SparsePowerPCA,
    StructureWarning,
    examine,
    fantope_admm,
    power_method,
    sparse_power_method,
)
from sparsepc.core.covariance import MatrixCovariance
from sparsepc.datasets import planted, spiked
from sparsepc.solvers.fantope import accelerated
from sparsepc.solvers.fantope.admm import take_steps
from sparsepc.solvers.optimum.branching import tree
from sparsepc.studies import speed
from sparsepc.studies.catalogue import STUDIES, results
from sparsepc.studies.figures.simulations import advantage, first_win
from sparsepc.studies.meta.generators import PaperModel, textbook_penalty
from sparsepc.studies.meta.harder import rows_saved
from sparsepc.studies.metrics import angle, mean, summarise, where, wilson
from sparsepc.studies.real.networks import network_test
from sparsepc.studies.real.transfer import RIVALS, leads
from sparsepc.studies.single.climate import sea_temperature
from sparsepc.studies.single.elnino import validation
from sparsepc.studies.single.optima import BY_HAND, best_cells
from sparsepc.studies.single.outside import on_scale, tissue_links
from sparsepc.studies.single.several import rotated
from sparsepc.studies.single.simulations import limiting_overlap, rows_needed
from sparsepc.studies.single.tables import personality, tissues


def means(name, column, by, **conditions):
    return where(results(name), **conditions).groupby(by)[column].mean()


def test_wilson_interval_agrees_with_scipy():
    from scipy.stats import binomtest

    assert wilson(0.3, 40) == pytest.approx(
        tuple(binomtest(12, 40).proportion_ci(method="wilson"))
    )


def test_an_orthogonal_start_and_a_tie_fool_the_residual():
    last = results("power-failures").groupby("case").last()
    fooled = (last.residual < 1e-9) & (last.sine > 0.5)
    assert set(last.index[fooled]) == {"exact tie", "orthogonal start"}
    assert last.sine["rescued by round-off"] < 1e-9 < last.residual["near tie"]


def test_the_search_beats_single_starts():
    for strength in (0, 2, 5):
        optimal = means("starts", "optimal", "start", strength=strength)
        order = ["one random start", "start from PCA", "sixteen random starts"]
        assert optimal[[*order, "the default search"]].is_monotonic_increasing
        assert optimal.iloc[-1] > optimal[order].max() + 0.1 or strength == 5
    ends = results("sparse-ascent").groupby(["kind", "run"]).variance.last().unstack(0)
    assert (ends.max() <= ends.loc[0] + 1e-6).all()
    assert ((ends < 0.6 * ends.loc[0]).mean() > 0.3).all()


def test_the_shortlist_seldom_misses_a_support():
    exact = means("shortlist", "exact", ["s", "search"]).unstack()
    assert (exact["one start"] < 0.2).all() and (exact["all"] > 0.95).all()
    assert 0.9 < exact.default[10] < exact["all"][10] and exact.default[5] > 0.95


def test_tuning_rules():
    assert (
        means("tuning", "exact", "rule", truth="sparse", n=200).idxmax() == "paired_se"
    )
    assert means("tuning", "exact", "rule", truth="sparse", n=50).max() < 0.5
    few = means("tuning", "captured", ["truth", "rule"], n=50).unstack()
    assert (few.best - few.paired_se).between(0, 0.05).all()
    assert means("tuning", "captured", "rule", truth="decaying").idxmax() == "stability"
    kept = means("tuning", "size", "rule", truth="dense", n=200)
    assert kept.stability < 3 < kept.one_se < 95 < kept.paired_se
    assert where(results("rank"), rank=3, n=50).chosen.max() < 3


def test_the_paired_rule_lies_between_a_greedy_rule_and_a_stingy_one():
    for truth in ("sparse", "dense"):
        kept = means("tuning", "size", "rule", truth=truth, n=200)
        assert kept.one_se < kept.paired_se < kept.best
        assert means("tuning", "exact", "rule", truth=truth, n=200).paired_se > 0.85
    assert means("tuning", "exact", "rule", truth="dense", n=200).one_se < 0.1
    assert 40 < means("tuning", "size", "rule", truth="dense", n=50).paired_se < 60


def test_fitted_jointly_the_second_ocean_pattern_moves_west():
    sea = sea_temperature()
    in_turn = SparsePowerPCA(2, 20).fit(sea.weighted)
    together = JointSparsePCA(2, 20).fit(sea.weighted)
    assert abs(in_turn.score_correlations_[0, 1]) > 0.95
    assert abs(together.score_correlations_[0, 1]) < 0.25
    first, second = together.components_ != 0
    assert np.abs(sea.latitude[first]).max() < 5
    assert sea.longitude[second].max() < 140


def test_borrowing_helps_new_cancers_on_average_but_not_breast_cancer():
    scores = leads(results("real-novel"))
    tumours, leaves = scores.loc["tumours"], scores.loc["leaves"]
    assert (tumours.reused > tumours.alone).tolist() == [True, True, False, False]
    assert tumours.lead.min() > 0 and tumours.lead.idxmax() in (20, 40)
    assert tumours.alone[40] == pytest.approx(tumours.borrowed[20], abs=0.2)
    breast = where(results("real-novel"), task="BRCA", n=20)
    assert breast.alone.mean() > breast.borrowed.mean()
    assert leaves.lead.min() > 0
    assert (leaves.reused > leaves.alone).tolist() == [True, True, False]
    assert (leaves.lead > 2 * leaves.error).tolist() == [False, True, False]


def test_sparsity_needs_a_sparse_truth_and_enough_rows():
    cells = advantage(results("winners")).reset_index()
    enough = cells.n >= rows_needed(cells.s, 100, 3)
    assert enough[cells.low > 0].all() and not enough[cells.high < 0].any()
    assert not (cells.low > 0)[cells.s == 100].any()
    assert cells.high[(cells.s == 10) & (cells.n == 25)].item() < 0
    assert first_win(results("winners"), 10) == "50"
    told = advantage(results("winners"), method="sparse, s known")
    assert told["mean"].min() > cells["mean"].min() / 3
    named = where(results("winners"), s=5, method="sparse, tuned").groupby("n")
    assert named[["precision", "recall"]].mean().loc[100:].min(axis=None) > 0.98
    angles = means("winners", "angle", ["s", "method", "n"])
    assert angles[5, "sparse, tuned", 100] < angles[5, "PCA", 800]
    cost = angles[100, "sparse, tuned"] - angles[100, "PCA"]
    assert cost[50] > 5 and abs(cost[400]) < 0.2


def test_the_listings_and_the_estimator_tell_one_story(rng):
    models = {
        "PCA": PowerPCA(),
        "sparse, tuned": SparsePowerPCA(n_nonzero="cv"),
        "sparse, 5 kept": SparsePowerPCA(n_nonzero=5),
    }
    rows = []
    for _ in range(100):
        truth = planted(rng, 100, 5)
        X = spiked(rng, 100, truth, 3)
        for name, model in models.items():
            rows.append((name, angle(model.fit(X).components_[0], truth)))
    full = summarise(pd.DataFrame(rows, columns=["method", "angle"]), "method", "angle")
    printed = summarise(where(results("winners"), s=5, n=100), "method", "angle")
    printed = printed.loc[full.index]
    assert (printed.low < full.high).all() and (full.low < printed.high).all()


def test_the_gain_turns_positive_by_the_rule_unless_the_signal_is_faint():
    cells = advantage(results("crossing"), by=("model", "scaled_n"))
    assert (cells["mean"].unstack()[0.5] < 0).all()
    ahead = cells.low.unstack() > 0
    assert ahead.drop("faint").loc[:, 1:].all(axis=None)
    assert not ahead.loc["faint", :1.4].any() and ahead.loc["faint", 4]


def test_the_thresholds_beat_the_shortcuts_and_heavy_tails_beat_all():
    angles = means("designs", "angle", ["design", "method"]).unstack()
    assert angles.loc["heavy tails"].min() > 80
    angles = angles.drop("heavy tails")
    hard, soft = angles.pop("hard threshold"), angles.pop("soft threshold")
    assert (soft < hard).all() and (hard < angles.min(axis=1)).all()
    assert hard["heavy tails, ranks"] < hard["unequal weights"] + 2
    first = where(results("designs"), design="unequal weights")
    medians = first.groupby("method")[["size", "seconds"]].median()
    ratios = medians.loc["soft threshold"] / medians.loc["hard threshold"]
    assert ratios["size"] > 2 and ratios.seconds > 1
    light = results("designs").query("design != 'heavy tails'")
    runs = light.pivot(index=["design", "repetition"], columns="method", values="angle")
    for shortcut in "largest variances", "trimmed PCA":
        for threshold in "hard threshold", "soft threshold":
            gains = (runs[shortcut] - runs[threshold]).groupby("design")
            assert (gains.mean() > 3 * gains.sem()).all()


def test_pca_follows_the_limit_and_sparse_pca_survives_it():
    overlap = means("transition", "overlap", ["ratio", "n"], method="PCA").unstack()
    excess = overlap.sub(limiting_overlap(overlap.index.to_numpy(), 2), axis=0).abs()
    assert excess[400].max() < excess[100].max() < 0.1
    assert (
        means("transition", "overlap", ["ratio", "n"], method="sparse, 5 kept").min()
        > 0.8
    )


def test_recovery_scales_with_s_log_p():
    rates = means("recovery", "power", ["scaled_n", "s", "p"])
    assert rates[1].max() <= 0.25 and rates[3].min() >= 0.85
    assert mean(results("recovery"), "diagonal", s=20) == 0


def test_awkward_designs():
    distance = means("awkward", "distance", ["design", "method"]).unstack()
    sparse = distance["sparse, tuned"]
    assert (sparse < distance.PCA).all()
    assert (distance.PCA - sparse).idxmin() == "decaying loadings"
    assert sparse.idxmax() == "heavy tails"
    assert (sparse / sparse.ideal > 1.9).sum() == 3


def test_el_nino():
    with pytest.warns(StructureWarning, match="kept all 450 variables"):
        assert SparsePowerPCA().fit(sea_temperature().weighted).n_nonzero_ == 450
    strip = where(results("elnino-maps"), cells=20).query("loading != 0")
    assert (strip.latitude.abs() < 5).all() and strip.in_box.mean() > 0.5
    assert 0 < strip.loading.max() < 1.5 * strip.loading.min()
    checks = validation(results("elnino-held-out"))
    assert checks.projected[20] < checks.projected[450] / 2
    assert checks.predicted[20] > 0.9 * checks.predicted[450]
    assert (
        checks.ranking[20] == 1
        and checks.ranking[450] > 0.95
        and checks.pressure.max() < -0.85
    )


def test_sparse_cells_beat_random_ones_at_placing_and_ranking_alone():
    sparse = validation(results("elnino-held-out")).loc[20]
    chance, plain = results("elnino-random"), results("elnino-choices")
    assert 0.25 < (chance.predicted > sparse.predicted).mean() < 0.75
    assert (chance.pressure < sparse.pressure).mean() > 0.1
    assert chance.in_box.max() < sparse.in_box / 2
    assert (chance.ranking >= sparse.ranking).mean() < 0.05
    assert (plain.predicted - sparse.predicted).between(0, 0.01).all()
    assert (plain.ranking == sparse.ranking).all() and plain.in_box.min() > 14


def test_methods_differ_by_shrinkage_alone():
    angle, refitted = (
        means("methods", column, "method", design="raw", n=100)
        for column in ("angle", "refitted")
    )
    assert angle.idxmin() == "hard threshold"
    assert np.ptp(refitted.drop("diagonal threshold")) < 1


def test_sparse_methods_beat_the_baselines_when_rows_are_scarce():
    recall = means("methods", "recall", ["design", "method"], n=40).unstack()
    solved = recall.drop(columns=["PCA, cut", "diagonal threshold"])
    assert (solved.min(axis=1) > recall["PCA, cut"] + 0.02).all()
    assert (solved.max(axis=1) - solved.min(axis=1) < 0.03).all()
    assert recall["diagonal threshold"]["standardised"] < 0.15


def test_no_shuffle_matches_the_teleconnection():
    value = results("teleconnection").groupby("part").value.max()
    assert value.observed > value.shuffled


def test_every_certificate_is_true():
    audit = results("certificates")
    assert len(audit) > 300 and audit.honest.all()
    assert where(audit, converged=1).within.all()
    assert mean(audit, "default", tight=1) > 0.97 > mean(audit, "loose", tight=1)


def test_hard_certificates_are_true_and_settled_answers_are_near():
    audit = results("certificates-hard")
    assert audit.honest.all() and audit.p.max() == 1500
    assert where(audit, converged=0).kind.eq("unequal").all()
    settled = where(audit, early=1, converged=1)
    assert len(settled) > 10 and settled.vouched.all() and settled.same.mean() > 0.9
    assert settled.distance.max() <= 1e-3


def test_the_shortcuts_cost_little():
    leaving, warm = results("leaving"), results("warm-starts")
    left = leaving[leaving.tried < 12]
    assert len(left) > len(leaving) / 2 and left.same.mean() > 0.9
    assert warm.warm.sum() < warm.cold.sum()


def test_default_fits_agree_with_tight_ones():
    fits = speed.load()[0].dropna(subset="ending")
    assert len(fits) == 9 and fits.reached.all()
    assert fits.error.max() < 1e-3 and not fits.crossed.any()


def test_the_support_emerges():
    table = where(results("emergence"), m=[2, 40])
    exact = (
        table.assign(right=(table["sparse"] > 0) == table["true"])
        .groupby("m")
        .right.all()
    )
    assert exact.tolist() == [False, True]


def test_observed_pairs_beat_mean_filling():
    rates = means("missing", "exact", ["pattern", "share", "method"]).unstack()
    lead = rates["observed pairs"] - rates["mean filled in"]
    assert lead.min() > -0.03 and lead["uneven"].max() > lead["even"].max() > 0.2


def test_the_papers_experiment_needs_a_threshold():
    paper, novel = results("paper"), results("paper-novel")
    assert not paper.exact.any() and not novel.exact.any()
    assert paper.cross.min() > 1
    assert paper[paper["T"] >= 10]["above_0.01"].mean() > 0.99
    assert paper[["variances", "auto"]].mean().min() > 0.999
    assert novel[["above_0.01", "pca"]].mean().min() > 0.95
    auto = means("paper-novel", "auto", ["noise", "zeros"])
    assert auto[auto < 0.99].index.tolist() == [("gaussian", 4)]
    apparent = means("early-stop", "exact", ["steps", "m"])
    assert apparent[10].min() > 0.5 and apparent[1000].max() == 0


def test_every_reading_needs_the_threshold_and_succeeds_with_it():
    rates = results("paper-variants").groupby(["noise", "reading"]).mean()
    assert not rates.exact.any() and rates["above_0.01"].min() > 0.95
    strays = rates["above_0.001"].gaussian
    assert strays.drop("mirrored").min() > strays.mirrored + 0.1


def test_the_papers_method_leads_plain_pca_in_the_transition():
    rates = where(results("paper"), n=5, p=[50, 80]).groupby(["noise", "m"])
    lead = rates["above_0.01"].mean() - rates.pca.mean()
    assert min(lead["uniform", 2], lead["exponential", 3]) > 0.4
    assert lead["gaussian", 2] > 0.1 > 0.03 > lead["gaussian"].loc[3:].abs().max()


def test_the_harder_design_collapses_until_tasks_are_few():
    table = results("collapse")
    rates = table[(table["T"] - 30).abs() < 1].groupby(["n", "p"]).fantope.mean()
    assert np.ptp(rates[[3, 5, 9]]) < 0.15
    assert rates[120, 50] < rates[40, 50] < rates[5, 50]


def test_a_shared_leak_undoes_recovery():
    rates = means("leak", "fantope", ["weight", "m"], floor=0)
    assert means("leak", "fantope", "floor", weight=0.05, m=5000).drop(0).min() > 0.95
    assert rates[0.05, 5000] < 0.1 < 0.95 < min(rates[0.05, 250], rates[0, 5000])


def test_the_union_saves_rows():
    table = where(results("restrict"), p=200)
    assert min(rows_saved(table, [0.5])) > max(rows_saved(table, [0.7, 0.8, 0.9]))
    assert min(rows_saved(table, [0.7, 0.8, 0.9])) > 1.5


def test_the_automatic_penalty_is_calibrated_and_has_limits():
    auto = where(results("penalty"), rule="auto").groupby("scenario")
    ratio = auto.penalty.median() / auto.noise.median()
    assert ratio.drop("time series, by row").between(0.9, 1.1).all()
    assert ratio["time series, by row"] < 0.55
    exact = means("penalty", "exact", ["scenario", "rule"]).unstack()
    assert exact.cv["40 tasks of 5"] < exact.auto["40 tasks of 5"] > 0.95
    assert exact.loc["7 tasks of 3"].max() == 0
    recall = means("penalty", "recall", "rule", scenario="weak signal")
    assert recall.cv > 2 * recall.auto
    assert auto.warned.mean()["pure noise"] > 0.9


def test_a_baseline_told_the_size_beats_the_fantope():
    rates = results("baselines").groupby("background").mean(numeric_only=True)
    assert (rates.covariances > rates.fantope + 0.1).all()
    assert (rates.gap >= rates.fantope).all()
    assert (rates.auto - rates.fantope).abs().max() < 0.03
    assert (
        rates.fantope[0] - rates.pca[0]
        < 0.05
        < 0.1
        < rates.fantope[1.7] - rates.pca[1.7]
    )


def test_the_rivals_lose_only_at_some_thresholds():
    rivals = results("paper-rivals")
    assert not rivals.exact.any() and rivals.averaged.all()
    last = where(rivals, m=14).groupby("method").mean(numeric_only=True)
    assert last["above_0.5"].min() > 0.8
    for rule in ("above_0.01", "above_0.1"):
        assert last[rule].drop("meta").max() < 0.2 < 0.95 < last[rule]["meta"]


@pytest.mark.parametrize("data", ["brains", "tumours"])
def test_pooling_real_tasks_helps(data):
    accuracy = means("real-pooling", "accuracy", ["m", "method"], data=data).unstack()
    first, last = accuracy.iloc[0], accuracy.iloc[-1]
    assert abs(first.meta - first.nothing) < 0.02
    assert max(last.pca, last.covariances) < 0.85 < last.meta < 0.95
    assert last.meta < last["second reference"] + 0.02
    for score in ("accuracy", "precision", "recall"):
        late = (
            means("real-pooling", score, ["m", "method"], data=data).unstack().loc[5:]
        )
        assert (late.meta > late[["pca", "covariances"]].max(axis=1)).all()
    assert (
        results("real-pooling").converged.all() and results("real-rule").converged.all()
    )


def test_harder_pruning_raises_accuracy_and_lowers_overlap():
    scores = where(results("real-rule"), data="tumours", k=3).groupby("quantile")
    assert scores.accuracy.mean().is_monotonic_increasing
    assert scores.jaccard.mean().is_monotonic_decreasing


def test_the_cap_restores_a_hidden_support_and_suits_only_scaled_columns():
    rates = results("unruly-pair").groupby(["columns", "scale"]).mean()
    assert rates["median"]["unruly pair", "pooled"] < 0.05
    assert rates.auto.drop([("unruly pair", "none")]).min() > 0.95
    assert rates.capped["unequal", "none"] < 0.8
    assert rates.matched.min() > 0.95
    warned = rates.warned["unruly pair", "none"]
    assert rates.warned.drop([("unruly pair", "none")]).max() < 0.05 < 0.95 < warned


def test_the_measured_weight_is_nearly_the_best():
    cells = results("borrowing").groupby(["n", "moved"]).mean()
    assert (cells.weight - cells.best_weight).abs().max() < 0.03
    assert (cells.error / cells.least_error).loc[20:].max() < 1.05
    ratio = cells.error / cells.better_end
    assert ratio.loc[40:].max() < 1 < ratio.max() == ratio[10].max() < 1.1
    assert 0.5 < ratio.min() < 0.6


def test_borrowing_avoids_each_rivals_failure_but_can_lag():
    cells = results("borrowing").groupby(["moved", "n"]).mean()
    same, apart = cells.loc[0, 20], cells.loc[8, 320]
    assert same.alone < same.adapted < 0.8 < 0.99 < same.borrowed
    assert max(apart.reused, apart.adapted) < 0.4 < 0.99 < apart.borrowed
    assert cells.adapted_found[1, 160] < 0.05 < 0.95 < cells.borrowed_found[1, 160]
    assert (cells.alone - cells.borrowed)[8, 40] > 0.1
    assert (cells.alone_found - cells.borrowed_found)[1, 80] > 0.3


def test_the_task_report_is_calibrated():
    rates = results("task-report").groupby("design", sort=False).mean()
    alike, unlike = rates[:8], rates[8:]
    assert 0.03 < alike.alarm.mean() < 0.065 and alike.alarm.max() < 0.09
    assert alike.caught.drop("40 tasks of 5").min() > 0.9 > alike.caught.min()
    assert unlike.alarm.min() > 0.3


def test_borrowing_leads_on_real_data_or_is_level():
    table = results("real-novel")
    assert table.filter(like="_size").drop(columns="random_size").eq(20).all(axis=None)
    scores = leads(table)
    ahead = scores.lead / scores.error
    assert (ahead.drop([("brains", 12)]) > 0).all() and abs(ahead["brains", 12]) < 2
    assert scores.best["brains", 12] == "alone"
    assert (ahead.groupby("data").max() > 3).all()
    assert abs(scores.borrowed["tumours", 20] - scores.alone["tumours", 40]) < 0.2
    assert (scores[[*RIVALS, "random"]].idxmin(axis=1) == "random").all()
    fewest = scores.groupby("data").first()
    assert ((fewest.alone < fewest.adapted) & (fewest.adapted < fewest.reused)).all()
    for _, rows in scores.groupby("data"):
        crossing = np.argsort((rows.alone - rows.reused).abs().to_numpy())[0]
        assert abs(rows.lead.argmax() - crossing) <= 1


def test_a_few_real_tasks_stand_apart():
    flagged = where(results("real-sharing"), outlier=True)
    assert flagged.labels.eq("true").all()
    names = flagged.groupby("data").task.agg(sorted)
    assert names.brains == ["MAX_MUN", "UM_1"] and names.tumours == ["OV", "UCEC"]


def test_only_resampling_subjects_matches_the_noise():
    levels = results("real-dependence").groupby(["rule", "signals", "subjects"])
    ratio = levels.penalty.mean() / levels.noise.mean()
    assert ratio["subjects"].between(0.9, 1.1).all()
    assert ratio.drop("subjects").max() < 0.65


def test_what_was_selected():
    regions = where(results("real-variables"), data="brains")
    assert regions.auto.all() and np.sign(regions.dense_1).nunique() == 1
    assert network_test(regions).query("p < 0.5").index.tolist() == ["default"]
    proteins = where(results("real-variables"), data="tumours").set_index("variable")
    assert (
        proteins.loc[["Mre11", "c-Met_pY1235"], ["by_half", "by_task"]]
        .eq(1)
        .all(axis=None)
    )
    second = proteins.sparse_2.pow(2)
    assert second[second.index.str.contains(r"_p[STY]\d")].sum() > 0.85
    assert second.nlargest(3).index.str[:3].tolist() == ["Akt", "GSK", "MAP"]


def test_one_or_two_types_set_the_tumours_penalty():
    types = results("real-types")
    proteins = where(results("real-variables"), data="tumours")
    assert (
        types.size_median.max() < 10 < 25 < types.size_cap.max() < proteins.auto.sum()
    )
    blame = types.groupby("variable").sets_penalty.first()
    assert blame[["EGFR_pY1173", "ER-alpha"]].sum() > 0.9
    widest = types.loc[types.groupby("variable").variance.idxmax()].set_index(
        "variable"
    )
    assert set(widest.task.filter(regex="^EGFR")) == {"GBM"}
    assert widest.task["ER-alpha"] == "BRCA"


def test_separate_scales_trade_glioblastomas_component_for_a_shared_one():
    types, growth = (
        results("real-types"),
        ["EGFR", "EGFR_pY1068", "EGFR_pY1173", "HER2_pY1248"],
    )
    four = where(types, variable=growth)
    owners = (four.variance * four.patients).groupby(four.task).sum()
    assert owners.idxmax() == "GBM" and owners.sum() / 3 < owners.GBM
    assert four.groupby("variable").leverage_one_scale.first().sum() > 0.95
    proteins = where(results("real-variables"), data="tumours").set_index("variable")
    assert proteins.leverage[growth].max() < 0.01
    by_type = types.groupby("task").first()
    assert by_type.carried_2.min() > 2
    assert sorted(by_type.carried_1.nsmallest(2).index) == ["OV", "UCEC"]
    leading = where(types, variable=proteins.sparse_2.abs().nlargest(3).index)
    without = leading.groupby("task").leverage_without.max()
    assert without.index[without < 0.05].tolist() == ["UCEC"]


def test_by_default_the_power_loop_only_confirms():
    X = nci60()
    assert power_method(X, 5).n_iter == 5
    assert sparse_power_method(X, 3, n_nonzero=10).n_iter == 3
    assert sparse_power_method(X, l1_bound=3).n_iter > 1


def test_admm_takes_no_step_where_the_book_says_so():
    def steps(S, rho, tol=1e-3):
        with mock.patch.object(accelerated, "take_steps", wraps=take_steps) as spy:
            fantope_admm(S, 5, rho, tol=tol)
        return spy.call_count

    assert steps(*FANTOPE["pap12"]()) == steps(*FANTOPE["pap60"]()) == 0
    assert steps(*FANTOPE["sp200"]()) > 0
    rng, idle = np.random.default_rng(0), []
    for m in range(1, 13):
        model = PaperModel.draw(rng, 50, 5)
        X = np.vstack([model.task(rng, 5) for _ in range(m)])
        idle.append(steps(X.T @ X / len(X), textbook_penalty(50, len(X)), 1e-8) == 0)
    assert np.mean(idle) > 0.5


def test_only_abess_ever_finds_more_variance():
    variance = speed.load()[0].pivot_table("variance", "method", "problem")
    sparse, matrices = variance[list(SPARSE)], variance.filter(like="matrix-")
    shares = sparse / sparse.loc["sparsepc"]
    is_abess = shares.index.str.startswith("abess")
    assert shares[~is_abess].max().max() <= 1 + 1e-5
    assert (shares.loc["abess"] > 1).tolist() == [False, True, False]
    ours, theirs = matrices.loc["PowerPCA(10)"], matrices.loc["scikit-learn, ARPACK"]
    assert len(ours) == 3 and np.allclose(ours, theirs, rtol=1e-5)


def test_the_twenty_cells_of_the_maps_are_the_proved_ones():
    drawn = where(results("elnino-maps"), cells=20).loading.to_numpy()
    assert np.allclose(drawn, best_cells().components[0], atol=1e-6)
    assert best_cells().bound < best_cells().value * (1 + 1e-8)
    assert 12 < best_cells().n_nodes < 60


def test_the_tree_by_hand_is_the_solver_s():
    assert np.linalg.eigvalsh(BY_HAND)[0] > 0
    root, child = tree(MatrixCovariance(BY_HAND), 3, 2.0)
    assert np.allclose(root.heaviest()[0], [0.5, 0.5, 0.5, 0.73, 0.68, 0.02])
    assert (child.chosen, sorted(child.free)) == ([3], [0, 1, 2, 4])
    assert np.allclose(np.sort(child.slack), [0.36, 0.91, 1, 1])
    assert child.heaviest()[0].max().round(2) == 0.59


def test_the_optimum_s_error_has_the_proved_rate():
    table = results("optimum-error").eval("ratio = sine / rate")
    assert (table.sine <= table.ceiling).all()
    assert table.optimal.mean() > 0.98
    cells = table.groupby(["truth", "n", "p", "s"]).mean()
    faint = cells.loc["faint"]
    assert len(faint) == 27 and 10 < faint.rate.max() / faint.rate.min() < 11
    classical = faint.classical / faint.rate
    assert faint.ratio.max() / faint.ratio.min() < 2 < classical.max() / classical.min()
    assert cells.ratio["equal"].max() < faint.ratio.min()
    assert (12 * 4 / 3 * table.rate > 1).all()  # less than the theorem's bound


def test_proofs_are_quick_where_the_signal_is_clear():
    table = results("optimum-reach")
    strong = where(table, strength=16)
    assert strong.optimal.all() and (strong.nodes / strong.s).median() < 1.2
    proved = means("optimum-reach", "optimal", "strength")
    assert proved.is_monotonic_increasing and proved[0] < 0.4
    recall = table[table.strength > 0].groupby("optimal").recall.mean()
    assert recall[1] > 2 * recall[0]
    noise = where(table, strength=0, s=4)
    assert noise.optimal.all() and noise.value.min() > 1.5


@pytest.mark.parametrize("name", ["optimum-error", "optimum-reach"])
def test_unfinished_proofs_are_counted(name):
    table, record = STUDIES[name].load()
    assert record["unconverged"] == (table.optimal == 0).sum() > 0


def test_the_heuristics_shortfalls():
    table = results("shortfalls")
    assert where(table, method="our search").shortfall.max() < 1e-7
    assert table[table.table == "Pitprops"].shortfall.max() < 1e-7
    assert len(table[table.optimal == 0].groupby(["table", "s"])) == 1
    worst = table.loc[table.groupby("method").shortfall.idxmax()].set_index("method")
    assert set(worst.table[["soft threshold", "Fantope", "one start"]]) == {"NCI60"}
    genes = results("gene-search")
    close = genes.eval("close = shortfall <= 0.005").groupby("method").close.mean()
    assert close["our search"] > 0.97 and close["one start"] < 0.3


def test_the_strip_is_real_and_its_outline_is_not():
    halves = results("optimum-halves")
    assert halves.optimal.all()
    assert 10 < halves.shared.mean() < 17 and 0.8 < halves.kept.mean() < 0.95
    assert halves.random.mean() < halves.kept.mean() / 2


def test_each_objective_wins_its_own_account_and_simple_methods_come_close():
    adjusted, projected, predicted, alike = (
        means("objectives", column, "method")
        for column in ("adjusted", "projected", "predicted", "correlation")
    )
    assert projected.idxmax() == "joint, projected"
    assert predicted.idxmax() == "varimax, cut"
    for repeater in ("joint, projected", "projection deflation"):
        assert adjusted["joint"] > adjusted[repeater] + 0.03
        assert alike["joint"] < alike[repeater] - 0.1
    for simple in ("Schur deflation", "varimax, cut"):
        assert abs(adjusted[simple] - adjusted["joint"]) < 0.01
    assert alike["Schur deflation"] < alike["joint"]
    assert projected["Schur deflation"] < projected["joint"]
    assert adjusted["random"] < adjusted["joint"] / 2 and predicted["random"] > 0.7
    for column in ("adjusted", "projected", "predicted"):
        items = means("objectives", column, "method", table="Personality, scaled")
        assert items["Schur deflation"] < items["joint"]


def test_the_cut_finds_planted_blocks_until_they_are_barely_there():
    recall, false, size = (
        means("lists-planted", column, ["design", "method"]).unstack()
        for column in ("recall", "false", "size")
    )
    clear = ["small", "wide", "tall", "unequal", "faint"]
    assert recall.cut[clear].min() > 0.95 and false.cut[clear].max() < 0.05
    assert false.varimax["wide"] > 0.2 and recall.varimax[["tall", "faint"]].max() < 0.4
    assert false["cross-validation"][clear[:4]].min() > 0.2
    assert recall.cut["fainter"] < recall["cross-validation"]["fainter"]
    assert size.varimax["noise"] < size.cut["noise"]


def fresh_means(column):
    table = results("lists-real").eval("kept = predicted / classical")
    return table.eval("share = length / p").pivot_table(column, "table", "method")


def test_on_fresh_tables_the_cut_is_level_with_varimax_except_on_the_widest():
    length, agreement, kept, key = map(
        fresh_means, ("length", "agreement", "kept", "key")
    )
    narrow = fresh_means("p").cut < 100
    assert narrow.sum() == 8 and (length.cut < length.varimax)[narrow].sum() >= 6
    assert (kept.cut - kept.varimax)[narrow].abs().max() < 0.03
    behind = agreement.varimax - agreement.cut
    assert set(behind.index[behind > 0.06]) == {"Opinions", "Proteins", "Voices"}
    assert key.cut["Mental tests"] > key.varimax["Mental tests"]
    assert (agreement.cut > agreement.random + 0.1).all()
    assert agreement["cut, unshortened"]["Voices"] > 2 * agreement.cut["Voices"]
    assert kept["cut, unshortened"]["Voices"] > kept.cut["Voices"] + 0.05


def test_scikit_learn_lists_much_or_predicts_less():
    kept = fresh_means("kept")
    assert kept["scikit-learn"].min() > 0.98
    assert fresh_means("share")["scikit-learn"].between(1 / 3, 0.9).all()
    assert (kept["scikit-learn, matched"] < kept.cut).all()
    assert kept["scikit-learn, matched"]["Voices"] < kept.random["Voices"] + 0.02


def test_a_summary_keeps_its_share_on_rows_that_it_never_saw():
    assert fresh_means("kept").summary.min() >= 0.95


def test_the_joint_fit_is_level_with_varimax_on_the_questionnaire():
    items = means("scales", "items", ["method", "scale", "n"])
    assert (items["joint"] - items["varimax"]).abs().max() < 0.6
    for rival in ("projection deflation", "scikit-learn", "classical", "random"):
        assert (items["joint"] > items[rival]).all()


def test_components_track_tissues_but_random_genes_classify_well_too():
    link, named, accuracy = (
        means("tissues", column, "method") for column in ("link", "named", "accuracy")
    )
    assert link.idxmax() == "projection deflation" and link["joint"] > link.max() - 0.05
    assert 0.6 < link["random"] < link["joint"]
    assert named["joint"] > named["projection deflation"] + 0.5
    assert 0.85 < accuracy["random"] < accuracy["joint"]
    assert accuracy["joint"] <= accuracy[["varimax, cut", "classical"]].min()


@pytest.mark.filterwarnings("ignore")
def test_the_analysis_of_the_tissues_supports_its_written_conclusion():
    raw, labels = tissues()
    genes = raw.drop_duplicates().sample(frac=1, random_state=0)
    found = examine(genes, scale=False)
    links = tissue_links(found.scores, labels[genes.index])
    assert set(links[0].nlargest(2).index) == {"cerebellum", "hippocampus"}
    homes = ["liver", "kidney", "endometrium", "hippocampus", "colon", "kidney"]
    assert links.idxmax()[1:7].tolist() == homes
    assert links.shape[1] == 8 and links.loc["placenta"].abs().max() < 0.5
    weights = found.sparse.loadings_
    assert weights.idxmax()[:4].tolist() == ["GPM6B", "HAMP", "SPP1", "COL6A3"]
    assert weights.PC4.nlargest(3).index.str.startswith("COL").all()
    assert (weights != 0).sum().tolist() == [5] * 8
    stability = found.members.groupby("component").stability.mean().to_numpy()
    assert stability[:4].min() > 0.8 and stability[4:].max() < 0.7
    assert found.sparse.n_omitted_[0] > 100
    held = means("gene-panels", "predicted", "method")
    assert held["random"] + 0.05 < held["sparse"] < held["all"]
    assert held["sparse"] == pytest.approx(held["most variable"], abs=0.02)

    ranked = examine(genes, transform="rank")
    matches = abs(np.corrcoef(found.scores.T, ranked.scores.T)[:3, 8:]).max(axis=1)
    assert matches[1] < 0.6 and min(matches[0], matches[2]) > 0.75


@pytest.mark.filterwarnings("ignore")
def test_other_genes_would_stand_for_the_first_component():
    genes = tissues()[0]
    whole = JointSparsePCA(3).fit(genes)
    others = genes.loc[:, whole.components_[0] == 0]
    again = JointSparsePCA(3).fit_transform(others)
    assert whole.n_omitted_[0] > 100
    assert abs(np.corrcoef(whole.transform(genes)[:, 0], again.T)[0, 1:]).max() > 0.9


def test_varimax_alone_puts_every_question_with_its_trait():
    X = personality().to_numpy()
    assert on_scale(rotated((X - X.mean(axis=0)) / X.std(axis=0), 5)) == 25


def test_the_permutation_test_keeps_its_level_and_finds_links():
    first, second = (means("pairs", column, "weight") for column in ("first", "second"))
    assert first[0] <= 0.08 and first[0.5] > 0.8 and second.max() <= 0.08


def test_the_pairs_against_pma():
    raced = where(speed.load()[0], problem="pair").set_index(["method", "setting"])
    ours, theirs = raced.loc["sparsepc"], raced.loc["PMA"]
    assert (ours.cosine > theirs.cosine).all()
    assert ours.recall["given, 0.8"] == theirs.recall["given, 0.8"] == 1
    assert ours.recall["given, 0.5"] > theirs.recall["given, 0.5"]
    assert ours.recall["tuned, 0.5"] < min(theirs.recall["tuned, 0.5"], 2 / 3)
    assert theirs["size"]["tuned, 0.5"] > 45 and 22 < ours["size"]["tuned, 0.5"] < 30


def test_confirmation_is_seldom_fooled_where_the_customary_checks_are():
    rates = results("verdicts").groupby(["planted", "design"]).mean()
    null, planted = rates.loc[False], rates.loc[True]
    assert null.found.max() <= 0.05 and planted["false"].max() <= 0.05
    independent = ["Gaussian", "Only 30 rows", "Skewed", "A fifth missing"]
    assert null.horn.drop(independent).min() > 0.9
    assert null.stable[["Trends", "Random walks", "Walks with gaps"]].min() > 0.8
    assert null.rejected[independent].mean() < 0.08
    fooling = ["Compound growth", "Three spoilt rows", "Groups of 4, unnamed"]
    assert null.rejected[fooling].min() > 0.25
    assert planted.found["Only 30 rows"] < 0.3 < planted.rejected["Only 30 rows"]
    assert planted.found.drop("Only 30 rows").min() > 0.8


def test_intervals_cover_except_for_a_lucky_stray():
    counts = results("verdicts").groupby(["planted", "design"]).sum()
    related = (counts.related_covered / counts.related).loc[True].dropna()
    unrelated = (counts.unrelated_covered / counts.unrelated).dropna()
    assert len(related) == 10 and related.min() > 0.9 and unrelated[False].min() > 0.85
    assert unrelated[True, "Gaussian"] < 0.8


def test_the_test_keeps_its_level_and_sees_sparse_and_dense_signals():
    ours, first = (means("test-power", test, "signal") for test in ("rejected", "horn"))
    assert ours["None"] < 0.07 and ours["2 at 0.5"] >= 0.7 > 0.15 > first["2 at 0.5"]
    assert ours[["5 at 0.3", "10 at 0.2", "100 at 0.04"]].min() >= 0.8
    pair = means("test-power", "pair", "signal")
    assert pair["2 at 0.5"] > ours["2 at 0.5"] and pair["100 at 0.04"] < 0.2


def test_a_pattern_of_one_task_is_seldom_confirmed_of_the_pool():
    alone = where(results("one-site"), shared=False)
    assert alone.confirmed.mean() < 0.01 and alone.significant.mean() > 0.5
    shared = where(results("one-site"), shared=True)
    assert shared.significant.all()
    confirmed = shared.groupby("design").confirmed.mean()
    assert confirmed.index[confirmed < 1].tolist() == ["One of 400, and one of 12"]


def test_a_few_sorted_classes_are_found():
    found = means("sorted-classes", "found", "classes")
    assert found[[2, 4]].min() > 0.95 > found[12]


def test_the_first_of_the_shuffles_counts_three_blocks_and_errs_low():
    wide = results("wide-count")
    assert (wide["first"] == 3).mean() >= 0.9 > 0.5 > (wide.namesake == 3).mean()
    faint = where(results("rank"), rank=3, n=200)
    assert faint.chosen.mean() < 3 < faint.namesake.mean()
