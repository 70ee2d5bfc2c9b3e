"""The ./run script, with a stand-in for conda, in a path with a space."""

import shlex
import shutil
import subprocess

import pytest

from sparsepc.studies.store import PROJECT
from table_report.kernel import SETTINGS

# Like conda-forge's packages, this writes the prefix unquoted into its scripts.
CONDA = r"""#!/usr/bin/env bash
[[ "$1 $2" == "env create" ]] || exit 9
echo "created by ${0##*/}" >&2
prefix=$5
mkdir -p "$prefix/bin" "$prefix/etc/conda/activate.d"
echo "export QUARTO_DENO=$prefix/bin/deno" >"$prefix/etc/conda/activate.d/quarto.sh"
printf '#!/bin/sh\n[ "$2" = pip ] || echo "${1##*/}" "$2" "$3" "$4" "$5" | xargs\n' \
  >"$prefix/bin/python"
for tool in quarto ruff mypy lint-imports pytest; do
  echo "#!$prefix/bin/python" >"$prefix/bin/$tool"
done
chmod +x "$prefix"/bin/*
"""
UTILITIES = "bash basename cat chmod dirname grep mkdir printenv rm xargs echo"

LINTERS = ["ruff check .", "ruff format --check .", "mypy", "lint-imports --no-cache"]


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my book (draft)"
    (folder / "chapters").mkdir(parents=True)
    for name in ("environment.yml", "pyproject.toml", "index.qmd"):
        (folder / name).touch()
    (folder / "chapters/simulations.qmd").touch()
    (folder / "manual/reference").mkdir(parents=True)
    for name in ("simulations", "speed", "reference/index"):
        (folder / f"manual/{name}.qmd").touch()
    shutil.copy(PROJECT / "run", folder)
    return folder


@pytest.fixture
def run(tmp_path, checkout):
    """Call ./run with one conda tool, on the PATH or named by a variable."""
    path = tmp_path / "bin"
    path.mkdir()
    for name in UTILITIES.split():
        (path / name).symlink_to(shutil.which(name))

    def call(*arguments, tool="micromamba", variable=None, text="", **settings):
        environment = {"PATH": str(path), **settings}
        if tool:
            program = (checkout if variable else path) / tool
            program.write_text(CONDA)
            program.chmod(0o755)
        if variable:
            function = {f"BASH_FUNC_{tool}%%": "() { exit 8; }"}
            environment |= {variable: str(program), **function}
        return subprocess.run(
            [checkout / "run", *arguments],
            env=environment,
            input=text,
            capture_output=True,
            text=True,
        )

    return call


@pytest.mark.parametrize(
    ("tool", "variable"),
    [
        ("micromamba", None),
        ("mamba", None),
        ("conda", None),
        ("micromamba", "MAMBA_EXE"),
        ("conda", "CONDA_EXE"),
    ],
)
def test_any_tool_creates_the_environment_and_input_gets_through(run, tool, variable):
    result = run("cat", tool=tool, variable=variable, text="hello")
    assert (result.stdout, result.stderr) == ("hello", f"created by {tool}\n")


def test_a_missing_tool_is_explained(run):
    result = run("book", tool=None)
    assert result.returncode == 1 and "needs micromamba" in result.stderr


def test_the_environment_is_rebuilt_only_when_its_file_changes(run, checkout):
    run("echo")
    assert run("echo").stderr == ""
    (checkout / "environment.yml").write_text("name: other")
    assert "created" in run("echo").stderr


def test_activation_keeps_a_path_whole(run, checkout):
    found = run("printenv", "QUARTO_DENO").stdout
    assert found == f"{checkout.resolve()}/.env-conda/bin/deno\n"


def test_arguments_and_the_exit_status_pass_through(run):
    result = run("bash", "-c", 'echo "$1"; exit 3', "-", "a  b")
    assert (result.stdout, result.returncode) == ("a  b\n", 3)


def test_analyse_runs_in_the_callers_folder(run, checkout, tmp_path, monkeypatch):
    run("echo")
    (checkout / ".env-conda/bin/python").write_text('#!/bin/sh\npwd -P; echo "$4"\n')
    monkeypatch.chdir(tmp_path)
    found = run("analyse", "my  table.csv").stdout.splitlines()
    assert found == [str(tmp_path.resolve()), "my  table.csv"]


def test_analyse_learns_how_it_was_called(run, checkout):
    run("echo")
    echo = '#!/bin/sh\necho "$TABLE_REPORT_COMMAND"\n'
    (checkout / ".env-conda/bin/python").write_text(echo)
    assert shlex.split(run("analyse").stdout) == [str(checkout / "run"), "analyse"]


def test_the_project_is_installed_again_only_when_its_file_changes(run, checkout):
    run("echo")
    (checkout / ".env-conda/bin/python").write_text('#!/bin/sh\necho "$2"\n')
    assert run("echo").stdout == "\n"
    (checkout / "pyproject.toml").write_text("[project]")
    assert [run("echo").stdout for _ in range(2)] == ["pip\n\n", "\n"]


@pytest.mark.parametrize("task", ["book", "report", "chapter index"])
def test_a_render_drops_the_readers_jupyter_settings(run, checkout, task):
    run("echo")
    (checkout / ".env-conda/bin/quarto").write_text("#!/bin/sh\nprintenv\n")
    theirs = dict.fromkeys(["JUPYTER_PATH", *SETTINGS], "theirs")
    found = run(*task.split(), **theirs).stdout
    assert "QUARTO_PYTHON" in found and "theirs" not in found


CHAPTER = ["quarto render chapters/simulations.qmd --to html"]


@pytest.mark.parametrize(
    ("task", "calls"),
    [
        ("book", ["quarto render", "quarto render --profile report"]),
        ("report", ["quarto render --profile report"]),
        ("chapter simulations", CHAPTER),
        ("chapter chapters/simulations.qmd", CHAPTER),
        ("chapter index", ["quarto render index.qmd --to html"]),
        ("chapter speed", ["quarto render manual/speed.qmd --to html"]),
        (
            "chapter manual/simulations",
            ["quarto render manual/simulations.qmd --to html"],
        ),
        (
            "chapter reference/index",
            ["quarto render manual/reference/index.qmd --to html"],
        ),
        ("test -x", [*LINTERS, "pytest -m not site and not studies -x"]),
        ("test --all", [*LINTERS, "pytest"]),
        ("test -x --all", [*LINTERS, "pytest -x"]),
        ("reproduce rank", ["-m sparsepc.studies --store rank"]),
    ],
)
def test_each_task_calls_its_tools(run, task, calls):
    assert run(*task.split()).stdout.splitlines() == calls


@pytest.mark.parametrize("names", [[], ["nonsense"], ["simulations", "index"]])
def test_an_unknown_chapter_is_refused_before_any_set_up(run, names):
    result = run("chapter", *names)
    assert result.returncode == 1 and "index simulations" in result.stderr
    assert "created" not in result.stderr
