"""What the site needs to run Python: Pyodide, NumPy, our package and our scripts."""

import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from live_licences import licences
from live_packages import SOURCE, Unavailable, call, fetch
from sparsepc.studies.single.climate import sea_temperature

# The parts of the package that need only NumPy.
PORTABLE = (
    "__init__.py",
    "migrations.py",
    "datasets.py",
    "algorithms/*.py",
    "exercises/*.py",
    "sketch/__init__.py",
    "sketch/panels.py",
    "core/__init__.py",
    "core/messages.py",
    "core/palette.py",
    "core/settings.py",
    "studies/__init__.py",
    "studies/single/__init__.py",
    "studies/single/field.py",
)
PYODIDE = ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")


def _zipped(files: dict[str, bytes]) -> bytes:
    """Leave out the dates, so that the same files give the same bytes."""
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return packed.getvalue()


def package() -> bytes:
    """Return the real source of the portable parts, with the ocean and the runner."""
    code = Path("code")
    files = {
        file.relative_to(code).as_posix(): file.read_bytes()
        for pattern in PORTABLE
        for file in sorted(code.glob(f"sparsepc/{pattern}"))
    }
    ocean = io.BytesIO()
    np.savez(ocean, **vars(sea_temperature()))
    files["sparsepc/studies/single/ocean.npz"] = ocean.getvalue()
    files["sparsepc/studies/single/climate.py"] = (SOURCE / "ocean.py").read_bytes()
    files["runner.py"] = (SOURCE / "runner.py").read_bytes()
    return _zipped(files)


def _scripts(cache: Path, sizes: dict[str, int]) -> dict[str, bytes]:
    """Bundle our scripts with the parts of the editor and the plots that they use."""
    esbuild = str(cache.resolve() / "node_modules/.bin/esbuild")
    entries = [str(SOURCE.resolve() / name) for name in ("page.js", "worker.js")]
    options = ["--bundle", "--minify", "--format=esm"]
    options.append(f"--define:SIZES={json.dumps(sizes)}")
    with TemporaryDirectory() as folder:
        call("esbuild", esbuild, *entries, *options, f"--outdir={folder}")
        return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def _assemble(cache: Path) -> dict[str, bytes]:
    pyodide = cache / "node_modules/pyodide"
    (wheel,) = cache.glob("numpy-*.whl")
    files = {name: (pyodide / name).read_bytes() for name in PYODIDE}
    files |= {"numpy.zip": wheel.read_bytes(), "sparsepc.zip": package()}
    sizes = {name: len(content) for name, content in files.items()}
    files |= _scripts(cache, sizes)
    # Not every host knows that .mjs is a script, or that .txt is in UTF-8.
    for name in ("pyodide", "pyodide.asm"):
        files[f"{name}.js"] = (pyodide / f"{name}.mjs").read_bytes()
    files["licences.txt"] = licences(cache, wheel).encode("utf-8-sig")
    return files


def gather() -> dict[str, bytes]:
    """Return the files of theme/vendor/live, or none if they cannot be had."""
    try:
        return _assemble(fetch())
    except Unavailable as reason:
        print(
            "Note: the site will show its stored results, and its cells will not run "
            f"in the browser. The next build tries again. {reason}"
        )
        return {}
