"""The joint fit that `examine` reports: that of the rows which do not dominate it."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..core.linalg import Mask
from ..estimators.base import fit_sample
from ..estimators.joint import JointSparsePCA
from ..sample.pooling import RowSample
from ..sample.together import kept_rows
from ..tuning.chance import FIRST_TRIED, Spectrum, against_chance
from .influence import dominant, influence
from .preparation import FEWEST_ROWS, Prepared

MOST_COMPONENTS = 8
MOST_REFITS = 2  # a table that needs more needs a transform


@dataclass(frozen=True, eq=False)
class Fit:
    """A model of `sample`, which holds the `kept` ones among the distinct rows."""

    model: JointSparsePCA
    spectrum: Spectrum
    sample: RowSample
    kept: Mask
    dominant: pd.DataFrame
    warnings: list[Any]  # held back, since those of a discarded fit would mislead


def fit_without_dominant_rows(table: Prepared, model: JointSparsePCA) -> Fit:
    kept = np.full(len(table.distinct), True)
    shares = np.zeros(len(kept))
    for refits in range(MOST_REFITS + 1):
        with warnings.catch_warnings(record=True, action="always") as caught:
            fitted, spectrum, sample = _fit(table, model, kept)
        scores = sample.scores(fitted.components_)
        shares[kept] = (influence(scores) * dominant(scores)).max(axis=1)
        rest = shares == 0
        if (rest == kept).all() or refits == MOST_REFITS or not _usable(table, rest):
            break
        kept = rest
    labels = table.X.index[table.distinct]
    rows = pd.DataFrame({"share": shares, "set_aside": ~kept}, labels)[shares > 0]
    rows = rows.sort_values(["set_aside", "share"], ascending=False)
    return Fit(fitted, spectrum, sample, kept, rows, [w.message for w in caught])


def _usable(table: Prepared, kept: Mask) -> bool:
    """Say whether these rows leave every column, task and group something to show."""
    whole = table.sample
    rest = kept_rows(whole, kept)
    if len(rest.sizes) < len(whole.sizes) or rest.sizes.min() < 2:
        return False
    if rest.groups is not None and rest.groups.max() < len(rest.sizes):
        return False
    varying = np.count_nonzero(whole.covariance.variances)
    still_varying = np.count_nonzero(rest.covariance.variances)
    return bool(kept.sum() >= FEWEST_ROWS and still_varying == varying)


def _fit(
    table: Prepared, model: JointSparsePCA, kept: Mask
) -> tuple[JointSparsePCA, Spectrum, RowSample]:
    automatic = model.n_components == "auto"
    most = FIRST_TRIED if automatic else max(FIRST_TRIED, model.n_components)
    rng = np.random.default_rng(model.random_state)
    spectrum = against_chance(kept_rows(table.sample, kept), rng, most)
    model = clone(model)
    if automatic:
        model.n_components = int(np.clip(spectrum.count, 1, MOST_COMPONENTS))
    sample = kept_rows(table.to_resample(), kept)
    return fit_sample(model, table.X, sample), spectrum, sample
