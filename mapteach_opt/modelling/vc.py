"""`vc`. Slot j is used or not, holds[j, x] puts point x in it, and shows[p, c] makes c show the 0/1 pattern p.

    maximise Σ used[j]
    Σ_x holds[j, x] = used[j] ≤ used[j − 1], with the points in ascending order
    label[j, c] = Σ_{x ∈ c} holds[j, x]
    Σ_{p: p_j = 1} shows[p, c] ≤ label[j, c] ≤ 1 − Σ_{p: p_j = 0} shows[p, c]
    Σ_c shows[p, c] = used[the last slot in which p has a 1], and 1 for the pattern of zeros

The model doubles with each slot, so it is solved with one slot more than the best set so far fills.
"""

from __future__ import annotations

import numpy as np

from ..backends.choice import LIGHT_PRESOLVE, Tuning
from ..backends.program import Outcome, Program
from ..checking.shattering import binary_table
from ..combinatorial.shattering import offer_points
from ..run import Run


class ShatterModel:
    """With `filled`, every slot must be used."""

    def __init__(self, table: np.ndarray, slots: int, filled: bool = False) -> None:
        self.program = program = Program()
        (count, width), patterns = table.shape, 2**slots
        program.reserve((patterns + width) * count * (slots + 1))
        used = program.new_variables("used", slots, low=int(filled))
        self.holds = holds = program.new_variables("holds", slots * width).reshape(slots, width)
        label = program.new_variables("label", slots * count).reshape(slots, count)
        shows = program.new_variables("shows", patterns * count).reshape(patterns, count)
        slot, pattern = np.arange(slots), np.arange(patterns)
        program.add("a used slot holds a point", slots, (slot[:, None], holds, 1), (slot, used, -1), low=0, high=0)

        step, place = slot[:-1], np.arange(width)
        program.add("slots fill in order", len(step), (step, used[:-1], 1), (step, used[1:], -1), low=0)
        ascent = (step[:, None], holds[1:], place), (step[:, None], holds[:-1], -place)
        program.add("points ascend", len(step), *ascent, low=1, only_if=used[1:])

        cell = np.arange(slots * count).reshape(slots, count)
        concepts, points = np.nonzero(table)
        ones = cell[:, concepts], holds[:, points], -1
        program.add("a label is that of the slot's point", cell.size, (cell, label, 1), ones, low=0, high=0)
        for value, sign in (1, -1), (0, 1):
            slots_at, patterns_at = np.nonzero(pattern >> slot[:, None] & 1 == value)
            shown = cell[slots_at], shows[patterns_at], 1
            program.add(f"a pattern's {value} is the label", cell.size, shown, (cell, label, sign), high=1 - value)

        needed = pattern[1:], np.repeat(used, 2**slot), -1
        always = (pattern == 0).astype(int)
        program.add("every pattern is shown", patterns, (pattern[:, None], shows, 1), needed, low=always, high=always)
        program.minimise(used, -1)


class ShatterFormulation:
    def solve(self, run: Run) -> None:
        table = binary_table(run.problem.relation)
        offer_points(run, ())
        while not run.closed:
            size = -int(run.upper)
            model = ShatterModel(table, size + 1, filled=True)

            def use(outcome: Outcome, model: ShatterModel = model, size: int = size) -> None:
                if outcome.values is not None:
                    offer_points(run, outcome.values[model.holds].argmax(axis=1).tolist())
                elif outcome.infeasible:
                    run.prove(-size, "solver", {"kind": "solver", "solver": run.backend.name})

            run.solve(model.program, use, tuning=Tuning(LIGHT_PRESOLVE))

    def complete_model(self, run: Run) -> ShatterModel:
        table = binary_table(run.problem.relation)
        return ShatterModel(table, min(table.shape[1], len(table).bit_length() - 1))


FORMULATION = ShatterFormulation()


def solve(run: Run) -> None:
    FORMULATION.solve(run)
