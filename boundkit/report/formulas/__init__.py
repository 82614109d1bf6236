"""Formulas: which LaTeX is safe, and its MathML."""
