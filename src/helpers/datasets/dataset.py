"""The one form that every data set takes once it is loaded."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .from_arrays import read_arrays
from .options import TaskChoice

Task = Literal["binary", "multiclass", "regression"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Unscaled features and a target, row by row.

    Attributes:
        name: A named set's name, or the stem of a user's file.
        features: Of shape (rows, columns), with categories one-hot and NaN where a number is
            missing; or sequences of shape (rows, steps, channels); or images of shape (rows,
            height, width, channels). Numbers are float32, or
            float64 if that would blur a column, so scale them before you round them.
        target: int32 positions in `classes`, or for regression numbers of either precision.
        classes: The labels; of two, the second is the positive class. Empty for regression.
        feature_names: A name for each column, `column=value` for a category. Empty for images.
        test_rows: The rows of the publisher's test set, if there is one.
        notes: What the loader left out or decided, as sentences for the user.
        decimal_commas: The columns of a table whose numbers were written with a decimal comma.
    """

    name: str
    features: np.ndarray = field(repr=False)
    target: np.ndarray = field(repr=False)
    classes: tuple[str, ...]
    feature_names: tuple[str, ...] = field(default=(), repr=False)
    test_rows: np.ndarray | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()
    decimal_commas: tuple[str, ...] = field(default=(), repr=False)

    @staticmethod
    def from_arrays(
        x: ArrayLike,
        y: ArrayLike,
        *,
        name: str = "arrays",
        task: TaskChoice = "auto",
        positive: object = None,
    ) -> Dataset:
        """Make a data set of an array or a data frame, and a label or number per row.

        Labels may be one-hot. A data frame's columns are treated as a file's are, and every
        column of a matrix is kept.
        """
        features, target = read_arrays(x, y, task, positive)
        return Dataset(
            name,
            features.values,
            target.values,
            target.classes,
            features.names,
            notes=target.notes + features.notes,
            decimal_commas=features.decimal_commas,
        )

    def __len__(self) -> int:
        return len(self.target)

    @property
    def task(self) -> Task:
        if not self.classes:
            return "regression"
        return "binary" if len(self.classes) == 2 else "multiclass"

    @property
    def has_images(self) -> bool:
        """Images are not scaled from their training rows. Grey ones of bytes may lack a channel."""
        return self.features.ndim > (2 if self.features.dtype == np.uint8 else 3)

    @cached_property
    def digest(self) -> str:
        """A hash of all that affects training: values, shape, task and official split."""
        digest = hashlib.sha256(f"{self.features.shape} {self.features.dtype} {self.task}".encode())
        for array in (self.features, self.target, self.test_rows):
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    @cached_property
    def duplicate_groups(self) -> np.ndarray:
        """For each row, a number that it shares with exactly the rows of equal features."""
        hashes = np.fromiter((hash(row.tobytes()) for row in self.features), np.int64, len(self))
        return pd.factorize(hashes)[0]
