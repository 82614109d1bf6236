"""Expectations with no sampling, for quadratic or piecewise-quadratic losses on a few points."""
