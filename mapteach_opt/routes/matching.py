"""`smn`, `smn-nonempty`, `map-td` and `mle-td`: by algorithm wherever one honours the whole problem."""

from __future__ import annotations

from ..combinatorial.cheapest_matching import solve_cheapest, unhonoured
from ..combinatorial.matching import is_unweighted, solve_matching
from ..run import Run


def solve_without_solver(run: Run) -> None:
    (solve_matching if is_unweighted(run.problem) else solve_cheapest)(run)


def solve(run: Run) -> None:
    if unhonoured(run.problem):
        from .constrained import solve_over_pool

        solve_over_pool(run, solve_without_solver, "modelling.matching:FORMULATION")
    else:
        solve_without_solver(run)
