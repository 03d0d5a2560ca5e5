"""Rechecks stored results in exact arithmetic, sharing no code with the methods that found them."""
