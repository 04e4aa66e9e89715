"""Read columns of text as numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .options import Decimal

MISSING = ("", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "<na>")
# Among words these may be labels, such as a "-" beside a "+".
MISSING_AMONG_NUMBERS = (
    *MISSING,
    *("none", "missing", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
)
UNIT = "[$€£¥%]"


def _pattern(mark: str, group: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} '](\d{{3}}))+)"
    return rf"^[+-]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|inf|infinity)$"


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_NUMBER = re.compile("|".join(PATTERNS.values()), re.IGNORECASE)
_GROUPED_BY_POINTS = r"^[+-]?([1-9]\d{0,2}\.\d{3}|\d+)$"


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    bare = re.sub(UNIT, "", text).replace("\N{MINUS SIGN}", "-")
    return _NUMBER.match(" ".join(bare.split())) is not None


def parse_numbers(
    columns: Sequence[pa.Array], decimal: Decimal = "auto", separator: str | None = None
) -> list[np.ndarray | None]:
    """Return each column as float64 with NaN for gaps, or None if it is not all numbers.

    A column such as `1,234` reads two ways. It follows `decimal`, or else the mark that the other
    columns use, and is refused if neither settles it.
    """
    if decimal not in get_args(Decimal):
        raise ValueError(f"decimal must be 'auto', '.' or ',', not {decimal!r}.")
    readings = [_readings(column) for column in columns]
    marks = {mark for reading in readings if len(reading) == 1 for mark in reading} - {"either"}
    parsed: list[np.ndarray | None] = []
    for column, reading in zip(columns, readings, strict=True):
        if len(reading) < 2:
            parsed.append(next(iter(reading.values()), None))
        elif decimal != "auto":
            parsed.append(reading[decimal])
        elif len(marks) == 1:
            parsed.append(reading[next(iter(marks))])
        else:
            position = np.nanargmax(np.abs(reading["."] - reading[","]))
            example = column[position].as_py()
            # Semicolons suggest a country where a point groups thousands.
            if "," in example or separator == ";":
                raise ValueError(
                    f"{example!r} may mean {reading['.'][position]:g} or "
                    f"{reading[','][position]:g}. Set decimal to '.' or ',' to name the decimal "
                    "mark, or save the numbers without thousands separators."
                )
            parsed.append(reading["."])
    return parsed


def _readings(column: pa.Array) -> dict[str, np.ndarray]:
    """The column's values under each decimal mark that fits, or under "either" if it has none."""
    # Plain numbers are the common case, and ten times faster than the patterns below.
    with suppress(pa.ArrowInvalid):
        text = pc.if_else(pc.equal(column, ""), None, column)
        _floats(text[:100])  # Arrow is slow to fail on a whole column
        values = _floats(text)
        decimals = np.flatnonzero(np.isfinite(values) & (values != np.round(values)))
        if len(decimals) and not re.match(_GROUPED_BY_POINTS, column[decimals[0]].as_py()):
            return {".": values}
        if not pc.any(pc.match_substring(column, ".")).as_py():
            return {"either": values}
        if not _all_match(text, PATTERNS[","] + "|^(?i)nan$"):
            return {".": values}

    encoded = column.dictionary_encode()
    text = pc.utf8_lower(pc.utf8_normalize(encoded.dictionary, "NFKC"))
    text = pc.if_else(pc.is_in(text, pa.array(MISSING_AMONG_NUMBERS)), None, text)
    units = pc.extract_regex(text, f"(?P<unit>{UNIT})").drop_null().field("unit").unique()
    if len(units) > 1:
        return {}
    text = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
    if len(units):
        text = pc.replace_substring_regex(text, f" *{UNIT} *", "")
    divisor = 100 if units.to_pylist() == ["%"] else 1

    readings = {}
    for mark, group in (".,", ",."):
        if _all_match(text, PATTERNS[mark]):
            plain = text
            for filler in f"{group} '":
                plain = pc.replace_substring(plain, filler, "")
            values = _floats(pc.replace_substring(plain, mark, ".")) / divisor
            readings[mark] = values[encoded.indices.to_numpy()]
    if len(readings) == 2 and np.array_equal(readings["."], readings[","], equal_nan=True):
        return {"either": readings["."]}
    return readings


def _all_match(text: pa.Array, pattern: str) -> bool:
    # Most columns fail in their first rows.
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (text[:100], text[100:])
    )


def _floats(text: pa.Array) -> np.ndarray:
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
