"""The options that say how to read a source."""

from __future__ import annotations

import argparse
from typing import Any

from ..classes.relation import Relation
from ..files.load import load
from ..vocabulary import EXAMPLES


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--examples", choices=EXAMPLES, type=str.lower, help="default: labelled")


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `load`."""
    return {"examples": arguments.examples}


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a file, or a family such as powerset:6")
    add_reading_options(parser)


def read_source(arguments: argparse.Namespace) -> Relation:
    return load(arguments.source, **reading_options(arguments))
