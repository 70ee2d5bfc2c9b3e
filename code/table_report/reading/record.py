"""What a reading has to tell the reader."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..text import plural, series


@dataclass
class Record:
    """Each step adds to this. The fields are those of `Table`."""

    place: str = "line"
    taken: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    rows_out: dict[str, list[int]] = field(default_factory=dict)

    def leave_out(self, rows: Iterable[int], why: str) -> None:
        for row in rows:
            self.rows_out.setdefault(why, []).append(int(row))


def quoted(names: Iterable[str]) -> str:
    return series(list(names), 8, repr)


def numbered(place: str, numbers: Sequence[int]) -> str:
    """Return words such as "lines 1 and 2"."""
    return f"{plural(len(numbers), place)} {series(numbers, 8, str)}"
