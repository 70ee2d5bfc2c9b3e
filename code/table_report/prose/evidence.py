"""How the fit does on held-out rows, beside the optimum, and across tasks."""

import math
from collections.abc import Iterator

import pandas as pd

from sparsepc.core.linalg import COARSE
from typeset.tables import markdown_table

from ..analysis import Analysis
from ..text import counted, percent, series
from .findings import held_out_means, lead_over

METHODS = {
    "sparse": "Sparse PCA",
    "classical": "Classical PCA",
    "random": "Variables picked at random",
}


def _lead(analysis: Analysis, rival: str, name: str) -> str:
    mean, error, clear = lead_over(analysis, rival)
    side = "below" if mean < 0 else "above"
    doubt = "" if clear else " (not a clear difference)"
    return f"{abs(mean):.2f} ± {error:.2f} points {side} {name}{doubt}"


def held_out(analysis: Analysis) -> Iterator[str]:
    means = held_out_means(analysis)
    shown = means.map(percent, digits=1)[["predicted", "projected"]]
    columns = {"Method": means.index.map(METHODS)} | dict(
        shown.rename(columns=str.title)
    )
    yield markdown_table(pd.DataFrame(columns), widths=(58, 18, 18))
    first = _lead(analysis, "classical", "classical PCA")
    second = _lead(analysis, "random", "random variables")
    yield (
        f"Its predicted share puts sparse PCA {first}, and {second}; ± is a standard "
        "error over the folds."
    )


def optimum(analysis: Analysis) -> str:
    found, best = analysis.found, analysis.found.best
    assert best.value_ is not None and best.bound_ is not None
    if best.n_nonzero_ == 1 and analysis.scale:
        return (
            "PC1 is a single variable, and standardised variables all have the same "
            "variance, so it ties for the optimum as any other would."
        )
    own, size = found.first_variance, counted(best.n_nonzero_, "variable")
    share, least = own / best.value_[0], math.floor(1000 * own / best.bound_[0]) / 1000
    if not best.optimal_[0]:
        text = (
            f"PC1 is proved to have at least {percent(least, 1)} of the most variance "
            f"that any component of {size} can have. The search ended before it could "
            f"name the best one; PC1 has {percent(share, 1)} of the variance of the "
            "best that it found."
        )
    elif share > 1 - COARSE:
        text = f"PC1 is proved best: no component of {size} has more variance."
    else:
        text = (
            f"The best component of {size} was found, with a proof that no other has "
            f"more variance. PC1 has {percent(least, 1)} of its variance."
        )
    if share <= 1 - COARSE:
        first = found.sparse.summary().loc["PC1"].index
        new = [name for name in best.support_names_ if name not in first]
        text += (
            f" That component uses {series(new, 5)}, which PC1 does not."
            if new
            else " That component has the same variables."
        )
        if found.sparse.n_components_ > 1:
            text += " Components fitted together give up some variance, to differ."
    return text if best.optimal_[0] else f"{text} `--max-work` prolongs the search."


def agreement(analysis: Analysis) -> str:
    report = analysis.found.agreement
    assert report is not None
    odd = report.index[report.outlier]
    text = (
        f"The {len(report)} tasks were pooled, each about its own mean, so differences "
        "between their means play no part in this report. A task's score below is the "
        "share of its variance, in the selected variables, that the other tasks' "
        "components capture. Its range comes from dealing the rows to the tasks at "
        "random; if all are alike, about one table in twenty has any task below it. "
    )
    if not len(odd):
        return text + (
            "**No task is below its range,** though one with few rows would have to "
            "differ greatly to fall there."
        )
    return text + (
        f"**{series(odd)} {'is below its' if len(odd) == 1 else 'are below their'} "
        f"range{'s' * (len(odd) > 1)},** so the pooled components fit there less well. "
        "With many rows, a difference too small to matter can cause this."
    )
