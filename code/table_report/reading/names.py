"""The columns' names, and the columns that the options mean by theirs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd

from sparsepc.core.messages import listing

from ..options import Options
from ..text import tidy


def with_distinct_names(cells: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Drop margins and trailing separators; return the names that changed as well."""
    real = (cells.columns != "") | (cells.to_numpy(object) != "").any(axis=0)
    labels, renamed = _distinct(cells.columns[real].tolist())
    return cells.loc[:, real].set_axis(labels, axis=1), renamed


def _distinct(given: list[str]) -> tuple[list[str], dict[str, str]]:
    """Number the repeats, and name the nameless; say what each of those was."""
    names = []
    renamed = {}
    taken = set(given)
    seen = Counter[str]()
    for place, original in enumerate(given, 1):
        stem = original or f"column {place}"
        name = stem
        seen[stem] += 1
        if not original or seen[stem] > 1:
            copy = 1
            while name in taken:
                copy += 1
                name = f"{stem} ({copy})"
            taken.add(name)
            renamed[name] = original
        names.append(name)
    return names, renamed


@dataclass(frozen=True)
class Named:
    """The columns that each option names. The first four name one at most."""

    id: list[str]
    task: list[str]
    label: list[str]
    group: list[str]
    drop: list[str]
    keep: list[str]
    whole: list[str]


def named_columns(options: Options, columns: pd.Index) -> Named:
    return Named(
        id=_find("id", [options.id], columns),
        task=_find("task", [options.task], columns),
        label=_find("label", [options.label], columns),
        group=_find("group", [options.group], columns),
        drop=_find("drop", options.drop, columns),
        keep=_find("keep", options.keep, columns),
        whole=_find("whole", options.whole, columns),
    )


def _find(option: str, given: Sequence[str | None], columns: pd.Index) -> list[str]:
    """Return the columns meant by names, or by lists of them with commas."""
    spellings = {name.casefold(): name for name in columns}
    spellings |= {name: name for name in columns}  # an exact match comes first
    takes_lists = option in ("drop", "keep", "whole")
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
