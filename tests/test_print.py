"""The pages of the printed book: no holes, and each float beside its discussion."""

import re
from itertools import groupby

import numpy as np
import pypdfium2
import pytest
from pypdfium2.raw import FPDFText_GetUnicode

from sparsepc.studies.store import PROJECT

BOOK = PROJECT / "_book/book.pdf"
TOP, BOTTOM = 82, 771  # the text area of an A4 page, in points from the top
DEEPEST_GAP = 0.17  # as a share of that area: about seven lines
FLOAT = r"(?:Figure|Table|Listing)\s+[\dA-Z]+\.\d+"
NAME_ALONE = r"\nExercise\s\d+\.\d+\.$"


@pytest.fixture(scope="module")
def book():
    if not BOOK.exists():
        pytest.skip("the book is not built: ./run book")
    return pypdfium2.PdfDocument(BOOK)


@pytest.fixture(scope="module")
def ink(book):
    """For each page, which rows of its text area have anything printed on them."""
    images = (page.render(grayscale=True).to_numpy() for page in book)
    return [image.reshape(len(image), -1)[TOP:BOTTOM].min(1) < 253 for image in images]


@pytest.fixture(scope="module")
def headings(book):
    """Each heading's level, title, page, and depth in the text area."""
    height = book[0].get_height()
    return [
        (
            mark.level,
            mark.get_title(),
            to.get_index(),
            height - to.get_view()[1][1] - TOP,
        )
        for mark in book.get_toc()
        if (to := mark.get_dest())
    ]


def test_chapters_open_on_a_new_page(headings):
    chapters = [(page, depth) for level, _, page, depth in headings if level == 0]
    assert len({page for page, _ in chapters}) == len(chapters) > 15
    assert max(depth for _, depth in chapters) < 100  # room for the name of a part


def test_the_book_ends_with_the_solutions_and_leaves_out_the_manual(headings):
    titles = [title for level, title, _, _ in headings if level == 0]
    assert titles[-1] == "Solutions to the exercises"
    assert not {"Manual", "Installing", "API reference"} & set(titles)


def test_no_link_leads_to_a_source_file(book):
    targets = re.findall(rb"/URI\s*\((.*?)\)", BOOK.read_bytes())
    assert targets
    assert not [target for target in targets if not target.startswith(b"http")]


def test_the_book_is_short(book):
    assert len(book) <= 135


def test_no_heading_is_stranded(headings, ink):
    assert not [
        (title, page + 1)
        for _, title, page, depth in headings
        if not ink[page][round(depth) + 28 :].any()
    ]


def test_no_solution_leaves_its_name_behind(book):
    pages = (page.get_textpage().get_text_range().strip() for page in book)
    assert not [text[-20:] for text in pages if re.search(NAME_ALONE, text)]


def test_no_page_has_a_hole(headings, ink):
    openings = [page for level, _, page, _ in headings if level == 0]
    holes = {}
    for page in range(openings[0], len(ink)):
        rows = ink[page]
        if page + 1 in [*openings, len(ink)]:  # a chapter may end anywhere
            rows = np.trim_zeros(rows, "b")
        gap = max(len(list(run)) for printed, run in groupby(rows) if not printed)
        if gap > DEEPEST_GAP * (BOTTOM - TOP):
            holes[page + 1] = gap
    assert not holes


def test_floats_are_in_order_and_beside_their_discussion(book):
    captions, mentions = {}, {}
    for number, page in enumerate(book, start=1):
        text = page.get_textpage()
        for found in re.finditer(FLOAT, characters(text)):
            name = " ".join(found[0].split())
            if is_bold(text, found.start()):
                captions[name] = number
            else:
                mentions.setdefault(name, set()).add(number)
    assert len(captions) > 50
    for _, names in groupby(sorted(captions, key=series), key=series):
        numbers = [int(name.split(".")[1]) for name in names]
        assert numbers == list(range(1, len(numbers) + 1))
    assert not {
        name: (page, mentions.get(name))
        for name, page in captions.items()
        if not {page - 1, page} & mentions.get(name, set())
    }


def characters(text):
    """One character for each of the page's own indices."""
    codes = (FPDFText_GetUnicode(text, i) for i in range(text.count_chars()))
    return "".join(map(chr, codes))


def series(name):
    return name.split(".")[0]


def is_bold(text, index):
    return "Bold" in text.get_textobj(index).get_font().get_base_name()
