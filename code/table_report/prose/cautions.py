"""What was allowed for among the rows, and what was found amiss in the columns."""

from collections.abc import Iterator

import pandas as pd

from sparsepc.core.messages import listing

from ..analysis import Analysis
from ..text import counted, percent


def _row(analysis: Analysis, line: int) -> str:
    names = analysis.table.row_names
    place = f"{analysis.table.place} {line}"
    if names is None or not names[line]:
        return f"The row from {place}"
    return f"The row {names[line]!r}, from {place},"


def _if_not_time(analysis: Analysis) -> str:
    """Name any column of labels whose rows lie together."""
    X = analysis.table.X
    whole = X.loc[:, (X.fillna(0) % 1 == 0).all()]
    labels = pd.concat([analysis.table.classes.loc[X.index], whole], axis=1)
    n_runs = (labels != labels.shift()).sum()
    counts = labels.nunique()
    blocks = labels.columns[(n_runs == counts) & counts.between(2, len(X) / 3)]
    such = f", as those of {listing(blocks[:3])} do" if len(blocks) else ""
    return (
        f"If instead they come in blocks{such}, and those are people, sites or "
        "batches, name the column in --group or --task. If they were merely sorted, "
        "pass --shuffle for a truer answer."
    )


def dependence(analysis: Analysis) -> Iterator[str]:
    """Yield plain text, as do the functions below, so that the terminal can show it."""
    table = analysis.table
    found = analysis.found
    if table.groups is not None:
        count = counted(table.groups.nunique(), "group")
        text = (
            f"Rows with the same {table.groups.name!r} were taken to measure the same "
            f"person or thing, so the evidence allows for {count}."
        )
        if analysis.options.group is None:
            text += " If that is wrong, name the column in --drop, or pass --group."
        yield text
    elif found.dependence == "order":
        yield (
            "Neighbouring rows are alike, as if in order of time, so only what is new "
            f"in each row counts as evidence. {_if_not_time(analysis)}"
        )
    if found.fitted_to == "innovations":
        yield (
            "More could be confirmed of what is new in each row than of the values "
            "themselves, so the components and scores describe that."
        )
    copies = found.copies
    if len(copies):
        yield (
            f"Earlier rows are copied exactly in {counted(len(copies), 'row')}, first "
            f"at {table.place} {copies[0]}. Each counts once."
        )


def sums(analysis: Analysis) -> Iterator[str]:
    for total, parts in analysis.found.sums.itertuples(index=False):
        if total is None:
            yield (
                f"The columns {listing(parts)} have a fixed sum. That alone correlates "
                "them, so their links with one another are no finding. Analyse the "
                "amounts behind them, if you have those."
            )
        else:
            yield (
                f"The column {total!r} is a total, or another combination, of "
                f"{listing(parts)}, so it was left out."
            )


def _several_rows(analysis: Analysis, lines: pd.Index) -> str:
    table = analysis.table
    names = lines if table.row_names is None else table.row_names[lines]
    which = f"{table.place}s" if table.row_names is None else "those named"
    text = (
        f"The fit leaves out {len(lines)} rows that each held too much of a score's "
        f"sum of squares: {which} {listing(list(names))}. They still have scores."
    )
    if analysis.classes is not None:
        counts = analysis.classes.values[lines].value_counts()
        if counts.max() > 1:
            text += f" Of these, {counts.max()} are of the class {counts.idxmax()!r}."
    return f"{text} Rows that stand apart together can be a finding in themselves."


def dominant_rows(analysis: Analysis) -> Iterator[str]:
    dominant = analysis.found.dominant
    aside = dominant.index[dominant.set_aside]
    if len(aside) > 2:
        yield _several_rows(analysis, aside)
        dominant = dominant.drop(index=aside)
    for line, share, set_aside in dominant.itertuples():
        if set_aside:
            action = "so the components were fitted again without it"
        else:
            action = "and is still in the fit"
        yield (
            f"{_row(analysis, line)} held {percent(share)} of a score's sum of "
            f"squares, {action}."
        )


def skew(analysis: Analysis) -> Iterator[str]:
    skewed = analysis.found.skewed
    if not len(skewed):
        return
    remedy = skewed.remedy.iloc[0]
    kind = "logarithms" if remedy == "log" else "ranks"
    yield (
        f"There is strong skew in {listing(skewed.index)}, so the largest values "
        f"steer the weights. Try --transform {remedy} to analyse {kind}."
    )


def everything(analysis: Analysis) -> list[str]:
    return [
        *dependence(analysis),
        *sums(analysis),
        *dominant_rows(analysis),
        *skew(analysis),
    ]
