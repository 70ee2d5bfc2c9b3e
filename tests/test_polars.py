"""A polars table gets the answers, warnings and errors that its pandas twin gets."""

import datetime as dt
import warnings
from dataclasses import fields, is_dataclass
from decimal import Decimal
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_equal

from sparsepc import (
    FantopePCA,
    JointSparsePCA,
    MetaSparsePCA,
    PowerPCA,
    SparsePLS,
    SparsePowerPCA,
    examine,
    fantope_admm,
    optimal_component,
    parallel_analysis,
    plots,
    power_method,
    sparse_pls,
    sparse_power_method,
    sparse_power_path,
    stability_selection,
)
from sparsepc.datasets import blocks

N = 24
NAMES = [*"abcd"]
ROWS = blocks(np.random.default_rng(0), N, 4, [3], 2)
S = np.cov(ROWS.T)
Y = ROWS[:, :2] + np.random.default_rng(1).standard_normal((N, 2))
TASKS = np.arange(N) % 2
DAYS = [dt.datetime(2020, 1, 1), dt.datetime(2020, 1, 2)]

# Values to repeat down a column, with its type in polars and in pandas.
COLUMNS = {
    "float": ([0.5, 1.5, 4.0], pl.Float64, float),
    "single": ([0.5, 1.5, 4.0], pl.Float32, np.float32),
    "integer": ([1, 2, 5], pl.UInt8, np.uint8),
    "long integer": ([1, 2, 5], pl.Int128, int),
    "boolean": ([True, False, False], pl.Boolean, bool),
    "decimal": ([Decimal("0.5"), Decimal("1.5")], pl.Decimal(5, 1), object),
    "text": (["x", "y"], pl.String, None),
    "digits": (["1", "2"], pl.String, None),
    "misspelt": (["x", "X "], pl.String, None),
    "bytes": ([b"x", b"y"], pl.Binary, object),
    "date": ([day.date() for day in DAYS], pl.Date, "datetime64[s]"),
    "datetime": (DAYS, pl.Datetime, "datetime64[us]"),
    "zoned": (
        [day.replace(tzinfo=dt.UTC) for day in DAYS],
        pl.Datetime(time_zone="UTC"),
        None,
    ),
    "time": ([dt.time(1), dt.time(2)], pl.Time, object),
    "duration": ([dt.timedelta(1), dt.timedelta(2)], pl.Duration, "timedelta64[us]"),
    "categorical": (["1", "2"], pl.Categorical, "category"),
    "enum": (["1", "2"], pl.Enum(["1", "2"]), "category"),
    "list": ([[1], [2, 3]], pl.List(pl.Int64), object),
    "array": ([[1, 2], [3, 4]], pl.Array(pl.Int64, 2), object),
    "struct": ([{"x": 1}, {"x": 2}], pl.Struct({"x": pl.Int64}), object),
    "all null": ([None], pl.Null, object),
    "null": ([0.5, None, 4.0], pl.Float64, float),
    "nan": ([0.5, np.nan, 4.0], pl.Float64, float),
    "infinite": ([0.5, -np.inf, 4.0], pl.Float64, float),
    "null integer": ([1, None, 5], pl.Int64, float),
    "null boolean": ([True, None, False], pl.Boolean, object),
    "null decimal": ([Decimal("0.5"), None, Decimal("1.5")], pl.Decimal(5, 1), object),
    "null text": (["x", None], pl.String, None),
    "null enum": (["x", None], pl.Enum(["x"]), "category"),
    "null date": ([DAYS[0].date(), None], pl.Date, "datetime64[s]"),
}
# All tables pass through the same few readers, so most uses need only one of a kind.
TYPICAL = ["float", "date", "categorical", "array", "null integer"]
TYPICAL_LABELS = ["text", "date", "misspelt", "null enum"]


def series(library, kind, n=N):
    values, in_polars, in_pandas = COLUMNS[kind]
    values = (values * n)[:n]
    if library is pl:
        return pl.Series(values, dtype=in_polars)
    return pd.Series(values, dtype=in_pandas)


def frame(library, values=ROWS, names=NAMES, last=None):
    """Return named columns, of which the last may be replaced by one of some kind."""
    columns = dict(zip(names, values.T, strict=True))
    if last:
        columns[names[-1]] = series(library, last, len(values))
    return library.DataFrame(columns)


def plain(result):
    """Reduce a result to arrays, lists and dictionaries, which can be compared."""
    if isinstance(result, plt.Axes):
        texts = [text.get_text() for text in result.findobj(plt.Text)]
        lines = [line.get_xydata() for line in result.lines]
        return [texts, lines]
    if isinstance(result, pd.DataFrame | pd.Series):
        return result.to_csv()
    if isinstance(result, pd.Index):
        return list(result)
    if hasattr(result, "fit"):
        return {k: plain(v) for k, v in vars(result).items() if k.endswith("_")}
    if is_dataclass(result):
        names = [field.name for field in fields(result) if field.name != "workings"]
        return {name: plain(getattr(result, name)) for name in names}
    if isinstance(result, list | tuple):
        return [plain(item) for item in result]
    return result


def outcome(call, library):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = plain(call(library))
        except (TypeError, ValueError) as error:
            result = repr(error)
    plt.close("all")
    return result, [str(warning.message) for warning in caught]


def assert_alike(call, succeeds=False):
    """Call with each library in turn, and compare all that the caller would see."""
    expected = outcome(call, pd)
    assert_equal(outcome(call, pl), expected)
    if succeeds:
        assert "Error(" not in str(expected[0])


MODELS = {
    "power": lambda: PowerPCA(2),
    "sparse": lambda: SparsePowerPCA(2, 2),
    "joint": lambda: JointSparsePCA(2, 2),
    "fantope": lambda: FantopePCA(2, 0.1),
    "meta": lambda: MetaSparsePCA(1, 0.1),
    "gaps": lambda: PowerPCA(2, missing="pairwise"),
}


@cache
def fitted(name):
    """Return a model that knows its columns' names from polars."""
    if name == "pls":
        return SparsePLS(1, 2).fit(frame(pl), frame(pl))
    if name == "meta":
        return MODELS[name]().fit(frame(pl), tasks=TASKS)
    return MODELS[name]().fit(frame(pl))


def quick_stability(X, model=2, **options):
    return stability_selection(X, model, n_subsamples=2, by_component=True, **options)


OF_NEW_ROWS = {
    **{f"{m} transform": lambda X, m=m: fitted(m).transform(X) for m in MODELS},
    **{f"{m} score": lambda X, m=m: fitted(m).score(X) for m in MODELS},
    "adapt": lambda X: fitted("meta").adapt(X, 1, 0.1),
    "borrow": lambda X: fitted("meta").borrow(X),
    "pls transform X": lambda X: fitted("pls").transform(X),
    "pls transform Y": lambda Y: fitted("pls").transform(frame(pd), Y),
    "pls score": lambda X: fitted("pls").score(X, X),
    "permutation_test": lambda X: fitted("pls").permutation_test(X, X, 2),
    "plot_biplot": lambda X: plots.plot_biplot(fitted("power"), X),
}
OF_ROWS = {
    **OF_NEW_ROWS,
    **{f"{m} fit": lambda X, m=m: MODELS[m]().fit(X) for m in MODELS},
    "loadings": lambda X: PowerPCA().fit(X).loadings_,
    "inverse_transform": lambda X: PowerPCA(4).fit(ROWS).inverse_transform(X),
    "task_report": lambda X: fitted("meta").task_report(X, TASKS),
    "pls fit X": lambda X: SparsePLS(1, 2).fit(X, Y).summary(),
    "pls fit Y": lambda X: SparsePLS(1, 2).fit(Y, X).summary(),
    "examine": lambda X: examine(X, 1, 3),
    "stability of counts": quick_stability,
    "stability of a model": lambda X: quick_stability(X, SparsePowerPCA(1, 2)),
    "stability of pairs": lambda X: quick_stability(X, SparsePLS(1, 2), Y=X),
    "parallel_analysis": lambda X: parallel_analysis(X, n_permutations=2),
    "power_method": power_method,
    "sparse_power_method": lambda X: sparse_power_method(X, n_nonzero=2),
    "sparse_power_path": lambda X: list(sparse_power_path(X, [1, 2])),
    "sparse_pls X": lambda X: sparse_pls(X, Y, n_nonzero=2),
    "sparse_pls Y": lambda X: sparse_pls(Y, X, n_nonzero=2),
    "plot_path": lambda X: plots.plot_path(X, [1, 2]),
}
OF_COVARIANCES = {
    **{f"{m} fit": lambda S, m=m: MODELS[m]().fit_covariance(S, N) for m in MODELS},
    "fit_covariances": lambda T: MODELS["meta"]().fit_covariances([S, T], [N, N]),
    "fantope_admm": lambda S: fantope_admm(S, 1, 0.1),
    "optimal_component": lambda S: optimal_component(S, 2),
}
OF_LABELS = {
    "tasks": lambda X, t: MODELS["meta"]().fit(X, tasks=t),
    "groups": lambda X, g: SparsePowerPCA(grid=[2, 3]).fit(X, groups=g),
    "transform": lambda X, t: fitted("meta").transform(X, t),
    "inverse_transform": lambda X, t: fitted("meta").inverse_transform(Y[:, :1], t),
    "score": lambda X, t: fitted("meta").score(X, tasks=t),
    "adapt": lambda X, g: fitted("meta").adapt(X, groups=g),
    "borrow": lambda X, g: fitted("meta").borrow(X, groups=g),
    "task_report": lambda X, t: fitted("meta").task_report(X, t),
    "pls fit": lambda X, g: SparsePLS(1, 2).fit(X, X, groups=g),
    "permutation_test": lambda X, g: fitted("pls").permutation_test(X, X, 2, groups=g),
    "examine": lambda X, t: examine(X, 1, 3, tasks=t),
    "stability": lambda X, t: quick_stability(X, tasks=t),
    "plot_biplot": lambda X, c: plots.plot_biplot(fitted("power"), X, labels=c),
}
OF_STARTS = {
    "power_method": lambda X, v: power_method(X, start=v),
    "sparse_power_method": lambda X, v: sparse_power_method(X, n_nonzero=2, start=v),
}


def pairs(uses, typical, thorough):
    """Pair every use with the typical kinds, and the thorough ones with all."""
    return [
        (use, kind)
        for use in uses
        for kind in (COLUMNS if use in thorough else typical)
    ]


THOROUGH = ["power fit", "gaps fit", "inverse_transform", "power_method"]


@pytest.mark.parametrize(("use", "kind"), pairs(OF_ROWS, TYPICAL, THOROUGH))
def test_a_column_of_any_kind(use, kind):
    assert_alike(lambda lib: OF_ROWS[use](frame(lib, last=kind)), kind == "float")


@pytest.mark.parametrize("kind", [None, "nan", *TYPICAL])
@pytest.mark.parametrize("use", OF_COVARIANCES)
def test_a_covariance(use, kind):
    assert_alike(lambda lib: OF_COVARIANCES[use](frame(lib, S, last=kind)), not kind)


@pytest.mark.parametrize(("use", "kind"), pairs(OF_LABELS, TYPICAL_LABELS, ["tasks"]))
def test_labels_of_any_kind(use, kind):
    call = OF_LABELS[use]
    assert_alike(lambda lib: call(frame(lib), series(lib, kind)), kind == "text")


@pytest.mark.parametrize("use", ["tasks", "transform", "pls fit", "plot_biplot"])
def test_rows_that_pandas_has_reordered(use):
    call = OF_LABELS[use]
    assert_alike(lambda lib: call(frame(pd)[::-1], series(lib, "text")))
    assert_alike(lambda lib: call(frame(lib), series(pd, "text")[::-1]))


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_series_as_the_second_table(kind):
    assert_alike(lambda lib: SparsePLS(1, 1).fit(ROWS, series(lib, kind)).summary())


@pytest.mark.parametrize("kind", TYPICAL)
@pytest.mark.parametrize("use", OF_STARTS)
def test_a_start(use, kind):
    call = OF_STARTS[use]
    assert_alike(lambda lib: call(frame(lib), series(lib, kind, 4)), kind == "float")
    assert_alike(lambda lib: call(frame(lib), frame(lib, S[:1], last=kind)))


@pytest.mark.parametrize("use", OF_STARTS)
def test_a_start_in_another_order_draws_a_warning(use):
    for start in (frame(pl, S[:1], [*"bacd"]), pd.Series(S[0], [*"bacd"])):
        with pytest.warns(UserWarning, match="start is not labelled as X is"):
            OF_STARTS[use](frame(pl), start)


@pytest.mark.parametrize("names", ["bacd", "abc", "abcde", "abcz"])
@pytest.mark.parametrize("use", OF_NEW_ROWS)
def test_other_columns_than_the_fits(use, names):
    values = np.hstack([ROWS, Y])[:, : len(names)]
    with pytest.raises(ValueError, match="not the expected ones"):
        OF_NEW_ROWS[use](frame(pl, values, names))
    assert_alike(lambda lib: OF_NEW_ROWS[use](frame(lib, values, names)))


def test_covariances_whose_columns_disagree():
    def call(library):
        both = [frame(library, S), frame(library, S, [*"bacd"])]
        return MODELS["meta"]().fit_covariances(both, library.Series([N, N]))

    assert_alike(call)


OF_TABLES = OF_ROWS | {f"covariance {use}": f for use, f in OF_COVARIANCES.items()}


@pytest.mark.parametrize("use", OF_TABLES)
def test_an_empty_frame(use):
    assert_alike(lambda lib: OF_TABLES[use](lib.DataFrame()))
    assert_alike(lambda lib: OF_TABLES[use](frame(lib, ROWS[:0])))


OF_ANYTHING = {
    **OF_TABLES,
    "labels": lambda labels: OF_LABELS["tasks"](ROWS, labels),
    "start": lambda start: power_method(ROWS, start=start),
    "plot_task_report": plots.plot_task_report,
}


@pytest.mark.parametrize("use", OF_ANYTHING)
def test_a_lazy_frame_is_to_be_collected(use):
    with pytest.raises(TypeError, match=r"LazyFrame .* collect\(\)"):
        OF_ANYTHING[use](frame(pl).lazy())


def test_a_task_report_is_plotted():
    report = fitted("meta").task_report(frame(pl), TASKS).to_dict("list")
    assert_alike(lambda lib: plots.plot_task_report(lib.DataFrame(report)), True)


@pytest.mark.parametrize("name", [*MODELS, "pls"])
def test_scores_can_come_as_polars(name):
    def scores(library):
        model = sklearn.clone(fitted(name)).set_output(transform=library.__name__)
        second = frame(library) if name == "pls" else None
        return model.fit_transform(frame(library), second)

    ours = scores(pl)
    theirs = scores(pd)
    assert isinstance(ours, pl.DataFrame)
    assert ours.columns == list(theirs.columns)
    assert_allclose(ours.to_numpy(), theirs.to_numpy())


@pytest.mark.parametrize("use", ["examine", "plot_biplot", "stability of a model"])
def test_asking_everywhere_for_polars_changes_no_result(use):
    def call(library):
        with sklearn.config_context(transform_output=library.__name__):
            return OF_ROWS[use](frame(library))

    assert_alike(call, succeeds=True)
