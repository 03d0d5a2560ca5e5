"""One concept's teaching set, with a variable x[z] for each of its observations.

minimise Σ price[z] · x[z]
Σ_{z ∈ Z_c − Z_d} x[z] ≥ 1     for each rival d: the nearest first, and others as solutions leave them standing
"""

from __future__ import annotations

import math

import numpy as np

from ..backends.choice import LIGHT_PRESOLVE, Tuning
from ..backends.program import Program
from ..classes import bitsets
from ..classes.teacher import PAD
from ..combinatorial.covers import ENDLESS, Covers

_FIRST_ROWS = 256
_LEAST_SECONDS = 2.0
_STEPS_A_SECOND = 100_000_000


class SolverCovers(Covers):
    by = "solver"

    def evidence(self) -> dict[str, str]:
        return self.run.backend.word

    def improve(self, concepts: np.ndarray, effort: int, enough: int = 0, cap: int = ENDLESS - 1) -> None:
        for concept in self.unsettled(concepts, enough, cap).tolist():
            solve_cover(self, concept, effort, enough, cap)


def solve_cover(covers: Covers, concept: int, effort: int, enough: int, cap: int) -> None:
    """`Covers.improve` for one concept, by the run's solver."""
    run, relation = covers.run, covers.relation
    clock = run.clock.at_most(_LEAST_SECONDS + effort / _STEPS_A_SECOND)
    own = relation.row(concept)
    prices = run.problem.price_of[own]
    rivals = np.flatnonzero(covers.alive & (np.arange(len(relation)) != concept))
    masks = relation.row_bits[concept] & ~relation.row_bits[rivals]
    masks = masks[np.argsort(bitsets.sizes(masks), kind="stable")]
    if len(masks) and not masks[0].any():
        covers.low[concept] = ENDLESS
        return
    rows = np.arange(min(len(masks), _FIRST_ROWS))
    while clock.remaining and len(covers.unsettled(np.array([concept]), enough, cap)):
        program = Program()
        x = program.new_variables("x", len(own))
        numbers, observations = bitsets.members(masks[rows])
        program.add("every rival is ruled out", len(rows), (numbers, x[np.searchsorted(own, observations)], 1), low=1)
        program.minimise(x, prices)
        outcome = run.solve(program, seconds=clock.remaining, tuning=Tuning(LIGHT_PRESOLVE))
        if outcome.bound > covers.low[concept]:
            covers.low[concept] = math.ceil(min(outcome.bound, ENDLESS))
        if outcome.values is None:
            break
        chosen = own[outcome.values == 1]
        standing = np.flatnonzero(~(masks[:, chosen >> 6] >> (chosen & 63) & 1).any(axis=1))
        rows = np.concatenate([rows, standing[: len(rows)]])
        if not len(standing) and program.value(outcome.values) < covers.best[concept]:
            covers.make_room(len(chosen))
            covers.sets[concept], covers.best[concept] = PAD, program.value(outcome.values)
            covers.sets[concept, : len(chosen)] = chosen
    run.clock.check()
