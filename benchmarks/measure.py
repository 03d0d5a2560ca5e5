"""Times one side of one case in a process of its own, so that its peak memory is its own too."""

from __future__ import annotations

import multiprocessing
import os
import resource
import signal
import sys
import time
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection

from .cases import Answer, Suite

PRODUCT = "mapteach"
_MOST_RUNS = 5
_REPEAT_BELOW_SECONDS = 3.0


@dataclass(frozen=True)
class Measurement:
    """`answer` is None when the side was stopped at its limit."""

    seconds: float
    answer: Answer | None
    megabytes: float | None


def suite_named(name: str) -> Suite:
    return import_module(f"benchmarks.suites.{name}").SUITE


def _run(suite: str, index: int, side: str, pipe: Connection) -> None:
    os.setsid()
    case = suite_named(suite).cases[index]
    work = case.product if side == PRODUCT else case.baselines[side]
    spent = 0.0
    for _ in range(_MOST_RUNS):
        given = case.make()
        pipe.send("started")
        started = time.perf_counter()
        answer = Answer.of(work(given))
        seconds = time.perf_counter() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        pipe.send(Measurement(answer.seconds or seconds, answer, peak))
        del given
        spent += seconds
        if spent > _REPEAT_BELOW_SECONDS:
            break
    pipe.send("done")


def measure(suite: str, index: int, side: str, limit: float | None) -> Measurement:
    """The best of up to five runs, so that imports and loading compiled code are not counted."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_run, args=(suite, index, side, theirs))
    process.start()
    theirs.close()
    runs: list[Measurement] = []
    try:
        while ours.recv() == "started":
            if not ours.poll(limit):
                os.killpg(process.pid or 0, signal.SIGKILL)
                runs.append(Measurement(limit or 0, None, None))
                break
            runs.append(ours.recv())
    except BaseException:
        process.kill()
        raise
    finally:
        process.join()
    return min(runs, key=lambda run: run.seconds)
