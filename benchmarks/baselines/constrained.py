"""A constrained `smn` as the complete CP-SAT model: a variable for each concept and each of its samples."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Question:
    """With `total_up_to`, the least total cost of samples of at most that size; otherwise the least order."""

    total_up_to: int | None = None
    costs: dict[int, int] = field(default_factory=dict)
    forbidden: range = range(0)
    required: int | None = None
    max_negatives: int | None = None
    max_uses: int | None = None
    max_points: int | None = None
    rare: tuple[range, int] | None = None


def solve(rows: np.ndarray, question: Question) -> float:
    if question.total_up_to is not None:
        return _solve_up_to(rows, question, question.total_up_to)
    return next(
        (order for order in range(rows.shape[1] + 1) if _solve_up_to(rows, question, order) < math.inf), math.inf
    )


def _solve_up_to(rows: np.ndarray, question: Question, order: int) -> float:
    from ortools.sat.python import cp_model

    points = [point for point in range(rows.shape[1]) if point not in question.forbidden]
    subsets = [subset for size in range(order + 1) for subset in itertools.combinations(points, size)]
    subsets = [subset for subset in subsets if question.required in (None, *subset)]
    model, holders = cp_model.CpModel(), defaultdict(list)
    for row in rows.tolist():
        picks = []
        for subset in subsets:
            labels = tuple(row[point] for point in subset)
            if question.max_negatives is None or labels.count(0) <= question.max_negatives:
                picks.append(model.new_bool_var(""))
                holders[subset, labels].append(picks[-1])
        model.add_exactly_one(picks)
    using, costs = defaultdict(list), []
    for (subset, _), picks in holders.items():
        used = model.new_bool_var("")
        model.add_exactly_one([*picks, ~used])
        costs.append(used * sum(question.costs.get(point, 1) for point in subset))
        for point in subset:
            using[point].append(used)
    if question.max_uses is not None:
        for samples in using.values():
            model.add(sum(samples) <= question.max_uses)
    if question.max_points is not None:
        pool = [model.new_bool_var("") for _ in using]
        for chosen, samples in zip(pool, using.values(), strict=True):
            model.add_bool_and(~used for used in samples).only_enforce_if(~chosen)
        model.add(sum(pool) <= question.max_points)
    if question.rare is not None:
        model.add(sum(used for point in question.rare[0] for used in using[point]) <= question.rare[1])
    if question.total_up_to is not None:
        model.minimize(sum(costs))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 8
    return round(solver.objective_value) if solver.solve(model) == cp_model.OPTIMAL else math.inf
