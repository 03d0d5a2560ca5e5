"""The classes of the suites `td`, `rtd` and `vc`: 100 to 8,000 concepts, structured, sparse, wide and dense."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import networkx as nx
import numpy as np

import mapteach_opt as mt

from .cases import Case
from .inputs import balls, family, skewed, survey

_FAMILIES = [
    "chen-cheng-tang",
    "rectangles:6x6",
    "intervals:60",
    "monomials:6",
    "at-most:36,3",
    "powerset:12",
    "random:300x20",
    "random:1000x100,density=0.05",
    "random:200x5000,density=0.01",
]
CLASSES = {name: partial(family, name) for name in _FAMILIES} | {
    "balls of Les Misérables": lambda: balls(nx.les_miserables_graph()),
    "skewed, 1,000 × 60": partial(skewed, 1000, 60),
    "survey of 24 questions": partial(survey, 8000, 24),
}


def cases(quantity: str, baselines: dict[str, Callable[[np.ndarray], object]], limit: float) -> list[Case]:
    def product(rows: np.ndarray) -> mt.Result:
        return mt.solve(mt.ConceptClass(rows), quantity)

    return [Case(name, make, product, baselines, limit) for name, make in CLASSES.items()]
