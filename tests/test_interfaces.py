"""Other libraries' tables and calling conventions, and a default that must not miss."""

import datetime

import numpy as np
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sparsepc import (
    FantopePCA,
    JointSparsePCA,
    PowerPCA,
    SparsePLS,
    SparsePowerPCA,
    examine,
    optimal_component,
)
from sparsepc.datasets import blocks


@pytest.fixture
def frame(rng):
    return pl.DataFrame(blocks(rng, 60, 6, [4], 2), [*"abcdef"], orient="row")


def test_a_polars_frame_is_read_by_name(frame):
    model = SparsePowerPCA(1, 4).fit(frame)
    assert model.support_names_ == [*"abcd"]
    assert_allclose(model.transform(frame), model.transform(frame.select(pl.all())))
    with pytest.raises(ValueError, match="out of order"):
        model.transform(frame.select(*"bacdef"))
    found = examine(frame, 1, 4, groups=pl.Series(np.arange(60) // 2))
    assert sorted(found.members.variable) == [*"abcd"]


@pytest.mark.parametrize("use", [PowerPCA().fit, FantopePCA().fit, examine])
@pytest.mark.parametrize("value", [datetime.date(2020, 1, 1), "word"])
def test_a_polars_column_of_dates_or_words_is_refused(frame, use, value):
    with pytest.raises(ValueError, match="not numeric: 'odd'"):
        use(frame.with_columns(odd=pl.lit(value)))


def test_the_second_tables_columns_are_checked_in_polars(frame):
    X, Y = frame.select(*"abe"), frame.select(*"cdf")
    model = SparsePLS(1, 2).fit(X, Y)
    with pytest.raises(ValueError, match=r"columns of Y .* out of order"):
        model.transform(X, Y.select(*"fdc"))
    with pytest.raises(TypeError, match="once"):
        model.fit(X, Y, y=Y)


@pytest.mark.parametrize("model", [PowerPCA(), JointSparsePCA(1, 2), SparsePLS(1, 1)])
def test_a_pipeline_scores_alike_with_routing_on(rng, model):
    X = blocks(rng, 60, 6, [4], 2)
    pipeline = make_pipeline(StandardScaler(), model).fit(X[:, 1:], X[:, 0])
    expected = pipeline.score(X[:, 1:], X[:, 0])
    with sklearn.config_context(enable_metadata_routing=True):
        assert pipeline.score(X[:, 1:], X[:, 0]) == expected


def test_the_joint_fit_says_where_tasks_go(frame):
    with pytest.raises(ValueError, match=r"examine\(X, tasks"):
        JointSparsePCA().fit(frame, tasks=np.arange(60) % 2)


@pytest.mark.filterwarnings("error")
def test_three_variables_among_thousands_reach_the_optimum(rng):
    for _ in range(6):
        X = blocks(rng, 60, 2000, [3], 1)
        best = optimal_component(np.corrcoef(X.T), 3)
        for model in (SparsePowerPCA(1, 3), JointSparsePCA(1, 3)):
            model.set_params(scale=True).fit(X)
            assert model.support_.tolist() == best.support.tolist()
