"""The part that each column and row plays, with a reason for whatever is left out."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd

from sparsepc.core.messages import listing
from sparsepc.evidence.preparation import FEWEST_ROWS
from sparsepc.sample.tables import check_spelling

from ..options import MOST_CLASSES, MOST_TASKS, Options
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
    """Rows are indexed by line. `labels` has all of them, and `X` those in use.

    `place` is "line", or "column" if the table was turned. `classes` holds, for all
    rows, the column of --label, or else each text column that could stand for it.
    `taken` says in plain sentences how the file was read. `cautions` are for the first
    page: what was changed or may be amiss, and what to pass if so.
    """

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
    classes: pd.DataFrame
    taken: list[str]
    place: str


@dataclass(frozen=True)
class Named:
    """The columns that each option names. The first four name one at most."""

    id: list[str]
    task: list[str]
    label: list[str]
    group: list[str]
    drop: list[str]
    keep: list[str]


def _named_columns(options: Options, columns: pd.Index) -> Named:
    return Named(
        id=_find("id", [options.id], columns),
        task=_find("task", [options.task], columns),
        label=_find("label", [options.label], columns),
        group=_find("group", [options.group], columns),
        drop=_find("drop", options.drop, columns),
        keep=_find("keep", options.keep, columns),
    )


def _find(option: str, given: Sequence[str | None], columns: pd.Index) -> list[str]:
    """Return the columns meant by names, or by lists of them with commas."""
    spellings = {name.casefold(): name for name in columns}
    spellings |= {name: name for name in columns}  # an exact match comes first
    takes_lists = option in ("drop", "keep")
    names = []
    for entry in given:
        if entry is None:
            continue
        whole = tidy(str(entry))
        if takes_lists and whole.casefold() not in spellings:
            names += [tidy(part) for part in whole.split(",")]
        else:
            names.append(whole)

    found = []
    for name in names:
        match = spellings.get(name) or spellings.get(name.casefold())
        if not match:
            hint = _hint(name, columns)
            raise ValueError(f"--{option}: no column is called {name!r}. {hint}")
        found.append(match)
    return found


def _hint(name: str, columns: pd.Index) -> str:
    if near := get_close_matches(name, columns.tolist()):
        return f"Try {listing(near)}."
    return f"They are {listing(columns)}."


def _check_names(numbers: pd.DataFrame, top: int, options: Options) -> None:
    names = numbers.columns
    style = Style(options.decimal, options.thousands)
    # A repeated name has been given a number in brackets.
    numeric = [name for name in names if style.fits(name.split(" (")[0])]
    if options.header is None and 2 * len(numeric) > len(names):
        raise ValueError(
            f"The first line holds numbers, such as {numeric[0]!r}. Pass --header 0 if "
            f"the columns have no names, or --header {top} if those are their names."
        )


def _task_labels(column: pd.Series) -> pd.Series:
    labels = column.map(lambda cell: tidy(unicodedata.normalize("NFKC", cell)))
    blank = (labels == "").sum()
    if 2 * blank > len(labels):
        raise ValueError(
            f"--task {column.name!r} is blank in {blank:,} of {len(labels):,} rows. If "
            "its cells are merged, split them and fill in every row."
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


def read_table(options: Options) -> Table:
    lines, sheet = read_cells(options)
    try:
        return _read_lines(lines, sheet, options)
    except ValueError as error:
        if not sheet or options.sheet:
            raise
        advice = f"This is the first sheet, {sheet!r}; --sheet picks another."
        raise ValueError(f"{error} {advice}") from None


def _left_out_by_options(named: Named) -> dict[str, str]:
    reasons = dict.fromkeys(named.drop, "named by --drop")
    reasons |= dict.fromkeys(named.label, "labels the scores")
    reasons |= dict.fromkeys(named.id, "names the rows")
    reasons |= dict.fromkeys(named.task, "names the tasks")
    reasons |= dict.fromkeys(named.group, GROUPS)
    return reasons


def _check_numbers(
    X: pd.DataFrame, text: pd.Index, keep: list[str], lines: Lines, options: Options
) -> None:
    """Refuse numbers that are not the named columns of a table of observations."""
    top = min(lines.keys() - options.skip)
    _check_names(X, top, options)
    kept_text = text.intersection(keep)
    if len(kept_text):
        raise ValueError(f"--keep names text, and not numbers: {listing(kept_text)}.")
    empty = X.columns[X.isna().all()]
    refuse_other_tables(X.drop(columns=empty))


def _nameless_first(
    raw: pd.DataFrame, renamed: dict[str, str], options: Options
) -> str | None:
    """Return the first column if its heading is blank, as a saved index's is."""
    first = raw.columns[0]
    if options.header != 0 and renamed.get(first) == "":
        return first
    return None


def _row_numbers(X: pd.DataFrame, keep: list[str], nameless: str | None) -> list[str]:
    names = X.columns.difference(keep, sort=False)
    return [name for name in names if looks_like_row_numbers(X[name], name == nameless)]


def _group_column(
    cells: pd.DataFrame, named: Named, text: pd.Index, tasks: pd.Series | None
) -> list[str]:
    """Return the column of --group, or else an identifier that repeats, or none."""
    if named.group:
        return named.group
    candidates = cells.drop(
        columns=[*named.drop, *named.keep, *named.task, *named.label]
    )
    name = repeating_identifier(candidates, text, named.id, tasks)
    return [name] if name else []


def _usable_part(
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


def _first_unique(raw: pd.DataFrame, names: list[str]) -> list[str]:
    """Return the first of these columns with another label in every row, or none."""
    for name in names:
        if raw[name].is_unique and all(raw[name]):
            return [name]
    return []


def _read_lines(lines: Lines, sheet: str, options: Options) -> Table:
    # 1. Tell numbers from text, among the columns that no option sets aside.
    raw, renamed = lay_out(lines, options)
    named = _named_columns(options, raw.columns)
    out = _left_out_by_options(named)
    cells = blank_gaps(raw, options, as_typed=set(named.task) & set(named.keep))
    X = read_numbers(cells.drop(columns=list(out)), options)
    text = raw.columns.difference([*X, *out], sort=False)
    _check_numbers(X, text, named.keep, lines, options)
    out |= dict.fromkeys(text, "text or dates")

    # 2. Set aside the columns that label rows, tasks or groups.
    nameless = _nameless_first(raw, renamed, options)
    out |= dict.fromkeys(_row_numbers(X, named.keep, nameless), ROW_NUMBERS)
    tasks = _task_labels(cells[named.task[0]]) if named.task else None
    group = _group_column(cells, named, text, tasks)
    out |= dict.fromkeys(group, GROUPS)

    # 3. Keep what can be analysed.
    X, tasks, columns_out, rows_out = _usable_part(X, tasks, raw, out)
    _check_enough(X, columns_out, rows_out)

    # 4. Find what to call the rows.
    unique = _first_unique(raw, [*text, *columns_out.get(ROW_NUMBERS, [])])
    ids = named.id or unique
    label_columns = list(dict.fromkeys(ids + group + named.task))
    notes = list(cautions(X, raw.loc[X.index, text.union(ids)]))
    groups = group_codes(cells.loc[X.index, group[0]]) if group else None
    return Table(
        X=X,
        tasks=tasks,
        groups=groups,
        labels=raw[label_columns],
        row_names=_row_names(raw, named.id, text, unique + group),
        sheet=sheet,
        n_columns=raw.shape[1],
        columns_out=columns_out,
        rows_out=rows_out,
        renamed=renamed,
        cautions=notes,
        classes=cells[named.label or _with_few_values(cells[text], group)],
        taken=[],
        place="line",
    )


def _with_few_values(text: pd.DataFrame, group: list[str]) -> list[str]:
    counts = text.drop(columns=group, errors="ignore").replace("", None).nunique()
    few = counts.between(2, MOST_CLASSES) & (3 * counts <= len(text))
    return counts.index[few].tolist()


def _row_names(
    raw: pd.DataFrame, given: list[str], text: pd.Index, found: list[str]
) -> pd.Series | None:
    """Prefer --id, then words that mostly differ, since those tell a reader most."""
    counts = raw[text].nunique().sort_values(ascending=False, kind="stable")
    mostly_different = counts.index[2 * counts > len(raw)]
    names = [*given, *mostly_different, *found]
    return raw[names[0]] if names else None


def _check_enough(X: pd.DataFrame, columns_out: dict, rows_out: dict) -> None:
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
