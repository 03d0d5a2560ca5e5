"""Relations, concept classes, sampling modes and families."""
