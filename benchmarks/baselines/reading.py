"""Reading a 0/1 table with numpy."""

from __future__ import annotations

from pathlib import Path

import numpy as np


def loadtxt(path: Path, separator: str, named: bool, points: int) -> int:
    """The number of rows. It skips the names, and does not look for equal rows."""
    columns = range(1, points + 1) if named else None
    return len(np.loadtxt(path, np.uint8, delimiter=separator, skiprows=int(named), usecols=columns))
