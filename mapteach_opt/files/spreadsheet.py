"""Keeps names as text in a CSV file, where a spreadsheet would run `=1+1` as a formula."""

from __future__ import annotations

import re

# Apostrophes that a name already has are skipped, so that adding one more can always be undone.
_FORMULA = re.compile(r"'*(?![+-](?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\Z)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def as_text(cell: object) -> str:
    """The cell's text, behind an apostrophe if it could pass for a formula. Plain numbers stay as they are."""
    text = str(cell)
    return "'" + text if _FORMULA.match(text) else text


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
