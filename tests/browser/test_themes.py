"""What appears over a page can be read in both themes."""

import pytest
from built import PHONE, faint_text, resize, search, settle

pytestmark = pytest.mark.parametrize("theme", ["light", "dark"])


def test_search_results_have_contrast(visit, theme):
    page = visit("index.html", theme=theme)
    assert search(page, "penalty").count() >= 3
    assert not faint_text(page, ".pf-modal")


def test_the_bar_and_the_search_of_a_phone_have_contrast(visit, theme):
    page = visit("chapters/power.html", theme=theme)
    resize(page, PHONE)
    assert not faint_text(page, "#quarto-header")
    assert search(page, "penalty").count() >= 3
    assert not faint_text(page, ".pf-modal")


def test_a_copy_button_says_legibly_that_it_has_copied(visit, theme):
    page = visit("chapters/power.html", theme=theme)
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
    page.locator(".code-copy-button:visible").first.click()
    assert page.locator(".tooltip.show").inner_text() == "Copied!"
    assert not faint_text(page, ".tooltip")


def test_previews_have_contrast(visit, theme):
    for name, target in [
        ("speed", "#fig-"),
        ("speed", "#tbl-"),
        ("speed", "#ref-"),
        ("speed-ups", "#thm-"),
        ("speed-ups", "#eq-"),
    ]:
        page = visit(f"manual/{name}.html", theme=theme)
        page.locator(f"main p a[href*='{target}']").first.focus()
        page.locator(".tippy-box[data-state=visible]").wait_for()
        settle(page)
        assert not faint_text(page, "[data-tippy-root]"), target
        page.keyboard.press("Escape")
        page.locator("[data-tippy-root]").wait_for(state="detached")


def test_callouts_have_contrast(visit, theme):
    page = visit("index.html", theme=theme)
    callouts = "".join(
        f'<div class="callout callout-style-default callout-{kind} callout-titled">'
        '<div class="callout-header">Title</div><div class="callout-body">Text</div>'
        "</div>"
        for kind in ("note", "tip", "warning", "caution", "important")
    )
    page.locator("main").evaluate("(main, html) => main.innerHTML = html", callouts)
    assert not faint_text(page, "main")
