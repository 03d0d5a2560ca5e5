from __future__ import annotations

import math
from functools import partial

import networkx as nx
import numpy as np

import mapteach_opt as mt

from ..baselines import direct, no_clash
from ..baselines.solvers import CpSat, Highs, Solver
from ..cases import Case, Suite
from ..inputs import balls, family

LIMIT = 12.0
_SOLVERS = {"cpsat": ("CP-SAT", CpSat), "milp": ("HiGHS", Highs)}
_QUESTIONS = [
    ("smn", "random:300x16", partial(family, "random:300x16")),
    ("nctd", "chen-cheng-tang", partial(family, "chen-cheng-tang")),
    ("nctd", "intervals:16", partial(family, "intervals:16")),
    ("nctd", "balls of the karate club", lambda: balls(nx.karate_club_graph())),
]


def _by(quantity: str, method: str, rows: np.ndarray) -> mt.Result:
    return mt.solve(mt.ConceptClass(rows), quantity, method=method, time_limit=LIMIT)


def _direct(quantity: str, solver: Solver, rows: np.ndarray) -> object:
    if quantity == "nctd":
        return no_clash.by_model(rows, solver=solver)
    return direct.matching(direct.labelled(rows), "set", 0, solver, math.inf)


SUITE = Suite(
    "The solver methods by name",
    "within 1.5 times the direct model on the same solver, a ratio of 0.67",
    [
        Case(
            f"{quantity} of {name}, {method}",
            make,
            partial(_by, quantity, method),
            {label: partial(_direct, quantity, solver)},
            LIMIT,
        )
        for quantity, name, make in _QUESTIONS
        for method, (label, solver) in _SOLVERS.items()
    ],
)
