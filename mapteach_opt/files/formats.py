"""Tells a file's format from its first bytes and its ending."""

from __future__ import annotations

import os
import re
from codecs import BOM_UTF8
from pathlib import PurePath

from .delimited import ZIP_MAGIC
from .graph_files import GRAPH6_LINE
from .reading import Reading

FORMATS = ("table", "sets", "edges", "cxt", "json", "npy", "gr", "graph6")
# Other names that people give the formats, as endings or as options.
SYNONYMS = {
    **dict.fromkeys(("csv", "tsv", "xlsx", "bits"), "table"),
    **dict.fromkeys(("dat", "fimi"), "sets"),
    **dict.fromkeys(("edgelist", "relation"), "edges"),
    **dict.fromkeys(("dimacs", "pace"), "gr"),
    "g6": "graph6",
}
_BY_CONTENT = {
    "cxt": re.compile(rb"B *\n+(?:.+\n+)?\d+ *\n\d+ *\n"),
    "gr": re.compile(rb"(?:c\b.*\n+)*p +[a-z]+ +\d+ +\d+[ \t]*(?:\n|\Z)"),
    "graph6": re.compile(rb">>graph6<<"),
    "json": re.compile(rb'\{\s*"[^\n]*?"\s*:|\[\s*[\[{"]'),
    "sets": re.compile(rb"(?:#[^\n]*\n\s*)*(?:[^\n:,;]+: *)?\{"),
}
_RELATION_HEADER = re.compile(
    rb'(?im)^\W{0,9}(?:concepts?[ ",;\t|]+observations?|observations?[ ",;\t|]+concepts?)[ ",;\t|]*$'
)
_ONLY_BITS = re.compile(rb"[01,;\s]*")
_REPEATED_BIT = re.compile(rb"(?m)\b([01])\b[^\n]*\b\1\b|^0[01]")


def ending_of(path: str | os.PathLike[str]) -> str:
    return PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix[1:]


def format_named(name: str) -> str:
    """The usual name of a format that was given as an option or an ending. An unknown name stays unknown."""
    name = name.lower().lstrip(".")
    return SYNONYMS.get(name, name)


def format_of(start: bytes, reading: Reading) -> str:
    """`start` is the beginning of the unpacked file."""
    if reading.format is not None:
        return reading.format
    ending = ending_of(reading.path)
    named = format_named(ending)
    if start.startswith(b"\x93NUMPY"):
        return "npy"
    if start.startswith(b"\xd0\xcf\x11\xe0") or ending in ("ods", "npz", "zip"):
        raise reading.error("this kind of file is not read; save it as .csv, .xlsx or .npy")
    start = b"" if start.startswith(ZIP_MAGIC) else start[:4096].removeprefix(BOM_UTF8).lstrip()
    start = start.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if ending == "dat" and _ONLY_BITS.fullmatch(start) and _REPEATED_BIT.search(start):
        return "table"
    if named in FORMATS and named != "table":
        return named
    for name, pattern in _BY_CONTENT.items():
        if pattern.match(start) and named != "table":
            return name
    if reading.graph:
        return "graph6" if start and named != "table" and _looks_like_graph6(start.split(b"\n")[0]) else "edges"
    return "edges" if _RELATION_HEADER.search(start) else "table"


def _looks_like_graph6(line: bytes) -> bool:
    count = line[0] - 63
    return bool(GRAPH6_LINE.fullmatch(line)) and (count == 63 or len(line.strip()) == 1 - -count * (count - 1) // 12)
