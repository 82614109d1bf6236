"""Expectations with no sampling, for quadratic losses on a small support."""
