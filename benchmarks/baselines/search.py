"""A direct CaDiCaL model for a class with bounded VC dimension and no small teaching set."""

from __future__ import annotations

from itertools import combinations

from pysat.solvers import Cadical195


def by_cadical(points: int, most_vc: int, least_td_min: int, cyclic: bool) -> int:
    """1 if there is such a class, and otherwise 0. A cyclic model takes one set of points from each orbit."""
    count = 2**points

    def least_rotation(bits: int) -> int:
        return min((bits << turn | bits >> points - turn) % count for turn in range(points if cyclic else 1))

    numbers: dict[int, int] = {}
    holds = [numbers.setdefault(least_rotation(concept), len(numbers) + 1) for concept in range(count)]

    def cubes_by_set(size: int) -> list[list[list[int]]]:
        sets = {least_rotation(sum(1 << point for point in chosen)) for chosen in combinations(range(points), size)}
        listed = []
        for shown in sorted(sets):
            cubes: dict[int, list[int]] = {}
            for concept in range(count):
                cubes.setdefault(concept & shown, []).append(holds[concept])
            listed.append(list(cubes.values()))
        return listed

    with Cadical195(bootstrap_with=[list(numbers.values())]) as solver:
        last = len(numbers)
        for cubes in cubes_by_set(most_vc + 1):
            empty = range(last + 1, last + 1 + len(cubes))
            last += len(cubes)
            solver.add_clause(list(empty))
            solver.append_formula([-flag, -held] for flag, cube in zip(empty, cubes, strict=True) for held in set(cube))
        for cubes in cubes_by_set(least_td_min - 1):
            for cube in cubes:
                distinct = set(cube)
                solver.append_formula([-held, *distinct - {held}] for held in distinct if cube.count(held) == 1)
        return int(solver.solve())
