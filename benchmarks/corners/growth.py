"""Every question by `auto` on the large classes, and on a quarter of their concepts."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import mapteach_opt as mt

from .shapes import MATCHINGS, QUESTIONS, Table, group_of, tables
from .timing import LIMIT, Timing, print_table, timed, worst_growth

_WEIGHTED = {
    "smn, objective total": lambda table: {"objective": "total"},
    "smn with costs": lambda table: {"costs": {point: 1 + point % 7 for point in range(table.cells.shape[1])}},
    "smn with a point forbidden": lambda table: {"constraints": mt.forbid(0)},
}


def _solve(table: Table, quantity: str, options: dict) -> mt.Result:
    return mt.solve(table.build(), quantity, time_limit=LIMIT, **options)


def _row(cells: list[tuple[Timing, Timing, str]]) -> list[object]:
    closed = [(whole.seconds, where) for _, whole, where in cells if not whole.is_open]
    slowest = "{:.2g} ({})".format(*max(closed)) if closed else ""
    return [len(cells), len(cells) - len(closed), slowest, worst_growth(cells)]


def report(seed: int, wanted: Callable[[str], bool]) -> None:
    groups: dict[str, list[tuple[Timing, Timing, str]]] = defaultdict(list)
    for table in tables("large", seed):
        questions = [(group_of(quantity), quantity, {"mode": mode}) for quantity, mode in QUESTIONS]
        questions += [(name, MATCHINGS[0], options(table)) for name, options in _WEIGHTED.items()]
        for group, quantity, options in questions:
            with contextlib.suppress(mt.Unsupported):
                if wanted(f"{quantity} auto {table}"):
                    whole = timed(partial(_solve, table, quantity, options))
                    quarter = whole if whole.is_open else timed(partial(_solve, table.quarter(), quantity, options))
                    groups[group].append((quarter, whole, table.name))
    print_table(
        f"Large classes by `auto`, building the class included, stopped at {LIMIT:.0f} s",
        "with four times the concepts, about 4× the time, or 16× where every pair of concepts has to be compared",
        ["Quantity", "Cells", "Open", "Slowest settled, s", "Worst growth"],
        ([name, *_row(cells)] for name, cells in groups.items()),
    )
