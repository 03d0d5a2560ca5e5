"""Exact teaching dimensions of finite concept classes."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .classes.concept_class import ConceptClass as ConceptClass
    from .classes.graphs import from_graph as from_graph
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
    from .experiments.search import SearchResult as SearchResult
    from .experiments.search import search as search
    from .experiments.sweep import each_class as each_class
    from .experiments.sweep import sweep as sweep
    from .experiments.sweep_summary import Sweep as Sweep
    from .exporting import export as export
    from .files.costs import load_costs as load_costs
    from .files.learners import load_learner as load_learner
    from .files.learners import save_learner as save_learner
    from .files.load import load as load
    from .files.load import load_many as load_many
    from .files.results import save as save
    from .files.save_class import save_class as save_class
    from .files.stored import load_results as load_results
    from .learners.learner import Learner as Learner
    from .learners.teaching import teach as teach
    from .pictures.plots import plot_bounds as plot_bounds
    from .pictures.plots import plot_sweep as plot_sweep
    from .pictures.plots import plot_teacher as plot_teacher
    from .pictures.report import report as report
    from .result import Result as Result
    from .result import Stopped as Stopped
    from .solving import profile as profile
    from .solving import solve as solve
    from .verification.verify import verify as verify

__version__ = "0.1.0"

# Each name is imported on first use, which keeps the command's start-up short.
_HOMES = {
    "CheckFailed": "errors",
    "Comparison": "experiments.compare",
    "ConceptClass": "classes.concept_class",
    "InputError": "errors",
    "Learner": "learners.learner",
    "Relation": "classes.relation",
    "Result": "result",
    "SolverError": "errors",
    "SearchResult": "experiments.search",
    "Stopped": "result",
    "Sweep": "experiments.sweep_summary",
    "TooLarge": "errors",
    "Unsupported": "errors",
    "compare": "experiments.compare",
    "each_class": "experiments.sweep",
    "export": "exporting",
    "fix": "constraints",
    "forbid": "constraints",
    "from_graph": "classes.graphs",
    "load": "files.load",
    "load_costs": "files.costs",
    "load_learner": "files.learners",
    "load_many": "files.load",
    "load_results": "files.stored",
    "max_negatives": "constraints",
    "max_order": "constraints",
    "max_points": "constraints",
    "max_uses": "constraints",
    "min_distance": "constraints",
    "plot_bounds": "pictures.plots",
    "plot_sweep": "pictures.plots",
    "plot_teacher": "pictures.plots",
    "profile": "solving",
    "report": "pictures.report",
    "require": "constraints",
    "save": "files.results",
    "save_class": "files.save_class",
    "save_learner": "files.learners",
    "search": "experiments.search",
    "solve": "solving",
    "sweep": "experiments.sweep",
    "teach": "learners.teaching",
    "verify": "verification.verify",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
