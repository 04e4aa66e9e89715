"""Read a user's CSV, Excel, Parquet or ARFF file as named, typed columns."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from .arff_files import is_arff, read_arff
from .cells import Cells, cells_in_text, is_workbook, read_cells
from .files import naming, open_bytes, read_text, unzipped_name
from .limits import check_table_size
from .numbers import MISSING_AMONG_NUMBERS, is_number, parse_numbers
from .options import Decimal

UNNAMED = "column_{}"


def read_table(path: str | Path, decimal: Decimal = "auto") -> pd.DataFrame:
    """Read a table as people save it.

    Columns that hold only numbers and gaps become floats, and the others text. The index has each
    row's number in the file, and `attrs["notes"]` says what was skipped. Columns without a header
    are named `column_1`, `column_2` and so on.
    """
    path = Path(path).expanduser()
    with naming(path):
        return with_numbers_parsed(read_as_spelled(path), decimal)


def is_parquet(path: Path) -> bool:
    return unzipped_name(path).suffix.lower() in {".parquet", ".pq"}


def read_as_spelled(path: Path) -> pd.DataFrame:
    """Read a table, leaving as text whatever the file does not declare to be numbers."""
    if is_parquet(path):
        return _read_parquet(path)
    if is_workbook(path):
        cells = read_cells(path)
    elif is_arff(text := read_text(path)):
        return _numbered(*read_arff(text))
    else:
        cells = cells_in_text(text)
    return table_from_cells(cells, _has_header(cells))


def table_from_cells(cells: Cells, has_header: bool) -> pd.DataFrame:
    names = header_names(cells.row(0) if has_header else [""] * len(cells.columns))
    texts = (pd.arrays.ArrowStringArray(column) for column in cells.columns)
    rows = pd.Index(cells.rows, name="row")
    frame = pd.DataFrame(dict(zip(names, texts, strict=True)), rows, copy=False)
    notes = list(cells.notes)
    if has_header:
        repeats = _repeated_headers(cells)
        frame = frame.drop(rows[[0, *repeats]]) if repeats else frame[1:]
        if repeats:
            notes.append(f"Left out the repeats of the header, from row {rows[repeats[0]]} on.")
    frame.attrs = {"notes": tuple(notes), "separator": cells.separator}
    return frame


def _repeated_headers(cells: Cells) -> list[int]:
    """The positions of the headers of further files that were joined to the first."""
    header = [name.lower() for name in cells.row(0)]
    if all(is_number(name) or not name for name in header):
        return []  # a row of data may look the same
    found, names = np.arange(1, len(cells.rows)), pa.array(header)
    for column in cells.columns:
        is_name = pc.is_in(pc.utf8_lower(column.take(found)), names)
        found = found[is_name.to_numpy(zero_copy_only=False)]
        if not len(found):
            break
    repeats = []
    for position in found.tolist():
        row = [text.lower() for text in cells.row(position)]
        if row == header:
            repeats.append(position)
        elif sorted(row) == sorted(header):
            raise ValueError(
                f"Row {cells.rows[position]} repeats the header in another order. Give the joined "
                "files the same order of columns."
            )
    return repeats


def tidy(text: str) -> str:
    """The text with plain spaces and one spelling for each accent."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _has_header(cells: Cells) -> bool:
    first = cells.row(0)
    numbers = [text for text in first if is_number(text)]
    if not numbers or len(cells.rows) < 2:
        return True
    # Years, or the 0, 1, 2 of a data frame, are names as well.
    counting = len(numbers) > 2 and all(text.isdecimal() for text in numbers)
    if counting and (np.diff([int(text) for text in numbers]) == 1).all():
        return True
    return any(
        not is_number(above) and above.lower() not in MISSING_AMONG_NUMBERS and is_number(below)
        for above, below in zip(first, cells.row(1), strict=True)
    )


def header_names(header: Iterable[object]) -> list[str]:
    names = [tidy(str(name)) or UNNAMED.format(number) for number, name in enumerate(header, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"{count} columns are named {name!r}. The table needs one header row, with a "
            "different name for each column."
        )
    return names


def _read_parquet(path: Path) -> pd.DataFrame:
    with open_bytes(path) as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        check_table_size(parquet.metadata.num_rows, parquet.metadata.num_columns)
        table = parquet.read()
    for position, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            table = table.set_column(position, field.name, table[position].cast(pa.float64()))
    frame = table.to_pandas(split_blocks=True, self_destruct=True)
    return _numbered(frame.columns, [column for _, column in frame.items()])


def _numbered(header: Iterable[object], columns: list[pd.Series]) -> pd.DataFrame:
    if not columns:
        raise ValueError("The file holds no table.")
    named = {name: c.array for name, c in zip(header_names(header), columns, strict=True)}
    return pd.DataFrame(named, pd.RangeIndex(1, len(columns[0]) + 1, name="row"), copy=False)


def with_numbers_parsed(
    frame: pd.DataFrame, decimal: Decimal = "auto", labels: Collection[str] = ()
) -> pd.DataFrame:
    """Make each column numbers or text. Declared categories stay so, and `labels` as spelled."""
    columns, texts = {}, {}
    for name, column in frame.items():
        columns[name] = column.array
        if column.dtype.kind not in "iuf" and not isinstance(column.dtype, pd.CategoricalDtype):
            text = pa.table({"text": column.array.astype("string[pyarrow]")})["text"]
            text = pc.utf8_trim_whitespace(text.fill_null("")).combine_chunks()
            columns[name] = pd.arrays.ArrowStringArray(text)
            if name not in labels:
                texts[name] = text
    columns |= parse_numbers(texts, decimal, frame.attrs.get("separator"))
    parsed = pd.DataFrame(columns, frame.index, copy=False)
    parsed.attrs = frame.attrs
    return parsed
