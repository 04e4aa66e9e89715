"""Instances from a CSV or Excel table: a distance matrix, or a city per row."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from helpers.datasets.cells import Cells
from helpers.datasets.columns import (
    IDENTIFIER_WORDS,
    Columns,
    check_numbers,
    is_numeric,
    quoted,
    with_numbers_parsed,
    words_in,
)
from helpers.datasets.numbers import is_number, parse_numbers
from helpers.datasets.table_files import read_file, table_from_cells
from helpers.optimization.distance_matrix import MIN_CITIES, Instance, check_city_count

EARTH_RADIUS_KM = 6371.0088
AXES = {
    "x": {"x", "easting"},
    "y": {"y", "northing"},
    "z": {"z"},
    "longitude": {"longitude", "lon", "long", "lng"},
    "latitude": {"latitude", "lat"},
}


def instance_from_table(path: Path, name: str) -> Instance:
    table = read_file(path)
    if isinstance(table, Cells):
        if (matrix := _matrix(table)) is not None:
            return Instance(name, matrix, None)
        first = table.row(0)
        table = table_from_cells(table, not any(map(is_number, first)) or _counts_up(first))
    columns = with_numbers_parsed(table.columns, separator=table.separator)
    cities = len(next(iter(columns.values())))
    check_city_count(cities, MIN_CITIES)
    axes = _axes(columns, cities)
    for column in axes.values():
        check_numbers(column)
        gaps = column.index[column.isna()] if is_numeric(column) else column.index
        if len(gaps):
            raise ValueError(f"Row {gaps[0]} has no number in column {column.name!r}.")
    points = np.column_stack([column.to_numpy(np.float64) for column in axes.values()])
    distances = _great_circle(points) if "latitude" in axes else cdist(points, points)
    return Instance(name, distances, points[:, :2])


def _counts_up(row: list[str]) -> bool:
    """Whether the row is an empty corner, then 0, 1, 2 or 1, 2, 3, as a data frame's header is."""
    labels = row[1:]
    return not row[0] and any(
        labels == [str(first + i) for i in range(len(labels))] for first in (0, 1)
    )


def _matrix(cells: Cells) -> np.ndarray | None:
    """The distances, if the cells are a square with a diagonal of zeros or gaps."""
    height, width = len(cells.rows), len(cells.columns)
    if abs(height - width) > 1 or min(height, width) < MIN_CITIES:
        return None
    first = cells.row(0)
    labelled = _counts_up(first) or (not is_number(first[0]) and bool(first[0] or cells.row(1)[1]))
    left = int(width > height or (width == height and labelled))
    top = int(height > width or (width == height and labelled))
    body = [column[top:] for column in cells.columns[left:]]
    diagonal = [column[city].as_py() for city, column in enumerate(body)]
    if len(body) < MIN_CITIES or any(text.strip("0.,-e+") for text in diagonal):
        return None

    check_city_count(len(body))
    texts = {str(number): text for number, text in enumerate(body, left + 1)}
    columns = parse_numbers(texts, separator=cells.separator)
    for name, text in texts.items():
        if name not in columns:
            check_numbers(pd.Series(text.to_pylist(), cells.rows[top:], name=name))
            raise ValueError(f"Column {name} of the matrix holds text in place of distances.")
    matrix = np.array([column.values for column in columns.values()]).T
    return np.where(np.isnan(matrix), matrix.T, matrix)


def _axes(columns: Columns, rows: int) -> Columns:
    """The column of each axis: by name, or else the only two that hold quantities."""
    named = {
        axis: [column for name, column in columns.items() if names.intersection(words_in(name))]
        for axis, names in AXES.items()
    }
    for axes in (("x", "y", "z"), ("x", "y"), ("longitude", "latitude")):
        if all(len(named[axis]) == 1 for axis in axes):
            return {axis: named[axis][0] for axis in axes}

    for column in columns.values():
        check_numbers(column)
    numeric = [
        column
        for name, column in columns.items()
        if is_numeric(column)
        and column.notna().any()
        and not IDENTIFIER_WORDS.intersection(words_in(name))
    ]
    if len(numeric) == 3 and (np.diff(numeric[0]) == 1).all():
        del numeric[0]
    if len(numeric) != 2 or any(named.values()):
        raise ValueError(
            f"Cannot tell the coordinates among the columns {quoted(columns, 8)}. Name "
            "them x and y, or latitude and longitude. A distance matrix must be square, with "
            f"zeros on its diagonal; this table has {rows:,} rows of {len(columns):,} "
            "columns, so it may be truncated."
        )
    return dict(zip("xy", numeric, strict=True))


def _great_circle(degrees: np.ndarray) -> np.ndarray:
    if (np.abs(degrees) > (360, 90)).any():
        raise ValueError("Latitudes must lie within 90 degrees of zero, and longitudes within 360.")
    longitude, latitude = np.radians(degrees).T
    ring = np.cos(latitude)
    on_sphere = np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], 1)
    half_chords = np.minimum(cdist(on_sphere, on_sphere) / 2, 1)
    return 2 * EARTH_RADIUS_KM * np.arcsin(half_chords, out=half_chords)
