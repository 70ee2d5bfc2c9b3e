"""What `examine` tells its caller about the table."""

import pandas as pd

from ..core.messages import StructureWarning, listing, shown, warn
from .examination import Examination


class TableNotice(StructureWarning):
    """Something that an `Examination` also records, so a report may word it itself."""


def warn_of_sums(sums: pd.DataFrame) -> None:
    for total, parts in zip(sums.total, sums.parts, strict=True):
        if total is None:
            message = (
                f"Columns {listing(parts)} have a fixed sum, which correlates them by "
                "itself, so they cannot confirm one another."
            )
        else:
            message = (
                f"Column {shown(total)} is a total, or another combination, of "
                f"{listing(parts)}, so it was left out."
            )
        warn(message, TableNotice, code="sum", total=total, parts=parts)


def warn_of_order(found: Examination) -> None:
    """Speak only where the order may have changed the answer."""
    refitted = found.fitted_to == "innovations"
    if refitted or (found.dependence == "order" and found.verdict != "found"):
        use = "was fitted" if refitted else "counts as evidence"
        warn(
            f"The rows seem to be in order of time, so only what is new in each {use}. "
            "If they were merely sorted, shuffle them.",
            TableNotice,
            code="order",
            refitted=refitted,
        )


def warn_of_rows(dominant: pd.DataFrame, copies: pd.Index) -> None:
    if len(copies):
        warn(
            f"{len(copies):,} row(s) copy earlier ones exactly, and count once: "
            f"{listing(copies)}.",
            TableNotice,
            code="copies",
            rows=list(copies),
        )
    for row, share, set_aside in dominant.itertuples():
        action = "was fitted without it" if set_aside else "still includes it"
        warn(
            f"Row {shown(row)} held {share:.0%} of a score's sum of squares. The table "
            f"{action}.",
            TableNotice,
            code="dominant_row",
            row=row,
            share=share,
            set_aside=set_aside,
        )


def warn_of_skew(skewed: pd.DataFrame) -> None:
    if len(skewed):
        remedy = skewed.remedy.iloc[0]
        warn(
            f"{len(skewed):,} column(s) are strongly skewed, so their largest values "
            f"steer the fit: {listing(skewed.index)}. Try transform={remedy!r}.",
            TableNotice,
            code="skewed",
            columns=list(skewed.index),
            remedy=remedy,
        )
