"""The condition of `greedy`, replayed one concept after another."""

from __future__ import annotations

from itertools import chain, combinations, filterfalse

from ..classes.selections import Sample
from ..clock import Clock
from ..errors import CheckFailed
from ..problem import Problem, Solution
from .samples import checked_teacher, name_of, objective_value


def check_greedy(problem: Problem, solution: Solution, clock: Clock) -> int:
    """Each concept holds the first of its sets, by cost, size and then observations, that no earlier one holds."""
    teacher = checked_teacher(problem, solution)
    prices = None if problem.prices is None else problem.prices.tolist()
    used: set[Sample] = set()
    for concept in clock.paced(range(len(problem.relation)), 16):
        row, sample = problem.relation.row(concept).tolist(), tuple(sorted(teacher.sample(concept)))
        if prices is None:
            sets = chain.from_iterable(combinations(row, size) for size in range(len(sample) + 1))
            is_first = next(filterfalse(used.__contains__, sets), None) == sample
        else:
            is_first = sample not in used and _earlier_sets_are_used(row, sample, prices, used)
        if not is_first:
            raise CheckFailed(f"concept {name_of(problem, concept)} does not hold its first unused set")
        used.add(sample)
    return objective_value(problem, solution, teacher)


def _earlier_sets_are_used(row: list[int], sample: Sample, prices: list[int], used: set[Sample]) -> bool:
    cheapest_first = sorted(row, key=prices.__getitem__)
    own = sum(prices[observation] for observation in sample), len(sample), sample
    growing: list[tuple[int, Sample, int]] = [(0, (), 0)]
    while growing:
        cost, members, start = growing.pop()
        if (cost, len(members), members) >= own:
            continue
        if members not in used:
            return False
        for place in range(start, len(row)):
            added = cheapest_first[place]
            if cost + prices[added] > own[0]:
                break
            growing.append((cost + prices[added], tuple(sorted((*members, added))), place + 1))
    return True
