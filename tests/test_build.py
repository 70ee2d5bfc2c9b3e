"""The guards that make a faulty render fail, and the examples in the docs."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from pypdf import PdfWriter

from after_render import faults
from frozen import drop_stale_cells, run_chapters
from sparsepc.studies.store import PROJECT

needs_quarto = pytest.mark.skipif(
    not shutil.which("quarto"), reason="Quarto is not installed"
)


@pytest.mark.parametrize(
    ("pages", "faulty"), [(5, True), (6, False), (8, False), (9, True)]
)
def test_the_submission_must_have_six_to_eight_pages(tmp_path, pages, faulty):
    writer = PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(100, 100)
    writer.write(tmp_path / "report.pdf")
    assert bool(list(faults(tmp_path / "report.pdf"))) == faulty


@needs_quarto
@pytest.mark.parametrize("form", ["html", "typst"])
@pytest.mark.parametrize(
    ("text", "builds"),
    [
        (r"$\norm{x}$ [@fan1949]", True),
        ("See @fig-absent.", False),
        ("See @nobody2000.", False),
        (r"$\nonsense{x}$", False),
    ],
)
def test_a_faulty_document_fails_the_build(tmp_path, form, text, builds):
    (tmp_path / "_quarto.yml").write_text(
        re.sub(
            r"  pre-render:.*\n|profile:\n.*\n.*\n|    include-in-header:.*\n",
            "",
            (PROJECT / "_quarto.yml").read_text(),
        )
    )
    shutil.copytree(
        PROJECT / "theme", tmp_path / "theme", ignore=shutil.ignore_patterns("vendor")
    )
    shutil.copy(PROJECT / "references.bib", tmp_path)
    (tmp_path / "page.qmd").write_text(text)
    result = subprocess.run(
        ["quarto", "render", "page.qmd", "--to", form],
        cwd=tmp_path,
        capture_output=True,
    )
    assert (result.returncode == 0) == builds, result.stderr


def test_an_edit_under_code_drops_the_frozen_cells(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("code").mkdir()
    survived = []
    for text in ("x = 1", "x = 1", "x = 2"):
        Path("code/a.py").write_text(text)
        Path("_freeze").mkdir(exist_ok=True)
        drop_stale_cells()
        survived.append(Path("_freeze").exists())
    assert survived == [False, True, False]


def test_an_edit_to_any_page_drops_the_table_of_studies_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drop_stale_cells()
    for page in ("index", "manual/reproducing"):
        Path("_freeze", page).mkdir(parents=True)
    Path("index.qmd").write_text("# Edited")
    drop_stale_cells()
    assert Path("_freeze/index").exists()
    assert not Path("_freeze/manual/reproducing").exists()


@needs_quarto
def test_chapters_run_once_and_share_no_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("frozen.MOST_WORKERS", 1)
    Path("chapters/shared").mkdir(parents=True)
    cell = (
        "```{python}\nseen = 'mark' in dir()\nmark = 1\n```\n\nSeen: `{python} seen`.\n"
    )
    Path("index.qmd").write_text(f"# First {{#sec-first}}\n\n{cell}")
    Path("chapters/next.qmd").write_text(f"# Second {{#sec-second}}\n\n{cell}")
    Path("chapters/shared/_cell.qmd").write_text(cell)
    Path("manual/rules").mkdir(parents=True)
    for page, start in [("near", ".."), ("rules/far", "../.."), ("rules/root", "")]:
        include = "{{< include " + start + "/chapters/shared/_cell.qmd >}}"
        text = f"# Third {{#sec-third}}\n\n{include}\n\n`{{python}} mark`\n"
        Path(f"manual/{page}.qmd").write_text(text)
    run_chapters()
    for page, own, other in [
        ("index", "first", "second"),
        ("chapters/next", "second", "first"),
        ("manual/near", "third", "first"),
        ("manual/rules/far", "third", "first"),
        ("manual/rules/root", "third", "first"),
    ]:
        site, book = (
            Path(f"_freeze/{page}/execute-results/{form}.json").read_text()
            for form in ("html", "typ")
        )
        text = json.loads(site)["result"]["markdown"]
        assert site == book and "Seen: False." in text
        assert f"#sec-{own}" in text and other not in text
    monkeypatch.setenv("PATH", "")  # nothing is due, so Quarto is not needed
    run_chapters()
