"""A statement and a setting give a number; optimal T; inverse solves."""
