"""What a run was made with: versions, commit and hardware, and nothing about who made it."""

import functools
import importlib.metadata
import platform
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

_LIBRARIES = (
    "deap",
    "jax",
    "jaxlib",
    "keras",
    "mlrose-hiive",
    "numba",
    "numpy",
    "pandas",
    "scikit-learn",
    "scipy",
)


@functools.cache
def library_versions(names: tuple[str, ...] = _LIBRARIES) -> dict[str, str]:
    """Return the installed versions of the libraries that can change a result."""
    versions = {}
    for name in names:
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


def provenance() -> dict[str, Any]:
    """Return the entries of `run.json` that describe this installation and machine."""
    import loky
    import psutil

    return {
        "versions": {
            "python": platform.python_version(),
            **library_versions(("evobook", "papermill")),
            **library_versions(),
        },
        "commit": current_commit(),
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "processor": _processor(),
            "cores": loky.cpu_count(),
            "memory_gb": round(psutil.virtual_memory().total / 2**30),
        },
    }


def current_commit() -> str | None:
    """Return the commit of the checkout that this code lies in, if it lies in one."""
    checkout = Path(__file__).parents[4]
    if not (checkout / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        return subprocess.check_output(
            command, cwd=checkout, text=True, stderr=subprocess.DEVNULL
        ).strip()
    except OSError, subprocess.CalledProcessError:
        return None


def _processor() -> str:
    # On Linux, `platform` knows only the architecture.
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
