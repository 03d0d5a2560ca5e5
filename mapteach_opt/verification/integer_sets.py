"""Sets as Python integers."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np


def marked(flags: np.ndarray) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def members(bits: int) -> Iterator[int]:
    """Highest first."""
    while bits:
        member = bits.bit_length() - 1
        yield member
        bits ^= 1 << member
