"""The submission's listings, typed into one file, are a whole program."""

import io
import json
import re
import subprocess
import sys
from contextlib import redirect_stdout
from itertools import combinations

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from book_cells import cells
from sklearn.datasets import load_wine

import sparsepc
from sparsepc.studies.catalogue import STUDIES, results
from sparsepc.studies.metrics import mean
from sparsepc.studies.single.climate import sea_temperature
from sparsepc.studies.single.duel import pca, sparse_pca
from sparsepc.studies.single.optima import best_cells
from sparsepc.studies.single.plain_tree import is_best
from sparsepc.studies.store import PROJECT
from typeset.cells import source, table

PDF = PROJECT / "_submission/report.pdf"
# With the package out of reach, the program can lean on nothing that is not printed.
WITHOUT_PACKAGE = "import sys; sys.modules['sparsepc'] = sys.modules['scipy'] = None\n"
REPLAY = """
import json
runs = [duel(np.random.default_rng(seed), **cell) for seed, cell in {jobs}]
print(json.dumps([row for run in runs for row in run]))
X = np.random.default_rng(0).normal(size=(20, 6))
print(json.dumps(pca(X + 9, 3, rng).tolist()))
X = np.load("ocean.npy")
cells = np.flatnonzero(sparse_pca(X, [20], rng)[0])
print(json.dumps([cells.tolist(), is_best(X, cells), is_best(X, cells + 1)]))
"""


@pytest.fixture(scope="module")
def program():
    typed, names = [], {"source": source}
    for cell in cells(PROJECT / "report.qmd"):
        if "code-fold: false" in cell:
            typed.append(re.sub(r"(?m)^#\|.*\n", "", cell))
        elif "source(" in cell:
            with redirect_stdout(io.StringIO()) as page:
                exec(cell, names)
            typed.append(page.getvalue().removeprefix("```python\n").rstrip("`\n"))
    return "\n".join(typed)


@pytest.fixture(scope="module")
def output(program, tmp_path_factory):
    study, file = STUDIES["duel"], tmp_path_factory.mktemp("typed") / "listings.py"
    first = [job for job in study.jobs() if job[1] == 0]
    jobs = [
        (list(study.generator(*job).bit_generator.seed_seq.entropy), job[0])
        for job in first
    ]
    file.write_text(WITHOUT_PACKAGE + program + REPLAY.format(jobs=jobs))
    np.save(file.with_name("ocean.npy"), sea_temperature().weighted)
    command = [sys.executable, "-I", file]
    return subprocess.check_output(command, text=True, cwd=file.parent).splitlines()


def test_the_listings_use_no_name_that_they_do_not_show(program):
    check = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F", "-"]
    result = subprocess.run(check, input=program, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_listings_give_the_rows_behind_the_figure(output):
    fresh = pd.DataFrame(json.loads(output[1]))
    stored = results("duel").query("repetition == 0")[fresh.columns]
    assert len(fresh) == 36
    pd.testing.assert_frame_equal(fresh, stored, rtol=1e-4)


def test_the_printed_run_agrees_with_the_figure(output):
    angles = map(float, output[0].strip("[]").split())
    for method, angle in zip(results("duel").method[:3], angles, strict=True):
        assert (
            abs(angle - mean(results("duel"), "angle", method=method, s=5, n=100)) < 3
        )


def test_the_printed_pca_agrees_with_the_svd(output):
    X = np.random.default_rng(0).normal(size=(20, 6))
    overlaps = (
        np.array(json.loads(output[2])) @ np.linalg.svd(X - X.mean(axis=0))[2][:3].T
    )
    assert abs(overlaps) == pytest.approx(np.eye(3), abs=1e-4)


def test_the_listings_find_the_best_cells_and_prove_it(output):
    assert json.loads(output[3]) == [best_cells().support.tolist(), True, False]


@pytest.mark.parametrize("s", [1, 2, 3, 5, 7])
@pytest.mark.parametrize("rows", [3, 30])
def test_the_printed_proof_agrees_with_exhaustive_search(rows, s, rng):
    X = rng.normal(size=(rows, 7)) @ rng.normal(size=(7, 7))
    supports = np.array(list(combinations(range(7), s)))
    tops = np.array([np.linalg.norm((X - X.mean(0))[:, K], 2) for K in supports])
    assert [is_best(X, K) for K in supports] == (tops == tops.max()).tolist()
    assert is_best(X, np.isin(range(7), supports[tops.argmax()]))  # as a mask


def test_the_printed_proof_refuses_a_gap_outside_the_support():
    with pytest.raises(ValueError, match="NaN"):
        is_best(np.array([[1, 2, np.nan], [2, 1, 0], [0, 5, 1]]), [0, 1])


@pytest.mark.parametrize(
    ("X", "s", "cause"),
    [
        ([[1, np.nan], [2, 3], [0, 1]], 1, "finite numbers"),
        ([[1, 2], [2, 3], [0, 5]], 0, "at least 1"),
    ],
)
def test_the_printed_fit_refuses_bad_input(X, s, cause, rng):
    with pytest.raises(ValueError, match=cause):
        sparse_pca(np.array(X), [s], rng)


def test_the_printed_pca_refuses_more_components_than_columns(rng):
    with pytest.raises(ValueError, match="rank is 3, too low for 4"):
        pca(rng.normal(size=(9, 3)), 4, rng)


def test_the_printed_functions_survive_awkward_input(rng):
    X = np.c_[rng.normal(size=(9, 2)), np.ones(9)]
    assert sparse_pca(X, [3], rng)[0, 2] == pytest.approx(0, abs=1e-6)
    V = pca(X, 2, rng)
    assert np.allclose(V @ V.T, np.eye(2))


def test_the_pdf_prints_that_program_and_opens_on_a_picture(program, output):
    if not PDF.exists():
        pytest.skip("the submission is not built: ./run report")
    pages = [
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(PDF)
    ]
    printed = "".join("".join(pages).split())
    for line in [*program.splitlines(), output[0]]:
        assert "".join(line.split()) in printed, line
    assert pages[0].index("Figure\xa01") < pages[0].index("Background")


@pytest.mark.filterwarnings("ignore::sparsepc.StructureWarning")
def test_the_readme_section_for_a_students_own_data_runs(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    wines = load_wine(as_frame=True).data.assign(name="a wine")
    wines.mask(np.eye(*wines.shape, dtype=bool)).to_csv(
        tmp_path / "data/mine.csv", index=False
    )
    monkeypatch.chdir(tmp_path)
    names = {"pd": pd, "sparsepc": sparsepc, "table": table}
    for cell in cells(PROJECT / "README.md"):
        exec(cell, names)
    assert names["found"].sparse.n_features_in_ == 13
    assert names["shares"].predicted.between(0.3, 1).all()
