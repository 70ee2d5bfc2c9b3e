"""Panels hold what they were given, refuse what cannot be drawn, and draw natively."""

import doctest

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sparsepc import exercises, sketch
from sparsepc.sketch import chart, curves, draw, image, weights

pytestmark = pytest.mark.filterwarnings("error", "ignore:FigureCanvasAgg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_each_kind_draws_its_numbers():
    figure = draw(
        curves([1, 10], {"a": [3, 4], "b": [[5, 6], [7, 8]]}, "x", "y", log="x"),
        weights([0.5, -0.2, 0], "stems", truth=[1, 0, 0]),
        image([[1, -4], [2, 0]]),
        chart([10, 20, 10], [5, 5, -5], [1, 2, 3]),
    )
    lines, stems, matrix, cells = figure.axes
    assert [list(line.get_ydata()) for line in lines.lines] == [[3, 4], [5, 7], [6, 8]]
    assert [text.get_text() for text in lines.get_legend().texts] == ["a", "b"]
    assert (lines.get_xscale(), lines.get_yscale()) == ("log", "linear")
    assert [top for _, (_, top) in stems.collections[0].get_segments()] == [
        0.5,
        -0.2,
        0,
    ]
    assert_array_equal(stems.lines[-1].get_ydata(), [1, np.nan, np.nan])
    assert matrix.collections[0].get_clim() == (-4, 4) and matrix.yaxis_inverted()
    assert cells.collections[0].get_array().tolist() == [[3, None], [1, 2]]


def test_a_panel_keeps_its_numbers_when_the_array_changes():
    v = np.ones(2)
    panel = weights(v)
    v *= 0
    assert panel.values["stems"].tolist() == [1, 1]


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_blank_panel_can_be_drawn(value):
    blank = np.full((2, 2), value)
    figure = draw(image(blank), weights(blank[0]), curves([0, 1], {"a": blank}))
    figure.draw_without_rendering()
    assert len(figure.axes) == 3


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: curves([1, 2], [3, 4]), "Give each line a name"),
        (lambda: curves([1, 2], {"a": [3]}), "'a' has length 1, but x has 2"),
        (lambda: curves([1], {"a": [3]}, log=True), "log must be"),
        (lambda: weights([[1, 2]]), r"v must be a vector, and has the shape \(1, 2\)"),
        (lambda: weights([]), "v must be a vector"),
        (lambda: weights([1], truth=[1, 2]), "The truth has length 2"),
        (lambda: image([1, 2]), "must be a matrix"),
        (lambda: chart([1], [1, 2], [1, 2]), "east has length 1"),
        (lambda: chart([0, 1, 5], [0, 0, 0], [1, 2, 3]), "east must be evenly spaced"),
        (lambda: draw([weights([1])]), "draw takes panels"),
        (draw, "draw takes panels"),
    ],
)
def test_bad_input_is_named(call, said):
    with pytest.raises((TypeError, ValueError), match=said):
        call()


@pytest.mark.parametrize("module", [sketch, exercises])
def test_the_example_runs(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed
