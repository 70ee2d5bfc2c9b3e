"""An edit marks a stored table stale if, and only if, it changes what is computed."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sparsepc.studies import freshness, speed, store
from sparsepc.studies.catalogue import STUDIES, outdated, results
from sparsepc.studies.freshness import StaleResultWarning
from sparsepc.studies.probe import agrees, condense
from sparsepc.studies.runner import Study
from typeset.cells import stale_notice

FORMAT_1 = Path(__file__).with_name("format_1")
STORED = [name for name, study in STUDIES.items() if study.stored]
ASK = """
import json, sys
from joblib import parallel_config
from sparsepc.studies import catalogue
catalogue.STUDIES = {n: catalogue.STUDIES[n] for n in {*sys.argv[1:]} - {"speed"}}
if "speed" not in sys.argv:
    catalogue.speed.PATH.unlink()
with parallel_config("sequential"):
    print(json.dumps(list(catalogue.outdated())))
"""


class RoughGenerator(np.random.Generator):
    """The same draws with other last digits, as if from another processor."""

    def _roughen(self, draws):
        return draws * (
            1 + 1e-15 * np.random.default_rng(0).normal(size=np.shape(draws))
        )

    def standard_normal(self, *args, **kwargs):
        return self._roughen(super().standard_normal(*args, **kwargs))

    def normal(self, *args, **kwargs):
        return self._roughen(super().normal(*args, **kwargs))

    def uniform(self, *args, **kwargs):
        return self._roughen(super().uniform(*args, **kwargs))


def rough_probe(study, monkeypatch):
    exact = Study.generator
    monkeypatch.setattr(
        Study, "generator", lambda *args: RoughGenerator(exact(*args).bit_generator)
    )
    return study.run_probe(n_jobs=1)


@pytest.fixture(scope="module")
def race_stamps():
    return {race: speed.stamp(race) for race in speed.CONTESTS}


@pytest.fixture
def stale_after(tmp_path, race_stamps):
    """Edit a copy of the checkout, with no downloads, and ask it what is stale."""
    ignore = shutil.ignore_patterns("__pycache__")
    for folder in ("code", "benchmarks", "data/results"):
        shutil.copytree(store.PROJECT / folder, tmp_path / folder, ignore=ignore)
    (tmp_path / "_quarto.yml").touch()
    # The benchmark starts current, whether or not anyone has timed this code.
    races = pd.DataFrame({"problem": list(race_stamps)})
    store.save(tmp_path / "data/results/speed.csv", races, {"problems": race_stamps})
    paths = {"PYTHONPATH": str(tmp_path / "code"), "SPARSEPC_DATA": str(tmp_path)}

    def ask(edits, names):
        for file, old, new in edits:
            (path,) = tmp_path.rglob(file)
            assert old in path.read_text()
            path.write_text(path.read_text().replace(old, new))
        command = [sys.executable, "-c", ASK, *names]
        return set(json.loads(subprocess.check_output(command, env=os.environ | paths)))

    return ask


@pytest.mark.parametrize(
    ("file", "old", "new", "stale", "current"),
    [
        ("single/simulations.py", "float = 3", "float = 3.05", ["recovery"], ["leak"]),
        ("sparse/starts.py", "N_STARTS = 16", "N_STARTS = 4", ["starts"], ["leak"]),
        ("harder.py", "= 2.0, 1.75", "= 2.05, 1.75", ["leak"], ["restrict"]),
        ("real/fits.py", "3, 0.95", "3, 0.94", ["real-pooling"], ["leak"]),
        (
            "fantope/admm.py",
            "RELAXATION = 1.8",
            "RELAXATION = 1.2",
            ["speed"],
            ["recovery"],
        ),
        ("peers.R", "<- 0.3", "<- 0.4", ["speed"], ["leak"]),
    ],
)
def test_a_changed_result_is_noticed(stale_after, file, old, new, stale, current):
    found = stale_after([(file, old, new)], stale + current)
    assert found >= set(stale) and found.isdisjoint(current)


def test_edits_that_alter_no_result_mark_nothing(stale_after):
    edits = [
        ("core/settings.py", " must be ", " has to be "),
        ("search.py", "joiners", "newcomers"),
        ("sparsepc/datasets.py", "np.sqrt(strength)", "strength**0.5"),
        ("races.py", "fantope.goals import TOL", "fantope.solve import TOL"),
        ("peers.R", "\n\n", "\n\n# A remark.\n"),
    ]
    names = ["recovery", "leak", "rank", "real-pooling", "real-dependence", "speed"]
    assert stale_after(edits, names) == set()


def test_the_stored_tables_are_current():
    # The benchmark is left out: no test may call for timing a machine.
    assert outdated().keys() <= {"speed"}


@pytest.mark.parametrize("name", STORED)
def test_a_stored_probe_holds_under_other_round_off(name, monkeypatch):
    study = STUDIES[name]
    assert agrees(study.load()[1]["probe"], rough_probe(study, monkeypatch))


@pytest.mark.parametrize("race", speed.CONTESTS)
def test_a_race_probe_holds_under_other_round_off(race, race_stamps, monkeypatch):
    rough = rough_probe(speed.stand_in(race), monkeypatch)
    assert agrees(race_stamps[race]["probe"], rough)


def test_every_probe_has_a_measure_finer_than_a_count():
    for name in STORED:
        probe = STUDIES[name].load()[1]["probe"]
        assert any(value % 1 for column in probe.values() for value in column), name


def test_probes_forgive_round_off_a_clock_and_a_new_column():
    def probe(**changes):
        rows = [
            {"method": "a", "angle": 10.0, "size": 5000, "seconds": 1, "exact": 0},
            {"method": "b", "angle": 20.5, "size": 7, "seconds": 2, "exact": 1},
        ]
        return condense([pd.DataFrame(rows).assign(**changes).to_dict("records")])

    stored = probe(angle=[10.1, 20.5])
    assert agrees(stored, probe(angle=[10.1001, 20.5], seconds=9, extra=1))
    for change in ({"size": [5001, 7]}, {"exact": [1, 0]}, {"method": ["a", "c"]}):
        assert not agrees(stored, probe(angle=[10.1, 20.5], **change))
    assert not agrees(stored, probe(angle=[10.3, 20.5]))


def test_a_changed_loader_is_noticed_where_the_data_are(tmp_path, monkeypatch):
    monkeypatch.setattr(freshness, "is_cached", lambda: True)
    study = STUDIES["real-rule"]
    record = study.load()[1] | {"code": "other"}
    for factor, current in ((1, True), (2, False)):
        monkeypatch.setattr(freshness, "MEMORY", tmp_path / str(factor))
        summary = [factor * value for value in record["downloads"]]
        assert (
            freshness.is_current(replace(study, prepare=summary.copy), record)
            == current
        )


def test_a_table_of_format_1_opens_whole_and_says_it_is_unchecked(monkeypatch, capsys):
    monkeypatch.setattr(store, "RESULTS", FORMAT_1)
    monkeypatch.setattr(speed, "PATH", FORMAT_1 / "absent.csv")
    with pytest.warns(StaleResultWarning, match="reproduce rank"):
        table = results.__wrapped__("rank")
    pd.testing.assert_frame_equal(table, pd.read_csv(FORMAT_1 / "rank.csv", skiprows=1))
    assert outdated() == {"rank": "./run reproduce rank"}
    stale_notice()
    assert "out of date" in capsys.readouterr().out
