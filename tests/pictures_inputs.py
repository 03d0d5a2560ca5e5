"""Records of a sweep with chosen bounds, which no quick solve would give."""

import math


def record(index, concepts, source="class", checks=None, **bounds):
    results = [_entry(quantity, *pair) for quantity, pair in bounds.items()]
    made = {"format": 1, "index": index, "source": source, "instance": {"concepts": concepts, "points": 5}}
    return made | {"results": results} | ({"checks": checks} if checks else {})


def _entry(quantity, lower, upper):
    status = "infeasible" if lower == math.inf else "optimal" if lower == upper else "bounded"
    question = {"mode": "set", "examples": "labelled", "objective": "order", "constraints": [], "method": "auto"}
    numbers = {name: None if bound == math.inf else bound for name, bound in (("lower", lower), ("upper", upper))}
    return (
        {"quantity": quantity, "status": status, "value": lower if status == "optimal" else None} | question | numbers
    )
