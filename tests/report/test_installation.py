"""What the project needs, and what the command says when that is absent."""

import json
import shlex
import sys
import tomllib
from importlib import metadata

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from sparsepc.studies.store import PROJECT
from table_report import installation, script
from table_report.kernel import SETTINGS


def test_every_pin_lies_in_the_projects_range():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    wanted = [
        f"python{project['project']['requires-python']}",
        *project["build-system"]["requires"],
        *project["project"]["dependencies"],
    ]
    for extra in project["project"]["optional-dependencies"].values():
        wanted += extra
    pins = {}
    for entry in yaml.safe_load((PROJECT / "environment.yml").read_text())[
        "dependencies"
    ]:
        for line in entry["pip"] if isinstance(entry, dict) else [entry]:
            name, *_, version = line.split("=")
            pins[canonicalize_name(name).removesuffix("-base")] = version
    ranges = [
        (canonicalize_name(r.name), r.specifier) for r in map(Requirement, wanted)
    ]
    met = [(name, pins[name] in allowed) for name, allowed in ranges if name in pins]
    assert len(met) > 20
    assert [name for name, is_met in met if not is_met] == []


def test_a_plain_render_gets_the_same_kernel_settings():
    lines = (PROJECT / "_environment").read_text().splitlines()
    assert dict(line.split("=") for line in lines if line[0] != "#") == SETTINGS


@pytest.mark.parametrize("needs", ["no-such-package", "numpy>=999"])
@pytest.mark.parametrize(
    ("origin", "target"),
    [
        ({"url": PROJECT.as_uri(), "dir_info": {}}, [f"{PROJECT}[report]"]),
        (
            {"url": PROJECT.as_uri(), "dir_info": {"editable": True}},
            ["-e", f"{PROJECT}[report]"],
        ),
        (
            {
                "url": "https://example.org/a",
                "vcs_info": {"vcs": "git", "requested_revision": "v1"},
            },
            ["sparsepc[report] @ git+https://example.org/a@v1"],
        ),
        ({"url": "file:///since/deleted.whl"}, ["PATH/TO/THE/CLONE[report]"]),
    ],
)
def test_the_install_names_where_the_project_came_from(
    tmp_path, monkeypatch, needs, origin, target
):
    info = tmp_path / "sparsepc-0.1.dist-info"
    info.mkdir()
    (info / "direct_url.json").write_text(json.dumps(origin))
    requirement = f'Requires-Dist: {needs}; extra == "report"'
    (info / "METADATA").write_text(f"Name: sparsepc\nVersion: 0.1\n{requirement}\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(installation, "has_kernel", lambda: True)
    assert metadata.version("sparsepc") == "0.1"
    with pytest.raises(ValueError, match="missing or too old") as refusal:
        installation.check_packages()
    line = shlex.split(str(refusal.value).partition("Run: ")[2])
    assert line == [sys.executable, "-m", "pip", "install", *target]


@pytest.fixture
def quarto(tmp_path, monkeypatch):
    """Empty the PATH, and put on it a Quarto that gives only its version."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(version):
        (tmp_path / "quarto").write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / "quarto").chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("version", "words"),
    [(None, "not on the PATH"), ("", "does not start"), ("1.3.450", "1.3 is too old")],
)
def test_a_missing_or_old_quarto_is_named(quarto, version, words):
    if version is not None:
        quarto(version)
    with pytest.raises(ValueError, match=f"{words}.*quarto.org"):
        installation.check_quarto()


@pytest.mark.parametrize(("version", "doubted"), [("1.6.40", True), ("1.10.2", False)])
def test_an_untested_quarto_is_tried_but_doubted(quarto, version, doubted):
    quarto(version)
    installation.check_quarto()
    assert ("may be too old" in installation.doubt_about_quarto()) == doubted


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 0, "render a report on a table"),
        (["--help"], 0, "render a report on a table"),
        (["analyze", "t.csv"], 2, "invalid choice: 'analyze'"),
        (["analyse", "--help"], 0, "usage: env/bin/sparsepc analyse FILE"),
    ],
)
def test_the_program_explains_itself(monkeypatch, capsys, arguments, status, words):
    monkeypatch.setenv("TABLE_REPORT_COMMAND", "")
    monkeypatch.setattr(sys, "argv", ["env/bin/sparsepc", *arguments])
    with pytest.raises(SystemExit) as ending:
        sys.exit(script.main() or 0)
    assert ending.value.code == status and words in "".join(capsys.readouterr())
