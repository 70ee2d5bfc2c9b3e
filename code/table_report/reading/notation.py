"""One cell as a number: its sign, its digits and its unit."""

import math
import re
from typing import NamedTuple

from ..options import Options

TYPESET = str.maketrans("−–－．，％’\u00a0\u202f\u2009", "---.,%'   ")
CURRENCY = r"(?:[A-Z]{0,2}[$£€¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|kr\.?|zł)"
UNIT = r"(?:[^\W\d_]|[%‰°$£€¥₹₩₽₺₪₫฿])(?:[^\d\s()+-]{0,11}|\S{0,5}/[\w./^]{1,8})[23]?"
NUMBER = re.compile(
    rf"([-+( ]*)({CURRENCY})?([-+( ]*)"
    r"((?:\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?:[eE][-+]?\d+)?)"
    rf"([-) ]*)({UNIT})?([) ]*)"
)
SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
LONGEST = 400  # characters; the largest float can be written out in fewer
# Units that no one takes for part of a label, as the A of 1A is.
KNOWN_UNIT = re.compile(
    rf"{CURRENCY}|[%‰]|°.?|[kmµμnc]?[gmlLs]|lbs?|oz|ft|in|min|h|[kKM]|bn|.+/.+"
)
OTHER_MARK = {".": ",", ",": "."}


class Number(NamedTuple):
    sign: str
    digits: str
    unit: str


def split(cell: str, thousands: str | None = None) -> Number | None:
    if thousands and thousands not in ".,":  # --thousands may name any mark
        cell = re.sub(rf"(?<=\d){re.escape(thousands)}(?=\d)", " ", cell)
    match = len(cell) <= LONGEST and NUMBER.fullmatch(cell.translate(TYPESET))
    if not match:
        return None
    first, currency, second, digits, third, unit, fourth = match.groups("")
    sign = (first + second + third + fourth).replace(" ", "")
    return Number(sign, digits, currency + unit) if sign in SIGNS else None


class Style:
    """One way of writing digits. They are grouped in threes, so 1,5 is never 15."""

    def __init__(self, decimal: str) -> None:
        marks = f"{OTHER_MARK[decimal]} '"
        point = re.escape(decimal)
        whole = rf"\d+|[1-9]\d{{0,2}}(?:[{re.escape(marks)}]\d{{3}})+"
        digits = rf"(?:(?:{whole})(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?"
        self.fits = re.compile(digits).fullmatch
        self.plain = str.maketrans(decimal, ".", marks)

    def read(self, number: Number) -> float:
        return SIGNS[number.sign] * float(number.digits.translate(self.plain))


def styles(options: Options) -> dict[str, Style]:
    """Return the styles that the options allow, by their decimal mark."""
    if options.decimal or options.thousands:
        decimal = options.decimal or "."
        return {decimal: Style(decimal)}
    return {".": Style("."), ",": Style(",")}


def value(cell: str, allowed: dict[str, Style]) -> float | None:
    """Read a cell on its own, in the first style that fits."""
    if number := split(cell):
        for style in allowed.values():
            if style.fits(number.digits) and math.isfinite(style.read(number)):
                return style.read(number)
    return None
