"""`greedy`.

All concepts rank sets alike. So letting each concept in turn take its first unused set gives the same teacher
as handing each set in turn to the first waiting concept that is consistent with it, which visits a set once.
"""

from __future__ import annotations

import heapq
import math

import numpy as np

from ..classes import bitsets
from ..classes.selections import Sample
from ..classes.teacher import Teacher, padded
from ..run import Run


def solve(run: Run) -> None:
    relation = run.problem.relation
    run.clock.check()
    cheapest_first = np.argsort(run.problem.price_of, kind="stable")
    observations, prices = cheapest_first.tolist(), run.problem.price_of[cheapest_first].tolist()
    columns = bitsets.as_integers(relation.column_bits[cheapest_first])
    samples: list[Sample] = [()] * len(relation)
    # The first concept takes the empty set.
    waiting = (1 << len(relation)) - 2
    # Each set is queued with its members' places in `cheapest_first`.
    queue: list[tuple[int, int, Sample, Sample]] = []

    def queue_next(stem: Sample, cost: int, holders: int, start: int) -> None:
        """Queue the stem with the first observation from `start` on that one of its holders has."""
        for place in range(start, len(columns)) if holders else ():
            if holders & columns[place]:
                places = (*stem, place)
                members = tuple(sorted([observations[member] for member in places]))
                heapq.heappush(queue, (cost + prices[place], len(places), members, places))
                return

    queue_next((), 0, waiting, 0)
    while waiting and queue:
        run.clock.check()
        cost, _, members, places = heapq.heappop(queue)
        run.prove(cost, "search", {"kind": "exhausted"})
        stem, last, of_stem = places[:-1], places[-1], waiting
        for place in stem:
            of_stem &= columns[place]
        holders = of_stem & columns[last]
        first = holders & -holders
        if first:
            samples[first.bit_length() - 1] = members
            waiting ^= first
        queue_next(stem, cost - prices[last], of_stem ^ first, last + 1)
        queue_next(places, cost, holders ^ first, last + 1)
    if waiting:
        run.prove(math.inf, "search", {"kind": "exhausted"})
    else:
        run.offer(Teacher(relation, padded(samples)))
