"""How the fit does on held-out rows, and beside the optimum."""

import math
from collections.abc import Iterator

import pandas as pd

from sparsepc.core.linalg import COARSE
from sparsepc.tuning.curve import standard_error

from ..analysis import Analysis
from ..tables import markdown_table
from ..text import counted, percent, series

CLEAR = 3  # standard errors; with five folds, two would often be chance
METHODS = {
    "sparse": "Sparse PCA",
    "classical": "Classical PCA",
    "random": "Variables picked at random",
}


def held_out_means(analysis: Analysis) -> pd.DataFrame:
    return analysis.found.held_out.groupby("method", sort=False).mean()


def lead_over(analysis: Analysis, rival: str) -> tuple[float, float, bool]:
    """Return the sparse fit's lead in points, its error, and whether it is clear."""
    shares = analysis.found.held_out.predicted
    lead = 100 * (shares["sparse"] - shares[rival]).to_numpy()
    mean = float(lead.mean())
    error = float(standard_error(lead))
    clear = abs(mean) > max(CLEAR * error, 0.005)  # any less would print as 0.00
    return mean, error, clear


def _lead(analysis: Analysis, rival: str, name: str) -> str:
    mean, error, clear = lead_over(analysis, rival)
    side = "below" if mean < 0 else "above"
    doubt = "" if clear else " (not a clear difference)"
    return f"{abs(mean):.2f} ± {error:.2f} points {side} {name}{doubt}"


def held_out(analysis: Analysis) -> Iterator[str]:
    means = held_out_means(analysis)
    shown = means.map(percent, digits=1)
    columns = {
        "Method": means.index.map(METHODS),
        "Predicted": shown.predicted,
        "Projected": shown.projected,
    }
    yield markdown_table(pd.DataFrame(columns), widths=(58, 18, 18))
    first = _lead(analysis, "classical", "classical PCA")
    second = _lead(analysis, "random", "random variables")
    yield (
        f"Its predicted share puts sparse PCA {first}, and {second}; ± is a standard "
        "error over the folds."
    )


def _how_the_best_differs(analysis: Analysis) -> str:
    found = analysis.found
    in_first = found.sparse.summary().loc["PC1"].index
    new = [name for name in found.best.support_names_ if name not in in_first]
    if new:
        text = (
            f"That component uses {series(new, 5, analysis.named)}, which PC1 does not."
        )
    else:
        text = "That component has the same variables."
    if found.sparse.n_components_ > 1:
        text += " Components fitted together give up some variance, to differ."
    return text


def optimum(analysis: Analysis) -> str:
    best = analysis.found.best
    assert best.value_ is not None and best.bound_ is not None
    if best.n_nonzero_ == 1 and analysis.scale:
        return (
            "PC1 is a single variable, and standardised variables all have the same "
            "variance, so it ties for the optimum as any other would."
        )
    variance = analysis.found.first_variance
    size = counted(best.n_nonzero_, "variable")
    share = variance / best.value_[0]
    # Rounded down, so that the figure claims no more than was proved.
    least = math.floor(1000 * variance / best.bound_[0]) / 1000
    proved = best.optimal_[0]
    falls_short = share <= 1 - COARSE

    if not proved:
        text = (
            f"PC1 is proved to have at least {percent(least, 1)} of the most variance "
            f"that any component of {size} can have. The search ended before it could "
            f"name the best one; PC1 has {percent(share, 1)} of the variance of the "
            "best that it found."
        )
    elif falls_short:
        text = (
            f"The best component of {size} was found, with a proof that no other has "
            f"more variance. PC1 has {percent(least, 1)} of its variance."
        )
    else:
        text = f"PC1 is proved best: no component of {size} has more variance."
    if falls_short:
        text += f" {_how_the_best_differs(analysis)}"
    if not proved:
        text += " `--max-work` prolongs the search."
    return text
