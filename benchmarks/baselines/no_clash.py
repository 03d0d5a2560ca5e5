"""`nctd` by a direct model: a variable for each concept and point, and a clause for each pair of concepts."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator

import numpy as np

from ..cases import Answer


def _clauses(rows: np.ndarray) -> Iterator[list[int]]:
    """Variable `c * points + x + 1` says that concept c shows point x."""
    points = rows.shape[1]
    for first, second in itertools.combinations(range(len(rows)), 2):
        differing = np.flatnonzero(rows[first] != rows[second]) + 1
        yield (differing + first * points).tolist() + (differing + second * points).tolist()


def by_cpsat(rows: np.ndarray, seconds: float | None = None) -> Answer:
    from ortools.sat.python import cp_model

    started = time.monotonic()
    model, points = cp_model.CpModel(), rows.shape[1]
    order = model.new_int_var(0, points, "order")
    shows = [model.new_bool_var("") for _ in range(rows.size)]
    for concept in range(len(rows)):
        model.add(sum(shows[concept * points : (concept + 1) * points]) <= order)
    for clause in _clauses(rows):
        model.proto.constraints.add().bool_or.literals.extend(clause)
    model.minimize(order)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 8
    if seconds is not None:
        solver.parameters.max_time_in_seconds = max(0.0, seconds - (time.monotonic() - started))
    found = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return Answer(round(solver.best_objective_bound), solver.value(order) if found else points)


def by_cadical(rows: np.ndarray) -> int:
    from pysat.card import CardEnc
    from pysat.solvers import Solver

    clauses, points = list(_clauses(rows)), rows.shape[1]
    for order in itertools.count(1):
        with Solver(name="cadical195", bootstrap_with=clauses) as solver:
            top = rows.size
            for concept in range(len(rows)):
                limit = CardEnc.atmost(list(range(concept * points + 1, (concept + 1) * points + 1)), order, top)
                solver.append_formula(limit.clauses)
                top = max(top, limit.nv)
            if solver.solve():
                return order
    raise AssertionError
