"""Intervals and tests for small samples. Numbers go in, and numbers come out."""
