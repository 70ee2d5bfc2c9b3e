"""The rows and columns that can be analysed, with a reason for each of the rest."""

import unicodedata

import pandas as pd

from sparsepc.core.messages import listing
from sparsepc.evidence.preparation import FEWEST_ROWS
from sparsepc.sample.tables import check_spelling

from ..options import MOST_TASKS
from ..text import counted, tidy


def task_labels(column: pd.Series) -> pd.Series:
    labels = column.map(lambda cell: tidy(unicodedata.normalize("NFKC", cell)))
    blank = (labels == "").sum()
    if 2 * blank > len(labels):
        raise ValueError(
            f"--task {column.name!r} is blank in {blank:,} of {len(labels):,} rows. If "
            "a label stands for the rows below it, fill in every row."
        )
    count = labels.nunique()
    if count > MOST_TASKS or 2 * count > len(labels):
        raise ValueError(
            f"--task {column.name!r} has {count:,} labels in {len(labels):,} rows. A "
            f"task needs two rows or more, and the limit is {MOST_TASKS} tasks."
        )
    check_spelling(pd.Index(labels.unique()), "The --task column")
    return labels


def _idle_rows(
    X: pd.DataFrame, tasks: pd.Series | None, raw: pd.DataFrame
) -> pd.Series:
    """Return why each row cannot be used, or a blank."""
    why = pd.Series("", X.index)
    why[X.isna().all(axis=1)] = "no number to analyse"
    if tasks is None:
        return why
    no_task = (why == "") & (tasks == "")
    typed_na = raw[tasks.name] == "NA"
    why[no_task] = "no task"
    why[no_task & typed_na] = "no task (if NA is a label, name its column in --keep)"

    remaining = tasks[why == ""]
    lone = remaining[~remaining.duplicated(keep=False)]
    why[lone.index] = f"no other row has the same task ({listing(lone.tolist())})"
    return why


def _idle_columns(X: pd.DataFrame, tasks: pd.Series | None) -> dict[str, str]:
    """Return the columns that cannot be used, each with its first reason."""
    tests = {
        "empty": X.count() == 0,
        "fewer than three values": X.count() < 3,
        "constant": X.max() == X.min(),
    }
    if tasks is not None:
        within = X.groupby(tasks)
        varies = (within.max() > within.min()).any()
        tests["constant within each task"] = ~varies
    reasons: dict[str, str] = {}
    for why, idle in tests.items():
        for name in X.columns[idle]:
            reasons.setdefault(name, why)
    return reasons


def _by_reason(reasons: dict) -> dict:
    """Turn a reason for each row or column into a list of them for each reason."""
    groups: dict = {}
    for key, why in reasons.items():
        groups.setdefault(why, []).append(key)
    return groups


def usable_part(
    X: pd.DataFrame, tasks: pd.Series | None, raw: pd.DataFrame, out: dict[str, str]
) -> tuple[pd.DataFrame, pd.Series | None, dict, dict]:
    """Drop the columns in `out`, then idle rows, then the columns that are left idle.

    Return the numbers, their tasks, and the columns and rows left out, by reason.
    """
    X = X.drop(columns=list(out), errors="ignore")
    why = _idle_rows(X, tasks, raw)
    usable = why == ""
    rows_out = _by_reason(why[~usable].to_dict())
    X = X[usable]
    if tasks is not None:
        tasks = tasks[usable]

    idle = _idle_columns(X, tasks)
    X = X.drop(columns=list(idle))
    reasons = out | idle
    in_file_order = {name: reasons[name] for name in raw if name in reasons}
    return X, tasks, _by_reason(in_file_order), rows_out


def check_enough(X: pd.DataFrame, columns_out: dict, rows_out: dict) -> None:
    n, p = X.shape
    if n >= FEWEST_ROWS and p >= 2:
        return
    reasons = []
    if n < FEWEST_ROWS:
        for why, lines in rows_out.items():
            reasons.append(f"{counted(len(lines), 'row')} ({why})")
    else:
        for why, names in columns_out.items():
            reasons.append(f"{listing(names)} ({why})")
    message = (
        f"A report needs {FEWEST_ROWS} rows and 2 numeric columns that vary, but "
        f"there are {n} and {p}."
    )
    if reasons:
        message += f" Left out: {'; '.join(reasons)}."
    raise ValueError(message)
