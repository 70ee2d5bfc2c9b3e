"""The part that each column and row plays, with a reason for whatever is left out."""

from dataclasses import dataclass, replace

import pandas as pd

from ..options import LIMITS, MOST_BYTES, Options
from .cells import Cells
from .codes import blank_codes
from .delimited import read_delimited
from .doubts import Ambiguous, Doubt, settled
from .gaps import blank_gaps
from .groups import group_codes
from .identifiers import ROW_NUMBERS, codes_of_text, not_measurements, warn_of_labels
from .items import score_items
from .labels import (
    classes,
    first_unique,
    group_column,
    nameless_first,
    rounded_identifiers,
    row_names,
)
from .layout import lay_out
from .names import Named, named_columns, with_distinct_names
from .numbers import read_columns, read_numbers, rough_numbers
from .record import Record, quoted
from .sideways import check_side, turned
from .summaries import refuse_correlations, summary_rows, warn_of_subtotals
from .usable import check_enough, task_labels, usable_part
from .workbook import is_workbook, read_workbook

GROUPS = "names the groups of rows"
TEXT = "text or dates"


@dataclass(frozen=True)
class Table:
    """Rows are indexed by line. `labels` has all of them, and `X` those in use.

    `place` is "line", or "column" if the table was turned. `classes` holds, for all
    rows, the column of --label, or else each text column that could stand for it.
    `taken` says in plain sentences how the file was read. `cautions` are for the first
    page: what was changed or may be amiss, and what to pass if so. `doubts` are what
    the file leaves open; the table is their likeliest reading.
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
    doubts: list[Doubt]


def read_table(options: Options) -> Table:
    """Settle each doubt in turn, just as the command that `refusal` gives would."""
    file = _read_file(options)
    doubts: list[Doubt] = []
    while True:
        record = Record(taken=list(file.taken), cautions=list(file.cautions))
        try:
            return _with_doubts(_read_cells(file, options, record), doubts)
        except Ambiguous as ambiguous:
            for doubt in ambiguous.doubts:
                if doubt in doubts:  # its options did not settle it
                    raise ValueError(" ".join(map(str, doubts))) from None
                doubts.append(doubt)
                options = settled(options, doubt)
        except ValueError as error:
            # How the file was read may well be the cause.
            context = [*map(str, doubts), *record.cautions, *record.taken]
            raise ValueError(" ".join([str(error), *context])) from None


def _with_doubts(table: Table, doubts: list[Doubt]) -> Table:
    slight = [str(doubt) for doubt in doubts if doubt.is_slight]
    real = [doubt for doubt in doubts if not doubt.is_slight]
    return replace(table, taken=[*table.taken, *slight], doubts=real)


def _read_file(options: Options) -> Cells:
    if not options.file.is_file():
        raise ValueError(f"There is no file at {options.file}.")
    size = options.file.stat().st_size
    if size > MOST_BYTES:
        raise ValueError(f"The file has {size / 1e6:,.1f} MB. The limits are {LIMITS}.")
    return read_workbook(options) if is_workbook(options) else read_delimited(options)


def _left_out_by_options(named: Named) -> dict[str, str]:
    reasons = dict.fromkeys(named.drop, "named by --drop")
    reasons |= dict.fromkeys(named.label, "labels the scores")
    reasons |= dict.fromkeys(named.id, "names the rows")
    reasons |= dict.fromkeys(named.task, "names the tasks")
    reasons |= dict.fromkeys(named.group, GROUPS)
    return reasons


def _measurements(
    cells: pd.DataFrame, named: Named, file: Cells, options: Options, record: Record
) -> pd.DataFrame:
    """Return the columns of numbers and of scored words, without rows of totals."""
    free = cells.drop(columns=list(_left_out_by_options(named)))
    columns = read_columns(free, options, named.whole)
    rough = rough_numbers(columns, cells.index)
    check_side(cells, rough, options, record)
    if summaries := summary_rows(cells, rough, record):
        record.leave_out(summaries, "totals or other summaries of the rows")
        free = free.drop(index=summaries)
        columns = read_columns(free, options, named.whole)
    X = read_numbers(free, columns, named.whole, file.separator, record)
    refuse_correlations(X)
    text = free.columns.difference(X.columns, sort=False)
    items = score_items(free, text, options.levels, named.keep, record)
    if kept := text.difference(items.columns).intersection(named.keep).tolist():
        raise ValueError(f"--keep names text, and not numbers: {quoted(kept)}.")
    X = pd.concat([X, items], axis=1)
    return X[free.columns.intersection(X.columns)]


def _read_cells(file: Cells, options: Options, record: Record) -> Table:
    # 1. Find the table, and tell its numbers from its text.
    raw = lay_out(file, options, record)
    if options.transpose:
        raw = turned(raw, file.first_column, record)
    raw, renamed = with_distinct_names(raw)
    named = named_columns(options, raw.columns)
    cells = blank_gaps(raw, options, as_typed=set(named.task) & set(named.keep))
    X = _measurements(cells, named, file, options, record)
    raw = raw.loc[X.index]
    cells = cells.loc[X.index]
    out = _left_out_by_options(named)
    text = raw.columns.difference([*X, *out], sort=False)
    out |= dict.fromkeys(text, TEXT)

    # 2. Set aside the columns that label rows, tasks or groups.
    unkept = X.drop(columns=named.keep, errors="ignore")
    out |= not_measurements(unkept, cells, nameless_first(raw, renamed, options))
    out |= codes_of_text(unkept, cells[[*text, *named.label, *named.task]])
    tasks = task_labels(cells[named.task[0]]) if named.task else None
    rounded = [] if file.separator else rounded_identifiers(cells, record)
    group = group_column(cells.drop(columns=rounded), named, text, tasks)
    out |= dict.fromkeys(group, GROUPS)

    # 3. Keep what can be analysed.
    X = blank_codes(X.drop(columns=list(out), errors="ignore"), named.keep, record)
    X, tasks, columns_out, rows_out = usable_part(X, tasks, raw, out)
    check_enough(X, columns_out, record.rows_out | rows_out)
    warn_of_labels(X, named.keep, record)
    warn_of_subtotals(raw.loc[X.index, text.union(named.id)], record)

    # 4. Find what to call the rows.
    unique = first_unique(raw, [*text, *columns_out.get(ROW_NUMBERS, [])])
    label_columns = list(dict.fromkeys((named.id or unique) + group + named.task))
    by_class = classes(cells, named.label, text.difference(group, sort=False), record)
    return Table(
        X=X,
        tasks=tasks,
        groups=group_codes(cells.loc[X.index, group[0]]) if group else None,
        labels=raw[label_columns],
        row_names=row_names(raw, named.id, text, unique + group),
        sheet=file.sheet,
        n_columns=raw.shape[1],
        columns_out=columns_out,
        rows_out=record.rows_out | rows_out,
        renamed=renamed,
        cautions=record.cautions,
        classes=by_class,
        taken=record.taken,
        place=record.place,
        doubts=[],
    )
