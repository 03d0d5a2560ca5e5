"""The trade-off between the order and the size of a shared pool of points.

For each pool size N:

    minimise    max_c size(c)
    subject to  |{x : uses(x) > 0}| ≤ N

As a model file it allows half of the points.
"""

import mapteach_opt as mt


def constrain(m):
    mt.max_points(-(-len(m.points) // 2))(m)


def curve(cls, quantity, **options):
    sizes = range(1, len(cls.points) + 1)
    return {size: mt.solve(cls, quantity, constraints=[mt.max_points(size)], **options) for size in sizes}


if __name__ == "__main__":
    print("pool  order")
    for size, result in curve(mt.load("random:20x10,seed=1"), "smn").items():
        print(f"{size:4}  {result.answer}")
