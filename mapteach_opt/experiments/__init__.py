"""Questions that take many solves: comparisons, sweeps and searches."""
