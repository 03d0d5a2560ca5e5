"""`an`: by matching for the plain problem on a labelled class, and otherwise by its model."""

from __future__ import annotations

from ..combinatorial.matching import solve_antichain
from ..errors import Unsupported
from ..problem import Problem
from ..run import Run


def _is_a_matching(problem: Problem) -> bool:
    return problem.is_plain and problem.relation.is_labelled


def solve_without_solver(run: Run) -> None:
    if not _is_a_matching(run.problem):
        raise Unsupported(
            "the combinatorial method gives an only for labelled examples, without constraints, costs or "
            "another objective; use auto, cpsat or milp"
        )
    solve_antichain(run)


def solve(run: Run) -> None:
    if _is_a_matching(run.problem):
        solve_antichain(run)
    else:
        from .constrained import solve_antichain_by_model

        solve_antichain_by_model(run)
