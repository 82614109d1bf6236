"""The certificates of S1 to S6. The checker reads the same ones with d = 1."""
