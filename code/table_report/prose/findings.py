"""The verdict, and each component's variables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sparsepc.solvers.messages import listing
from typeset.tables import markdown_table

from ..analysis import Analysis
from ..text import counted, escaped, percent, series, shortened, signed, with_options
from .inputs import lengths

MOST_LISTED, OVERLAP = 10, 0.5
HEADLINES = {
    "nothing": "There is nothing to find.",
    "unconfirmed": "There may be nothing to find.",
    "found": "The columns are correlated, and the pattern holds in held-out rows.",
}


def held_out_means(analysis: Analysis) -> pd.DataFrame:
    return analysis.found.held_out.groupby("method", sort=False).mean()


def unsteady(analysis: Analysis) -> list[str]:
    """Name the components whose variables are nearer a blind choice than a sure one."""
    used = analysis.found.sparse.loadings_ != 0
    low = analysis.found.stability[used].mean() < (1 + used.mean()) / 2
    return list(low.index[low])


def verdict(analysis: Analysis) -> Iterator[str]:
    found, means = analysis.found, held_out_means(analysis).predicted
    headline, model = f"**{HEADLINES[found.verdict]}**", found.sparse
    k, within = model.n_components_, " within tasks" * (found.agreement is not None)
    if found.verdict == "nothing":
        yield (
            f"{headline} No component is stronger than those of columns shuffled at "
            "random, and held-out rows do not clearly bear out the sparse fit. As far "
            f"as {len(found.scores):,} rows can show, the columns are uncorrelated"
            f"{within}. The fit below is what noise looks like: do not interpret it."
        )
    elif found.verdict == "unconfirmed":
        yield (
            f"{headline} The first component is stronger than those of shuffled "
            "columns, as it is in about one table of pure noise in twenty, but "
            "held-out rows do not clearly bear out the sparse fit. The signal may be "
            "faint, or rest on a few rows. Treat the fit below as a guess."
        )
    else:
        yield (
            f"{headline} In those rows, {counted(k, 'sparse component')}, using "
            f"{lengths(analysis)}, predict{'s' * (k == 1)} "
            f"{percent(means['sparse'], 1)} of the variance{within}. Classical PCA, "
            "which uses every variable, "
            f"predicts {percent(means['classical'], 1)}, and variables picked at random"
            f" {percent(means['random'], 1)}. "
            + {
                "peak": "Short lists did better than long ones, which is a sign that "
                "the structure really is sparse.",
                "summary": "The lists are a summary: nothing shows that the variables "
                "left off them are unrelated.",
                "given": "You chose the length of the lists.",
            }[model.sparsity_]
        )
        weights = model.summary().weight
        yield "\n".join(
            f"- **{name}:** {series(weights[name].index, 5)}."
            for name in model.loadings_
        )
    notes = []
    if found.verdict == "found" and (weak := unsteady(analysis)):
        notes.append(
            f"The variables of {series(weak, 99, str)} change from one half of the "
            "data to another."
        )
    if (report := found.agreement) is not None:
        odd = report.index[report.outlier]
        notes.append(
            f"Of the {len(report)} tasks, {series(odd, 5) if len(odd) else 'none'} "
            f"stand{'s' * (len(odd) < 2)} out from the rest."
        )
    if count := len(analysis.warnings) + len(analysis.table.cautions):
        notes.append(f"See the [warning{'s' * (count > 1)}](#warnings) at the end.")
    yield " ".join(notes)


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
            "Correlation": rows.correlation.map(signed),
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
