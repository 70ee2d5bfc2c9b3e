"""Each public name documents all that it takes and gives, with an example that runs."""

import doctest
import inspect
import re

import matplotlib.pyplot as plt
import pytest
from format_1 import make
from sklearn.datasets import load_wine

import sparsepc
from sparsepc import datasets, plots
from sparsepc.studies.store import PROJECT
from typeset.reference import PLACES, docstring, document, public_methods

PUBLIC = {name: getattr(sparsepc, name) for name in sparsepc.__all__} | {
    name: item
    for module in (plots, datasets)
    for name, item in inspect.getmembers(module, inspect.isfunction)
    if item.__module__ == module.__name__ and not name.startswith("_")
}
CALLED = {
    name: item
    for name, item in PUBLIC.items()
    if inspect.isfunction(item) or hasattr(item, "fit")
}
METHODS = {
    f"{name}.{short}": method
    for name, item in PUBLIC.items()
    for short, method in public_methods(item).items()
}
WINE = load_wine(as_frame=True).data
MADE = make.objects(*make.table())
MADE["Optimum"] = sparsepc.optimal_component([[2, 1], [1, 2]], 1)
MADE["JointSparsePCA"] = sparsepc.JointSparsePCA(1, 2).fit(WINE)
MADE["SparsePLS"] = sparsepc.SparsePLS(1, 2).fit(WINE.iloc[:, :4], WINE.iloc[:, 4:])


def described(item, kind):
    sections = (part for part in docstring(item).parsed if part.kind.value == kind)
    found = [entry for section in sections for entry in section.value]
    assert all(entry.description for entry in found)
    return {entry.name: entry.description.strip() for entry in found}


def entries(item, kind):
    return sorted(described(item, kind))


@pytest.mark.parametrize("name", CALLED | METHODS)
def test_every_parameter_is_documented(name):
    item = (CALLED | METHODS)[name]
    taken = sorted(set(inspect.signature(item).parameters) - {"self"})
    assert entries(item, "parameters") == taken


@pytest.mark.parametrize("name", [name for name in PUBLIC if name in MADE])
def test_every_attribute_is_documented(name):
    item = MADE[name]
    held = [name for name in dir(item) if not name.startswith("_")]
    held = [name for name in held if not callable(getattr(item, name))]
    settings = item.get_params() if hasattr(item, "fit") else {}
    assert entries(type(item), "attributes") == sorted(set(held) - set(settings))


@pytest.mark.parametrize("kind", ["parameters", "attributes"])
def test_what_the_estimators_share_is_described_alike(kind):
    names = ("PowerPCA", "SparsePowerPCA", "FantopePCA", "MetaSparsePCA")
    dense, sparse, fantope, meta = (described(PUBLIC[name], kind) for name in names)
    assert all(meta[name] == fantope[name] for name in fantope.keys() - {"scale"})
    joint = described(sparsepc.JointSparsePCA, kind)
    own = {"n_components", "tol", "max_iter", "random_state", "n_iter_", "converged_"}
    for name in dense.keys() - own:
        assert dense[name] == sparse[name] == fantope[name] == joint[name]


@pytest.mark.parametrize("name", [name for name in CALLED if name in sparsepc.__all__])
def test_each_method_names_its_source(name):
    assert "References\n" in vars(PUBLIC[name]).get("__doc__", PUBLIC[name].__doc__)


@pytest.mark.parametrize("name", PUBLIC)
@pytest.mark.filterwarnings("error")
def test_the_example_runs(name):
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, "", 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    plt.close("all")
    assert attempted and not failed


def test_each_public_name_has_one_place_in_the_reference():
    placed = [item.__name__ for items in PLACES.values() for item in items]
    assert sorted(placed) == sorted(PUBLIC)
    folder = PROJECT / "manual/reference"
    for page in PLACES:
        assert f'document("{page}")' in (folder / f"{page}.qmd").read_text()
        assert f'"{page}"' in (folder / "index.qmd").read_text()


def test_each_method_parameter_and_attribute_has_an_anchor_of_its_own(capsys):
    for page in PLACES:
        document(page)
    anchors = re.findall(r"\{#([\w-]+)", capsys.readouterr().out)
    assert len(anchors) == len(set(anchors))
    assert {"PowerPCA.fit_covariance", "MetaSparsePCA.summary"} <= METHODS.keys()
    assert {name.lower().replace(".", "-") for name in METHODS} <= set(anchors)
    assert {"metasparsepca-borrow-weight_", "metasparsepca-min_penalty"} <= set(anchors)
