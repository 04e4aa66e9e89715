"""A travelling-salesman instance, and the checks that every source must pass."""

from dataclasses import dataclass

import numpy as np

MIN_CITIES = 3
MAX_CITIES = 10_000
MAX_DISTANCE = 1e15


@dataclass(frozen=True, eq=False)
class Instance:
    """Symmetric float64 distances and, if the file has them, (x, y) positions for a map."""

    name: str
    distances: np.ndarray
    coordinates: np.ndarray | None

    def __post_init__(self) -> None:
        check_city_count(len(self.distances))
        np.fill_diagonal(self.distances, 0)
        self._refuse(np.isnan(self.distances), "is missing")
        self._refuse(self.distances < 0, "is negative")
        self._refuse(self.distances > MAX_DISTANCE, f"is beyond the limit of {MAX_DISTANCE:g}")
        self._refuse(
            self.distances != self.distances.T,
            "differs from the distance back, and only symmetric instances are supported",
        )

    @staticmethod
    def _refuse(faulty: np.ndarray, fault: str) -> None:
        if faulty.any():
            first, second = divmod(int(faulty.argmax()), len(faulty))
            raise ValueError(f"The distance from city {first + 1} to city {second + 1} {fault}.")


def check_city_count(count: int) -> None:
    if not MIN_CITIES <= count <= MAX_CITIES:
        raise ValueError(
            f"An instance needs {MIN_CITIES} to {MAX_CITIES:,} cities, and this one has {count:,}."
        )
