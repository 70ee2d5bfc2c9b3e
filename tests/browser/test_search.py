"""Search finds what a student types, and following a hit harms no formula."""

import json
import re

import pytest
from built import SITE, search

FORMULAS = "main .math annotation"
MARKED = ["lambda", "sign", "max"]  # words that are also TeX commands
# A query, and a pattern for the address of one of its first three hits.
QUERIES = {
    "El Nino": "el-nino",
    "Southern Oscillation": "el-nino",
    "eigengap": "theory.*#the-target|power.*#the-iteration",
    "L1 norm": "sparse-power",
    "MetaSparsePCA.adapt": "reference.*#metasparsepca-adapt",
    "fit_covariances": "reference.*#metasparsepca-fit_covariances",
    "PowerPCA.fit_covariance": "reference.*#powerpca-fit_covariance",
    "sparse_power_path": "reference.*#sparse_power_path",
    "FantopePCA": "reference.*#fantopepca",
    "cross validation": "tuning",
    "Ky Fan": "fantope.*fan",
    "soft thresholding": "sparse-power.*soft",
    "missing values": "meta.*#sec-missing",
    "tumors": "brains-and-tumours",
    "duality gap": "fantope.*certificate",
    "what is the SVD?": "pca",
    "how many components": "tuning.*#how-many-components",
    "lasso": "sparse-power",
    "rho": "fantope|reproducing.*#notation",
    "Witten": "references",
}
SPELLINGS = [
    ("lambda", "λ"),
    ("El Niño", "el nino"),
    ("standardise", "standardization"),
    ("centring", "centering"),
    ("cross-validation", "crossvalidation"),
    ("eigengap", "eigen gap"),
    ("Fantope", "Fantpoe"),
]


def addresses(links):
    return links.evaluate_all("links => links.map(link => link.href)")


def test_a_query_leads_to_the_passage_that_explains_it(visit):
    page = visit("index.html")
    found = {query: addresses(search(page, query))[:3] for query in QUERIES}
    assert not {
        query: hits
        for query, hits in found.items()
        if not any(re.search(f"/({QUERIES[query]})", hit) for hit in hits)
    }


def test_spelling_does_not_change_the_hits(visit):
    page = visit("index.html")
    for spellings in SPELLINGS:
        first, second = (
            [re.sub(r"\?[^#]*", "", hit) for hit in addresses(search(page, query))]
            for query in spellings
        )
        assert first == second, spellings


def test_snippets_show_the_match_and_no_tex(visit):
    page = visit("index.html")
    for query in ("lambda", "max", "leverage", "<b>norm"):
        search(page, query)
        snippets = page.locator(".search-result-text")
        assert snippets.locator("mark").count() > 0
        assert snippets.locator(".katex-error, b").count() == 0
        assert not re.search(r"\\[a-z(]|[_^]\{", " ".join(snippets.all_inner_texts()))


def test_only_what_a_reader_sees_is_indexed(root):
    entries = json.loads((SITE / "search.json").read_text(encoding="utf-8"))

    def pages_with(text):
        return {e["href"].partition("#")[0] for e in entries if text in e["text"]}

    assert pages_with("Foundations and Trends") == {"chapters/references.html"}
    assert not pages_with('results("elnino-maps")')
    assert pages_with("def project_fantope") == {"chapters/fantope.html"}


@pytest.mark.parametrize("query", MARKED)
def test_following_a_hit_marks_words(visit, query):
    page = visit("index.html")
    search(page, query).first.click()
    page.wait_for_url("**/chapters/**")
    assert page.locator("main mark").count() > 0


@pytest.mark.parametrize("name", ["chapters/pca.html", "chapters/sparse-power.html"])
def test_marking_keeps_every_formula(visit, name):
    intact = visit(name).locator(FORMULAS).all_text_contents()
    for query in MARKED:
        marked = visit(f"{name}?q={query}").locator(FORMULAS).all_text_contents()
        assert marked == intact != [], query


def test_marks_ignore_accents_and_go_with_the_query(visit):
    page = visit("chapters/el-nino.html?q=el%20nino")
    text = page.locator("main").text_content()
    assert "Niño" in page.locator("main mark").all_inner_texts()
    search(page, "ocean")
    assert page.locator("main mark").count() == 0
    assert page.locator("main").text_content() == text
