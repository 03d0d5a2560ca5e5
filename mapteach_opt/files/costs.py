"""Costs from a file: rows of `point,cost` or `point,label,cost`, or JSON."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator
from typing import Any

from ..classes.costs import MAX_COST
from ..classes.relation import Relation
from ..errors import InputError
from .delimited import Row, Sheet
from .formats import ending_of
from .json_classes import parse_json
from .output import PathLike
from .spreadsheet import from_text
from .text import quoted, read_bytes, shown
from .words import Kind, kind_of, number_in

# A place in the file, and the point, label (or None) and cost that it gives.
Entry = tuple[str, Any, Any, Any]
_FORMS = "point,cost or point,label,cost"


def load_costs(path: PathLike, relation: Relation, encoding: str | None = None) -> dict[Hashable, int]:
    """The costs by point and by (point, label), in the class's own names, as `solve` takes them."""
    sheet = Sheet(path, read_bytes(path), encoding)
    if ending_of(path) == "json" or (ending_of(path) != "csv" and sheet.text.lstrip()[:1] in ("{", "[")):
        entries = _json_entries(shown(path), parse_json(shown(path), sheet.text))
    else:
        entries = _table_entries(shown(path), [row for row in sheet.rows() if any(row[1])], relation)
    costs: dict[Hashable, int] = {}
    for place, point, label, cost in entries:
        try:
            key, price = _key(relation, point, label), _price(cost)
            if costs.setdefault(key, price) != price:
                raise InputError(f"{key!r} already costs {costs[key]}")
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not costs:
        raise InputError(f"{shown(path)}: holds no costs; write rows of {_FORMS}")
    return costs


def _table_entries(name: str, rows: list[Row], relation: Relation) -> Iterator[Entry]:
    def is_above_the_costs(cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell]
        return relation.point_index.get(from_text(filled[0])) is None and number_in(filled[-1]) is None

    start = next((index for index, (_, cells) in enumerate(rows) if not is_above_the_costs(cells)), len(rows))
    # A title may end in a number, but then the header stands below it.
    headers = [index for index, (_, cells) in enumerate(rows[:10]) if _is_header(cells)]
    start = headers[0] + 1 if headers else start
    margin = min((next(index for index, cell in enumerate(cells) if cell) for _, cells in rows[start:]), default=0)
    for line, padded in rows[start:]:
        cells = padded[margin:]
        while not cells[-1]:
            cells.pop()
        if len(cells) not in (2, 3):
            raise InputError(f"{name}, line {line}: write a row as {_FORMS}")
        label = from_text(cells[1]) if len(cells) == 3 and cells[1] else None
        yield f"{name}, line {line}", from_text(cells[0]), label, cells[-1]


def _is_header(cells: list[str]) -> bool:
    filled = [cell.lower() for cell in cells if cell]
    return len(filled) > 1 and filled[0] in ("point", "observation") and filled[-1] in ("cost", "price")


def _json_entries(name: str, document: Any) -> Iterator[Entry]:
    if isinstance(document, dict):
        for point, cost in document.items():
            for label, price in cost.items() if isinstance(cost, dict) else [(None, cost)]:
                yield name, point, label, price
    elif isinstance(document, list) and all(isinstance(row, list) and len(row) in (2, 3) for row in document):
        for row in document:
            yield name, str(row[0]), str(row[1]) if len(row) == 3 else None, row[-1]
    else:
        raise InputError(f'{name}: write costs as {{"point": 2, "other point": {{"0": 1, "1": 3}}}}')


def _key(relation: Relation, point: str, label: str | None) -> Hashable:
    known = relation.points[relation.point_index[point]]
    if label is None:
        return known
    if relation.examples != "categorical":
        # Labels are spelt as the cells of a table are.
        label = {Kind.ZERO: "0", Kind.ONE: "1"}.get(kind_of(label), {"+": "1", "-": "0"}.get(label, label))
    found = relation.observations_of(known, label)
    return relation.observations[found[0]] if found else (known, 0)


def _price(cost: Any) -> int:
    text = cost if isinstance(cost, str) else json.dumps(cost)
    if isinstance(cost, str) and text[-4:-3] in (",", ".") and text.replace(",", "").replace(".", "").isdigit():
        raise InputError(f"the cost {quoted(text)} could have decimals or thousands; write its digits alone")
    number = number_in(text)
    if number is None or not 1 <= number <= MAX_COST or number != int(number):
        raise InputError(
            f"the cost {quoted(cost)} is not a whole number from 1 to {MAX_COST:,}; "
            "multiply fractions by a common factor"
        )
    return int(number)
