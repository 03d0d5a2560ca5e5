"""A best matching under costs and simple rules.

The sets of samples that can be matched to distinct concepts form a matroid. So taking samples cheapest
first, and keeping each for which an augmenting path exists, teaches the most concepts, at the least total
and the least order, all at once. Sets of concepts are Python integers.
"""

from __future__ import annotations

import heapq
import itertools
import math
import random
from collections.abc import Iterator
from functools import partial
from operator import itemgetter

import numpy as np

from ..classes.bitsets import as_integer, as_integers
from ..classes.selections import Sample, arrangements, cheapest_selections, primitive
from ..classes.teacher import Teacher, padded
from ..clock import Clock
from ..problem import Problem
from .followers import Followers
from .waiting import Waiting

# For each sample, the concepts that may not take it.
Bans = dict[Sample, int]

_GOLDEN_SHARE = 0.618034
# For each waiting concept.
_MOST_PUT_OFF = 8


class Matching:
    """A best matching of the problem's concepts, with the fixed samples in place."""

    def __init__(self, problem: Problem, bans: Bans, clock: Clock) -> None:
        self._problem, self._bans, self._clock = problem, dict(bans), clock
        relation, rules = problem.relation, problem.general_rules
        self._tests = [test for rule in rules if (test := rule.sample_test(problem))]
        self._required = {point for rule in rules for point in rule.required_points(problem) or ()}
        self._point_of = relation.point_of.tolist()
        allowed = np.flatnonzero(problem.allowed.in_use)
        self._by_price = allowed[np.argsort(problem.price_of[allowed], kind="stable")].tolist()
        self._prices = problem.price_of[self._by_price].tolist()
        self._followers = Followers(relation, self._by_price)
        self._one_observation = as_integer(problem.allowed.degrees == 1) if problem.by_frequency else 0
        self._shuffle = random.Random(0).shuffle
        self.held: dict[int, Sample] = {}
        self._fixed_fit = self._fix()
        wanting = np.ones(len(relation), bool)
        wanting[[*self.held, *self._spare_twins()]] = False
        self._waiting = Waiting(relation, wanting)
        self._columns = as_integers(relation.column_bits)
        # A concept is dead once no augmenting path can pass through it.
        self._alive = self._movable = self._waiting.everyone()
        if self._fixed_fit:
            self._match()

    def _fix(self) -> bool:
        problem, scope = self._problem, self._problem.scope
        for concept, sample in scope.fixed.items():
            identity = problem.identity(sample)
            fits = problem.admits(sample) and all(test(sample) for test in self._tests)
            fits &= self._required <= {self._point_of[observation] for observation in sample}
            if not fits or self._bans.get(identity, 0) >> concept & 1:
                return False
            self.held[concept], self._bans[identity] = sample, -1
        return True

    def _spare_twins(self) -> Iterator[int]:
        """With replacement, a MAP learner can return only one of the concepts that have the same lone observation."""
        problem, relation = self._problem, self._problem.relation
        if problem.quantity == "map-td" and problem.mode.replacement:
            first: dict[int, int] = {}
            singles = np.flatnonzero(relation.degrees == 1).tolist()
            for concept in sorted(singles, key=lambda single: single not in self.held):
                if first.setdefault(int(relation.row(concept)[0]), concept) != concept:
                    yield concept

    def _consistent(self, sample: Sample) -> int:
        concepts = self._alive if len(sample) < 2 else self._alive & ~self._one_observation
        for observation in sample:
            concepts &= self._columns[observation]
        return concepts

    def _takers(self, sample: Sample) -> int:
        concepts = self._consistent(sample)
        return concepts & ~self._bans[sample] if sample in self._bans else concepts

    def _next_choice(self, core: Sample, prefix: Sample, start: int) -> int:
        """A sample's core holds the first of its observations of each required point."""
        options, repeats = self._by_price, self._problem.mode.replacement
        sample = core + tuple([options[choice] for choice in prefix])
        # With n copies of one observation, a concept already has n cheaper samples to choose from.
        count, point_of = len(self._problem.relation), self._point_of
        start += self._problem.by_frequency and len(prefix) >= count and prefix[-count] == start
        (some, their_columns), living = self._waiting.some_for(sample), None
        shown = [point_of[observation] for observation in sample] if self._problem.relation.shows_points_once else ()
        first = {point_of[observation]: observation for observation in core}
        for choice in self._followers.of(sample, start):
            observation = options[choice]
            if core and observation + repeats <= first.get(point_of[observation], -1):
                continue
            if self._one_observation or not some & their_columns[observation]:
                if point_of[observation] in shown and observation not in sample:
                    continue
                if living is None:
                    living = self._consistent(sample) & ~self._one_observation if sample else self._alive
                if not living:
                    break
                if not living & self._columns[observation]:
                    continue
            if not self._tests or all(test((*sample, observation)) for test in self._tests):
                return choice
        return len(options)

    def _cores(self) -> Iterator[tuple[int, Sample]]:
        """Each way to show the required points that a living concept has, cheapest first, with its cost."""
        prices = self._problem.price_of.tolist()
        labels = [[z for z in self._by_price if self._point_of[z] == point] for point in sorted(self._required)]
        if not all(labels) or len(labels) > self._problem.scope.max_size:
            return
        # A part of a core is queued at the least cost of a whole one, and the longest goes first.
        queue: list[tuple[int, int, Sample]] = [(sum(prices[cheapest] for cheapest, *_ in labels), 0, ())]
        while queue:
            self._clock.check()
            cost, _, core = heapq.heappop(queue)
            if not (self._consistent(core) and all(test(core) for test in self._tests)):
                continue
            if len(core) == len(labels):
                yield cost, core
                continue
            for label in (options := labels[len(core)]):
                heapq.heappush(queue, (cost + prices[label] - prices[options[0]], -len(core) - 1, (*core, label)))

    def _samples(self) -> Iterator[tuple[int, int, Sample]]:
        """Those around all the cores, merged. There may be far more cores than are needed, so each starts when due."""
        started: list[tuple[tuple[int, int, Sample], Iterator[tuple[int, int, Sample]]]] = []
        for cost, core in itertools.chain(self._cores(), [(math.inf, ())]):
            while started and started[0][0][0] < cost:
                entry, stream = heapq.heappop(started)
                yield entry
                if later := next(stream, None):
                    heapq.heappush(started, (later, stream))
            if cost < math.inf:
                yield next(stream := self._samples_around(core))
                if later := next(stream, None):
                    heapq.heappush(started, (later, stream))

    def _samples_around(self, core: Sample) -> Iterator[tuple[int, int, Sample]]:
        """Cheapest first, and numbered so that cores take turns."""
        problem, options = self._problem, self._by_price
        outlay, room = int(problem.price_of[list(core)].sum()), problem.scope.max_size - len(core)
        selections = cheapest_selections(self._prices, problem.mode.replacement, room, partial(self._next_choice, core))
        for turn, (cost, choices) in enumerate(selections):
            yield outlay + cost, turn, tuple(sorted([*core, *[options[choice] for choice in choices]]))

    def _match(self) -> None:
        samples = self._clock.paced(self._samples(), 64)
        for cost, level in itertools.groupby(samples, itemgetter(0)):
            if cost <= self._problem.max_cost:
                self._place(map(itemgetter(2), level))
            if not self._waiting.count or cost > self._problem.max_cost:
                return

    def _place(self, level: Iterator[Sample]) -> None:
        """Samples of one cost may come in any order. A shuffled one leaves waiting concepts of every sort, and
        the samples that still need a path wait for those that need none."""
        problem = self._problem
        min_size, by_frequency, ordered = problem.min_size, problem.by_frequency, problem.distinct_as.ordered
        put_off: list[Iterator[Sample]] = []
        while batch := list(itertools.islice(level, self._waiting.count)):
            self._shuffle(batch)
            for sample in self._clock.paced(batch):
                if len(sample) >= min_size and not (by_frequency and primitive(sample) != sample):
                    orderings = arrangements(sample) if ordered else iter((sample,))
                    if (left := next(itertools.filterfalse(self._hand_out, orderings), None)) is not None:
                        put_off.append(itertools.chain((left,), orderings))
            if len(put_off) > _MOST_PUT_OFF * self._waiting.count:
                self._place_by_paths(put_off)
        self._place_by_paths(put_off)

    def _hand_out(self, sample: Sample) -> bool:
        if sample and not self._one_observation and sample not in self._bans:
            for concept, _ in self._waiting.take_first(sample[:-1], sample[-1:]):
                self.held[concept] = sample
                return True
        return False

    def _place_by_paths(self, put_off: list[Iterator[Sample]]) -> None:
        for orderings in self._clock.paced(put_off, 16):
            for sample in orderings:
                if not self._waiting.count or not self._consistent(sample):
                    break
                self._augment(sample)
        put_off.clear()

    def _augment(self, sample: Sample) -> None:
        """Breadth first: `reached` lists each sample on the way, its holder, and the entry that led to it."""
        reached, unseen, unmatched = [(sample, -1, -1)], self._alive, self._waiting.everyone()
        takers = self._takers(sample)
        frontier = [(takers, 0)]
        unseen &= ~takers
        if not takers & unmatched:
            for holder, entry in self._clock.paced(_members_of(frontier), 4096):
                takers = self._takers(self.held[holder]) & unseen
                if takers:
                    reached.append((self.held[holder], holder, entry))
                    if takers & unmatched:
                        break
                    frontier.append((takers, len(reached) - 1))
                    unseen &= ~takers
            else:
                self._alive = unseen
                return
        concept, entry = (takers & unmatched).bit_length() - 1, len(reached) - 1
        self._waiting.remove(concept)
        while entry >= 0:
            self.held[concept], concept, entry = reached[entry]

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
        competing, self._alive = self._waiting.everyone(), self._movable
        others = {
            concept: self._takers(sample) for concept, sample in self.held.items() if self._movable >> concept & 1
        }
        while joining := [concept for concept, takers in self._clock.paced(others.items()) if takers & competing]:
            for concept in joining:
                competing |= 1 << concept
                del others[concept]
        concepts = sorted(concept for concept, _ in _members_of([(competing, 0)]))
        return concepts, len(concepts) - self._waiting.count


def _members_of(sets: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The members of each set, with the set's tag. The list may grow meanwhile.

    They come scattered, because concepts with near numbers hold like samples, and lead to the same dead ends.
    """
    place = 0.0
    for members, tag in sets:
        while members:
            place = (place + _GOLDEN_SHARE) % 1
            below = members & (1 << int(place * members.bit_length())) - 1
            member = (below or members).bit_length() - 1
            members ^= 1 << member
            yield member, tag
