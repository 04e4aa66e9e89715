"""Keeping user names and absolute paths out of run folders, which people share."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .cache import cache_folder


def path_scrubber(input_files: Iterable[Path]) -> Callable[[Any], Any]:
    """Return a function that rewrites this machine's paths in any JSON value."""
    here = Path.cwd()
    folders = {
        Path.home(): "~/",
        Path(tempfile.gettempdir()): "",
        Path(sys.prefix): "",
        Path(__file__).parents[3]: "",
        cache_folder(): "",
        here: "",
    }
    replacements = {f"{folder}/": short for folder, short in folders.items() if folder.name}
    for file in input_files:
        full = file.expanduser().resolve()
        short = str(full.relative_to(here)) if full.is_relative_to(here) else full.name
        for spelling in (file, file.expanduser().absolute(), full):
            if spelling.is_absolute() or ".." in spelling.parts:
                replacements[str(spelling)] = short
    longest_first = sorted(replacements, key=len, reverse=True)
    pattern = re.compile(rf"(?<![\w.+/])(?:{'|'.join(map(re.escape, longest_first))})")

    def scrub(value: Any) -> Any:
        if isinstance(value, str):
            return pattern.sub(lambda match: replacements[match[0]], value)
        if isinstance(value, dict):
            return {scrub(key): scrub(item) for key, item in value.items()}
        return [scrub(item) for item in value] if isinstance(value, list | tuple) else value

    return scrub
