"""Do the stored files of a figure show a new drawing of it, round-off aside?"""

import base64
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image

# In points. It also bounds the scale of a text, which is a hundredth of its font size.
TOLERANCE = 0.001
GEOMETRY = {"d", "x", "y", "width", "height", "transform"}
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?")
# Clip paths, markers, hatches and images are named by a hash of unrounded numbers.
HASHED_ID = re.compile(r'(?<= id=")\w*[0-9a-f]{10}(?=")')
PNG = "data:image/png;base64,"


def shows_same(svg: Path, pdf: Path, drawing: bytes) -> bool:
    """Say whether both files are whole and the SVG looks the same as `drawing`.

    Geometry must agree to within TOLERANCE, and all else exactly.
    """
    try:
        old_parts, old_numbers = _read(svg.read_bytes())
        pdf_is_whole = pdf.read_bytes().rstrip().endswith(b"%%EOF")
    except (OSError, ValueError, ElementTree.ParseError):
        return False
    new_parts, new_numbers = _read(drawing)
    return (
        pdf_is_whole
        and old_parts == new_parts
        and np.allclose(old_numbers, new_numbers, rtol=0, atol=TOLERANCE)
    )


def _read(svg: bytes) -> tuple[list[object], list[float]]:
    """Split a drawing into the parts that must match and the numbers that may drift."""
    parts: list[object] = []
    numbers: list[float] = []
    for element in ElementTree.fromstring(_renumber(svg.decode())).iter():
        parts.append((element.tag, element.text, len(element)))
        for name, value in element.items():
            if name in GEOMETRY:
                parts.append((name, NUMBER.sub("#", value).split()))
                numbers.extend(map(float, NUMBER.findall(value)))
            elif value.startswith(PNG):
                parts.append((name, _pixels(value)))
            else:
                parts.append((name, value))
    return parts, numbers


def _renumber(svg: str) -> str:
    """Name each hashed id by its place in the file."""
    for place, name in enumerate(HASHED_ID.findall(svg)):
        svg = svg.replace(name, f"hashed-{place}")
    return svg


def _pixels(link: str) -> tuple[tuple[int, int], bytes]:
    """Decode an embedded image, since equal pixels may be compressed differently."""
    png = base64.b64decode(link.removeprefix(PNG))
    image = Image.open(io.BytesIO(png))
    return image.size, image.tobytes()
