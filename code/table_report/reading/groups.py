"""The column that names the person or plot which several rows share."""

import re

import pandas as pd

from .identifiers import is_named_as_identifier

MANY = 8  # fewer labels are more often classes than people
MEASURED_AGAIN = re.compile(
    r"(?i)(subject|subj|participant|patient|respondent|person|individual|animal|mouse"
    r"|plot)[\W_]?(id|no|nr|number|code|name)?\W?"
)
WHOLE_NUMBER = r"\d+(\.0*)?"
WORD_AND_NUMBER = r"[^\W\d]+[\W_]?\d+"  # as in P12

# The signs that a column names groups, from the surest down.
GIVEN_AS_ID, NAMED_SO, IN_RUNS, NUMBERED = range(4)


def repeating_identifier(
    cells: pd.DataFrame, text: pd.Index, ids: list[str], tasks: pd.Series | None
) -> str | None:
    """Return the column that is most plainly one, if any is."""
    signs = {}
    for name, column in cells.items():
        possible = name in ids or name in text or _is_named_so(name)
        if not possible or not _repeats(column) or is_constant_within(column, tasks):
            continue
        if name in ids:
            sign: int | None = GIVEN_AS_ID
        elif name in text:
            sign = _sign_in_text(name, column)
        else:
            sign = _sign_in_numbers(name, column)
        if sign is not None:
            signs[name] = sign
    return min(signs, key=lambda name: signs[name], default=None)


def _sign_in_text(name: str, column: pd.Series) -> int | None:
    if _is_named_so(name):
        return NAMED_SO
    if not _has_many_groups(column):
        return None
    if _comes_in_runs(column):
        return IN_RUNS
    if _labels(column).str.fullmatch(WORD_AND_NUMBER).all():
        return NUMBERED
    return None


def _sign_in_numbers(name: str, column: pd.Series) -> int | None:
    """A column called "patient" could also hold answers on a short scale."""
    if not _labels(column).str.fullmatch(WHOLE_NUMBER).all():
        return None
    if (
        is_named_as_identifier(name)
        or _comes_in_runs(column)
        or _has_many_groups(column)
    ):
        return NAMED_SO
    return None


def _is_named_so(name: str) -> bool:
    return bool(is_named_as_identifier(name) or MEASURED_AGAIN.fullmatch(name))


def _labels(column: pd.Series) -> pd.Series:
    return column[column != ""]


def _repeats(column: pd.Series) -> bool:
    labels = _labels(column)
    return 1 < labels.nunique() < len(labels)


def _comes_in_runs(column: pd.Series) -> bool:
    """Say whether the rows of each label lie together."""
    labels = _labels(column)
    n_runs = (labels != labels.shift()).sum()
    return n_runs == labels.nunique()


def _has_many_groups(column: pd.Series) -> bool:
    """Say whether there are many labels, and most rows share theirs."""
    labels = _labels(column)
    n_sharing = labels.duplicated(keep=False).sum()
    return labels.nunique() >= MANY and 2 * n_sharing > len(column)


def is_constant_within(column: pd.Series, sets: pd.Series | None) -> bool:
    """Say whether all the rows of each task, or of each group, share one label."""
    return sets is not None and column.groupby(sets).nunique().max() == 1


def group_codes(column: pd.Series) -> pd.Series:
    """Number the groups, whatever their case. A row with no label stands alone."""
    labels = column.str.strip().str.casefold()
    alone = pd.Series(range(len(labels)), labels.index)
    filled = labels.astype(object).mask(labels == "", alone)
    codes, _ = pd.factorize(filled)
    if not codes.any():
        raise ValueError(f"--group {column.name!r} has only one label.")
    return pd.Series(codes, column.index, name=column.name)
