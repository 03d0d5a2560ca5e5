"""The `auto` method: the fastest exact mix of algorithms and solvers for each quantity."""
