"""The characters that a PDF prints as boxes, because no font had them."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pypdf import PdfReader
from pypdf.generic import ContentStream

from .text import series

BOX = b"\0\0"  # every font's first glyph, .notdef
UNSEEN = ("Zs", "Cf")  # the categories of spaces and joiners


def _has_box(operand: Any) -> bool:
    """Look at a string of two-byte glyphs, or at a list of them among spacings."""
    if isinstance(operand, list):
        return any(map(_has_box, operand))
    codes = getattr(operand, "original_bytes", b"")
    return any(codes[start : start + 2] == BOX for start in range(0, len(codes), 2))


def _runs(content: ContentStream, resources: Any) -> Iterator[tuple[str, bool]]:
    """For each run of glyphs, give the text of its span, and whether it has a box."""
    font: Any = {}
    spans: list[str] = []
    for operands, operator in content.operations:
        if operator == b"Tf":
            font = resources["/Font"][operands[0]]
        elif operator in (b"BDC", b"BMC"):
            details = operands[-1] if isinstance(operands[-1], dict) else {}
            spans.append(str(details.get("/ActualText", "")))
        elif operator == b"EMC":
            del spans[-1:]
        elif operator in (b"Tj", b"TJ"):
            is_boxed = font.get("/Subtype") == "/Type0" and _has_box(operands[0])
            yield "".join(spans[-1:]), is_boxed
        elif operator == b"Do":  # a figure may be a drawing of its own
            drawing = resources["/XObject"][operands[0]]
            if "/Resources" in drawing:
                yield from _runs(ContentStream(drawing, None), drawing["/Resources"])


def missing_characters(pdf: Path, typeset: str) -> list[str] | None:
    """Return None if the PDF has no box. `typeset` is the text that went into it."""
    pages = PdfReader(pdf).pages
    runs: list[tuple[str, bool]] = []
    for page in pages:
        content = page.get_contents()
        if content is not None:
            runs += _runs(content, page["/Resources"])
    boxed = [text for text, is_boxed in runs if is_boxed]
    if not boxed:
        return None
    # Typst does not say what a font's first box stands for, so see what went missing.
    printed = set("".join(page.extract_text() for page in pages))
    printed.update(*(text for text, is_boxed in runs if not is_boxed))
    lost = [sign for sign in typeset if not sign.isascii() and sign not in printed]
    signs = dict.fromkeys([*lost, *"".join(boxed)])
    return [sign for sign in signs if unicodedata.category(sign) not in UNSEEN]


def _with_code(character: str) -> str:
    """The terminal may have no font for it either."""
    code = f"U+{ord(character):04X}"
    return f"{character} ({code})" if character.isprintable() else code


def font_notes(pdf: Path, typeset: str) -> list[str]:
    missing = missing_characters(pdf, typeset)
    if missing is None:
        return []
    names = series(missing, 8, _with_code) if missing else "some characters"
    return [
        f"The PDF shows a box for {names}, which no font here has: the HTML is "
        "unaffected, and for the PDF you can install a Noto font for that script and "
        "run this again."
    ]
