"""The code cells of the book's pages, as a reader would copy them."""

import re

from sparsepc.studies.store import PROJECT
from typeset.pages import site_pages, with_includes

MANUAL = [p for p in site_pages(PROJECT) if p.is_relative_to(PROJECT / "manual")]
PAGES = [page for page in site_pages(PROJECT) if page not in MANUAL]


def cells(page):
    text = with_includes(page, PROJECT)
    return re.findall(r"^```\{python\}\n(.*?)^```", text, re.S | re.M)


def open_cells(page):
    return [code for code in cells(page) if "code-fold: false" in code]


def chapter_cells(name):
    """The open cells of a chapter, without the options that the page does not show."""
    found = open_cells(PROJECT / f"chapters/{name}.qmd")
    return [re.sub(r"^#\|.*\n", "", code, flags=re.M).rstrip() for code in found]


def experiment(chapter):
    (code,) = (code for code in chapter_cells(chapter) if "figure = draw(" in code)
    return code


def starter_and_solution(chapter):
    return [code for code in chapter_cells(chapter) if "sparsepc.exercises" in code]


def changed(code, *edits):
    """Make each edit, which is an old text followed by a new one."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code, old
        code = code.replace(old, new)
    return code
