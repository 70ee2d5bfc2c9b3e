"""The sources of the site's pages: the book's chapters, and the manual."""

import re
from pathlib import Path

INCLUDE = re.compile(r"\{\{< include (\S+) >\}\}")
QUOTED = r"""["']([\w-]+)["']"""


def site_pages(root: Path) -> list[Path]:
    """Return every page. A file whose name starts with `_` is only for including."""
    chapters = sorted(root.glob("chapters/[!_]*.qmd"))
    manual = sorted(root.glob("manual/**/[!_]*.qmd"))
    return [root / "index.qmd", *chapters, *manual]


def with_includes(page: Path, root: Path) -> str:
    """Return a page's text with what it includes, by a path from it or from `/`."""

    def included(found: re.Match[str]) -> str:
        folder = root if found[1].startswith("/") else page.parent
        text = (folder / found[1].lstrip("/")).read_text(encoding="utf-8")
        return INCLUDE.sub(included, text)

    return INCLUDE.sub(included, page.read_text(encoding="utf-8"))


def _studies_called(text: str) -> set[str]:
    # Code that the prose only quotes does not count.
    code = "\n".join(re.findall(r"\{python\}(\n.*?\n```|.*?`)", text, re.S))
    named = re.findall(rf"\bresults\(\s*{QUOTED}", code)
    loops = re.findall(r"\bresults\(\w.* for \w+ in (.*)", code)
    return {*named, *re.findall(QUOTED, "\n".join(loops))}


def study_links(root: Path) -> dict[str, list[str]]:
    """For each study, return a link to each page that calls `results` with its name."""
    links: dict[str, list[str]] = {}
    for page in site_pages(root):
        text = with_includes(page, root)
        heading = re.search(r"^# (.*?)\s*(\{.*\})?$", text, re.M)
        title = heading[1] if heading else page.stem
        link = f"[{title}](/{page.relative_to(root).as_posix()})"
        for study in _studies_called(text):
            links.setdefault(study, []).append(link)
    return links
