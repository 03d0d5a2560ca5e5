"""A fixed learner's dimension, by listing samples by size and scoring them in fractions."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

from .learners import Row, score

# Order cannot change a likelihood with replacement, so sequences are listed as multisets.
_LISTERS = {
    "set": itertools.combinations,
    "multiset": itertools.combinations_with_replacement,
    "ordered-set": itertools.permutations,
    "sequence": itertools.combinations_with_replacement,
}


def _sizes(rows: Sequence[Row], mode: str) -> Iterable[int]:
    return itertools.count() if mode in ("multiset", "sequence") else range(min(map(len, rows)) + 1)


def dimension(priors: Sequence[Fraction], rows: Sequence[Row], mode: str) -> float:
    return max(_shortest(priors, rows, mode, concept) for concept in range(len(rows)))


def _shortest(priors: Sequence[Fraction], rows: Sequence[Row], mode: str, concept: int) -> float:
    """Drops a sample at the first rival that matches it, and tries that rival first on the next."""
    rivals = [rival for rival in range(len(rows)) if rival != concept]
    for size in _sizes(rows, mode):
        for sample in _LISTERS[mode](list(rows[concept]), size):
            own = score(priors[concept], rows[concept], sample, mode)
            for position, rival in enumerate(rivals):
                if score(priors[rival], rows[rival], sample, mode) >= own:
                    rivals.insert(0, rivals.pop(position))
                    break
            else:
                return size
    return math.inf
