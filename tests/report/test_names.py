"""Long names stay distinct, in the prose and in every figure."""

import numpy as np
import pandas as pd
import pytest
from words import said

from table_report.figures.canvas import labels
from table_report.names import distinct

ITEMS = [
    f"In the last twelve months, how often was {what} {how} at your place of work?"
    for what in ("your pay", "the food", "your desk")
    for how in ("fair", "too small")
]


def test_items_keep_the_words_that_tell_them_apart():
    cut = distinct([*ITEMS, "age"], 40)
    assert cut[ITEMS[3]] == "In the last…food too small…"
    assert cut["age"] == "age"


def test_a_name_is_wrapped_at_an_underscore():
    names = ["od280/od315_of_diluted_wines", "a_b c"]
    assert labels(names, names) == ["od280/od315_of_diluted_\nwines", "a_b c"]


def test_any_names_get_short_labels_of_their_own(rng):
    pieces = ["a" * 30, "long shared words ", "x", "y_", " ", "…", "名前" * 9, "1"]
    for _ in range(300):
        names = {"".join(rng.choice(pieces, rng.integers(1, 9))) for _ in range(12)}
        cut = distinct(sorted(names), 30)
        assert len(set(cut.values())) == len(names)
        assert max(map(len, cut.values())) <= 35


@pytest.mark.parametrize("narrow", [False, True])
def test_figures_and_prose_use_them(report_on, rng, narrow):
    X = rng.standard_normal((120, 6)) + 2 * rng.standard_normal((120, 1))
    table = pd.DataFrame(X, columns=ITEMS).assign(site=np.resize(ITEMS, 120))
    report = report_on(table, task="vsite")
    assert "food too small" in said(report.verdict())
    for plot in (report.plot_members, report.plot_weights, report.plot_tasks):
        figure = plot(narrow)
        figure.draw_without_rendering()
        ticks = figure.axes[0].get_yticklabels()
        assert len({tick.get_text() for tick in ticks}) == len(ticks) >= 6
        boxes = [tick.get_window_extent() for tick in ticks]
        assert all(box.count_overlaps(boxes) == 1 and box.x0 >= 0 for box in boxes)
