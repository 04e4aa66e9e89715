"""One call that loads a named data set or a user's table."""

from collections.abc import Sequence
from pathlib import Path

from . import named
from .dataset import Dataset
from .files import naming, unzipped_name
from .from_table import from_table
from .options import NAMED_SETS, Decimal, TaskChoice, check_source
from .table_files import read_as_spelled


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
    """Load one of `NAMED_SETS`, or a CSV, Excel, Parquet or ARFF table, gzipped or not.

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
        return getattr(named, str(source))()

    path = Path(source).expanduser()
    with naming(path):
        contents = from_table(
            read_as_spelled(path),
            target,
            ignore=ignore,
            categorical=categorical,
            numeric=numeric,
            task=task,
            positive=positive,
            decimal=decimal,
        )
    return Dataset(unzipped_name(path).stem, **contents)
