"""Computed values as words."""

import math
import re
from collections.abc import Iterable
from numbers import Integral


def number(value: float, digits: int = 3) -> str:
    """Write a number to `digits` significant digits, keeping every digit before the point."""
    if isinstance(value, Integral):
        return f"{value:,}"
    if math.isnan(value):
        return "\N{EN DASH}"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(value)))
    if not -5 <= magnitude < 9:
        return _scientific(value, digits)
    return f"{value:,.{max(0, digits - 1 - magnitude)}f}"


def short_number(value: float) -> str:
    """Write a round number in few characters, for an axis: 0.01, 5, 20k, 1M, 1e12."""
    size = abs(value)
    if size >= 1e9 or 0 < size < 1e-4:
        return _scientific(value, 2)
    unit, suffix = (1e6, "M") if size >= 1e6 else (1e3, "k") if size >= 1e3 else (1, "")
    return f"{value / unit:g}{suffix}"


def _scientific(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{float(mantissa):g}e{int(exponent)}"


def listing(items: Iterable[object], conjunction: str = "and") -> str:
    """Join items as in a sentence: `a, b and c`."""
    *first, last = [str(item) for item in items] or ["none"]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write `1 seed` or `30 seeds`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def capitalized(text: str) -> str:
    """Raise the first letter and, unlike `str.capitalize`, lower no other."""
    return text[:1].upper() + text[1:]


def escape_markdown(text: str) -> str:
    """Make `text`, which may be a user's, safe to place inside Markdown or MyST."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
