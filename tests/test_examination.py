"""`examine`, against direct calculations."""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import norm
from sklearn.datasets import load_iris, load_wine

from sparsepc import JointSparsePCA, StructureWarning, examine, parallel_analysis
from sparsepc.core.parallel import Workers

pytestmark = pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning")
WINE = load_wine(as_frame=True).data


@pytest.fixture(scope="module")
def wine():
    return examine(WINE)


def test_the_fit_is_the_estimators_own(wine):
    model = JointSparsePCA("auto", scale=True).fit(WINE)
    assert wine.n_above_chance == parallel_analysis(WINE, scale=True) == 2
    np.testing.assert_allclose(wine.sparse.components_, model.components_)
    np.testing.assert_allclose(wine.scores, model.transform(WINE))


def test_the_spectrum_and_the_optimum_match_lapack_and_exhaustive_search(wine):
    S = WINE.corr().to_numpy()
    scores = norm.ppf(WINE.rank() / 179)
    shares = np.linalg.eigvalsh(np.corrcoef(scores.T))[::-1][:10] / 13
    np.testing.assert_allclose(wine.spectrum.share, shares, rtol=1e-5)
    blocks = (S[np.ix_(J, J)] for J in itertools.combinations(range(13), 9))
    best = max(np.linalg.eigvalsh(block)[-1] for block in blocks)
    assert wine.best.optimal_[0] and wine.best.value_[0] == pytest.approx(best)
    assert wine.first_variance == pytest.approx(wine.scores[:, 0].var(ddof=1))


def test_held_out_shares_are_near_the_truth_and_random_lists_fall_short(rng):
    X = rng.standard_normal((4000, 20))
    X[:, :4] += rng.standard_normal((4000, 1))  # correlation 1/2: an eigenvalue of 2.5
    found = examine(X, 1, 4)
    means = found.held_out.groupby("method").mean()
    np.testing.assert_allclose(means.loc[["classical", "sparse"]], 2.5 / 20, atol=0.005)
    assert 1 / 20 < means.projected["random"] < 1.4 / 20
    assert found.stability.PC1.tolist() == [1] * 4 + [0] * 16


def test_a_fit_that_spans_everything_is_a_finding_and_no_better_than_any_other():
    found = examine(load_iris().data, 4, 4)
    assert found.verdict == "found"
    np.testing.assert_allclose(found.held_out, 1)


def test_random_lists_of_every_variable_are_classical_pca():
    shares = examine(WINE, 2, 13).held_out
    np.testing.assert_allclose(shares.loc["random"], shares.loc["classical"], atol=1e-3)


def test_of_single_variables_the_most_predictive_comes_first(rng):
    X = rng.standard_normal((200, 6))
    X[:, 1:] += 3 * rng.standard_normal((200, 1))
    for columns in (X, X[:, ::-1]):
        model = JointSparsePCA(2, 1, scale=True).fit(columns)
        assert model.predicted_variance_ratio_[0] > 0.6


def test_with_gaps_correlations_are_those_of_the_scores(rng):
    X = WINE.mask(rng.random(WINE.shape) < 0.2)
    X.iloc[0, 1:] = np.nan
    found = examine(X, 1, 4)
    assert np.isnan(found.scores[0, 0])
    assert found.partial[:, 0].tolist() == [
        *X[found.sparse.support_names_].isna().any(axis=1)
    ]
    direct = X.corrwith(pd.Series(found.scores[:, 0]))[found.sparse.support_names_]
    np.testing.assert_allclose(found.correlations.PC1[direct.index], direct)


@pytest.mark.filterwarnings("error")
def test_a_rank_that_only_the_checks_run_into_draws_no_warning():
    X = WINE.iloc[:, :4].assign(copy=WINE.alcohol)
    assert examine(X, 1, 2).n_above_chance == parallel_analysis(X, scale=True) > 0


def test_a_component_of_one_variable_can_be_a_finding():
    found = examine(load_iris().data, n_nonzero=1)
    assert found.verdict == "found"


@pytest.mark.parametrize("scale", [False, True, "task"])
def test_the_means_of_tasks_change_nothing(rng, scale):
    X, tasks = rng.standard_normal((60, 8)), np.arange(60) % 3
    X[:, :3] += 2 * rng.standard_normal((60, 1))
    shifted = X + 50 * rng.standard_normal((3, 8))[tasks]
    one, other = (examine(Y, 1, 3, tasks=tasks, scale=scale) for Y in (X, shifted))
    np.testing.assert_allclose(one.scores, other.scores, atol=1e-6)
    for name in ("spectrum", "held_out", "members", "agreement"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name))


def test_a_list_of_counts_sets_the_number_of_components():
    V = examine(WINE, n_nonzero=[5, 2]).sparse.components_
    assert np.count_nonzero(V, axis=1).tolist() == [5, 2]


@pytest.mark.parametrize(
    ("X", "settings", "words"),
    [
        (WINE[:9], {}, "number of rows"),
        (csr_array(WINE), {}, "sparse"),
        (WINE, {"scale": "yes"}, "scale"),
        (WINE, {"n_components": 14}, "n_components"),
        (WINE, {"n_components": "cv"}, "n_components"),
        (WINE, {"n_nonzero": 14}, "n_nonzero"),
        (WINE, {"transform": "sqrt"}, "transform"),
        (WINE - 1, {"transform": "log"}, "negative ones in 'malic_acid'"),
        (WINE, {"groups": [0] * 178}, "two groups"),
        (WINE, {"groups": [0, 1]}, "one label for each"),
        (pd.concat([WINE[:5]] * 4), {}, "number of distinct rows"),
        (WINE, {"max_work": -1}, "max_work"),
        (WINE, {"tasks": [0] * 178}, "two tasks"),
    ],
)
def test_bad_input_is_refused(X, settings, words):
    with pytest.raises((ValueError, TypeError), match=words):
        examine(X, **settings)


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_a_jobs_warning_reaches_the_caller_from_any_process(n_jobs):
    def job(number):
        warnings.warn(f"job {number}", StructureWarning, stacklevel=1)
        return -number

    with pytest.warns(StructureWarning) as caught:
        assert Workers(n_jobs).map(job, [1, 2], 2, "jobs") == [-1, -2]
    assert [str(warning.message) for warning in caught] == ["job 1", "job 2"]
