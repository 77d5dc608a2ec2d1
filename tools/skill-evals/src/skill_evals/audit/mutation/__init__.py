"""Measures what a suite would fail to notice."""
