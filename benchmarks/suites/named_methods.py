from __future__ import annotations

from functools import partial

import networkx as nx
import numpy as np

import mapteach_opt as mt

from ..baselines import constrained, no_clash
from ..cases import Case, Suite
from ..inputs import balls, family

LIMIT = 12.0
_DIRECT = {
    "smn": {"CP-SAT": partial(constrained.solve, question=constrained.Question())},
    "nctd": {"CP-SAT": no_clash.by_model},
}
_QUESTIONS = [
    ("smn", "random:300x16", partial(family, "random:300x16")),
    ("nctd", "chen-cheng-tang", partial(family, "chen-cheng-tang")),
    ("nctd", "intervals:16", partial(family, "intervals:16")),
    ("nctd", "balls of the karate club", lambda: balls(nx.karate_club_graph())),
]


def _by(quantity: str, method: str, rows: np.ndarray) -> mt.Result:
    return mt.solve(mt.ConceptClass(rows), quantity, method=method, time_limit=LIMIT)


SUITE = Suite(
    "The solver methods by name",
    "within 1.5 times the direct CP-SAT model, a ratio of 0.67",
    [
        Case(f"{quantity} of {name}, {method}", make, partial(_by, quantity, method), _DIRECT[quantity], LIMIT)
        for quantity, name, make in _QUESTIONS
        for method in ("cpsat", "milp")
    ],
)
