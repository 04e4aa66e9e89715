"""One call that loads a named data set or a user's table."""

from collections.abc import Sequence
from pathlib import Path

from . import named
from .dataset import Dataset, TaskChoice
from .files import naming
from .from_table import from_table
from .numbers import Decimal
from .tables import read_table

NAMED_SETS = {
    "german_credit": named.german_credit,
    "spambase": named.spambase,
    "nsl_kdd": named.nsl_kdd,
    "cifar10": named.cifar10,
}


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
    """Load one of `NAMED_SETS`, or a CSV, Excel or Parquet table.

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
    if source in NAMED_SETS:
        if target or ignore or categorical or numeric or positive is not None or task != "auto":
            raise ValueError(
                f"{source} has fixed columns. target, ignore, categorical, numeric, task and "
                "positive apply to a table of your own."
            )
        return NAMED_SETS[str(source)]()

    path = Path(source).expanduser()
    if not path.exists():
        raise ValueError(
            f"{str(source)!r} is neither a file nor one of the data sets {', '.join(NAMED_SETS)}."
        )
    frame = read_table(path, decimal)
    with naming(path):
        return from_table(
            path.stem,
            frame,
            target,
            ignore=ignore,
            categorical=categorical,
            numeric=numeric,
            task=task,
            positive=positive,
        )
