"""Worker processes on this machine, behind the `concurrent.futures` interface.

The standard library's pool would run a script's top level again, fail every task when one worker dies, and
outlive a killed parent. These workers are fresh interpreters that end as soon as their input closes.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

from ..errors import SolverError

_START = "import sys; sys.path[:] = sys.argv[1:]; from mapteach_opt.experiments.sweep_processes import serve; serve()"
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")}
_ONE_THREAD["VECLIB_MAXIMUM_THREADS"] = "1"


class WorkerLost(Exception):
    """A worker died while it held this task."""


class ProcessPool(Executor):
    """A thread tends each worker. It starts one when there is work, and another when that one dies."""

    def __init__(self, workers: int) -> None:
        self._most = workers
        self._tasks: queue.SimpleQueue[tuple[Future[Any], bytes] | None] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._starting = threading.Lock()
        self._closed = False

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._tasks.put((future, pickle.dumps((function, arguments, keywords))))
        if len(self._threads) < self._most:
            thread = threading.Thread(target=self._tend, daemon=True)
            thread.start()
            self._threads.append(thread)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Ends the workers at once, whatever they are doing."""
        with self._starting:
            self._closed = True
            for process in list(self._processes):
                process.kill()
        for _ in range(len(self._threads) + 1):
            self._tasks.put(None)
        for thread in self._threads:
            thread.join()

    def _tend(self) -> None:
        process = None
        while task := self._tasks.get():
            future, request = task
            try:
                process = process or self._start()
                succeeded, answer = _ask(process, request)
            except (EOFError, OSError, pickle.UnpicklingError) as error:
                succeeded, answer = False, SolverError(f"a worker process did not start ({error})")
                if process:
                    answer = WorkerLost(f"exit status {self._end(process)}")
                    process = None
            except Exception as error:
                succeeded, answer = False, error
            (future.set_result if succeeded else future.set_exception)(answer)
        if process:
            self._end(process)

    def _start(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._closed:
                raise EOFError
            process = subprocess.Popen(
                [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ONE_THREAD,
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
            self._processes.add(process)
        assert process.stdout
        if not process.stdout.readline():
            raise OSError(f"exit status {self._end(process)}")
        return process

    def _end(self, process: subprocess.Popen[bytes]) -> int:
        with contextlib.suppress(OSError), process:
            process.kill()
        self._processes.discard(process)
        return process.returncode


def _ask(process: subprocess.Popen[bytes], request: bytes) -> tuple[bool, Any]:
    assert process.stdin and process.stdout
    pickle.dump(request, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


def serve() -> None:
    """The worker's side. It is ready once it has written a line."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a user's constraint may print
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    reply = b"\n"
    while True:
        try:
            answers.write(reply)
            answers.flush()
        except OSError:
            os._exit(0)
        try:
            function, arguments, keywords = pickle.loads(requests.get())
            reply = pickle.dumps((True, function(*arguments, **keywords)))
        except Exception as error:
            reply = pickle.dumps((False, error))
