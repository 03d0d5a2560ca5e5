"""The few calls that the direct models need, on CP-SAT and on HiGHS through PuLP. Variables are numbered."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from itertools import chain


def seconds_until(deadline: float) -> float:
    if (left := deadline - time.perf_counter()) <= 0:
        raise TimeoutError
    return min(left, 1e6)


def _in_time(count: int, deadline: float) -> Iterator[int]:
    return chain.from_iterable(
        range(start, min(count, start + 4096)) for start in range(0, count, 4096) if seconds_until(deadline)
    )


class CpSat:
    """`is_small` asks for one thread, as more only cost their start-up there."""

    def __init__(self, variables: int, is_small: bool = False, deadline: float = math.inf) -> None:
        from ortools.sat.python import cp_model

        self._model, self._solver = cp_model.CpModel(), cp_model.CpSolver()
        self._solver.parameters.num_workers = 1 if is_small else 8
        self._variables = [self._model.new_bool_var("") for _ in _in_time(variables, deadline)]

    def clause(self, true: list[int], false: Sequence[int] = ()) -> None:
        self._model.proto.constraints.add().bool_or.literals.extend(true + [~variable for variable in false])

    def at_most_one(self, variables: list[int]) -> None:
        self._model.proto.constraints.add().at_most_one.literals.extend(variables)

    def exactly(self, count: int, variables: Sequence[int]) -> None:
        self._model.add(sum(self._variables[variable] for variable in variables) == count)

    def minimise_largest(self, groups: list[range]) -> None:
        sums = [sum(self._variables[group.start : group.stop]) for group in groups]
        if len(sums) > 1:
            order = self._model.new_int_var(0, max(map(len, groups)), "order")
            for total in sums:
                self._model.add(total <= order)
        self._model.minimize(order if len(sums) > 1 else sums[0])

    def solve(self, deadline: float) -> tuple[float, float]:
        """Bounds on the objective, which is 0 where there is none."""
        self._solver.parameters.max_time_in_seconds = seconds_until(deadline)
        status = self._solver.status_name(self._solver.solve(self._model))
        if status == "INFEASIBLE":
            return math.inf, math.inf
        found = round(self._solver.objective_value) if status in ("OPTIMAL", "FEASIBLE") else math.inf
        return round(self._solver.best_objective_bound), found


class Highs:
    def __init__(self, variables: int, is_small: bool = False, deadline: float = math.inf) -> None:
        import pulp

        self._pulp, self._problem = pulp, pulp.LpProblem()
        self._variables = [
            self._problem.add_variable(f"x{number}", cat="Binary") for number in _in_time(variables, deadline)
        ]
        self._is_infeasible = False

    def _sum(self, plus: Sequence[int], minus: Sequence[int] = ()):
        terms = [(self._variables[variable], 1) for variable in plus]
        return self._pulp.LpAffineExpression(terms + [(self._variables[variable], -1) for variable in minus])

    def clause(self, true: list[int], false: Sequence[int] = ()) -> None:
        self._is_infeasible |= not true and not false
        self._problem += self._pulp.LpConstraint(self._sum(true, false), 1, rhs=1 - len(false))

    def at_most_one(self, variables: list[int]) -> None:
        self._problem += self._pulp.LpConstraint(self._sum(variables), -1, rhs=1)

    def exactly(self, count: int, variables: Sequence[int]) -> None:
        self._problem += self._sum(variables) == count

    def minimise_largest(self, groups: list[range]) -> None:
        order = self._problem.add_variable("order", 0, cat="Integer") if len(groups) > 1 else self._sum(groups[0])
        for group in groups if len(groups) > 1 else ():
            self._problem += self._sum(group) <= order
        self._problem += order

    def solve(self, deadline: float) -> tuple[float, float]:
        pulp, problem = self._pulp, self._problem
        if self._is_infeasible:
            return math.inf, math.inf
        problem.solve(pulp.HiGHS(msg=False, gapRel=0, timeLimit=seconds_until(deadline)))
        if problem.status == pulp.LpStatusInfeasible:
            return math.inf, math.inf
        if problem.sol_status != pulp.LpSolutionOptimal:
            return 0, math.inf
        return (round(problem.solverModel.getObjectiveValue()),) * 2


Solver = type[CpSat] | type[Highs]


def optimum(model: CpSat | Highs, deadline: float) -> float:
    lower, upper = model.solve(deadline)
    if lower < upper:
        raise TimeoutError
    return upper
