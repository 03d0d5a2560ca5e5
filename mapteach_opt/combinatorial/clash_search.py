"""Local search for a no-clash teacher of a given order.

Take a concept that may clash, and make the swap of one observation that leaves it the lightest clashes.
Where no swap helps, its clashes get heavier. Only pairs that have been made heavier are stored, a few for
each concept, so memory stays linear.
"""

from __future__ import annotations

import numpy as np

from ..classes.relation import Relation
from ..classes.teacher import PAD, Teacher, sorted_rows
from ..clock import Clock
from ..kernels import Kernel, bit, helper, lowest_bit, popcount, random_below, random_state

_HEAVY_PAIRS = 24
_ENOUGH_RIVALS = 2048
_SLICE_WORDS = 200_000_000

_WAITING, _STEP, _FEWEST_WAITING = range(3)


class ClashSearch:
    def __init__(self, relation: Relation, order: int, rng: np.random.Generator) -> None:
        count = len(relation)
        self.relation = relation
        self._observations = np.flatnonzero(relation.in_use)
        renumbered = np.cumsum(relation.in_use, dtype=np.int32) - 1
        self._ids = relation.ids if relation.in_use.all() else renumbered[relation.ids]
        # Word-major, so that the inner loops run over neighbouring observations.
        self._columns = np.ascontiguousarray(relation.column_bits[self._observations].T)
        self._showing = np.zeros_like(self._columns)
        self._samples = np.full((count, order), PAD, np.int32)
        self._partners = np.full((count, _HEAVY_PAIRS), -1, np.int32)
        self._weights = np.zeros((count, _HEAVY_PAIRS), np.int32)
        self._waiting = rng.permutation(count)
        self._is_waiting = np.ones(count, bool)
        self._state = np.array([count, 0, count])
        self._random = random_state(rng)
        self._step_words = self._columns.size * (1 + order) + 200

    @property
    def steps(self) -> int:
        return int(self._state[_STEP])

    @property
    def fewest_waiting(self) -> int:
        """The fewest concepts that have been in or next to a clash at one time."""
        return int(self._state[_FEWEST_WAITING])

    def run(self, steps: int, clock: Clock) -> Teacher | None:
        """Search on for at most this many steps."""
        relation, end = self.relation, self.steps + steps
        while self._state[_WAITING] and self.steps < end:
            now = min(end - self.steps, 1 + _SLICE_WORDS // self._step_words, max(2 * len(relation), self.steps))
            _search(
                clock, now * self._step_words, now, self._state, self._random, relation.offsets, self._ids,
                self._columns, self._showing, self._samples, self._partners, self._weights,
                self._waiting, self._is_waiting,
            )  # fmt: skip
        return None if self._state[_WAITING] else self.teacher()

    def teacher(self) -> Teacher:
        """The current samples, whether or not they clash."""
        return Teacher(self.relation, sorted_rows(np.append(self._observations, PAD)[self._samples]))

    def heavy_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The pairs that have kept clashing, and their weights."""
        concepts, slots = np.nonzero(self._weights)
        return np.column_stack([concepts, self._partners[concepts, slots]]), self._weights[concepts, slots]


@helper
def _score_swaps(
    concept: int,
    first: int,
    last: int,
    stride: int,
    sample: np.ndarray,
    rivals: np.ndarray,
    columns: np.ndarray,
    partners: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
) -> None:
    """`scores[i, z]`: the weight of the concept's clashes with z at position i, for i from first to last."""
    for position in range(first, last):
        score = scores[position]
        for observation in range(len(score)):
            score[observation] = 0
        for word in range(concept % stride, len(rivals), stride):
            exposed = _consistent(rivals[word], word, sample, position, columns)
            if exposed:
                column = columns[word]
                for observation in range(len(score)):
                    score[observation] += popcount(exposed & column[observation])
        for slot in range(partners.shape[1]):
            partner, weight = partners[concept, slot], weights[concept, slot]
            if partner < 0:
                break
            word = partner >> 6
            if _consistent(rivals[word] & bit(partner), word, sample, position, columns):
                column = columns[word]
                for observation in range(len(score)):
                    score[observation] += weight * (column[observation] >> (partner & 63) & 1)


@helper
def _consistent(concepts: int, word: int, sample: np.ndarray, skipped: int, columns: np.ndarray) -> int:
    """Those of one word of concepts that are consistent with the sample, less one position."""
    for position in range(len(sample)):
        if position != skipped and sample[position] != PAD:
            concepts &= columns[word, sample[position]]
    return concepts


@helper
def _make_heavier(concept: int, partner: int, partners: np.ndarray, weights: np.ndarray) -> None:
    chosen = 0
    for slot in range(partners.shape[1]):
        if partners[concept, slot] == partner:
            weights[concept, slot] = min(weights[concept, slot] + 1, 1 << 24)
            return
        if weights[concept, slot] < weights[concept, chosen]:
            chosen = slot
    partners[concept, chosen], weights[concept, chosen] = partner, 1


@Kernel
def _search(
    steps: int,
    state: np.ndarray,
    random: np.ndarray,
    offsets: np.ndarray,
    ids: np.ndarray,
    columns: np.ndarray,
    showing: np.ndarray,
    samples: np.ndarray,
    partners: np.ndarray,
    weights: np.ndarray,
    waiting: np.ndarray,
    is_waiting: np.ndarray,
) -> None:
    """Of every clashing pair, at least one concept is waiting."""
    count, order = samples.shape
    words, width = columns.shape
    rivals = np.zeros(words, np.int64)
    lacked = np.zeros(width, np.int64)
    scores = np.zeros((order, width), np.int64)
    for _ in range(steps):
        if state[_WAITING] == 0:
            return
        opening = state[_STEP] < count
        place = count - 1 - state[_STEP] if opening else random_below(random, state[_WAITING])
        concept = waiting[place]
        sample = samples[concept]
        state[_STEP] += 1

        # Rivals are the concepts whose own samples this one is consistent with.
        for observation in range(width):
            lacked[observation] = (columns[concept >> 6, observation] >> (concept & 63) & 1) - 1
        clashing = np.int64(0)
        for word in range(words):
            refuted = np.int64(0)
            shown = showing[word]
            for observation in range(width):
                refuted |= shown[observation] & lacked[observation]
            if word == concept >> 6:
                refuted |= bit(concept)
            if word == words - 1 and count & 63:
                refuted |= -bit(count)
            rivals[word] = ~refuted
            clashing |= _consistent(rivals[word], word, sample, -1, columns)

        stuck, exposed = False, count
        for turn in range(order if opening else min(order, 1) if clashing else 0):
            first, last = (turn, turn + 1) if opening else (0, order)
            # While many rivals are left, a part of them tells which observation refutes the most.
            stride = 1 + exposed // _ENOUGH_RIVALS if opening and turn < order - 1 else 1
            _score_swaps(concept, first, last, stride, sample, rivals, columns, partners, weights, scores)
            current = scores[0, sample[0]] if sample[0] != PAD and not opening else 1 << 60
            for position in range(first, last):
                for other in range(order):
                    if sample[other] != PAD:
                        scores[position, sample[other]] = 1 << 61
            best, ties, best_position, best_observation = current, 0, 0, 0
            for position in range(first, last):
                for entry in range(offsets[concept], offsets[concept + 1]):
                    score = scores[position, ids[entry]]
                    if score <= best:
                        ties = ties + 1 if score == best else 1
                        if ties == 1 or random_below(random, ties) == 0:
                            best, best_position, best_observation = score, position, ids[entry]
            stuck, exposed = best == current, min(count, best * stride)
            if ties:
                if sample[best_position] != PAD:
                    showing[concept >> 6, sample[best_position]] &= ~bit(concept)
                showing[concept >> 6, best_observation] |= bit(concept)
                sample[best_position] = best_observation

        clashing = np.int64(0)
        for word in range(words):
            clashes = _consistent(rivals[word], word, sample, -1, columns)
            clashing |= clashes
            while clashes and not opening:
                partner = 64 * word + lowest_bit(clashes)
                clashes &= clashes - 1
                if stuck:
                    _make_heavier(concept, partner, partners, weights)
                    _make_heavier(partner, concept, partners, weights)
                if not is_waiting[partner]:
                    is_waiting[partner] = True
                    waiting[state[_WAITING]] = partner
                    state[_WAITING] += 1
        if not clashing:
            state[_WAITING] -= 1
            waiting[place], is_waiting[concept] = waiting[state[_WAITING]], False
            state[_FEWEST_WAITING] = min(state[_FEWEST_WAITING], state[_WAITING])
