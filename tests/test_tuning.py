import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sparsepc import (
    FantopePCA,
    SparsePowerPCA,
    TuningCurve,
    parallel_analysis,
    stability_selection,
)
from sparsepc.datasets import planted, spiked
from sparsepc.sample.pooling import RowSample
from sparsepc.tuning.counts import size_grid, size_path
from sparsepc.tuning.folds import score_fold
from sparsepc.tuning.penalties import penalty_path


@pytest.mark.parametrize("model", [SparsePowerPCA(), FantopePCA(penalty="cv")])
def test_tuning_keeps_a_planted_spike(spike, model):
    frame, truth = spike
    assert set(truth) <= set(model.fit(frame).support_)
    assert len(model.support_) <= 10
    assert (model.tuning_curve_.standard_error > 0).all()


@pytest.mark.parametrize("s", [7, 10, 13, 30, 50])
def test_tuning_finds_a_count_that_the_first_grid_lacks(rng, s):
    X, coarse = spiked(rng, 400, planted(rng, 100, s), 30), size_grid(100)
    model = SparsePowerPCA().fit(X)
    assert s not in coarse and s in model.tuning_curve_.values
    assert abs(model.n_nonzero_ - s) <= 1
    assert (np.diff(model.tuning_curve_.values) > 0).all()
    assert SparsePowerPCA(grid=coarse).fit(X).n_nonzero_ in coarse


def test_refining_keeps_its_folds_with_no_seed(rng):
    X = spiked(rng, 400, planted(rng, 100, 10), 30)
    curve = SparsePowerPCA(random_state=None).fit(X).tuning_curve_
    beyond = curve.scores[:, (curve.values >= 10) & (curve.values <= 15)]
    assert np.ptp(beyond, axis=1).max() < 0.1 * np.ptp(beyond, axis=0).min()


def test_a_dense_spike_keeps_most_variables(rng):
    assert (
        SparsePowerPCA().fit(spiked(rng, 200, planted(rng, 50, 50), 10)).n_nonzero_ > 40
    )


def test_the_rules_read_one_curve_differently():
    fold_luck = np.array([[0.0], [0.2], [-0.2]])
    wobble = np.array([[0, 0, 0.02, 0], [0, 0, -0.02, 0], [0, 0, 0, 0]])
    curve = TuningCurve(
        "s", np.arange(4), np.array([0.1, 0.45, 0.495, 0.5]) + fold_luck + wobble
    )
    assert [curve.choose(rule) for rule in ("one_se", "paired_se", "best")] == [1, 2, 3]
    with pytest.raises(ValueError, match="rule must be"):
        curve.choose("worst")


@pytest.mark.parametrize(
    ("path", "values"), [(size_path, [2, 9]), (penalty_path, np.array([0.5, 0.2]))]
)
def test_held_out_rows_never_reach_the_fit(spike, path, values):
    X, test, seen = spike[0].to_numpy(copy=True), np.arange(200) < 40, []

    def spy(train):
        fits = list(path(train, values, 1))
        seen.append(np.vstack([train.mean, train.spread, *fits]))
        return fits

    before = score_fold(test, RowSample(X, scale=True), spy)
    X[test] = 50 + 9 * X[test, ::-1]
    after = score_fold(test, RowSample(X, scale=True), spy)
    assert_array_equal(*seen)
    assert before != after


def test_workers_agree_and_show_progress(spike, capsys):
    serial, parallel = (
        SparsePowerPCA(n_jobs=j, verbose=True).fit(spike[0]) for j in (1, 2)
    )
    assert_allclose(serial.tuning_curve_.scores, parallel.tuning_curve_.scores)
    assert "5/5" in capsys.readouterr().err


def test_stability_separates_signal_from_noise(spike):
    frame, truth = spike
    shares = stability_selection(frame, 7, n_subsamples=40)
    assert shares.sum() == pytest.approx(7)
    assert (shares[truth] == 1).all()
    assert np.delete(shares, truth).max() < 0.9


def test_parallel_analysis_counts_planted_components(spike, rng):
    assert parallel_analysis(spike[0]) == 1
    assert parallel_analysis(rng.normal(size=(100, 20))) == 0


def test_groups_stop_repeated_rows_from_passing_for_signal(rng):
    X, subjects = rng.normal(size=(30, 40)).repeat(5, axis=0), np.arange(30).repeat(5)
    nearly = X + 0.01 * rng.normal(size=X.shape)
    leaky = SparsePowerPCA().fit(nearly)
    unrepeated = SparsePowerPCA().fit(X[::5]).tuning_curve_.mean.mean()
    for whole in (
        SparsePowerPCA().fit(nearly, groups=subjects),
        SparsePowerPCA().fit(X),
    ):
        assert whole.tuning_curve_.mean.mean() == pytest.approx(unrepeated, rel=0.1)
    assert leaky.tuning_curve_.mean.mean() > 1.25 * unrepeated


def test_an_unworkable_grid_is_refused_before_any_fit(spike, rng):
    with pytest.raises(ValueError, match=r"fractions .* not 3"):
        FantopePCA(penalty="cv", grid=[3, 0.5]).fit(spike[0])
    with pytest.raises(ValueError, match="Pass a grid of fractions well above"):
        FantopePCA(penalty="cv").fit(rng.normal(size=(10, 4100)))


@pytest.mark.parametrize("check", [parallel_analysis, stability_selection])
def test_resampling_names_a_bad_column(spike, check):
    with pytest.raises(ValueError, match="not numeric: 'site'"):
        check(spike[0].assign(site="Leeds"), 3)
