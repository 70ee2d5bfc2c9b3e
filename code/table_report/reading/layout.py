"""Which line holds the names, and which lines hold observations."""

from collections import Counter
from statistics import median_high, mode

import pandas as pd

from ..options import Options
from ..text import tidy
from .cells import Lines, is_workbook, separator

OTHER_SEPARATORS = {";": "';'", "\t": "tab", ",": "','", "|": "'|'"}


def _filled(cells: list[str]) -> int:
    """Count the cells up to the last that holds anything."""
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1])


def _check_separator(lines: Lines, options: Options) -> None:
    """Unless --sep settles it, refuse lines that another mark splits as well."""
    sample, sep = list(lines.values())[-50:], separator(options)
    width = median_high(map(len, sample))
    for mark, typed in OTHER_SEPARATORS.items():
        counts = Counter(sum(cell.count(mark) for cell in row) for row in sample)
        count, times = counts.most_common(1)[0]
        rival = count >= max(width - 2, 1) and 2 * times > len(sample)
        if mark != sep and rival and (width == 1 or not options.sep):
            raise ValueError(
                f"The fields seem to be separated by {mark!r}. Pass --sep {typed}, and "
                "--decimal , if numbers are written like 12,5. If the separator really "
                f"is {sep!r}, say so with --sep."
            )
    if max(map(len, sample)) == 1:
        raise ValueError(
            f"Splitting at {sep!r} leaves one column. If another mark separates the "
            "fields, pass it, as in --sep space."
        )


def _check_header(lines: Lines, top: int) -> None:
    """A title, or a line of details, fills far fewer cells than the table's lines."""
    counts = {line: sum(map(bool, cells)) for line, cells in lines.items()}
    if 2 * counts[top] <= (most := max(counts.values())) > 2:
        guess = next(line for line in lines if 2 * counts[line] > most)
        raise ValueError(
            f"Line {top} fills {counts[top]} of {most} columns, so it looks like a "
            f"title. Pass the line that holds the names, probably --header {guess}."
        )


def _check_widths(lines: Lines, names: list[str], top: int) -> None:
    fewest, most = _filled(names), len(names)
    odd = [n for n, row in lines.items() if len(row) < fewest or _filled(row) > most]
    if not odd:
        return
    fault = f"Line {odd[0]} has {len(lines[odd[0]])} fields, but line {top} has {most}."
    if 2 * len(odd) > len(lines):
        usual = mode(map(len, lines.values()))
        guess = next(n for n, row in lines.items() if len(row) == usual)
        raise ValueError(
            f"{fault} If line {guess} holds the names, pass --header {guess}; for "
            "another separator, pass --sep. Row names need a heading of their own, "
            "and a number that holds the separator needs quotation marks."
        )
    raise ValueError(f"{fault} Mend it, or pass {skipping(odd)}.")


def skipping(lines: list[int]) -> str:
    return f"--skip {' '.join(map(str, lines[:8]))}{' and so on' * (len(lines) > 8)}"


def _distinct(given: list[str]) -> tuple[list[str], dict[str, str]]:
    """Number the repeats, and name the nameless; say what each of those was."""
    names, taken, renamed = list[str](), set(given), {}
    seen = Counter[str]()
    for place, original in enumerate(given, 1):
        name = stem = original or f"column {place}"
        seen[stem] += 1
        if not original or seen[stem] > 1:
            copy = 1
            while name in taken:
                name = f"{stem} ({(copy := copy + 1)})"
            taken.add(name)
            renamed[name] = original
        names.append(name)
    return names, renamed


def lay_out(lines: Lines, options: Options) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the observations' cells by line and name, and the names that changed."""
    first, skipped = options.header or 1, set(options.skip)
    lines = {n: row for n, row in lines.items() if n >= first and n not in skipped}
    if len(lines) < 2:
        raise ValueError(f"The file has no rows of data below line {first}.")
    if options.header and options.header not in lines:
        raise ValueError(f"--header names line {first}, which is empty or skipped.")
    top = min(lines)
    if not is_workbook(options):
        _check_separator(lines, options)
    if options.header is None:
        _check_header(lines, top)
    names = lines[top] if options.header == 0 else lines.pop(top)
    if not is_workbook(options):
        _check_widths(lines, names, top)
    width = len(names)
    rows = [row[:width] + [""] * (width - len(row)) for row in lines.values()]
    cells = pd.DataFrame(rows, list(lines), dtype=object)
    given = pd.Series([""] * width if options.header == 0 else map(tidy, names))
    real = (given != "") | (cells != "").any()  # margins and trailing separators go
    labels, renamed = _distinct(given[real].tolist())
    return cells.loc[:, real].set_axis(labels, axis=1), renamed
