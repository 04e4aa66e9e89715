"""Decide what a column holds: numbers, categories, or nothing to learn from."""

import difflib
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from .limits import MAX_MAGNITUDE
from .numbers import MISSING, MISSING_AMONG_NUMBERS, is_number
from .table_files import tidy

IDENTIFIER_WORDS = {"id", "uuid", "guid"}
COUNTER_WORDS = {"index", "key", "no", "nr", "num", "number", "code", "row", "ref", "account"}
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{2,4}}|\d{{4}}[-/.]\d\d?[-/.]\d|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([ t].*)?|\d\d?:\d\d(:[\d.]+)?( ?[ap]m)?",
    re.IGNORECASE,
)
# A number with a unit, in brackets or with its sign behind: not a number, and no category either.
# Bands such as "<=50K" and ranks such as "2nd" are categories.
NEARLY_A_NUMBER = re.compile(
    r"(?![<>≤≥]|\d+(st|nd|rd|th)\b)(\W*|[A-Za-z]{2,3}\.? )\d[\d.,' ]*\D{0,8}"
)


def words(name: str) -> list[str]:
    """The lower-case words of a name, whether in snake case, camel case or prose."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name)).casefold())


def find_column(frame: pd.DataFrame, name: object, role: str) -> str:
    """The column that `name` means, whatever its case, spaces and underscores."""
    wanted = tidy(str(name))
    if wanted in frame.columns:
        return wanted
    key = "".join(words(wanted))
    matches = [column for column in frame.columns if key and "".join(words(column)) == key]
    if len(matches) == 1:
        return matches[0]
    close = matches or difflib.get_close_matches(wanted, list(frame.columns), 1)
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise ValueError(
        f"{role} names {wanted!r}, which is not a column.{hint} "
        f"The columns are {listing(frame.columns)}."
    )


def listing(names: Iterable[object], limit: int = 30) -> str:
    quoted = [repr(str(name)[:60]) for name in names]
    if len(quoted) > limit:
        quoted[limit - 1 : -1] = [f"{len(quoted) - limit:,} more"]
    return ", ".join(quoted)


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def reason_to_leave_out(column: pd.Series) -> str | None:
    """Why the column is no feature, or None if it is one.

    An identifier often follows the order in which rows were collected, and so leaks the target.
    """
    name = words(str(column.name))
    if IDENTIFIER_WORDS.intersection(name[:1] + name[-1:]):
        return "an identifier"
    if is_numeric(column):
        values = column.to_numpy(np.float64, na_value=np.nan)
        values = values[~np.isnan(values)]
        if not len(values):
            return "empty"
        return "an identifier" if _numbers_identify_rows(values, name) else None

    present = column[~column.astype("string").str.lower().isin(MISSING)].dropna()
    distinct = pd.Series(present.unique()).astype(str)
    if distinct.empty:
        return "empty"
    if np.mean([bool(DATE.fullmatch(text)) for text in distinct[:200]]) > 0.5:
        return "dates or times"
    if len(distinct) > max(5, len(present) / 2) and not _is_mostly_numbers(present):
        return "an identifier or free text"
    return None


def _numbers_identify_rows(values: np.ndarray, name: list[str]) -> bool:
    if len(values) < 5 or (values != np.round(values)).any() or not np.isfinite(values).all():
        return False
    distinct = pd.unique(values)
    if len(distinct) < 0.9 * len(values):
        return False
    steps = np.diff(distinct)
    low, high = values.min(), values.max()
    return bool(
        COUNTER_WORDS.intersection(name[-1:])
        or high - low + 1 == len(distinct)
        or (len(distinct) >= 20 and ((steps > 0).all() or (steps < 0).all()))
        or (low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}"))
    )


def _is_mostly_numbers(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    counts = column[~column.str.lower().isin(MISSING_AMONG_NUMBERS)].value_counts()[:1000]
    numeric = np.array(
        [is_number(text) or bool(NEARLY_A_NUMBER.fullmatch(text)) for text in counts.index], bool
    )
    return bool(numeric.sum() > len(counts) / 2 or counts[numeric].sum() > counts.sum() / 2)


def check_numbers(column: pd.Series, way_out: str = "") -> None:
    """Refuse a column of numbers with something else among them, and name the first such cell."""
    if is_numeric(column):
        extreme = np.abs(column.to_numpy(np.float64, na_value=np.nan)) > MAX_MAGNITUDE
        if extreme.any():
            raise ValueError(
                f"Row {column.index[extreme][0]} of column {column.name!r} holds "
                f"{column[extreme].iloc[0]:g}, beyond the limit of {MAX_MAGNITUDE:g}. "
                "Correct or empty the cell."
            )
    elif _is_mostly_numbers(column):
        cause = "they mix decimal marks or units"
        for row, text in column.drop_duplicates().items():
            if not is_number(text) and text.lower() not in MISSING_AMONG_NUMBERS:
                cause = f"row {row} has {text[:60]!r}"
                break
        raise ValueError(
            f"Column {column.name!r} looks like numbers, but {cause}. "
            f"Write plain numbers, and leave a cell empty where one is missing.{way_out}"
        )


def as_categories(column: pd.Series, verbatim: bool = False) -> tuple[pd.Series, list[str]]:
    """Return the column as sorted categories, and the spellings that were merged into others.

    Labels that differ only in case, spacing or a final full stop are one, under their commonest
    spelling, unless `verbatim`.
    """
    counts = column.value_counts()
    counts = counts[counts > 0]
    if is_numeric(column):
        labels = {value: f"{value:.15g}" for value in sorted(counts.index)}
        categories = list(dict.fromkeys(labels.values()))
    else:
        spellings: dict[str, str] = {}
        labels = {}
        for value in counts.index:
            text = tidy(str(value))
            if text.lower() not in MISSING:
                key = text if verbatim else text.casefold().removesuffix(".")
                labels[value] = spellings.setdefault(key, text)
        categories = [spellings[key] for key in sorted(spellings)]
    merged = [
        text
        for value, label in labels.items()
        if isinstance(value, str) and (text := tidy(value)) != label
    ]
    codes, distinct = pd.factorize(column)
    position = {label: code for code, label in enumerate(categories)}
    recode = np.array([*(position.get(labels.get(value, ""), -1) for value in distinct), -1])
    values = pd.Categorical.from_codes(recode[codes], pd.Index(categories, dtype=object))
    return pd.Series(values, column.index, name=column.name), merged
