"""An even load on the points: the busiest point is used as little as possible.

minimise    load
subject to  uses(x) ≤ load,   for each point x
            size(c) ≤ 3,      for each concept c
"""

import mapteach_opt as mt

ORDER = 3


def constrain(m):
    load = m.new_int(0, ORDER * len(m.concepts), name="load")
    for point in m.points:
        m.add(m.uses(point) <= load)
    mt.max_order(ORDER)(m)
    m.minimize(load)


if __name__ == "__main__":
    print(mt.solve(mt.load("warmuth"), "nctd", constraints=[constrain]))
