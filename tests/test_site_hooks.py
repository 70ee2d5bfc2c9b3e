"""The hooks that finish the site, on pages small enough to read."""

from chapter_links import number_links
from search_index import passages


def test_links_get_numbers_in_place_of_titles(tmp_path):
    def page(*labels):
        targets = ("a.html", "b.html", "a.html#sec-x", "a.html#sec-x", "a.html#fig-y")
        return "".join(
            f'<a href="{target}" class="quarto-xref"><span>{label}</span></a>'
            for target, label in zip(targets, labels, strict=True)
        )

    (tmp_path / "a.html").write_text('<section id="sec-x" class="" data-number="5.2">')
    index = tmp_path / "index.html"
    index.write_text(
        page("5&nbsp; Why?", "Appendix B — API", "How", "5.2", "1"), "utf-8"
    )
    number_links(index)
    assert index.read_text() == page(
        "Chapter 5", "Appendix B", "Section 5.2", "5.2", "1"
    )


def test_each_passage_is_indexed_once_with_what_it_shows():
    page = r"""<main id="top"><header><h1>Title</h1></header><nav>Contents</nav>
    <p>Opening<br>words</p>
    <section id="one"><h2>1.1 One</h2>
    <p>A <dfn>term</dfn> <span class="math inline">\lambda_1</span>
    <span class="math inline">\frac{1}{n}</span></p>
    <details class="code-fold"><summary>Code</summary>plumbing</details>
    <div id="exr-a" class="theorem">
    <span class="theorem-title">Exercise</span> Why?</div>
    <details class="answer"><summary>Solution</summary>Because.</details>
    <dl><dt><dfn id="term-b">Big (B)</dfn></dt><dd>Large.</dd></dl>
    <div style="display: none"><div id="ref-a" class="csl-entry">Cited</div></div>
    </section></main>"""
    assert [
        (*passage.names["link"], passage.title, passage.text)
        for passage in passages("a.html", page)
    ] == [
        ("a.html#top", "Title", "Opening words"),
        ("a.html#one", "1.1 One", "A term λ1 …"),
        ("a.html#exr-a", "Exercise", "Why? Because."),
        ("a.html#term-b", "Big (B)", "Large."),
    ]


def test_a_passage_is_named_by_what_it_defines_and_documents():
    page = """<main><section id="fit"><h2>2.1 Model.fit(X)</h2><dfn>Big (B)</dfn>
    <dl><dt><span class="parameter-name">X, Y</span></dt>
    <dd>Sets <code>size_</code>, not <code>None</code>.</dd></dl></section></main>"""
    (passage,) = passages("a.html", page)
    assert passage.names["term"] == ["Big (B)", "Big", "B"]
    assert passage.names["entry"] == ["Model.fit", "fit", "X", "Y"]
    assert passage.names["mention"] == ["size_"]


def test_mathml_is_indexed_without_its_tex():
    formula = (
        "<semantics><mi>λ</mi><annotation>\\lambda</annotation></semantics></math>"
    )
    page = f"""<main id="top"><p>Let <math display="inline">{formula} be
    <math display="block">{formula}</p></main>"""
    assert [passage.text for passage in passages("a.html", page)] == ["Let λ be …"]
