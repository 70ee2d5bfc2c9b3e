"""The table's numbers: their decimal mark, their signs, and words among them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..options import Options
from ..text import shortened
from .columns import Column, Columns, read_column, showing
from .doubts import Ambiguous, Doubt, typed
from .habits import cautions, habits
from .identifiers import is_named_as_identifier
from .notation import OTHER_MARK, styles
from .record import Record, quoted


def read_columns(cells: pd.DataFrame, options: Options, whole: list[str]) -> Columns:
    allowed = styles(options)
    either = styles(Options(options.file))
    return {
        name: read_column(
            column, either if name in whole else allowed, options.thousands
        )
        for name, column in zip(cells, cells.to_numpy(object).T, strict=True)
    }


def rough_numbers(columns: Columns, index: pd.Index) -> pd.DataFrame:
    """Return the columns that are mostly numbers, before any doubt is settled."""
    mostly = {
        name: column.values
        for name, column in columns.items()
        if np.isfinite(column.values).sum() > len(column.words)
    }
    return pd.DataFrame(mostly, index)


def _check_words(cells: pd.DataFrame, columns: Columns, place: str) -> None:
    """Ask about the few words in columns of numbers, all at once."""
    stray = {
        n: dict.fromkeys(c.words)
        for n, c in columns.items()
        if c.has_stray_words and not is_named_as_identifier(n)
    }
    if not stray:
        return
    words = list(dict.fromkeys(word for own in stray.values() for word in own))
    marks = [f"{name}={word}" for name, own in stray.items() for word in own]
    elsewhere = cells.drop(columns=list(stray)).isin(words).any(axis=None)
    if len(stray) > 1 and not elsewhere:
        marks = words
    name = next(iter(stray))
    line = (cells[name] == words[0]).idxmax()
    sentence = (
        f"{place.capitalize()} {line} has {shortened(words[0], 60)!r} among the "
        f"numbers of {name!r}."
    )
    if len(words) > 1 or len(stray) > 1:
        short = [shortened(word, 60) for word in words]
        sentence += f" In all there is {quoted(short)}, in {quoted(stray)}."
    sentence += (
        f" If that marks a gap, pass {typed(na=marks[:8])}. Otherwise mend it, or pass "
        f"{typed(drop=list(stray)[:8])}."
    )
    raise Ambiguous(Doubt(sentence, {"na": marks}))


def _reading(
    cells: pd.Series, column: Column, shown: list[str], separator: str, place: str
) -> np.ndarray | Doubt:
    """Choose between 1.244 and 1244, given the decimal marks of the other columns."""
    cell = next(c for c, n in column.numbers.items() if re.search("[.,]", n.digits))
    mark = "." if "." in column.numbers[cell].digits else ","
    as_fraction = column.readings[mark]
    as_whole = column.readings[OTHER_MARK[mark]]
    # Beside 945 and 850, a value of 1.244 is more likely over a thousand.
    marked = np.abs(as_fraction[np.abs(as_fraction) < np.abs(as_whole)])
    bare = np.abs(as_fraction[as_fraction == as_whole])
    dwarfed = len(set(bare)) > 1 and np.median(bare) > 3 * np.median(marked)

    # Commas between fields, and a workbook's own numbers, speak for a decimal point.
    expects_point = separator in (",", "")
    if mark == "." and not separator:
        decimal = "."
    elif mark == "." and expects_point and shown == [","]:  # which may be in a list
        decimal = ""
    elif len(shown) == 1:
        decimal = shown[0]
    else:
        decimal = "." if expects_point else ""
    if decimal and not (decimal == mark and dwarfed):
        return column.readings[decimal]
    whole = {"whole": [cells.name]}
    sentence = (
        f"{place.capitalize()} {(cells == cell).idxmax()} has {cell!r} in "
        f"{cells.name!r}, which can be read in two ways. Pass {typed(**whole)} if it "
        f"is a whole number, or --decimal {mark} if it is a fraction."
    )
    is_whole = dwarfed or (shown and not expects_point)
    return Doubt(sentence, whole if is_whole else {"decimal": mark})


def _as_one(doubts: list[Doubt]) -> Doubt:
    """One decimal mark settles every column, so columns of whole numbers go first."""
    of_whole = [doubt for doubt in doubts if "whole" in doubt.settings]
    if len(of_whole) < 2:
        return (of_whole or doubts)[0]
    names = [doubt.settings["whole"][0] for doubt in of_whole]
    return Doubt(f"{of_whole[0]} So too for {quoted(names[1:])}.", {"whole": names})


def read_numbers(
    cells: pd.DataFrame,
    columns: Columns,
    whole: list[str],
    separator: str,
    record: Record,
) -> pd.DataFrame:
    """Return the columns that hold no words."""
    _check_words(cells, columns, record.place)
    numeric = {name: column for name, column in columns.items() if not column.words}
    shown = [mark for mark in ".," if showing(numeric, mark)]
    X: dict[str, Any] = {}
    for name, column in numeric.items():
        if not column.is_ambiguous:
            X[name] = column.values
        elif name in whole:
            X[name] = max(column.readings.values(), key=lambda x: np.nansum(np.abs(x)))
        else:
            X[name] = _reading(cells[name], column, shown, separator, record.place)
    if doubts := [reading for reading in X.values() if isinstance(reading, Doubt)]:
        raise Ambiguous(_as_one(doubts))
    record.taken += habits(numeric, X)
    record.cautions += cautions(columns, numeric)
    return pd.DataFrame(X, cells.index)
