"""What to tell the reader of the way in which their numbers were written."""

from collections.abc import Iterator

import numpy as np

from ..text import shortened
from .columns import Column, Columns, showing
from .gaps import PERHAPS_ZERO
from .identifiers import is_named_as_identifier
from .record import quoted


def habits(numeric: Columns, X: dict[str, np.ndarray]) -> Iterator[str]:
    found: dict[str, list[str]] = {}
    for name, column in numeric.items():
        for sentence in _of_column(column, X[name]):
            found.setdefault(sentence, []).append(name)
    for sentence, names in found.items():
        yield f"{sentence} in {quoted(names)}."


def _of_column(column: Column, values: np.ndarray) -> Iterator[str]:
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


def cautions(columns: Columns, numeric: Columns) -> Iterator[str]:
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
    commas = showing(numeric, ",")
    if commas and showing(numeric, "."):
        yield (
            f"Commas were read as decimal marks in {quoted(commas)}, though other "
            "columns have points. If they separate a list, name the column in --drop."
        )
    mixed = {
        name: c.words[0]
        for name, c in columns.items()
        if c.words and c.is_mixed and not is_named_as_identifier(name)
    }
    if mixed:
        example = shortened(next(iter(mixed.values())), 60)
        yield (
            f"Numbers are mixed with text, or with other units or notations, such as "
            f"{example!r}, in {quoted(mixed)}. Such columns were left out; to use one, "
            "write all its numbers in one way."
        )
