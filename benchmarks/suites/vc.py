"""`vc`, with a shattered set."""

from ..baselines.vc import level_by_level
from ..cases import Suite
from ..teaching_classes import cases

SUITE = Suite(
    "VC dimension",
    "20× level-by-level search in numpy, as a geometric mean; slower on none; within 2 GB.",
    cases("vc", {"level by level": level_by_level}, limit=8),
)
