"""Fonts and KaTeX, copied into the project so that the site makes no outside request.

The conda environment has them. Without it, Quarto's own fonts and MathML stand in.
"""

import json
from pathlib import Path

VENDOR = Path("theme/vendor")
FONTS = ["Inconsolata-Regular", "Inconsolata-Bold"] + [
    f"IBMPlexSans-{face}" for face in ("Regular", "Italic", "SemiBold")
]
QUARTO_FONTS = "formats/revealjs/reveal/dist/theme/fonts/source-sans-pro"
HOUSE = {
    "sans": "IBM Plex Sans",
    "sans-bold": "IBM Plex Sans SmBld",
    "mono": "Inconsolata",
    "mono-scale": 1,
}
# Typst carries DejaVu Sans Mono. Scaled, it is as wide as Inconsolata, so lines fit.
STAND_INS = {
    "sans": "Source Sans Pro",
    "sans-bold": "Source Sans Pro",
    "mono": "DejaVu Sans Mono",
    "mono-scale": 0.83,
}


def gather(
    prefix: Path, quarto_share: Path, live: dict[str, bytes]
) -> dict[str, bytes]:
    """Return the files of theme/vendor, with the settings that say which are there."""
    fonts = [prefix / "fonts" / f"{name}.ttf" for name in FONTS]
    styles = []
    if all(font.exists() for font in fonts):
        families = HOUSE
        styles.append("theme/fonts.css")
    else:
        families, fonts = STAND_INS, list((quarto_share / QUARTO_FONTS).glob("*.ttf"))
    sources = {f"fonts/{font.name}": font for font in fonts}

    katex = prefix / "lib/node_modules/katex"
    if katex.exists():
        maths = {"method": "katex", "url": f"/{VENDOR}/katex/"}
        for name in ("LICENSE", "dist/katex.min.js", "dist/katex.min.css"):
            sources[f"katex/{Path(name).name}"] = katex / name
        for font in katex.glob("dist/fonts/*.woff2"):
            sources[f"katex/fonts/{font.name}"] = font
    else:
        maths = {"method": "mathml"}
        styles.append("theme/mathml.css")

    settings = {"css": styles, "html-math-method": maths, "live": bool(live)}
    files = {name: source.read_bytes() for name, source in sources.items()}
    files |= {f"live/{name}": content for name, content in live.items()}
    return files | {
        "families.json": json.dumps(families).encode(),
        "settings.yml": json.dumps(settings).encode(),
    }


def install(files: dict[str, bytes]) -> None:
    """Touch only what differs, since `quarto preview` renders again on any change."""
    for path in list(VENDOR.rglob("*")):
        if path.is_file() and path.relative_to(VENDOR).as_posix() not in files:
            path.unlink()
    for name, content in files.items():
        path = VENDOR / name
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
