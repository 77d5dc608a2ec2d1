"""Helps to write skills and suites."""
