"""`vc` level by level in numpy: only shattered sets are extended, each by all its candidates at once."""

from __future__ import annotations

import math

import numpy as np

from .solvers import seconds_until


def level_by_level(rows: np.ndarray, deadline: float = math.inf) -> int:
    level, size = [((), np.arange(rows.shape[1]))], 0
    while 2 ** (size + 1) <= len(rows):
        larger = []
        for points, candidates in level:
            seconds_until(deadline)
            if not len(candidates):
                continue
            patterns = rows[:, points] @ (1 << np.arange(size))
            counts = np.bincount(patterns)
            by_pattern = rows[:, candidates][np.argsort(patterns)]
            ones = np.add.reduceat(by_pattern, np.cumsum(counts) - counts, dtype=np.int32)
            splitting = candidates[((ones > 0) & (ones < counts[:, None])).all(axis=0)]
            larger += [((*points, point), splitting[place + 1 :]) for place, point in enumerate(splitting.tolist())]
        if not larger:
            break
        level, size = larger, size + 1
    return size
