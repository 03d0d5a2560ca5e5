"""`td` by one CP-SAT set cover for each concept."""

from __future__ import annotations

import math
import time

import numpy as np
from ortools.sat.python import cp_model

from ..cases import Answer

# After this long, the concepts done so far stand for the rest.
SAMPLE_SECONDS = 3.0


def smallest_teaching_set(rows: np.ndarray, concept: int) -> int:
    model = cp_model.CpModel()
    shown = [model.new_bool_var("") for _ in range(rows.shape[1])]
    for differs in np.delete(rows, concept, axis=0) != rows[concept]:
        model.add_bool_or([shown[point] for point in np.flatnonzero(differs).tolist()])
    model.minimize(cp_model.LinearExpr.sum(shown))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    if solver.solve(model) != cp_model.OPTIMAL:
        raise RuntimeError("CP-SAT did not solve a set cover")
    return round(solver.objective_value)


def teaching_sizes(rows: np.ndarray, deadline: float) -> list[int]:
    """For each concept in turn, until the deadline. The rows are shuffled, so any first few are a fair sample."""
    sizes: list[int] = []
    while len(sizes) < len(rows) and (not sizes or time.perf_counter() < deadline):
        sizes.append(smallest_teaching_set(rows, len(sizes)))
    return sizes


def set_covers(rows: np.ndarray) -> Answer:
    started = time.perf_counter()
    sizes = teaching_sizes(rows, started + SAMPLE_SECONDS)
    seconds = (time.perf_counter() - started) * len(rows) / len(sizes)
    return Answer(max(sizes), max(sizes) if len(sizes) == len(rows) else math.inf, seconds)
