"""This project's own, sharper analysis of RCD and gradient descent."""
