"""What a render takes from its environment, with conda and without."""

import json
import subprocess
import sys

import pytest

import assets
from sparsepc.studies.store import PROJECT


@pytest.fixture
def provide(tmp_path, monkeypatch):
    """Install the assets of a prefix that holds these files; return the settings."""
    monkeypatch.chdir(tmp_path)

    def install(prefix, files):
        stand_in = f"../share/{assets.QUARTO_FONTS}/stand-in.ttf"
        (tmp_path / prefix).mkdir(exist_ok=True)
        for name in [*files, stand_in]:
            (tmp_path / prefix / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / prefix / name).write_text(name)
        assets.install(assets.gather(tmp_path / prefix, tmp_path / "share", {}))
        return [
            json.loads((assets.VENDOR / name).read_text())
            for name in ("settings.yml", "families.json")
        ]

    return install


CONDA = [f"fonts/{name}.ttf" for name in assets.FONTS] + [
    f"lib/node_modules/katex/{name}"
    for name in ("LICENSE", "dist/katex.min.js", "dist/katex.min.css")
]


def test_conda_supplies_the_fonts_and_katex(provide):
    settings, families = provide("conda", CONDA)
    script = settings["html-math-method"]["url"].lstrip("/") + "katex.min.js"
    assert script == (assets.VENDOR / "katex/katex.min.js").as_posix()
    assert (assets.VENDOR / "katex/katex.min.js").exists()
    assert (settings["css"], families["mono"]) == (["theme/fonts.css"], "Inconsolata")


def test_without_conda_nothing_absent_is_asked_for(provide):
    provide("conda", CONDA)
    settings, families = provide("venv", [])
    assert settings["html-math-method"] == {"method": "mathml"}
    assert settings["css"] == ["theme/mathml.css"]
    assert families == assets.STAND_INS
    left = {file.name for file in assets.VENDOR.rglob("*") if file.is_file()}
    assert left == {"stand-in.ttf", "settings.yml", "families.json"}


def test_a_package_from_another_folder_is_refused(tmp_path):
    hook = PROJECT / "theme/hooks/before_render.py"
    result = subprocess.run(
        [sys.executable, hook], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert 'pip install -e ".[book]"' in result.stderr
    assert "Traceback" not in result.stderr
