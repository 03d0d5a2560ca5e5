"""Times the product beside honest baselines. Run `python -m benchmarks` from the project's root."""
