"""Classes for the suites, as 0/1 matrices with distinct rows. Points and rows are shuffled."""

from __future__ import annotations

import networkx as nx
import numpy as np

import mapteach_opt as mt


def shuffled(rows: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(2024)
    return rng.permutation(rng.permutation(mt.ConceptClass(rows).matrix), axis=1)


def family(name: str) -> np.ndarray:
    return shuffled(mt.load(name).matrix)


def balls(graph: nx.Graph) -> np.ndarray:
    return shuffled(mt.from_graph(graph, "balls").matrix)


def survey(people: int, questions: int, seed: int = 0) -> np.ndarray:
    """A table like a real one: a few kinds of respondent, with noisy three-way answers coded one-hot."""
    rng = np.random.default_rng(seed)
    answers = rng.integers(3, size=(6, questions))[rng.integers(6, size=people)]
    answers = np.where(rng.random(answers.shape) < 0.15, rng.integers(3, size=answers.shape), answers)
    return shuffled(np.eye(3, dtype=np.uint8)[answers].reshape(people, -1))


def skewed(concepts: int, points: int, seed: int = 0) -> np.ndarray:
    """Points range from very rare to balanced."""
    return shuffled(np.random.default_rng(seed).random((concepts, points)) < np.geomspace(0.005, 0.5, points))
