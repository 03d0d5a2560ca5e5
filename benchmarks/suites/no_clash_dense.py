from __future__ import annotations

from functools import partial

import numpy as np

import mapteach_opt as mt

from ..baselines.no_clash import by_model
from ..cases import Answer, Case, Suite
from ..inputs import family

SECONDS = 8.0


def _ours(rows: np.ndarray, seconds: float) -> Answer:
    return Answer.of(mt.solve(mt.ConceptClass(rows), "nctd", time_limit=seconds))


SUITE = Suite(
    "nctd on dense random classes, where a gap may remain",
    f"neither bound worse than direct CP-SAT's after {SECONDS:.0f} s; 3 to 6 for the largest, within 60 s and 4 GB",
    [
        *(
            Case(f"{name}, {label}", partial(family, name), partial(side, seconds=SECONDS), {})
            for name in ("random:120x12", "random:300x20")
            for label, side in [("mapteach", _ours), ("direct CP-SAT", by_model)]
        ),
        Case("random:50000x64, mapteach", partial(family, "random:50000x64"), partial(_ours, seconds=60), {}),
    ],
)
