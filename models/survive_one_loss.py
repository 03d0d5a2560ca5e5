"""Teaching that survives the loss of one example: whichever one is lost, the rest rules out every rival.

    Σ_{x : c(x) ≠ d(x)} shows(c, x) ≥ 2     for all concepts c ≠ d

Without replacement this needs any two concepts to differ in two points. In mode multiset an example may
simply be sent twice.
"""

import itertools

import mapteach_opt as mt


def constrain(m):
    for concept, rival in itertools.permutations(m.concepts, 2):
        telling = [point for point in m.points if m.value(concept, point) != m.value(rival, point)]
        m.add(sum(m.shows(concept, point) for point in telling) >= 2, name="two examples against each rival")


if __name__ == "__main__":
    cls = mt.load("tournaments:7")
    print("td:", mt.solve(cls, "td").answer)
    print("surviving one loss:", mt.solve(cls, "td", constraints=[constrain]).answer)
