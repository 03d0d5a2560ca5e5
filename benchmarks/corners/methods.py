"""Every question by every method, against the direct model on the same solver."""

from __future__ import annotations

import itertools
import math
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
from .shapes import Table, tables

MODES = ("set", "multiset", "ordered-set", "sequence")
MATCHINGS = ("smn", "smn-nonempty", "map-td", "mle-td")
QUESTIONS = [
    *itertools.product(MATCHINGS, MODES),
    *((quantity, "set") for quantity in ("an", "nctd", "td", "td-min", "rtd", "vc", "greedy")),
]
# The least ratio that meets the target.
TARGETS = {"auto": 1.0, "combinatorial": 1.0, "cpsat": 1 / 1.5, "milp": 1 / 1.5}
LIMIT = 2.0
_OPEN = Answer(0, math.inf)


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: Answer

    @property
    def is_open(self) -> bool:
        return self.answer.lower < self.answer.upper


def timed(work: Callable[[], object]) -> Timing:
    """The best of three runs, where they are short."""
    runs: list[Timing] = []
    while len(runs) < 3 and sum(run.seconds for run in runs) < 0.03:
        started = time.perf_counter()
        try:
            answer = Answer.of(work())
        except TimeoutError:
            answer = _OPEN
        runs.append(Timing(time.perf_counter() - started, answer))
    return min(runs, key=lambda run: run.seconds)


def _direct(table: Table, quantity: str, mode: str, solver: Solver | None) -> object:
    """Without a solver, the fastest script."""
    held, deadline = table.held(), time.perf_counter() + LIMIT
    if quantity == "vc":
        return direct.shattering(table.cells, solver, deadline) if solver else level_by_level(table.cells)
    if quantity == "greedy":
        return direct.greedy(held, deadline)
    solver = solver or CpSat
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


def _cells(table: Table, wanted: Callable[[str], bool]) -> Iterator[tuple[str, str, str, Timing, Timing]]:
    baseline = cache(lambda *question: timed(partial(_direct, table, *question)))
    for quantity, mode in QUESTIONS:
        where, answers = f"{table}{f', {mode}' * (quantity in MATCHINGS)}", []
        for method in filter(lambda method: wanted(f"{quantity} {method} {where}"), TARGETS):
            try:
                ours = timed(lambda: mt.solve(table.build(), quantity, mode, method, LIMIT))  # noqa: B023
            except mt.Unsupported:
                continue
            solver = Highs if method == "milp" else CpSat if method == "cpsat" or quantity != "vc" else None
            theirs = baseline(*_as_matching(quantity, mode), solver)
            answers += [ours.answer] + [theirs.answer] * (quantity not in ("map-td", "mle-td"))
            yield quantity, method, where, ours, theirs
        if answers and max(answer.lower for answer in answers) > min(answer.upper for answer in answers):
            sys.exit(f"DISAGREEMENT on {quantity} of {where}: {answers}")


def report(seed: int, wanted: Callable[[str], bool], verbose: bool) -> None:
    ratios: dict[tuple[str, str], list[tuple[float, str]]] = defaultdict(list)
    left_open: dict[tuple[str, str], int] = defaultdict(int)
    for table in itertools.chain(tables("tiny", seed), tables("medium", seed)):
        for quantity, method, where, ours, theirs in _cells(table, wanted):
            group = "matchings" if quantity in MATCHINGS else quantity, method
            left_open[group] += ours.is_open
            if not (ours.is_open and theirs.is_open):
                ratios[group].append(
                    (theirs.seconds / (max(LIMIT, ours.seconds) if ours.is_open else ours.seconds), where)
                )
            if verbose:
                print(quantity, method, where, ours, theirs, sep="\t", file=sys.stderr)
    print(
        "| Quantity | Method | Cells | Left open | Geometric mean | Below target | Least | Where |\n" + "|---" * 8 + "|"
    )
    for group, cells in ratios.items():
        mean, (least, where) = statistics.geometric_mean(ratio for ratio, _ in cells), min(cells)
        below = sum(ratio < TARGETS[group[1]] for ratio, _ in cells)
        print(
            f"| {' | '.join(group)} | {len(cells)} | {left_open[group]} | {mean:,.1f}× | {below} | {least:.2g}× | {where} |"
        )
