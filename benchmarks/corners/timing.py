"""Times work in this process, for the many cells that are too short for a process each."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..cases import Answer

LIMIT = 2.0
# Growth is the time on a large class over that on a quarter of its concepts, where the former is at least this.
_WORTH_COMPARING_SECONDS = 0.03


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: Answer

    @property
    def is_open(self) -> bool:
        return self.answer.lower < self.answer.upper


def timed(work: Callable[[], object]) -> Timing:
    """The best of three runs, where they are short. TimeoutError leaves the answer open."""
    runs: list[Timing] = []
    while len(runs) < 3 and sum(run.seconds for run in runs) < 0.3:
        started = time.perf_counter()
        try:
            answer = Answer.of(work())
        except TimeoutError:
            answer = Answer(0, math.inf)
        runs.append(Timing(time.perf_counter() - started, answer))
    return min(runs, key=lambda run: run.seconds)


def worst_growth(cells: Iterable[tuple[Timing, Timing, str]]) -> str:
    """Each cell is the timing of a quarter, that of the whole, and a name."""
    growths = [
        (whole.seconds / quarter.seconds, where)
        for quarter, whole, where in cells
        if not whole.is_open and whole.seconds >= _WORTH_COMPARING_SECONDS
    ]
    return "{:.1f}× ({})".format(*max(growths)) if growths else ""


def print_table(title: str, target: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\nTarget: {target}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
