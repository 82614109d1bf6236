"""The certificates of S1 to S4. The checker reads the same ones with d = 1."""
