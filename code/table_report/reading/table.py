"""The part that each column and row plays, with a reason for whatever is left out."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd

from sparsepc.core.messages import listing
from sparsepc.evidence.preparation import FEWEST_ROWS
from sparsepc.sample.tables import check_spelling

from ..options import MOST_TASKS, Options
from ..text import counted, tidy
from .cells import Lines, read_cells
from .checks import cautions, looks_like_row_numbers, refuse_other_tables
from .groups import group_codes, repeating_identifier
from .layout import lay_out
from .numbers import Style, blank_gaps, read_numbers

ROW_NUMBERS = "looks like row numbers or identifiers; --keep uses it"
GROUPS = "names the groups of rows"


@dataclass(frozen=True)
class Table:
    """Rows are indexed by line. `labels` has all of them, and `X` those in use."""

    X: pd.DataFrame
    tasks: pd.Series | None
    groups: pd.Series | None
    labels: pd.DataFrame
    row_names: pd.Series | None
    sheet: str
    n_columns: int
    columns_out: dict[str, list[str]]
    rows_out: dict[str, list[int]]
    renamed: dict[str, str]
    cautions: list[str]


def _find(option: str, given: Sequence[str | None], columns: pd.Index) -> list[str]:
    """Return the columns meant by names, or by lists of them with commas."""
    spellings = {name.casefold(): name for name in columns} | {n: n for n in columns}
    found = []
    for whole in (tidy(str(name)) for name in given if name is not None):
        listed = option in ("drop", "keep") and whole.casefold() not in spellings
        for name in map(tidy, whole.split(",") if listed else [whole]):
            if not (match := spellings.get(name) or spellings.get(name.casefold())):
                near = get_close_matches(name, columns.tolist())
                hint = (
                    f"Try {listing(near)}" if near else f"They are {listing(columns)}"
                )
                raise ValueError(f"--{option}: no column is called {name!r}. {hint}.")
            found.append(match)
    return found


def _check_names(numbers: pd.DataFrame, top: int, options: Options) -> None:
    names, style = numbers.columns, Style(options.decimal, options.thousands)
    numeric = [name for name in names if style.fits(name.split(" (")[0])]
    if options.header is None and 2 * len(numeric) > len(names):
        raise ValueError(
            f"The first line holds numbers, such as {numeric[0]!r}. Pass --header 0 if "
            f"the columns have no names, or --header {top} if those are their names."
        )


def _task_labels(column: pd.Series) -> pd.Series:
    labels = column.map(lambda cell: tidy(unicodedata.normalize("NFKC", cell)))
    if 2 * (blank := (labels == "").sum()) > len(labels):
        raise ValueError(
            f"--task {column.name!r} is blank in {blank:,} of {len(labels):,} rows. If "
            "its cells are merged, split them and fill in every row."
        )
    if (count := labels.nunique()) > MOST_TASKS or 2 * count > len(labels):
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
    why = pd.Series("", X.index).mask(X.isna().all(axis=1), "no number to analyse")
    if tasks is not None:
        why[(why == "") & (tasks == "")] = "no task"
        why[(why == "no task") & (raw[tasks.name] == "NA")] += (
            " (if NA is a label, name its column in --keep)"
        )
        lone = ~tasks[why == ""].duplicated(keep=False)
        labels = listing(tasks[lone.index[lone]].tolist())
        why[lone.index[lone]] = f"no other row has the same task ({labels})"
    return why


def _idle_columns(X: pd.DataFrame, tasks: pd.Series | None) -> dict[str, pd.Series]:
    idle = {"empty": X.count() == 0, "fewer than three values": X.count() < 3}
    idle["constant"] = X.max() == X.min()
    if tasks is not None:
        within = X.groupby(tasks)
        idle["constant within each task"] = ~(within.max() > within.min()).any()
    return idle


def _grouped(reasons: dict) -> dict:
    groups: dict = {}
    for key, why in reasons.items():
        groups.setdefault(why, []).append(key)
    return groups


def read_table(options: Options) -> Table:
    lines, sheet = read_cells(options)
    try:
        return _read_lines(lines, sheet, options)
    except ValueError as error:
        if not sheet or options.sheet:
            raise
        advice = f"This is the first sheet, {sheet!r}; --sheet picks another."
        raise ValueError(f"{error} {advice}") from None


def _read_lines(lines: Lines, sheet: str, options: Options) -> Table:
    raw, renamed = lay_out(lines, options)
    ids, task, group, drop, keep = (
        _find(option, given, raw.columns)
        for option, given in (
            ("id", [options.id]),
            ("task", [options.task]),
            ("group", [options.group]),
            ("drop", options.drop),
            ("keep", options.keep),
        )
    )
    out = dict.fromkeys(drop, "named by --drop")
    out |= dict.fromkeys(ids, "names the rows") | dict.fromkeys(task, "names the tasks")
    out |= dict.fromkeys(group, GROUPS)
    cells = blank_gaps(raw, options, as_typed=set(task) & set(keep))
    X = read_numbers(cells.drop(columns=list(out)), options)
    _check_names(X, min(lines.keys() - options.skip), options)
    text = raw.columns.difference([*X, *out], sort=False)
    if len(words := text.intersection(keep)):
        raise ValueError(f"--keep names text, and not numbers: {listing(words)}.")
    out |= dict.fromkeys(text, "text or dates")
    refuse_other_tables(X.drop(columns=X.columns[X.isna().all()]))
    for name in X.columns.difference(keep, sort=False):
        nameless = options.header != 0 and renamed.get(name) == ""
        if looks_like_row_numbers(X[name], nameless and name == raw.columns[0]):
            out[name] = ROW_NUMBERS

    tasks = _task_labels(cells[task[0]]) if task else None
    if not group:
        candidates = cells.drop(columns=[*drop, *keep, *task])
        if name := repeating_identifier(candidates, text, ids, tasks):
            group = [name]
            out[name] = GROUPS
    X = X.drop(columns=list(out), errors="ignore")
    rows_out = _idle_rows(X, tasks, raw)
    X, tasks = X[rows_out == ""], None if tasks is None else tasks[rows_out == ""]
    for why, idle in _idle_columns(X, tasks).items():
        out = dict.fromkeys(X.columns[idle], why) | out
    X = X.drop(columns=list(out), errors="ignore")

    columns_out = _grouped({name: out[name] for name in raw if name in out})
    rows_lost = _grouped(rows_out[rows_out != ""].to_dict())

    names = [*text, *columns_out.get(ROW_NUMBERS, [])]
    unique = [n for n in names if raw[n].is_unique and all(raw[n])][:1]
    row_names = _row_names(raw, ids, text, unique + group)
    ids = ids or unique
    _check_enough(X, columns_out, rows_lost)
    notes = list(cautions(X, raw.loc[X.index, text.union(ids)]))
    return Table(
        X=X,
        tasks=tasks,
        groups=group_codes(cells.loc[X.index, group[0]]) if group else None,
        labels=raw[list(dict.fromkeys(ids + group + task))],
        row_names=row_names,
        sheet=sheet,
        n_columns=raw.shape[1],
        columns_out=columns_out,
        rows_out=rows_lost,
        renamed=renamed,
        cautions=notes,
    )


def _row_names(
    raw: pd.DataFrame, given: list[str], text: pd.Index, found: list[str]
) -> pd.Series | None:
    """Prefer --id, then words that mostly differ, since those tell a reader most."""
    counts = raw[text].nunique().sort_values(ascending=False, kind="stable")
    names = [*given, *counts.index[2 * counts > len(raw)], *found]
    return raw[names[0]] if names else None


def _check_enough(X: pd.DataFrame, columns_out: dict, rows_out: dict) -> None:
    n, p = X.shape
    if n < FEWEST_ROWS or p < 2:
        reasons = [f"{listing(v)} ({why})" for why, v in columns_out.items()]
        if n < FEWEST_ROWS:
            reasons = [
                f"{counted(len(v), 'row')} ({why})" for why, v in rows_out.items()
            ]
        left = f" Left out: {'; '.join(reasons)}." if reasons else ""
        raise ValueError(
            f"A report needs {FEWEST_ROWS} rows and 2 numeric columns that vary, but "
            f"there are {n} and {p}.{left}"
        )
