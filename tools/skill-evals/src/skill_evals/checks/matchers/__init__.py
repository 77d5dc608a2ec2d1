"""Matchers: tests on one value, which nest to any depth."""
