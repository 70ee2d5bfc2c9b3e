"""What a line of the table looks like, by which to tell the lines that are not."""

import re
from collections import Counter
from statistics import median_high, mode

from ..options import Options
from .cells import Lines
from .gaps import GAPS, stands_for_gap
from .notation import CURRENCY, split

SAMPLE = 60  # lines, spread over the file


def extent(row: list[str]) -> int:
    """Count the cells up to the last that holds anything."""
    return next(j for j in range(len(row), 0, -1) if row[j - 1])


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


class Shape:
    def __init__(self, lines: Lines, options: Options) -> None:
        rows = [row for row in lines.values() if not row[0].startswith("#")]
        rows = rows if len(rows) > 1 else list(lines.values())
        rows = rows[:: -(len(rows) // SAMPLE + 1)]
        self.width = mode(map(len, rows))
        rows = [row for row in rows if len(row) == self.width]
        self.filled = median_high(map(_filled, rows))
        self.uses_last_field = any(row[-1] for row in rows)
        self.gaps = GAPS | {str(mark).casefold() for mark in options.na}
        self.units = {}  # of the columns that are mostly numbers, by their place
        self.classes = set()  # the words that recur in the others, with their place
        for j, column in enumerate(zip(*rows, strict=True)):
            units = Counter(self._unit(cell) for cell in column if self._counts(cell))
            for unit, count in units.items():
                if unit is not None and 2 * count > units.total():
                    self.units[j] = unit
            for cell, count in Counter(filter(self._counts, column)).items():
                if j not in self.units and count > max(2, len(rows) / 8):
                    self.classes.add((j, cell))

    def _counts(self, cell: str) -> bool:
        return cell.casefold() not in self.gaps and not stands_for_gap(cell)

    @staticmethod
    def _unit(cell: str) -> str | None:
        number = split(cell)
        return number.unit if number else None

    @staticmethod
    def _is_amount(cell: str, unit: str) -> bool:
        """A bound is one too, and money and zero can go without their unit."""
        number = split(cell.lstrip("<>≤≥="))
        if not number:
            return False
        is_money = bool(re.fullmatch(CURRENCY, number.unit + unit))
        return number.unit == unit or is_money or not number.digits.strip("0.,")

    def numbers_and_words(self, row: list[str]) -> tuple[int, int]:
        """Count each where numbers belong. A word that is usual counts as a number."""
        fitting = [
            self._is_amount(row[j], unit)
            for j, unit in self.units.items()
            if j < len(row) and self._counts(row[j])
        ]
        usual = self.classes.intersection(enumerate(row))
        return fitting.count(True) + len(usual), fitting.count(False)

    def is_wide(self, row: list[str]) -> bool:
        """A title or a note fills far fewer cells than the table's lines."""
        return 2 * _filled(row) > self.filled

    def aligned(self, row: list[str]) -> list[str]:
        """R gives its row names no heading, so its header is one field short."""
        one_short = len(row) == self.width - 1 and self.uses_last_field
        return ["", *row] if one_short else row
