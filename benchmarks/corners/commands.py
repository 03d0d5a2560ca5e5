"""Reading, writing and the other commands, through the library and as whole processes."""

from __future__ import annotations

import contextlib
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import mapteach_opt as mt

from .shapes import SIZES, Table, tables
from .timing import LIMIT, Timing, print_table, timed, worst_growth

_SWEPT = 8
_EXPORT_SECONDS = 10

# Each job's call and its command. They run in this order, and later ones read the files of earlier ones.
_JOBS: dict[str, tuple[Callable[[mt.ConceptClass, mt.Result], object], str | None]] = {
    "write a CSV": (lambda cls, _: mt.save_class("class.csv", cls), None),
    "read it, and solve `smn`": (
        lambda cls, _: mt.solve(mt.load("class.csv", cls.examples), "smn"),
        "solve class.csv smn",
    ),
    "store the result": (lambda cls, result: mt.save("smn.json", cls, [result]), "solve class.csv smn -o smn.json"),
    "`verify` it": (lambda *_: mt.verify("smn.json"), "verify smn.json"),
    "`report` it": (lambda *_: mt.report("smn.json", "smn.html"), "report smn.json -o smn.html"),
    "`export` `td-min` as .lp": (
        lambda cls, _: mt.export(cls, "td-min", "model.lp", _EXPORT_SECONDS),
        f"export class.csv td-min -o model.lp --time-limit {_EXPORT_SECONDS}",
    ),
    "`teach` its first concept to the uniform learner": (
        lambda cls, _: mt.teach(mt.Learner.uniform(cls), concept=0, time_limit=LIMIT),
        f"teach --class class.csv --uniform --concept 0 --time-limit {LIMIT}",
    ),
    f"`sweep` `smn` over {_SWEPT} copies": (
        lambda cls, _: mt.sweep([cls] * _SWEPT, "smn"),
        f"sweep {'class.csv ' * _SWEPT} -q smn -o sweep.jsonl",
    ),
}


def _call(job: Callable[..., object], *arguments: object) -> object:
    try:
        outcome = job(*arguments)
    except mt.TooLarge:
        raise TimeoutError from None
    return outcome if isinstance(outcome, mt.Result) else 0


def _command(line: str) -> int:
    with tempfile.TemporaryDirectory() as folder:  # a sweep would resume its earlier file
        words = line.replace("sweep.jsonl", f"{folder}/sweep.jsonl").split()
        done = subprocess.run([sys.executable, "-m", "mapteach_opt", *words], capture_output=True, text=True)
    if done.returncode and "limit" not in done.stderr:
        sys.exit(f"mapteach {line}: {done.stderr}")
    if done.returncode or (line.startswith("teach") and "bounded" in done.stdout):
        raise TimeoutError
    return 0


def _timings(table: Table, wanted: Callable[[str], bool], commands: bool) -> Iterator[tuple[str, str, Timing]]:
    cls = table.build()
    result = mt.solve(cls, "smn")
    mt.save_class("class.csv", cls)
    mt.save("smn.json", cls, [result])
    for name, (job, line) in _JOBS.items():
        if wanted(f"{name} {table}"):
            yield name, "library", timed(partial(_call, job, cls, result))
            if line and commands:
                yield name, "command", timed(partial(_command, line))


def _slowest(timings: list[Timing]) -> str:
    settled = [timing.seconds for timing in timings if not timing.is_open]
    unsettled = f" ({len(timings) - len(settled)} of {len(timings)} unfinished)" * (len(settled) < len(timings))
    return (f"{max(settled):.2g}" if settled else "") + unsettled


def report(seed: int, wanted: Callable[[str], bool]) -> None:
    """Only labelled classes go through the command line, or are exported when large."""
    found: dict[tuple[str, str, str], list[Timing]] = defaultdict(list)
    growth: dict[str, list[tuple[Timing, Timing, str]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for size, table in ((name, table) for name in SIZES for table in tables(name, seed)):
            is_labelled = table.examples == "labelled"

            def asked(name: str, exports: bool = is_labelled or size != "large") -> bool:
                return wanted(name) and (exports or "export" not in name)

            quarter = {n: t for n, _, t in _timings(table.quarter(), asked, False)} if size == "large" else {}
            for name, way, timing in _timings(table, asked, is_labelled):
                found[name, way, size].append(timing)
                if quarter and way == "library":
                    growth[name].append((quarter[name], timing, table.name))
    columns = [(way, size) for way in ("library", "command") for size in SIZES]
    print_table(
        "The other commands: seconds on the slowest shape",
        "with four times the concepts, about 4× the time",
        ["Job", *(f"{way.title()}, {size}" for way, size in columns), "Worst growth"],
        ([name, *(_slowest(found[name, *column]) for column in columns), worst_growth(growth[name])] for name in _JOBS),
    )
