"""The formulations, each written once for every solver, and the constraints that users add."""
