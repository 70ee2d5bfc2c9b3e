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
FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?\Z)[\s\x00]*[=+\-@＝＋－＠]")


def tidy(text: str) -> str:
    """Return one printable line, with accents spelt one way."""
    return UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", text)).strip()


def shortened(text: str, most: int) -> str:
    """Cut the middle, since long names often share a beginning or an end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def escaped(text: Any) -> str:
    """Return Markdown that prints as this text does, on one line.

    Backslashes are not enough: Typst would still take a leading dash for a list. So
    anything but plain words goes to each format in that format's own character codes.
    """
    text = tidy(str(text))
    if re.fullmatch(r"[^\W_]{1,30}( [^\W_]{1,30})*|", text):
        return text
    html = MARKS.sub(lambda mark: f"&#{ord(mark[0])};", text)
    breakable = re.sub(r"(\S{30})(?=\S{10})", "\\1\u200b", text)
    typst = MARKS.sub(lambda mark: rf"\u{{{ord(mark[0]):x}}}", breakable)
    return f'`{html}`{{=html}}`#"{typst}";`{{=typst}}'


def named(name: Any) -> str:
    """Return a name as Markdown, set apart from the prose."""
    return f"“{escaped(shortened(str(name), 60))}”"


def with_options(sentence: str) -> str:
    """Escape a message, and set the options in it as code."""
    parts = re.split(r"(?<= )(--[a-z][a-z-]*)", sentence)
    for j, part in enumerate(parts):
        before, after = (" " * (end == " ") for end in (part[:1], part[-1:]))
        parts[j] = f"`{part}`" if j % 2 else f"{before}{escaped(part)}{after}"
    return "<!---->".join(parts)  # or one code span would run into the next


def series(
    items: Sequence[Any], most: int = 12, quote: Callable[..., str] = named
) -> str:
    """Join the first few items as a sentence would."""
    words = [quote(item) for item in items[:most]]
    words += [f"{len(items) - most:,} more"] * (len(items) > most)
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float, digits: int = 0) -> str:
    return f"{share:z.{digits}%}".replace("-", "−")


def signed(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def inert(cell: str) -> str:
    """Stop a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if FORMULA.match(cell) else cell


def literal(value: Any) -> str:
    """Return Python for a value, with nothing that Quarto would take for its own."""
    return re.sub(r"[`{}]", lambda mark: rf"\x{ord(mark[0]):x}", repr(value))
