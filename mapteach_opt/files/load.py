"""Turns a source, a path or a family, into a class."""

from __future__ import annotations

import os

from ..classes.concept_class import ConceptClass
from ..classes.families import family_table
from ..classes.relation import Relation


def load(source: str | os.PathLike[str], examples: str | None = None) -> Relation:
    return ConceptClass(family_table(str(source)), examples=examples or "labelled")
