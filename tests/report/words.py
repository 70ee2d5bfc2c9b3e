import html
import re


def said(part):
    """Return the words that the HTML will show."""
    text = re.sub(r"`#[^`]*`\{=typst\}|\{=html\}|<!---->", "", part.data)
    return html.unescape(text.replace("`", ""))
