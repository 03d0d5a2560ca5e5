"""Solve by every method that applies, and check the results against each other."""

from __future__ import annotations

import argparse
from typing import Any

from ..experiments.compare import Comparison, compare
from ..result import Result
from ..vocabulary import METHODS
from .display import show
from .question import add_question, ask, heading
from .status import ANSWERED, DISAGREEMENT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_question(parser)
    parser.add_argument("--method", action="append", choices=METHODS, type=str.lower, help="repeatable (default: all)")


def main(arguments: argparse.Namespace) -> int:
    def answer(*question: Any, **options: Any) -> list[Result]:
        return compare(*question, methods=arguments.method or METHODS, **options).results  # type: ignore[misc]

    relation, results, interrupted = ask(arguments, answer)
    comparison = Comparison(relation, results)
    contradictions, notes = comparison.contradictions, comparison.notes
    verdict = [f"CONTRADICTION: {found}" for found in contradictions] or ["No contradictions."]
    show(
        arguments,
        heading(arguments, relation),
        relation,
        results,
        notes + verdict,
        contradictions=contradictions,
        notes=notes,
    )
    if interrupted:
        raise KeyboardInterrupt
    return DISAGREEMENT if contradictions else ANSWERED
