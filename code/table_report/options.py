"""The command's options, which a saved report repeats as keyword arguments."""

import argparse
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MOST_BYTES = 100_000_000
MOST_CELLS = 5_000_000
MOST_COLUMNS = 10_000
MOST_TASKS = 500
MOST_CLASSES = 8  # of a label; more could not be told apart by colour
OWN_SCALE_ROWS = 10  # a task needs about this many to have a scale of its own
LIMITS = f"{MOST_BYTES // 10**6} MB, {MOST_CELLS:,} cells and {MOST_COLUMNS:,} columns"
SCALES: dict[str, bool | str] = {"yes": True, "no": False, "task": "task"}
TRANSFORMS = ["log", "rank"]
SPELT_MARKS = {"tab": "\t", r"\t": "\t", "space": " "}


def command_name() -> str:
    """Return what the reader types to run the command."""
    return os.environ.get("TABLE_REPORT_COMMAND", "python -m table_report")


@dataclass(frozen=True)
class Options:
    """What `parser` describes. None leaves the choice to the report."""

    file: Path
    id: str | None = None
    task: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    components: int | None = None
    variables: int | Sequence[int] | None = None
    scale: str | None = None
    max_work: float | None = None
    seed: int = 0
    sheet: str | None = None
    sep: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    encoding: str | None = None
    header: int | None = None
    skip: Sequence[int] = ()
    na: Sequence[str] = ()
    group: str | None = None
    transform: str | None = None
    label: str | None = None
    shuffle: bool = False
    transpose: bool = False
    whole: Sequence[str] = ()
    levels: Sequence[str] = ()

    def __post_init__(self) -> None:
        """Check here, since an edited report does not pass through the parser."""
        for name in ("drop", "keep", "skip", "na", "whole", "levels"):
            value = getattr(self, name)
            if isinstance(value, str | int):  # one item stands for a list of one
                object.__setattr__(self, name, [value])
        choices = {"scale": [*SCALES], "decimal": [".", ","], "transform": TRANSFORMS}
        for name, allowed in choices.items():
            value = getattr(self, name)
            if value not in (None, *allowed):
                raise ValueError(f"--{name} must be one of {allowed}, not {value!r}.")
        if self.scale == "task" and self.task is None:
            raise ValueError("--scale task needs --task to name the column of tasks.")
        if self.thousands == (self.decimal or "."):
            raise ValueError("--thousands and --decimal must be different marks.")


def _whole(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number of at least {least}"
            )
        return int(text)

    return convert


def _counts(text: str) -> int | list[int]:
    positive = _whole(1)
    counts = [positive(part) for part in text.split(",")]
    return counts if len(counts) > 1 else counts[0]


def _mark(text: str) -> str:
    mark = SPELT_MARKS.get(text, text)
    if len(mark) != 1 or mark.isalnum() or mark in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not one mark, tab or space")
    return mark


def parser() -> argparse.ArgumentParser:
    """Return a parser that records only what was typed."""
    command = argparse.ArgumentParser(
        prog=command_name(),
        usage="%(prog)s FILE [OPTIONS]",
        description="Render a report on the sparse principal components of a table "
        "with a row for each observation.",
        epilog=f"A file may have up to {LIMITS}.",
        argument_default=argparse.SUPPRESS,
    )
    _add_paths(command)
    _add_column_options(command)
    _add_fit_options(command)
    _add_file_options(command)
    return command


def _add_paths(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="a CSV, TSV or Excel file; or a report.qmd to render again",
    )
    add("--out", type=Path, metavar="DIR", help="where to write (default: results)")
    add(
        "--overwrite",
        action="store_true",
        help="replace a report on another table, or files that you have edited or made",
    )


def _add_column_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("columns").add_argument
    add("--id", metavar="NAME", help="the column that names each row")
    add(
        "--label",
        metavar="NAME",
        help="a column that is not analysed, by which to colour and summarise the "
        "scores (default: a text column with a few values)",
    )
    add(
        "--task",
        metavar="NAME",
        help="the column of sites or cohorts, to pool and compare",
    )
    add(
        "--group",
        metavar="NAME",
        help="the column of people or plots that have several rows (default: an "
        "identifier that repeats)",
    )
    add(
        "--drop",
        action="extend",
        nargs="+",
        metavar="NAME",
        help="columns to leave out",
    )
    add(
        "--keep",
        action="extend",
        nargs="+",
        metavar="NAME",
        help="columns to use as they are, though they look like identifiers or dates "
        "or seem to hold codes for gaps; or the task column, if NA is one of its "
        "labels",
    )
    add(
        "--levels",
        action="extend",
        nargs="+",
        metavar="WORD",
        help="the answers of items written as words, from lowest to highest",
    )


def _add_fit_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("the fit").add_argument
    add(
        "--components",
        type=_whole(1),
        metavar="K",
        help="how many (default: those above chance, up to 8)",
    )
    add(
        "--variables",
        type=_counts,
        metavar="S",
        help="how many in each, as 5 or 5,3,3 (default: those that go with its score)",
    )
    add(
        "--transform",
        choices=TRANSFORMS,
        help="analyse the columns' logarithms or ranks, as suits skewed amounts",
    )
    add(
        "--scale",
        choices=SCALES,
        help="standardise the columns (default: yes, or task if every task has ten "
        "rows)",
    )
    add(
        "--shuffle",
        action="store_true",
        help="ignore the rows' order, if they were merely sorted",
    )
    add(
        "--max-work",
        type=float,
        metavar="W",
        help="the proof's budget (default: 5e8, a few seconds)",
    )
    add(
        "--seed",
        type=_whole(0),
        metavar="N",
        help="for the shuffles, folds and halves (default: 0)",
    )


def _add_file_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("the file").add_argument
    add("--sheet", metavar="NAME", help="the sheet (default: the first with a table)")
    add(
        "--transpose",
        action="store_true",
        help="the file has a row for each variable, and a column for each observation",
    )
    add(
        "--sep",
        type=_mark,
        metavar="MARK",
        help="between fields (default: found from the file)",
    )
    add("--decimal", metavar="MARK", help="a point or a comma (default: found)")
    add("--thousands", type=_mark, metavar="MARK", help="between groups of digits")
    add(
        "--whole",
        action="extend",
        nargs="+",
        metavar="NAME",
        help="columns in which 1.244 or 1,244 is a whole number",
    )
    add(
        "--encoding",
        metavar="NAME",
        help="such as cp1251 (default: whichever of utf-8, utf-16 and cp1252 fits)",
    )
    add(
        "--header",
        type=_whole(0),
        metavar="LINE",
        help="the line with the names, or 0 for none (default: found)",
    )
    add(
        "--skip",
        type=_whole(1),
        action="extend",
        nargs="+",
        metavar="LINE",
        help="lines to leave out",
    )
    add(
        "--na",
        action="extend",
        nargs="+",
        metavar="TEXT",
        help="what marks a gap, as 999 or, for one column, age=999 (a blank, NA, N/A, "
        "NaN, null and a workbook's errors always do)",
    )
