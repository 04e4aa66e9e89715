"""The settings that the studies leave open, as `notebooks/factors.yml` lists them."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from helpers.runs import Project

REGISTER = Path("notebooks/factors.yml")


@dataclass(frozen=True)
class Factor:
    """A setting that a source leaves open. `values` gives each plausible one in words."""

    name: str
    title: str
    why: str
    values: dict[Any, str] = field(hash=False)


def factors_of(claim: str, *names: str) -> tuple[Factor, ...]:
    """A claim's factors: all of them, or those named, which the register must list for it."""
    register = _read(Project.find().source / REGISTER)
    listed = register["claims"][claim]
    if unlisted := set(names) - set(listed):
        raise ValueError(f"{REGISTER} does not list {sorted(unlisted)} for {claim}.")
    return tuple(Factor(name, **register["factors"][name]) for name in names or listed)


@functools.cache
def _read(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_bytes())
