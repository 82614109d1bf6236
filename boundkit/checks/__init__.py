"""A statement and a measurement give a verdict."""
