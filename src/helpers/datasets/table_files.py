"""Read a user's CSV, Excel or Parquet file as named, typed columns."""

import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from .cells import Cells, read_cells
from .files import naming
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
        if path.suffix.lower() in {".parquet", ".pq"}:
            return _read_parquet(path, decimal)
        cells = read_cells(path)
        return table_from_cells(cells, _has_header(cells), decimal)


def table_from_cells(cells: Cells, has_header: bool, decimal: Decimal = "auto") -> pd.DataFrame:
    start = int(has_header)
    names = cells.row(0) if has_header else [""] * len(cells.columns)
    columns = [column[start:] for column in cells.columns]
    numbers = parse_numbers(columns, decimal, cells.separator)
    typed = [
        column.to_pandas().array if values is None else values
        for column, values in zip(columns, numbers, strict=True)
    ]
    frame = pd.DataFrame(dict(zip(_column_names(names), typed, strict=True)), copy=False)
    frame.index = pd.Index(cells.rows[start:], name="row")
    frame.attrs["notes"] = cells.notes
    return frame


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


def _column_names(header: list[str]) -> list[str]:
    names = [tidy(name) or UNNAMED.format(number) for number, name in enumerate(header, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"{count} columns are named {name!r}. The table needs one header row, with a "
            "different name for each column."
        )
    return names


def _read_parquet(path: Path, decimal: Decimal) -> pd.DataFrame:
    with path.open("rb") as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        check_table_size(parquet.metadata.num_rows, parquet.metadata.num_columns)
        table = parquet.read()
    if not table.num_columns:
        raise ValueError("The file holds no table.")
    for position, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            table = table.set_column(position, field.name, table[position].cast(pa.float64()))
    frame = table.to_pandas(split_blocks=True, self_destruct=True)
    frame.columns = pd.Index(_column_names([str(name) for name in frame.columns]))
    frame.index = pd.RangeIndex(1, len(frame) + 1, name="row")
    return with_numbers_parsed(frame, decimal)


def with_numbers_parsed(frame: pd.DataFrame, decimal: Decimal = "auto") -> pd.DataFrame:
    """Give a data frame the two column types of `read_table`. Declared categories stay so."""
    texts = {
        name: column.astype("string").fillna("").str.strip()
        for name, column in frame.items()
        if column.dtype.kind not in "iuf" and not isinstance(column.dtype, pd.CategoricalDtype)
    }
    numbers = parse_numbers(
        [pa.array(text.tolist(), pa.string()) for text in texts.values()], decimal
    )
    frame = frame.copy(deep=False)
    for (name, text), values in zip(texts.items(), numbers, strict=True):
        frame[name] = text if values is None else values
    return frame
