"""A learner's answer straight from the definitions. Nothing here shares code with the product.

A learner is a pair of dicts: each concept's prior, and each concept's row.
"""

import itertools
import math
from collections import Counter
from fractions import Fraction

from brute_force import replaces, samples


def likelihood(row, sample, mode):
    if mode == "set":
        return sum(likelihood(row, order, "ordered-set") for order in itertools.permutations(sample))
    chance, rest = Fraction(1), Fraction(1)
    for observation in sample:
        if not row.get(observation):
            return Fraction(0)
        chance *= row[observation] / rest
        if mode == "ordered-set":
            rest -= row[observation]
    if mode == "multiset":
        chance *= math.factorial(len(sample)) // math.prod(map(math.factorial, Counter(sample).values()))
    return chance


def cap(rows):
    return min(sum(map(bool, row.values())) for row in rows.values())


def guess(priors, rows, sample, mode):
    if not replaces(mode) and len(sample) > cap(rows):
        return None
    scores = {concept: priors[concept] * likelihood(row, sample, mode) for concept, row in rows.items()}
    best = max(scores.values())
    winners = [concept for concept, score in scores.items() if score == best]
    return winners[0] if len(winners) == 1 and best else None


def shortest_sizes(priors, rows, mode, longest):
    """The least size for each concept that a sample of at most `longest` observations teaches."""
    observations = {observation for row in rows.values() for observation in row}
    sizes = {}
    for sample in samples(observations, "multiset" if mode == "sequence" else mode, longest):
        sizes.setdefault(guess(priors, rows, sample, mode), len(sample))
    sizes.pop(None, None)
    return sizes


def random_learner(rng, concepts=5, letters="abcd"):
    """Rich in zeros, in ties, and in near-ties that floats get wrong."""
    letters = letters[: rng.randint(2, len(letters))]
    pool = rng.choice([[0, 1, 1, 2], [1, 2, 3, 4, 6], [0, 1, 2, 4], [1, 1, 1, 2], [1, 2, 10**17], [0, 1, 3, 10**400]])
    nudge = Fraction(1, 10 ** rng.choice([15, 15, 16, 30, 330]))
    rows = []
    for _ in range(rng.randint(1, concepts)):
        masses = [Fraction(rng.choice(pool)) for _ in letters]
        if rows and rng.random() < 0.5:
            masses = list(rng.choice(rows).values())
            if rng.random() < 0.5:
                rng.shuffle(masses)
        masses[0] += not any(masses)
        if rng.random() < 0.4:
            masses = [mass * (1 + rng.randint(-1, 1) * nudge) for mass in masses]
        rows.append({letter: mass / sum(masses) for letter, mass in zip(letters, masses, strict=True)})
    options = rng.choice([[1], [1], [1, 2, 4], [1, 1 + nudge], [1, 2 - nudge, 2, 2 + nudge]])
    weights = [Fraction(rng.choice(options)) for _ in rows]
    return {concept: weight / sum(weights) for concept, weight in enumerate(weights)}, dict(enumerate(rows))
