"""The columns by which to name, group and colour the rows."""

import unicodedata

import pandas as pd

from ..options import MOST_CLASSES, Options
from ..text import tidy
from .groups import repeating_identifier
from .identifiers import is_long
from .names import Named
from .record import Record, quoted


def nameless_first(
    raw: pd.DataFrame, renamed: dict[str, str], options: Options
) -> str | None:
    """Return the first column if its heading is blank, as a saved index's is."""
    first = raw.columns[0]
    if options.header != 0 and renamed.get(first) == "":
        return first
    return None


def group_column(
    cells: pd.DataFrame, named: Named, text: pd.Index, tasks: pd.Series | None
) -> list[str]:
    """Return the column of --group, or else an identifier that repeats, or none."""
    if named.group:
        return named.group
    candidates = cells.drop(
        columns=[*named.drop, *named.keep, *named.task, *named.label], errors="ignore"
    )
    name = repeating_identifier(candidates, text, named.id, tasks)
    return [name] if name else []


def first_unique(raw: pd.DataFrame, names: list[str]) -> list[str]:
    """Return the first of these columns with another label in every row, or none."""
    for name in names:
        if raw[name].is_unique and all(raw[name]):
            return [name]
    return []


def row_names(
    raw: pd.DataFrame, given: list[str], text: pd.Index, found: list[str]
) -> pd.Series | None:
    """Prefer --id, then words that mostly differ, since those tell a reader most."""
    counts = raw[text].nunique().sort_values(ascending=False, kind="stable")
    mostly_different = counts.index[2 * counts > len(raw)]
    names = [*given, *mostly_different, *found]
    return raw[names[0]] if names else None


def classes(cells: pd.DataFrame, label: list[str], text: pd.Index) -> pd.DataFrame:
    """Return the column of --label, or else the text columns with a few values."""
    found = {}
    for name in label or text:
        spellings = {cell: tidy(cell) for cell in set(cells[name])}
        count = len(set(spellings.values()) - {""})
        if label or 2 <= count <= min(MOST_CLASSES, len(cells) / 3):
            found[name] = cells[name].map(spellings)
    return pd.DataFrame(found, cells.index, dtype=object)


def warn_of_spellings(classes: pd.DataFrame, record: Record) -> None:
    """Name labels such as "red" and "Red.", which may well be one."""
    alike = {}
    for name, column in classes.items():
        seen: dict[str, str] = {}
        for label in sorted(set(column)):
            stem = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if len(stem) > 2 and seen.setdefault(stem, label) != label:
                alike[name] = [seen[stem], label]
    if alike:
        record.cautions.append(
            f"Labels such as {quoted(next(iter(alike.values())))} count as different "
            f"classes in {quoted(alike)}. If they are one, spell them alike."
        )


def rounded_identifiers(cells: pd.DataFrame, record: Record) -> list[str]:
    """Return a workbook's columns of long numbers that have lost their last digits."""
    names = [
        name
        for name, column in cells.items()
        if is_long(column) and all(int(c) == float(c) for c in column if c)
    ]
    if names:
        record.cautions.append(
            f"A workbook keeps only about 15 digits of a number, so those in "
            f"{quoted(names)} may have been rounded. If they are identifiers, store "
            "them as text."
        )
    return names
