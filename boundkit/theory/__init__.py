"""Statements and their proof certificates."""
