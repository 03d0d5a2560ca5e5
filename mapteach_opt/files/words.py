"""What the text of one cell can mean."""

from __future__ import annotations

import re
from enum import IntEnum


class Kind(IntEnum):
    ZERO = 0
    ONE = 1
    MARK = 2  # 1, where 0 is usually left blank
    BLANK = 3  # 0 where nothing else is, and otherwise missing
    MISSING = 4
    NUMBER = 5
    TEXT = 6


_SPELLINGS = {
    Kind.ZERO: "0 false f no n ✗ ✘ ☐",
    Kind.ONE: "1 true t yes y",
    Kind.MARK: "x × ✓ ✔ ☑ * • ● +",
    Kind.BLANK: ". - − – -1 -1.0 −1",
    Kind.MISSING: "? na n/a #n/a nan null <na>",
}
_KINDS = {word: kind for kind, words in _SPELLINGS.items() for word in words.split()} | {"": Kind.BLANK}
_BIT = re.compile(r"\+?([01])(?:[.,]0*)?(?:e[+-]?0+)?")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)? ?%?|\d+/\d+")
_BIT_STRING = re.compile(r"[01?][01? ]+|[xX.]{2,}|[+-]{2,}")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


def kind_of(word: str) -> Kind:
    word = word.lower()
    if word in _KINDS:
        return _KINDS[word]
    if not _NUMBER.fullmatch(word):
        return Kind.TEXT
    bit = _BIT.fullmatch(word)
    return Kind(int(bit[1])) if bit else Kind.NUMBER


def is_bit_string(word: str) -> bool:
    """Such as 01101, X..X or +-+."""
    return bool(_BIT_STRING.fullmatch(word))


def number_in(word: str) -> float | None:
    """The value of a decimal (with a point or a comma), a fraction or a percentage."""
    if not _NUMBER.fullmatch(word.lower()):
        return None
    top, _, bottom = word.replace(",", ".").replace("%", "/100").partition("/")
    return float(top) / float(bottom or 1) if float(bottom or 1) else None


def whole_or_text(word: str) -> int | str:
    """The integer that is written exactly so, or else the text."""
    return int(word) if _WHOLE.fullmatch(word) else word
