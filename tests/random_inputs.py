"""Small seeded classes and relations, each with the plain form that brute force takes."""

import mapteach_opt as mt


def plain(relation):
    return [tuple(sorted(relation.consistent(concept))) for concept in relation.concepts]


def listed(result):
    return [result.teacher.get(concept) for concept in result.relation.concepts]


def small_relation(rng, concepts=5, letters="abc"):
    """Rich in tiny, equal and nested rows, where learners differ from matchings."""
    share = rng.choice([0.45, 0.65, 0.85])
    rows = [[z for z in letters if rng.random() < share] for _ in range(rng.randint(1, concepts))]
    rows = [row or ([rng.choice(letters)] if rng.random() < 0.85 else []) for row in rows]
    return mt.Relation(dict(enumerate(rows)), observations=letters)


def small_class(rng, concepts=6, points=3):
    width = rng.randint(2, points)
    rows = [[rng.randint(0, 1) for _ in range(width)] for _ in range(rng.randint(2, concepts))]
    return mt.ConceptClass(rows, examples=rng.choice(["labelled", "labelled", "positive"]))


def small_input(rng, concepts=5):
    return rng.choice([small_relation, small_class])(rng, concepts)
