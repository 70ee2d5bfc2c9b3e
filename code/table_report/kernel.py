"""The Jupyter kernel that runs the cells of a report, and those of the book.

Quarto has no settings for a kernel, but Jupyter leaves its start to a provisioner,
which pyproject.toml registers and a variable selects.
"""

import os
import sys
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.provisioning import LocalProvisioner

from .folder import STAGE

# The checkout's file `_environment` gives a plain `quarto render` the same.
SETTINGS = {
    "JUPYTER_DEFAULT_PROVISIONER_NAME": "sparsepc",
    "JUPYTER_PREFER_ENV_PATH": "1",
}
COMMAND = [
    sys.executable,
    *("-m", "ipykernel_launcher"),
    *("-f", "{connection_file}"),
    "--InteractiveShellApp.exec_PYTHONSTARTUP=False",
    # The reader's folder comes last, so that a numpy.py there hides no package.
    "--InteractiveShellApp.ignore_cwd=True",
    "--InteractiveShellApp.exec_lines=__import__('sys').path.append('')",
]


def quarto_environment() -> dict[str, str]:
    """Return the variables under which Quarto starts this kernel."""
    variables = os.environ | SETTINGS | {"QUARTO_PYTHON": sys.executable}
    variables.pop("JUPYTER_PATH", None)
    variables.pop("PYTHONSAFEPATH", None)  # Quarto's scripts import their neighbours
    return variables


class PrivateKernel(LocalProvisioner):
    """Start this Python, encrypted, whichever of the reader's kernels Quarto chose."""

    async def pre_launch(self, **kwargs: Any) -> dict[str, Any]:
        self._profile = TemporaryDirectory()  # with no start-up files or settings
        self.kernel_spec.env = {"IPYTHONDIR": self._profile.name, "PYTHONSAFEPATH": "1"}
        self.kernel_spec.argv = [*COMMAND]
        if os.environ.get(STAGE):
            self.kernel_spec.argv.append("--ext=table_report.cell_errors")
        kwargs["transport_encryption"] = "required"
        return await super().pre_launch(**kwargs)

    async def cleanup(self, restart: bool = False) -> None:
        await super().cleanup(restart)
        self._profile.cleanup()
