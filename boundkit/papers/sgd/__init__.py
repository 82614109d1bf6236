"""This project's explicit constants for SGD."""
