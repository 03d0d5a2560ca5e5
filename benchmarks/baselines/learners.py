"""A learner in plain fractions. A row is a dict from observation to mass, without its zeros."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from fractions import Fraction

Row = dict[Hashable, Fraction]


def score(prior: Fraction, row: Row, sample: Sequence[Hashable], mode: str) -> Fraction | int:
    """Prior times likelihood, but for the multinomial coefficient, which all concepts share."""
    for observation in sample:
        if observation not in row:
            return 0
    if mode == "set":
        chances, rests = [prior], [Fraction(1)]
        for subset in range(1, 1 << len(sample)):
            steps = [(subset ^ 1 << bit, row[z]) for bit, z in enumerate(sample) if subset >> bit & 1]
            chances.append(sum(chances[before] * mass / rests[before] for before, mass in steps))
            rests.append(rests[steps[0][0]] - steps[0][1])
        return chances[-1]
    rest = Fraction(1)
    for observation in sample:
        prior *= row[observation]
        if mode == "ordered-set":
            prior /= rest
            rest -= row[observation]
    return prior


def guess(priors: Sequence[Fraction], rows: Sequence[Row], sample: Sequence[Hashable], mode: str) -> int | None:
    best, winner = 0, None
    for concept, (prior, row) in enumerate(zip(priors, rows, strict=True)):
        value = score(prior, row, sample, mode)
        if value and value >= best:
            best, winner = value, concept if value > best else None
    return winner
