"""Each component's variables, and the warnings that close the report."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..analysis import Analysis
from ..names import distinct
from ..tables import markdown_table
from ..text import escaped, percent, probability, signed, with_options
from .summary import MOST_CAUTIONS

MOST_LISTED = 10
LONGEST_NAME = 100  # or a table could outgrow its page
OVERLAP = 0.5  # two scores that correlate more than this partly repeat each other
WIDTHS = 32, 12, 9, 13, 17, 10, 7
CONFIRMED = (
    "A variable is *confirmed* if, in rows that played no part in listing it, it goes "
    "with the rest of its list. If the rows or groups are independent, the chance of "
    "confirming any variable that is unrelated to all the others is at most 5%, and "
    "each *p* allows for that. Confirmation does not show a cause, or a strong link, "
    "or that no other variable would serve as well. A variable that is not confirmed "
    "may still belong. The 95% *interval* is for the correlation; a variable is part "
    "of its own score, so an interval that misses zero is not evidence."
)


def _describe(analysis: Analysis, j: int, rows: pd.DataFrame) -> Iterator[str]:
    model = analysis.found.sparse
    name = rows.component.iloc[0]
    if name in analysis.local:
        task = analysis.named(analysis.local[name])
        yield f"**Only {task} shows it, so this is not a pooled finding.**"
    elif not rows.confirmed.any():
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


def _table_of_members(rows: pd.DataFrame, names: dict[str, str]) -> str:
    columns = {
        "Variable": [escaped(names[name]) for name in rows.variable],
        "Confirmed": rows.confirmed.map({True: "yes", False: "no"}),
        "Weight": rows.weight.map(signed),
        "Correlation": rows.correlation.map(signed),
        "Interval": rows.low.map(signed) + " to " + rows.high.map(signed),
        "Stability": rows.stability.map(percent),
        "p": rows.p_value.map(probability),
    }
    heaviest = pd.DataFrame(columns).head(MOST_LISTED)
    return markdown_table(heaviest, widths=WIDTHS)


def components(analysis: Analysis) -> Iterator[str]:
    yield CONFIRMED
    names = distinct(analysis.found.stability.index, LONGEST_NAME)
    by_component = analysis.found.members.groupby("component", sort=False)
    for j, (name, rows) in enumerate(by_component):
        yield f'::: {{.block breakable="false"}}\n### {name}'
        yield " ".join(_describe(analysis, j, rows))
        yield _table_of_members(rows, names)
        yield ":::"


def warned(analysis: Analysis, most: int = 12) -> str:
    doubts = analysis.cautions[MOST_CAUTIONS:]
    texts = [*analysis.warnings, *doubts[:most]]
    if len(doubts) > most:
        texts.append(f"And {len(doubts) - most:,} more like those.")
    if not texts:
        return "There are none beyond any on the first page."
    return "\n".join(f"- {with_options(text)}" for text in texts)
