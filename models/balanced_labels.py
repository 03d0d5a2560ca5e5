"""Balanced samples: about as many positive examples as negative ones.

|Σ_x shows(c, x, 1) − Σ_x shows(c, x, 0)| ≤ 1     for each concept c
"""

import mapteach_opt as mt


def constrain(m):
    for concept in m.concepts:
        surplus = sum(m.shows(concept, point, 1) - m.shows(concept, point, 0) for point in m.points)
        m.add(surplus <= 1, name="few more positives")
        m.add(surplus >= -1, name="few more negatives")


if __name__ == "__main__":
    cls = mt.load("intervals:7")
    for constraints in ([], [constrain]):
        print(mt.solve(cls, "mle-td", constraints=constraints))
