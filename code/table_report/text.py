"""Users' text, made safe for a page, a figure or a spreadsheet."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

# Control codes, which XML forbids, and those that reverse the text around them.
UNPRINTABLE = re.compile(
    r"[\s\x00-\x1f\x7f-\x9f\ufeff\ufffe\uffff\ud800-\udfff\u202a-\u202e\u2066-\u2069]+"
)
MARKS = re.compile(r"[!-/:-@\[-`{-~]")
PLAIN_WORDS = re.compile(r"[^\W_]{1,30}( [^\W_]{1,30})*|")
LONG_RUN = re.compile(r"(\S{30})(?=\S{10})")
OPTION = re.compile(r"(?<= )(--transform (?:log|rank)\b|--[a-z][a-z-]*)")
LONGEST_NAME = 60  # in prose
FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?\Z)[\s\x00]*[=+\-@＝＋－＠]")


def tidy(text: str) -> str:
    """Return one printable line, with accents spelt one way."""
    return UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", text)).strip()


def shortened(text: str, most: int) -> str:
    """Cut the middle, since long names often share a beginning or an end."""
    if len(text) <= most:
        return text
    half = most // 2
    beginning = text[:half]
    end = text[1 - half :]
    return f"{beginning}…{end}"


def typst_code(mark: re.Match[str]) -> str:
    return rf"\u{{{ord(mark[0]):x}}}"


def escaped(text: Any) -> str:
    """Return Markdown that prints as this text does, on one line.

    Backslashes are not enough: Typst would still take a leading dash for a list. So
    anything but plain words goes to each format in that format's own character codes.
    """
    text = tidy(str(text))
    if PLAIN_WORDS.fullmatch(text):
        return text
    html = MARKS.sub(lambda mark: f"&#{ord(mark[0])};", text)
    breakable = LONG_RUN.sub("\\1\u200b", text)  # a space of no width
    typst = MARKS.sub(typst_code, breakable)
    return f'`{html}`{{=html}}`#"{typst}";`{{=typst}}'


def named(name: Any) -> str:
    """Return a name as Markdown, set apart from the prose."""
    return f"“{escaped(shortened(str(name), LONGEST_NAME))}”"


def _escaped_between_spaces(text: str) -> str:
    """Keep a space at either end, which `escaped` would strip."""
    before = " " if text.startswith(" ") else ""
    after = " " if text.endswith(" ") else ""
    return f"{before}{escaped(text)}{after}"


def with_options(sentence: str) -> str:
    """Escape a message, and set the options in it as code."""
    parts = []
    for place, part in enumerate(OPTION.split(sentence)):
        is_option = place % 2 == 1  # the split alternates prose and options
        parts.append(f"`{part}`" if is_option else _escaped_between_spaces(part))
    return "<!---->".join(parts)  # or one code span would run into the next


def series(
    items: Sequence[Any], most: int = 12, quote: Callable[..., str] = named
) -> str:
    """Join the first few items as a sentence would."""
    words = [quote(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    *others, last = words
    if not others:
        return last
    return f"{', '.join(others)} and {last}"


def plural(count: int, noun: str) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {plural(count, noun)}"


def percent(share: float, digits: int = 0) -> str:
    return f"{share:z.{digits}%}".replace("-", "−")


def signed(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def significant(value: float, digits: int = 3) -> str:
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:z,.12g}".replace("-", "−")


def probability(value: float) -> str:
    return f"{value:.3f}" if value < 0.1 else f"{value:.2f}"


def inert(cell: str) -> str:
    """Stop a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if FORMULA.match(cell) else cell


def literal(value: Any) -> str:
    """Return Python for a value, with nothing that Quarto would take for its own."""
    return re.sub(r"[`{}]", lambda mark: rf"\x{ord(mark[0]):x}", repr(value))
