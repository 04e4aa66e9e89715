"""Read columns of text as numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, get_args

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
_COULD_BE_LISTS = r"^([1-9]\d?,[1-9]\d?|[^,]*)$"  # such as the options ticked in a survey


class Numbers(NamedTuple):
    values: np.ndarray  # float64, with NaN for the gaps
    mark: str  # the decimal mark, or "either"


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    bare = re.sub(UNIT, "", text).replace("\N{MINUS SIGN}", "-")
    return _NUMBER.match(" ".join(bare.split())) is not None


def parse_numbers(
    columns: Mapping[str, pa.Array], decimal: Decimal = "auto", separator: str | None = None
) -> dict[str, Numbers]:
    """Return the columns that hold only numbers and gaps.

    A column that reads two ways follows `decimal`, or else the one mark that other columns prove.
    It is refused if neither settles it.
    """
    if decimal not in get_args(Decimal):
        raise ValueError(f"decimal must be 'auto', '.' or ',', not {decimal!r}.")
    readings = {name: found for name, column in columns.items() if (found := _readings(column))}
    commas = [name for name, found in readings.items() if found.keys() == {","}]
    has_points = any(found.keys() == {"."} for found in readings.values())
    has_commas = not all(_all_match(columns[name], _COULD_BE_LISTS) for name in commas)
    is_doubtful = has_points or (not has_commas and separator != ";")
    if commas and (decimal == "." or (decimal == "auto" and is_doubtful)):
        example = columns[commas[0]].filter(pc.match_substring(columns[commas[0]], ","))[0]
        raise ValueError(
            f"Column {commas[0]!r} has {example.as_py()!r}, which may be a number or a list. Set "
            "decimal to ',' if it is a number, or else name the column in categorical or in ignore."
        )

    parsed = {}
    for name, found in readings.items():
        if len(found) == 1:
            (mark,) = found
        elif decimal != "auto":
            mark = decimal
        else:
            position = np.nanargmax(np.abs(found["."] - found[","]))
            example = columns[name][position].as_py()
            # Only semicolons suggest a country where a point groups thousands.
            if has_commas and ("," in example or separator == ";"):
                mark = ","
            elif has_points or not ("," in example or separator == ";" or has_commas):
                mark = "."
            else:
                raise ValueError(
                    f"In column {name!r}, {example!r} may mean {found['.'][position]:g} or "
                    f"{found[','][position]:g}. Set decimal to '.' or ',' to name the decimal "
                    "mark, or save the numbers without thousands separators."
                )
        parsed[name] = Numbers(found[mark], mark)
    return parsed


def _readings(column: pa.Array) -> dict[str, np.ndarray]:
    """The column's values under each decimal mark that fits, or under "either" if it has none."""
    # Plain numbers are the common case, and ten times faster than the patterns below.
    with suppress(pa.ArrowInvalid):
        _floats(_with_gaps(column[:100]))  # Arrow is slow to fail on a whole column
        values = _floats(text := _with_gaps(column))
        decimals = np.flatnonzero(np.floor(values[:100]) < values[:100]).tolist()
        if any(not re.match(_GROUPED_BY_POINTS, column[row].as_py()) for row in decimals):
            return {".": values}
        if not pc.any(pc.match_substring(column, ".")).as_py():
            return {"either": values}
        if not _all_match(text, PATTERNS[","] + "|^(?i)nan$"):
            return {".": values}

    encoded = column.dictionary_encode()
    text = pc.utf8_lower(pc.utf8_normalize(encoded.dictionary, "NFKC"))
    text = pc.if_else(pc.is_in(text, pa.array(MISSING_AMONG_NUMBERS)), None, text)
    units = pc.extract_regex(text, f"(?P<unit>{UNIT})").drop_null().field("unit").unique()
    is_percent = units.to_pylist() == ["%"]
    # Beside 50%, a bare 0.5 may be a half or half a percent.
    if len(units) > 1 or (is_percent and not _all_match(text, "%|^[0.,]+$")):
        return {}
    text = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
    if len(units):
        text = pc.replace_substring_regex(text, f" *{UNIT} *", "")

    readings = {}
    for mark, group in (".,", ",."):
        if _all_match(text, PATTERNS[mark]):
            plain = text
            for filler in f"{group} '":
                plain = pc.replace_substring(plain, filler, "")
            values = _floats(pc.replace_substring(plain, mark, ".")) / (100 if is_percent else 1)
            readings[mark] = values[encoded.indices.to_numpy()]
    if len(readings) == 2 and np.array_equal(readings["."], readings[","], equal_nan=True):
        return {"either": readings["."]}
    return readings


def _with_gaps(column: pa.Array) -> pa.Array:
    is_full = pc.min(pc.binary_length(column)).as_py()
    return column if is_full else pc.if_else(pc.equal(column, ""), None, column)


def _all_match(text: pa.Array, pattern: str) -> bool:
    # Most columns fail in their first rows.
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (text[:100], text[100:])
    )


def _floats(text: pa.Array) -> np.ndarray:
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
