"""`td`, with every concept's smallest teaching set."""

from ..baselines.td import set_covers
from ..cases import Suite
from ..teaching_classes import cases

SUITE = Suite(
    "Teaching dimension",
    "50× one CP-SAT set cover for each concept, as a geometric mean; slower on none; within 2 GB. "
    "A slow baseline is timed on a sample of the concepts and scaled.",
    cases("td", {"CP-SAT set covers": set_covers}, limit=20),
)
