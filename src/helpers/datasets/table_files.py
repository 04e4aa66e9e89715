"""Read a user's CSV, Excel, Parquet or ARFF file as named columns."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from numpy.typing import ArrayLike

from .arff_files import is_arff, read_arff
from .cells import Cells, cells_in_text, cells_in_workbook, names_target
from .columns import Columns, tidy
from .files import open_bytes, read_text, unzipped_name
from .limits import check_table_size
from .numbers import MISSING_AMONG_NUMBERS, is_number

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
UNNAMED = "column_{}"


@dataclass(frozen=True)
class Table:
    """A file's columns, with each row's number in the file as their index.

    They are no data frame, which is slow to build and to take apart if it has thousands of them.
    `separator` and `notes` are those of `Cells`.
    """

    columns: Columns
    separator: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def index_column(self) -> str | None:
        """A data frame saves its index as a first column, the only one without a name."""
        first, second = UNNAMED.format(1), UNNAMED.format(2)
        return first if first in self.columns and second not in self.columns else None


def read_file(path: Path, target: str | None = None) -> Table | Cells:
    """Return the table of a format that names its columns, and else the file's bare cells."""
    suffix = unzipped_name(path).suffix.lower()
    if suffix in {".parquet", ".pq"}:
        return _read_parquet(path)
    if suffix in WORKBOOK_SUFFIXES:
        return cells_in_workbook(path)
    text = read_text(path)
    return _numbered(*read_arff(text)) if is_arff(text) else cells_in_text(text, target)


def read_as_spelled(path: Path, target: str | None) -> Table:
    """Read a table, leaving as text whatever the file does not declare to be numbers."""
    found = read_file(path, target)
    if isinstance(found, Table):
        return found
    return table_from_cells(found, _has_header(found) or names_target(found.row(0), target))


def table_from_cells(cells: Cells, has_header: bool) -> Table:
    """Columns without a header are named `column_1`, `column_2` and so on."""
    header = cells.row(0) if has_header else [""] * len(cells.columns)
    texts, rows, notes = cells.columns, cells.rows, cells.notes
    if has_header:
        texts, rows = [text[1:] for text in texts], rows[1:]
        if repeats := _repeated_headers(cells):
            notes += (f"Left out the repeats of the header, from row {cells.rows[repeats[0]]} on.",)
            is_data = ~np.isin(rows, cells.rows[repeats])
            texts, rows = [text.filter(is_data) for text in texts], rows[is_data]
    arrays = map(pd.arrays.ArrowStringArray, texts)
    return Table(named_columns(header, arrays, pd.Index(rows)), cells.separator, notes)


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


def named_columns(header: Iterable[object], arrays: Iterable[ArrayLike], rows: pd.Index) -> Columns:
    names = [tidy(str(name)) or UNNAMED.format(number) for number, name in enumerate(header, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"{count} columns are named {name!r}. The table needs one header row, with a "
            "different name for each column."
        )
    pairs = zip(names, arrays, strict=True)
    return {name: pd.Series(array, rows, name=name, copy=False) for name, array in pairs}


def _read_parquet(path: Path) -> Table:
    with open_bytes(path) as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        check_table_size(parquet.metadata.num_rows, parquet.metadata.num_columns)
        table = parquet.read()
    for position, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            table = table.set_column(position, field.name, table[position].cast(pa.float64()))
    frame = table.to_pandas(split_blocks=True, self_destruct=True)
    return _numbered(frame.columns, [column for _, column in frame.items()])


def _numbered(header: Iterable[object], columns: list[pd.Series]) -> Table:
    if not columns:
        raise ValueError("The file holds no table.")
    rows = pd.RangeIndex(1, len(columns[0]) + 1)
    return Table(named_columns(header, (column.array for column in columns), rows))
