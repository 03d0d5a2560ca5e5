"""A rectangular table as an array of numbers, one for each distinct cell text.

The first rows always go through the csv module. The rest is split by array operations if every line of it is plain,
and otherwise by the csv module too; the result is the same.
"""

from __future__ import annotations

import itertools
import re
from array import array
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..classes.bitsets import spans
from ..classes.relation import counted
from ..limits import MAX_CELLS, MAX_CONCEPTS, check_class_size
from .delimited import SAMPLE_ROWS, Row, Sheet, count_titles, usual_width
from .reading import Reading
from .text import blocks
from .words import Kind, kind_of

EMPTY = 2  # the code of an empty cell; the cells 0 and 1 are their own codes
_NEWLINE = ord("\n")
_MAYBE_COMMENT = re.compile(r'^[^\S\n]*(?:"?(?:#|%|//)|sep=)', re.MULTILINE)
_SIMPLY_QUOTED = re.compile(r'"[^"]*"')

Vocabulary = defaultdict[str, int]


@dataclass
class Grid:
    """Cell (r, c) is `words[codes[r, c]]`, and row r is on line `lines[r]`."""

    codes: np.ndarray
    words: list[str]
    lines: np.ndarray
    # Whether the first row lacked a cell, as a header does that has nothing above the names.
    cornerless: bool = False
    # The first line that was left out for holding separators alone.
    empty_line: int | None = None

    def texts(self, codes: np.ndarray) -> list[str]:
        return list(map(self.words.__getitem__, codes.tolist()))


def read_grid(sheet: Sheet, reading: Reading) -> Grid:
    empty_lines: list[int] = []

    def is_filled(row: Row) -> bool:
        if not any(row[1]) and len(row[1]) > 1:
            empty_lines.append(row[0])
        return any(row[1])

    rows = filter(is_filled, sheet.rows())
    head = list(itertools.islice(rows, SAMPLE_ROWS))
    if not head:
        raise reading.error("holds no table")
    titles = count_titles(head)
    if titles:
        reading.notes.append(f"{counted(titles, 'title line')} skipped")
    complete, last_title, head = len(head) < SAMPLE_ROWS, head[titles - 1][0] if titles else 0, head[titles:]
    width = usual_width(head)
    model = next(line for line, cells in head if len(cells) == width)
    # Every cell takes a character, so only a long text can be past a limit.
    if not complete and len(sheet.text) > min(MAX_CELLS, MAX_CONCEPTS * width):
        reading.named(check_class_size, sheet.text.count("\n") - 2 * sheet.text.count("\n\n") - head[-1][0], width)

    top = head[0][1]
    cornerless = False
    if len(top) == width - 1 and len(head) > 1:
        cornerless = any(cells[-1] for _, cells in head[1:])
        head[0] = head[0][0], ["", *top] if cornerless else [*top, ""]
    # A separator at the end of some lines only.
    needed = max(len(cells) - (not cells[-1]) for _, cells in head)
    if needed == width - 1 and any(len(cells) == needed for _, cells in head) and not _has_marks(head):
        width = needed

    vocabulary: Vocabulary = defaultdict(itertools.count(3).__next__, {"0": 0, "1": 1, "": EMPTY})
    plain = None if complete else _plain_rest(sheet, head[-1][0], width, vocabulary)
    codes, lines = array("i"), array("q")
    for line, cells in itertools.chain(head, () if plain else rows):
        if len(cells) < width or any(cells[width:]):
            raise reading.error(_ragged(line, cells, width, model, sheet), line)
        codes.extend(map(vocabulary.__getitem__, cells[:width]))
        lines.append(line)
    table, numbers = np.frombuffer(codes, np.intc).reshape(-1, width), np.frombuffer(lines, np.int64)
    if plain:
        sheet.check_comments(width)
        table = np.concatenate([table, *plain])
        numbers = np.concatenate([numbers, lines[-1] + 1 + np.arange(len(table) - len(numbers))])
    empty_line = next((line for line in empty_lines if line > last_title), None)
    return Grid(table, list(vocabulary), numbers, cornerless, empty_line)


def grid_of_characters(rows: list[str], width: int, lines: np.ndarray) -> Grid:
    """Each character is a cell."""
    text = "".join(rows)
    digits = np.frombuffer(text.encode("ascii", "replace"), np.uint8) ^ ord("0")
    words = ["0", "1", ""]
    if digits.max(initial=0) > 1:
        words += sorted(set(text).difference(words))
        coded = text.translate({ord(word): code for code, word in enumerate(words) if word})
        digits = np.frombuffer(coded.encode("utf-32-le", "surrogatepass"), "<i4").copy()
    return Grid(digits.reshape(len(rows), width), words, lines)


def _has_marks(rows: list[Row]) -> bool:
    return not any(kind_of(cell) in (Kind.ZERO, Kind.NUMBER) for _, cells in rows for cell in cells)


def _ragged(line: int, cells: list[str], width: int, model: int, sheet: Sheet) -> str:
    names = "put quotes around a name that holds the separator; " if len(cells) > width else ""
    title = "begin a title with '# '; " if line < model else ""
    return (
        f"has {counted(len(cells), 'cell')}, but line {model} has {width} ({sheet.layout}); "
        f"{names}{title}if each line lists a concept's points, use --format sets"
    )


def _plain_rest(sheet: Sheet, line: int, width: int, vocabulary: Vocabulary) -> list[np.ndarray] | None:
    """The codes of the lines after this one, in blocks. None unless each is a row of this width."""
    if sheet.separator is None:
        return None
    start = 0
    for _ in range(line):
        last, start = start, sheet.text.find("\n", start) + 1
    if not start or sheet.text.count('"', last, start) % 2:
        return None
    parts, ended = [], False
    for block in blocks(sheet.text, start):
        filled = block.rstrip("\n")
        if filled:
            part = None if ended else _plain_block(filled + "\n", sheet.separator, width, vocabulary)
            if part is None:
                return None
            parts.append(part)
        ended = ended or len(filled) < len(block) or not block
    return parts


def _bare_bits(block: str, separator: str, width: int) -> np.ndarray | None:
    """The codes of a block whose lines hold nothing but 0s, 1s and single separators."""
    if len(block) % (2 * width) or not block.isascii():
        return None
    row_of_zeros = np.frombuffer((separator.join("0" * width) + "\n").encode(), np.uint8)
    differences = np.frombuffer(block.encode(), np.uint8).reshape(-1, 2 * width) ^ row_of_zeros
    # As little-endian pairs of bytes, a cell and its separator are then 0 or 1.
    pairs = differences.view("<u2")
    return pairs.astype(np.uint8) if pairs.max() <= 1 else None


def _plain_block(block: str, separator: str, width: int, vocabulary: Vocabulary) -> np.ndarray | None:
    if any(mark in block for mark in "#%/=") and _MAYBE_COMMENT.search(block):
        return None
    if (bits := _bare_bits(block, separator, width)) is not None:
        return bits
    if separator == " ":
        block = block.replace("\t", " ").replace(" \n", "\n")
    elif " " in block:
        block = block.replace(separator + " ", separator)
    if (bits := _bare_bits(block, separator, width)) is not None:
        return bits
    data = np.frombuffer(block.encode(errors="replace"), np.uint8)
    newlines = data == _NEWLINE
    ends = np.flatnonzero(newlines | (data == ord(separator)))
    if len(ends) != width * np.count_nonzero(newlines) or not newlines[ends[width - 1 :: width]].all():
        return None
    lengths = np.diff(ends, prepend=-1) - 1
    digits = data.take(ends - 1) ^ ord("0")
    others = np.flatnonzero((digits > 1) | (lengths != 1))
    texts = data[spans(ends[others] - lengths[others], lengths[others] + 1)].tobytes().decode()
    words = texts.replace(separator, "\n").split("\n")[:-1]
    if separator == " " and "" in words:
        return None
    if '"' in texts:
        if not all(_SIMPLY_QUOTED.fullmatch(word) for word in words if '"' in word):
            return None
        words = [word.strip('"') for word in words]
    codes = digits.astype(np.intc)
    codes[others] = np.fromiter(map(vocabulary.__getitem__, map(str.strip, words)), np.intc, len(words))
    table = codes.reshape(-1, width)
    return None if (table[table[:, 0] == EMPTY] == EMPTY).all(axis=1).any() else table
