"""Exact teaching dimensions of finite concept classes."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .classes.concept_class import ConceptClass as ConceptClass
    from .classes.relation import Relation as Relation
    from .constraints import fix as fix
    from .constraints import forbid as forbid
    from .constraints import max_negatives as max_negatives
    from .constraints import max_order as max_order
    from .constraints import max_points as max_points
    from .constraints import max_uses as max_uses
    from .constraints import min_distance as min_distance
    from .constraints import require as require
    from .errors import CheckFailed as CheckFailed
    from .errors import InputError as InputError
    from .errors import SolverError as SolverError
    from .errors import TooLarge as TooLarge
    from .errors import Unsupported as Unsupported
    from .experiments.compare import Comparison as Comparison
    from .experiments.compare import compare as compare
    from .files.load import load as load
    from .result import Result as Result
    from .solving import profile as profile
    from .solving import solve as solve

__version__ = "0.1.0"

# Each name is imported on first use, which keeps the command's start-up short.
_HOMES = {
    "CheckFailed": "errors",
    "Comparison": "experiments.compare",
    "ConceptClass": "classes.concept_class",
    "InputError": "errors",
    "Relation": "classes.relation",
    "Result": "result",
    "SolverError": "errors",
    "TooLarge": "errors",
    "Unsupported": "errors",
    "compare": "experiments.compare",
    "fix": "constraints",
    "forbid": "constraints",
    "max_negatives": "constraints",
    "max_order": "constraints",
    "max_points": "constraints",
    "max_uses": "constraints",
    "min_distance": "constraints",
    "require": "constraints",
    "load": "files.load",
    "profile": "solving",
    "solve": "solving",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
