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


def _stem(label: str) -> str:
    """Case can matter in a short label, such as the genotype Aa."""
    stem = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
    return stem if len(stem) > 2 else label


def _usual_spellings(labels: pd.Series) -> dict[str, str]:
    """Map labels such as "red" and "Red." to the commonest of them."""
    commonest_first = labels.value_counts().index
    usual: dict[str, str] = {}
    return {label: usual.setdefault(_stem(label), label) for label in commonest_first}


def classes(
    cells: pd.DataFrame, label: list[str], text: pd.Index, record: Record
) -> pd.DataFrame:
    """Return the column of --label, or else the text columns with a few values."""
    found = {}
    for name in label or text:
        typed = cells[name].map({cell: tidy(cell) for cell in set(cells[name])})
        usual = _usual_spellings(typed)
        count = len(set(usual.values()) - {""})
        if not (label or 2 <= count <= min(MOST_CLASSES, len(cells) / 3)):
            continue
        found[name] = typed.map(usual)
        if odd := [spelling for spelling in usual if usual[spelling] != spelling]:
            record.taken.append(
                f"In {name!r}, spellings such as {odd[0]!r} and {usual[odd[0]]!r} were "
                "taken for one class."
            )
    return pd.DataFrame(found, cells.index, dtype=object)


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
