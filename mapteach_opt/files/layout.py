"""Decides whether a table has a header and a column of names, or asks where its cells cannot tell."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .grid import Grid
from .plain_lines import CODED_ROWS
from .reading import Reading
from .words import Kind, is_bit_string, kind_of

_SAMPLE_CELLS = 200_000
_SAMPLE_COLUMNS = 1000
_CORNER = re.compile(r"(?:concept|object|name|id|index|hypothesis)s?|#|unnamed: 0", re.IGNORECASE)


def header_and_names(grid: Grid, columns: Sequence[int], reading: Reading) -> tuple[bool, bool]:
    """Judged from the first rows of these columns."""
    rows = max(3, min(CODED_ROWS, _SAMPLE_CELLS // len(columns)))
    sample = [grid.texts(column) for column in grid.codes[:rows, columns[:_SAMPLE_COLUMNS]].T]
    line = int(grid.lines[0])
    cornerless = grid.cornerless and columns[0] == 0
    if grid.cornerless and not reading.header:
        top = [column[0] for column in sample[cornerless:]]
        above_cells = cornerless and all(map(_is_value, sample[0][1:])) and not _all_differ(sample[0][1:], least=3)
        if reading.header is False or above_cells or not are_names(top):
            raise reading.error(
                f"has {grid.codes.shape[1] - 1} cells, but line {grid.lines[1]} has {grid.codes.shape[1]}; "
                "use --header if it is a header with nothing above the names, or begin a title with '# '",
                line,
            )
    header = reading.header
    if header is None:
        header = grid.cornerless or _has_header(sample, reading.examples == "categorical")
    if header is None:
        raise reading.error("could be a header or a row; say which with --header or --no-header", line)
    names = reading.names
    if names is None:
        corner = sample[0][0] if header else None
        names = len(columns) > 1 and _has_names(corner, sample[0][header:], reading.examples == "categorical")
    if names is None:
        raise reading.error(f"column {columns[0] + 1} could hold names or cells; say which with --names or --no-names")
    return header, names


def _is_value(cell: str) -> bool:
    return kind_of(cell) != Kind.TEXT or is_bit_string(cell)


def _all_differ(cells: list[str], least: int = 0) -> bool:
    return len(set(cells)) == len(cells) >= least


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(number) for number in range(first, first + len(cells))] for first in (0, 1))


def _are_letters(cells: list[str]) -> bool:
    """Such as x and y, which are cells only when they repeat or come as y and n, or t and f."""
    letters = {cell.lower() for cell in cells}
    single = all(len(cell) == 1 and cell.isalpha() for cell in cells)
    return single and len(letters) == len(cells) >= 2 and letters not in ({"y", "n"}, {"t", "f"})


def are_names(cells: list[str]) -> bool:
    """Whether text outnumbers the cells that spell 0 or 1."""
    bits = sum(kind_of(cell) < Kind.BLANK or is_bit_string(cell) for cell in cells)
    return sum(not _is_value(cell) for cell in cells) > bits or _are_letters(cells)


def _has_header(sample: list[list[str]], categorical: bool) -> bool | None:
    top = [column[0] for column in sample]
    first = sample[0][1:]
    if _CORNER.fullmatch(top[0]):
        return True
    if not top[0] and first and all(first) and _counts_up(top[1:]) and (_counts_up(first) or are_names(first)):
        return True
    if not first:
        return are_names(top[1:] or top) and (not categorical or None)
    # Only a column of values shows whether the cell above it is of another sort.
    above_values = [column[0] for column in sample if 2 * sum(map(_is_value, column[1:])) > len(first)]
    if are_names(above_values):
        return True
    if not all(map(_is_value, above_values)):
        return None
    if not categorical:
        return False
    if above_values:
        numbered = len(top) > 3 and (_counts_up(top) or _counts_up(top[1:]))
        return None if numbered else False
    recurring = sum(column[0] in column[1:] for column in sample)
    if 2 * recurring > len(sample):
        return False
    return True if not top[0] and not recurring else None


def _has_names(corner: str | None, cells: list[str], categorical: bool) -> bool | None:
    if corner == "":
        return True
    if corner and _CORNER.fullmatch(corner):
        return _all_differ(cells) or any(kind_of(cell) >= Kind.NUMBER for cell in cells)
    if not categorical:
        return are_names(cells)
    different = len(set(cells)) / max(1, len(cells))
    if are_names(cells) and different > 0.5:
        return True if different >= 0.9 and len(cells) >= 20 else None
    return None if len(cells) > 3 and _counts_up(cells) else False
