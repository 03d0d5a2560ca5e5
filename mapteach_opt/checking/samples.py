"""What every teacher must meet, whatever the quantity, and its value under the objective."""

from __future__ import annotations

import numpy as np

from ..classes.teacher import PAD, Teacher, sorted_rows
from ..errors import CheckFailed
from ..linear import Evaluator
from ..problem import Problem, Solution


def name_of(problem: Problem, concept: int | np.integer) -> str:
    return repr(problem.relation.concepts[concept])


def refuse_any(problem: Problem, faulty: np.ndarray, fault: str) -> None:
    """Fail on the first concept marked in `faulty`."""
    if faulty.any():
        raise CheckFailed(f"concept {name_of(problem, faulty.argmax())} {fault}")


def checked_teacher(problem: Problem, solution: Solution, partial: bool = False) -> Teacher:
    """The solution's teacher, once its samples are well formed, consistent and within the added rules."""
    teacher, relation = solution.teacher, problem.relation
    if teacher is None or len(teacher.samples) != len(relation):
        raise CheckFailed("there is no teacher for this class")
    samples = teacher.samples
    if samples.size and not PAD <= samples.min() <= samples.max() < len(relation.observations):
        raise CheckFailed("a sample holds an unknown observation")
    if ((samples[:, :-1] == PAD) & (samples[:, 1:] != PAD)).any():
        raise CheckFailed("a sample has a gap")
    if not partial and problem.objective != "taught":
        refuse_any(problem, ~teacher.taught, "has no sample")
    refuse_any(problem, ~teacher.taught & (teacher.sizes > 0), "has a sample but is marked as not taught")
    concepts, observations = teacher.shown()
    consistent = relation.holds(concepts, observations)
    if not consistent.all():
        first = consistent.argmin()
        shown = relation.observations[observations[first]]
        raise CheckFailed(f"concept {name_of(problem, concepts[first])} is inconsistent with {shown!r}")
    if not problem.mode.replacement:
        ascending = sorted_rows(samples)
        repeats = (ascending[:, 1:] == ascending[:, :-1]) & (ascending[:, 1:] != PAD)
        if repeats.any():
            refuse_any(problem, repeats.any(axis=1), "repeats an observation, in a mode without replacement")
    if problem.max_cost < np.inf:
        refuse_any(problem, teacher.costs(problem.prices) > problem.max_cost, "exceeds the least order")
    for rule in problem.rules:
        if not rule.holds(problem, solution):
            raise CheckFailed(f"the teacher breaks the constraint {rule.name!r}")
    return teacher


def objective_value(problem: Problem, solution: Solution, teacher: Teacher) -> int:
    """The value to minimise, so minus the number of concepts for the objective `taught`."""
    costs = teacher.costs(problem.prices)
    if problem.goal is not None:
        return Evaluator(teacher, problem.prices, solution.values).value(problem.goal.terms, problem.goal.constant)
    if problem.objective == "taught":
        return -len(teacher)
    return int(costs.max() if problem.objective == "order" else costs.sum())
