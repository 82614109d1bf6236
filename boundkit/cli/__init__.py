"""Parsing and printing."""

# Exit statuses. 1 means that a claim failed, so a crash cannot have it, as it would from Python.
BAD_INPUT, CRASHED, INTERRUPTED, BROKEN_PIPE = 2, 70, 130, 141
