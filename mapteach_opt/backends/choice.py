"""Hands a program to the chosen solver, and trusts no assignment that comes back."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..clock import Clock
from ..errors import SolverError
from ..vocabulary import DEFAULT_SOLVER
from .program import Outcome, Program


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Tuning:
    """Parameters that suit one formulation, for CP-SAT and for HiGHS. They never change an answer."""

    cpsat: dict[str, Any] = field(default_factory=dict)
    highs: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Backend:
    """`method` is "cpsat" or "milp"; `solver` names the PuLP solver of the latter."""

    method: str = "cpsat"
    solver: str = DEFAULT_SOLVER
    seed: int = 0
    threads: int = 1

    @property
    def name(self) -> str:
        return self.solver if self.method == "milp" else "CP-SAT"

    def solve(
        self,
        program: Program,
        clock: Clock,
        tuning: Tuning | None = None,
        on_bound: Callable[[float], None] | None = None,
    ) -> Outcome:
        clock.check()
        tuning = tuning or Tuning()
        if self.method == "milp":
            from . import milp

            outcome = milp.solve(program, clock, self.solver, self.seed, tuning.highs)
        else:
            from . import cpsat

            outcome = cpsat.solve(program, clock, self.seed, self.threads, tuning.cpsat, on_bound)
        if outcome.values is not None and (broken := program.broken_by(outcome.values)):
            raise SolverError(f"{self.name} returned an assignment that breaks the rows {broken!r}")
        return outcome
