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
