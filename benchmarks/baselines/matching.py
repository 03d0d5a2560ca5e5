"""The paper's algorithm on networkx: list up to |C| samples for each concept, then Hopcroft–Karp."""

from __future__ import annotations

import itertools
import math
import sys
from collections.abc import Iterator

import networkx as nx
import numpy as np

LISTERS = {
    "set": itertools.combinations,
    "multiset": itertools.combinations_with_replacement,
    "ordered-set": itertools.permutations,
    "sequence": lambda observations, size: itertools.product(observations, repeat=size),
}


def smn_nonempty(rows: np.ndarray, mode: str, positive: bool = False) -> float:
    sys.setrecursionlimit(100_000)
    held = [[2 * x + label for x, label in enumerate(row) if label or not positive] for row in rows.tolist()]

    def samples(concept: int, order: int) -> Iterator[tuple[int, ...]]:
        every = (sample for size in range(1, order + 1) for sample in LISTERS[mode](held[concept], size))
        return itertools.islice(every, len(rows))

    for order in range(1, rows.shape[1] + 1):
        graph = nx.Graph((concept, sample) for concept in range(len(rows)) for sample in samples(concept, order))
        if len(nx.bipartite.hopcroft_karp_matching(graph, range(len(rows)))) == 2 * len(rows):
            return order
    return math.inf
