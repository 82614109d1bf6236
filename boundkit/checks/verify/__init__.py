"""A study of the statements: its file, its sampled and property checks, and its verdicts."""
