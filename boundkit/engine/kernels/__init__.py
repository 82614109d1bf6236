"""The compiled loops. Nothing here checks its input: `engine.objective` is the way in."""
