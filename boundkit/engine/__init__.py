"""The algorithms, their twin runs and their exact expectations."""
