"""A reader can find their way round a page, and back to where they were."""

import pytest
from built import LAPTOP, PHONE, SITE, resize, settle
from lxml.html import parse

LEAVES_PAGE = "a[contains(@href, '.html') and not(contains(@href, '{}'))]"


def pages_with(path):
    files = sorted(SITE.rglob("*.html"))
    return [f.relative_to(SITE).as_posix() for f in files if parse(f).xpath(path)]


def test_a_solution_is_still_open_after_going_back(visit):
    name = pages_with("//details[@class='answer']//a[contains(@href, '.html')]")[0]
    # In the browser, a link within the page also comes to hold the page's name.
    leaves = LEAVES_PAGE.format(name)
    page = visit(name)
    answer = page.locator(f"xpath=//details[@class='answer'][.//{leaves}]").first
    link, here = answer.locator(f"xpath=.//{leaves}").first, page.url
    answer.locator("summary").first.click()
    link.click()
    page.wait_for_url(lambda url: not url.startswith(here))
    page.go_back()
    settle(page)
    assert page.locator("details.answer[open]").count() == 1
    assert 0 < link.bounding_box()["y"] < 800


def test_every_page_with_sections_lists_them_for_a_phone(root):
    listed = pages_with("//main//nav[@id='TOC-body']")
    assert listed == pages_with("//main//section/h2") != []


@pytest.mark.parametrize("width", [PHONE, 767, 768, 991, 992, LAPTOP])
def test_one_table_of_contents_is_in_view_and_leads_to_a_section(visit, width):
    page = visit("chapters/power.html")
    resize(page, width)
    link = page.locator("nav[role=doc-toc]:visible > ul > li > a")
    assert page.locator("nav[role=doc-toc]:visible").count() == 1
    assert link.first.bounding_box()["y"] < 400
    section = page.locator(link.nth(2).evaluate("link => link.hash"))
    link.nth(2).click()
    settle(page)
    assert -1 < section.locator("h2").bounding_box()["y"] < 200
