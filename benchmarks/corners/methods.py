"""Every question by every method, against the direct model on the same solver."""

from __future__ import annotations

import itertools
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import mapteach_opt as mt

from ..baselines import direct
from ..baselines.solvers import CpSat, Highs, Solver
from ..baselines.vc import level_by_level
from ..cases import Answer
from .shapes import MATCHINGS, QUESTIONS, Table, group_of, tables
from .timing import LIMIT, Timing, print_table, timed

# The least ratio that meets the target.
_TARGETS = {"auto": 1.0, "combinatorial": 1.0, "cpsat": 1 / 1.5, "milp": 1 / 1.5}


@dataclass(frozen=True)
class Cell:
    quantity: str
    method: str
    where: str
    ours: Timing
    theirs: Timing

    @property
    def our_seconds(self) -> float:
        return max(self.ours.seconds, LIMIT) if self.ours.is_open else self.ours.seconds

    @property
    def ratio(self) -> float:
        return self.theirs.seconds / self.our_seconds


def _direct(table: Table, quantity: str, mode: str, solver: Solver | None) -> object:
    """Without a solver, the fastest script."""
    deadline = time.perf_counter() + LIMIT
    if quantity == "vc":
        return direct.shattering(table.cells, solver, deadline) if solver else level_by_level(table.cells, deadline)
    held, solver = table.held(), solver or CpSat
    if quantity == "greedy":
        return direct.greedy(held, deadline)
    if quantity == "nctd":
        return Answer(*direct.no_clash(held, solver, deadline))
    if quantity == "td-min":
        return min(direct.teaching_sizes(held, solver, deadline))
    if quantity in MATCHINGS:
        return direct.matching(held, mode, int(quantity == "smn-nonempty"), solver, deadline)
    return {"an": direct.antichain, "td": direct.teaching, "rtd": direct.recursive}[quantity](held, solver, deadline)


def _as_matching(quantity: str, mode: str) -> tuple[str, str]:
    """A learner's dimension is timed against the matching that it refines."""
    plain = {"map-td": "smn", "mle-td": "smn-nonempty"}.get(quantity)
    return (plain, "multiset" if mode == "sequence" else mode) if plain else (quantity, mode)


def _ours(table: Table, *question: str) -> mt.Result:
    try:
        return mt.solve(table.build(), *question, LIMIT)
    except mt.TooLarge:
        raise TimeoutError from None


def _cells(table: Table, questions: list[tuple[str, str]], wanted: Callable[[str], bool]) -> Iterator[Cell]:
    baseline = cache(lambda *question: timed(partial(_direct, table, *question)))
    for quantity, mode in questions:
        where, answers = f"{table}{f', {mode}' * (quantity in MATCHINGS)}", []
        for method in (method for method in _TARGETS if wanted(f"{quantity} {method} {where}")):
            try:
                ours = timed(partial(_ours, table, quantity, mode, method))
            except mt.Unsupported:
                continue
            solver = Highs if method == "milp" else CpSat if method == "cpsat" or quantity != "vc" else None
            theirs = baseline(*_as_matching(quantity, mode), solver)
            answers += [ours.answer] + [theirs.answer] * (quantity not in ("map-td", "mle-td"))
            yield Cell(quantity, method, where, ours, theirs)
        if answers and max(answer.lower for answer in answers) > min(answer.upper for answer in answers):
            sys.exit(f"DISAGREEMENT on {quantity} of {where}: {answers}")


def cells(seed: int, wanted: Callable[[str], bool]) -> Iterator[Cell]:
    """The direct models settle little of a large class, so those are asked less."""
    for table in itertools.chain(tables("tiny", seed), tables("medium", seed)):
        yield from _cells(table, QUESTIONS, wanted)
    fewer = [(quantity, mode) for quantity, mode in QUESTIONS if mode == "set" and quantity not in MATCHINGS[1:]]
    for table in tables("large", seed, ["labelled"]):
        yield from _cells(table, fewer, lambda name: " combinatorial " not in name and wanted(name))


def _row(group: list[Cell]) -> list[object]:
    compared = [cell for cell in group if not (cell.ours.is_open and cell.theirs.is_open)]
    behind = [cell for cell in compared if cell.ratio < _TARGETS[cell.method]]
    worst = max(behind, key=lambda cell: cell.our_seconds - cell.theirs.seconds, default=None)
    ours = "" if worst is None else "open" if worst.ours.is_open else f"{1000 * worst.ours.seconds:,.1f}"
    return [
        len(group),
        f"{sum(cell.ours.is_open for cell in group)}, {sum(cell.theirs.is_open for cell in group)}",
        f"{max(cell.ours.seconds for cell in group):.2g}",
        f"{statistics.geometric_mean(cell.ratio for cell in compared):,.1f}×" if compared else "",
        len(behind),
        f"{ours}, {1000 * worst.theirs.seconds:,.1f} ({worst.where})" if worst else "",
    ]


def report(seed: int, wanted: Callable[[str], bool]) -> None:
    groups: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in cells(seed, wanted):
        groups[group_of(cell.quantity), cell.method].append(cell)
    print_table(
        f"Every method on every shape, each side stopped at {LIMIT:.0f} s",
        "`auto` never slower than the direct script; `cpsat` and `milp` within 1.5 times their direct model",
        [
            "Quantity",
            "Method",
            "Cells",
            "Open: ours, direct",
            "Longest, s",
            "Ratio",
            "Missed",
            "Furthest behind, ms: ours, direct",
        ],
        ([*name, *_row(group)] for name, group in groups.items()),
    )
