"""Solves a program with a PuLP solver, in a worker process.

PuLP cannot be interrupted and some solvers ignore their time limit, but a process can always be ended.
A worker is kept for the next solve, and ends with its solver and its files when its parent goes.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from ..clock import Clock, OutOfTime, in_background
from ..errors import InputError, SolverError
from .program import Outcome, Program

_GRACE_SECONDS = 0.8
_START = "import sys; sys.path[:] = sys.argv[1:]; from mapteach_opt.backends.milp import serve; serve()"


class _Worker:
    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="mapteach-")
        self._parent = os.getpid()
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._folder,
            start_new_session=True,
        )
        atexit.register(self.end)

    @property
    def usable(self) -> bool:
        return self._parent == os.getpid() and self._process.poll() is None

    def ask(self, request: tuple[Any, ...]) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise SolverError(f"the MILP solver crashed (exit status {self._process.wait()})") from None

    def end(self) -> None:
        atexit.unregister(self.end)
        if self._parent == os.getpid():
            _kill_with_children(self._process.pid)
            with contextlib.suppress(OSError), self._process:  # closes the pipes, and waits
                pass
            shutil.rmtree(self._folder, ignore_errors=True)


_idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()


def _free_worker() -> _Worker:
    with contextlib.suppress(queue.Empty):
        while not (worker := _idle.get_nowait()).usable:
            worker.end()
        return worker
    return _Worker()


def end_idle_workers() -> None:
    while not _idle.empty():
        _idle.get().end()


def solve(program: Program, clock: Clock, name: str, seed: int, tuning: dict[str, Any]) -> Outcome:
    try:
        return _call(clock.extended(_GRACE_SECONDS), "solve", program, clock.remaining, name, seed, tuning)
    except OutOfTime:
        return Outcome()


def write_file(program: Program, names: list[str], path: Path, clock: Clock) -> None:
    _call(clock, "write_file", program, names, path.absolute())


def _call(clock: Clock, *request: Any) -> Any:
    """Have a worker run a function of `pulp_model`, given by name and followed by its arguments."""
    worker = _free_worker()
    try:
        answer = clock.wait_for(in_background(lambda: worker.ask(request)))
    except BaseException:
        worker.end()
        raise
    _idle.put(worker)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _kill_with_children(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def serve() -> None:
    """The worker's side: answer requests until the parent closes the pipe."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # solvers print
    requests: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()

    def listen() -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        shutil.rmtree(os.getcwd(), ignore_errors=True)
        _kill_with_children(os.getpid())

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, *arguments = requests.get()
        try:
            from . import pulp_model

            answer = getattr(pulp_model, function)(*arguments)
        except (InputError, SolverError) as error:
            answer = error
        except Exception as error:
            answer = SolverError(f"the MILP solver failed: {type(error).__name__}: {error}")
        pickle.dump(answer, answers)
        answers.flush()
