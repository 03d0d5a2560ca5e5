"""A shared pool of examples: the fewest points from which every concept's sample can be drawn.

minimise    Σ_x pool[x]
subject to  uses(x) = 0 unless pool[x],   for each point x
            size(c) ≤ 2,                  for each concept c
"""

import mapteach_opt as mt

ORDER = 2


def constrain(m):
    pool = {point: m.new_bool(name=f"pool[{point}]") for point in m.points}
    for point in m.points:
        m.add(m.uses(point) == 0, only_if=~pool[point])
    for concept in m.concepts:
        m.add(m.size(concept) <= ORDER, name=f"order at most {ORDER}")
    m.minimize(sum(pool.values()))


if __name__ == "__main__":
    cls = mt.load("intervals:6")
    for quantity in ("smn", "nctd"):
        print(f"{quantity}: a pool of {mt.solve(cls, quantity, constraints=[constrain]).answer} points")
