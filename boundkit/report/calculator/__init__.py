"""The wording and layout of `rate`, `solve` and `show`."""
