"""The column that names the person or plot which several rows share."""

import re

import pandas as pd

from .checks import IDENTIFIER

MANY = 8  # fewer labels are more often classes than people
MEASURED_AGAIN = re.compile(
    r"(?i)(subject|subj|participant|patient|respondent|person|individual|animal|mouse"
    r"|plot)[\W_]?(id|no|nr|number|code|name)?\W?"
)


def repeating_identifier(
    cells: pd.DataFrame, text: pd.Index, ids: list[str], tasks: pd.Series | None
) -> str | None:
    """Return the column that is most plainly one, if any is."""
    ranks = {}
    for name, column in cells.items():
        named = IDENTIFIER.search(name) or MEASURED_AGAIN.fullmatch(name)
        if not (named or name in ids or name in text):
            continue
        labels = column[column != ""]
        count = labels.nunique()
        if not 1 < count < len(labels) or _names_the_tasks(column, tasks):
            continue
        in_runs = (labels != labels.shift()).sum() == count
        many = count >= MANY and 2 * labels.duplicated(keep=False).sum() > len(column)
        if name in ids:
            ranks[name] = 0
        elif name in text and named:
            ranks[name] = 1
        elif named and labels.str.fullmatch(r"\d+(\.0*)?").all():
            # A column called "patient" could also hold answers on a short scale.
            if IDENTIFIER.search(name) or in_runs or many:
                ranks[name] = 1
        elif name in text and many and in_runs:
            ranks[name] = 2
        elif name in text and many and labels.str.fullmatch(r"[^\W\d]+[\W_]?\d+").all():
            ranks[name] = 3
    return min(ranks, key=ranks.__getitem__, default=None)


def _names_the_tasks(column: pd.Series, tasks: pd.Series | None) -> bool:
    return tasks is not None and column.groupby(tasks).nunique().max() == 1


def group_codes(column: pd.Series) -> pd.Series:
    """Number the groups, whatever their case. A row with no label stands alone."""
    labels = column.str.strip().str.casefold()
    alone = pd.Series(range(len(labels)), labels.index)
    codes = pd.factorize(labels.astype(object).mask(labels == "", alone))[0]
    if not codes.any():
        raise ValueError(f"--group {column.name!r} has only one label.")
    return pd.Series(codes, column.index, name=column.name)
