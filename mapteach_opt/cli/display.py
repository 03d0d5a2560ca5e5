"""Results as text."""

from __future__ import annotations

import argparse
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from ..classes.relation import Relation
from ..files.results import document, dumps, save
from ..result import Result

_NAMES_SHOWN = 8


def printable(text: object) -> str:
    """Names come from users' files, and must not drive the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(text))


def table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def duration(seconds: float) -> str:
    return f"{seconds:.3f} s" if seconds < 1 else f"{seconds:.1f} s"


def sample_in_words(relation: Relation, sample: Sequence[Any]) -> str:
    shown = map(str, sample) if relation.examples == "relation" else (f"{point}={label}" for point, label in sample)
    return ", ".join(shown) or "(empty)"


def results_table(results: Sequence[Result]) -> str:
    objective = results[0].objective
    rows = [
        (
            "quantity",
            "mode",
            "method",
            "value" if objective == "order" else objective,
            "status",
            "lower bound by",
            "time",
        )
    ]
    rows += [(r.label, r.mode, r.method, r.answer, r.status, r.lower_by, duration(r.seconds)) for r in results]
    return table(rows)


def _some(names: Sequence[Hashable]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(str, names[:_NAMES_SHOWN])) + more


def _remarks(result: Result) -> Iterator[str]:
    details = result.details
    if (result.objective != "order" or result.costs) and result.order is not None:
        yield f"the teacher's largest sample has size {result.order}"
    if details.get("conflict"):
        caveat = "" if details["conflict_is_minimal"] else " (time ran out, so fewer may do)"
        yield (
            f"these constraints cannot be met{' together' * (len(details['conflict']) > 1)}{caveat}: "
            + "; ".join(details["conflict"])
        )
    elif "conflict" in details:
        yield "there is no teacher even without the constraints"
    if "competing" in details:
        competing, samples = details["competing"], details["samples_between_them"]
        yield f"the concepts {_some(competing)} have only {samples:,} samples between them"
    if "teachable" in details:
        yield f"{details['teachable']:,} of the {len(result.relation):,} concepts can be taught"
    if "average" in details:
        yield f"the average teaching set has size {float(details['average']):.4g}"
    if "note" in details:
        yield details["note"]


def _witness(result: Result) -> Iterator[str]:
    relation, details = result.relation, result.details
    if result.teacher is not None:
        yield f"teacher for {result.label} by {result.method}:"
        yield table(
            [("", concept, sample_in_words(relation, sample)) for concept, sample in result.teacher.items()] or [("",)]
        )
    if "shattered" in details:
        yield printable(f"shattered set for {result.label}: {', '.join(map(str, details['shattered'])) or '(empty)'}")
    if "plan" in details:
        yield f"teaching plan for {result.label}, easiest concepts first:"
        yield table([("", number, ", ".join(map(str, names))) for number, names in enumerate(details["plan"], 1)])
    if "variables" in details:
        yield table([("", name, value) for name, value in details["variables"].items()])


def show(
    arguments: argparse.Namespace,
    heading: str,
    relation: Relation,
    results: Sequence[Result],
    footer: Sequence[str] = (),
    **extra: Any,
) -> None:
    """Print and store results as the options of `add_output` ask. `extra` goes into the JSON."""
    if arguments.output:
        save(arguments.output, relation, results, **extra)
    if arguments.json:
        print(dumps(document(relation, results) | extra))
        return
    sections = [[printable(heading)], [results_table(results)] if results else []]
    remarks = (printable(f"{result.label}: {remark}") for result in results for remark in _remarks(result))
    sections.append([*dict.fromkeys(remarks), *map(printable, footer)])
    sections += [list(_witness(result)) for result in results if arguments.teacher]
    print("\n\n".join("\n".join(section) for section in sections if section))
