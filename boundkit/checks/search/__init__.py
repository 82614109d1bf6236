"""A claim that a user types, the search for a counterexample, and its witness."""
