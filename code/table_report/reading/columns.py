"""One column's cells, sorted into numbers, marks for a gap, and words."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from .gaps import stands_for_gap
from .notation import CURRENCY, KNOWN_UNIT, Number, Style, split

PLAIN = re.compile(r"[-+.\deE]*")
FRACTION = re.compile(r"\.(?!\d{3}\b)|\b0\.|\d{4}\.|(?<!\d)\.")  # no mark of thousands
LETTERED = re.compile(r"\d+[A-Za-z]")  # a label, such as 15A between 15 and 16
FEW_WORDS = 5  # so few different ones among numbers may be marks for a gap


@dataclass(frozen=True)
class Column:
    """`readings` has the values under each decimal mark that suits the most cells."""

    readings: dict[str, np.ndarray]
    words: list[str] = field(default_factory=list)
    gap_marks: list[str] = field(default_factory=list)
    numbers: dict[str, Number] = field(default_factory=dict)  # empty if all are plain
    unit: str = ""

    @property
    def values(self) -> np.ndarray:
        return next(iter(self.readings.values()))

    @property
    def is_ambiguous(self) -> bool:
        return not all(
            np.array_equal(values, self.values, equal_nan=True)
            for values in self.readings.values()
        )

    @property
    def has_stray_words(self) -> bool:
        """Say whether a few words interrupt what is surely meant as numbers."""
        if not 0 < len(set(self.words)) <= FEW_WORDS:
            return False
        values = self.values[np.isfinite(self.values)]
        if all(map(LETTERED.fullmatch, self.words)) and not (values % 1).any():
            return False
        varied = len(set(values)) > 4 * len(set(self.words))
        is_amount = not self.unit or KNOWN_UNIT.fullmatch(self.unit)
        return bool(is_amount) and (varied or len(values) > 4 * len(self.words))

    @property
    def is_mixed(self) -> bool:
        """Say whether most cells are amounts, though not in one notation or unit."""
        units = [number.unit for number in self.numbers.values()]
        amounts = sum(not unit or bool(KNOWN_UNIT.fullmatch(unit)) for unit in units)
        return amounts > FEW_WORDS and 2 * amounts > len(
            self.numbers.keys() | self.words
        )


Columns = dict[str, Column]


def showing(columns: Columns, mark: str) -> list[str]:
    """Return the columns that can be read with this decimal mark alone."""
    return [name for name, column in columns.items() if [*column.readings] == [mark]]


def _plain(cells: np.ndarray, allowed: dict[str, Style]) -> Column | None:
    """Read in one call the usual column, which has no choice of readings."""
    letters = "".join(cells)
    if not PLAIN.fullmatch(letters):
        return None
    marks = list(allowed)
    if "." in letters:
        marks = ["."]
        if "." not in allowed or not FRACTION.search(" ".join(cells)):
            return None
    with suppress(ValueError):
        values = np.where(cells == "", "nan", cells).astype(float)
        if not np.isinf(values).any():
            return Column(dict.fromkeys(marks, values))
    return None


def _in_one_unit(numbers: dict[str, Number]) -> tuple[dict[str, Number], str]:
    """Keep the numbers in the commonest unit. Money and zero can go without theirs."""
    units = Counter(number.unit for number in numbers.values())
    money = [unit for unit in units if re.fullmatch(CURRENCY, unit)]
    unit = max(money or units, key=lambda unit: units[unit], default="")
    kept = {}
    for cell, number in numbers.items():
        excused = not number.unit and (money or not number.digits.strip("0.,"))
        if number.unit == unit or excused:
            kept[cell] = number
    return kept, unit


def read_column(
    cells: np.ndarray, allowed: dict[str, Style], thousands: str | None
) -> Column:
    if plain := _plain(cells, allowed):
        return plain
    distinct = dict.fromkeys(filter(None, cells))
    parts = {cell: split(cell, thousands) for cell in distinct}
    numbers = {cell: number for cell, number in parts.items() if number}
    alike, unit = _in_one_unit(numbers)

    read = {}
    for mark, style in allowed.items():
        values = {c: style.read(n) for c, n in alike.items() if style.fits(n.digits)}
        read[mark] = {cell: x for cell, x in values.items() if abs(x) < np.inf}
    best = max(read.values(), key=len)
    readings = {
        mark: np.array([values.get(cell, np.nan) for cell in cells])
        for mark, values in read.items()
        if values.keys() == best.keys()
    }
    others = [cell for cell in distinct if cell not in best]
    gap_marks = list(filter(stands_for_gap, others)) if best else []
    wordy = set(others) - set(gap_marks)
    words = [cell for cell in cells if cell in wordy]
    numbers = {c: n for c, n in numbers.items() if n.digits.count(".") < 2 or c in best}
    return Column(readings, words, gap_marks, numbers, unit)
