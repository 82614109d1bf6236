"""Statements against exact expectations: near-worst problems, and mutants."""
