"""The manual's pages are listed, their cells run alone, and links to them hold."""

import re

import matplotlib.pyplot as plt
import pytest
import sklearn
from book_cells import MANUAL, open_cells

from sparsepc.studies.catalogue import STUDIES
from sparsepc.studies.store import PROJECT
from typeset.pages import study_links

CELLS = {
    f"{page.stem}-{number}": code
    for page in MANUAL
    for number, code in enumerate(open_cells(page), start=1)
}
DOCS = ["README.md", "CHANGELOG.md", "*/README.md", "docs/*.md"]


@pytest.mark.parametrize("name", CELLS)
@pytest.mark.filterwarnings("error", "ignore:FigureCanvasAgg")
def test_an_open_cell_runs_alone(name, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert "typeset" not in CELLS[name]
    with sklearn.config_context():
        exec(CELLS[name], {})
    plt.close("all")


def test_every_page_is_listed_in_the_manual_and_has_no_number():
    listed = (PROJECT / "_quarto-book.yml").read_text().split("  appendices:\n")[1]
    for page in MANUAL:
        assert f" {page.relative_to(PROJECT).as_posix()}\n" in listed
        assert re.match(r"# .*\.unnumbered\}\n", page.read_text()), page


def test_the_docs_link_to_files_that_exist():
    for doc in (doc for pattern in DOCS for doc in PROJECT.glob(pattern)):
        prose = re.sub(r"`[^`\n]*`", "", doc.read_text())
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (doc.parent / target).exists(), (doc, target)


def test_a_study_is_linked_to_the_pages_whose_code_calls_it(tmp_path):
    pages = {
        "index.qmd": '# Start {.unnumbered}\n\nCall `results("quoted")`.',
        "chapters/shared/_cell.qmd": '```{python}\nresults("one", n=2)\n```\n',
        "chapters/a.qmd": "# A {#sec-a}\n\n{{< include shared/_cell.qmd >}}",
        "manual/rules/b.qmd": '# B\n\n`{python} len(results("one"))`\n\n'
        '```{python}\n[results(name) for name in ("two", "three")]\n```\n',
    }
    for name, text in pages.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    a, b = "[A](/chapters/a.qmd)", "[B](/manual/rules/b.qmd)"
    assert study_links(tmp_path) == {"one": [a, b], "two": [b], "three": [b]}


def test_every_study_is_used_by_a_page():
    assert study_links(PROJECT).keys() == STUDIES.keys()
