"""A loop over random classes: `nctd` by a direct CP-SAT model, and `vc` with numpy."""

from __future__ import annotations

import itertools

import numpy as np


def nctd(rows: np.ndarray) -> int:
    from ortools.sat.python import cp_model

    model, points = cp_model.CpModel(), rows.shape[1]
    order = model.new_int_var(0, points, "order")
    shows = [[model.new_bool_var("") for _ in range(points)] for _ in rows]
    for sample in shows:
        model.add(sum(sample) <= order)
    for first, second in itertools.combinations(range(len(rows)), 2):
        differing = np.flatnonzero(rows[first] != rows[second]).tolist()
        model.add_bool_or([shows[concept][point] for concept in (first, second) for point in differing])
    model.minimize(order)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1  # on models this small, more threads only cost their start-up
    assert solver.solve(model) == cp_model.OPTIMAL
    return solver.value(order)


def vc(rows: np.ndarray) -> int:
    size = 0
    while 2 ** (size + 1) <= len(rows):
        subsets = np.array(list(itertools.combinations(range(rows.shape[1]), size + 1)))
        patterns = np.sort(rows[:, subsets] @ (1 << np.arange(size + 1)), axis=0)
        if np.count_nonzero(np.diff(patterns, axis=0), axis=0).max() + 1 < 2 ** (size + 1):
            break
        size += 1
    return size


def loop(concepts: int, points: int, seeds: range) -> list[tuple[int, int]]:
    tables = (np.random.default_rng(seed).random((concepts, points), np.float32) < 0.5 for seed in seeds)
    return [(nctd(rows), vc(rows)) for rows in (np.unique(table, axis=0) for table in tables)]
