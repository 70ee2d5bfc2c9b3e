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


def _splits_as_well(mark: str, rows: list[list[str]], width: int) -> bool:
    """Say whether most rows hold the mark equally often, and enough to separate."""
    marks_per_row = ["".join(row).count(mark) for row in rows]
    usual, n_rows = Counter(marks_per_row).most_common(1)[0]
    return usual >= max(width - 2, 1) and 2 * n_rows > len(rows)


def _check_separator(lines: Lines, options: Options) -> None:
    """Unless --sep settles it, refuse lines that another mark splits as well."""
    sample = list(lines.values())[-50:]
    sep = separator(options)
    width = median_high(map(len, sample))
    settled = bool(options.sep) and width > 1
    for mark, typed in OTHER_SEPARATORS.items():
        if mark != sep and not settled and _splits_as_well(mark, sample, width):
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
    most = max(counts.values())
    if most > 2 and 2 * counts[top] <= most:
        guess = next(line for line in lines if 2 * counts[line] > most)
        raise ValueError(
            f"Line {top} fills {counts[top]} of {most} columns, so it looks like a "
            f"title. Pass the line that holds the names, probably --header {guess}."
        )


def _check_widths(lines: Lines, names: list[str], top: int) -> None:
    fewest = _filled(names)
    most = len(names)
    odd = []
    for line, row in lines.items():
        too_short = len(row) < fewest
        too_long = _filled(row) > most  # blanks at the end do no harm
        if too_short or too_long:
            odd.append(line)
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
    """Return the option that leaves out these lines."""
    numbers = " ".join(map(str, lines[:8]))
    rest = " and so on" if len(lines) > 8 else ""
    return f"--skip {numbers}{rest}"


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


def _lines_in_use(lines: Lines, options: Options) -> Lines:
    """Drop the lines above --header, and those of --skip."""
    first = options.header or 1
    skipped = set(options.skip)
    kept = {n: row for n, row in lines.items() if n >= first and n not in skipped}
    if len(kept) < 2:
        raise ValueError(f"The file has no rows of data below line {first}.")
    if options.header and options.header not in kept:
        raise ValueError(f"--header names line {first}, which is empty or skipped.")
    return kept


def _with_width(row: list[str], width: int) -> list[str]:
    padding = [""] * (width - len(row))
    return row[:width] + padding


def lay_out(lines: Lines, options: Options) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the observations' cells by line and name, and the names that changed."""
    lines = _lines_in_use(lines, options)
    top = min(lines)
    if not is_workbook(options):
        _check_separator(lines, options)
    if options.header is None:
        _check_header(lines, top)

    top_row = lines[top]
    width = len(top_row)
    if options.header == 0:
        given = pd.Series([""] * width)
    else:
        given = pd.Series([tidy(name) for name in top_row])
        del lines[top]
    if not is_workbook(options):
        _check_widths(lines, top_row, top)

    rows = [_with_width(row, width) for row in lines.values()]
    cells = pd.DataFrame(rows, list(lines), dtype=object)
    real = (given != "") | (cells != "").any()  # margins and trailing separators go
    labels, renamed = _distinct(given[real].tolist())
    return cells.loc[:, real].set_axis(labels, axis=1), renamed
