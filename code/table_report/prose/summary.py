"""The first page, which answers the reader's questions in the order that they arise."""

from collections.abc import Iterator

import pandas as pd

from sparsepc.evidence.confirmation import LEVEL

from ..analysis import Analysis
from ..text import counted, percent, probability, series, with_options
from . import cautions, classes, tasks
from .evidence import held_out_means, lead_over
from .inputs import lengths

MOST_NAMED = 6  # of each sign, in a list
MOST_TASKS = 3
MOST_CAUTIONS = 6
CHANGES = (
    "These are changes, and not levels: here and in the figures, *high* means higher "
    "than the earlier rows would lead one to expect."
)
ANSWERS = {
    "nothing": "No. There is nothing to find.",
    "unconfirmed": "Perhaps. No component is confirmed.",
    "one task": "Not in the pool. No pattern is confirmed beyond a single task.",
    "found": "Yes. Some variables go together, and unseen rows confirm it.",
}


def _of_single_tasks(analysis: Analysis) -> list[str]:
    """Return the components that one task holds whole, or several in real parts."""
    found = analysis.found
    if found.verdict == "nothing":
        return []
    members = found.members
    demoted = members.component[(members.p_value <= LEVEL) & ~members.confirmed]
    return [*analysis.local, *demoted]


def _outcome(analysis: Analysis) -> str:
    verdict = analysis.found.verdict
    if verdict == "unconfirmed" and _of_single_tasks(analysis):
        return "one task"
    return verdict


def headline(analysis: Analysis) -> str:
    return ANSWERS[_outcome(analysis)]


def _what_they_predict(analysis: Analysis, within: str) -> str:
    k = analysis.found.sparse.n_components_
    means = held_out_means(analysis).predicted.map(lambda share: percent(share, 1))
    lead, _, clear = lead_over(analysis, "random")
    has_choice = not analysis.found.sparse.components_.all()
    luck = ""
    if has_choice and not (clear and lead > 0):
        luck = ", so these lists do not clearly beat others"
    predict = "predicts" if k == 1 else "predict"
    return (
        f"In held-out rows, {counted(k, 'sparse component')}, "
        f"using {lengths(analysis)}, "
        f"{predict} {means['sparse']} of the variance{within}. Classical "
        f"PCA, which uses every variable, predicts {means['classical']}, and variables "
        f"picked at random {means['random']}{luck}."
    )


def _is_anything_there(analysis: Analysis) -> str:
    found = analysis.found
    p = f"(p\u00a0=\u00a0{probability(found.p_value)})"
    within = "" if analysis.table.tasks is None else " within tasks"
    outcome = _outcome(analysis)
    if outcome == "nothing":
        return (
            "The table looks no different from ones whose columns were rearranged at "
            f"random {p}. If the columns are related{within}, it is too faintly for "
            f"{len(found.scores):,} rows to show. Noise gives a fit like the one "
            "below, so do not interpret it."
        )
    if outcome == "unconfirmed":
        return (
            f"The table differs from ones whose columns were rearranged at random {p}, "
            "but no listed variable holds up in rows that the fit has not seen. A "
            "faint pattern or a short table can do this, and so can a few wild rows, "
            "a fixed sum, and one table of noise in twenty. Treat the fit below as a "
            "guess."
        )
    related = f"Unrelated columns would seldom look so related {p}."
    if outcome == "one task":
        return f"{related} Analyse such a task by itself to learn more."
    return f"{related} {_what_they_predict(analysis, within)}"


def _high_where(analysis: Analysis, rows: pd.DataFrame) -> str:
    """Say which variables raise the score, and which lower it."""
    clauses = []
    for side, chosen in (("high", rows.weight > 0), ("low", rows.weight < 0)):
        names = rows.variable[chosen].tolist()
        if names:
            are = "is" if len(names) == 1 else "are"
            clauses.append(f"{series(names, MOST_NAMED, analysis.named)} {are} {side}")
    return f"is high where {', and '.join(clauses)}."


def _which_are_confirmed(analysis: Analysis, name: str, rows: pd.DataFrame) -> str:
    if rows.confirmed.all():
        if len(rows) == 1:
            return "It is confirmed to go with columns that are not on its list."
        count = "Both" if len(rows) == 2 else f"All {len(rows):,}"
        return f"{count} are confirmed."
    sentences = ["That much is confirmed.", *_in_one_task(analysis, name)]
    local = rows.variable.isin(analysis.only_in(name).index)
    if doubtful := rows.variable[~rows.confirmed & ~local].tolist():
        names = series(doubtful, 3, analysis.named)
        sentences.append(f"Listed too, but not confirmed: {names}.")
    return " ".join(sentences)


def _in_one_task(analysis: Analysis, name: str) -> Iterator[str]:
    local = analysis.only_in(name)
    for task, rows in local.groupby(local):
        names = series(rows.index, MOST_NAMED, analysis.named)
        yield f"Only in {analysis.named(task)} does it clearly take in {names}."


def _lists(analysis: Analysis) -> Iterator[str]:
    local = analysis.local
    unpooled = _of_single_tasks(analysis)
    for name, rows in analysis.found.members.groupby("component", sort=False):
        if rows.confirmed.any():
            pattern = _high_where(analysis, rows[rows.confirmed])
            surety = _which_are_confirmed(analysis, name, rows)
            yield f"- **{name}** {pattern} {surety} {tasks.where(analysis, name)}"
        elif name in unpooled and name in local:
            holds_up = rows.p_value.min() <= LEVEL
            doubt = "" if holds_up else " Unseen rows do not confirm even that."
            yield (
                f"- {name} shows only in {analysis.named(local[name])}, so it is not a "
                f"pooled finding. There it {_high_where(analysis, rows)}{doubt}"
            )
        elif name in unpooled:
            parts = " ".join(_in_one_task(analysis, name))
            yield f"- {name} is not a pooled finding. {parts}"


def _other_components(analysis: Analysis) -> Iterator[str]:
    found = analysis.found
    names = found.stability.columns
    told = [
        *found.members.component[found.members.confirmed],
        *_of_single_tasks(analysis),
    ]
    doubtful = names.difference(told, sort=False)
    if len(doubtful):
        them = "it" if len(doubtful) == 1 else "them"
        yield (
            f"No variable of {series(doubtful, 99, str)} is confirmed, so do not "
            f"interpret {them}."
        )
    omitted = pd.Series(found.sparse.n_omitted_, names)
    if more := [f"{count:,} with {name}" for name, count in omitted.items() if count]:
        yield (
            "So many variables go with the scores that only the strongest are listed. "
            f"There are more: {series(more, 99, str)}."
        )


def _to_look_at(analysis: Analysis) -> Iterator[str]:
    doubts = analysis.cautions
    yield from map(with_options, doubts[:MOST_CAUTIONS])
    differing = tasks.to_look_at(analysis)
    yield from differing[:MOST_TASKS]
    if len(differing) > MOST_TASKS:
        yield "There are more differences: see [the tasks](#tasks)."
    yield from map(with_options, cautions.everything(analysis))
    if analysis.warnings or len(doubts) > MOST_CAUTIONS:
        yield "See also the [warnings](#warnings) at the end."


def summary(analysis: Analysis) -> Iterator[str]:
    yield f"**Is anything there?** {headline(analysis)} {_is_anything_there(analysis)}"
    if lists := list(_lists(analysis)):
        of_changes = analysis.found.fitted_to == "innovations"
        yield f"**Which variables go together?** {CHANGES if of_changes else ''}"
        yield "\n".join(lists)
        yield " ".join(_other_components(analysis))
    yield from classes.answer(analysis)
    if items := list(_to_look_at(analysis)):
        yield "**What should be looked at?**"
        yield "\n".join(f"- {item}" for item in items)
    else:
        yield "**What should be looked at?** The checks found nothing amiss."
