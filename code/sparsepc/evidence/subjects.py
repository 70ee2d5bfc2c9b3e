"""What `stability_selection` repeats: a count, an estimator, or sparse PLS."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..core.covariance import square_root
from ..core.linalg import Array, Indices
from ..core.messages import InputError, any_rank
from ..core.settings import check_count
from ..estimators.base import TunedModel, fit_sample, sample_for
from ..estimators.fantope import FantopeModel
from ..estimators.pls import SparsePLS, pair_settings, read_two
from ..sample.pooling import RowSample
from ..sample.together import without_empty_tasks
from ..solvers.pls.tables import side_by_side
from ..solvers.power.run import Stopping
from ..solvers.sparse.component import search_of
from ..solvers.sparse.solve import sparse_fit
from ..solvers.sparse.sparsity import check_sparsities
from ..tuning.pairs import pairs_in_turn
from .resampling import Refit, check_for_resampling

FEWEST_ROWS = 4


class Subject(NamedTuple):
    """A sample, its loadings, the fit that a half gets, and the variables' names."""

    sample: RowSample
    whole: Callable[[], Array]  # only a report by component needs them
    refit: Refit
    labels: Any


def refuse_second_table(Y: Any) -> None:
    if Y is not None:
        raise ValueError("Only SparsePLS takes a second table Y.")


def of_counts(sample: RowSample, n_nonzero: Any, k: int) -> Subject:
    check_for_resampling(sample, FEWEST_ROWS)
    p = len(sample.mean)
    check_count(k, "n_components", p)
    sparsities = check_sparsities(n_nonzero, None, [p] * k)

    def refit(part: RowSample, _: int) -> Array:
        root = square_root(part.covariance)
        return sparse_fit(root, sparsities, search_of(root, Stopping())).components

    return Subject(sample, partial(refit, sample, 0), refit, sample.labels)


def of_estimator(model: Any, X: Any, Y: Any, tasks: Any, groups: Any) -> Subject:
    """Fit all the rows first, with the warnings and refusals of the model's `fit`."""
    if isinstance(model, type):
        raise TypeError(f"Pass an estimator, as in {model.__name__}(), not its class.")
    if not isinstance(model, TunedModel | SparsePLS):
        name = type(model).__name__
        raise TypeError(f"{name} is not one of this package's sparse estimators.")
    model = clone(model).set_params(n_jobs=None, verbose=False)  # the halves have both
    if isinstance(model, SparsePLS):
        subject = _of_two_tables(model, X, Y, tasks, groups)
    else:
        refuse_second_table(Y)
        subject = _of_one_table(model, X, tasks, groups)
    check_count(len(subject.sample.tasks), "The number of rows", least=FEWEST_ROWS)
    return subject._replace(refit=partial(_guarded, refit=subject.refit))


def _guarded(part: RowSample, number: int, refit: Refit) -> Array:
    """Select nothing in a half with nothing to fit, and say when a half is refused."""
    nothing = np.zeros((1, len(part.mean)))
    if not part.covariance.variances.any():
        return nothing
    try:
        with any_rank():
            return refit(part, number)
    except ValueError as error:
        if isinstance(error, InputError) and error.code == "no_covariance_left":
            return nothing
        raise ValueError(f"A half of the rows cannot be fitted: {error}") from error


def _of_one_table(model: TunedModel, X: Any, tasks: Any, groups: Any) -> Subject:
    sample = sample_for(model, X, tasks, groups)
    whole = fit_sample(clone(model), X, sample).components_

    def refit(part: RowSample, number: int) -> Array:
        # A tie goes to the earlier column, which would then look stable in pure noise.
        order = np.random.default_rng(number).permutation(len(part.mean))
        places = order.argsort()
        part = without_empty_tasks(part).reordered(order)
        # A column may be constant in this half alone.
        fit = fit_sample(_following(model, places), X, part, check=False)
        return fit.components_[:, places]

    return Subject(sample, lambda: whole, refit, sample.labels)


def _following(model: TunedModel, places: Indices) -> TunedModel:
    """Return a copy whose allowed `variables` follow the columns to their places."""
    model = clone(model)
    if isinstance(model, FantopeModel) and model.variables is not None:
        model.variables = [
            places[v] if isinstance(v, Integral) else v for v in model.variables
        ]
    return model


def _of_two_tables(
    model: SparsePLS, X: Any, Y: Any, tasks: Any, groups: Any
) -> Subject:
    if tasks is not None:
        raise ValueError("SparsePLS does not pool tasks.")
    x, y, codes = read_two(model, X, Y, groups)
    p = len(x.mean)
    sample = RowSample(np.hstack([x.table, y.table]), groups=codes, scale=model.scale)
    settings = pair_settings(model, p, len(y.mean))

    def refit(part: RowSample, _: int) -> Array:
        pairs = pairs_in_turn(side_by_side(part.X.dense(), p), part.groups, settings)
        found = [pair.weights for pair in pairs]
        return np.array([np.append(w.x_weights, w.y_weights) for w in found])

    labels = [("X", label) for label in _labels(x)]
    labels += [("Y", label) for label in _labels(y)]
    index = pd.MultiIndex.from_tuples(labels, names=["table", "variable"])
    whole = refit(sample, 0)
    return Subject(sample, lambda: whole, refit, index)


def _labels(sample: RowSample) -> Any:
    return range(len(sample.mean)) if sample.labels is None else sample.labels
