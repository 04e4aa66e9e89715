"""A travelling-salesman instance, as a file gives it."""

from dataclasses import dataclass

import numpy as np

from helpers.optimization.distance_matrix import check_distances

MIN_CITIES = 3


@dataclass(frozen=True, eq=False)
class Instance:
    """Symmetric float64 distances and, if the file has them, (x, y) positions for a map."""

    name: str
    distances: np.ndarray
    coordinates: np.ndarray | None

    def __post_init__(self) -> None:
        check_distances(self.distances, first_city=1)
