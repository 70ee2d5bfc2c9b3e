"""What `examine` tells its caller about the table."""

from collections.abc import Iterator

import pandas as pd

from ..solvers.messages import StructureWarning, listing, shown
from .examination import Examination


class TableNotice(StructureWarning):
    """Something that an `Examination` also records, so a report may word it itself."""


def of_sums(sums: pd.DataFrame) -> Iterator[str]:
    for total, parts in zip(sums.total, sums.parts, strict=True):
        if total is None:
            yield (
                f"Columns {listing(parts)} have a fixed sum, which correlates them by "
                "itself, so they cannot confirm one another."
            )
        else:
            yield (
                f"Column {shown(total)} is a total, or another combination, of "
                f"{listing(parts)}, so it was left out."
            )


def of_order(found: Examination) -> Iterator[str]:
    """Speak only where the order may have changed the answer."""
    refitted = found.fitted_to == "innovations"
    if refitted or (found.dependence == "order" and found.verdict != "found"):
        yield (
            "The rows seem to be in order of time, so only what is new in each "
            f"{'was fitted' if refitted else 'counts as evidence'}. If they were "
            "merely sorted, shuffle them."
        )


def of_rows(dominant: pd.DataFrame, copies: pd.Index) -> Iterator[str]:
    if len(copies):
        yield (
            f"{len(copies):,} row(s) copy earlier ones exactly, and count once: "
            f"{listing(copies)}."
        )
    for row, share, set_aside in dominant.itertuples():
        action = "was fitted without it" if set_aside else "still includes it"
        yield (
            f"Row {shown(row)} held {share:.0%} of a score's sum of squares. The table "
            f"{action}."
        )


def of_skew(skewed: pd.DataFrame) -> Iterator[str]:
    if len(skewed):
        yield (
            f"{len(skewed):,} column(s) are strongly skewed, so their largest values "
            f"steer the fit: {listing(skewed.index)}. Try "
            f"transform={skewed.remedy.iloc[0]!r}."
        )
