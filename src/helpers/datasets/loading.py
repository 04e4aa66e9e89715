"""One call that loads a named data set or a user's table."""

from pathlib import Path

from . import named
from .dataset import Dataset

NAMED_SETS = {
    "german_credit": named.german_credit,
    "spambase": named.spambase,
    "nsl_kdd": named.nsl_kdd,
    "cifar10": named.cifar10,
}


def load_dataset(source: str | Path, target: str | None = None, **options: object) -> Dataset:
    return NAMED_SETS[str(source)]()
