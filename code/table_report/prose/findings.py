"""The verdict, and each component's variables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sparsepc.solvers.messages import listing
from sparsepc.tuning import standard_error
from typeset.tables import markdown_table

from ..analysis import SUMMARY, Analysis
from ..text import counted, escaped, percent, series, shortened, signed, with_options
from .inputs import lengths

MOST_LISTED, OVERLAP = 10, 0.5
CLEAR = 3  # standard errors; with five folds, two would often be chance
SPARSITIES = {
    "peak": "Short lists did better than long ones, which is a sign that the structure "
    "really is sparse.",
    "summary": "The lists are a summary: nothing shows that the variables left off "
    "them are unrelated.",
    "given": "You chose the length of the lists.",
}
HEADLINES = {
    "nothing": "There is nothing to find.",
    "unconfirmed": "The evidence is mixed, and there may be nothing to find.",
    "found": "The columns are correlated, and the pattern holds in held-out rows.",
}


def held_out_means(analysis: Analysis) -> pd.DataFrame:
    return analysis.found.held_out.groupby("method", sort=False).mean()


def unsteady(analysis: Analysis) -> list[str]:
    """Name the components whose variables are nearer a blind choice than a sure one."""
    used = analysis.found.sparse.loadings_ != 0
    low = analysis.found.stability[used].mean() < (1 + used.mean()) / 2
    return list(low.index[low])


def lead_over(analysis: Analysis, rival: str) -> tuple[float, float, bool]:
    """Return the sparse fit's lead in points, its error, and whether it is clear."""
    shares = analysis.found.held_out.predicted
    lead = 100 * (shares["sparse"] - shares[rival]).to_numpy()
    mean, error = float(lead.mean()), float(standard_error(lead))
    return mean, error, abs(mean) > max(CLEAR * error, 0.005)


def _doubt(analysis: Analysis, within: str) -> str:
    found = analysis.found
    if found.verdict == "nothing":
        return (
            "No component is stronger than those of columns shuffled at random, and "
            "held-out rows do not clearly bear out the sparse fit. If the columns are "
            f"related{within}, it is too faintly for this analysis of "
            f"{len(found.scores):,} rows to show. Noise gives a fit like the one "
            "below, so do not interpret it."
        )
    if found.n_above_chance:
        return (
            "The first component is stronger than those of shuffled columns, as it is "
            "in about one table of pure noise in twenty, but held-out rows do not "
            "clearly bear out the sparse fit. Treat the fit below as a guess."
        )
    return (
        "No component is stronger than those of shuffled columns, yet held-out rows "
        "give the sparse fit some support. A link among very few columns can look like "
        "this, and so, rarely, can pure noise. Look for stable variables below, and "
        "check them on new data."
    )


def _finding(analysis: Analysis, within: str) -> str:
    model, k = analysis.found.sparse, analysis.found.sparse.n_components_
    means = held_out_means(analysis).predicted.map(lambda share: percent(share, 1))
    lead, _, clear = lead_over(analysis, "random")
    luck = "" if clear and lead > 0 else ", so these lists do not clearly beat others"
    return (
        f"In those rows, {counted(k, 'sparse component')}, using {lengths(analysis)}, "
        f"predict{'s' * (k == 1)} {means['sparse']} of the variance{within}. Classical "
        f"PCA, which uses every variable, predicts {means['classical']}, and variables "
        f"picked at random {means['random']}{luck}. {SPARSITIES[model.sparsity_]}"
    )


def _asides(analysis: Analysis) -> Iterator[str]:
    if analysis.found.verdict == "found" and (weak := unsteady(analysis)):
        names = series(weak, 99, str)
        yield f"The variables of {names} change from one half of the data to another."
    if (report := analysis.found.agreement) is not None:
        odd = report.index[report.outlier]
        yield (
            f"Of the {len(report)} tasks, {series(odd, 5) if len(odd) else 'none'} "
            f"stand{'s' * (len(odd) < 2)} out from the rest."
        )
    if analysis.table.cautions:
        yield "**Some of the data need a second look:** see the [warnings](#warnings)."
    elif any(not text.startswith(SUMMARY) for text in analysis.warnings):
        yield "See also the [warnings](#warnings) at the end."


def verdict(analysis: Analysis) -> Iterator[str]:
    found, within = analysis.found, " within tasks" * (analysis.table.tasks is not None)
    explain = _finding if found.verdict == "found" else _doubt
    yield f"**{HEADLINES[found.verdict]}** {explain(analysis, within)}"
    if found.verdict == "found":
        weights, names = found.sparse.summary().weight, found.stability.columns
        yield "\n".join(f"- **{c}:** {series(weights[c].index, 5)}." for c in names)
    yield " ".join(_asides(analysis))


def gist(analysis: Analysis) -> str:
    """Return plain lines for the terminal."""
    table, found = analysis.table, analysis.found
    lines = [f"Used {len(table.X):,} rows and {table.X.shape[1]:,} columns."]
    for why, names in table.columns_out.items():
        lines.append(f"Left out {listing(names)}: {why}.")
    for why, rows in table.rows_out.items():
        lines.append(f"Left out {counted(len(rows), 'row')}: {why}.")
    lines += [f"Warning: {text}" for text in (*table.cautions[:5], *analysis.warnings)]
    return "\n".join([*lines, HEADLINES[found.verdict], ""])


def _describe(analysis: Analysis, j: int, rows: pd.DataFrame) -> Iterator[str]:
    model, share = analysis.found.sparse, percent(rows.predicted_share.iloc[0], 1)
    if j:
        yield f"It adds {share} to the variance predicted in these rows."
    else:
        yield f"It predicts {share} of the variance in these rows."
    yield (
        f"Its mean stability is {percent(rows.stability.mean())}, where a blind choice "
        f"of {len(rows):,} would have {percent(len(rows) / model.n_features_in_)}."
    )
    if f"PC{j + 1}" in unsteady(analysis):
        yield (
            "**That is low:** either the component is noise, or other variables would "
            "serve as well."
        )
    if np.abs(earlier := model.score_correlations_[j, :j]).max(initial=0) > OVERLAP:
        i = np.abs(earlier).argmax()
        yield f"Its score partly repeats PC{i + 1} (correlation {signed(earlier[i])})."
    if len(rows) > MOST_LISTED:
        yield f"These are the {MOST_LISTED} heaviest; `loadings.csv` has them all."


def components(analysis: Analysis) -> Iterator[str]:
    summary = analysis.found.sparse.summary()
    for j, (name, stability) in enumerate(analysis.found.stability.items()):
        rows = summary.loc[name].assign(stability=stability)
        shown = {
            "Variable": [escaped(shortened(variable, 120)) for variable in rows.index],
            "Weight": rows.weight.map(signed),
            "Correlation": analysis.found.correlations.loc[rows.index, name].map(
                signed
            ),
            "Stability": rows.stability.map(percent),
        }
        yield f'::: {{.block breakable="false"}}\n### {name}'
        yield " ".join(_describe(analysis, j, rows))
        yield markdown_table(pd.DataFrame(shown)[:MOST_LISTED], widths=(58, 10, 14, 12))
        yield ":::"


def warned(analysis: Analysis, most: int = 12) -> str:
    cautions = analysis.table.cautions
    texts = [*analysis.warnings, *cautions[:most]]
    texts += [f"And {len(cautions) - most:,} more like those."] * (len(cautions) > most)
    return "\n".join(f"- {with_options(text)}" for text in texts) or "There are none."
