"""The algorithms, their coupled runs and their exact expectations."""
