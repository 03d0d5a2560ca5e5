"""Matchings with costs, any objective, forbidden points, a cap on the order and fixed samples.

The sets of samples that can be matched to distinct concepts form a matroid. So taking samples cheapest
first, and keeping each for which an augmenting path exists, teaches the most concepts, at the least total
and the least order, all at once. Sets of concepts are Python integers.
"""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Iterator

import numpy as np

from ..checking.matchings import Outranked, check_learnable
from ..classes.bitsets import as_integers, pack
from ..classes.selections import Sample, arrangements, cheapest_selections, primitive
from ..classes.teacher import Teacher, padded
from ..clock import Clock
from ..errors import Unsupported
from ..problem import Problem, Solution
from ..run import Run
from .counting import count_bound
from .matching import longest_to_singles
from .obstructions import refute_matching_outright

# For each sample, the concepts that may not take it.
Bans = dict[Sample, int]


def unhonoured(problem: Problem) -> list[str]:
    """What the problem asks that this algorithm cannot honour."""
    names = [f"the constraint {rule.name!r}" for rule in problem.general_rules if not rule.sample_test(problem)]
    return names + ["a custom objective"] * (problem.goal is not None)


def solve_cheapest(run: Run) -> None:
    """A learner also rules out some pairs of samples. Where the matching holds one, swap or branch on it."""
    problem = run.problem
    if refused := unhonoured(problem):
        raise Unsupported(f"the combinatorial method cannot honour {refused[0]}; use auto, cpsat or milp")
    if refute_matching_outright(run):
        return
    count_bound(run)
    serial = itertools.count()
    branches: list[tuple[float, int, Bans, Teacher | None]] = [(run.lower, 0, certain_samples(problem), None)]
    while branches and not run.closed:
        bound, _, bans, teacher = heapq.heappop(branches)
        run.prove(bound, "hall")
        if teacher is None:
            matching = Matching(problem, bans, run.clock)
            heapq.heappush(branches, (matching.value(), -next(serial), bans, matching.teacher()))
        elif bound < math.inf and (clash := _offer(run, teacher)):
            for sample, concepts in clash:
                heapq.heappush(branches, (bound, -next(serial), bans | {sample: bans.get(sample, 0) | concepts}, None))


def _offer(run: Run, teacher: Teacher) -> list[tuple[Sample, int]]:
    """Offer the teacher, or one with some samples swapped. Failing that, give the two bans to choose from."""
    problem, swapped = run.problem, longest_to_singles(run.problem, teacher)
    tried: set[int] = set()
    while clash := _outranked(run, swapped):
        pair = [clash.certain, clash.rival]
        if clash.certain in tried or not problem.scope.fixed.keys().isdisjoint(pair):
            clash = _outranked(run, teacher)
            if clash is None:
                swapped = teacher
                break
            only_certain = 1 << clash.certain
            lost = [problem.identity(teacher.sample(concept)) for concept in (clash.certain, clash.rival)]
            return [(lost[0], only_certain), (lost[1], ~only_certain)]
        tried.add(clash.certain)
        samples = swapped.samples.copy()
        samples[pair] = samples[pair[::-1]]
        swapped = Teacher(problem.relation, samples, teacher.taught)
    run.offer(swapped)
    return []


def _outranked(run: Run, teacher: Teacher) -> Outranked | None:
    if run.problem.needs_learner and not run.problem.relation.is_labelled:
        try:
            check_learnable(run.problem, Solution(teacher), run.clock)
        except Outranked as clash:
            return clash
    return None


def certain_samples(problem: Problem) -> Bans:
    """An MLE learner never returns another concept on a sample that one concept is sure to produce."""
    relation, bans = problem.relation, dict[Sample, int]()
    smallest = int(relation.degrees.min())
    if problem.quantity == "mle-td" and not relation.is_labelled:
        for concept in np.flatnonzero(relation.degrees == smallest).tolist():
            if smallest == 1 or not (problem.mode.ordered or problem.mode.replacement):
                whole = tuple(relation.row(concept).tolist())
                bans[whole] = bans.get(whole, 0) | ~(1 << concept)
    return bans


class Matching:
    """A best matching of the problem's concepts, with the fixed samples in place."""

    def __init__(self, problem: Problem, bans: Bans, clock: Clock) -> None:
        self._problem, self._bans, self._clock = problem, dict(bans), clock
        self._columns = as_integers(problem.relation.column_bits)
        self._tests = [test for rule in problem.general_rules if (test := rule.sample_test(problem))]
        allowed = np.flatnonzero(problem.allowed.in_use)
        self._by_price = allowed[np.argsort(problem.price_of[allowed], kind="stable")].tolist()
        self.held: dict[int, Sample] = {}
        self._unmatched = (1 << len(problem.relation)) - 1
        self._one_observation = as_integers(pack(problem.allowed.degrees[None] == 1))[0] if problem.by_frequency else 0
        self._fixed_fit = self._fix()
        self._unmatched &= ~self._spare_twins()
        # A concept is dead once no augmenting path can pass through it.
        self._alive = self._movable = self._unmatched
        if self._fixed_fit:
            self._match()

    def _fix(self) -> bool:
        problem, scope = self._problem, self._problem.scope
        for concept, sample in scope.fixed.items():
            identity = problem.identity(sample)
            fits = problem.admits(sample) and all(test(sample) for test in self._tests)
            if not fits or self._bans.get(identity, 0) >> concept & 1:
                return False
            self.held[concept], self._bans[identity] = sample, -1
            self._unmatched &= ~(1 << concept)
        return True

    def _spare_twins(self) -> int:
        """With replacement, a MAP learner can return only one of the concepts that have the same lone observation."""
        problem, relation, spare = self._problem, self._problem.relation, 0
        if problem.quantity == "map-td" and problem.mode.replacement:
            first: dict[int, int] = {}
            singles = np.flatnonzero(relation.degrees == 1).tolist()
            for concept in sorted(singles, key=lambda single: single not in self.held):
                spare |= (first.setdefault(int(relation.row(concept)[0]), concept) != concept) << concept
        return spare

    def _consistent(self, sample: Sample) -> int:
        concepts = self._alive if len(sample) < 2 else self._alive & ~self._one_observation
        for observation in sample:
            concepts &= self._columns[observation]
        return concepts

    def _takers(self, sample: Sample) -> int:
        concepts = self._consistent(sample)
        return concepts & ~self._bans[sample] if sample in self._bans else concepts

    def _next_choice(self, prefix: Sample, start: int) -> int:
        sample = tuple(self._by_price[choice] for choice in prefix)
        concepts = self._consistent(sample) & ~self._one_observation if sample else self._alive
        # With n copies of one observation, a concept already has n cheaper samples to choose from.
        count = len(self._problem.relation)
        start += self._problem.by_frequency and len(prefix) >= count and prefix[-count] == start
        for choice in range(start, len(self._by_price) if concepts else 0):
            observation = self._by_price[choice]
            if concepts & self._columns[observation] and all(test((*sample, observation)) for test in self._tests):
                return choice
        return len(self._by_price)

    def _match(self) -> None:
        problem = self._problem
        prices = problem.price_of[self._by_price].tolist()
        selections = cheapest_selections(prices, problem.mode.replacement, problem.scope.max_size, self._next_choice)
        for cost, choices in self._clock.paced(selections, 64):
            if not self._unmatched or cost > problem.max_cost:
                return
            sample = tuple(sorted([self._by_price[choice] for choice in choices]))
            if len(sample) < problem.min_size or (problem.by_frequency and primitive(sample) != sample):
                continue
            for arrangement in arrangements(sample) if problem.distinct_as.ordered else (sample,):
                if not self._augment(arrangement) and not self._consistent(sample):
                    break

    def _augment(self, sample: Sample) -> bool:
        """Breadth first: `reached` lists each sample on the way, its holder, and the entry that led to it."""
        reached, unseen = [(sample, -1, -1)], self._alive
        takers = self._takers(sample)
        frontier = [(takers, 0)]
        unseen &= ~takers
        if not takers & self._unmatched:
            for holder, entry in self._clock.paced(_members_of(frontier), 4096):
                takers = self._takers(self.held[holder]) & unseen
                if takers:
                    reached.append((self.held[holder], holder, entry))
                    if takers & self._unmatched:
                        break
                    frontier.append((takers, len(reached) - 1))
                    unseen &= ~takers
            else:
                self._alive = unseen
                return False
        concept, entry = (takers & self._unmatched).bit_length() - 1, len(reached) - 1
        self._unmatched ^= 1 << concept
        while entry >= 0:
            self.held[concept], concept, entry = reached[entry]
        return True

    def teacher(self) -> Teacher:
        count = len(self._problem.relation)
        taught = np.zeros(count, bool)
        taught[list(self.held)] = True
        return Teacher(self._problem.relation, padded([self.held.get(concept, ()) for concept in range(count)]), taught)

    def value(self) -> float:
        problem = self._problem
        if not self._fixed_fit or (problem.objective != "taught" and len(self.held) < len(problem.relation)):
            return math.inf
        if problem.objective == "taught":
            return -len(self.held)
        costs = self.teacher().costs(problem.prices)
        return int(costs.max() if problem.objective == "order" else costs.sum())

    def competitors(self) -> tuple[list[int], int]:
        """The concepts that compete for too few samples, and how many samples they have between them."""
        competing, self._alive = self._unmatched, self._movable
        others = {
            concept: self._takers(sample) for concept, sample in self.held.items() if self._movable >> concept & 1
        }
        while joining := [concept for concept, takers in self._clock.paced(others.items()) if takers & competing]:
            for concept in joining:
                competing |= 1 << concept
                del others[concept]
        concepts = sorted(concept for concept, _ in _members_of([(competing, 0)]))
        return concepts, len(concepts) - self._unmatched.bit_count()


def _members_of(sets: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The members of each set, with the set's tag. The list may grow meanwhile."""
    for members, tag in sets:
        while members:
            member = members.bit_length() - 1
            members ^= 1 << member
            yield member, tag
