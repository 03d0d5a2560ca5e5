"""A class's table of cells, from the forms in which Python users hold one."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..limits import check_class_size
from .names import Names, unique_names


@dataclass(frozen=True)
class Cells:
    """A two-dimensional array with its names. A missing cell is None or NaN."""

    values: np.ndarray
    concepts: Names
    points: Names

    def place(self, row: int, column: int) -> str:
        return f"concept {self.concepts[row]!r}, point {self.points[column]!r}"


def as_cells(rows: Any, concepts: Iterable[Hashable] | None, points: Iterable[Hashable] | None) -> Cells:
    values = rows if isinstance(rows, np.ndarray) and rows.ndim == 2 else _from_rows(rows)
    if not len(values):
        raise InputError("the class has no concepts")
    check_class_size(*values.shape)
    return Cells(
        values, unique_names(concepts, values.shape[0], "concept"), unique_names(points, values.shape[1], "point")
    )


def _from_rows(rows: Any) -> np.ndarray:
    if isinstance(rows, str | bytes):
        raise InputError("a class takes a list of rows; use load() for a file or a family")
    try:
        listed = [_cells_of(row) for row in rows]
    except TypeError:
        raise InputError("a class takes a list of rows, each a list of cells or a string of bits") from None
    width = len(listed[0]) if listed else 0
    for index, row in enumerate(listed):
        if len(row) != width:
            raise InputError(f"row {index} has {len(row)} cells, but row 0 has {width}")
    values = np.empty((len(listed), width), object)
    values[:] = listed or None
    return values


def _cells_of(row: Any) -> list[Any]:
    if isinstance(row, str):
        return [{"0": 0, "1": 1}.get(cell, cell) for cell in row]
    return list(row)
