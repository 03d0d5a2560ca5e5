"""`nctd` by a direct model: a variable for each concept and point, and a clause for each pair of concepts."""

from __future__ import annotations

import itertools
import math
import time

import numpy as np

from ..cases import Answer
from .direct import labelled, no_clash
from .solvers import CpSat, Solver


def by_model(rows: np.ndarray, seconds: float = math.inf, solver: Solver = CpSat) -> Answer:
    lower, upper = no_clash(labelled(rows), solver, time.perf_counter() + seconds)
    return Answer(lower, min(upper, rows.shape[1]))


def _clauses(rows: np.ndarray) -> list[list[int]]:
    """Variable `c * points + x + 1` says that concept c shows point x."""
    points, clauses = rows.shape[1], []
    for first, second in itertools.combinations(range(len(rows)), 2):
        differing = np.flatnonzero(rows[first] != rows[second]) + 1
        clauses.append((differing + first * points).tolist() + (differing + second * points).tolist())
    return clauses


def by_cadical(rows: np.ndarray) -> int:
    from pysat.card import CardEnc
    from pysat.solvers import Solver

    clauses, points = _clauses(rows), rows.shape[1]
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
