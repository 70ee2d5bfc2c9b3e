"""Round-off leaves a figure's files alone, and any visible change rewrites them."""

import base64
import io
import os
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from sparsepc.studies.figures.style import panels, save

BOTH = {"fig.svg", "fig.pdf"}


def draw(
    noise=0.0,
    moved=0.0,
    label="error 0.0001",
    colour="#222222",
    size=9,
    opacity=0.5,
    image_cell=0.3,
    mesh_cell=0.3,
    tick=1.0,
    points=5,
):
    figure, (lines, image, mesh) = panels(3)
    heights = np.array([0.1, 0.7, 0.4 + moved, 0.9, 0.2]) + noise
    lines.plot(heights[:points], "o-", color=colour, alpha=opacity)
    lines.bar([1, 3], heights[:2], hatch="//")
    lines.scatter(range(5), heights / 2)
    lines.text(2, 0.9, "a", fontsize=size)
    lines.set(xlabel=label, xticks=[0, tick, 4], xticklabels="abc", ylim=(0, 1))
    image.imshow(np.array([[0, image_cell], [0.6, 1]]) + noise)
    mesh.pcolormesh(np.array([[0, mesh_cell], [0.6, 1]]) + noise)
    figure.get_layout_engine().set(w_pad=0.04 + noise)
    return figure


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original") / "figures"
    save(draw(), folder, "fig")
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "figures")


def written(figure, folder):
    """Save the figure, and name the files that this wrote."""
    for file in folder.iterdir():
        os.utime(file, (0, 0))
    save(figure, folder, "fig")
    return {file.name for file in folder.iterdir() if file.stat().st_mtime}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("fig.*")}


@pytest.mark.parametrize("noise", [1e-15, -1e-12, 1e-7])
def test_round_off_leaves_both_files_alone(folder, tmp_path, noise):
    before = contents(folder)
    save(draw(noise), tmp_path, "fig")
    assert contents(tmp_path)["fig.svg"] != before["fig.svg"]
    assert not written(draw(noise), folder)
    assert contents(folder) == before


def test_an_image_compressed_another_way_is_left_alone(folder):
    svg = folder / "fig.svg"
    text = svg.read_text()
    (packed,) = re.findall(r'base64,([^"]*)', text)
    loose = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(packed))).save(
        loose, "png", compress_level=0
    )
    svg.write_text(text.replace(packed, base64.b64encode(loose.getvalue()).decode()))
    assert not written(draw(), folder)


@pytest.mark.parametrize(
    "change",
    [
        {"moved": 0.001},  # about a tenth of a point
        {"label": "error 0.0002"},
        {"colour": "#222223"},
        {"size": 9.25},
        {"opacity": 0.51},
        {"image_cell": 0.31},
        {"mesh_cell": 0.31},
        {"tick": 1.01},
        {"points": 4},
    ],
    ids=str,
)
def test_a_real_change_rewrites_both_files(folder, change):
    before = contents(folder)
    save(draw(**change), folder, "fig")
    after = contents(folder)
    assert {name for name in after if after[name] != before[name]} == BOTH


@pytest.mark.parametrize("name", sorted(BOTH))
@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(b"\xff\xfe"),
        lambda file: file.write_bytes(file.read_bytes()[:-100]),
    ],
    ids=["deleted", "empty", "not text", "cut short"],
)
def test_a_lost_or_damaged_file_comes_back(folder, name, damage):
    before = contents(folder)
    damage(folder / name)
    save(draw(), folder, "fig")
    assert contents(folder) == before


def test_a_damaged_image_comes_back(folder):
    before = contents(folder)
    (folder / "fig.svg").write_bytes(before["fig.svg"].replace(b"iVBOR", b"AAAAA"))
    save(draw(), folder, "fig")
    assert contents(folder) == before


def test_a_save_that_fails_at_the_pdf_is_done_again(folder, monkeypatch):
    figure = draw(moved=0.1)
    savefig = figure.savefig

    def svg_only(target, **options):
        if options.get("format") != "svg":
            raise KeyboardInterrupt
        savefig(target, **options)

    monkeypatch.setattr(figure, "savefig", svg_only)
    with pytest.raises(KeyboardInterrupt):
        save(figure, folder, "fig")
    assert written(draw(moved=0.1), folder) == BOTH
