"""Statements and their proof certificates, in sympy alone."""
