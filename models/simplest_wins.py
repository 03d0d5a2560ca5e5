"""A teaching notion from scratch: the learner returns the consistent concept with the fewest 1s.

A sample must rule out every rival that is at least as simple:

    Σ_{x : c(x) ≠ d(x)} shows(c, x) ≥ 1     for all c ≠ d with |d| ≤ |c|

Such a teacher never clashes, so `nctd` serves as the base quantity and adds no restriction of its own.
"""

import itertools

import mapteach_opt as mt


def constrain(m):
    ones = {concept: sum(m.value(concept, point) for point in m.points) for concept in m.concepts}
    for concept, rival in itertools.permutations(m.concepts, 2):
        if ones[rival] <= ones[concept]:
            telling = [point for point in m.points if m.value(concept, point) != m.value(rival, point)]
            m.add(sum(m.shows(concept, point) for point in telling) >= 1, name="simpler rivals are ruled out")


if __name__ == "__main__":
    for name in ("intervals:8", "warmuth"):
        cls = mt.load(name)
        print(f"{name}: nctd {mt.solve(cls, 'nctd').answer}", end=", ")
        print(f"simplest wins {mt.solve(cls, 'nctd', constraints=[constrain]).answer}")
