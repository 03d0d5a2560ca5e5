"""`rtd` by one CP-SAT set cover for each concept in each round."""

from __future__ import annotations

import math
import time

import numpy as np

from ..cases import Answer
from .td import SAMPLE_SECONDS, teaching_sizes


def set_covers(rows: np.ndarray) -> Answer:
    """A round that is cut short is scaled up to its whole length, and the rounds after it count as free."""
    started, value = time.perf_counter(), 0
    while len(rows):
        round_started = time.perf_counter()
        sizes = np.array(teaching_sizes(rows, started + SAMPLE_SECONDS))
        if len(sizes) < len(rows):
            whole_round = (time.perf_counter() - round_started) * len(rows) / len(sizes)
            return Answer(value, math.inf, round_started - started + whole_round)
        value, rows = max(value, int(sizes.min())), rows[sizes > sizes.min()]
    return Answer(value, value)
