"""Algorithms and bounds that need no solver."""
