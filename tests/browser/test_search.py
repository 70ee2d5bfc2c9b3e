"""Search finds what a student types, and opens each hit with the match on screen."""

import re
from urllib.parse import urlsplit

import pytest
from built import LAPTOP, PHONE, SITE, search, settle
from lxml.html import parse

from search_index import _line

MATCH = "mark:focus"
UNCOVERED = """mark => {
  const { x, y, width, height } = mark.getClientRects()[0];
  return mark.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
FORMULAS = "main .math annotation"
SPELLINGS = [
    ("El Niño", "el nino"),
    ("standardised", "standardized"),
    ("centring", "centering"),
    ("tumours", "tumors"),
    ("cross-validation", "cross validation"),
    ("loading", "What is a loading?"),
]


def in_the_site(path):
    """Yield each page's name, with each of its elements that an XPath finds."""
    for file in sorted(SITE.rglob("*.html")):
        for element in parse(file).xpath(path):
            yield file.relative_to(SITE).as_posix(), element


def address(name, element):
    """The link to the passage that holds an element."""
    holders = element.xpath(
        "ancestor-or-self::*[@id][self::main or self::section or self::dfn"
        " or contains(concat(' ', @class, ' '), ' theorem ')]"
        " | ancestor-or-self::details[@class='answer']/preceding-sibling::*[1]"
    )
    return f"{name}#{holders[-1].get('id')}"


def typed(element):
    """What a reader would type for a term: "L1 norm", and no TeX."""
    return _line(element).replace("…", "").strip()


def first_hits(page, query):
    links = search(page, query).evaluate_all("all => all.slice(0, 3).map(a => a.href)")
    return [
        f"{link.path.removeprefix(f'/{SITE.name}/')}#{link.fragment}"
        for link in map(urlsplit, links)
    ]


def open_hit(page, link):
    """Follow a hit, and return its match once that is in plain view."""
    link.click()
    match = page.locator(MATCH)
    match.wait_for()
    settle(page)
    assert match.evaluate(UNCOVERED)
    return match


def link_to(page, query, target):
    name, anchor = target.split("#")
    links = search(page, query)
    return links.and_(page.locator(f"[href*='{name}'][href$='#{anchor}']"))


@pytest.fixture
def page(visit):
    page = visit("index.html")
    page.locator("pagefind-input").evaluate("box => box.debounce = 0")
    return page


@pytest.fixture(scope="module")
def definitions(root):
    """Each defined term, with the passages that define it."""
    found = {}
    for name, term in in_the_site("//main//dfn"):
        found.setdefault(typed(term).lower(), set()).add(address(name, term))
    found.pop("", None)
    assert found, "The book defines no term."
    return found


def test_every_entry_of_the_glossary_is_a_definition(root):
    entries = parse(SITE / "chapters/glossary.html").xpath("//main//dt")
    anchors = {anchor for entry in entries for anchor in entry.xpath("dfn/@id")}
    assert len(anchors) == len(entries) > 0
    assert list(in_the_site("//main//p//dfn")), "No chapter defines a term."


def test_every_term_finds_its_definitions_among_the_first_three_hits(page, definitions):
    hits = {term: first_hits(page, term) for term in definitions}
    assert not {
        term: (places, hits[term])
        for term, places in definitions.items()
        if not places <= set(hits[term])
    }


def test_a_plural_finds_the_definition_of_its_singular(page, definitions):
    nouns = {"loading", "eigenvalue", "score", "task", "support"} & set(definitions)
    assert nouns
    for noun in nouns:
        assert definitions[noun] <= set(first_hits(page, f"{noun}s")), noun


@pytest.mark.parametrize("name", ["weight_", "min_penalty", "n_components"])
def test_a_setting_or_attribute_finds_its_entry_first(page, name):
    entries = in_the_site(f"//dt//*[.='{name}']")
    mentions = in_the_site(f"//dd//code[.='{name}']")
    places = [address(*found) for found in list(entries) or mentions]
    assert first_hits(page, name)[0] in places
    assert open_hit(page, search(page, name).first).inner_text() == name


@pytest.mark.parametrize(
    "name", ["FantopePCA", "MetaSparsePCA.adapt", "fit_covariances"]
)
def test_a_class_or_function_finds_its_entry_first(page, name):
    title = search(page, name).first.inner_text()
    assert re.match(rf"(.* — |\w+\.)?{re.escape(name)}($|[ (])", title)


def test_spelling_does_not_change_the_hits(page):
    for first, second in SPELLINGS:
        assert first_hits(page, first) == first_hits(page, second) != [], second


def test_a_word_that_the_book_lacks_is_not_exchanged_for_another(page):
    for query in ("elbowroom", "outlandish", "sparse overcoat", "eigenzebra", "?"):
        assert search(page, query).count() == 0, query
    assert search(page, "eigenv").count() > 0


def test_tex_and_navigation_are_not_searched(page):
    search(page, "theorem")
    assert "\\" not in page.locator("pagefind-results").inner_text()
    for query in ("mathbb", "operatorname", '"table of contents"'):
        assert search(page, query).count() == 0, query


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
@pytest.mark.parametrize("query", ["cross-validation", "scree plots", "converging"])
def test_a_hit_opens_with_its_match_on_screen(visit, query, width):
    for place in range(3):
        page = visit("index.html", width)
        links = search(page, query)
        assert links.count() > 0
        if place < links.count():
            word = open_hit(page, links.nth(place)).inner_text()
            assert any(part[:4] in word.lower() for part in re.split("[ -]", query))


def test_a_definition_opens_at_its_term(visit):
    found = [pair for pair in in_the_site("//main//section/p/dfn") if typed(pair[1])]
    for name, term in found[:: 1 + len(found) // 6]:
        page = visit("index.html")
        match = open_hit(page, link_to(page, typed(term), address(name, term)))
        assert match.evaluate("mark => mark.closest('dfn') !== null"), typed(term)


def test_a_hit_in_a_solution_opens_that_solution(page):
    for name, answer in in_the_site("//details[@class='answer']"):
        question = answer.getprevious().text_content().lower()
        prose = " ".join(answer.xpath("p/text()"))
        for phrase in re.findall(r"(?<= )[a-z]{6,} [a-z]{6,}(?= )", prose):
            is_own = not any(word[:5] in question for word in phrase.split())
            if is_own and search(page, f'"{phrase}"').count() == 1:
                open_hit(page, link_to(page, f'"{phrase}"', address(name, answer)))
                assert page.locator("details.answer[open]").count() == 1
                assert page.locator(f"details.answer[open] {MATCH}").count() == 1
                return
    pytest.fail("No solution has a phrase of its own.")


def test_a_second_hit_for_the_same_words_opens_without_a_new_page(page):
    open_hit(page, search(page, "Fantope").first)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    open_hit(page, search(page, "Fantope").first)
    assert page.locator(".pf-modal").is_hidden()


def test_search_works_by_keyboard(page):
    page.keyboard.press("/")
    page.locator(".pf-input:focus").wait_for()
    page.keyboard.press("Escape")
    page.locator(".pf-trigger-btn:focus").press("Enter")
    page.locator(".pf-input:focus").wait_for()
    search(page, "deflation")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.locator(MATCH).wait_for()


def test_marking_keeps_every_formula(visit):
    name = "chapters/sparse-power.html"
    intact = visit(name).locator(FORMULAS).all_text_contents()
    page = visit(f"{name}?q=lambda&q=sign&q=max&q=sparse")
    page.locator("main mark").first.wait_for(state="attached")
    assert page.locator(FORMULAS).all_text_contents() == intact != []
    assert page.locator("math mark, .katex-error").count() == 0
