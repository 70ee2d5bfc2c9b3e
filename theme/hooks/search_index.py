"""Has Pagefind index the site, with each passage as a page of its own.

Left to itself it would rank whole chapters, and read TeX and folded code.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from html.entities import html5
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml.html import HtmlElement, HTMLParser, document_fromstring

INLINE_TAGS = {"a", "code", "dfn", "em", "span", "strong", "sub", "sup"}
UNREAD_TAGS = {"annotation", "button", "header", "nav", "script", "style", "summary"}
HEADINGS = {"h2", "h3", "h4", "h5", "h6"}
# Citations and the API yield to the chapters, unless they are asked for by name.
MINOR_CLASSES, MINOR_WEIGHT = {"api", "csl-entry"}, 0.3


@dataclass
class Passage:
    """A section, theorem or exercise, or an entry of the glossary or references."""

    title: str
    text: str
    weight: float
    # Pagefind's filters, by which theme/scripts/search ranks, labels and links a hit.
    names: dict[str, list[str]]


def _is(element: HtmlElement, kind: str) -> bool:
    return kind in element.get("class", "").split()


def _is_unread(element: HtmlElement) -> bool:
    return (
        element.tag in UNREAD_TAGS
        or "display: none" in element.get("style", "")
        or (_is(element, "code-fold") and "open" not in element.attrib)
    )


def _anchor(element: HtmlElement) -> str | None:
    """The anchor of a passage; other elements have none."""
    if element.tag == "dt":
        return next(iter(element.xpath("dfn/@id")), None)
    is_part = _is(element, "theorem") or _is(element, "csl-entry")
    return element.get("id") if is_part or element.tag in {"main", "section"} else None


def _is_heading(element: HtmlElement) -> bool:
    is_entry = element.tag == "dfn" and "id" in element.attrib
    return element.tag in HEADINGS or _is(element, "theorem-title") or is_entry


def _shown(element: HtmlElement, nested: bool) -> Iterator[HtmlElement]:
    """Yield what an element shows, with or without the passages inside it."""
    for child in element:
        if not _is_unread(child) and (nested or not _anchor(child)):
            yield child
            yield from _shown(child, nested)


def _formula(tex: str) -> str:
    """Spell a simple formula, such as "λ1" or "L1", and elide any other."""
    text = re.sub(r"\\([A-Za-z]+)", lambda name: html5.get(f"{name[1]};", "\\"), tex)
    text = re.sub(r"_(\d)", r"\1", text)
    return "…" if re.search(r"[\\{^_]", text) else text


def _text(element: HtmlElement) -> str:
    # The second test serves where MathML stands in for KaTeX.
    if _is(element, "display") or element.get("display") == "block":
        return " … "
    if _is(element, "math") and element.text:
        return _formula(element.text)
    pieces = [element.text or ""]
    for child in element:
        if not (_is_unread(child) or _anchor(child) or _is_heading(child)):
            gap = "" if child.tag in INLINE_TAGS else " "
            pieces += [gap, _text(child), gap]
        pieces.append(child.tail or "")
    return "".join(pieces)


def _line(element: HtmlElement) -> str:
    return " ".join(_text(element).split())


def _listed(names: str) -> list[str]:
    """Split "X, Y" or "Singular value decomposition (SVD)" in two."""
    return re.findall(r"[^,() ](?:[^,()]*[^,() ])?", names)


def _names(title: str, parts: list[HtmlElement]) -> dict[str, list[str]]:
    """What a passage defines, what it documents, and the code that its entries cite."""
    terms = [_line(part) for part in parts if part.tag == "dfn"]
    aliases = [alias for term in terms for alias in _listed(term)]
    # A section's number and a method's arguments are not part of its name.
    heading = re.sub(r"^[A-Z]?[\d.]+ |^Appendix \w+ — |(?<=\w)\(.*", "", title)
    fields = [_line(part) for part in parts if _is(part, "parameter-name")]
    entries = [name for field in fields for name in _listed(field)]
    codes = [part for part in parts if part.xpath("self::code[ancestor::dd]")]
    return {
        "term": terms + aliases,
        "entry": [heading, heading.rpartition(".")[2], *entries],
        "mention": [name for name in map(_line, codes) if "_" in name],
    }


def passages(address: str, page: str) -> Iterator[Passage]:
    main = document_fromstring(page, HTMLParser(remove_comments=True)).find(".//main")
    if main is None:
        return
    chapter = " ".join(map(_line, main.findall(".//h1")[-1:]))
    # A solution belongs to its exercise, and a meaning to its term.
    for sequel in main.xpath(".//details[@class='answer'] | .//dd"):
        before = sequel.getprevious()
        if before is not None and _anchor(before):
            before.append(sequel)
    for element in filter(_anchor, [main, *_shown(main, nested=True)]):
        parts = list(_shown(element, nested=False))
        title = next(map(_line, filter(_is_heading, parts)), chapter)
        place = {"chapter": [chapter], "link": [f"{address}#{_anchor(element)}"]}
        classes = {kind for part in (element, *parts) for kind in part.classes}
        weight = MINOR_WEIGHT if classes & MINOR_CLASSES else 1
        if text := _line(element):
            yield Passage(title, text, weight, _names(title, parts) | place)


def _as_page(passage: Passage) -> str:
    filters = [
        f'<meta data-pagefind-filter="{kind}[content]" content="{escape(name)}">'
        for kind, names in passage.names.items()
        for name in sorted(set(names))
    ]
    terms = escape(" ".join(passage.names["term"]))
    entries = escape(" ".join(passage.names["entry"]))
    # Pagefind parts words at a hyphen, but not at the dash of "Rayleigh–Ritz".
    text = escape(f"{passage.title}: {passage.text}").replace("–", "-")
    return f"""<html lang="en"><head>{"".join(filters)}
    <meta data-pagefind-meta="title[content]" content="{escape(passage.title)}">
    <meta data-pagefind-meta="entries[content]" content="{entries}">
    <meta data-pagefind-meta="defines[content]" content="{terms}"></head>
    <body><p data-pagefind-weight="{passage.weight}">{text}</p></body></html>"""


def write_index(site: Path, pages: Iterable[Path]) -> None:
    found = [
        passage
        for page in pages
        for passage in passages(
            page.relative_to(site).as_posix(), page.read_text(encoding="utf-8")
        )
    ]
    index = site / "pagefind"
    # Its files are named by their contents, so those of another build would pile up.
    shutil.rmtree(index, ignore_errors=True)
    (site / "search.json").unlink(missing_ok=True)  # Quarto's own, which nothing reads
    with TemporaryDirectory() as folder:
        for number, passage in enumerate(found):
            Path(folder, f"{number}.html").write_text(_as_page(passage), "utf-8")
        options = ["--silent", "--site", folder, "--output-path", str(index)]
        subprocess.run([sys.executable, "-m", "pagefind", *options], check=True)
