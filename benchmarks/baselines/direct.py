"""Each quantity as a direct model of its definition, for any kind of examples.

`held[c, z]` says that observation z is consistent with concept c. Passing the deadline raises TimeoutError.
"""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from .matching import LISTERS
from .solvers import CpSat, Highs, Solver, optimum, seconds_until

_SMALL = 500


def labelled(rows: np.ndarray) -> np.ndarray:
    return np.dstack([rows == 0, rows == 1]).reshape(len(rows), -1)


def _samples(row: np.ndarray, sizes: range, mode: str = "set") -> Iterator[tuple[int, ...]]:
    own = np.flatnonzero(row).tolist()
    return itertools.chain.from_iterable(LISTERS[mode](own, size) for size in sizes)


def _one_each(offers: list[list[tuple]], solver: Solver, deadline: float, spare: bool) -> tuple[CpSat | Highs, dict]:
    """A variable for each concept and sample, and with `spare` one more for each sample, which says it is unused."""
    pairs, takers = sum(map(len, offers)), defaultdict(list)
    model, numbers = solver(pairs + spare * len(set().union(*offers)), pairs < _SMALL, deadline), itertools.count()
    for samples in offers:
        seconds_until(deadline)
        for sample in samples:
            takers[sample].append(next(numbers))
        model.clause([takers[sample][-1] for sample in samples])
    for variables in takers.values():
        model.at_most_one(variables + [next(numbers)] if spare else variables)
    return model, dict(zip(takers, itertools.count(pairs)))


def matching(held: np.ndarray, mode: str, least_size: int, solver: Solver, deadline: float) -> float:
    """One model for each order. A concept needs no more samples than there are concepts."""
    for order in range(least_size, len(held) + 1):
        listed = (_samples(row, range(least_size, order + 1), mode) for row in held if seconds_until(deadline))
        offers = [list(itertools.islice(samples, len(held))) for samples in listed]
        if optimum(_one_each(offers, solver, deadline, False)[0], deadline) == 0:
            return order
    return math.inf


def antichain(held: np.ndarray, solver: Solver, deadline: float) -> float:
    for order in range(held.sum(axis=1).max() + 1):
        offers = [list(_samples(row, range(order + 1))) for row in held if seconds_until(deadline)]
        model, unused = _one_each(offers, solver, deadline, True)
        for sample, variable in unused.items():
            seconds_until(deadline)
            for size in range(len(sample)):
                for part in itertools.combinations(sample, size):
                    model.clause([variable, unused[part]])
        if optimum(model, deadline) == 0:
            return order
    return math.inf


def no_clash_clauses(held: np.ndarray) -> Iterator[list[int]]:
    """Variables number the consistent pairs of a concept and an observation, from 0."""
    numbers = np.cumsum(held).reshape(held.shape) - 1
    for first, second in itertools.combinations(range(len(held)), 2):
        yield numbers[first][held[first] > held[second]].tolist() + numbers[second][held[second] > held[first]].tolist()


def no_clash(held: np.ndarray, solver: Solver, deadline: float) -> tuple[float, float]:
    ends = np.cumsum(held.sum(axis=1)).tolist()
    model = solver(ends[-1], ends[-1] < _SMALL, deadline)
    model.minimise_largest([range(start, end) for start, end in itertools.pairwise([0, *ends])])
    for clause in no_clash_clauses(held):
        seconds_until(deadline)
        model.clause(clause)
    return model.solve(deadline)


def teaching_size(held: np.ndarray, concept: int, solver: Solver, deadline: float = math.inf) -> float:
    own = np.flatnonzero(held[concept])
    model = solver(len(own), True)
    for lacked in ~np.delete(held, concept, axis=0)[:, own]:
        model.clause(np.flatnonzero(lacked).tolist())
    model.minimise_largest([range(len(own))])
    return optimum(model, deadline)


def teaching_sizes(held: np.ndarray, solver: Solver, deadline: float) -> Iterator[float]:
    return (teaching_size(held, concept, solver, deadline) for concept in range(len(held)))


def teaching(held: np.ndarray, solver: Solver, deadline: float) -> float:
    sizes = list(itertools.takewhile(math.isfinite, teaching_sizes(held, solver, deadline)))
    return max(sizes) if len(sizes) == len(held) else math.inf


def recursive(held: np.ndarray, solver: Solver, deadline: float) -> float:
    value = 0.0
    while len(held) > 1 and value < math.inf:
        sizes = np.array(list(teaching_sizes(held, solver, deadline)))
        value = max(value, sizes.min())
        held = held[sizes > value]
    return value


def shattering(rows: np.ndarray, solver: Solver, deadline: float) -> int:
    """k points are shattered when 2^k concepts all differ on them."""
    count, width = rows.shape
    for size in range(1, count.bit_length()):
        model = solver(width + count, rows.size < _SMALL, deadline)
        model.exactly(size, range(width))
        model.exactly(2**size, range(width, width + count))
        for first, second in itertools.combinations(range(count), 2):
            seconds_until(deadline)
            model.clause(np.flatnonzero(rows[first] != rows[second]).tolist(), (width + first, width + second))
        if optimum(model, deadline) == math.inf:
            return size - 1
    return count.bit_length() - 1


def greedy(held: np.ndarray, deadline: float) -> float:
    used: set[tuple[int, ...]] = set()
    for row in held:
        seconds_until(deadline)
        sample = next(itertools.filterfalse(used.__contains__, _samples(row, range(row.sum() + 1))), None)
        if sample is None:
            return math.inf
        used.add(sample)
    return max(map(len, used))
