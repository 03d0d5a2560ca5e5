"""Solves a program with CP-SAT."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from ..clock import Clock, OutOfTime, in_background
from ..errors import SolverError
from .program import Block, Interrupted, Outcome, Program

_STOP_SECONDS = 0.7


def to_model(program: Program, clock: Clock) -> cp_model.CpModel:
    model = cp_model.CpModel()
    proto = model.proto
    for domain in clock.paced(zip(program.low.tolist(), program.high.tolist(), strict=True), 4096):
        proto.variables.add().domain.extend(domain)
    for block in program.blocks:
        _add_block(proto, program, block, clock)
    variables, coefficients = program.objective
    if len(variables):
        proto.objective.vars.extend(variables.tolist())
        proto.objective.coeffs.extend(coefficients.tolist())
        proto.objective.offset = program.constant
    return model


def _add_block(proto: Any, program: Program, block: Block, clock: Clock) -> None:
    least, greatest = program.ranges(block)
    is_boolean = (program.low == 0) & (program.high == 1)
    on_literals = block.sums(~is_boolean[block.variables] | (np.abs(block.coefficients) != 1)) == 0
    is_clause = (on_literals & (block.low == least + 1) & (block.high >= greatest)).tolist()
    for (variables, coefficients, low, high, only_if), clause in zip(clock.paced(block), is_clause, strict=True):
        constraint = proto.constraints.add()
        if only_if >= 0:
            constraint.enforcement_literal.append(only_if)
        if clause:
            if -1 in coefficients:
                variables = [v if sign > 0 else ~v for v, sign in zip(variables, coefficients, strict=True)]
            constraint.bool_or.literals.extend(variables)
        else:
            linear = constraint.linear
            linear.vars.extend(variables)
            linear.coeffs.extend(coefficients)
            # An empty interval is an invalid model, while an empty domain is just a false row.
            linear.domain.extend((low, high) if low <= high else ())


def write_text(program: Program, names: list[str], path: Path, clock: Clock) -> None:
    proto = to_model(program, clock).proto
    for variable, name in zip(proto.variables, clock.paced(names, 4096), strict=True):
        variable.name = name
    path.write_text(str(proto), encoding="utf-8")


class _Watcher(cp_model.CpSolverSolutionCallback):
    """Collects news in the solver's threads, for the calling thread to pass on."""

    def __init__(self, report: Callable[[Outcome], None]) -> None:
        super().__init__()
        self._report = report
        self._news: deque[Outcome] = deque()

    def on_solution_callback(self) -> None:
        self._news.append(Outcome(np.array(list(self.response_proto.solution), np.int64)))

    def on_bound(self, bound: float) -> None:
        self._news.append(Outcome(bound=math.ceil(bound - 1e-6) if math.isfinite(bound) else -math.inf))

    def pass_on(self) -> None:
        while self._news:
            self._report(self._news.popleft())


def solve(
    program: Program,
    clock: Clock,
    seed: int,
    threads: int,
    tuning: dict[str, Any],
    report: Callable[[Outcome], None] | None = None,
) -> Outcome:
    """`report` is given the solutions and bounds that turn up on the way."""
    model = to_model(program, clock)
    solver = cp_model.CpSolver()
    settings = {
        "max_time_in_seconds": clock.remaining,
        "random_seed": seed % 2**31,
        "num_workers": threads,
        "linearization_level": 2,
        "absolute_gap_limit": 0.0,
        # By default it swallows Ctrl-C, or aborts the process when it runs in a thread.
        "catch_sigint_signal": False,
    }
    for name, value in (settings | tuning).items():
        if isinstance(value, list):
            getattr(solver.parameters, name).extend(value)
        else:
            setattr(solver.parameters, name, value)
    watcher = _Watcher(report) if report else None
    solver.best_bound_callback = watcher.on_bound if watcher else None
    running = in_background(lambda: solver.solve(model, watcher))
    try:
        clock.wait_for(running, watcher.pass_on if watcher else lambda: None)
    except OutOfTime:
        _stop(solver, running)
    except KeyboardInterrupt:
        _stop(solver, running)
        raise Interrupted(_outcome(program, solver, running)) from None
    except Exception:
        _stop(solver, running)
        raise
    return _outcome(program, solver, running)


def _stop(solver: cp_model.CpSolver, running: Future[Any]) -> None:
    """Presolve may not notice in time; the search is then left to end by itself."""
    patience = Clock(_STOP_SECONDS)
    while not running.done() and patience.remaining:
        solver.stop_search()
        wait([running], timeout=0.02)


def _outcome(program: Program, solver: cp_model.CpSolver, running: Future[Any]) -> Outcome:
    if not running.done():
        return Outcome()
    status = running.result()
    if status == cp_model.MODEL_INVALID:
        raise SolverError(f"CP-SAT refused the model: {solver.solution_info().splitlines()[0]}")
    if status == cp_model.INFEASIBLE:
        return Outcome(bound=math.inf)
    if status == cp_model.UNKNOWN:
        return Outcome()
    values = np.array(list(solver.response_proto.solution), np.int64)
    if status == cp_model.OPTIMAL:
        return Outcome(values, program.value(values))
    return Outcome(values, solver.response_proto.inner_objective_lower_bound + program.constant)
