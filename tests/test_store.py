"""The study runner and its stored tables."""

import subprocess
import sys
from itertools import islice

import pandas as pd
import pytest

from run import merge
from sparsepc import power_method
from sparsepc.studies import store
from sparsepc.studies.catalogue import STUDIES
from sparsepc.studies.real.datasets import cache_folder
from sparsepc.studies.runner import Study
from timing import rematch

STORED = [study for study in STUDIES.values() if study.stored]
SLOW = ("paper-rivals", "real-sharing", "real-novel", "real-rule")


def draw(rng, size):
    yield {"value": size * rng.random()}


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "RESULTS", tmp_path)
    study = Study("toy", draw, {"size": [1, 2]}, repetitions=3)
    study.write(study.path, n_jobs=1)
    return study


def test_results_depend_on_neither_workers_nor_the_rest_of_the_grid():
    study = STUDIES["starts"].vary(repetitions=2)
    serial = study.compute(n_jobs=1)
    pd.testing.assert_frame_equal(serial, study.compute(n_jobs=2))
    part = study.vary(strength=2).compute(n_jobs=1)
    assert part.share.tolist() == serial[serial.strength == 2].share.tolist()


def test_changed_settings_never_get_the_stored_table():
    study = STUDIES["starts"]
    assert study.table(repetitions=1, strength=[1]).strength.tolist() == [1, 1, 1]
    with pytest.raises(ValueError, match="no setting"):
        study.table(strenght=[1])


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-9], lambda text: "", lambda text: text[5:]]
)
def test_a_damaged_table_names_its_remedy(study, damage):
    study.path.write_text(damage(study.path.read_text()))
    with pytest.raises(store.DamagedTableError, match=r"\./run reproduce toy"):
        study.table()


def test_an_interrupted_write_leaves_the_old_table(study, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = study.path.read_bytes()
    monkeypatch.setattr(store.os, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        study.vary(seed=2).write(study.path, n_jobs=1)
    assert [file.read_bytes() for file in study.path.parent.iterdir()] == [before]


def test_the_code_hash_sees_code_but_not_comments(tmp_path):
    file, hashes = tmp_path / "a.py", []
    for text in ('"""One."""\nx = 1', '"""Two."""\nx = 1  # why', '"""One."""\nx = 2'):
        file.write_text(text)
        hashes.append(store.code_hash([file]))
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("study", STORED, ids=lambda study: study.name)
def test_stored_rows_are_what_the_code_now_gives(study):
    stored, record = study.load()
    assert record["settings"] == study.settings
    if study.prepare and not all(
        (cache_folder() / name).exists() for name in ("ABIDE_pcp", "tcga-rppa")
    ):
        pytest.skip("the real data are not in the cache")
    if study.name == "real-variables":
        pytest.skip("its one repetition is too slow; the build checks its code hash")
    cell, repetition = study.jobs()[0]
    rows = study.trial(study.generator(cell, repetition), **cell)
    fresh = pd.DataFrame(islice(rows, 3 if study.name in SLOW else 40))
    fresh = fresh.drop(columns="seconds", errors="ignore")
    first = stored.loc[: len(fresh) - 1, fresh.columns]
    pd.testing.assert_frame_equal(first, fresh, check_dtype=False, rtol=1e-3, atol=1e-4)


def test_a_benchmark_run_keeps_an_absent_peers_comparison():
    old = pd.DataFrame(
        {"problem": "a", "method": ["sparsepc", "fps"], "seconds": [1, 50], "ours": 1}
    )
    new = pd.DataFrame(
        {"problem": "a", "method": ["sparsepc"], "seconds": [2], "ours": 2}
    )
    merged = merge(old, new).set_index("method")
    assert (merged.seconds / merged.ours).to_dict() == {"fps": 50, "sparsepc": 1}


def test_a_rematch_reports_the_median_round_of_the_quickest_setting():
    ours = iter([1, 1, 2, 2, 9, 1, 1, 1, 1, 1])
    quick, slow = iter([10, 18, 50, 8, 12]), iter([11, 40, 11, 30, 30])
    contenders = [
        {"setting": "quick", "seconds": 1, "again": quick.__next__},
        {"setting": "slow", "seconds": 2, "again": slow.__next__},
    ]
    kept = rematch(ours.__next__, contenders)  # the ratios are 10, 9, 11, 8 and 12
    assert (kept["setting"], kept["seconds"], kept["ours"]) == ("quick", 10, 1)


def test_the_command_lists_studies_and_writes_a_figure(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "sparsepc.studies", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "fig-winners" in run().stdout
    assert "no study named nonsense" in run("nonsense").stderr
    assert run("power-rate", "--out", "out", "--jobs", "1").returncode == 0
    names = {file.name for file in (tmp_path / "out").iterdir()}
    assert names == {"power-rate.csv", "fig-rate.svg", "fig-rate.pdf"}


def test_imports_are_followed_to_the_end():
    files = store.imported_files(store.PACKAGE / "studies/real/diagnostics.py")
    names = {file.name for file in files}
    assert {"datasets.py", "inputs.py", "tuning.py", "admm.py"} <= names
    assert "plots.py" not in names


def starve(rng, steps):
    fit = power_method(rng.normal(size=(9, 5)), start=[1] * 5, max_iter=steps)
    yield {"steps_taken": fit.n_iter}


def test_solves_that_fall_short_are_counted(tmp_path):
    Study("toy", starve, {"steps": [1, 10_000]}, 3).write(tmp_path / "a.csv", n_jobs=1)
    assert store.load(tmp_path / "a.csv", "")[1]["unconverged"] == 3
