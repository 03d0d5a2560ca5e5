"""Teaching sets by branch and bound on bitsets."""

from __future__ import annotations

import numpy as np

from ..classes import bitsets
from ..classes.concept_class import ConceptClass
from ..run import Run
from . import cover_moves
from .covers import ENDLESS, Covers
from .decision_tree import offer_tree_teacher

_LONGEST_SLICE = 20_000_000
_BLOCKERS = 16
# From this many concepts on, one pass over all pairs is slow enough to be worth a rough teacher first.
_LARGE_CLASS = 10_000


class CoverSearch(Covers):
    by = "search"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        run.clock.check()
        relation = self.relation
        self._labelled = relation.is_labelled
        rows = bitsets.pack(relation.matrix) if isinstance(relation, ConceptClass) and self._labelled else None
        self._rows = np.ascontiguousarray((relation.row_bits if rows is None else rows).T)
        # Of the concepts that hold all of c's observations, the smallest is the last to go and the best blocker.
        self._smallest_first = np.argsort(relation.degrees, kind="stable")
        self._blockers = np.zeros((len(relation), _BLOCKERS), np.int32)
        self._tolls = np.zeros((len(relation), _BLOCKERS), np.int64)

    def open(self) -> None:
        if self._labelled and len(self.relation) >= _LARGE_CLASS and self.run.solution is None:
            offer_tree_teacher(self.run)

    def remove(self, concepts: np.ndarray) -> None:
        """Disjoint rivals that are still alive keep their part of a bound, which spares most concepts a search."""
        super().remove(concepts)
        blocked = (self._tolls[self.alive] * self.alive[self._blockers[self.alive]]).sum(axis=1)
        self.low[self.alive] = np.maximum(self.low[self.alive], blocked)

    def improve(self, concepts: np.ndarray, effort: int, enough: int = 0, cap: int = ENDLESS - 1) -> None:
        queue = self.unsettled(concepts, enough, cap)
        if not len(queue):
            return
        problem, words = self.run.problem, len(self._rows)
        alive = self._smallest_first[self.alive[self._smallest_first]]
        deepest = min(len(alive), int(self.relation.degrees.max())) + 2
        uniform = bool((problem.price_of == problem.least_price).all())
        question = self._rows, int(self._labelled), problem.price_of, problem.least_price, uniform, alive, queue
        masks = np.empty((len(alive), words), np.int64)
        free, frames = np.empty((deepest, words), np.int64), np.empty((deepest, 6), np.int64)
        stack = np.empty(4 * (len(alive) + 64 * words), np.int64)
        state = np.array([0, -1, 0])
        # Slices start short, so that a small class is done before the kernel is thought worth compiling.
        steps = min(8 * len(queue) * (masks.size + 40), _LONGEST_SLICE)
        while True:
            known = self.low, self.best, self.sets, self._blockers, self._tolls
            scratch = masks, free, frames, stack, state
            outcome = cover_moves.search(self.run.clock, steps, *question, *known, *scratch, effort, enough, cap, steps)
            if outcome == cover_moves.FINISHED:
                return
            if outcome == cover_moves.NEEDS_STACK:
                stack = np.concatenate([stack, stack])
            elif outcome == cover_moves.NEEDS_ROOM:
                self.make_room(2 * self.sets.shape[1])
            else:
                steps = min(2 * steps, _LONGEST_SLICE)
