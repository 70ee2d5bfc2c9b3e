"""The table's numbers: their decimal mark, their signs, and words among them."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..options import Options
from ..text import shortened
from .columns import Column, read_column
from .doubts import Ambiguous, Doubt, typed
from .gaps import PERHAPS_ZERO
from .notation import OTHER_MARK, styles
from .record import Record, quoted

Columns = dict[str, Column]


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


def _showing(columns: Columns, mark: str) -> list[str]:
    """Return the columns that can be read with this decimal mark alone."""
    return [name for name, column in columns.items() if [*column.readings] == [mark]]


def _stray_words(cells: pd.Series, column: Column, place: str) -> Doubt:
    words = list(dict.fromkeys(column.words))
    marks = [f"{cells.name}={word}" for word in words]
    first = f"{place.capitalize()} {(cells == words[0]).idxmax()}"
    sentence = (
        f"{first} has {shortened(words[0], 60)!r} among the numbers of {cells.name!r}. "
        f"If it marks a gap, pass {typed(na=marks)}. Otherwise mend it, or pass "
        f"{typed(drop=[cells.name])}."
    )
    return Doubt(sentence, {"na": marks})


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

    if not separator and mark == ".":  # a workbook's own numbers are written so
        decimal = "."
    elif len(shown) == 1:
        decimal = shown[0]
    elif separator in (",", "") or (separator != ";" and mark == "."):
        decimal = "."
    else:
        decimal = ""
    if decimal and not (decimal == mark and dwarfed):
        return column.readings[decimal]
    whole = {"whole": [cells.name]}
    sentence = (
        f"{place.capitalize()} {(cells == cell).idxmax()} has {cell!r} in "
        f"{cells.name!r}, which can be read in two ways. Pass {typed(**whole)} if it is "
        f"a whole number, or --decimal {mark} if it is a fraction."
    )
    return Doubt(sentence, whole if dwarfed or shown else {"decimal": mark})


def read_numbers(
    cells: pd.DataFrame,
    columns: Columns,
    whole: list[str],
    separator: str,
    record: Record,
) -> pd.DataFrame:
    """Return the columns that hold no words."""
    doubts = [
        _stray_words(cells[name], column, record.place)
        for name, column in columns.items()
        if column.has_stray_words
    ]
    if doubts:
        raise Ambiguous(*doubts)
    numeric = {name: column for name, column in columns.items() if not column.words}
    shown = [mark for mark in ".," if _showing(numeric, mark)]
    X = {}
    for name, column in numeric.items():
        if not column.is_ambiguous:
            X[name] = column.values
        elif name in whole:
            X[name] = max(column.readings.values(), key=lambda x: np.nansum(np.abs(x)))
        else:
            X[name] = _reading(cells[name], column, shown, separator, record.place)
    doubts = [reading for reading in X.values() if isinstance(reading, Doubt)]
    if doubts:
        # One decimal mark settles every column, so it is asked about once.
        raise Ambiguous(next((d for d in doubts if "whole" in d.settings), doubts[0]))
    record.taken += _notation(numeric, X)
    record.cautions += _cautions(columns, numeric)
    return pd.DataFrame(X, cells.index)


def _notation(numeric: Columns, X: dict[str, np.ndarray]) -> Iterator[str]:
    found: dict[str, list[str]] = {}
    for name, column in numeric.items():
        for sentence in _habits(column, X[name]):
            found.setdefault(sentence, []).append(name)
    for sentence, names in found.items():
        yield f"{sentence} in {quoted(names)}."


def _habits(column: Column, values: np.ndarray) -> Iterator[str]:
    decimal = next(mark for mark, x in column.readings.items() if x is values)
    marks = set("".join(number.digits for number in column.numbers.values()))
    if decimal == "," and "," in marks:
        yield "A comma was read as the decimal mark"
    for mark in sorted(marks & set(".,' ") - {decimal}):
        yield f"The mark {mark!r} was read as lying between thousands"
    if column.unit:
        yield f"The unit {column.unit!r} was taken off the numbers"
    if any(number.sign == "()" for number in column.numbers.values()):
        yield "Numbers in brackets were read as negative"
    for mark in column.gap_marks:
        if not PERHAPS_ZERO.fullmatch(mark):
            yield f"The mark {mark!r} was read as a gap"


def _cautions(columns: Columns, numeric: Columns) -> Iterator[str]:
    dashed = {
        name: mark
        for name, column in numeric.items()
        for mark in filter(PERHAPS_ZERO.fullmatch, column.gap_marks)
    }
    if dashed:
        yield (
            f"In {quoted(dashed)}, {quoted(sorted(set(dashed.values())))} was taken "
            "for a gap. If it stands for zero, write 0 in its place."
        )
    commas = _showing(numeric, ",")
    if commas and _showing(numeric, "."):
        yield (
            f"Commas were read as decimal marks in {quoted(commas)}, though other "
            "columns have points. If they separate a list, name the column in --drop."
        )
    mixed = {name: c.words[0] for name, c in columns.items() if c.words and c.is_mixed}
    if mixed:
        example = shortened(next(iter(mixed.values())), 60)
        yield (
            f"Numbers are mixed with text, or with other units or notations, such as "
            f"{example!r}, in {quoted(mixed)}. Such columns were left out; to use one, "
            "write all its numbers in one way."
        )
