"""A figure as Markdown, which gives a phone the narrow drawing and a page the wide."""

import base64
import html
import io
import re

from matplotlib.figure import Figure

from ..text import typst_code

PHONE = "(max-width: 600px)"


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", dpi=200, metadata={"Date": None})
    return text.getvalue()


def _address(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def _typst_string(text: str) -> str:
    """Spell out the marks that would end the string, or that Quarto would act on."""
    spelt = re.sub(r'["\\`{\n]', typst_code, text)
    return f'"{spelt}"'


def embedded(wide: Figure, narrow: Figure, alt: str) -> str:
    svg = _svg(wide)
    picture = (
        f'<p><picture><source media="{PHONE}" srcset="{_address(_svg(narrow))}">'
        f'<img src="{_address(svg)}" alt="{html.escape(alt)}"></picture></p>'
    )
    image = (
        f"#image(bytes({_typst_string(svg)}), width: 100%, alt: {_typst_string(alt)})"
    )
    return f"```{{=html}}\n{picture}\n```\n\n```{{=typst}}\n{image}\n```"
