"""A file's cells as text, by line number, within the limits."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..options import LIMITS, MOST_CELLS, MOST_COLUMNS

Lines = dict[int, list[str]]


@dataclass(frozen=True)
class Cells:
    """The lines that hold anything. A workbook has no separator."""

    lines: Lines
    separator: str = ""
    sheet: str = ""  # named only if there was a choice
    first_column: int = 1
    taken: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)


def check_size(cells: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise ValueError(f"The table has {columns:,} columns. The limits are {LIMITS}.")
    if cells > MOST_CELLS:
        raise ValueError(f"The table has too many cells. The limits are {LIMITS}.")


def within_limits(rows: Iterable[tuple[int, list[str]]]) -> Lines:
    lines = {}
    n_cells = 0
    for line, row in rows:
        cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        n_cells += len(cells)
        check_size(n_cells, len(cells))
        lines[line] = cells
    return lines
