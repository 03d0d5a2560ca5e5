"""The definitions, as checkers. Nothing here imports an algorithm or a solver."""
