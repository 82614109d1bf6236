"""Tasks, losses, distributions and data files, with their constants."""
