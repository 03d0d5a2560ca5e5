"""A curriculum for the ordered modes: no positive example comes after a negative one.

    Σ_x at(c, i, x, 0) + Σ_x at(c, i + 1, x, 1) ≤ 1     for each concept c and position i < 3
    size(c) ≤ 4

Use it with `--mode ordered-set` or `--mode sequence`.
"""

import mapteach_opt as mt

LONGEST = 4


def constrain(m):
    for concept in m.concepts:
        m.add(m.size(concept) <= LONGEST, name=f"order at most {LONGEST}")
        for position in range(LONGEST - 1):
            negative = sum(m.at(concept, position, point, 0) for point in m.points)
            positive_next = sum(m.at(concept, position + 1, point, 1) for point in m.points)
            m.add(negative + positive_next <= 1, name="positives first")


if __name__ == "__main__":
    cls = mt.load("powerset:4")
    result = mt.solve(cls, "smn", mode="ordered-set", constraints=[constrain])
    print(result, dict(result.teacher), sep="\n")
