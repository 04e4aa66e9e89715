"""Decide what a column holds: numbers, categories, or nothing to learn from."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .limits import MAX_MAGNITUDE
from .numbers import MISSING, MISSING_AMONG_NUMBERS, is_number, parse_numbers
from .options import Decimal

Columns = dict[str, pd.Series]

_TEXT = pd.StringDtype("pyarrow")
IDENTIFIER_WORDS = {"id", "uuid", "guid"}
COUNTER_WORDS = {"index", "key", "no", "nr", "num", "number", "code", "row", "ref", "account"}
RUN_TOGETHER_ID = re.compile(r"\w{3,}[^aiou]id")  # customerid, but not prepaid or steroid
SHORT_ANSWERS = {"no", "y", "n", "t", "f", "ja", "si", "sí", "non", "ok", "on", "off"}
DATE_WORDS = {"date", "datum", "dob", "birthdate", "birthday"}
# A spreadsheet's count of days, from 1927 to 2119; and dates written as 20240131.
NUMBERED_DATES = ((10_000, 80_000), (19_000_101, 21_001_231))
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


def tidy(text: str) -> str:
    """The text with plain spaces and one spelling for each accent."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def trimmed(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The cells in one array, without white space at their ends."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    # As signed bytes, white space is at most 32, within ASCII and beyond it.
    is_bare = np.frombuffer(column.buffers()[2] or b"", np.int8).min(initial=127) > 32
    return column if is_bare else pc.utf8_trim_whitespace(column)


def words_in(name: str) -> list[str]:
    """The lower-case words of a name, whether in snake case, camel case or prose."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name)).casefold())


def name_key(name: str) -> str:
    """The name without its case, spaces and underscores."""
    return "".join(words_in(name))


def find_column(columns: Columns, name: object, role: str) -> str:
    """The column that `name` means, whatever its case, spaces and underscores."""
    wanted = tidy(str(name))
    if wanted in columns:
        return wanted
    key = name_key(wanted)
    matches = [column for column in columns if key and name_key(column) == key]
    if len(matches) == 1:
        return matches[0]
    close = matches or difflib.get_close_matches(wanted, columns, 1)
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise ValueError(
        f"{role} names {wanted!r}, which is not a column.{hint} The columns are {quoted(columns)}."
    )


def quoted(names: Iterable[object], limit: int = 30) -> str:
    texts = [repr(str(name)[:60]) for name in names]
    if len(texts) > limit:
        texts[limit - 1 : -1] = [f"{len(texts) - limit:,} more"]
    return ", ".join(texts)


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def is_declared_categories(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def with_numbers_parsed(
    columns: Columns,
    decimal: Decimal = "auto",
    separator: str | None = None,
    labels: Collection[str] = (),
) -> Columns:
    """Make each column numbers or text. Declared categories stay so, and `labels` as spelled."""
    texts = {}
    for name, column in columns.items():
        if not is_numeric(column) and not is_declared_categories(column):
            text = pa.chunked_array(pa.array(column.array.astype(_TEXT, copy=False)))
            texts[name] = trimmed(text.fill_null("") if text.null_count else text)
    numbers = parse_numbers({n: t for n, t in texts.items() if n not in labels}, decimal, separator)
    parsed = dict(columns)
    for name, text in texts.items():
        values, mark = numbers.get(name) or (pd.arrays.ArrowStringArray(text), None)
        parsed[name] = pd.Series(values, columns[name].index, name=name, copy=False)
        if mark == ",":
            parsed[name].attrs["decimal"] = mark
    return parsed


def with_decimal_commas(columns: Columns) -> tuple[str, ...]:
    """The names of those that `with_numbers_parsed` read so."""
    return tuple(name for name, column in columns.items() if column.attrs.get("decimal") == ",")


def reason_to_leave_out(column: pd.Series, is_unnamed: bool = False) -> str | None:
    """Why the column is no feature, or None if it is one.

    An identifier often follows the order in which rows were collected, and so leaks the target.
    """
    name = words_in(str(column.name))
    if IDENTIFIER_WORDS.intersection(name[:1] + name[-1:]):
        return "an identifier"
    if is_numeric(column):
        values = column.to_numpy(np.float64, na_value=np.nan)
        values = values[~gaps] if (gaps := np.isnan(values)).any() else values
        if not len(values):
            return "empty"
        is_date = DATE_WORDS.intersection(name) and "to" not in name  # unlike sales_to_date
        if is_date and any(a <= values.min() and values.max() <= b for a, b in NUMBERED_DATES):
            return "dates or times"
        last = name[-1] if name else ""
        counts = last in COUNTER_WORDS or RUN_TOGETHER_ID.fullmatch(last) or "unnamed" in name
        is_identifier = _numbers_identify_rows(values, bool(counts or is_unnamed))
        return "an identifier" if is_identifier else None

    counts = _counts(column, MISSING)
    if counts.empty:
        return "empty"
    if np.mean([bool(DATE.fullmatch(str(text))) for text in counts.index[:200]]) > 0.5:
        return "dates or times"
    if len(counts) > max(5, counts.sum() / 2) and (is_unnamed or not is_mostly_numbers(column)):
        return "an identifier or free text"
    return None


def _numbers_identify_rows(values: np.ndarray, named_so: bool) -> bool:
    if len(values) < 5 or _has_fractions(values) or not np.isfinite(values).all():
        return False
    if np.ptp(values) + 1 < 0.9 * len(values):
        return False
    distinct = pd.unique(values)
    if len(distinct) < 0.9 * len(values):
        return False
    low, high = values.min(), values.max()
    span, repeats = high - low + 1, len(values) - len(distinct)
    # A quantity repeats itself at least this often by chance. A counter with gaps does not.
    chance_repeats = len(values) + span * np.expm1(-len(values) / span)
    return bool(
        named_so
        or len(distinct) >= 0.9 * span
        or chance_repeats >= 10 + 4 * repeats
        or (low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}"))
    )


def _has_fractions(values: np.ndarray) -> bool:
    return any((np.floor(part) < part).any() for part in (values[:100], values))


def _counts(column: pd.Series, missing: Collection[str]) -> pd.Series:
    """How often each value occurs, in order of appearance, but for the signs of a gap."""
    counts = column.value_counts(sort=False)
    return counts[(counts > 0) & ~counts.index.astype(_TEXT).str.lower().isin(missing)]


def is_mostly_numbers(column: pd.Series) -> bool:
    if is_declared_categories(column):
        return False
    counts = _counts(column, MISSING_AMONG_NUMBERS).nlargest(1000)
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
    elif is_mostly_numbers(column):
        cause = "they mix decimal marks or units"
        for row, text in column.drop_duplicates().items():
            if not is_number(text) and text.lower() not in MISSING_AMONG_NUMBERS:
                cause = f"row {row} has {text[:60]!r}"
                break
        raise ValueError(
            f"Column {column.name!r} looks like numbers, but {cause}. "
            f"Write plain numbers, and leave a cell empty where one is missing.{way_out}"
        )


def has_leading_zeros(numbers: pd.Series, spelled: pd.Series) -> bool:
    """Whether whole numbers are written as 007 is, which makes them codes. 07 may be a month."""
    if is_numeric(spelled) or _has_fractions(numbers.to_numpy()):
        return False
    texts = pa.array(spelled.array.astype(_TEXT, copy=False))
    long = texts.filter(pc.and_(pc.starts_with(texts, "0"), pc.greater(pc.binary_length(texts), 2)))
    return bool(pc.any(pc.match_substring_regex(long, r"^0\d+$")).as_py())


def as_categories(
    column: pd.Series, verbatim: bool = False, is_listed: bool = False
) -> tuple[pd.Series, list[str]]:
    """Return the column as sorted categories, and the spellings that were merged into others.

    The ways to type a label are one, under the commonest, unless `verbatim`. If the column is
    listed or declared as categories, all stay as spelled, and only an empty cell is missing.
    """
    is_listed = is_listed or is_declared_categories(column)
    codes, distinct = pd.factorize(column)
    counts = pd.Series(np.bincount(codes + 1, minlength=1)[1:], distinct)
    counts = counts.sort_values(ascending=False, kind="stable")
    if is_numeric(column):
        form = ".15g" if column.dtype.kind == "f" else "d"
        labels = {value: format(value, form) for value in sorted(counts.index)}
        categories = list(dict.fromkeys(labels.values()))
    else:
        gaps = ("",) if is_listed else MISSING
        texts = {v: text for v in counts.index if (text := tidy(str(v))).lower() not in gaps}
        keys = {} if verbatim or is_listed else _label_keys(texts.values())
        spellings: dict[str, str] = {}
        labels = {v: spellings.setdefault(keys.get(text, text), text) for v, text in texts.items()}
        categories = [spellings[key] for key in sorted(spellings)]
        numbers = pd.to_numeric(categories, errors="coerce")
        if not np.isnan(numbers).any():
            categories = [categories[position] for position in np.argsort(numbers, kind="stable")]
    merged = [
        text
        for value, label in labels.items()
        if isinstance(value, str) and (text := tidy(value)) != label
    ]
    position = {label: code for code, label in enumerate(categories)}
    recode = np.array([*(position.get(labels.get(value, ""), -1) for value in distinct), -1])
    values = pd.Categorical.from_codes(
        recode[codes], pd.Index(categories, dtype=object), validate=False
    )
    return pd.Series(values, column.index, name=column.name), merged


def _label_keys(texts: Iterable[str]) -> dict[str, str]:
    """A key for each text, which `Yes`, `yes` and `YES.` share, but not codes such as AB and Ab."""
    bare = {text: text.removesuffix(".") for text in texts}
    cases = defaultdict(set)
    for text in bare.values():
        cases[text.casefold()].add(text)
    words = {
        key
        for key, found in cases.items()
        if (key in SHORT_ANSWERS or len(set(filter(str.isalpha, key))) > 2)
        and all(
            text in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in found
        )
    }
    return {
        text: key if (key := stem.casefold()) in words else f"{key}\0{stem}"
        for text, stem in bare.items()
    }


def merged_note(name: str, merged: list[str]) -> str:
    return (
        f"In {name!r}, merged {quoted(merged, 5)} with other spellings of the same label. "
        "To keep them apart, name the column in categorical."
    )
