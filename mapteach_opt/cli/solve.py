"""Compute how few examples teach a class."""

from __future__ import annotations

import argparse
from functools import partial

from ..errors import InputError
from ..problem import LEARNER_QUANTITIES
from ..quantities import quantity_named
from ..solving import profile
from .display import show
from .options import add_method
from .question import add_question, ask, heading
from .status import ANSWERED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_question(parser)
    add_method(parser)
    parser.add_argument("--save-learner", metavar="FILE", help="store the learner of map-td or mle-td (.json or .csv)")


def main(arguments: argparse.Namespace) -> int:
    learnable = [name for name in arguments.quantities if quantity_named(name)[0].name in LEARNER_QUANTITIES]
    if arguments.save_learner and len(learnable) != 1:
        raise InputError("--save-learner needs exactly one of the quantities map-td and mle-td")
    if arguments.save_learner:
        from ..files.learners import check_learner_path

        check_learner_path(arguments.save_learner)
    relation, results, interrupted = ask(arguments, partial(profile, method=arguments.method), arguments.save_learner)
    show(arguments, heading(arguments, relation), relation, results)
    if interrupted:
        raise KeyboardInterrupt
    if arguments.save_learner:
        from ..files.learners import save_learner

        learner = next(result.learner for result in results if result.quantity in LEARNER_QUANTITIES)
        if learner is None:
            raise InputError(f"{arguments.save_learner}: not written, as no teacher was found")
        save_learner(arguments.save_learner, learner)
    return ANSWERED
