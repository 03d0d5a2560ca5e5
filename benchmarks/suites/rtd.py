"""`rtd`, with its teaching plan."""

from ..baselines.rtd import set_covers
from ..cases import Suite
from ..teaching_classes import cases

SUITE = Suite(
    "Recursive teaching dimension",
    "50× one CP-SAT set cover for each concept in each round, as a geometric mean; slower on none; within 2 GB. "
    "A slow baseline is timed on part of a round and scaled to that round alone, so its time is understated.",
    cases("rtd", {"CP-SAT set covers": set_covers}, limit=20),
)
