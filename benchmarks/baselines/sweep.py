"""A loop over random classes: `nctd` by a direct CP-SAT model, and `vc` with numpy."""

from __future__ import annotations

import itertools
import math

import numpy as np

from .direct import labelled, no_clash
from .solvers import CpSat


def nctd(rows: np.ndarray) -> float:
    return no_clash(labelled(rows), CpSat, math.inf)[1]


def vc(rows: np.ndarray) -> int:
    size = 0
    while 2 ** (size + 1) <= len(rows):
        subsets = np.array(list(itertools.combinations(range(rows.shape[1]), size + 1)))
        patterns = np.sort(rows[:, subsets] @ (1 << np.arange(size + 1)), axis=0)
        if np.count_nonzero(np.diff(patterns, axis=0), axis=0).max() + 1 < 2 ** (size + 1):
            break
        size += 1
    return size


def loop(concepts: int, points: int, seeds: range) -> list[tuple[float, int]]:
    tables = (np.random.default_rng(seed).random((concepts, points), np.float32) < 0.5 for seed in seeds)
    return [(nctd(rows), vc(rows)) for rows in (np.unique(table, axis=0) for table in tables)]
