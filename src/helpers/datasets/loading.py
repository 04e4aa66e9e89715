"""One call that loads a named data set or a user's table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from . import named
from .array_files import read_npz
from .columns import (
    Columns,
    find_column,
    is_mostly_numbers,
    is_numeric,
    quoted,
    with_decimal_commas,
    with_numbers_parsed,
)
from .dataset import Dataset
from .feature_columns import read_features
from .files import naming, unzipped_name
from .options import NAMED_SETS, TABLES, Decimal, TaskChoice, check_source
from .table_files import Table, read_as_spelled
from .target_column import read_target
from .totals import refuse_totals


def load_dataset(
    source: str | Path,
    target: str | None = None,
    *,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    task: TaskChoice = "auto",
    positive: object = None,
    decimal: Decimal = "auto",
) -> Dataset:
    """Load one of `NAMED_SETS`, a CSV, Excel, Parquet or ARFF table, or arrays in an `.npz` file.

    Identifiers, dates and rows without a target are left out, and the result's `notes` say so.

    Args:
        source: A set's name, or a file's path. The other arguments apply to files only.
        target: The column to predict.
        ignore: Columns to leave out.
        categorical: Columns to read as categories, exactly as spelled.
        numeric: Columns to keep as numbers although they look like identifiers.
        task: By default text, and up to 20 whole numbers, are classes.
        positive: The positive one of two classes.
        decimal: The decimal mark, for a file that leaves it ambiguous.

    Example:
        >>> load_dataset("german_credit").features.shape
        (1000, 61)
    """
    check_source(source)
    if source in NAMED_SETS:
        if target or ignore or categorical or numeric or positive is not None or task != "auto":
            raise ValueError(
                f"{source} has fixed columns. target, ignore, categorical, numeric, task and "
                "positive apply to a table of your own."
            )
        return named.table(str(source)) if source in TABLES else getattr(named, str(source))()

    path = Path(source).expanduser()
    with naming(path):
        if path.suffix.lower() == ".npz":
            if target not in (None, "", "y") or ignore or categorical or numeric:
                raise ValueError("Arrays have no named columns. The target is the array y.")
            return read_npz(path, task, positive)
        table = read_as_spelled(path, target)
        if target is None or target == "":
            raise ValueError(f"Set target to the column to predict: {quoted(table.columns)}.")
        target = find_column(table.columns, target, "target")
        ignored = _named(table, ignore, "ignore") - {target}
        as_labels = _named(table, categorical, "categorical")
        as_numbers = _named(table, numeric, "numeric")
        if task == "regression":
            as_labels.discard(target)
        is_listed = target in as_labels
        if is_listed and task == "auto":
            task = "classification"

        spelled = {name: c for name, c in table.columns.items() if name not in ignored}
        parsed = with_numbers_parsed(spelled, decimal, table.separator, as_labels)
        outcomes = parsed.pop(target)
        refuse_totals(parsed | {name: table.columns[name] for name in ignored}, outcomes)
        y = read_target(outcomes, spelled[target], task, positive, is_listed=is_listed)
        if not y.present.all():
            parsed, spelled = _rows(parsed, y.present), _rows(spelled, y.present)
            # A footer without a target may have been all that kept a column from being numbers.
            texts = (c for name, c in parsed.items() if not is_numeric(c) and name not in as_labels)
            if any(map(is_mostly_numbers, texts)):
                parsed = with_numbers_parsed(spelled, decimal, table.separator, as_labels)
                del parsed[target]
        x = read_features(parsed, spelled, as_labels, as_numbers, table.index_column)
    return Dataset(
        unzipped_name(path).stem,
        x.values,
        y.values,
        y.classes,
        x.names,
        notes=table.notes + y.notes + x.notes,
        decimal_commas=x.decimal_commas + with_decimal_commas({target: outcomes}),
    )


def _named(table: Table, names: Sequence[str], option: str) -> set[str]:
    names = [names] if isinstance(names, str) else names
    return {find_column(table.columns, name, option) for name in names}


def _rows(columns: Columns, kept: np.ndarray) -> Columns:
    return {name: column[kept] for name, column in columns.items()}
