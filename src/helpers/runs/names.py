"""Refusals of unknown names, worded alike everywhere."""

from collections.abc import Iterable
from difflib import get_close_matches


def unknown_name(kind: str, name: str, choices: Iterable[str]) -> ValueError:
    """Return the error for a `name` that is not among `choices`, with the nearest of them."""
    choices = list(choices)
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return ValueError(f"Unknown {kind} {name!r}.{hint} The choices are: {', '.join(choices)}.")
