"""The verdict, and each component's variables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sparsepc.core.messages import listing
from sparsepc.tuning.curve import standard_error

from ..analysis import Analysis
from ..tables import markdown_table
from ..text import counted, escaped, percent, series, shortened, signed, with_options
from . import cautions
from .inputs import lengths

MOST_LISTED = 10
OVERLAP = 0.5  # two scores that correlate more than this partly repeat each other
CLEAR = 3  # standard errors; with five folds, two would often be chance
WIDTHS = 27, 13, 9, 13, 18, 11, 8
CONFIRMED = (
    "A variable is *confirmed* if, in rows that played no part in listing it, it goes "
    "with the rest of its list. If the rows or groups are independent, the chance of "
    "confirming any variable that is unrelated to all the others is at most 5%, and "
    "each *p* allows for that. Confirmation does not show a cause, or a strong link, "
    "or that no other variable would serve as well. A variable that is not confirmed "
    "may still belong. The 95% *interval* is for the correlation; a variable is part "
    "of its own score, so an interval that misses zero is not evidence."
)
HEADLINES = {
    "nothing": "There is nothing to find.",
    "unconfirmed": "No component is confirmed.",
    "found": "Some variables go together, and unseen rows confirm it.",
}


def held_out_means(analysis: Analysis) -> pd.DataFrame:
    return analysis.found.held_out.groupby("method", sort=False).mean()


def confirmed_components(analysis: Analysis) -> list[str]:
    members = analysis.found.members
    return members.component[members.confirmed].unique().tolist()


def _p(value: float) -> str:
    return f"{value:.3f}" if value < 0.1 else f"{value:.2f}"


def _of_the_table(analysis: Analysis) -> str:
    return f"(p\u00a0=\u00a0{_p(analysis.found.p_value)})"


def lead_over(analysis: Analysis, rival: str) -> tuple[float, float, bool]:
    """Return the sparse fit's lead in points, its error, and whether it is clear."""
    shares = analysis.found.held_out.predicted
    lead = 100 * (shares["sparse"] - shares[rival]).to_numpy()
    mean = float(lead.mean())
    error = float(standard_error(lead))
    clear = abs(mean) > max(CLEAR * error, 0.005)  # any less would print as 0.00
    return mean, error, clear


def _doubt(analysis: Analysis, within: str) -> str:
    found = analysis.found
    if found.verdict == "nothing":
        return (
            "The table looks no different from ones whose columns were rearranged at "
            f"random {_of_the_table(analysis)}. If the columns are related{within}, it "
            f"is too faintly for {len(found.scores):,} rows to show. Noise gives a fit "
            "like the one below, so do not interpret it."
        )
    return (
        "The table differs from ones whose columns were rearranged at random "
        f"{_of_the_table(analysis)}, but no listed variable holds up in rows that the "
        "fit has not seen. A faint pattern or a short table can do this, and so can a "
        "few wild rows, a fixed sum, and one table of noise in twenty. Treat the fit "
        "below as a guess."
    )


def _finding(analysis: Analysis, within: str) -> str:
    k = analysis.found.sparse.n_components_
    means = held_out_means(analysis).predicted.map(lambda share: percent(share, 1))
    lead, _, clear = lead_over(analysis, "random")
    beats_random = clear and lead > 0
    luck = "" if beats_random else ", so these lists do not clearly beat others"
    predict = "predicts" if k == 1 else "predict"
    return (
        f"Unrelated columns would seldom look so related {_of_the_table(analysis)}. "
        f"In held-out rows, {counted(k, 'sparse component')}, "
        f"using {lengths(analysis)}, "
        f"{predict} {means['sparse']} of the variance{within}. Classical "
        f"PCA, which uses every variable, predicts {means['classical']}, and variables "
        f"picked at random {means['random']}{luck}."
    )


def _lists(analysis: Analysis) -> Iterator[str]:
    for name, rows in analysis.found.members.groupby("component", sort=False):
        sure = rows.variable[rows.confirmed].tolist()
        if not sure:
            continue
        doubtful = len(rows) - len(sure)
        item = f"- **{name}:** {series(sure, 5)}."
        if doubtful:
            item += f" It lists {doubtful:,} more, not confirmed."
        yield item


def _unconfirmed_components(analysis: Analysis) -> Iterator[str]:
    names = analysis.found.stability.columns
    doubtful = names.difference(confirmed_components(analysis), sort=False)
    if analysis.found.verdict == "found" and len(doubtful):
        them = "it" if len(doubtful) == 1 else "them"
        yield (
            f"No variable of {series(doubtful, 99, str)} is confirmed, so do not "
            f"interpret {them}."
        )


def _shortened_lists(analysis: Analysis) -> Iterator[str]:
    names = analysis.found.stability.columns
    omitted = pd.Series(analysis.found.sparse.n_omitted_, names)
    more = [f"{count:,} with {name}" for name, count in omitted.items() if count]
    if more:
        yield (
            "So many variables go with the scores that only the strongest are listed. "
            f"There are more: {series(more, 99, str)}."
        )


def _odd_tasks(analysis: Analysis) -> Iterator[str]:
    report = analysis.found.agreement
    if report is None:
        return
    odd = report.index[report.outlier]
    which = series(odd, 5) if len(odd) else "none"
    stand = "stand" if len(odd) > 1 else "stands"
    yield f"Of the {len(report)} tasks, {which} {stand} out from the rest."


def _asides(analysis: Analysis) -> Iterator[str]:
    yield from _unconfirmed_components(analysis)
    yield from _shortened_lists(analysis)
    yield from _odd_tasks(analysis)
    if analysis.table.cautions:
        yield "**Some of the data need a second look:** see the [warnings](#warnings)."
    elif analysis.warnings:
        yield "See also the [warnings](#warnings) at the end."


def verdict(analysis: Analysis) -> Iterator[str]:
    outcome = analysis.found.verdict
    headline = f"**{HEADLINES[outcome]}**"
    within = "" if analysis.table.tasks is None else " within tasks"
    if outcome == "found":
        yield f"{headline} {_finding(analysis, within)}"
        yield "\n".join(_lists(analysis))
    else:
        yield f"{headline} {_doubt(analysis, within)}"
    yield " ".join(_asides(analysis))
    for caution in cautions.everything(analysis):
        yield with_options(caution)


def gist(analysis: Analysis) -> str:
    """Return plain lines for the terminal."""
    table = analysis.table
    found = analysis.found
    lines = [f"Used {len(table.X):,} rows and {len(found.stability):,} columns."]
    for why, names in table.columns_out.items():
        lines.append(f"Left out {listing(names)}: {why}.")
    for why, rows in table.rows_out.items():
        lines.append(f"Left out {counted(len(rows), 'row')}: {why}.")
    lines += cautions.everything(analysis)
    for text in (*table.cautions[:5], *analysis.warnings):
        lines.append(f"Warning: {text}")
    lines.append(HEADLINES[found.verdict])
    return "\n".join(lines) + "\n"


def _describe(analysis: Analysis, j: int, rows: pd.DataFrame) -> Iterator[str]:
    model = analysis.found.sparse
    if not rows.confirmed.any():
        yield "**None of its variables is confirmed, so this is not a finding.**"
    share = percent(model.predicted_variance_ratio_[j], 1)
    if j:
        yield f"It adds {share} to the variance predicted in these rows."
    else:
        yield f"It predicts {share} of the variance in these rows."
    blind = len(rows) / model.n_features_in_
    yield (
        f"Its mean stability is {percent(rows.stability.mean())}, where a blind choice "
        f"of {len(rows):,} would have {percent(blind)}."
    )
    earlier = model.score_correlations_[j, :j]
    if np.abs(earlier).max(initial=0) > OVERLAP:
        i = np.abs(earlier).argmax()
        yield f"Its score partly repeats PC{i + 1} (correlation {signed(earlier[i])})."
    if len(rows) > MOST_LISTED:
        yield f"These are the {MOST_LISTED} heaviest; `loadings.csv` has them all."


def _table_of_members(rows: pd.DataFrame) -> str:
    columns = {
        "Variable": [escaped(shortened(name, 120)) for name in rows.variable],
        "Confirmed": rows.confirmed.map({True: "yes", False: "no"}),
        "Weight": rows.weight.map(signed),
        "Correlation": rows.correlation.map(signed),
        "Interval": rows.low.map(signed) + " to " + rows.high.map(signed),
        "Stability": rows.stability.map(percent),
        "p": rows.p_value.map(_p),
    }
    heaviest = pd.DataFrame(columns).head(MOST_LISTED)
    return markdown_table(heaviest, widths=WIDTHS)


def components(analysis: Analysis) -> Iterator[str]:
    yield CONFIRMED
    by_component = analysis.found.members.groupby("component", sort=False)
    for j, (name, rows) in enumerate(by_component):
        yield f'::: {{.block breakable="false"}}\n### {name}'
        yield " ".join(_describe(analysis, j, rows))
        yield _table_of_members(rows)
        yield ":::"


def warned(analysis: Analysis, most: int = 12) -> str:
    doubts = analysis.table.cautions
    texts = [*analysis.warnings, *doubts[:most]]
    if len(doubts) > most:
        texts.append(f"And {len(doubts) - most:,} more like those.")
    if not texts:
        said = any(cautions.everything(analysis))
        return "There are none beyond the summary's." if said else "There are none."
    return "\n".join(f"- {with_options(text)}" for text in texts)
