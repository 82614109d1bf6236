"""The certificates of the paper's statements, and its faulty steps."""
