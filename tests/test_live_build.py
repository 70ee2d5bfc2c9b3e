"""The build gets the browser's packages once, and does without them if it must."""

import json
import re
import shutil
import subprocess
from io import BytesIO
from zipfile import ZipFile

import pytest

import live_files
import live_packages
from sparsepc.studies.store import PROJECT

LIVE = PROJECT / "_book/theme/vendor/live"
INSTALLS = "/bin/mkdir -p node_modules; : >node_modules/.package-lock.json"
PAGE = """
::: {#cell-one .cell .live}
```{.python .cell-code}
print(6 * 7)
```

::: cell-output
42
:::
:::

```{.python module="power"}
printed = 1
```

```{.python module="power" folded="the loop"}
repeated = 1
```
"""


@pytest.fixture
def clients(tmp_path, monkeypatch):
    """Put scripts in the place of npm and pip, and return the log of their calls.

    Each exits with the given status. With None, it does nothing and reports success.
    """
    shutil.copytree(PROJECT / "theme/live", tmp_path / "theme/live")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.executable", str(tmp_path / "pip"))
    log = tmp_path / "calls"

    def install(**statuses):
        for name, status in statuses.items():
            lines = f"echo {name} >>'{log}'; echo no network >&2; "
            lines += INSTALLS if status == 0 else f"exit {status or 0}"
            (tmp_path / name).write_text(f"#!/bin/sh\n{lines}")
            (tmp_path / name).chmod(0o755)
        return log

    return install


@pytest.mark.parametrize(
    ("statuses", "reason"),
    [
        ({}, "npm is not installed"),
        ({"npm": 1}, "npm failed:\nno network"),
        ({"npm": None}, "npm ended without installing"),
        ({"npm": 0, "pip": 1}, "pip failed:\nno network"),
    ],
)
def test_a_missing_package_is_a_note(clients, capsys, statuses, reason):
    clients(**statuses)
    assert live_files.gather() == {}
    note = capsys.readouterr().out
    assert "stored results" in note and reason in note


def test_packages_are_fetched_again_only_after_failure_damage_or_a_new_pin(clients):
    clients(npm=0, pip=1)
    with pytest.raises(live_packages.Unavailable):
        live_packages.fetch()
    log = clients(pip=0)
    live_packages.fetch()
    live_packages.fetch()
    assert log.read_text().split() == ["npm", "pip"] * 2
    (live_packages.SOURCE / "requirements.txt").write_text("numpy==9")
    live_packages.fetch()
    assert log.read_text().split() == ["npm", "pip"] * 3
    (live_packages.CACHE / "package.json").write_text("{")
    live_packages.fetch()
    assert log.read_text().split() == ["npm", "pip"] * 4


def test_a_full_cache_without_node_is_a_note(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(PROJECT)
    if not live_packages.STAMP.exists():
        pytest.skip("the packages have not been fetched: ./run book")
    monkeypatch.setattr(live_files, "fetch", lambda: live_packages.CACHE)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert live_files.gather() == {}
    assert "esbuild failed" in capsys.readouterr().out


def test_every_package_has_an_exact_version_and_a_checksum_and_no_host():
    source = PROJECT / live_packages.SOURCE
    lock = json.loads((source / "package-lock.json").read_text())["packages"]
    own = lock.pop("")
    for version in (own["dependencies"] | own["devDependencies"]).values():
        assert re.fullmatch(r"[\d.]+", version)
    assert all("integrity" in each and "resolved" not in each for each in lock.values())
    assert re.match(r"numpy==\S+ --hash=", (source / "requirements.txt").read_text())


def test_the_browser_gets_the_real_source_and_the_same_bytes_each_time(monkeypatch):
    monkeypatch.chdir(PROJECT)
    packed = live_files.package()
    for name in ("power", "sparse_power", "fantope"):
        file = f"sparsepc/algorithms/{name}.py"
        real = (PROJECT / "code" / file).read_bytes()
        assert ZipFile(BytesIO(packed)).read(file) == real
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert live_files.package() == packed


@pytest.mark.skipif(not LIVE.exists(), reason="the site has no live cells: ./run book")
def test_the_site_carries_a_licence_for_each_package():
    text = (LIVE / "licences.txt").read_text(encoding="utf-8-sig")
    titles = "\n".join(re.findall(r"^(.*)\n={79}$", text, re.M))
    wanted = json.loads((PROJECT / "theme/live/package.json").read_text())
    for name in [*wanted["dependencies"], "python", "numpy", "d3-scale", "eofs"]:
        assert name in titles.lower()
    assert "Mozilla Public License" in text and "PYTHON SOFTWARE FOUNDATION" in text


@pytest.mark.parametrize("live", [True, False])
def test_a_page_says_when_its_cells_cannot_run(tmp_path, live):
    filters = [{"at": "pre-ast", "path": str(PROJECT / "theme/live.lua")}]
    settings = json.dumps({"live": live, "filters": filters, "minimal": True})
    (tmp_path / "page.qmd").write_text(f"---\n{settings}\n---\n{PAGE}")
    subprocess.run(
        ["quarto", "render", "page.qmd", "--quiet"], cwd=tmp_path, check=True
    )
    page = (tmp_path / "page.html").read_text()
    assert re.search(r'class="live-output">\s*<div[^>]*>\s*<p>42', page)
    assert "printed" in page
    assert ("page.js" in page) == ("repeated" in page) == ("live-loop" in page) == live
    assert ("built without Python" in page) != live
